//! Counters and their rates, a row for each port: as a table, as CSV and as JSON.

mod csv;
mod json;
mod table;

use std::collections::BTreeMap;
use std::time::SystemTime;

use crate::{Count, Counter, Fabric, Growth, NoReading, Port, PortRates, Rates, Reading, Sweep};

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
    is_wide: bool,
}

/// What a row shows.
#[derive(Clone, Copy)]
enum Content<'a> {
    Values(Reading<'a>),
    Rates(PortRates<'a>),
}

#[derive(Clone, Copy)]
struct Row<'a> {
    port: Port<'a>,
    content: Option<Content<'a>>,
    /// Why there is no content, or why it lacks something that was asked for.
    unread: Option<NoReading>,
}

impl<'a> CounterTable<'a> {
    /// The values of the ports that a sweep covered, in the fabric's order.
    pub fn values(fabric: &'a Fabric, sweep: &'a Sweep) -> Self {
        let ports = sweep.ports(fabric).map(|(port, _)| port).collect();
        Self { fabric, sweep, rates: None, ports, details: false, is_wide: false }
    }

    /// The rates of the ports, [worst first](Rates::worst_first), and then the ports without any.
    pub fn rates(rates: Rates<'a>) -> Self {
        let unread = rates.ports().filter_map(|(port, rates)| rates.is_err().then_some(port));
        let ports = rates.worst_first().iter().map(PortRates::port).chain(unread).collect();
        let (fabric, sweep) = (rates.fabric, rates.sweeps()[1]);
        Self { fabric, sweep, rates: Some(rates), ports, details: false, is_wide: false }
    }

    /// Keeps only the rows of these ports, and adds one for each that was not collected.
    /// Ports of another discovery are found by GUID.
    pub fn only(mut self, ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        let (mut wanted, mut absent) = (BTreeMap::new(), Vec::new());
        for port in ports {
            match self.fabric.same_port(port) {
                Some(own) => drop(wanted.insert(own.id(), own)),
                None => absent.push(port),
            }
        }
        let mut is_wanted = |own: Port| wanted.remove(&own.id()).is_some();
        self.ports.retain(|&port| self.fabric.same_port(port).is_some_and(&mut is_wanted));
        self.ports.extend(wanted.into_values().chain(absent));
        self
    }

    /// With `true`, adds the reasons for drops, and to a table of values the unicast and multicast
    /// packets.
    pub fn details(self, details: bool) -> Self {
        Self { details, is_wide: details, ..self }
    }

    /// Gives a table of values all of its columns, even without the reasons for drops.
    #[cfg(feature = "cli")]
    pub(crate) fn wide(self, is_wide: bool) -> Self {
        Self { is_wide, ..self }
    }

    /// Each row that lacks something, and why.
    pub fn unread(&self) -> Vec<(Port<'a>, NoReading)> {
        self.rows().filter_map(|row| Some((row.port, row.unread?))).collect()
    }

    /// The counters that it is about.
    fn counters(&self) -> impl Iterator<Item = Counter> + Clone + use<> {
        let details = self.details;
        Counter::ALL.iter().copied().filter(move |counter| details || !counter.is_detail())
    }

    /// The marks that its cells can have, by their names in CSV and JSON.
    fn marks(&self) -> impl Iterator<Item = (&'static str, Mark)> {
        let of_rates = [("cleared", Mark::Cleared), ("at_least", Mark::AtLeast)];
        let of_both = [("saturated", Mark::Saturated), ("unsupported", Mark::Unsupported)];
        of_both.into_iter().chain(of_rates.into_iter().filter(|_| self.rates.is_some()))
    }

    /// The counters that have a mark in a row.
    fn marked(&self, row: Row<'a>, mark: Mark) -> Vec<&'static str> {
        let has_mark = |&counter: &Counter| row.cell(counter).mark == Some(mark);
        self.counters().filter(has_mark).map(Counter::name).collect()
    }

    /// Its rates, by their names in CSV and JSON.
    fn figures(&self) -> &'static [(&'static str, Figure)] {
        if self.rates.is_some() { &FIGURES } else { &[] }
    }

    fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        self.ports.iter().map(|&port| {
            let content = match self.rates {
                None => self.sweep.get(port).map(Content::Values),
                Some(rates) => rates.get(port).map(Content::Rates),
            };
            let lack = |reading: Reading| match reading.failure() {
                Some(failure) => Some(NoReading::Failed(failure)),
                None => {
                    let is_missing = |counter| reading.count(counter) == Count::NotRead;
                    self.counters().any(is_missing).then_some(NoReading::NotCollected)
                }
            };
            let unread = match content {
                Ok(Content::Values(reading)) => lack(reading),
                Ok(Content::Rates(rates)) => rates.readings().into_iter().find_map(lack),
                Err(reason) => Some(reason),
            };
            Row { port, content: content.ok(), unread }
        })
    }
}

type Figure = fn(&PortRates<'_>) -> Option<f64>;

/// The rates in CSV and JSON, by their names there.
const FIGURES: [(&str, Figure); 9] = [
    ("seconds", |it| Some(it.interval().as_secs_f64())),
    ("xmit_bytes_per_second", |it| it.xmit_bytes_per_second()),
    ("rcv_bytes_per_second", |it| it.rcv_bytes_per_second()),
    ("xmit_utilization", |it| it.xmit_utilization()),
    ("rcv_utilization", |it| it.rcv_utilization()),
    ("xmit_packets_per_second", |it| it.per_second(Counter::XmitPackets)),
    ("rcv_packets_per_second", |it| it.per_second(Counter::RcvPackets)),
    ("xmit_wait_per_second", |it| it.per_second(Counter::XmitWait)),
    ("errors_per_minute", |it| it.errors_per_minute()),
];

/// What a row says of one counter: its value or its growth, and what qualifies that.
#[derive(Clone, Copy)]
struct Cell {
    number: Option<u64>,
    mark: Option<Mark>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Saturated,
    Cleared,
    AtLeast,
    Unsupported,
}

impl Row<'_> {
    /// When the port last answered.
    fn time(&self) -> Option<String> {
        timestamp(match self.content? {
            Content::Values(reading) => reading.time(),
            Content::Rates(rates) => rates.readings()[1].time(),
        })
    }

    fn figure(&self, figure: Figure) -> Option<f64> {
        if let Content::Rates(rates) = &self.content? { figure(rates) } else { None }
    }

    fn cell(&self, counter: Counter) -> Cell {
        let (number, mark) = match &self.content {
            Some(Content::Values(reading)) => match reading.count(counter) {
                Count::Exact(value) => (Some(value), None),
                Count::Saturated(value) => (Some(value), Some(Mark::Saturated)),
                Count::Unsupported => (None, Some(Mark::Unsupported)),
                Count::NotRead => (None, None),
            },
            Some(Content::Rates(rates)) => match rates.growth(counter) {
                Growth::Exact(growth) => (Some(growth), None),
                Growth::AtLeast(growth) => (Some(growth), Some(Mark::AtLeast)),
                Growth::Cleared(growth) => (Some(growth), Some(Mark::Cleared)),
                Growth::Saturated => (None, Some(Mark::Saturated)),
                Growth::Unsupported => (None, Some(Mark::Unsupported)),
                Growth::NotRead => (None, None),
            },
            None => (None, None),
        };
        Cell { number, mark }
    }
}

/// In UTC, to the microsecond.
fn timestamp(time: SystemTime) -> Option<String> {
    Some(format!("{:.6}", jiff::Timestamp::try_from(time).ok()?))
}

/// A line for each run of ports that have one node and one reason, such as
/// `22 ports of leaf1: no answer`.
pub(crate) fn unread_lines<'a>(
    unread: &'a [(Port<'_>, NoReading)],
) -> impl Iterator<Item = String> + 'a {
    unread.chunk_by(|a, b| a.0.node() == b.0.node() && a.1 == b.1).map(|run| match run {
        [(port, reason)] => format!("{port}: {reason}"),
        _ => format!("{} ports of {}: {}", run.len(), run[0].0.node(), run[0].1),
    })
}
