//! Turning a probe's answer into a cable or a new node.
//!
//! An answer claims that a port leads to some port of the node with some GUID. Probing from one
//! end, a claim is believed unless it contradicts what is known. Probing from both, a claim on a
//! known node waits for the same claim from the other side; `twins` settles those that get none.

use std::collections::BTreeMap;

use ibmad::engine::Queue;
use ibmad::wire::{NodeInfo, NodeKind, PhysState};
use rustc_hash::FxHashMap;

use super::Discovery;
use super::wave::{Task, Want};
use crate::{Cause, Guid, NodeId, Port, PortId};

#[derive(Default)]
pub(super) struct Claims {
    /// The first node found with each GUID.
    first: FxHashMap<Guid, NodeId>,
    /// Any others.
    twins: FxHashMap<Guid, Vec<NodeId>>,
    /// By the port that was probed, the claims that wait.
    pub(super) pending: BTreeMap<PortId, NodeInfo>,
}

impl Claims {
    #[inline]
    pub(super) fn is_pending(&self, port: PortId) -> bool {
        self.pending.contains_key(&port)
    }

    pub(super) fn nodes_with(&self, guid: Guid) -> impl Iterator<Item = NodeId> {
        self.first
            .get(&guid)
            .into_iter()
            .chain(self.twins.get(&guid).into_iter().flatten())
            .copied()
    }
}

/// Whether a device could truthfully say this. Only a local request arrives at port 0.
pub(super) fn is_possible(info: &NodeInfo, is_local: bool) -> bool {
    let lowest = match info.kind() {
        NodeKind::Switch if is_local => 0,
        NodeKind::Switch | NodeKind::Ca | NodeKind::Router => 1,
        _ => return false,
    };
    (lowest..=info.num_ports()).contains(&info.local_port())
        && info.num_ports() < u8::MAX
        && info.node_guid().0 != 0
        && info.port_guid().0 != 0
}

/// A node's GUID and a port's number, which is all that an answer says of where it came from.
pub(super) type Place = (Guid, u8);

pub(super) fn place(port: Port<'_>) -> Place {
    (port.node().guid(), port.number())
}

pub(super) fn claimed_place(info: &NodeInfo) -> Place {
    (info.node_guid(), info.local_port())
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
        if !is_possible(&info, false) {
            return Err(Cause::Nonsense);
        }
        if earlier.is_some_and(|earlier| earlier != guid) {
            return Err(Cause::Unstable);
        }
        if let Some(far) = self.fabric.port(near).peer() {
            // The other end's probe came back first.
            self.conflict |= claimed_place(&info) != place(far) && !self.options.both_ends;
            return Ok(());
        }

        let Some(&known) = self.claims.first.get(&guid) else {
            // A switch that invents GUIDs would be explored without end.
            if earlier.is_none() && (info.kind() == NodeKind::Switch || self.options.both_ends) {
                queue.push_front(self.lane(Want::Neighbor(near)), Task::Confirm(near, guid));
                return Ok(());
            }
            let far = self.add_node(info, Some(near))?;
            self.plan_node(self.fabric.port(far).node().id(), queue);
            self.plan_end_port(far, queue);
            return Ok(());
        };

        let far = if self.options.both_ends {
            self.answering_claim(near, &info)
        } else {
            let is_up =
                |far: &Port| far.phys_state().is_none_or(|state| state == PhysState::LinkUp);
            self.free_port(known, &info).filter(is_up).map(Port::id)
        };
        match far {
            Some(far) => {
                self.connect(near, far, &info);
                self.plan_end_port(far, queue);
            }
            None if self.options.both_ends => drop(self.claims.pending.insert(near, info)),
            None => self.conflict = true,
        }
        Ok(())
    }

    /// The port that an answer names, if it could have come from this node and has no cable yet.
    pub(super) fn free_port(&self, node: NodeId, info: &NodeInfo) -> Option<Port<'_>> {
        let node = self.fabric.node(node);
        let is_alike = (node.kind(), node.num_ports()) == (info.kind(), info.num_ports());
        node.port(info.local_port()).filter(|port| is_alike && port.peer().is_none())
    }

    /// The port named by `info` whose own probe named `near`.
    fn answering_claim(&self, near: PortId, info: &NodeInfo) -> Option<PortId> {
        let ports = self.claims.nodes_with(info.node_guid());
        ports.filter_map(|node| Some(self.free_port(node, info)?.id())).find(|far| {
            self.claims.pending.get(far).map(claimed_place) == Some(place(self.fabric.port(near)))
        })
    }

    fn plan_end_port(&self, port: PortId, queue: &mut Queue<Task>) {
        if !self.fabric.port(port).node().is_switch() {
            self.enqueue(Want::Port(port), queue);
        }
    }

    /// Adds the node that gave an answer beyond `near`. Returns the port at which it arrived.
    pub(super) fn add_node(
        &mut self,
        info: NodeInfo,
        near: Option<PortId>,
    ) -> Result<PortId, Cause> {
        let id = self.fabric.add_node(info.into()).ok_or(Cause::TooLarge)?;
        self.routes.add(&self.fabric, near);
        if *self.claims.first.entry(info.node_guid()).or_insert(id) != id {
            self.claims.twins.entry(info.node_guid()).or_default().push(id);
        }
        let arrival = self.fabric.node(id).port(info.local_port()).ok_or(Cause::Nonsense)?;
        let (arrival, end_port) = (arrival.id(), arrival.end_port().id());
        self.fabric.port_mut(end_port).guid = info.port_guid();
        if let Some(near) = near {
            self.connect(near, arrival, &info);
        }
        self.progress.report("nodes found", self.fabric.nodes.len(), None);
        Ok(arrival)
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
