//! The fields of readings and rates.

use std::time::SystemTime;

use ibfabric::{Count, Counter, Excess, Growth, NoReading, Port, PortRates, Rates, Reading, Sweep};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::record::{Fields, Object, Owner, Record};

#[derive(Clone, Copy)]
pub(crate) struct ReadingRow<'a> {
    pub(crate) port: Port<'a>,
    pub(crate) reading: Result<Reading<'a>, NoReading>,
}

impl<'a> ReadingRow<'a> {
    pub(crate) fn new(sweep: &'a Sweep, port: Port<'a>) -> Self {
        Self { port, reading: sweep.get(port) }
    }

    fn count(self, counter: Counter) -> Count {
        match self.reading {
            Ok(reading) => reading.count(counter),
            Err(_) => Count::NotRead,
        }
    }

    /// Why the port gave nothing, or not all that was asked for.
    pub(crate) fn unread(self) -> Option<NoReading> {
        match self.reading {
            Ok(reading) => reading.failure().map(NoReading::Failed),
            Err(reason) => Some(reason),
        }
    }
}

impl Record for ReadingRow<'_> {
    const CLASS: &'static str = "Reading";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |row| row.port);
        f.column("peer", |row| row.port.peer());
        f.add("time", |row| dated(row.reading.ok()?.time()));
        add_per_counter(f, "counters", |row, counter| row.count(counter).value());
        f.add("saturated", |row| counters_where(|it| row.count(it).is_saturated()));
        f.add("unsupported", |row| counters_where(|it| row.count(it) == Count::Unsupported));
        f.add("unread", Self::unread);
        f.add("impossible", |row| {
            counters_where(|it| row.reading.is_ok_and(|reading| reading.is_impossible(it)))
        });
    }
}

/// A reading among those of several sweeps.
#[derive(Clone, Copy)]
pub(crate) struct SeriesRow<'a> {
    pub(crate) sweep_time: SystemTime,
    pub(crate) reading: ReadingRow<'a>,
    /// The `ibfabric.Fabric` of its sweep. Each sweep may be of another discovery.
    pub(crate) owner: &'a Py<PyAny>,
}

impl Record for SeriesRow<'_> {
    const CLASS: &'static str = ReadingRow::CLASS;

    fn fields(f: &mut Fields<Self>) {
        // A port that was not read has no time of its own to say which sweep it is of.
        f.column("sweep_time", |row| row.sweep_time);
        f.columns_of(|row| row.reading);
    }

    fn to_object<'py>(self, table_owner: &Owner<'py>) -> Object<'py> {
        self.reading.to_object(self.owner.bind(table_owner.py()))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RatesRow<'a> {
    port: Port<'a>,
    rates: Result<PortRates<'a>, NoReading>,
}

impl<'a> RatesRow<'a> {
    pub(crate) fn new(rates: &Rates<'a>, port: Port<'a>) -> Self {
        Self { port, rates: rates.get(port) }
    }

    fn growth(self, counter: Counter) -> Growth {
        match self.rates {
            Ok(rates) => rates.growth(counter),
            Err(_) => Growth::NotRead,
        }
    }

    fn per_second(self, counter: Counter) -> Option<f64> {
        self.rates.ok()?.per_second(counter)
    }

    fn is_impossible(self, counter: Counter) -> bool {
        let Ok(rates) = self.rates else { return false };
        rates.readings().iter().any(|reading| reading.is_impossible(counter))
    }

    /// When the later reading was taken.
    fn time(self) -> Option<SystemTime> {
        let [_, later] = self.rates.ok()?.readings();
        dated(later.time())
    }

    /// Why either sweep has nothing of the port, or not all that was asked for.
    fn unread(self) -> Option<NoReading> {
        let [earlier, later] = match self.rates {
            Ok(rates) => rates.readings(),
            Err(reason) => return Some(reason),
        };
        earlier.failure().or(later.failure()).map(NoReading::Failed)
    }
}

impl Record for RatesRow<'_> {
    const CLASS: &'static str = "PortRates";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |row| row.port);
        f.column("peer", |row| row.port.peer());
        f.add("errors_per_minute", |row| row.rates.ok()?.errors_per_minute());
        f.add("xmit_bytes_per_second", |row| row.rates.ok()?.xmit_bytes_per_second());
        f.add("rcv_bytes_per_second", |row| row.rates.ok()?.rcv_bytes_per_second());
        f.add("xmit_utilization", |row| row.rates.ok()?.xmit_utilization());
        f.add("rcv_utilization", |row| row.rates.ok()?.rcv_utilization());
        f.add("xmit_packets_per_second", |row| row.per_second(Counter::XmitPackets));
        f.add("rcv_packets_per_second", |row| row.per_second(Counter::RcvPackets));
        f.add("xmit_wait_per_second", |row| row.per_second(Counter::XmitWait));
        f.add("time", Self::time);
        f.add("seconds", |row| Some(row.rates.ok()?.interval()).filter(|it| !it.is_zero()));
        add_per_counter(f, "growth", |row, counter| match row.growth(counter) {
            Growth::Exact(by) | Growth::AtLeast(by) | Growth::Cleared(by) => Some(by),
            _ => None,
        });
        f.add("saturated", |row| counters_where(|it| row.growth(it) == Growth::Saturated));
        f.add("unsupported", |row| counters_where(|it| row.growth(it) == Growth::Unsupported));
        f.add("cleared", |row| counters_where(|it| matches!(row.growth(it), Growth::Cleared(_))));
        f.add("at_least", |row| counters_where(|it| matches!(row.growth(it), Growth::AtLeast(_))));
        f.add("unread", Self::unread);
        f.add("impossible", |row| counters_where(|it| row.is_impossible(it)));
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ExcessRow<'a> {
    pub(crate) port: Port<'a>,
    pub(crate) excess: Excess,
}

impl Record for ExcessRow<'_> {
    const CLASS: &'static str = "Excess";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |row| row.port);
        f.column("peer", |row| row.port.peer());
        f.add("counter", |row| row.excess.counter);
        f.add("value", |row| row.excess.value);
        f.add("threshold", |row| row.excess.threshold);
        f.add("saturated", |row| row.excess.saturated);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SkippedRow<'a> {
    pub(crate) port: Port<'a>,
    pub(crate) cause: &'a str,
    pub(crate) message: &'a str,
}

impl Record for SkippedRow<'_> {
    const CLASS: &'static str = "SkippedPort";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |row| row.port);
        f.add("cause", |row| row.cause);
    }

    fn text(self) -> Option<String> {
        Some(format!("{}: {}", self.port, self.message))
    }
}

/// A number for each counter: a dictionary in the object, and a column each in the table.
fn add_per_counter<R: Copy>(
    f: &mut Fields<R>,
    name: &str,
    get: impl Fn(R, Counter) -> Option<u64>,
) {
    f.object(name, |row, owner| {
        let numbers = PyDict::new(owner.py());
        for &counter in Counter::ALL {
            numbers.set_item(counter.name(), get(row, counter))?;
        }
        Ok(numbers.into_any())
    });
    for &counter in Counter::ALL {
        f.column(counter.name(), |row| get(row, counter));
    }
}

fn counters_where(holds: impl Fn(Counter) -> bool) -> Vec<Counter> {
    Counter::ALL.iter().copied().filter(|&counter| holds(counter)).collect()
}

/// The library gives the epoch for counters from a file that has no date.
fn dated(time: SystemTime) -> Option<SystemTime> {
    if time == SystemTime::UNIX_EPOCH { None } else { Some(time) }
}
