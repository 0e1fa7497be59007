//! The outcome of a check.

use std::sync::Arc;

use super::{Code, Finding};
use crate::analyze::routes::RouteSummary;
use crate::model::{Fabric, Plan, PortId, host_list};

/// All that a check found, and what it could not look at.
///
/// `Display` gives the findings, and then a table of the stages.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) fabric: Arc<Fabric>,
    pub(super) findings: Vec<Finding>,
    pub(super) stages: Vec<Stage>,
    pub(in crate::analyze) symptoms: Vec<CounterSymptom>,
    pub(crate) job: Option<JobSummary>,
    pub(crate) routes: Option<RouteSummary>,
    /// Of its options, those that its web page shows.
    pub(crate) baseline: Option<Arc<Fabric>>,
    pub(crate) plan: Option<Arc<Plan>>,
    pub(crate) ignored: Vec<Code>,
}

/// What a check of some hosts was about.
#[derive(Clone, Debug)]
pub(crate) struct JobSummary {
    pub(crate) hosts: usize,
    pub(crate) links: usize,
    /// Both ends of those links.
    pub(crate) ports: Vec<PortId>,
    /// Whether those are the links of their routes, and not of all shortest paths.
    pub(crate) is_by_routes: bool,
}

/// A high counter or congestion on a port, whichever finding has it as evidence.
#[derive(Clone, Debug)]
pub(in crate::analyze) struct CounterSymptom {
    pub(in crate::analyze) port: PortId,
    /// The code of the finding that it makes, if no other accounts for the port.
    pub(in crate::analyze) code: Code,
    pub(in crate::analyze) line: String,
}

impl Report {
    /// The fabric that was checked.
    pub fn fabric(&self) -> &Arc<Fabric> {
        &self.fabric
    }

    /// The findings, gravest first, and then in the order of the stages. Known faults come after
    /// the others.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The stages, whether or not they could run.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// In a check of [some hosts](crate::CheckOptions::hosts), those whose own adapter or cable has
    /// a fault that is not known, as a list in Slurm's syntax. `None` if there is none.
    pub fn drain(&self) -> Option<String> {
        let mut hosts = Vec::new();
        for finding in self.findings.iter().filter(|finding| finding.is_fault()) {
            hosts.extend(finding.faults.iter().flat_map(|it| &it.drain).map(String::as_str));
        }
        if hosts.is_empty() { None } else { Some(host_list::compress(hosts)) }
    }

    /// Whether there is an error or a warning that is not known.
    pub fn has_faults(&self) -> bool {
        self.findings.iter().any(Finding::is_fault)
    }

    /// Whether all that was asked of the fabric was answered. What was never asked does not count,
    /// nor does a gap that is a known fault, or that cannot hide a part of the job.
    pub fn is_complete(&self) -> bool {
        self.stages.iter().all(Stage::was_answered)
    }
}

/// One part of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// A fixed word for programs, such as `subnet-manager`.
    pub code: &'static str,
    /// Its name for people.
    pub name: &'static str,
    /// How much of the fabric it could judge.
    pub coverage: Coverage,
    /// How many errors it found.
    pub errors: usize,
    /// How many warnings it found.
    pub warnings: usize,
}

impl Stage {
    fn was_answered(&self) -> bool {
        matches!(self.coverage, Coverage::Whole | Coverage::AllBut(_) | Coverage::NoData(_))
    }
}

/// How much of the fabric a [`Stage`] could judge, and why not all.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// All that was discovered.
    Whole,
    /// Some of it.
    Partial(String),
    /// None, as the fabric did not answer.
    Failed(String),
    /// None, as what the stage reads was not collected.
    NoData(String),
    /// All but what cannot be judged for no failure, such as a device that lacks an attribute.
    AllBut(String),
}

impl Coverage {
    /// `ran`, `partial` or `skipped`.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Whole | Self::AllBut(_) => "ran",
            Self::Partial(_) => "partial",
            Self::Failed(_) | Self::NoData(_) => "skipped",
        }
    }

    /// Why it is not whole.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Whole => None,
            Self::Partial(reason)
            | Self::Failed(reason)
            | Self::NoData(reason)
            | Self::AllBut(reason) => Some(reason),
        }
    }

    /// `what` ends with its verb, as in `counters were`.
    pub(super) fn not_collected(what: &str) -> Self {
        Self::NoData(format!("{what} not collected"))
    }
}
