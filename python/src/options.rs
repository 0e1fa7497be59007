//! Arguments from Python, as the library's options.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use ibfabric::sim::Simulator;
use ibfabric::{
    BerThreshold, CheckOptions, Counter, CounterOptions, KnownFaults, NameMap, Options, Query,
    Thresholds, WhyOptions, format,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::cabling::{PlanFiles, plan};
use crate::error::{detached, exception, parse};
use crate::fabric::Fabric;
use crate::record::Owner;

/// The text by which the library finds the node with a LID or a GUID.
#[pyfunction]
pub(crate) fn query_text(number: u64) -> String {
    Query::from(number).to_string()
}

/// The map in a file, or else the stock tools'.
pub(crate) fn name_map(py: Python<'_>, path: Option<PathBuf>) -> PyResult<NameMap> {
    let names = detached(py, || match path {
        Some(path) => NameMap::load(path),
        None => NameMap::load_default(),
    })?;
    if !names.warnings().is_empty() {
        let errors = py.import("ibfabric._errors")?;
        let message = "part of the node-name map is not used";
        errors
            .call_method1("warn", (errors.getattr("FabricWarning")?, message, names.warnings()))?;
    }
    Ok(names)
}

/// The arguments of `ibfabric.Scanner` that become [`Options`], in a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Settings {
    device: Option<String>,
    port: Option<u8>,
    timeout: Duration,
    attempts: u8,
    smp_window: usize,
    m_key: u64,
    m_key_file: Option<PathBuf>,
    pm_key_file: Option<PathBuf>,
    vs_key_file: Option<PathBuf>,
    sl: u8,
    pkey_index: Option<u16>,
    needs_smps: bool,
}

impl Settings {
    pub(crate) fn into_options(self) -> ibfabric::Result<Options> {
        let mut options = Options::default()
            .timeout(self.timeout)
            .attempts(self.attempts)
            .smp_window(self.smp_window)
            .m_key(self.m_key)
            .sl(self.sl)
            .needs_smps(self.needs_smps);
        if let Some(device) = self.device {
            options = options.device(device);
        }
        if let Some(port) = self.port {
            options = options.port(port);
        }
        if let Some(index) = self.pkey_index {
            options = options.pkey_index(index);
        }
        if let Some(path) = self.m_key_file {
            options = options.m_keys(format::read_m_keys(path)?);
        }
        if let Some(path) = self.pm_key_file {
            options = options.pm_keys(format::read_pm_keys(path)?);
        }
        if let Some(path) = self.vs_key_file {
            options = options.vs_keys(format::read_vs_keys(path)?);
        }
        Ok(options)
    }
}

/// What to simulate. With neither, a real port is used.
#[derive(FromPyObject)]
pub(crate) struct Source {
    demo: bool,
    fabric: Option<Py<Fabric>>,
}

impl Source {
    pub(crate) fn simulator(&self) -> ibfabric::Result<Option<Simulator>> {
        if let Some(fabric) = &self.fabric {
            return Ok(Some(Simulator::new((*fabric.get().inner).clone())?));
        }
        Ok(if self.demo { Some(Simulator::demo()) } else { None })
    }
}

/// Which counters to read: those of a node's port, of a node, of a job, or of all ports that have link.
#[derive(FromPyObject)]
pub(crate) struct Scope {
    node: Option<String>,
    port: Option<u8>,
    details: bool,
    hosts: Option<String>,
}

impl Scope {
    pub(crate) fn into_options(self, fabric: &ibfabric::Fabric) -> PyResult<CounterOptions> {
        let options = CounterOptions::default().details(self.details);
        if let Some(hosts) = &self.hosts {
            return Ok(options.ports(fabric.job(&parse(hosts)?).ports()));
        }
        let Some(node) = self.node else { return Ok(options) };
        let ports = fabric.find_counted_ports(&node, self.port).map_err(exception)?;
        Ok(options.ports(ports))
    }
}

/// Thresholds by their names. For a counter, `None` is no threshold.
pub(crate) type Limits = HashMap<String, Option<Limit>>;

#[derive(Clone, Copy, FromPyObject, IntoPyObject)]
pub(crate) enum Limit {
    Whole(u64),
    Real(f64),
}

/// The threshold of every counter and each changed one of a BER, by a file or else the defaults,
/// and changes to those.
///
/// A result keeps these and not the file's name, so that its pickle needs no file.
#[pyfunction]
pub(crate) fn read_thresholds(file: Option<PathBuf>, changes: Limits) -> PyResult<Limits> {
    let base = match file {
        Some(file) => Thresholds::load(file).map_err(exception)?,
        None => Thresholds::default(),
    };
    let thresholds = with_limits(base, changes)?;
    let mut limits = Limits::new();
    for &counter in Counter::ALL {
        limits.insert(counter.name().into(), thresholds.get(counter).map(Limit::Whole));
    }
    for (which, value) in thresholds.bers() {
        limits.insert(which.to_string(), Some(Limit::Real(value)));
    }
    Ok(limits)
}

pub(crate) fn with_limits(mut thresholds: Thresholds, limits: Limits) -> PyResult<Thresholds> {
    for (name, limit) in limits {
        if let Ok(which) = name.parse::<BerThreshold>() {
            let value = match limit {
                Some(Limit::Whole(whole)) => whole as f64,
                Some(Limit::Real(real)) => real,
                None => f64::NAN, // The library refuses that, and says what it takes.
            };
            thresholds = thresholds.with_ber(which, value).map_err(exception)?;
            continue;
        }
        let counter = parse(&name)?;
        thresholds = match limit {
            Some(Limit::Whole(limit)) => thresholds.with(counter, limit),
            Some(Limit::Real(real)) => {
                return Err(PyTypeError::new_err(format!(
                    "{name} must be an integer, and is {real:?}"
                )));
            }
            None => thresholds.without(counter),
        };
    }
    Ok(thresholds)
}

/// Refuses what is not a file of known faults, while its name is still at hand.
#[pyfunction]
pub(crate) fn validate_known(content: &[u8], name: PathBuf) -> PyResult<()> {
    KnownFaults::from_bytes(content, name).map_err(exception)?;
    Ok(())
}

pub(crate) fn why_options(peer: Option<String>, baseline: Option<&Fabric>) -> WhyOptions {
    let mut options = WhyOptions::default();
    if let Some(peer) = peer {
        options = options.peer(peer);
    }
    if let Some(baseline) = baseline {
        options = options.baseline(baseline.inner.clone());
    }
    options
}

/// What a check judges by.
#[derive(FromPyObject)]
pub(crate) struct Rules<'py> {
    baseline: Option<Owner<'py>>,
    ignore: Vec<String>,
    limits: Limits,
    plans: PlanFiles,
    hosts: Option<String>,
    known: Option<Bound<'py, PyBytes>>,
}

impl Rules<'_> {
    pub(crate) fn into_options(self) -> PyResult<CheckOptions> {
        let thresholds = with_limits(Thresholds::default(), self.limits)?;
        let mut options = CheckOptions::default().thresholds(thresholds);
        if let Some(baseline) = &self.baseline {
            options = options.baseline(Fabric::behind(baseline)?.inner.clone());
        }
        if !self.plans.is_empty() {
            options = options.plan(plan(&self.plans)?);
        }
        if let Some(hosts) = &self.hosts {
            options = options.hosts(parse(hosts)?);
        }
        if let Some(known) = &self.known {
            let known = KnownFaults::from_bytes(known.as_bytes(), "known").map_err(exception)?;
            options = options.known(known);
        }
        for code in &self.ignore {
            options = options.ignore(parse(code)?);
        }
        Ok(options)
    }
}
