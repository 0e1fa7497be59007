//! What is behind an `ibfabric.Sweep`, and the fields of readings and rates.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use ibfabric::{
    Count, Counter, ErrorCheck, Excess, Growth, NoReading, Port, PortId, PortRates, Rates, Reading,
    Thresholds,
};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::error::{exception, parse};
use crate::fabric::Fabric;
use crate::record::{Fields, Record};
use crate::rows::Rows;

#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Sweep(pub(crate) ibfabric::Sweep);

/// A threshold file, and changes to it by the counters' names. `None` is no threshold.
#[derive(FromPyObject)]
pub(crate) struct Limits(Option<PathBuf>, HashMap<String, Option<u64>>);

impl Limits {
    pub(crate) fn read(self) -> PyResult<Thresholds> {
        let file = self.0.map(Thresholds::load).transpose().map_err(exception)?;
        self.1.into_iter().try_fold(file.unwrap_or_default(), |thresholds, (name, value)| {
            Ok(match value {
                Some(value) => thresholds.with(parse(&name)?, value),
                None => thresholds.without(parse(&name)?),
            })
        })
    }
}

#[pymethods]
impl Sweep {
    fn time(&self) -> SystemTime {
        self.0.time()
    }

    fn complete(&self) -> bool {
        self.0.is_complete()
    }

    fn readings(&self, fabric: &Fabric) -> Rows {
        let (fabric, sweep) = (fabric.0.clone(), self.0.clone());
        let ids: Vec<_> = sweep.ports(&fabric).map(|(port, _)| port.id()).collect();
        Rows::new(ids.len(), move |sink| {
            sink.take(|row| (fabric.port(ids[row]), sweep.get(fabric.port(ids[row]))));
        })
    }

    /// The ports that were not read, or not wholly.
    fn unread(&self, fabric: &Fabric) -> Rows {
        let lack = |(port, reading): (Port, _)| Some((port.id(), unread(reading)?));
        by_port(fabric.0.clone(), self.0.ports(&fabric.0).filter_map(lack).collect())
    }

    /// The counters beyond their thresholds, and those of its ports that could not be judged.
    fn errors(&self, fabric: &Fabric, limits: Limits) -> PyResult<(Rows, Rows)> {
        let fabric = fabric.0.clone();
        let check = ErrorCheck::new(&fabric, &self.0, &limits.read()?);
        let found: Vec<_> = check.exceeded().iter().map(|&(port, it)| (port.id(), it)).collect();
        let own =
            check.unread().iter().filter(|it| self.0.get(it.0) != Err(NoReading::NotCollected));
        let unread = own.map(|&(port, reason)| (port.id(), reason)).collect();
        Ok((by_port(fabric.clone(), found), by_port(fabric, unread)))
    }

    /// Worst first, and then the ports that have none.
    fn rates(&self, py: Python<'_>, fabric: &Fabric, other: &Self) -> Rows {
        let (fabric, a, b) = (fabric.0.clone(), other.0.clone(), self.0.clone());
        let ids: Vec<_> = py.detach(|| {
            let rates = Rates::between(&fabric, &a, &b);
            let unread = rates.ports().filter_map(|(port, it)| it.is_err().then_some(port));
            rates.worst_first().iter().map(PortRates::port).chain(unread).map(Port::id).collect()
        });
        Rows::new(ids.len(), move |sink| {
            let rates = Rates::between(&fabric, &a, &b);
            sink.take(|row| (fabric.port(ids[row]), rates.get(fabric.port(ids[row]))));
        })
    }
}

/// Rows that each say something of a port.
pub(crate) fn by_port<T>(fabric: Arc<ibfabric::Fabric>, ports: Vec<(PortId, T)>) -> Rows
where
    T: Copy + Send + Sync + 'static,
    for<'a> (Port<'a>, T): Record,
{
    Rows::new(ports.len(), move |sink| sink.take(|row| (fabric.port(ports[row].0), ports[row].1)))
}

fn unread(reading: Result<Reading<'_>, NoReading>) -> Option<NoReading> {
    reading.map_or_else(Some, |it| it.failure().map(NoReading::Failed))
}

/// A number for each counter: a dictionary in the object, and a column each in the table.
fn numbers<R: Copy>(f: &mut Fields<R>, name: &str, get: impl Fn(R, Counter) -> Option<u64>) {
    f.with(name, |row, owner| {
        let items = Counter::ALL.iter().map(|&counter| (counter.name(), get(row, counter)));
        Ok(items.into_py_dict(owner.py())?.into_any())
    });
    for &counter in Counter::ALL {
        f.column(counter.name(), |row| get(row, counter));
    }
}

fn those(has: impl Fn(Counter) -> bool) -> Vec<Counter> {
    Counter::ALL.iter().copied().filter(|&counter| has(counter)).collect()
}

impl<'a> Record for (Port<'a>, Result<Reading<'a>, NoReading>) {
    const CLASS: &'static str = "Reading";

    fn fields(f: &mut Fields<Self>) {
        let count = |(_, it): Self, counter| it.map_or(Count::NotRead, |it| it.count(counter));
        f.add("port", |(port, _)| port);
        f.column("peer", |(port, _)| port.peer());
        f.add("time", |(_, it)| it.ok().map(|it| it.time()));
        numbers(f, "counters", |row, counter| count(row, counter).value());
        f.add("saturated", |row| those(|it| count(row, it).is_saturated()));
        f.add("unsupported", |row| those(|it| count(row, it) == Count::Unsupported));
        f.add("unread", |(_, it)| unread(it));
    }
}

impl<'a> Record for (Port<'a>, Result<PortRates<'a>, NoReading>) {
    const CLASS: &'static str = "PortRates";

    fn fields(f: &mut Fields<Self>) {
        let growth = |(_, it): Self, counter| it.map_or(Growth::NotRead, |it| it.growth(counter));
        f.add("port", |(port, _)| port);
        f.column("peer", |(port, _)| port.peer());
        f.add("errors_per_minute", |(_, it)| it.ok()?.errors_per_minute());
        f.add("xmit_bytes_per_second", |(_, it)| it.ok()?.xmit_bytes_per_second());
        f.add("rcv_bytes_per_second", |(_, it)| it.ok()?.rcv_bytes_per_second());
        f.add("xmit_utilization", |(_, it)| it.ok()?.xmit_utilization());
        f.add("rcv_utilization", |(_, it)| it.ok()?.rcv_utilization());
        f.add("xmit_packets_per_second", |(_, it)| it.ok()?.per_second(Counter::XmitPackets));
        f.add("rcv_packets_per_second", |(_, it)| it.ok()?.per_second(Counter::RcvPackets));
        f.add("xmit_wait_per_second", |(_, it)| it.ok()?.per_second(Counter::XmitWait));
        f.add("time", |(_, it)| it.ok().map(|it| it.readings()[1].time()));
        f.add("seconds", |(_, it)| it.ok().map(|it| it.interval()));
        numbers(f, "growth", |row, counter| match growth(row, counter) {
            Growth::Exact(by) | Growth::AtLeast(by) | Growth::Cleared(by) => Some(by),
            _ => None,
        });
        f.add("saturated", |row| those(|it| growth(row, it) == Growth::Saturated));
        f.add("unsupported", |row| those(|it| growth(row, it) == Growth::Unsupported));
        f.add("cleared", |row| those(|it| matches!(growth(row, it), Growth::Cleared(_))));
        f.add("at_least", |row| those(|it| matches!(growth(row, it), Growth::AtLeast(_))));
        f.add("unread", |(_, it)| {
            it.map_or_else(Some, |it| it.readings().into_iter().find_map(|it| unread(Ok(it))))
        });
    }
}

impl Record for (Port<'_>, Excess) {
    const CLASS: &'static str = "Excess";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |(port, _)| port);
        f.column("peer", |(port, _)| port.peer());
        f.add("counter", |(_, it)| it.counter);
        f.add("value", |(_, it)| it.value);
        f.add("threshold", |(_, it)| it.threshold);
        f.add("saturated", |(_, it)| it.saturated);
    }
}

impl Record for (Port<'_>, NoReading) {
    const CLASS: &'static str = "SkippedPort";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |(port, _)| port);
        f.add("cause", |(_, reason)| reason);
    }

    fn text(self) -> Option<String> {
        Some(format!("{}: {}", self.0, self.1))
    }
}
