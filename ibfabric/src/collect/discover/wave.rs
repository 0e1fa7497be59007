//! Asking what was planned, and what to do with each answer.

use ibmad::Failure;
use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::{
    Capabilities, MlnxExtPortInfo, NodeDescription, NodeInfo, PhysState, PortInfo, Speed,
    SwitchInfo,
};

use super::Discovery;
use super::plan::{Task, Want};
use crate::collect::ask::{DirectedRoute, Inquiry, Question, Target, lane, lane_beyond};
use crate::model::{Cause, Port, PortId};

impl Inquiry for Discovery<'_> {
    type Task = Task;

    #[inline]
    fn lane(&self, task: Task) -> Lane {
        match task.asks() {
            Want::Neighbor(port) => lane_beyond(port),
            Want::Port(port) | Want::Speeds(port) | Want::Fdr10(port) => {
                lane(self.fabric.port(port).node())
            }
            Want::Description(node) | Want::SwitchInfo(node) => lane(self.fabric.node(node)),
        }
    }

    fn question(&mut self, task: Task) -> Option<Question> {
        let want = task.want();
        // What is dropped here and still needed, the next wave asks for.
        if self.has_conflict || self.losses.wants_new_routes() || self.has(want) {
            return None;
        }
        let attempts = self.setbacks.next_attempts(want);
        let Some(mut route) = self.route_by(self.last_exit(task.asks())) else {
            self.fail(want, Cause::TooFar, attempts);
            return None;
        };
        if self.setbacks.is_silent(self.lane(task)) {
            self.fail(want, Failure::Timeout.into(), attempts);
            return None;
        }

        // The planner holds each loss against all cables on its route, and so against the first.
        let has_failed = self.setbacks.last_cause(want).is_some();
        route.is_lossy = has_failed || self.expects_loss(&route.path);
        let attempts = if has_failed { attempts } else { self.first_attempts(want, &route) };

        let question = match task.asks() {
            Want::Neighbor(_) => Question::get::<NodeInfo>(&route, 0),
            Want::Port(id) => {
                Question::get::<PortInfo>(&route, self.fabric.port(id).number().into())
            }
            Want::Speeds(id) => {
                Question::get::<PortInfo>(&route, with_speeds(self.fabric.port(id)))
            }
            Want::Fdr10(id) => {
                Question::get::<MlnxExtPortInfo>(&route, self.fabric.port(id).number().into())
            }
            Want::Description(_) => Question::get::<NodeDescription>(&route, 0),
            Want::SwitchInfo(_) => Question::get::<SwitchInfo>(&route, 0),
        };
        // Patience is spent over several waves, so that the route can change between them.
        Some(question.exact_attempts(attempts))
    }

    fn answer(&mut self, task: Task, outcome: Outcome<'_>, queue: &mut Queue<Task>) {
        let is_answered = !matches!(outcome.reply, Err(Failure::Timeout | Failure::Garbled));
        if is_answered {
            self.setbacks.note_answer(self.lane(task));
        } else {
            self.setbacks.note_silence(self.lane(task), outcome.lost);
        }
        // Silence about what a device need not know says nothing of the route.
        if is_answered || !task.asks().is_optional() {
            self.count_attempts(task.asks(), is_answered, outcome.lost);
        }

        let Err(cause) = self.take_reply(task, outcome, queue) else { return };
        let spent = if cause == Cause::Nonsense {
            1
        } else if is_answered {
            // A refusal ends a request at once, and would end its other attempts too.
            self.setbacks.next_attempts(task.want())
        } else {
            outcome.lost
        };
        self.fail(task.want(), cause, spent);
    }
}

/// Whether a port may be withholding its extended speeds. As OpenSM does, we ask for them only once
/// a device has said that it has them, and has given none: the stock tools never set that flag.
pub(in crate::collect) fn may_hide_speeds(port: Port<'_>, info: &PortInfo) -> bool {
    port.number() != 0
        && info.phys_state() == PhysState::LinkUp
        && info.link_speed_ext_active() == 0
        && info.link_speed_ext2_active() == 0
        && port.capabilities().is_some_and(|has| has.contains(Capabilities::EXTENDED_SPEEDS))
}

/// Whether a link reads as QDR, on a device that can tell FDR10 from that.
#[inline]
pub(in crate::collect) fn may_be_fdr10(port: Port<'_>) -> bool {
    let Some(info) = port.info() else { return false };
    info.phys_state() == PhysState::LinkUp
        && port.capabilities().is_some_and(|has| info.speed(has) == Speed::Qdr)
        && port.node().info().is_some_and(MlnxExtPortInfo::is_supported_by)
}

/// The modifier that asks for a port's PortInfo with its extended speeds.
pub(in crate::collect) fn with_speeds(port: Port<'_>) -> u32 {
    u32::from(port.number()) | PortInfo::EXTENDED_SPEEDS_MODIFIER
}

impl Discovery<'_> {
    /// The last port by which the request leaves, unless it is for the local node.
    #[inline]
    pub(super) fn last_exit(&self, want: Want) -> Option<Port<'_>> {
        match want {
            Want::Neighbor(id) => Some(self.fabric.port(id)),
            Want::Description(id) | Want::SwitchInfo(id) => self.planner.via(self.fabric.node(id)),
            Want::Port(id) | Want::Speeds(id) | Want::Fdr10(id) => {
                let port = self.fabric.port(id);
                if port.node().is_switch() || id == self.local {
                    self.planner.via(port.node())
                } else {
                    // Each port of a CA is asked over its own cable.
                    port.peer()
                }
            }
        }
    }

    /// The route that ends with a [last exit](Self::last_exit), unless it is too long.
    #[inline]
    pub(super) fn route_by(&self, last_exit: Option<Port<'_>>) -> Option<DirectedRoute> {
        match last_exit {
            Some(exit) => self.planner.route(Target::Beyond(exit)),
            None => Some(DirectedRoute::default()),
        }
    }

    fn take_reply(
        &mut self,
        task: Task,
        outcome: Outcome<'_>,
        queue: &mut Queue<Task>,
    ) -> Result<(), Cause> {
        match task {
            Task::Get(Want::Neighbor(port)) => {
                self.on_probe(port, outcome.attribute()?, None, queue)?;
            }
            Task::Confirm(port, guid) => {
                self.on_probe(port, outcome.attribute()?, Some(guid), queue)?;
            }
            Task::Get(Want::Port(id)) => {
                self.on_port_info(id, outcome.attribute()?);
                let port = self.fabric.port(id);
                if port.number() == 0 {
                    self.plan_ports(port.node(), queue);
                } else {
                    self.plan_link(port, queue);
                }
            }
            Task::Recheck(id) => {
                let info: PortInfo = outcome.attribute()?;
                if info.phys_state() != PhysState::LinkUp {
                    return Err(Cause::Changed);
                }
                // What is stored may have speeds that this answer lacks.
                if !(self.has(Want::Speeds(id)) && may_hide_speeds(self.fabric.port(id), &info)) {
                    self.on_port_info(id, info);
                }
                self.plan(Want::Neighbor(id), queue);
            }
            Task::Get(Want::Speeds(id)) => {
                let info: PortInfo = outcome.attribute()?;
                // A link that has just gone down is for its probe to find.
                if info.phys_state() == PhysState::LinkUp {
                    self.on_port_info(id, info);
                }
                self.speeds_read.insert(id);
                self.plan_speed(self.fabric.port(id), queue);
            }
            Task::Get(Want::Fdr10(id)) => {
                self.fabric.port_mut(id).mlnx_info = Some(outcome.attribute()?);
            }
            Task::Get(Want::Description(id)) => {
                self.fabric.node_mut(id).description = Some(outcome.attribute()?);
            }
            Task::Get(Want::SwitchInfo(id)) => {
                self.fabric.node_mut(id).switch_info = Some(outcome.attribute()?);
            }
        }
        Ok(())
    }

    fn on_port_info(&mut self, id: PortId, info: PortInfo) {
        self.fabric.port_mut(id).info = Some(info.with_m_key(0));
        // A probe cannot have arrived at a port that is down: it reached another node with this GUID.
        let was_reached = self.fabric.port(id).peer().is_some();
        if was_reached && info.phys_state() != PhysState::LinkUp && !self.options.both_ends {
            self.has_conflict = true;
        }
    }
}
