//! What is still to be asked.

use ibmad::engine::Queue;
use ibmad::wire::{Guid, PhysState};

use super::Discovery;
use super::wave::{may_be_fdr10, may_hide_speeds};
use crate::collect::ask::{Inquiry, Target};
use crate::model::{Node, NodeId, Port, PortId};

/// A fact that discovery needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Want {
    /// Who is at the other end of a port's cable.
    Neighbor(PortId),
    Port(PortId),
    /// Its PortInfo again, with the extended speeds that it may have withheld.
    Speeds(PortId),
    /// Whether a link that reads as QDR is FDR10.
    Fdr10(PortId),
    Description(NodeId),
    SwitchInfo(NodeId),
}

impl Want {
    /// Whether a healthy device may leave it unanswered, which is then no gap.
    pub(super) fn is_optional(self) -> bool {
        matches!(self, Self::Speeds(_) | Self::Fdr10(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Get(Want),
    /// Ask a new neighbour again, and expect this GUID.
    Confirm(PortId, Guid),
    /// See that a port still has link before probing it again: probing a down port leaves marks.
    Recheck(PortId),
}

impl Task {
    /// The fact that the task serves.
    pub(super) fn want(self) -> Want {
        match self {
            Self::Get(want) => want,
            Self::Confirm(port, _) | Self::Recheck(port) => Want::Neighbor(port),
        }
    }

    /// What its request asks for.
    pub(super) fn asks(self) -> Want {
        match self {
            Self::Recheck(port) => Want::Port(port),
            _ => self.want(),
        }
    }
}

impl Discovery<'_> {
    /// The first tasks of a wave.
    pub(super) fn plan_wave(&self) -> Queue<Task> {
        let mut queue = Queue::default();
        for node in self.fabric.nodes() {
            self.plan_node(node, &mut queue);
            // A switch's other ports wait for port 0, which says how to ask for them.
            let must_wait = node.port(0).is_some_and(|port| self.lacks(Want::Port(port.id())));
            if !must_wait {
                self.plan_ports(node, &mut queue);
            }
        }
        queue
    }

    pub(super) fn plan_node(&self, node: Node<'_>, queue: &mut Queue<Task>) {
        self.plan(Want::Description(node.id()), queue);
        if let Some(port) = node.port(0) {
            self.plan(Want::SwitchInfo(node.id()), queue);
            self.plan(Want::Port(port.id()), queue);
        }
    }

    pub(super) fn plan_ports(&self, node: Node<'_>, queue: &mut Queue<Task>) {
        for port in node.ports() {
            // A port of a CA gets its GUID when a probe arrives there. Until then no route does.
            if node.is_switch() || port.guid().is_some() {
                self.plan(Want::Port(port.id()), queue);
                self.plan_link(port, queue);
            }
        }
    }

    /// What follows from a port's PortInfo.
    pub(super) fn plan_link(&self, port: Port<'_>, queue: &mut Queue<Task>) {
        let Some(info) = port.info() else { return };
        let is_up = info.phys_state() == PhysState::LinkUp;
        self.plan_speed(port, queue);

        let neighbor = Want::Neighbor(port.id());
        let forwards = port.node().is_switch() || port.id() == self.local;
        if !forwards || !self.lacks(neighbor) || self.is_at_hop_limit(port.node()) {
            return;
        }
        if self.setbacks.last_cause(neighbor).is_some() {
            self.ask_later(Task::Recheck(port.id()), queue);
        } else if is_up {
            self.ask_later(Task::Get(neighbor), queue);
        }
    }

    /// What may show a link to be faster than its PortInfo says.
    #[inline]
    pub(super) fn plan_speed(&self, port: Port<'_>, queue: &mut Queue<Task>) {
        let speeds = Want::Speeds(port.id());
        if port.info().is_some_and(|info| may_hide_speeds(port, info)) && self.lacks(speeds) {
            self.ask_later(Task::Get(speeds), queue);
        } else if may_be_fdr10(port) {
            self.plan(Want::Fdr10(port.id()), queue);
        }
    }

    pub(super) fn plan(&self, want: Want, queue: &mut Queue<Task>) {
        if self.lacks(want) {
            self.ask_later(Task::Get(want), queue);
        }
    }

    fn is_at_hop_limit(&self, node: Node<'_>) -> bool {
        let Some(limit) = self.options.max_hops else { return false };
        let route = self.planner.route(Target::Node(node));
        route.is_none_or(|route| route.path.ports().len() >= usize::from(limit))
    }

    #[inline]
    pub(super) fn has(&self, want: Want) -> bool {
        let fabric = &self.fabric;
        match want {
            Want::Neighbor(id) => fabric.port(id).peer().is_some() || self.claims.is_pending(id),
            Want::Port(id) => fabric.port(id).info().is_some(),
            Want::Speeds(id) => self.speeds_read.contains(&id),
            Want::Fdr10(id) => fabric.port(id).data().mlnx_info.is_some(),
            Want::Description(id) => fabric.node(id).data().description.is_some(),
            Want::SwitchInfo(id) => fabric.node(id).switch_info().is_some(),
        }
    }

    /// Whether a fact is unknown, and still worth asking for.
    #[inline]
    fn lacks(&self, want: Want) -> bool {
        !self.has(want) && self.setbacks.next_attempts(want) > 0
    }
}
