//! Which node of the new fabric is which node of the old.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use ibmad::wire::{Guid, NodeDescription, NodeKind};
use rustc_hash::FxHashMap;

use super::descriptions::plain_description;
use crate::model::{Fabric, Node, NodeId, Port};

pub(super) struct Matching<'a> {
    old: &'a Fabric,
    new: &'a Fabric,
    /// For each old node, the new one.
    pub(super) forward: Vec<Option<NodeId>>,
    /// For each new node, the old one.
    pub(super) backward: Vec<Option<NodeId>>,
}

/// Whether an old node and a new one may be paired, if the new one is cabled as the old one was.
type Fits = fn(Node<'_>, Node<'_>) -> bool;

impl<'a> Matching<'a> {
    /// Pairs nodes by GUID. Duplicates go by description, then by their cables, then in order.
    pub(super) fn by_identity(old: &'a Fabric, new: &'a Fabric) -> Self {
        let mut matching = Self {
            old,
            new,
            forward: vec![None; old.nodes().len()],
            backward: vec![None; new.nodes().len()],
        };
        matching.pair_those_without_guids();
        matching.pair_unique(identity);
        matching.pair_unique(|node| (identity(node), plain_description(node)));
        matching.pair_by_cables(matching.unpaired_old(), has_same_identity);
        matching.pair_duplicates_in_order();
        matching
    }

    /// Pairs the nodes that are left with those of the same kind that have taken their place.
    pub(super) fn add_replacements(&mut self) {
        self.pair_by_cables(self.unpaired_old(), |old, new| old.kind() == new.kind());
    }

    pub(super) fn new_of(&self, old: Node<'_>) -> Option<Node<'a>> {
        Some(self.new.node(self.forward[old.id().index()]?))
    }

    fn is_new_paired(&self, new: Node<'_>) -> bool {
        self.backward[new.id().index()].is_some()
    }

    fn unpaired_old(&self) -> Vec<Node<'a>> {
        self.old.nodes().filter(|&node| self.new_of(node).is_none()).collect()
    }

    fn unpaired_new(&self) -> Vec<Node<'a>> {
        self.new.nodes().filter(|&node| !self.is_new_paired(node)).collect()
    }

    fn pair(&mut self, old: Node<'_>, new: Node<'_>) {
        self.forward[old.id().index()] = Some(new.id());
        self.backward[new.id().index()] = Some(old.id());
    }

    fn pair_those_without_guids(&mut self) {
        for old in self.old.nodes() {
            if let Some(new) = self.new.same_node_without_guid(old)
                && !self.is_new_paired(new)
            {
                self.pair(old, new);
            }
        }
    }

    /// Pairs the nodes that are left and are alone with their key, in both fabrics.
    fn pair_unique<K: Hash + Eq>(&mut self, key_of: impl Fn(Node<'a>) -> K) {
        let old_owners = sole_owners(self.unpaired_old(), &key_of);
        let new_owners = sole_owners(self.unpaired_new(), &key_of);
        for (key, old) in old_owners {
            if let Some(old) = old
                && let Some(&Some(new)) = new_owners.get(&key)
            {
                self.pair(old, new);
            }
        }
    }

    /// Pairs each of some old nodes with the new one that has most of its cables.
    fn pair_by_cables(&mut self, nodes: Vec<Node<'a>>, fits: Fits) {
        let mut queue = VecDeque::from(nodes);
        while let Some(old) = queue.pop_front() {
            if self.new_of(old).is_some() {
                continue;
            }
            if let Some(new) = self.successor(old, fits) {
                self.pair(old, new);
                // Its cables may now identify neighbours that nothing else did.
                queue.extend(old.neighbors());
            }
        }
    }

    /// The unpaired new node that has most of an old node's cables.
    fn successor(&self, old: Node<'_>, fits: Fits) -> Option<Node<'a>> {
        let mut votes = Vec::new();
        for port in old.ports() {
            if let Some(new) = self.plugged_in_place_of(port)
                && !self.is_new_paired(new)
                && fits(old, new)
            {
                votes.push(new);
            }
        }
        votes.sort_by_key(|node| node.id());
        let most = votes.chunk_by(Node::eq).max_by_key(|same| same.len())?;
        Some(most[0])
    }

    /// The new node that is plugged in where an old port was.
    fn plugged_in_place_of(&self, old: Port<'_>) -> Option<Node<'a>> {
        let old_peer = old.peer()?;
        let new_peer = self.new_of(old_peer.node())?.port(old_peer.number())?;
        Some(new_peer.peer()?.node())
    }

    /// Pairs the duplicates that nothing tells apart.
    fn pair_duplicates_in_order(&mut self) {
        let mut duplicates: FxHashMap<_, VecDeque<Node>> = FxHashMap::default();
        for new in self.unpaired_new() {
            duplicates.entry(identity(new)).or_default().push_back(new);
        }
        for old in self.unpaired_old() {
            let Some(candidates) = duplicates.get_mut(&identity(old)) else { continue };
            // Either node may have been paired since, by the cables of an earlier pair.
            while self.new_of(old).is_none()
                && let Some(new) = candidates.pop_front()
            {
                if !self.is_new_paired(new) {
                    self.pair(old, new);
                    self.pair_by_cables(old.neighbors(), has_same_identity);
                }
            }
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Guid(Guid, NodeKind),
    /// A GUID that is made up says nothing of which node it is.
    Description(Option<&'a NodeDescription>, NodeKind),
}

fn identity(node: Node<'_>) -> Identity<'_> {
    if node.is_guid_made_up() {
        Identity::Description(node.data().description.as_ref(), node.kind())
    } else {
        Identity::Guid(node.guid(), node.kind())
    }
}

fn has_same_identity(old: Node<'_>, new: Node<'_>) -> bool {
    identity(old) == identity(new)
}

/// For each key, its node, or `None` if several have it.
fn sole_owners<'a, K: Hash + Eq>(
    nodes: Vec<Node<'a>>,
    key_of: impl Fn(Node<'a>) -> K,
) -> FxHashMap<K, Option<Node<'a>>> {
    let mut owners = FxHashMap::default();
    for node in nodes {
        match owners.entry(key_of(node)) {
            Entry::Vacant(first) => {
                first.insert(Some(node));
            }
            Entry::Occupied(mut shared) => {
                shared.insert(None);
            }
        }
    }
    owners
}
