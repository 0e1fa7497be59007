//! What is behind an `ibfabric.Monitor` and its updates, and the fields of an event.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use ibfabric::{Event, format};
use pyo3::prelude::*;

use crate::error::detached;
use crate::fabric::Fabric;
use crate::list::List;
use crate::options::Rules;
use crate::record::{Fields, Object, Record, none, tuple};
use crate::sweep::Sweep;

#[pyclass(module = "ibfabric._native")]
pub(crate) struct Monitor(pub(crate) ibfabric::Monitor);

#[pymethods]
impl Monitor {
    #[new]
    fn new(rules: Rules<'_>, interval: Duration, physical: Option<Duration>) -> PyResult<Self> {
        let options = rules.into_options()?.interval(interval).physical(physical.is_some());
        let monitor = ibfabric::Monitor::new(options);
        Ok(Self(match physical {
            Some(interval) => monitor.physical_interval(interval),
            None => monitor,
        }))
    }
}

#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Update(pub(crate) ibfabric::Update);

#[pymethods]
impl Update {
    fn time(&self) -> SystemTime {
        self.0.time()
    }

    fn duration(&self) -> f64 {
        self.0.duration().as_secs_f64()
    }

    fn skipped(&self) -> u64 {
        self.0.skipped()
    }

    fn complete(&self) -> bool {
        self.0.is_complete()
    }

    fn events<'py>(&self, py: Python<'py>) -> Object<'py> {
        tuple(self.0.events(), &none(py))
    }

    fn fabric(&self) -> Option<Fabric> {
        Some(Fabric::new(self.0.fabric()?.clone()))
    }

    fn physical(&self) -> Option<Fabric> {
        Some(Fabric::new(self.0.physical()?.clone()))
    }

    /// Its own comes last, after the one that its rates go by.
    fn sweeps(&self) -> Vec<Sweep> {
        let earlier = self.0.rates().map(|rates| rates.sweeps()[0]);
        earlier.into_iter().chain(self.0.sweep()).cloned().map(Sweep).collect()
    }

    fn metrics(&self, py: Python<'_>) -> String {
        py.detach(|| format::metrics(&self.0).to_string())
    }

    fn save_metrics(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save_metrics(path))
    }
}

impl Record for &Event {
    const CLASS: &'static str = "Event";

    fn fields(f: &mut Fields<Self>) {
        f.add("time", |it| it.time);
        f.add("kind", |it| it.kind);
        f.add("phase", |it| it.phase);
        f.add("severity", |it| it.severity);
        f.add("place", |it| it.place.as_str());
        f.add("summary", |it| it.summary.as_str());
        f.add("hosts", |it| List::of(it.hosts.clone()));
        f.add("key", |it| it.key.as_str());
        f.add("lasted", |it| it.lasted.map(|lasted| lasted.as_secs_f64()));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}
