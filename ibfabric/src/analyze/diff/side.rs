//! One of the two fabrics, with what the other says of its nodes and ports.

use rustc_hash::FxHashSet;

use super::matching::Matching;
use crate::{Fabric, Node, NodeId, Port, PortId, Unread};

pub(super) struct Side<'a> {
    pub(super) own: &'a Fabric,
    pub(super) other: &'a Fabric,
    /// Whether this is the old fabric.
    pub(super) is_old: bool,
    images: Vec<Option<NodeId>>,
    /// The other fabric's ports behind which it could not see.
    blind: FxHashSet<PortId>,
    /// The nodes that lie behind those.
    hidden: Vec<bool>,
}

/// What the other fabric says of a port.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// Its node is not there.
    Absent,
    /// Its node could not be seen.
    Hidden,
    /// What is behind it could not be seen.
    Blind,
    /// It is a host's port that was not reached, which says nothing by itself.
    Unreached,
    /// It has no cable, or the other fabric knows where its cable leads.
    Known,
}

impl<'a> Side<'a> {
    /// The old side, and the new.
    pub(super) fn both(matching: Matching<'a>, old: &'a Fabric, new: &'a Fabric) -> (Self, Self) {
        (Self::new(old, new, true, matching.forward), Self::new(new, old, false, matching.backward))
    }

    fn new(own: &'a Fabric, other: &'a Fabric, is_old: bool, images: Vec<Option<NodeId>>) -> Self {
        let (blind, hidden) = (blind_ports(other), vec![false; images.len()]);
        let mut side = Self { own, other, is_old, images, blind, hidden };
        let mut exits: Vec<_> = own.ports().filter(|&it| side.fate(it) == Fate::Blind).collect();
        if !side.blind.is_empty() && side.images.iter().all(Option::is_none) {
            side.hidden.fill(true);
        }
        while let Some(exit) = exits.pop() {
            let Some(node) = exit.peer().map(Port::node) else { continue };
            if side.is_absent(node) {
                side.hidden[node.id().index()] = true;
                exits.extend(node.ports().filter(|_| node.is_switch()));
            }
        }
        side
    }

    /// The same node in the other fabric, or the one that took its place.
    pub(super) fn node(&self, node: Node<'_>) -> Option<Node<'a>> {
        Some(self.other.node(self.images[node.id().index()]?))
    }

    /// The same port in the other fabric.
    pub(super) fn port(&self, port: Port<'_>) -> Option<Port<'a>> {
        self.node(port.node())?.port(port.number())
    }

    pub(super) fn is_hidden(&self, node: Node<'_>) -> bool {
        self.hidden[node.id().index()]
    }

    /// Whether the other fabric lacks a node, and would have seen it.
    pub(super) fn is_absent(&self, node: Node<'_>) -> bool {
        self.node(node).is_none() && !self.is_hidden(node)
    }

    pub(super) fn is_replaced(&self, node: Node<'_>) -> bool {
        self.node(node).is_some_and(|other| other.guid() != node.guid())
    }

    /// Whether a port leads to the same place in both fabrics, or to no known place in either.
    pub(super) fn is_kept(&self, port: Port<'_>) -> bool {
        self.port(port).is_some_and(|other| match (port.peer(), other.peer()) {
            (Some(peer), Some(others_peer)) => self.port(peer) == Some(others_peer),
            (peer, others_peer) => peer.or(others_peer).is_none(),
        })
    }

    pub(super) fn fate(&self, port: Port<'_>) -> Fate {
        match self.port(port) {
            None if self.is_hidden(port.node()) => Fate::Hidden,
            None if self.is_absent(port.node()) => Fate::Absent,
            Some(it) if self.blind.contains(&it.id()) => Fate::Blind,
            Some(it) if !it.node().is_switch() && it.peer().is_none() && it.info().is_none() => {
                Fate::Unreached
            }
            _ => Fate::Known,
        }
    }
}

/// The ports that may have a cable, although none was found: for a gap, or for the hop limit.
fn blind_ports(fabric: &Fabric) -> FxHashSet<PortId> {
    let gaps: FxHashSet<_> = fabric.gaps().iter().map(|gap| gap.what).collect();
    let explored: Option<FxHashSet<_>> = fabric.origin().max_hops.map(|hops| {
        let start = fabric.local_port().zip(hops.checked_sub(1));
        let near = start.map(|(port, hops)| fabric.nodes_near(&[port.node()], hops));
        near.into_iter().flatten().map(Node::id).collect()
    });
    let is_blind = |port: &Port| {
        let node = port.node();
        let is_exit = node.is_switch() || fabric.local_port().is_none_or(|it| it == *port);
        // A topology file has no states, so only its remarks tell an unread port from a free one.
        let is_unread = node.info().is_some()
            || explored.as_ref().is_some_and(|explored| !explored.contains(&node.id()))
            || gaps.contains(&Unread::Port(port.end_port().id()));
        port.has_link()
            || (is_exit && port.info().is_none() && is_unread)
            || gaps.contains(&Unread::Neighbor(port.id()))
            || gaps.contains(&Unread::Port(port.id()))
    };
    fabric.ports().filter(|port| port.peer().is_none()).filter(is_blind).map(Port::id).collect()
}
