//! What is behind an `ibfabric.Scanner`.

use std::path::PathBuf;
use std::time::Duration;

use ibfabric::ibmad::wire::{McMemberRecord, NodeRecord, SaQuery};
use ibfabric::{Clear, DiscoverOptions, Lid, PingOptions, SurveyOptions};
use pyo3::prelude::*;

use crate::error::{detached, parse};
use crate::fabric::Fabric;
use crate::inventory::Listing;
use crate::mad::{self, Request};
use crate::monitor::{Monitor, Update};
use crate::options::{Rules, Scope, Settings, Source, name_map, why_options};
use crate::record::{Object, Record, none, tuple};
use crate::sweep::{Skipped, Sweep};
use crate::worker::Worker;

#[pyclass(module = "ibfabric._native")]
pub(crate) struct Scanner {
    worker: Worker,
    /// The names of the simulated nodes that it cannot reach.
    #[pyo3(get)]
    out_of_reach: Vec<String>,
}

#[pymethods]
impl Scanner {
    #[new]
    fn new(
        py: Python<'_>,
        source: Source,
        settings: Settings,
        names: Option<PathBuf>,
        watcher: Py<PyAny>,
    ) -> PyResult<Self> {
        let mut out_of_reach = Vec::new();
        let names = name_map(py, names)?;
        let scanner = detached(py, || {
            let options = settings.into_options()?;
            let scanner = match source.simulator()? {
                Some(simulator) => {
                    for node in simulator.out_of_reach() {
                        out_of_reach.push(node.to_string());
                    }
                    ibfabric::Scanner::simulate(simulator, options)?
                }
                None => ibfabric::Scanner::open(options)?,
            };
            Ok(scanner.with_names(names))
        })?;
        Ok(Self { worker: Worker::new(scanner, watcher), out_of_reach })
    }

    fn close(&mut self, py: Python<'_>) {
        py.detach(|| self.worker.close());
    }

    fn local_port<'py>(&mut self, py: Python<'py>) -> Object<'py> {
        let port = self.worker.run(py, |scanner| Ok(scanner.client().local_port()?))?;
        port.to_object(&none(py))
    }

    fn discover(&mut self, py: Python, max_hops: Option<u8>, both_ends: bool) -> PyResult<Fabric> {
        let mut options = DiscoverOptions::default().both_ends(both_ends);
        if let Some(max_hops) = max_hops {
            options = options.max_hops(max_hops);
        }
        self.worker.run(py, |scanner| scanner.discover_with(&options).map(Fabric::new))
    }

    fn walk_to(&mut self, py: Python<'_>, node: &str, port: Option<u8>) -> PyResult<Fabric> {
        self.worker.run(py, |scanner| scanner.walk_to(node, port).map(Fabric::new))
    }

    fn rediscover(&mut self, py: Python<'_>, old: &Fabric) -> PyResult<Fabric> {
        self.worker.run(py, |scanner| scanner.rediscover(&old.inner).map(Fabric::new))
    }

    fn counters(&mut self, py: Python<'_>, fabric: &Fabric, scope: Scope) -> PyResult<Sweep> {
        let options = scope.into_options(&fabric.inner)?;
        self.worker.run(py, |scanner| scanner.counters_with(&fabric.inner, &options).map(Sweep))
    }

    fn sample(
        &mut self,
        py: Python<'_>,
        fabric: &Fabric,
        scope: Scope,
        count: usize,
        interval: Duration,
    ) -> PyResult<Vec<Sweep>> {
        let options = scope.into_options(&fabric.inner)?;
        self.worker.run(py, |scanner| {
            let mut sweeps = Vec::new();
            for sweep in scanner.sample(&fabric.inner, &options, interval).take(count) {
                sweeps.push(Sweep(sweep?));
            }
            Ok(sweeps)
        })
    }

    /// Returns the ports that were not cleared.
    fn clear(
        &mut self,
        py: Python<'_>,
        fabric: &Fabric,
        sweep: &Sweep,
        keep_traffic: bool,
    ) -> PyResult<Vec<Skipped>> {
        let fabric = &fabric.inner;
        let what = if keep_traffic { Clear::Errors } else { Clear::All };
        let left = self.worker.run(py, |scanner| scanner.clear_counters(fabric, &sweep.0, what))?;
        Ok(left.into_iter().map(|(port, why)| Skipped::new(fabric.port(port), why)).collect())
    }

    fn survey(
        &mut self,
        py: Python<'_>,
        interval: Duration,
        probes: u32,
        counters: bool,
        routes: bool,
        physical: bool,
    ) -> PyResult<Fabric> {
        let options = SurveyOptions::default().interval(interval).probes(probes);
        let options = options.counters(counters).routes(routes).physical(physical);
        self.worker.run(py, |scanner| scanner.survey_with(&options).map(Fabric::new))
    }

    fn find_managers(&mut self, py: Python<'_>) -> PyResult<Fabric> {
        self.worker.run(py, |scanner| scanner.find_managers().map(Fabric::new))
    }

    fn find_master(&mut self, py: Python<'_>) -> PyResult<Fabric> {
        self.worker.run(py, |scanner| scanner.find_master().map(Fabric::new))
    }

    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn check<'py>(
        &mut self,
        py: Python<'py>,
        rules: Rules<'py>,
        interval: Duration,
        probes: u32,
        routes: bool,
        physical: bool,
        traffic: bool,
    ) -> Object<'py> {
        let options = rules.into_options()?.interval(interval).probes(probes);
        let options = options.routes(routes).physical(physical).traffic(traffic);
        let report = self.worker.run(py, |scanner| scanner.check_with(&options))?;
        report.to_object(&Fabric::new_owner(py, report.fabric())?)
    }

    fn update(&mut self, py: Python<'_>, monitor: &mut Monitor) -> PyResult<Update> {
        let monitor = &mut monitor.0;
        self.worker.run(py, |scanner| monitor.update(scanner).map(Update))
    }

    fn routes<'py>(&mut self, py: Python<'py>) -> Object<'py> {
        let routes = self.worker.run(py, |scanner| scanner.routes())?;
        routes.to_object(&Fabric::new_owner(py, routes.fabric())?)
    }

    fn inventory<'py>(&mut self, py: Python<'py>, listing: Listing) -> Object<'py> {
        let options = listing.into_options()?;
        let inventory = self.worker.run(py, |scanner| scanner.inventory_with(&options))?;
        inventory.to_object(&Fabric::new_owner(py, inventory.fabric())?)
    }

    fn why<'py>(
        &mut self,
        py: Python<'py>,
        host: &str,
        peer: Option<String>,
        baseline: Option<&Fabric>,
        interval: Duration,
        physical: bool,
    ) -> Object<'py> {
        let options = why_options(peer, baseline).interval(interval).physical(physical);
        let diagnosis = self.worker.run(py, |scanner| scanner.why_with(host, &options))?;
        diagnosis.to_object(&Fabric::new_owner(py, diagnosis.fabric())?)
    }

    fn trace<'py>(&mut self, py: Python<'py>, source: &str, destination: &str) -> Object<'py> {
        let trace = self.worker.run(py, |scanner| scanner.trace(source, destination))?;
        trace.to_object(&Fabric::new_owner(py, trace.fabric())?)
    }

    fn trace_rails<'py>(
        &mut self,
        py: Python<'py>,
        source: &str,
        destination: &str,
    ) -> Object<'py> {
        let traces = self.worker.run(py, |scanner| scanner.trace_rails(source, destination))?;
        tuple(&traces, &Fabric::new_owner(py, traces[0].fabric())?)
    }

    fn walk_route<'py>(&mut self, py: Python<'py>, source: &str, destination: &str) -> Object<'py> {
        let traces = self.worker.run(py, |scanner| scanner.walk_route(source, destination))?;
        tuple(&traces, &Fabric::new_owner(py, traces[0].fabric())?)
    }

    fn ping<'py>(
        &mut self,
        py: Python<'py>,
        target: &str,
        count: u64,
        interval: Duration,
    ) -> Object<'py> {
        let options = PingOptions::default().count(count).interval(interval);
        let pings = self.worker.run(py, |scanner| scanner.ping_with(target, &options, |_| {}))?;
        pings.to_object(&none(py))
    }

    /// It ends only with an error.
    fn serve_pings(&mut self, py: Python<'_>) -> PyResult<()> {
        let Err(error) = self.worker.run(py, |scanner| scanner.serve_pings());
        Err(error)
    }

    fn query<'py>(&mut self, name: &str, target: &Bound<'py, PyAny>, modifier: u32) -> Object<'py> {
        Request::new(&mut self.worker, target, modifier)?.ask(name)
    }

    fn node_records<'py>(&mut self, py: Python<'py>, lid: Option<u16>) -> Object<'py> {
        let query = match lid {
            Some(lid) => SaQuery::node_by_lid(Lid(lid)),
            None => SaQuery::<NodeRecord>::default(),
        };
        mad::records(py, &mut self.worker, query)
    }

    fn path_records<'py>(&mut self, py: Python<'py>, source: u16, destination: u16) -> Object<'py> {
        mad::records(py, &mut self.worker, SaQuery::path(Lid(source), Lid(destination)))
    }

    fn multicast_records<'py>(&mut self, py: Python<'py>, member: Option<&str>) -> Object<'py> {
        let mut query = SaQuery::<McMemberRecord>::default();
        if let Some(member) = member {
            query = query.member(parse(member)?);
        }
        mad::records(py, &mut self.worker, query)
    }
}
