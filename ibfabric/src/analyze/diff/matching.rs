//! Which node of the new fabric is which node of the old.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::nodes::plain_description;
use crate::{Fabric, Node, NodeId, Port};

pub(super) struct Matching<'a> {
    old: &'a Fabric,
    new: &'a Fabric,
    /// For each old node, the new one.
    pub(super) forward: Vec<Option<NodeId>>,
    /// For each new node, the old one.
    pub(super) backward: Vec<Option<NodeId>>,
}

impl<'a> Matching<'a> {
    /// Pairs nodes by GUID. Those that share one go by description, then by place, then in order.
    pub(super) fn by_identity(old: &'a Fabric, new: &'a Fabric) -> Self {
        let (forward, backward) = (vec![None; old.nodes().len()], vec![None; new.nodes().len()]);
        let mut matching = Self { old, new, forward, backward };
        let identity = |node: Node| (node.guid(), node.kind());
        let is_same = |old: Node, new: Node| identity(old) == identity(new);

        matching.pair_unique(identity);
        matching.pair_unique(|node| (identity(node), plain_description(node)));
        matching.pair_by_place(matching.old_left().collect(), is_same);

        let mut twins = FxHashMap::<_, VecDeque<_>>::default();
        matching
            .new_left()
            .for_each(|node| twins.entry(identity(node)).or_default().push_back(node));
        for old in old.nodes() {
            let Some(twins) = twins.get_mut(&identity(old)) else { continue };
            while matching.new_of(old).is_none()
                && let Some(new) = twins.pop_front()
            {
                if matching.is_left(new) {
                    matching.pair(old, new);
                    matching.pair_by_place(old.neighbors().into(), is_same);
                }
            }
        }
        matching
    }

    /// Pairs the nodes that are left with those of the same kind that have taken their place.
    pub(super) fn add_replacements(&mut self) {
        self.pair_by_place(self.old_left().collect(), |old, new| old.kind() == new.kind());
    }

    pub(super) fn new_of(&self, old: Node<'_>) -> Option<Node<'a>> {
        Some(self.new.node(self.forward[old.id().index()]?))
    }

    fn is_left(&self, new: Node<'_>) -> bool {
        self.backward[new.id().index()].is_none()
    }

    fn old_left(&self) -> impl Iterator<Item = Node<'a>> {
        self.old.nodes().filter(|&node| self.new_of(node).is_none())
    }

    fn new_left(&self) -> impl Iterator<Item = Node<'a>> {
        self.new.nodes().filter(|&node| self.is_left(node))
    }

    fn pair(&mut self, old: Node<'_>, new: Node<'_>) {
        self.forward[old.id().index()] = Some(new.id());
        self.backward[new.id().index()] = Some(old.id());
    }

    /// Pairs the nodes that are left and are alone with their key, in both fabrics.
    fn pair_unique<K: Hash + Eq>(&mut self, key: impl Fn(Node<'a>) -> K) {
        let alone = |nodes: &mut dyn Iterator<Item = Node<'a>>| {
            let mut owners = FxHashMap::default();
            for node in nodes {
                owners.entry(key(node)).and_modify(|owner| *owner = None).or_insert(Some(node));
            }
            owners
        };
        let new = alone(&mut self.new_left());
        let old = alone(&mut self.old_left());
        for (key, old) in old {
            if let (Some(old), Some(&Some(new))) = (old, new.get(&key)) {
                self.pair(old, new);
            }
        }
    }

    /// Pairs each old node with the new one that has most of its cables, and then its neighbours.
    fn pair_by_place(&mut self, mut line: VecDeque<Node<'a>>, fits: impl Fn(Node, Node) -> bool) {
        while let Some(old) = line.pop_front() {
            if self.new_of(old).is_some() {
                continue;
            }
            let heirs = old.ports().filter_map(|port| self.in_place_of(port));
            let mut heirs: Vec<_> = heirs.filter(|&it| self.is_left(it) && fits(old, it)).collect();
            heirs.sort_by_key(|node| node.id());
            if let Some(votes) = heirs.chunk_by(Node::eq).max_by_key(|votes| votes.len()) {
                self.pair(old, votes[0]);
                line.extend(old.neighbors());
            }
        }
    }

    /// The new node that is plugged in where an old port was.
    fn in_place_of(&self, port: Port<'_>) -> Option<Node<'a>> {
        let socket = port.peer()?;
        Some(self.new_of(socket.node())?.port(socket.number())?.peer()?.node())
    }
}
