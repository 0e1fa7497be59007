//! Reading and clearing counters, by PerfMgt.
//!
//! | File | Job |
//! |---|---|
//! | `plan` | Which ports can be asked, and at which LID |
//! | `members` | Sparing the ports that a limited member may not talk to |
//! | `read` | Going through the agents and their ports |
//! | `levels` | The service level of an agent that is silent at the usual one |
//! | `visit` | What to ask one port, and what to do with each answer |
//! | `trust` | When to doubt whose a LID is, as PerfMgt replies do not say |
//! | `owners` | Confirming that by directed route |
//! | `clear` | The only Sets in this crate |

mod clear;
mod levels;
mod members;
mod owners;
mod plan;
mod read;
mod trust;
mod visit;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use ibmad::Client;
use ibmad::wire::Lid;

use super::Sender;
use crate::Result;
use crate::model::{Bookmark, Fabric, NoReading, Port, PortId, PortKey, Sweep};
use levels::Levels;
use members::Members;
use plan::{Agent, Plan};
use trust::Trust;

/// Which counters to read, and of which ports.
#[derive(Clone, Debug)]
#[must_use]
pub struct CounterOptions {
    traffic: bool,
    details: bool,
    ports: Option<Vec<Bookmark>>,
    down_ports: bool,
    in_haste: bool,
    is_second: bool,
}

impl Default for CounterOptions {
    fn default() -> Self {
        Self {
            traffic: true,
            details: false,
            ports: None,
            down_ports: false,
            in_haste: false,
            is_second: false,
        }
    }
}

impl CounterOptions {
    /// With `false`, asks only for the errors and PortXmitWait.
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

    /// Also reads the errors of the switches' ports that are down, which tell a failed cable from
    /// none.
    pub(crate) fn and_down_ports(self) -> Self {
        Self { down_ports: true, ..self }
    }

    /// For sweeps on a schedule. A request gets only the usual attempts, and an agent that was silent
    /// in the last sweep gets one: counters add up, so the next sweep makes good what this one misses.
    pub(crate) fn in_haste(self) -> Self {
        Self { in_haste: true, ..self }
    }

    /// For the second of two sweeps. The agents that were silent in the first are waited for only
    /// briefly and, if they are many, only a sample of them unless one answers.
    pub(crate) fn second(self) -> Self {
        Self { is_second: true, ..self }
    }

    /// Whether a port is read only for [`and_down_ports`](Self::and_down_ports).
    fn is_extra(&self, port: Port<'_>) -> bool {
        self.down_ports && port.is_down_switch_port()
    }

    /// The ports to read in a fabric, in its order, and the chosen ones that it lacks.
    fn chosen(&self, fabric: &Fabric) -> (Vec<PortId>, BTreeSet<PortKey>) {
        let mut absent = BTreeSet::new();
        let Some(bookmarks) = &self.ports else {
            let wanted = fabric.ports().filter(|&port| port.has_link() || self.is_extra(port));
            return (wanted.map(Port::id).collect(), absent);
        };
        let mut ports = Vec::new();
        for bookmark in bookmarks {
            if let Some(port) = bookmark.find(fabric) {
                ports.push(port.id());
            } else {
                absent.insert(bookmark.key);
            }
        }
        ports.sort_unstable();
        ports.dedup();
        (ports, absent)
    }
}

/// Takes sweeps, and keeps what each teaches the next.
#[derive(Default)]
pub(crate) struct Sweeper {
    last: Option<Sweep>,
    levels: Levels,
    members: Members,
    trust: Trust,
}

/// Where the agents of an end port are asked.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub(super) end: PortId,
    pub(super) lid: Lid,
    /// `None` for the client's own.
    pub(super) sl: Option<u8>,
}

impl Sweeper {
    /// For a collector of another class that goes by LID, and so reaches what a sweep does.
    pub(super) fn contacts(
        &mut self,
        client: &mut Client,
        fabric: &Fabric,
        ends: Vec<PortId>,
    ) -> Result<Vec<(PortId, Result<Contact, NoReading>)>> {
        let mut plan = Plan::new(fabric, &client.local_port()?, ends)?;
        self.members.spare_limited(client, &mut plan)?;
        let mut contacts = Vec::new();
        for Agent { end, lid, .. } in plan.agents {
            let sl = self.levels.of(fabric.port(end));
            contacts.push((end, lid.map(|lid| Contact { end, lid, sl })));
        }
        Ok(contacts)
    }

    pub(crate) fn sweep(
        &mut self,
        sender: &mut Sender,
        fabric: &Fabric,
        options: &CounterOptions,
    ) -> Result<Sweep> {
        let (ports, absent) = options.chosen(fabric);
        let mut plan = Plan::new(fabric, &sender.client.local_port()?, ports)?;
        self.members.spare_limited(&mut sender.client, &mut plan)?;
        let mut readings =
            read::read(sender, &plan, options, &mut self.levels, self.last.as_ref())?;
        self.trust.vet(&mut sender.client, &plan, self.last.as_ref(), &mut readings)?;

        let mut builder = readings.builder;
        for key in absent {
            builder.push(key, Err(NoReading::Moved));
        }
        let sweep = builder.finish();
        self.last = Some(sweep.clone());
        Ok(sweep)
    }
}
