//! One of the two fabrics, with what the other says of its nodes and ports.

use rustc_hash::FxHashSet;

use super::matching::Matching;
use super::ports::state;
use crate::{Fabric, Node, NodeId, Port, PortId, Unread};

pub(super) struct Side<'a> {
    pub(super) own: &'a Fabric,
    pub(super) other: &'a Fabric,
    /// Whether this is the old fabric.
    pub(super) is_old: bool,
    images: Vec<Option<NodeId>>,
    /// The same for ports, so that following a cable need not load its far end into the cache.
    port_images: Vec<Option<PortId>>,
    /// The ports that lead elsewhere, or have another rate or state. A cable goes by its first end.
    pub(super) touched: Vec<Port<'a>>,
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
        let port_images = port_images(own, other, &images);
        let mut side =
            Self { own, other, is_old, images, port_images, touched: Vec::new(), blind, hidden };
        side.touched =
            own.ports().filter(|&port| !side.is_same(port)).map(Port::first_end).collect();
        side.touched.sort_unstable_by_key(|port| port.id());
        side.touched.dedup();
        if !side.blind.is_empty() {
            side.hide();
        }
        side
    }

    fn hide(&mut self) {
        let blind = self.own.ports().filter(|&port| self.fate(port) == Fate::Blind);
        let mut exits: Vec<_> = blind.collect();
        if self.images.iter().all(Option::is_none) {
            self.hidden.fill(true);
        }
        while let Some(exit) = exits.pop() {
            let Some(node) = exit.peer().map(Port::node) else { continue };
            if self.is_absent(node) {
                self.hidden[node.id().index()] = true;
                exits.extend(node.ports().filter(|_| node.is_switch()));
            }
        }
    }

    /// The same node in the other fabric, or the one that took its place.
    pub(super) fn node(&self, node: Node<'_>) -> Option<Node<'a>> {
        Some(self.other.node(self.images[node.id().index()]?))
    }

    /// The same port in the other fabric.
    pub(super) fn port(&self, port: Port<'_>) -> Option<Port<'a>> {
        Some(self.other.port(self.port_images[port.id().index()]?))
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

    fn is_same(&self, port: Port<'_>) -> bool {
        let facts = |port: Port| (port.rate(), state(port));
        self.is_kept(port) && self.port(port).is_some_and(|other| facts(other) == facts(port))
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

fn port_images(own: &Fabric, other: &Fabric, images: &[Option<NodeId>]) -> Vec<Option<PortId>> {
    let ports = own.nodes().zip(images).flat_map(|(node, image)| {
        let image = image.map(|id| other.node(id));
        node.data().port_numbers().map(move |number| Some(image?.port(number)?.id()))
    });
    ports.collect()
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
