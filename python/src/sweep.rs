//! What is behind an `ibfabric.Sweep`, and which rows each table of counters has.

use std::time::SystemTime;

use ibfabric::{ErrorCheck, FabricBuilder, NoReading, Port, PortId, Rates, Thresholds};
use pyo3::prelude::*;

use crate::counters::{ExcessRow, RatesRow, ReadingRow, SeriesRow, SkippedRow};
use crate::error::{detached, invalid};
use crate::fabric::{Fabric, OwnedFabric};
use crate::options::{Limits, with_limits};
use crate::record::Owner;
use crate::rows::Rows;

#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Sweep(pub(crate) ibfabric::Sweep);

/// A port that was not read or not cleared. It is a plain dictionary in Python, so that it pickles.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Skipped {
    node: usize,
    number: u8,
    cause: String,
    message: String,
}

impl Skipped {
    pub(crate) fn new(port: Port<'_>, reason: NoReading) -> Self {
        Self {
            node: port.node().id().index(),
            number: port.number(),
            cause: reason.code(),
            message: reason.to_string(),
        }
    }
}

impl Sweep {
    fn port_ids(&self, fabric: &ibfabric::Fabric) -> Vec<PortId> {
        self.0.ports(fabric).map(|(port, _)| port.id()).collect()
    }
}

#[pymethods]
impl Sweep {
    /// A snapshot that holds only this sweep. A sweep knows its ports by GUID, so any fabric can
    /// carry it, and the smallest will do.
    fn json(&self, py: Python<'_>) -> PyResult<String> {
        let mut carrier = FabricBuilder::new();
        carrier.ca("carrier", 1);
        detached(py, || carrier.build()?.with_sweep(self.0.clone()).to_json())
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let carrier = detached(py, || ibfabric::Fabric::from_bytes(bytes))?;
        match carrier.sweeps() {
            [sweep] => Ok(Self(sweep.clone())),
            _ => Err(invalid("the snapshot does not hold one sweep")),
        }
    }

    fn time(&self) -> SystemTime {
        self.0.time()
    }

    fn complete(&self) -> bool {
        self.0.is_complete()
    }

    fn readings(&self, fabric: &Fabric) -> Rows {
        let (fabric, sweep) = (fabric.inner.clone(), self.0.clone());
        let ids = self.port_ids(&fabric);
        Rows::new("Readings", ids.len(), move |sink| {
            sink.take(|row| ReadingRow::new(&sweep, fabric.port(ids[row])));
        })
    }

    /// The ports that were not read, or not wholly.
    fn unread(&self, fabric: &Fabric) -> Vec<Skipped> {
        let mut skipped = Vec::new();
        for (port, reading) in self.0.ports(&fabric.inner) {
            if let Some(reason) = (ReadingRow { port, reading }).unread() {
                skipped.push(Skipped::new(port, reason));
            }
        }
        skipped
    }

    /// The counters beyond their thresholds, and those of its ports that could not be judged.
    fn errors(&self, fabric: &Fabric, limits: Limits) -> PyResult<(Rows, Vec<Skipped>)> {
        let fabric = fabric.inner.clone();
        let thresholds = with_limits(Thresholds::default(), limits)?;
        let check = ErrorCheck::new(&fabric, &self.0, &thresholds);

        let mut skipped = Vec::new();
        for &(port, reason) in check.unread() {
            // A sweep of a few ports says nothing of the rest, and nobody expects it to.
            if self.0.get(port) != Err(NoReading::NotCollected) {
                skipped.push(Skipped::new(port, reason));
            }
        }

        let found: Vec<_> = check.exceeded().iter().map(|&(port, it)| (port.id(), it)).collect();
        let rows = Rows::new("Counters beyond their thresholds", found.len(), move |sink| {
            sink.take(|row| {
                let (port, excess) = found[row];
                ExcessRow { port: fabric.port(port), excess }
            });
        });
        Ok((rows, skipped))
    }

    fn rates(&self, py: Python<'_>, fabric: &Fabric, other: &Self) -> Rows {
        let (fabric, a, b) = (fabric.inner.clone(), other.0.clone(), self.0.clone());
        let ids = py.detach(|| worst_first(Rates::between(&fabric, &a, &b)));
        Rows::new("Rates, worst first", ids.len(), move |sink| {
            let rates = Rates::between(&fabric, &a, &b);
            sink.take(|row| RatesRow::new(&rates, fabric.port(ids[row])));
        })
    }
}

/// The ports that have rates, worst first, and then those that have none.
fn worst_first(rates: Rates<'_>) -> Vec<PortId> {
    let mut ids: Vec<_> = rates.worst_first().iter().map(|it| it.port().id()).collect();
    for (port, port_rates) in rates.ports() {
        if port_rates.is_err() {
            ids.push(port.id());
        }
    }
    ids
}

#[pyfunction]
pub(crate) fn skipped_ports(fabric: Py<Fabric>, ports: Vec<Skipped>, clearing: bool) -> Rows {
    let heading = if clearing { "Ports not cleared" } else { "Ports not read" };
    Rows::new(heading, ports.len(), move |sink| {
        sink.take(|row| {
            let Skipped { node, number, cause, message } = &ports[row];
            SkippedRow { port: fabric.get().port(*node, *number), cause, message }
        });
    })
}

/// The readings of several sweeps, each given with its `ibfabric.Fabric`, one after the other.
#[pyfunction]
pub(crate) fn series(sweeps: Vec<(PyRef<'_, Sweep>, Owner<'_>)>) -> PyResult<Rows> {
    let mut parts = Vec::new();
    // For each row, the index of its sweep and its port.
    let mut rows = Vec::new();
    for (index, (sweep, owner)) in sweeps.iter().enumerate() {
        let seen = OwnedFabric::of(owner)?;
        for port in sweep.port_ids(&seen.fabric) {
            rows.push((index, port));
        }
        parts.push((sweep.0.clone(), seen));
    }

    Ok(Rows::new("Readings", rows.len(), move |sink| {
        sink.take(|row| {
            let (index, port) = rows[row];
            let (sweep, seen) = &parts[index];
            let reading = ReadingRow::new(sweep, seen.fabric.port(port));
            SeriesRow { sweep_time: sweep.time(), reading, owner: &seen.owner }
        });
    }))
}
