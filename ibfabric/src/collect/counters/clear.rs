//! Clearing counters: the only Sets in this crate.

use std::collections::BTreeMap;

use ibmad::engine::{Outcome, Queue, Traffic, Workload};
use ibmad::wire::{
    Attribute, Class, Clear, Mad, Method, PortRcvErrorDetails, PortXmitDiscardDetails,
};
use ibmad::{Address, Request};

use super::owners;
use super::plan::{Plan, lane};
use crate::{Fabric, NoReading, Port, PortId, Reading, Result, Scanner, Sweep};

struct Clearing<'a> {
    fabric: &'a Fabric,
    sweep: &'a Sweep,
    what: Clear,
    spared: BTreeMap<PortId, NoReading>,
}

impl Scanner {
    /// Clears the counters of the ports that a sweep covers, so that the sweep is the record of
    /// what they held. The details are cleared only if it has them. Returns the ports that were not
    /// cleared, or not wholly, each with the reason.
    ///
    /// This is the only call that writes. Every tool that watches these counters will see them
    /// fall. A port is left alone if the sweep could not read all of it, or if its LID cannot first
    /// be confirmed by directed route.
    pub fn clear_counters(
        &mut self,
        fabric: &Fabric,
        sweep: &Sweep,
        what: Clear,
    ) -> Result<Vec<(PortId, NoReading)>> {
        let (mut ports, mut spared) = (Vec::new(), BTreeMap::new());
        for (port, record) in sweep.ports(fabric) {
            match record.map_or_else(Some, |reading| reading.failure().map(NoReading::Failed)) {
                Some(reason) => drop(spared.insert(port.id(), reason)),
                None => ports.push(port.id()),
            }
        }
        let plan = Plan::new(fabric, &self.client.local_port()?, ports)?;
        let ends = plan.agents.iter().filter(|agent| agent.lid.is_ok()).map(|agent| agent.end);
        let denied = owners::confirm(&mut self.client, &plan, ends)?;

        let mut queue = Queue::default();
        for agent in &plan.agents {
            for port in agent.ports.clone().map(|index| plan.port(index)) {
                match agent.lid.err().or(denied.get(&agent.end).copied()) {
                    Some(reason) => drop(spared.insert(port.id(), reason)),
                    None => queue.push(lane(port), (port.id(), 0)),
                }
            }
        }
        let mut clearing = Clearing { fabric, sweep, what, spared };
        self.client.run(&mut clearing, queue)?;
        Ok(clearing.spared.into_iter().collect())
    }
}

fn sets(port: Port<'_>, reading: Reading<'_>, what: Clear) -> impl Iterator<Item = Mad> {
    fn set<A: Attribute>(attribute: &A) -> Mad {
        Mad::new(Class::PERF, 1, Method::SET, A::ID, 0).with(attribute)
    }
    let (number, details) = (port.number(), reading.details.copied().unwrap_or_default());
    let rcv = details.rcv.map(|_| {
        set(PortRcvErrorDetails::default().set_port_select(number).set_counter_select(0x3f))
    });
    let xmit = details.xmit.map(|_| {
        set(PortXmitDiscardDetails::default().set_port_select(number).set_counter_select(0x0f))
    });
    what.mads(number, reading.capabilities()).chain(rcv).chain(xmit)
}

impl Workload for Clearing<'_> {
    /// A port, and which of its Sets is next.
    type Task = (PortId, u8);

    fn traffic(&self) -> Traffic {
        Traffic::General
    }

    fn request(&mut self, &(id, step): &Self::Task) -> Option<Request> {
        let port = self.fabric.port(id);
        let mad = sets(port, self.sweep.get(port).ok()?, self.what).nth(step.into())?;
        Some(Request::new(mad, Address::gsi(port.lid()?)))
    }

    fn complete(&mut self, task: Self::Task, outcome: Outcome<'_>, queue: &mut Queue<Self::Task>) {
        let (id, step) = task;
        match outcome.reply {
            Ok(_) => queue.push_front(lane(self.fabric.port(id)), (id, step + 1)),
            Err(failure) => drop(self.spared.insert(id, NoReading::Failed(failure))),
        }
    }
}
