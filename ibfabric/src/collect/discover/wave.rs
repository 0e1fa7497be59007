//! What to ask, and what to do with each answer.

use ibmad::engine::{Lane, Outcome, Queue, Traffic, Workload};
use ibmad::wire::{
    Capabilities, MlnxExtPortInfo, NodeDescription, NodeInfo, PhysState, PortInfo, Speed,
    SwitchInfo,
};
use ibmad::{Failure, Request};

use super::Discovery;
use crate::{Cause, Guid, NodeId, PortId};

/// A fact that discovery needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Want {
    /// Who is at the other end of a port's cable.
    Neighbor(PortId),
    Port(PortId),
    /// Whether a link that reads as QDR is FDR10.
    Fdr10(PortId),
    Description(NodeId),
    SwitchInfo(NodeId),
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
    fn want(self) -> Want {
        match self {
            Self::Get(want) => want,
            Self::Confirm(port, _) | Self::Recheck(port) => Want::Neighbor(port),
        }
    }

    /// What its request asks for.
    fn asks(self) -> Want {
        match self {
            Self::Recheck(port) => Want::Port(port),
            _ => self.want(),
        }
    }
}

impl Discovery<'_> {
    /// The first tasks of a wave.
    pub(super) fn plan(&mut self) -> Queue<Task> {
        self.setbacks.begin_wave();
        let mut queue = Queue::default();
        for node in (0..self.fabric.nodes.len()).map(NodeId::new) {
            self.plan_node(node, &mut queue);
            if self.fabric.node(node).port(0).is_none_or(|port| !self.lacks(Want::Port(port.id())))
            {
                self.plan_ports(node, &mut queue);
            }
        }
        queue
    }

    /// A switch's other ports wait for port 0, which says how to ask for them.
    pub(super) fn plan_node(&self, id: NodeId, queue: &mut Queue<Task>) {
        self.enqueue(Want::Description(id), queue);
        if let Some(port) = self.fabric.node(id).port(0) {
            self.enqueue(Want::SwitchInfo(id), queue);
            self.enqueue(Want::Port(port.id()), queue);
        }
    }

    fn plan_ports(&self, id: NodeId, queue: &mut Queue<Task>) {
        let node = self.fabric.node(id);
        for port in node.ports().filter(|port| node.is_switch() || port.guid().is_some()) {
            self.enqueue(Want::Port(port.id()), queue);
            self.plan_link(port.id(), queue);
        }
    }

    /// What follows from a port's PortInfo.
    fn plan_link(&self, id: PortId, queue: &mut Queue<Task>) {
        let port = self.fabric.port(id);
        let Some(info) = port.info() else { return };
        let is_up = info.phys_state() == PhysState::LinkUp;
        if is_up
            && port.capabilities().is_some_and(|has| info.speed(has) == Speed::Qdr)
            && port.node().info().is_some_and(MlnxExtPortInfo::is_supported_by)
        {
            self.enqueue(Want::Fdr10(id), queue);
        }

        let want = Want::Neighbor(id);
        let in_reach = |limit| self.routes.hops(port.node().id()) < limit;
        if (port.node().is_switch() || id == self.local)
            && self.options.max_hops.is_none_or(in_reach)
            && self.lacks(want)
        {
            match self.setbacks.cause(want) {
                Some(_) => self.push(Task::Recheck(id), queue),
                None if is_up => self.push(Task::Get(want), queue),
                None => {}
            }
        }
    }

    pub(super) fn enqueue(&self, want: Want, queue: &mut Queue<Task>) {
        if self.lacks(want) {
            self.push(Task::Get(want), queue);
        }
    }

    fn push(&self, task: Task, queue: &mut Queue<Task>) {
        queue.push(self.lane(task.asks()), task);
    }

    #[inline]
    pub(super) fn has(&self, want: Want) -> bool {
        let fabric = &self.fabric;
        match want {
            Want::Neighbor(id) => fabric.port(id).peer().is_some() || self.claims.is_pending(id),
            Want::Port(id) => fabric.port(id).info().is_some(),
            Want::Fdr10(id) => fabric.port(id).data().mlnx_info.is_some(),
            Want::Description(id) => fabric.node(id).data().description.is_some(),
            Want::SwitchInfo(id) => fabric.node(id).switch_info().is_some(),
        }
    }

    /// Whether a fact is unknown, and still worth asking for.
    #[inline]
    fn lacks(&self, want: Want) -> bool {
        !self.has(want) && self.setbacks.attempts(want) > 0
    }

    /// The device that answers. An unknown neighbour goes by the port that leads to it.
    #[inline]
    pub(super) fn lane(&self, want: Want) -> Lane {
        let node = match want {
            Want::Neighbor(port) => return Lane(1 << 32 | port.index() as u64),
            Want::Port(port) | Want::Fdr10(port) => self.fabric.port(port).node().id(),
            Want::Description(node) | Want::SwitchInfo(node) => node,
        };
        Lane(node.index() as u64)
    }

    /// The last port by which the request leaves, unless it is for the local node.
    #[inline]
    pub(super) fn last_exit(&self, want: Want) -> Option<PortId> {
        match want {
            Want::Neighbor(port) => Some(port),
            Want::Description(node) | Want::SwitchInfo(node) => self.routes.via(node),
            Want::Port(id) | Want::Fdr10(id) => match self.fabric.port(id) {
                port if port.node().is_switch() => self.routes.via(port.node().id()),
                // Each port of a CA is asked over its own cable.
                port => Some(port.peer().filter(|_| id != self.local)?.id()),
            },
        }
    }

    fn port_modifier(&self, id: PortId) -> u32 {
        let port = self.fabric.port(id);
        let extended = port.end_port() != port
            && port.capabilities().is_some_and(|has| has.contains(Capabilities::EXTENDED_SPEEDS))
            // The stock tools never set the flag, so a switch that refuses it is asked without.
            && !matches!(self.setbacks.cause(Want::Port(id)), Some(Cause::Failed(Failure::Status(_))));
        u32::from(port.number()) | if extended { PortInfo::EXTENDED_SPEEDS_MODIFIER } else { 0 }
    }

    fn take(
        &mut self,
        task: Task,
        reply: Outcome<'_>,
        queue: &mut Queue<Task>,
    ) -> Result<(), Cause> {
        match task {
            Task::Get(Want::Neighbor(port)) => {
                self.on_probe(port, reply.attribute()?, None, queue)?
            }
            Task::Confirm(port, guid) => {
                self.on_probe(port, reply.attribute()?, Some(guid), queue)?
            }
            Task::Get(Want::Port(id)) => {
                self.on_port_info(id, reply.attribute()?);
                match self.fabric.port(id) {
                    port if port.number() == 0 => self.plan_ports(port.node().id(), queue),
                    _ => self.plan_link(id, queue),
                }
            }
            Task::Recheck(id) => {
                let info: PortInfo = reply.attribute()?;
                if info.phys_state() != PhysState::LinkUp {
                    return Err(Cause::Changed);
                }
                self.on_port_info(id, info);
                self.enqueue(Want::Neighbor(id), queue);
            }
            Task::Get(Want::Fdr10(id)) => {
                self.fabric.port_mut(id).mlnx_info = Some(reply.attribute()?);
            }
            Task::Get(Want::Description(id)) => {
                self.fabric.node_mut(id).description = Some(reply.attribute()?);
            }
            Task::Get(Want::SwitchInfo(id)) => {
                self.fabric.node_mut(id).switch_info = Some(reply.attribute()?);
            }
        }
        Ok(())
    }

    fn on_port_info(&mut self, id: PortId, info: PortInfo) {
        self.fabric.port_mut(id).info = Some(info.with_m_key(0));
        let was_reached = self.fabric.port(id).peer().is_some();
        if was_reached && info.phys_state() != PhysState::LinkUp && !self.options.both_ends {
            self.conflict = true;
        }
    }
}

impl Workload for Discovery<'_> {
    type Task = Task;

    fn traffic(&self) -> Traffic {
        Traffic::Smp
    }

    fn request(&mut self, &task: &Task) -> Option<Request> {
        let (want, asks) = (task.want(), task.asks());
        // What is dropped here and still needed, the next wave asks for.
        if self.conflict || self.routes.wants_pause() || self.has(want) {
            return None;
        }
        let attempts = self.setbacks.attempts(want);
        let Some(path) = self.routes.path(&self.fabric, self.last_exit(asks)) else {
            self.fail(want, Cause::TooFar, attempts);
            return None;
        };
        if self.setbacks.is_silent(self.lane(asks)) {
            self.fail(want, Failure::Timeout.into(), attempts);
            return None;
        }
        let request = match asks {
            Want::Neighbor(_) => Request::get::<NodeInfo>(path, 0),
            Want::Port(id) => Request::get::<PortInfo>(path, self.port_modifier(id)),
            Want::Fdr10(id) => {
                Request::get::<MlnxExtPortInfo>(path, self.fabric.port(id).number().into())
            }
            Want::Description(_) => Request::get::<NodeDescription>(path, 0),
            Want::SwitchInfo(_) => Request::get::<SwitchInfo>(path, 0),
        };
        Some(request.attempts(attempts))
    }

    fn complete(&mut self, task: Task, outcome: Outcome<'_>, queue: &mut Queue<Task>) {
        let answered = !matches!(outcome.reply, Err(Failure::Timeout | Failure::Garbled));
        self.setbacks.note_device(self.lane(task.asks()), answered, outcome.lost);
        // Silence about a vendor's attribute says nothing of the route.
        if answered || !matches!(task, Task::Get(Want::Fdr10(_))) {
            let last = self.last_exit(task.asks()).unwrap_or(self.local);
            self.routes.tally(&self.fabric, last, answered, outcome.lost);
        }
        if let Err(cause) = self.take(task, outcome, queue) {
            let spent = match cause {
                Cause::Nonsense => 1,
                _ if answered => self.setbacks.attempts(task.want()),
                _ => outcome.lost,
            };
            self.fail(task.want(), cause, spent);
        }
    }
}
