//! One of the two fabrics, with what the other says of its nodes and ports.

use rustc_hash::FxHashSet;

use super::matching::Matching;
use super::ports::LinkState;
use crate::model::{Fabric, Node, NodeId, Port, PortId, Unread};

pub(super) struct Side<'a> {
    pub(super) own: &'a Fabric,
    pub(super) other: &'a Fabric,
    /// Whether this is the old fabric.
    pub(super) is_old: bool,
    /// The ports that lead elsewhere, or have another rate or state. A cable goes by its first end.
    pub(super) changed_ports: Vec<Port<'a>>,
    /// For each node, the same one in the other fabric.
    other_nodes: Vec<Option<NodeId>>,
    /// The same for ports, so that following a cable need not load its far end into the cache.
    other_ports: Vec<Option<PortId>>,
    /// The other fabric's ports behind which it could not see.
    blind_ports: FxHashSet<PortId>,
    /// For each node, whether it lies behind those.
    hidden: Vec<bool>,
}

/// What the other fabric says of a port.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InOther {
    /// Its node is not there.
    NodeAbsent,
    /// Its node could not be seen.
    NodeHidden,
    /// What is behind it could not be seen.
    PeerHidden,
    /// It is a host's port that was not reached, which says nothing by itself.
    Unreached,
    /// It has no cable, or the other fabric knows where its cable leads.
    Known,
}

impl<'a> Side<'a> {
    /// The old side, and the new.
    pub(super) fn both(matching: Matching<'a>, old: &'a Fabric, new: &'a Fabric) -> (Self, Self) {
        let before = Self { is_old: true, ..Self::new(old, new, matching.forward) };
        let after = Self::new(new, old, matching.backward);
        (before, after)
    }

    fn new(own: &'a Fabric, other: &'a Fabric, other_nodes: Vec<Option<NodeId>>) -> Self {
        let mut side = Self {
            own,
            other,
            is_old: false,
            changed_ports: Vec::new(),
            other_ports: match_ports(own, other, &other_nodes),
            other_nodes,
            blind_ports: blind_ports(other),
            hidden: vec![false; own.nodes().len()],
        };
        side.changed_ports = side.find_changed_ports();
        side.mark_hidden_nodes();
        side
    }

    fn find_changed_ports(&self) -> Vec<Port<'a>> {
        let mut changed = Vec::new();
        for port in self.own.ports() {
            if !self.is_unchanged(port) {
                changed.push(port.first_end());
            }
        }
        changed.sort_unstable_by_key(|port| port.id());
        changed.dedup();
        changed
    }

    fn is_unchanged(&self, port: Port<'_>) -> bool {
        let Some(other) = self.other_port(port) else { return false };
        self.has_same_peer(port)
            && port.rate() == other.rate()
            && LinkState::of(port) == LinkState::of(other)
    }

    /// Marks what the other fabric lacks, but would have reached by one of its blind ports.
    fn mark_hidden_nodes(&mut self) {
        if self.blind_ports.is_empty() {
            return;
        }
        // With no node in common, there is no telling what is behind which port.
        if self.other_nodes.iter().all(Option::is_none) {
            self.hidden.fill(true);
            return;
        }

        let mut exits = Vec::new();
        for port in self.own.ports() {
            if self.in_other(port) == InOther::PeerHidden {
                exits.push(port);
            }
        }
        while let Some(exit) = exits.pop() {
            let Some(peer) = exit.peer() else { continue };
            let node = peer.node();
            if !self.is_absent(node) {
                continue; // The other fabric has it, or it is marked already.
            }
            self.hidden[node.id().index()] = true;
            // Discovery goes on only through switches.
            if node.is_switch() {
                exits.extend(node.ports());
            }
        }
    }

    /// The same node in the other fabric, or the one that took its place.
    pub(super) fn other_node(&self, node: Node<'_>) -> Option<Node<'a>> {
        Some(self.other.node(self.other_nodes[node.id().index()]?))
    }

    /// The same port in the other fabric.
    pub(super) fn other_port(&self, port: Port<'_>) -> Option<Port<'a>> {
        Some(self.other.port(self.other_ports[port.id().index()]?))
    }

    /// Whether the other fabric lacks a node, but could not have seen it.
    pub(super) fn is_hidden(&self, node: Node<'_>) -> bool {
        self.hidden[node.id().index()]
    }

    /// Whether the other fabric lacks a node, and would have seen it.
    pub(super) fn is_absent(&self, node: Node<'_>) -> bool {
        self.other_node(node).is_none() && !self.is_hidden(node)
    }

    pub(super) fn is_replaced(&self, node: Node<'_>) -> bool {
        self.other_node(node).is_some_and(|other| other.is_other_device_than(node))
    }

    /// Whether a port leads to the same port in both fabrics, or to no known one in either.
    pub(super) fn has_same_peer(&self, port: Port<'_>) -> bool {
        let Some(other) = self.other_port(port) else { return false };
        match (port.peer(), other.peer()) {
            (Some(peer), Some(others_peer)) => self.other_port(peer) == Some(others_peer),
            (None, None) => true,
            _ => false,
        }
    }

    /// Whether a port has the same peer, and no end of its cable is a replacement. Otherwise that
    /// is the cause of whatever else has changed on it.
    pub(super) fn is_undisturbed(&self, port: Port<'_>) -> bool {
        self.has_same_peer(port) && !port.with_peer().any(|end| self.is_replaced(end.node()))
    }

    pub(super) fn in_other(&self, port: Port<'_>) -> InOther {
        let Some(other) = self.other_port(port) else {
            if self.is_hidden(port.node()) {
                return InOther::NodeHidden;
            }
            if self.is_absent(port.node()) {
                return InOther::NodeAbsent;
            }
            return InOther::Known; // Its node is there, with fewer ports.
        };
        if self.blind_ports.contains(&other.id()) {
            return InOther::PeerHidden;
        }
        if !other.node().is_switch() && other.peer().is_none() && other.state().is_none() {
            return InOther::Unreached;
        }
        InOther::Known
    }
}

/// For each port of `own`, the one with its number on the matching node of `other`.
fn match_ports(own: &Fabric, other: &Fabric, nodes: &[Option<NodeId>]) -> Vec<Option<PortId>> {
    let mut ports = Vec::with_capacity(own.ports.len());
    for node in own.nodes() {
        for number in node.data().port_numbers() {
            let same = match nodes[node.id().index()] {
                Some(id) => other.node(id).port(number),
                None => None,
            };
            ports.push(same.map(Port::id));
        }
    }
    ports
}

/// The ports that may have a cable, although none was found: for a gap, or for the hop limit.
fn blind_ports(fabric: &Fabric) -> FxHashSet<PortId> {
    let gaps: FxHashSet<Unread> = fabric.gaps().iter().map(|gap| gap.what).collect();
    let unexplored = nodes_at_hop_limit(fabric);

    let mut blind = FxHashSet::default();
    for port in fabric.ports() {
        if port.peer().is_some() {
            continue;
        }
        let has_gap =
            gaps.contains(&Unread::Neighbor(port.id())) || gaps.contains(&Unread::Port(port.id()));
        if port.has_link() || has_gap {
            blind.insert(port.id());
        } else if port.state().is_none() && is_discovery_exit(port) {
            // Another tool's file may leave out the free ports, so only remarks tell an unread one.
            let is_unread = (fabric.was_discovered() && port.node().info().is_some())
                || unexplored.contains(&port.node().id())
                || gaps.contains(&Unread::Port(port.end_port().id()));
            if is_unread {
                blind.insert(port.id());
            }
        }
    }
    blind
}

/// Whether discovery could leave by a port: a CA forwards nothing, so only the local one counts.
fn is_discovery_exit(port: Port<'_>) -> bool {
    match port.fabric().local_port() {
        Some(local) => port.node().is_switch() || port == local,
        None => true,
    }
}

/// The nodes whose ports discovery did not follow, for its hop limit.
fn nodes_at_hop_limit(fabric: &Fabric) -> FxHashSet<NodeId> {
    let Some(max_hops) = fabric.origin().max_hops else { return FxHashSet::default() };
    let mut nodes: FxHashSet<_> = fabric.nodes().map(Node::id).collect();
    if let Some(local) = fabric.local_port()
        && max_hops > 0
    {
        for explored in fabric.nodes_near(&[local.node()], max_hops - 1) {
            nodes.remove(&explored.id());
        }
    }
    nodes
}
