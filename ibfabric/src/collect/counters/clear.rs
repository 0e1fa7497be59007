//! Clearing counters: the only Sets in this crate.

use std::collections::BTreeMap;

use ibmad::Client;
use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::{
    Attribute, Class, Clear, Mad, Method, PortRcvErrorDetails, PortXmitDiscardDetails,
};

use super::levels::Levels;
use super::plan::Plan;
use super::{Sweeper, owners};
use crate::collect::ask::{Inquiry, Question, Routing, ask, lane};
use crate::model::{Fabric, NoReading, PortId, Reading, Sweep};
use crate::{Error, Result};

/// CounterSelect, with a bit for each counter of the attribute.
const ALL_RCV_DETAILS: u16 = 0x3f;
const ALL_XMIT_DETAILS: u16 = 0x0f;

impl Sweeper {
    /// Clears what a sweep has read. Returns the ports that were not wholly cleared, and why.
    pub(crate) fn clear(
        &self,
        client: &mut Client,
        fabric: &Fabric,
        sweep: &Sweep,
        what: Clear,
    ) -> Result<Vec<(PortId, NoReading)>> {
        if fabric.is_walked {
            return Err(Error::Invalid(
                "nothing was cleared: only a discovery shows that no other port has the same LID"
                    .into(),
            ));
        }
        let mut clearing =
            Clearing { fabric, levels: &self.levels, sweep, what, spared: BTreeMap::new() };

        // Values that the sweep lacks would be lost for ever.
        let mut ports = Vec::new();
        for (port, record) in sweep.ports(fabric) {
            match record.map(|reading| reading.failure()) {
                Ok(None) => ports.push(port.id()),
                Ok(Some(failure)) => clearing.spare(port.id(), NoReading::Failed(failure)),
                Err(reason) => clearing.spare(port.id(), reason),
            }
        }

        // So would those of another port, if it has taken over the LID.
        let plan = Plan::new(fabric, &client.local_port()?, ports)?;
        let ends = plan.agents.iter().filter(|agent| agent.lid.is_ok()).map(|agent| agent.end);
        let denied = owners::confirm(client, &plan, ends)?;

        let mut queue = Queue::default();
        for agent in &plan.agents {
            for &port in &plan.ports[agent.ports.clone()] {
                if let Err(reason) = agent.lid {
                    clearing.spare(port, reason);
                } else if let Some(&reason) = denied.get(&agent.end) {
                    clearing.spare(port, reason);
                } else {
                    clearing.ask_later(Task { port, sets_done: 0 }, &mut queue);
                }
            }
        }
        ask(client, Routing::by_lid(fabric), &mut clearing, queue)?;
        Ok(clearing.spared.into_iter().collect())
    }
}

struct Clearing<'a> {
    fabric: &'a Fabric,
    levels: &'a Levels,
    sweep: &'a Sweep,
    what: Clear,
    spared: BTreeMap<PortId, NoReading>,
}

impl Clearing<'_> {
    fn spare(&mut self, port: PortId, reason: NoReading) {
        self.spared.insert(port, reason);
    }
}

#[derive(Clone, Copy)]
struct Task {
    port: PortId,
    sets_done: u8,
}

impl Inquiry for Clearing<'_> {
    type Task = Task;

    fn lane(&self, task: Task) -> Lane {
        lane(self.fabric.port(task.port).node())
    }

    /// `None` once the port has had all its Sets.
    fn question(&mut self, task: Task) -> Option<Question> {
        let port = self.fabric.port(task.port);
        let sets = sets_for(port.number(), self.sweep.get(port).ok()?, self.what);
        let mad = *sets.get(usize::from(task.sets_done))?;
        let end = port.end_port();
        Some(Question::to_agent(mad, end, port.lid()?, self.levels.of(end)))
    }

    fn answer(&mut self, task: Task, outcome: Outcome<'_>, queue: &mut Queue<Task>) {
        match outcome.reply {
            Ok(_) => self.ask_next(Task { sets_done: task.sets_done + 1, ..task }, queue),
            Err(failure) => self.spare(task.port, NoReading::Failed(failure)),
        }
    }
}

/// The details are cleared only where they were read.
fn sets_for(port: u8, reading: Reading<'_>, what: Clear) -> Vec<Mad> {
    let mut sets: Vec<_> = what.mads(port, reading.capabilities()).collect();
    let details = reading.details.copied().unwrap_or_default();
    if details.rcv.is_some() {
        let mut rcv = PortRcvErrorDetails::default();
        sets.push(set(rcv.set_port_select(port).set_counter_select(ALL_RCV_DETAILS)));
    }
    if details.xmit.is_some() {
        let mut xmit = PortXmitDiscardDetails::default();
        sets.push(set(xmit.set_port_select(port).set_counter_select(ALL_XMIT_DETAILS)));
    }
    sets
}

fn set<A: Attribute>(attribute: &A) -> Mad {
    Mad::new(Class::PERF, 1, Method::SET, A::ID, 0).with(attribute)
}
