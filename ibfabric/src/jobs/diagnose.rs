//! Collecting for a check, a trace and a diagnosis.

use std::sync::Arc;
use std::time::Duration;

use ibmad::wire::Lid;

use super::{Scanner, SurveyOptions};
use crate::Result;
use crate::analyze::{
    Case, CheckOptions, Diagnosis, Lack, Party, Question, Report, Subject, Trace,
};
use crate::analyze::{pair, partner, refuse_list};
use crate::collect::forwarding::follow;
use crate::collect::groups::has_joined;
use crate::collect::{CounterOptions, DiscoverOptions, Planner};
use crate::model::{Fabric, Port, PortId, Query, Route};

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
        let ends = [fabric.find_port(from)?, fabric.find_port(to)?];
        let routes = self.follow_all(&fabric, &[ends], to)?;
        Ok(self.traces(fabric, routes, Vec::new())?.remove(0))
    }

    /// Like [`trace`](Self::trace), but either may be a host with several adapters. Each is traced
    /// to the other host's on the same rail. There is always at least one trace.
    pub fn trace_rails(&mut self, from: &str, to: &str) -> Result<Vec<Trace>> {
        let fabric = self.discover_and_probe(&DiscoverOptions::default(), 0)?;
        let shape = fabric.shape();
        let mut parties = Vec::new();
        for query in [from, to] {
            refuse_list(&fabric, query)?;
            let party = Party::new(&shape, query, fabric.find_ports(query)?);
            if !party.is_one_machine() {
                fabric.find_port(query)?; // Its error lists them.
            }
            parties.push(party);
        }
        let pairing = pair(&shape, [&parties[0], &parties[1]]);
        let routes = self.follow_all(&fabric, &pairing.pairs, to)?;
        let lacks = pairing.lacks;
        self.traces(fabric, routes, lacks)
    }

    /// The route of each pair. `to` is how the destination was given.
    fn follow_all(
        &mut self,
        fabric: &Fabric,
        pairs: &[[Port<'_>; 2]],
        to: &str,
    ) -> Result<Vec<Route>> {
        let planner = Planner::for_fabric(fabric);
        let mut routes = Vec::new();
        for &[source, destination] in pairs {
            let lid = lid_named(destination, to);
            routes.push(follow(self.client(), &planner, source, destination, lid)?);
        }
        Ok(routes)
    }

    /// Reads the errors on some routes.
    fn traces(
        &mut self,
        fabric: Fabric,
        routes: Vec<Route>,
        lacks: Vec<Lack>,
    ) -> Result<Vec<Trace>> {
        let options = errors_of(&fabric, routes.iter().flat_map(|route| route.ports(&fabric)));
        let sweep = self.counters_with(&fabric, &options)?;
        let (fabric, is_made_up) = (Arc::new(fabric.with_sweep(sweep)), self.recorded.is_some());
        let mut traces = Vec::new();
        for route in routes {
            traces.push(Trace { fabric: fabric.clone(), route, lacks: Vec::new(), is_made_up });
        }
        if let Some(last) = traces.last_mut() {
            last.lacks = lacks;
        }
        Ok(traces)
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
        let shape = fabric.shape();

        let (mut questions, mut parties) = (Vec::new(), Vec::new());
        for query in [host].into_iter().chain(options.peer.as_deref()) {
            refuse_list(&fabric, query)?;
            let party = Party::new(&shape, query, fabric.find_now(baseline, query));
            questions.push(Question { query: query.into(), host: party.name.map(String::from) });
            parties.push(party);
        }
        let mut case =
            Case { questions, subjects: Vec::new(), lacks: Vec::new(), recorded: self.recorded };
        let planner = Planner::for_fabric(&fabric);
        if let [own, peers] = &parties[..] {
            let pairing = pair(&shape, [own, peers]);
            case.lacks = pairing.lacks;
            for [port, peer] in pairing.pairs {
                case.subjects.push(self.examine(&planner, port, Some(peer))?);
            }
        } else {
            for &port in &parties[0].ports {
                case.subjects.push(self.examine(&planner, port, None)?);
            }
        }
        // The check does not call an adapter missing that may be behind a gap.
        if !fabric.is_complete() {
            case.lacks.extend(parties.iter().flat_map(|party| party.lacks(&shape)));
        }

        // Only the paths bear on the answer, and the uplinks that they may have lost.
        let mut ports = Vec::from_iter(case.subjects.iter().flat_map(|it| it.path_ports(&shape)));
        ports.extend(shape.idle_uplinks_beside(&ports));
        let counters = errors_of(&fabric, ports);
        let first = self.counters_with(&fabric, &counters)?;
        let interval = SurveyOptions::for_check(&options.check).interval;
        let fabric = self.add_two_sweeps(fabric, first, &counters, interval)?;

        let mut rules = options.check.clone();
        rules.is_itemized = true;
        Diagnosis::of(&Report::of(fabric.into(), &rules), baseline, &case)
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

/// The LID that a query names, if it is one of this port's.
fn lid_named(port: Port<'_>, query: &str) -> Option<Lid> {
    let lid = Query::from(query).lid()?;
    if port.lids()?.contains(&lid.0) { Some(lid) } else { None }
}

fn errors_of(fabric: &Fabric, ports: impl IntoIterator<Item = PortId>) -> CounterOptions {
    CounterOptions::default().traffic(false).ports(ports.into_iter().map(|id| fabric.port(id)))
}
