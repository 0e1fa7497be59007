//! Why a host cannot talk, or talks slowly: a climb through the layers that stops at the first
//! broken one. Most layers pick out what a check found on the host's ports or on its route.

mod absent;
mod climber;
mod counters;
mod diagnosis;
mod ends;
mod ipoib;
mod made_up;
mod physical;
mod route;
mod speed;
mod subject;

#[cfg(test)]
mod tests;

pub(crate) use absent::refuse_list;
pub use diagnosis::{Climb, Diagnosis, Layer, Outcome, Step};
pub(crate) use subject::{Subject, partner};

use crate::analyze::wording::end;
use crate::analyze::{Lack, Report, Shape};
use crate::error::Result;
use crate::model::{Fabric, Recorded};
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

/// A host that was asked about.
pub(crate) struct Question {
    /// As it was given.
    pub(crate) query: String,
    /// Its name on the fabric, if it stands for a whole host.
    pub(crate) host: Option<String>,
}

/// All that was collected for a diagnosis, besides the fabric.
pub(crate) struct Case {
    /// The host, and its peer if one was named.
    pub(crate) questions: Vec<Question>,
    pub(crate) subjects: Vec<Subject>,
    pub(crate) lacks: Vec<Lack>,
    pub(crate) source: Source,
}

/// Where a case's facts come from, with what a file records.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Live,
    /// The simulator has made up the rest.
    Simulated(Recorded),
    /// The rest is not known.
    Saved(Recorded),
}

impl Diagnosis {
    pub(crate) fn of(report: &Report, baseline: Option<&Fabric>, case: &Case) -> Result<Self> {
        let mut climbs = Vec::new();
        for question in &case.questions {
            climbs.extend(absent::climbs(report, baseline, question, &case.lacks)?);
        }
        let shape = report.fabric().shape();
        for subject in &case.subjects {
            let mut climb = climb(report, &shape, subject);
            for step in &mut climb.steps {
                if made_up::withdraw(step, case.source) {
                    climb.made_up.push(step.layer);
                }
            }
            climbs.push(climb);
        }
        Ok(Self { fabric: report.fabric().clone(), climbs })
    }
}

fn climb<'a>(report: &'a Report, shape: &'a Shape<'a>, subject: &'a Subject) -> Climb {
    let climber = Climber::new(report, shape, subject);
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
        name: end(shape.planes.named(climber.port)),
        port: Some(subject.port),
        peer,
        steps,
        best_gbps: if is_broken { None } else { speed::best_gbps(&climber) },
        made_up: Vec::new(),
    }
}
