//! Reading and clearing counters, by PerfMgt.
//!
//! | File | Job |
//! |---|---|
//! | `plan` | Which ports can be asked, and at which LID |
//! | `members` | Sparing the ports that a limited member may not talk to |
//! | `read` | What to ask each agent, and what to do with each answer |
//! | `trust` | When to doubt whose a LID is, as PerfMgt replies do not say |
//! | `owners` | Confirming that by directed route |
//! | `routes` | Directed routes over the cables that are still up |
//! | `clear` | The only Sets in this crate |

mod clear;
mod members;
mod owners;
mod plan;
mod read;
mod routes;
mod trust;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::Scanner;
use crate::model::{Bookmark, PortKey};
use crate::{Fabric, NoReading, Port, PortId, Result, Sweep};
use plan::Plan;
pub(super) use trust::Memory;

/// Which counters to read, and of which ports.
#[derive(Clone, Debug)]
#[must_use]
pub struct CounterOptions {
    traffic: bool,
    details: bool,
    ports: Option<Vec<Bookmark>>,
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

    /// Reads these ports, up or down, instead of all that have link. In another discovery they are
    /// found by GUID, and one that is not there is [`NoReading::Moved`].
    pub fn ports<'a>(self, ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        Self { ports: Some(ports.into_iter().map(Bookmark::of).collect()), ..self }
    }

    /// The ports to read in a fabric, in its order, and the chosen ones that it lacks.
    fn chosen(&self, fabric: &Fabric) -> (Vec<PortId>, BTreeSet<PortKey>) {
        let (mut ports, mut absent) = (Vec::new(), BTreeSet::new());
        if self.ports.is_none() {
            ports.extend(fabric.ports().filter(|port| port.has_link()).map(Port::id));
        }
        for bookmark in self.ports.iter().flatten() {
            match bookmark.find(fabric) {
                Some(port) => ports.push(port.id()),
                None => drop(absent.insert(bookmark.key)),
            }
        }
        ports.sort_unstable();
        ports.dedup();
        (ports, absent)
    }
}

impl Scanner {
    /// Reads the errors and traffic of every port that has link. It needs no subnet manager, once
    /// one has routed the fabric, and can be repeated without discovering again.
    ///
    /// A PerfMgt reply does not say who sent it. So a LID's owner is confirmed by directed route
    /// when its traffic is first read, when it shows new errors, when one of its counters has gone
    /// down, and when this scanner has not discovered or confirmed it within a minute. It is an
    /// error if the fabric lacks the local port.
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
        let (ports, absent) = options.chosen(fabric);
        let mut plan = Plan::new(fabric, &self.client.local_port()?, ports)?;
        self.counters.members.spare_limited(&mut self.client, &mut plan)?;
        let (mut records, order) = read::run(self, &plan, options)?;
        self.vet(&plan, &mut records, &order)?;
        absent.into_iter().for_each(|place| records.push(place, Err(NoReading::Moved)));
        Ok(self.counters.last.insert(records.finish()).clone())
    }
}
