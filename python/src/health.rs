//! This host's health.

use std::path::PathBuf;
use std::time::Duration;

use ibfabric::{Cancel, Health, HealthFinding, HealthOptions, HealthPort};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::{detached, exception};
use crate::list::List;
use crate::options::Source;
use crate::record::{Fields, Object, Record, none, tuple};
use crate::worker::run_watched;

/// The arguments of `ibfabric.health`, in a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Settings {
    ports: Option<usize>,
    rate: Option<f64>,
    roce: Option<bool>,
    interval: Option<Duration>,
    state: Option<PathBuf>,
    exclude: Vec<String>,
    ignore: Vec<String>,
    sysfs: PathBuf,
}

impl Settings {
    fn into_options(self) -> HealthOptions {
        let mut options = HealthOptions::default().sysfs(self.sysfs);
        if let Some(ports) = self.ports {
            options = options.ports(ports);
        }
        if let Some(gbps) = self.rate {
            options = options.rate(gbps);
        }
        if let Some(roce) = self.roce {
            options = options.roce(roce);
        }
        if let Some(interval) = self.interval {
            options = options.interval(interval);
        }
        if let Some(path) = self.state {
            options = options.state(path);
        }
        options = self.exclude.into_iter().fold(options, HealthOptions::exclude);
        self.ignore.into_iter().fold(options, HealthOptions::ignore)
    }
}

#[pyfunction]
pub(crate) fn health<'py>(py: Python<'py>, source: Source, settings: Settings) -> Object<'py> {
    let cancel = Cancel::default();
    let options = settings.into_options().cancel(cancel.clone());
    let health = match detached(py, || source.simulator())? {
        Some(simulator) => simulator.health(&options).map_err(exception)?,
        None => {
            py.detach(|| run_watched(&cancel, |py| py.check_signals(), || Health::check(&options)))?
        }
    };
    health.to_object(&none(py))
}

impl Record for &Health {
    const CLASS: &'static str = "Health";

    fn fields(f: &mut Fields<Self>) {
        f.add("headline", |it| it.headline());
        f.add("has_faults", |it| it.has_faults());
        f.add("complete", |it| it.is_complete());
        f.object("findings", |it, owner| tuple(it.findings(), owner));
        f.object("ports", |it, owner| tuple(it.ports(), owner));
        f.object("not_checked", |it, owner| it.not_checked().into_bound_py_any(owner.py()));
        f.add("metrics", |it| it.metrics());
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &HealthFinding {
    const CLASS: &'static str = "HealthFinding";

    fn fields(f: &mut Fields<Self>) {
        f.add("code", |it| it.code);
        f.add("severity", |it| it.severity);
        f.add("summary", |it| it.summary.as_str());
        f.object("ports", |it, owner| tuple(&it.ports, owner));
        f.add("evidence", |it| List::of(it.evidence.iter().map(String::as_str)));
        f.add("action", |it| it.action.as_deref());
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &HealthPort {
    const CLASS: &'static str = "HealthPort";

    fn fields(f: &mut Fields<Self>) {
        f.object("port", |it, owner| it.port().to_object(owner));
        f.add("role", |it| it.role());
        f.object("counters", |it, owner| it.counters().into_bound_py_any(owner.py()));
        f.object("rises", |it, owner| it.rises().into_bound_py_any(owner.py()));
    }
}
