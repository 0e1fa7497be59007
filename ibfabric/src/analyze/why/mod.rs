//! Why a host cannot talk, or talks slowly: a climb through the layers that stops at the first
//! broken one. Most layers pick out what a check found on the host's ports or on its route.

mod absent;
mod diagnosis;
mod ends;
mod ipoib;
mod way;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use absent::absent;
pub use diagnosis::{Climb, Diagnosis, Layer, Outcome, Step};
pub(crate) use ends::{pairs, partner};

use crate::model::Route;
use crate::{Cause, Code, Fabric, Finding, Port, PortId, Report, Severity};

/// What was collected about one port of the host.
pub(crate) struct Subject {
    pub(crate) port: PortId,
    /// The port that the user named as its peer.
    pub(crate) peer: Option<PortId>,
    /// To the peer or to a stand-in for one, and back.
    pub(crate) routes: Option<[Route; 2]>,
    /// For each partition of the port that has a broadcast group, whether it has joined.
    pub(crate) joined: Vec<(u16, Result<bool, Cause>)>,
}

impl Subject {
    /// Both ends of the port's own cable and of each on its routes, each once.
    pub(crate) fn ports(&self, fabric: &Fabric) -> Vec<PortId> {
        let own = fabric.port(self.port).link().into_iter().flat_map(|link| link.ends());
        let on_routes = self.routes.iter().flatten().flat_map(|route| route.ports(fabric));
        let mut ports = Vec::from_iter(own.map(Port::id).chain(on_routes));
        ports.sort();
        ports.dedup();
        ports
    }
}

struct Climber<'a> {
    fabric: &'a Fabric,
    report: &'a Report,
    subject: &'a Subject,
    /// The host's port, and the peer's if one was named.
    ends: Vec<Port<'a>>,
}

type Rung = fn(&Climber<'_>) -> Step;

const LADDER: [Rung; 9] = [
    ends::cable,
    ends::link_state,
    ends::manager,
    ends::lid,
    ends::partition,
    way::route,
    way::errors,
    way::congestion,
    way::slowest_hop,
];

impl Diagnosis {
    pub(crate) fn of(report: &Report, absent: Vec<Climb>, subjects: &[Subject]) -> Self {
        let climbs = absent.into_iter().chain(subjects.iter().map(|it| climb(report, it)));
        Self { fabric: report.fabric().clone(), climbs: climbs.collect() }
    }
}

fn climb(report: &Report, subject: &Subject) -> Climb {
    let fabric: &Arc<Fabric> = report.fabric();
    let ends = [subject.port].into_iter().chain(subject.peer).map(|id| fabric.port(id)).collect();
    let climber = Climber { fabric, report, subject, ends };
    let mut steps = Vec::new();
    for rung in LADDER {
        steps.push(rung(&climber));
        if steps.iter().any(|step: &Step| step.outcome == Outcome::Broken) {
            break;
        }
    }
    let is_sound = steps.iter().all(|step| step.outcome != Outcome::Broken);
    steps.extend(ipoib::membership(&climber));
    Climb {
        fabric: fabric.clone(),
        name: super::wording::end(fabric.port(subject.port)),
        port: Some(subject.port),
        peer: subject.routes.as_ref().map(|[there, _]| there.to).or(subject.peer),
        steps,
        best_gbps: way::best_gbps(&climber).filter(|_| is_sound),
    }
}

impl Climber<'_> {
    fn findings<'a>(&'a self, codes: &'a [Code]) -> impl Iterator<Item = &'a Finding> {
        self.report.findings().iter().filter(|finding| codes.contains(&finding.code()))
    }

    /// A layer that is broken, if the check has an error or a warning on one of these ports.
    fn fault(&self, layer: Layer, codes: &[Code], ports: &[PortId]) -> Option<Step> {
        let mut faults = self.findings(codes).filter(|it| it.severity() > Severity::Info);
        let fault = faults.find(|it| it.ports().any(|port| ports.contains(&port.id())))?;
        Some(Step::broken_by(layer, fault, fault.evidence_on(ports).into_iter()))
    }

    /// The same for a finding about the host's port or the peer's.
    fn fault_at_ends(&self, layer: Layer, codes: &[Code]) -> Option<Step> {
        self.fault(layer, codes, &Vec::from_iter(self.ends.iter().map(|end| end.id())))
    }

    /// A line about each end, joined.
    fn about_ends(&self, describe: impl Fn(Port<'_>) -> String) -> String {
        self.ends.iter().map(|&end| describe(end)).collect::<Vec<_>>().join("; ")
    }
}
