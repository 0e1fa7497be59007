//! Counters and their rates, a row for each port: as a table, as CSV and as JSON.

mod csv;
mod json;
mod row;
mod table;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::analyze::{PortRates, Rates};
use crate::model::{Counter, Fabric, NoReading, Port, Sweep};
use row::{Content, FIGURES, Figure, Mark, Row};
#[cfg(feature = "cli")]
pub(super) use table::{byte_rate, percentage, scaled};

/// Counters, or their rates, with a row for each port that names the other end of its cable.
///
/// `Display` gives a table, [`csv`](Self::csv) gives CSV, and `Serialize` gives an object with the
/// rows in `ports`.
#[derive(Clone, Debug)]
#[must_use]
pub struct CounterTable<'a> {
    fabric: &'a Fabric,
    /// The sweep whose values are shown, or the later of two.
    sweep: &'a Sweep,
    rates: Option<Rates<'a>>,
    ports: Vec<Port<'a>>,
    details: bool,
    /// Whether a table of values has columns for unicast and multicast packets.
    has_cast_columns: bool,
    peer_errors: bool,
}

impl<'a> CounterTable<'a> {
    /// The values of the ports that a sweep covered, in the fabric's order.
    pub fn values(fabric: &'a Fabric, sweep: &'a Sweep) -> Self {
        let ports = sweep.ports(fabric).map(|(port, _)| port).collect();
        Self::new(fabric, sweep, None, ports)
    }

    /// The rates of the ports, [worst first](Rates::worst_first), and then the ports without any.
    pub fn rates(rates: Rates<'a>) -> Self {
        let mut ports: Vec<_> = rates.worst_first().iter().map(PortRates::port).collect();
        for (port, port_rates) in rates.ports() {
            if port_rates.is_err() {
                ports.push(port);
            }
        }
        let [_, sweep] = rates.sweeps();
        Self::new(rates.fabric, sweep, Some(rates), ports)
    }

    fn new(
        fabric: &'a Fabric,
        sweep: &'a Sweep,
        rates: Option<Rates<'a>>,
        ports: Vec<Port<'a>>,
    ) -> Self {
        let (details, has_cast_columns, peer_errors) = (false, false, false);
        Self { fabric, sweep, rates, ports, details, has_cast_columns, peer_errors }
    }

    /// Keeps only the rows of these ports, and adds one for each that was not collected.
    /// Ports of another discovery are found by GUID.
    pub fn only(mut self, ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        let mut wanted = BTreeMap::new();
        let mut not_in_fabric = Vec::new();
        for port in ports {
            if let Some(own) = self.fabric.same_port(port) {
                wanted.insert(own.id(), own);
            } else {
                not_in_fabric.push(port);
            }
        }

        // The rows that it has keep their order.
        let mut kept = Vec::new();
        for port in self.ports {
            let Some(own) = self.fabric.same_port(port) else { continue };
            let was_wanted = wanted.remove(&own.id()).is_some();
            if was_wanted {
                kept.push(port);
            }
        }
        // What is still wanted had no row.
        kept.extend(wanted.into_values());
        kept.extend(not_in_fabric);
        self.ports = kept;
        self
    }

    /// With `true`, adds the reasons for drops, and to a table of values the unicast and multicast
    /// packets.
    pub fn details(self, details: bool) -> Self {
        Self { details, has_cast_columns: details, ..self }
    }

    /// With `true`, adds to each row the errors at the other end of its cable, which the sweeps
    /// must cover. A port counts only what it receives, so it takes both ends to judge a cable.
    pub fn peer_errors(self, peer_errors: bool) -> Self {
        Self { peer_errors, ..self }
    }

    /// Gives a table of values all of its columns, even without the reasons for drops.
    #[cfg(feature = "cli")]
    pub(crate) fn cast_columns(self, has_cast_columns: bool) -> Self {
        Self { has_cast_columns, ..self }
    }

    /// Each row that lacks something that its sweep asked for, and why.
    ///
    /// Counters that were never asked for, as [details](Self::details) often are not, are unknown
    /// but not unread.
    pub fn unread(&self) -> Vec<(Port<'a>, NoReading)> {
        let mut unread = Vec::new();
        for row in self.rows() {
            if let Some(reason) = row.unread() {
                unread.push((row.port, reason));
            }
        }
        unread
    }

    /// Whether it is to show the reasons for drops, but a sweep never asked for them.
    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn lacks_details(&self) -> bool {
        self.details && self.rows().any(|row| row.lacks_details())
    }

    fn shows_rates(&self) -> bool {
        self.rates.is_some()
    }

    /// The counters that it is about.
    fn counters(&self) -> impl Iterator<Item = Counter> {
        Counter::ALL.iter().copied().filter(|counter| self.details || !counter.is_detail())
    }

    /// The marks that its cells can have.
    fn marks(&self) -> &'static [Mark] {
        if self.shows_rates() { Mark::OF_RATES } else { Mark::OF_VALUES }
    }

    /// The names of the counters that have a mark in a row.
    fn marked(&self, row: &Row<'_>, mark: Mark) -> Vec<&'static str> {
        let mut names = Vec::new();
        for counter in self.counters() {
            if row.cell(counter).mark == Some(mark) {
                names.push(counter.name());
            }
        }
        names
    }

    /// The names of the counters that held an impossible value in a row.
    fn impossible(&self, row: &Row<'_>) -> Vec<&'static str> {
        self.counters().filter(|&counter| row.is_impossible(counter)).map(Counter::name).collect()
    }

    /// The row that the other end of a row's cable would have.
    fn peer_row(&self, row: &Row<'a>) -> Option<Row<'a>> {
        Some(self.row(row.port.peer()?))
    }

    fn figures(&self) -> &'static [Figure] {
        if self.shows_rates() { FIGURES } else { &[] }
    }

    fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        self.ports.iter().map(|&port| self.row(port))
    }

    fn row(&self, port: Port<'a>) -> Row<'a> {
        let content = match self.rates {
            Some(rates) => rates.get(port).map(Content::Rates),
            None => self.sweep.get(port).map(Content::Values),
        };
        Row { port, content: content.unwrap_or_else(Content::Missing) }
    }
}

/// A line for each run of ports that have one node and one reason, such as
/// `22 ports of leaf1: no answer`.
pub(crate) fn unread_lines<'a>(
    unread: &'a [(Port<'_>, NoReading)],
) -> impl Iterator<Item = String> + 'a {
    let runs = unread.chunk_by(|(a, why_a), (b, why_b)| a.node() == b.node() && why_a == why_b);
    runs.map(unread_line)
}

fn unread_line(run: &[(Port<'_>, NoReading)]) -> String {
    let (port, reason) = run[0];
    if run.len() == 1 {
        format!("{port}: {reason}")
    } else {
        format!("{} ports of {}: {reason}", run.len(), port.node().unique_name())
    }
}
