//! Why a host cannot talk, or talks slowly: a climb through the layers that stops at the first
//! broken one. Most layers pick out what a check found on the host's ports or on its route.

mod absent;
mod climber;
mod counters;
mod diagnosis;
mod ends;
mod ipoib;
mod route;
mod speed;
mod subject;

#[cfg(test)]
mod tests;

pub(crate) use absent::absent;
pub use diagnosis::{Climb, Diagnosis, Layer, Outcome, Step};
pub(crate) use subject::{Subject, pairs, partner};

use crate::analyze::Report;
use crate::analyze::shape::Planes;
use crate::analyze::wording::end;
use climber::Climber;

/// Judges one [`Layer`], given that none below it is broken.
type LayerCheck = fn(&Climber<'_>) -> Step;

/// From the bottom up.
const LAYERS: [LayerCheck; 9] = [
    ends::cable,
    ends::link_state,
    ends::manager,
    ends::lid,
    ends::partition,
    route::route,
    counters::errors,
    counters::congestion,
    speed::slowest_hop,
];

impl Diagnosis {
    pub(crate) fn of(report: &Report, absent: Vec<Climb>, subjects: &[Subject]) -> Self {
        let mut climbs = absent;
        let planes = Planes::of(report.fabric());
        for subject in subjects {
            climbs.push(climb(report, &planes, subject));
        }
        Self { fabric: report.fabric().clone(), climbs }
    }
}

fn climb<'a>(report: &'a Report, planes: &'a Planes<'a>, subject: &'a Subject) -> Climb {
    let climber = Climber::new(report, planes, subject);
    let mut steps = Vec::new();
    let mut is_broken = false;
    for check in LAYERS {
        let step = check(&climber);
        is_broken = step.outcome == Outcome::Broken;
        steps.push(step);
        if is_broken {
            break; // What the layers above would show is only its symptoms.
        }
    }
    // Joining a group needs no route to the peer, so this is judged wherever the climb stopped.
    if let Some(step) = ipoib::membership(&climber) {
        steps.push(step);
    }

    let peer = match &subject.routes {
        Some([there, _]) => Some(there.to),
        None => subject.peer,
    };
    Climb {
        fabric: report.fabric().clone(),
        name: end(planes.named(climber.port)),
        port: Some(subject.port),
        peer,
        steps,
        best_gbps: if is_broken { None } else { speed::best_gbps(&climber) },
    }
}
