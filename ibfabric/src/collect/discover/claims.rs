//! Turning a probe's answer into a cable or a new node.
//!
//! An answer claims that a port leads to some port of the node with some GUID. Probing from one
//! end, a claim is believed unless it contradicts what is known. Probing from both, a claim on a
//! known node waits for the same claim from the other side; `duplicates` settles those that get
//! none.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use ibmad::engine::Queue;
use ibmad::wire::{Guid, NodeInfo, NodeKind, PhysState};
use rustc_hash::FxHashMap;

use super::Discovery;
use super::plan::{Task, Want};
use crate::collect::ask::Inquiry;
use crate::model::{Cause, Fabric, NodeId, Port, PortId};

#[derive(Default)]
pub(super) struct Claims {
    /// The first node found with each GUID.
    first: FxHashMap<Guid, NodeId>,
    /// Any others.
    duplicates: FxHashMap<Guid, Vec<NodeId>>,
    /// By the port that was probed, the claims that wait.
    pub(super) pending: BTreeMap<PortId, NodeInfo>,
}

impl Claims {
    pub(super) fn of(fabric: &Fabric) -> Self {
        let mut claims = Self::default();
        for node in fabric.nodes() {
            claims.note_node(node.guid(), node.id());
        }
        claims
    }

    fn note_node(&mut self, guid: Guid, id: NodeId) {
        match self.first.entry(guid) {
            Entry::Vacant(first) => {
                first.insert(id);
            }
            Entry::Occupied(_) => self.duplicates.entry(guid).or_default().push(id),
        }
    }

    #[inline]
    pub(super) fn is_pending(&self, port: PortId) -> bool {
        self.pending.contains_key(&port)
    }

    pub(super) fn nodes_with(&self, guid: Guid) -> impl Iterator<Item = NodeId> {
        let duplicates = self.duplicates.get(&guid).map(Vec::as_slice).unwrap_or_default();
        self.first.get(&guid).into_iter().chain(duplicates).copied()
    }

    /// Adds the node that gave an answer. Returns the port at which the request arrived.
    pub(super) fn add_node(
        &mut self,
        fabric: &mut Fabric,
        info: NodeInfo,
    ) -> Result<PortId, Cause> {
        let arrival = fabric.add_answering_node(info)?;
        self.note_node(info.node_guid(), fabric.port(arrival).node().id());
        Ok(arrival)
    }
}

/// Whether a device at the end of a cable could truthfully say this.
pub(in crate::collect) fn is_possible(info: &NodeInfo) -> bool {
    is_possible_of_local_node(info) && info.local_port() != 0
}

/// Only a local request arrives at a switch's port 0.
pub(in crate::collect) fn is_possible_of_local_node(info: &NodeInfo) -> bool {
    let lowest_port = match info.kind() {
        NodeKind::Switch => 0,
        NodeKind::Ca | NodeKind::Router => 1,
        _ => return false,
    };
    (lowest_port..=info.num_ports()).contains(&info.local_port())
        && (1..u8::MAX).contains(&info.num_ports())
        && info.node_guid().0 != 0
        && info.port_guid().0 != 0
}

/// A node's GUID and a port's number, which is all that an answer says of where it came from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CableEnd {
    guid: Guid,
    number: u8,
}

impl CableEnd {
    pub(super) fn of(port: Port<'_>) -> Self {
        Self { guid: port.node().guid(), number: port.number() }
    }

    pub(super) fn claimed_by(info: &NodeInfo) -> Self {
        Self { guid: info.node_guid(), number: info.local_port() }
    }
}

impl Discovery<'_> {
    /// Takes the answer from beyond `near`. `earlier` is the GUID in the answer before, if this
    /// one was to confirm it.
    pub(super) fn on_probe(
        &mut self,
        near: PortId,
        info: NodeInfo,
        earlier: Option<Guid>,
        queue: &mut Queue<Task>,
    ) -> Result<(), Cause> {
        let guid = info.node_guid();
        if !is_possible(&info) {
            return Err(Cause::Nonsense);
        }
        if earlier.is_some_and(|earlier| earlier != guid) {
            return Err(Cause::Unstable);
        }
        if let Some(far) = self.fabric.port(near).peer() {
            // The other end's probe came back first.
            if CableEnd::claimed_by(&info) != CableEnd::of(far) && !self.options.both_ends {
                self.has_conflict = true;
            }
            return Ok(());
        }
        if let Some(&known) = self.claims.first.get(&guid) {
            self.on_known_guid(near, known, info, queue);
            return Ok(());
        }

        // A switch that invents GUIDs would be explored without end.
        if earlier.is_none() && (info.kind() == NodeKind::Switch || self.options.both_ends) {
            self.ask_next(Task::Confirm(near, guid), queue);
            return Ok(());
        }
        let far = self.add_neighbor(near, info)?;
        self.plan_node(self.fabric.port(far).node(), queue);
        self.plan_end_port(far, queue);
        Ok(())
    }

    fn on_known_guid(
        &mut self,
        near: PortId,
        known: NodeId,
        info: NodeInfo,
        queue: &mut Queue<Task>,
    ) {
        let far = if self.options.both_ends {
            self.port_that_claims(near, &info)
        } else {
            self.free_port_with_link(known, &info)
        };
        if let Some(far) = far {
            self.connect(near, far, &info);
            self.plan_end_port(far, queue);
        } else if self.options.both_ends {
            self.claims.pending.insert(near, info);
        } else {
            self.has_conflict = true;
        }
    }

    /// The port that an answer names, if it could have come from this node and has no cable yet.
    pub(super) fn free_port(&self, node: NodeId, info: &NodeInfo) -> Option<Port<'_>> {
        let node = self.fabric.node(node);
        if node.kind() != info.kind() || node.num_ports() != info.num_ports() {
            return None;
        }
        let port = node.port(info.local_port())?;
        if port.peer().is_none() { Some(port) } else { None }
    }

    /// The same, unless the port is known to be down.
    fn free_port_with_link(&self, node: NodeId, info: &NodeInfo) -> Option<PortId> {
        let port = self.free_port(node, info)?;
        match port.phys_state() {
            Some(PhysState::LinkUp) | None => Some(port.id()),
            Some(_) => None,
        }
    }

    /// The port named by `info` whose own probe named `near`.
    fn port_that_claims(&self, near: PortId, info: &NodeInfo) -> Option<PortId> {
        let near = CableEnd::of(self.fabric.port(near));
        for node in self.claims.nodes_with(info.node_guid()) {
            if let Some(far) = self.free_port(node, info)
                && let Some(claim) = self.claims.pending.get(&far.id())
                && CableEnd::claimed_by(claim) == near
            {
                return Some(far.id());
            }
        }
        None
    }

    /// A switch's ports are planned together, and a CA's as probes arrive at them.
    fn plan_end_port(&self, port: PortId, queue: &mut Queue<Task>) {
        if !self.fabric.port(port).node().is_switch() {
            self.plan(Want::Port(port), queue);
        }
    }

    /// Adds the node that answered beyond `near`. Returns the port at the cable's other end.
    pub(super) fn add_neighbor(&mut self, near: PortId, info: NodeInfo) -> Result<PortId, Cause> {
        let far = self.claims.add_node(&mut self.fabric, info)?;
        self.planner.add_node(near);
        self.connect(near, far, &info);
        self.progress.report("nodes found", self.fabric.nodes.len(), None);
        Ok(far)
    }

    pub(super) fn connect(&mut self, near: PortId, far: PortId, info: &NodeInfo) {
        self.fabric.connect(near, far);
        if info.kind() != NodeKind::Switch {
            self.fabric.port_mut(far).guid = info.port_guid();
        }
        self.claims.pending.remove(&near);
        self.claims.pending.remove(&far);
    }
}

#[cfg(test)]
mod tests {
    use ibmad::wire::Guid;

    use super::*;

    #[test]
    fn even_the_local_switch_has_from_1_to_254_ports() {
        let mut info = NodeInfo::default();
        info.set_kind(NodeKind::Switch).set_node_guid(Guid(1)).set_port_guid(Guid(1));
        for (ports, expected) in [(0, false), (1, true), (254, true), (255, false)] {
            assert_eq!(is_possible_of_local_node(info.set_num_ports(ports)), expected, "{ports}");
        }
    }
}
