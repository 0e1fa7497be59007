//! Judging a fabric. Each check is a file, and takes time in proportion to the fabric's size.
//!
//! One cause gives one finding. So an early stage can [explain](Checker::explain) ports, and what
//! later stages see on those becomes its evidence.

mod addresses;
mod baseline;
mod code;
mod counters;
mod finding;
mod ipoib;
mod losses;
mod managers;
mod partitions;
mod rates;
mod report;
mod silence;
mod states;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

pub use code::{Code, Severity};
pub(super) use counters::action_for;
use finding::Draft;
pub use finding::Finding;
pub(super) use ipoib::ACTION as IPOIB_ACTION;
pub(super) use partitions::{ACTION as PARTITION_ACTION, describe as describe_partitions};
pub(super) use report::Sign;
pub use report::{Coverage, Report, Stage};
pub(super) use states::ASK_THE_SM;

use crate::{Fabric, Port, PortId, Thresholds};

/// What to check for.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CheckOptions {
    /// For a scanner, where they differ from a survey's defaults.
    pub(crate) interval: Option<Duration>,
    pub(crate) probes: Option<u32>,
    pub(crate) ignored: Vec<Code>,
    pub(crate) baseline: Option<Arc<Fabric>>,
    thresholds: Thresholds,
}

impl CheckOptions {
    /// Reports nothing that has this code.
    pub fn ignore(mut self, code: Code) -> Self {
        self.ignored.push(code);
        self
    }

    /// Also reports what has changed since this earlier state of the fabric.
    pub fn baseline(self, baseline: impl Into<Arc<Fabric>>) -> Self {
        Self { baseline: Some(baseline.into()), ..self }
    }

    /// Judges old errors by these thresholds, instead of the classic ones.
    pub fn thresholds(self, thresholds: Thresholds) -> Self {
        Self { thresholds, ..self }
    }

    /// For a [`Scanner`](crate::Scanner): see [`SurveyOptions::interval`](crate::SurveyOptions::interval).
    pub fn interval(self, interval: Duration) -> Self {
        Self { interval: Some(interval), ..self }
    }

    /// For a [`Scanner`](crate::Scanner): see [`SurveyOptions::probes`](crate::SurveyOptions::probes).
    pub fn probes(self, probes: u32) -> Self {
        Self { probes: Some(probes), ..self }
    }
}

impl Fabric {
    /// Judges what the fabric holds. A stage whose facts were not collected is shown as skipped:
    /// [`Scanner::survey`](crate::Scanner::survey) collects them all.
    pub fn check(&self, options: &CheckOptions) -> Report {
        Report::of(self.clone().into(), options)
    }
}

type Check = fn(&mut Checker<'_>) -> Coverage;

/// Each stage's code, which never changes, and its name.
const STAGES: [(&str, &str, Check); 13] = [
    ("discovery", "discovery", silence::check),
    ("guids", "GUIDs", addresses::check_guids),
    ("lids", "LIDs", addresses::check_lids),
    ("subnet-manager", "subnet manager", managers::check),
    ("link-states", "link states", states::check),
    ("lost-requests", "lost requests", losses::check),
    ("new-errors", "new errors", counters::check_new),
    ("link-rates", "link rates", rates::check),
    ("baseline", "baseline", baseline::check),
    ("old-errors", "old errors", counters::check_old),
    ("partitions", "partitions", partitions::check),
    ("ipoib", "IPoIB", ipoib::check),
    ("table-capacity", "table capacity", addresses::check_capacity),
];

impl Report {
    pub(crate) fn of(fabric: Arc<Fabric>, options: &CheckOptions) -> Self {
        let (stage, drafts, causes, signs) = Default::default();
        let mut checker = Checker { fabric: &fabric, options, stage, drafts, causes, signs };
        let mut stages = Vec::new();
        for (code, name, check) in STAGES {
            if code != "baseline" || options.baseline.is_some() {
                checker.stage = stages.len();
                let coverage = check(&mut checker);
                stages.push(Stage { code, name, coverage, errors: 0, warnings: 0 });
            }
        }
        for draft in &checker.drafts {
            stages[draft.stage].errors += usize::from(draft.severity == Severity::Error);
            stages[draft.stage].warnings += usize::from(draft.severity == Severity::Warning);
        }

        let finding = |mut draft: Draft| {
            let mut seen = FxHashSet::default();
            draft.ports.retain(|&port| seen.insert(port));
            Finding { fabric: fabric.clone(), draft }
        };
        let mut findings: Vec<_> = checker.drafts.into_iter().map(finding).collect();
        findings.sort_by_key(|finding| Reverse(finding.severity()));
        let signs = checker.signs;
        Self { fabric, findings, stages, signs }
    }
}

struct Checker<'a> {
    fabric: &'a Fabric,
    options: &'a CheckOptions,
    /// The stage that is running.
    stage: usize,
    drafts: Vec<Draft>,
    /// For a port, the draft that accounts for its troubles.
    causes: FxHashMap<PortId, usize>,
    signs: Vec<Sign>,
}

impl Checker<'_> {
    fn add(&mut self, draft: Draft) {
        self.explain(draft, []);
    }

    /// Adds a finding that also accounts for what later stages see on these ports' cables.
    fn explain<'a>(&mut self, draft: Draft, ports: impl IntoIterator<Item = Port<'a>>) {
        if !self.options.ignored.contains(&draft.code) {
            for end in ports.into_iter().flat_map(|port| [Some(port), port.peer()]).flatten() {
                self.causes.entry(end.id()).or_insert(self.drafts.len());
            }
            self.drafts.push(Draft { stage: self.stage, ..draft });
        }
    }

    /// The same for one cable, in place of a finding about that cable, whose evidence it takes.
    fn supersede(&mut self, mut draft: Draft, port: Port<'_>) {
        let cause = self.causes.get(&port.id()).map(|&cause| &mut self.drafts[cause]);
        match cause.filter(|cause| cause.ports.contains(&port.id())) {
            Some(cause) if !self.options.ignored.contains(&draft.code) => {
                draft.evidence.append(&mut cause.evidence);
                *cause = Draft { stage: self.stage, ..draft };
            }
            _ => self.explain(draft, [port]),
        }
    }

    /// The code of the finding that accounts for a port.
    fn cause(&self, port: Port<'_>) -> Option<Code> {
        Some(self.drafts[*self.causes.get(&port.id())?].code)
    }

    /// Gives an observation to the finding that accounts for its port. Returns it if none does.
    fn unexplained<'a>(&mut self, port: Port<'a>, line: String) -> Option<(Port<'a>, String)> {
        let Some(&cause) = self.causes.get(&port.id()) else { return Some((port, line)) };
        self.drafts[cause].evidence.push((Some(port.id()), line));
        None
    }

    /// Whether the fabric was asked, and not read from a topology file.
    fn has_attributes(&self) -> bool {
        self.fabric.nodes().any(|node| node.info().is_some())
    }
}
