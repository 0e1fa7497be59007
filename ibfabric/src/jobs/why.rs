//! Collecting for a diagnosis, from the live fabric or from what a fabric holds.

use std::sync::Arc;
use std::time::Duration;

use super::trace::errors_of;
use super::{Scanner, SurveyOptions};
use crate::Result;
use crate::analyze::{Case, CheckOptions, Diagnosis, Party, Question, Report, Shape, Source};
use crate::analyze::{Subject, pair, partner, refuse_list};
use crate::collect::Planner;
use crate::collect::forwarding::follow;
use crate::collect::groups::has_joined;
use crate::collect::physical::Wanted;
use crate::model::{Fabric, Port, Route};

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

    /// With `true`, also reads the modules and the bit errors of the cables on the route. What a
    /// fabric holds of those is used either way.
    pub fn physical(self, physical: bool) -> Self {
        Self { check: self.check.physical(physical), ..self }
    }

    /// See [`CheckOptions::interval`].
    pub fn interval(self, interval: Duration) -> Self {
        Self { check: self.check.interval(interval), ..self }
    }
}

impl Scanner {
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
        let mut fabric = self.survey_with(&SurveyOptions::default().counters(false))?;
        let (shape, planner) = (fabric.shape(), Planner::for_fabric(&fabric));
        let source = self.recorded.map_or(Source::Live, Source::Simulated);
        let examine = |port, peer| self.examine(&planner, port, peer);
        let case = case(&shape, host, options, source, examine)?;

        // Only the paths bear on the answer, and the uplinks that they may have lost.
        let mut ports = Vec::from_iter(case.subjects.iter().flat_map(|it| it.path_ports(&shape)));
        ports.extend(shape.idle_uplinks_beside(&ports));
        let counters = errors_of(&fabric, ports.clone());
        let first = self.counters_with(&fabric, &counters)?;
        if options.check.physical {
            let on_paths = ports.iter().map(|&port| fabric.port(port));
            let wanted = Wanted::ports(on_paths.chain(former_ports(&fabric, options, &case)));
            self.add_physical(&mut fabric, &wanted)?;
        }
        let interval = SurveyOptions::for_check(&options.check).interval;
        let fabric = self.add_two_sweeps(fabric, first, &counters, interval)?;
        diagnose(fabric, options, &case)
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
        Ok(Subject { port: port.id(), peer: peer.map(Port::id), routes, joined: Some(joined) })
    }
}

impl Fabric {
    /// As [`Scanner::why`], from what it holds. It fails if it has no forwarding tables.
    pub fn why(&self, host: &str) -> Result<Diagnosis> {
        self.why_with(host, &WhyOptions::default())
    }

    /// Like [`why`](Self::why), with options.
    pub fn why_with(&self, host: &str, options: &WhyOptions) -> Result<Diagnosis> {
        self.require_tables()?;
        let source = Source::Saved(self.holdings());
        let case = case(&self.shape(), host, options, source, |port, peer| {
            let far = peer.or_else(|| partner(self, port));
            let route = |[from, to]: [Port; 2]| Route::by_tables(from, to, None);
            let routes = far.map(|far| [[port, far], [far, port]].map(route));
            Ok(Subject { port: port.id(), peer: peer.map(Port::id), routes, joined: None })
        })?;
        diagnose(self.clone(), options, &case)
    }
}

/// Finds the ports that are asked about, and has `examine` look at each, with its peer if any.
fn case<'a>(
    shape: &Shape<'a>,
    host: &str,
    options: &WhyOptions,
    source: Source,
    mut examine: impl FnMut(Port<'a>, Option<Port<'a>>) -> Result<Subject>,
) -> Result<Case> {
    let (fabric, baseline) = (shape.fabric, options.check.baseline.as_deref());
    let (mut questions, mut parties) = (Vec::new(), Vec::new());
    for query in [host].into_iter().chain(options.peer.as_deref()) {
        refuse_list(fabric, query)?;
        let party = Party::new(shape, query, fabric.find_now(baseline, query));
        questions.push(Question { query: query.into(), host: party.name.map(String::from) });
        parties.push(party);
    }

    let mut case = Case { questions, subjects: Vec::new(), lacks: Vec::new(), source };
    if let [own, peers] = &parties[..] {
        let pairing = pair(shape, [own, peers]);
        case.lacks = pairing.lacks;
        for [port, peer] in pairing.pairs {
            case.subjects.push(examine(port, Some(peer))?);
        }
    } else {
        for &port in &parties[0].ports {
            case.subjects.push(examine(port, None)?);
        }
    }
    // The check does not call an adapter missing that may be behind a gap.
    if !fabric.is_complete() {
        case.lacks.extend(parties.iter().flat_map(|party| party.lacks(shape)));
    }
    Ok(case)
}

/// The ports that the hosts were cabled to in the baseline. Those know why a link went down.
fn former_ports<'a>(fabric: &'a Fabric, options: &WhyOptions, case: &Case) -> Vec<Port<'a>> {
    let mut ports = Vec::new();
    if let Some(baseline) = &options.check.baseline {
        for question in &case.questions {
            let former = baseline.find_ports(&question.query).unwrap_or_default();
            ports.extend(former.into_iter().filter_map(|port| fabric.same_port(port.peer()?)));
        }
    }
    ports
}

fn diagnose(fabric: Fabric, options: &WhyOptions, case: &Case) -> Result<Diagnosis> {
    let mut rules = options.check.clone();
    rules.is_itemized = true;
    Diagnosis::of(&Report::of(fabric.into(), &rules), rules.baseline.as_deref(), case)
}
