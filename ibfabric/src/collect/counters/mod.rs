//! Reading and clearing counters, by PerfMgt.
//!
//! | File | Job |
//! |---|---|
//! | `plan` | Which ports can be asked, and at which LID |
//! | `read` | What to ask each agent, and what to do with each answer |
//! | `owners` | Confirming by directed route whose a LID is, as PerfMgt replies do not say |
//! | `clear` | The only Sets in this crate |

mod clear;
mod owners;
mod plan;
mod read;

use std::time::SystemTime;

use rustc_hash::FxHashSet;

use super::Scanner;
use crate::model::Records;
use crate::{Counter, Fabric, NoReading, Port, PortId, Reading, Result, Sweep};
use plan::Plan;

/// Which counters to read, and of which ports.
#[derive(Clone, Debug)]
#[must_use]
pub struct CounterOptions {
    traffic: bool,
    details: bool,
    ports: Option<Vec<PortId>>,
}

impl Default for CounterOptions {
    fn default() -> Self {
        Self { traffic: true, details: false, ports: None }
    }
}

impl CounterOptions {
    /// With `false`, asks only for the errors and PortXmitWait, which take one request a port.
    pub fn traffic(self, traffic: bool) -> Self {
        Self { traffic, ..self }
    }

    /// With `true`, also asks for the reasons for drops, which take two more requests a port.
    pub fn details(self, details: bool) -> Self {
        Self { details, ..self }
    }

    /// Reads these ports of the fabric, up or down, instead of all that have link.
    pub fn ports(self, ports: impl IntoIterator<Item = PortId>) -> Self {
        let mut ports = Vec::from_iter(ports);
        ports.sort_unstable();
        ports.dedup();
        Self { ports: Some(ports), ..self }
    }
}

/// What a scanner keeps between sweeps, to notice that LIDs have changed hands.
#[derive(Default)]
pub(super) struct Memory {
    last: Option<Sweep>,
    /// When a port was last found without its LID.
    upheaval: Option<SystemTime>,
}

impl Scanner {
    /// Reads the errors and traffic of every port that has link. It needs no subnet manager, once
    /// one has routed the fabric, and can be repeated without discovering again.
    ///
    /// A PerfMgt reply does not say who sent it. So a LID's owner is confirmed by directed route
    /// when one of its counters has gone down since the last sweep, and on the first sweep of a
    /// fabric that is older than the scanner. It is an error if the fabric lacks the local port.
    ///
    /// ```
    /// # use ibfabric::{Count, Counter, Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let fabric = scanner.discover()?;
    /// let sweep = scanner.counters(&fabric)?;
    /// let reading = sweep.get(fabric.find("leaf1")?.port(4).unwrap()).unwrap();
    /// assert_eq!(reading.count(Counter::SymbolErrors), Count::Exact(35));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn counters(&mut self, fabric: &Fabric) -> Result<Sweep> {
        self.counters_with(fabric, &CounterOptions::default())
    }

    /// Like [`counters`](Self::counters), with options.
    pub fn counters_with(&mut self, fabric: &Fabric, options: &CounterOptions) -> Result<Sweep> {
        let with_link = || fabric.ports().filter(|port| port.has_link()).map(Port::id).collect();
        let ports = options.ports.clone().unwrap_or_else(with_link);
        let plan = Plan::new(fabric, &self.client.local_port()?, ports)?;
        let (mut records, order) = read::run(self, &plan, options)?;
        self.vet(&plan, &mut records, &order)?;
        Ok(self.counters.last.insert(records.finish()).clone())
    }

    /// Withdraws the readings that came, or may have come, from another port.
    fn vet(&mut self, plan: &Plan<'_>, records: &mut Records, order: &[PortId]) -> Result<()> {
        let fabric = plan.fabric;
        let ports = || order.iter().map(|&id| fabric.port(id)).enumerate();
        let read = || ports().filter_map(|(index, port)| Some((port, records.get(index).ok()?)));
        let is_current =
            fabric.origin().time >= self.counters.upheaval.or(Some(self.client.epoch()));
        let last = self.counters.last.as_ref().or(fabric.sweeps().last().filter(|_| is_current));

        let doubted = read().filter(|(port, now)| is_in_doubt(*port, now, last, is_current));
        let doubted: FxHashSet<_> = doubted.map(|(port, _)| port.end_port().id()).collect();
        let mut denied = owners::confirm(&mut self.client, plan, doubted.iter().copied())?;
        if denied.values().any(|&reason| reason == NoReading::Moved) {
            // Of two ports that have traded LIDs, one seems only to have counted faster.
            self.counters.upheaval = Some(self.client.time());
            let rest = read().map(|(port, _)| port.end_port().id());
            let rest: FxHashSet<_> = rest.filter(|end| !doubted.contains(end)).collect();
            denied.extend(owners::confirm(&mut self.client, plan, rest)?);
        }
        for (index, port) in ports().filter(|_| !denied.is_empty()) {
            if let Some(&reason) = denied.get(&port.end_port().id()) {
                records.disown(index, reason);
            }
        }
        Ok(())
    }
}

fn is_in_doubt(port: Port<'_>, now: &Reading<'_>, last: Option<&Sweep>, is_current: bool) -> bool {
    let Some(last) = last else { return !is_current };
    match last.get(port) {
        Ok(before) => {
            last.lid_of(port) != port.lid()
                || Counter::ALL.iter().any(|&counter| now.has_fallen(counter, &before))
        }
        Err(NoReading::NotCollected) => !is_current,
        Err(_) => true,
    }
}
