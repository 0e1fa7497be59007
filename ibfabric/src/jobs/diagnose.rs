//! Collecting for a check, a trace and a diagnosis.

use std::sync::Arc;
use std::time::Duration;

use ibmad::wire::Lid;

use super::{Scanner, SurveyOptions};
use crate::Result;
use crate::analyze::shape::Planes;
use crate::analyze::{CheckOptions, Diagnosis, Report, Subject, Trace, absent, pairs, partner};
use crate::collect::forwarding::follow;
use crate::collect::groups::has_joined;
use crate::collect::{CounterOptions, DiscoverOptions, Planner};
use crate::model::{Fabric, Port, PortId, Query};

/// What to ask besides the host.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WhyOptions {
    peer: Option<String>,
    check: CheckOptions,
}

impl WhyOptions {
    /// The host that it cannot reach, by name, GUID or LID. By default, the route is that to the
    /// local port, or to another host.
    pub fn peer(self, peer: impl Into<String>) -> Self {
        Self { peer: Some(peer.into()), ..self }
    }

    /// An earlier state of the fabric, which shows the ports that are missing or have slowed down.
    pub fn baseline(self, baseline: impl Into<Arc<Fabric>>) -> Self {
        Self { check: self.check.baseline(baseline), ..self }
    }

    /// See [`CheckOptions::interval`].
    pub fn interval(self, interval: Duration) -> Self {
        Self { check: self.check.interval(interval), ..self }
    }
}

impl Scanner {
    /// [Surveys](Self::survey) the fabric, and [checks](Fabric::check) it.
    ///
    /// ```
    /// # use ibfabric::{Code, Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let report = scanner.check()?;
    /// let worst = &report.findings()[0];
    /// assert_eq!((worst.code(), worst.hosts()), (Code::ErrorsRising, vec!["node04".into()]));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn check(&mut self) -> Result<Report> {
        self.check_with(&CheckOptions::default())
    }

    /// Like [`check`](Self::check), with options.
    pub fn check_with(&mut self, options: &CheckOptions) -> Result<Report> {
        let fabric = self.survey_with(&SurveyOptions::for_check(options))?;
        Ok(Report::of(fabric.into(), options))
    }

    /// Follows the forwarding tables from one port to another, and reads the errors on the way.
    /// Each is a name, a GUID or a LID. If `to` is one of several LIDs, that one is followed.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let trace = scanner.trace("node01", "node20")?;
    /// assert_eq!(trace.hops()[3].from.to_string(), "leaf2 port 2");
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn trace(&mut self, from: &str, to: &str) -> Result<Trace> {
        let fabric = self.discover_and_probe(&DiscoverOptions::default(), 0)?;
        let source = fabric.find_port(from)?;
        let destination = fabric.find_port(to)?;
        let lid = lid_named(destination, to);
        let route = follow(self.client(), &Planner::for_fabric(&fabric), source, destination, lid)?;
        let options = errors_of(&fabric, route.ports(&fabric));
        let sweep = self.counters_with(&fabric, &options)?;
        Ok(Trace { fabric: fabric.with_sweep(sweep).into(), route })
    }

    /// Finds the lowest layer that is broken for a host: a name, a GUID or a LID. A host name
    /// covers all its adapters. One that is surely not on the fabric has a broken cable.
    ///
    /// ```
    /// # use ibfabric::{Layer, Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let diagnosis = scanner.why("node04")?;
    /// assert_eq!(diagnosis.climbs()[0].broken().unwrap().layer, Layer::Errors);
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn why(&mut self, host: &str) -> Result<Diagnosis> {
        self.why_with(host, &WhyOptions::default())
    }

    /// Like [`why`](Self::why), with options.
    pub fn why_with(&mut self, host: &str, options: &WhyOptions) -> Result<Diagnosis> {
        let baseline = options.check.baseline.as_deref();
        let fabric = self.survey_with(&SurveyOptions::default().counters(false))?;
        let planner = Planner::for_fabric(&fabric);

        let ports = first_planes(fabric.find_now(baseline, host));
        let mut subjects = Vec::new();
        if let Some(peer) = &options.peer {
            for [port, peer] in pairs(&ports, &first_planes(fabric.find_now(baseline, peer))) {
                subjects.push(self.examine(&planner, port, Some(peer))?);
            }
        } else {
            for port in ports {
                subjects.push(self.examine(&planner, port, None)?);
            }
        }

        // Only the counters on the routes bear on the answer.
        let planes = Planes::of(&fabric);
        let on_routes = subjects.iter().flat_map(|subject| subject.ports(&fabric, &planes));
        let counters = errors_of(&fabric, on_routes);
        let first = self.counters_with(&fabric, &counters)?;
        let interval = SurveyOptions::for_check(&options.check).interval;
        let fabric = self.add_two_sweeps(fabric, first, &counters, interval)?;

        let report = Report::of(fabric.into(), &options.check);
        let mut missing = Vec::new();
        missing.extend(absent(report.fabric(), baseline, host)?);
        if let Some(peer) = &options.peer {
            missing.extend(absent(report.fabric(), baseline, peer)?);
        }
        Ok(Diagnosis::of(&report, missing, &subjects))
    }

    /// Reads a port's routes to and from its peer, and the broadcast groups that it has joined.
    fn examine(
        &mut self,
        planner: &Planner,
        port: Port<'_>,
        peer: Option<Port<'_>>,
    ) -> Result<Subject> {
        let (fabric, client) = (port.fabric(), self.client());
        let mut routes = None;
        if let Some(far) = peer.or_else(|| partner(fabric, port)) {
            let there = follow(client, planner, port, far, None)?;
            let back = follow(client, planner, far, port, None)?;
            routes = Some([there, back]);
        }

        let mut joined = Vec::new();
        if port.is_active()
            && let Some(groups) = &fabric.sections.groups
        {
            for partition in port.memberships().into_keys() {
                if let Some(Ok(Some(group))) = groups.get(&partition) {
                    joined.push((partition, has_joined(client, port, group)?));
                }
            }
        }
        Ok(Subject { port: port.id(), peer: peer.map(Port::id), routes, joined })
    }
}

/// The planes of a port are diagnosed together, by the first of them.
fn first_planes(mut ports: Vec<Port<'_>>) -> Vec<Port<'_>> {
    ports.retain(|port| !port.is_extra_plane());
    ports
}

/// The LID that a query names, if it is one of this port's.
fn lid_named(port: Port<'_>, query: &str) -> Option<Lid> {
    let lid = Query::from(query).lid()?;
    if port.lids()?.contains(&lid.0) { Some(lid) } else { None }
}

fn errors_of(fabric: &Fabric, ports: impl IntoIterator<Item = PortId>) -> CounterOptions {
    CounterOptions::default().traffic(false).ports(ports.into_iter().map(|id| fabric.port(id)))
}
