//! What is behind an `ibfabric.Scanner`.

use std::path::PathBuf;
use std::time::Duration;

use ibfabric::ibmad::wire::{McMemberRecord, NodeRecord, SaQuery};
use ibfabric::sim::Simulator;
use ibfabric::{
    Clear, CounterOptions, DiscoverOptions, Lid, NoReading, Options, PingOptions, SurveyOptions,
    WhyOptions,
};
use pyo3::prelude::*;

use crate::counters::{self, Sweep};
use crate::diagnosis::Rules;
use crate::error::{detached, exception, parse};
use crate::fabric::{Fabric, name_map};
use crate::mad::{self, Query};
use crate::record::{Object, Record};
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

/// Whether to simulate the demo, or else which fabric, if any.
#[derive(FromPyObject)]
pub(crate) struct Source(bool, Option<Py<Fabric>>);

impl Source {
    pub(crate) fn simulator(&self) -> ibfabric::Result<Option<Simulator>> {
        match &self.1 {
            Some(fabric) => Simulator::new((*fabric.get().0).clone()).map(Some),
            None => Ok(self.0.then(Simulator::demo)),
        }
    }
}

/// A scanner, and the names of the simulated nodes that it cannot reach.
#[pyclass(module = "ibfabric._native")]
pub(crate) struct Scanner(Worker, Vec<String>);

#[pymethods]
impl Scanner {
    #[new]
    fn new(
        py: Python<'_>,
        source: Source,
        settings: Settings,
        names: Option<PathBuf>,
        watch: Py<PyAny>,
    ) -> PyResult<Self> {
        let open = || {
            let (options, names) = (settings.into(), name_map(names)?);
            let simulator = source.simulator()?;
            let apart = simulator.iter().flat_map(Simulator::out_of_reach);
            let apart = apart.map(|node| node.to_string()).collect();
            let scanner = match simulator {
                Some(simulator) => ibfabric::Scanner::simulate(simulator, options),
                None => ibfabric::Scanner::open(options),
            };
            scanner.map(|scanner| (scanner.with_names(names), apart))
        };
        let (scanner, apart) = detached(py, open)?;
        Ok(Self(Worker::new(scanner, watch), apart))
    }

    fn out_of_reach(&self) -> Vec<String> {
        self.1.clone()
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
        self.0.run(py, |scanner| scanner.discover_with(&options).map(Fabric::new))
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
            options = options.ports(ports);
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

    fn survey(
        &mut self,
        py: Python,
        every: Duration,
        probes: u32,
        counters: bool,
    ) -> PyResult<Fabric> {
        let options = SurveyOptions::default().interval(every).probes(probes).counters(counters);
        self.0.run(py, |scanner| scanner.survey_with(&options).map(Fabric::new))
    }

    fn find_managers(&mut self, py: Python<'_>) -> PyResult<Fabric> {
        self.0.run(py, |scanner| scanner.find_managers().map(Fabric::new))
    }

    fn check<'py>(
        &mut self,
        py: Python<'py>,
        rules: Rules,
        every: Duration,
        probes: u32,
    ) -> Object<'py> {
        let options = rules.read()?.interval(every).probes(probes);
        let report = self.0.run(py, |scanner| scanner.check_with(&options))?;
        (&report).to_object(&Fabric::owner(py, report.fabric())?)
    }

    fn why<'py>(
        &mut self,
        py: Python<'py>,
        host: &str,
        peer: Option<String>,
        baseline: Option<&Fabric>,
        interval: Duration,
    ) -> Object<'py> {
        let options = peer.into_iter().fold(WhyOptions::default(), WhyOptions::peer);
        let options = baseline.iter().fold(options, |options, it| options.baseline(it.0.clone()));
        let diagnosis = self.0.run(py, |it| it.why_with(host, &options.interval(interval)))?;
        (&diagnosis).to_object(&Fabric::owner(py, diagnosis.fabric())?)
    }

    fn trace<'py>(&mut self, py: Python<'py>, source: &str, destination: &str) -> Object<'py> {
        let trace = self.0.run(py, |scanner| scanner.trace(source, destination))?;
        (&trace).to_object(&Fabric::owner(py, trace.fabric())?)
    }

    fn ping<'py>(&mut self, py: Python<'py>, to: &str, count: u64, every: Duration) -> Object<'py> {
        let options = PingOptions::default().count(count).interval(every);
        let pings = self.0.run(py, |scanner| scanner.ping_with(to, &options, |_| {}))?;
        (&pings).to_object(&py.None().into_bound(py))
    }

    fn serve_pings(&mut self, py: Python<'_>) -> PyResult<()> {
        match self.0.run(py, |scanner| scanner.serve_pings())? {}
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
