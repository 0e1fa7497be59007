//! Collecting for a check, a trace and a diagnosis.

use std::sync::Arc;
use std::time::Duration;

use super::route::follow;
use super::survey::{Reach, has_joined};
use crate::analyze::{Subject, absent, pairs, partner};
use crate::{
    CheckOptions, CounterOptions, Diagnosis, DiscoverOptions, Fabric, Lid, Port, PortId, PortState,
    Report, Result, Scanner, SurveyOptions, Trace,
};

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
        Ok(Report::of(self.survey_with(&SurveyOptions::of(options))?.into(), options))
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
        let fabric = self.explore(&DiscoverOptions::default(), 0)?;
        let ends = [fabric.find_port(from)?, fabric.find_port(to)?];
        let is_its_own = |lid: &Lid| ends[1].lids().is_some_and(|lids| lids.contains(&lid.0));
        let lid = to.trim().parse().ok().filter(is_its_own);
        let route = follow(&mut self.client, &Reach::new(&fabric), ends, lid)?;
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
        let (baseline, peer) = (options.check.baseline.as_deref(), options.peer.as_deref());
        let fabric = self.survey_with(&SurveyOptions::default().counters(false))?;

        let ports = fabric.find_now(baseline, host);
        let ends: Vec<_> = match peer.map(|peer| fabric.find_now(baseline, peer)) {
            Some(peers) => pairs(&ports, &peers).into_iter().map(|[a, b]| (a, Some(b))).collect(),
            None => ports.into_iter().map(|port| (port, None)).collect(),
        };
        let reach = Reach::new(&fabric);
        let subjects = ends.into_iter().map(|(port, peer)| self.inquire(&reach, port, peer));
        let subjects: Vec<_> = subjects.collect::<Result<_>>()?;

        let on_routes = subjects.iter().flat_map(|subject| subject.ports(&fabric));
        let counters = errors_of(&fabric, on_routes);
        let interval = SurveyOptions::of(&options.check).interval;
        let fabric = self.sweep_twice(fabric, &counters, interval, |_, _| Ok(()))?;

        let report = Report::of(fabric.into(), &options.check);
        let mut missing = Vec::new();
        for query in [host].into_iter().chain(peer) {
            missing.extend(absent(report.fabric(), baseline, query)?);
        }
        Ok(Diagnosis::of(&report, missing, &subjects))
    }

    fn inquire(
        &mut self,
        reach: &Reach,
        port: Port<'_>,
        peer: Option<Port<'_>>,
    ) -> Result<Subject> {
        let (fabric, client) = (port.fabric(), &mut self.client);
        let routes = match peer.or_else(|| partner(fabric, port)) {
            Some(far) => Some([
                follow(client, reach, [port, far], None)?,
                follow(client, reach, [far, port], None)?,
            ]),
            None => None,
        };
        let mut joined = Vec::new();
        let is_active = port.state() == Some(PortState::Active);
        for number in port.memberships().into_keys().filter(|_| is_active) {
            if let Some(Ok(Some(group))) =
                fabric.sections.groups.as_ref().and_then(|it| it.get(&number))
            {
                joined.push((number, has_joined(client, fabric, port, group)?));
            }
        }
        Ok(Subject { port: port.id(), peer: peer.map(Port::id), routes, joined })
    }
}

fn errors_of(fabric: &Fabric, ports: impl IntoIterator<Item = PortId>) -> CounterOptions {
    CounterOptions::default().traffic(false).ports(ports.into_iter().map(|id| fabric.port(id)))
}
