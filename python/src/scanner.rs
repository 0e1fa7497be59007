//! What is behind an `ibfabric.Scanner`.

use std::path::PathBuf;
use std::time::Duration;

use ibfabric::ibmad::umad;
use ibfabric::ibmad::wire::{McMemberRecord, NodeRecord, SaQuery};
use ibfabric::sim::Simulator;
use ibfabric::{Clear, CounterOptions, DiscoverOptions, Lid, NoReading, Options, Port};
use pyo3::prelude::*;

use crate::counters::{self, Sweep};
use crate::error::{detached, exception, parse};
use crate::fabric::{Fabric, name_map};
use crate::mad::{self, Query};
use crate::record::{Object, Record, tuple};
use crate::rows::Rows;
use crate::worker::Worker;

/// A dictionary of the arguments that become [`Options`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    device: Option<String>,
    port: Option<u8>,
    timeout: Duration,
    attempts: u8,
    smp_window: usize,
    m_key: u64,
    sl: u8,
    pkey_index: Option<u16>,
    needs_smps: bool,
}

impl From<Settings> for Options {
    fn from(it: Settings) -> Self {
        let options = Self::default()
            .timeout(it.timeout)
            .attempts(it.attempts)
            .smp_window(it.smp_window)
            .m_key(it.m_key)
            .sl(it.sl)
            .needs_smps(it.needs_smps);
        let options = it.device.into_iter().fold(options, Self::device);
        let options = it.port.into_iter().fold(options, Self::port);
        it.pkey_index.into_iter().fold(options, Self::pkey_index)
    }
}

#[pyclass(module = "ibfabric._native")]
pub(crate) struct Scanner(Worker);

#[pymethods]
impl Scanner {
    /// Opens the real port, unless there is a fabric to simulate or `demo` is set.
    #[new]
    fn new(
        py: Python<'_>,
        settings: Settings,
        demo: bool,
        simulated: Option<&Fabric>,
        names: Option<PathBuf>,
        watch: Py<PyAny>,
    ) -> PyResult<Self> {
        let open = || {
            let (options, names) = (settings.into(), name_map(names)?);
            let scanner = match simulated {
                Some(fabric) => {
                    ibfabric::Scanner::simulate(Simulator::new((*fabric.0).clone())?, options)
                }
                None if demo => ibfabric::Scanner::simulate(Simulator::demo(), options),
                None => ibfabric::Scanner::open(options),
            };
            scanner.map(|scanner| scanner.with_names(names))
        };
        Ok(Self(Worker::new(detached(py, open)?, watch)))
    }

    fn close(&mut self, py: Python<'_>) {
        self.0.close(py);
    }

    fn local_port<'py>(&mut self, py: Python<'py>) -> Object<'py> {
        let port = self.0.run(py, |scanner| Ok(scanner.client().local_port()?))?;
        port.to_object(&py.None().into_bound(py))
    }

    fn discover(&mut self, py: Python, max_hops: Option<u8>, both_ends: bool) -> PyResult<Fabric> {
        let options = DiscoverOptions::default().both_ends(both_ends);
        let options = max_hops.into_iter().fold(options, DiscoverOptions::max_hops);
        self.0.run(py, |scanner| scanner.discover_with(options).map(Fabric::new))
    }

    /// Reads the ports that a node and a number stand for, or else all that have link.
    fn counters(
        &mut self,
        py: Python<'_>,
        fabric: &Fabric,
        scope: (Option<String>, Option<u8>),
        details: bool,
    ) -> PyResult<Sweep> {
        let mut options = CounterOptions::default().details(details);
        if let (Some(node), number) = scope {
            let ports = fabric.0.find_counted_ports(&node, number).map_err(exception)?;
            options = options.ports(ports.into_iter().map(Port::id));
        }
        self.0.run(py, |scanner| scanner.counters_with(&fabric.0, &options).map(Sweep))
    }

    /// Waits until so long after a sweep began, by a clock that is virtual on the simulator.
    fn wait(&mut self, py: Python<'_>, since: &Sweep, interval: Duration) -> PyResult<()> {
        self.0.run(py, |scanner| {
            let (client, due) = (scanner.client(), since.0.time() + interval);
            Ok(client.sleep(due.duration_since(client.time()).unwrap_or_default())?)
        })
    }

    /// Returns the ports that were not cleared.
    fn clear(&mut self, py: Python, fabric: &Fabric, sweep: &Sweep, all: bool) -> PyResult<Rows> {
        let what = if all { Clear::All } else { Clear::Errors };
        let spared = self.0.run(py, |scanner| scanner.clear_counters(&fabric.0, &sweep.0, what))?;
        Ok(counters::by_port::<NoReading>(fabric.0.clone(), spared))
    }

    fn query<'py>(&mut self, name: &str, target: &Bound<'py, PyAny>, modifier: u32) -> Object<'py> {
        Query::new(&mut self.0, target, modifier)?.ask(name)
    }

    fn node_records<'py>(&mut self, py: Python<'py>, lid: Option<u16>) -> Object<'py> {
        let query = lid.map(Lid).map_or_else(SaQuery::<NodeRecord>::default, SaQuery::node_by_lid);
        mad::records(py, &mut self.0, query)
    }

    fn path_records<'py>(&mut self, py: Python<'py>, source: u16, destination: u16) -> Object<'py> {
        mad::records(py, &mut self.0, SaQuery::path(Lid(source), Lid(destination)))
    }

    fn multicast_records<'py>(&mut self, py: Python<'py>, member: Option<&str>) -> Object<'py> {
        let (all, member) = (SaQuery::<McMemberRecord>::default(), member.map(parse).transpose()?);
        mad::records(py, &mut self.0, member.into_iter().fold(all, SaQuery::member))
    }
}

/// This host's devices, and a sentence on each that could not be read.
#[pyfunction]
pub(crate) fn local_devices(py: Python<'_>) -> PyResult<(Bound<'_, PyAny>, Vec<String>)> {
    let devices = py.detach(umad::devices).map_err(exception)?;
    let unreadable = devices.iter().filter_map(|it| Some(it.as_ref().err()?.to_string()));
    Ok((tuple(devices.iter().flatten(), &py.None().into_bound(py))?, unreadable.collect()))
}
