//! What the first screen says: the findings, and what was not checked.

use serde::Serialize;

use crate::analyze::wording::list_all;
use crate::analyze::{Coverage, Finding, Report, Severity, Shape};
use crate::format::diagnosis::{affected_hosts, job_line, level};
use crate::format::origin::origin_line;
use crate::format::shape;
use crate::model::{Fabric, count};

/// The stages that a report lists only if they were asked for, and what to say if they were not.
const OPTIONAL_STAGES: [(&str, &str, &str); 6] = [
    ("routes", "routes", "not collected (`--routes`)"),
    ("firmware", "firmware", "not collected (`--physical`)"),
    ("modules", "modules", "not collected (`--physical`)"),
    ("bit-errors", "bit errors", "not collected (`--physical`)"),
    ("baseline", "changes", "no earlier snapshot was given (`--baseline`)"),
    ("plan", "cabling", "no plan was given (`--plan`)"),
];

#[derive(Serialize)]
pub(super) struct Verdict<'a> {
    pub(super) headline: String,
    /// `error`, `warning`, `unread` if there is no fault but not all could be checked, or `ok`.
    status: &'static str,
    origin: String,
    simulated: bool,
    shape: String,
    job: Option<JobRecord>,
    findings: Vec<FindingRecord<'a>>,
    /// The names of the stages that saw all.
    checked: Vec<&'static str>,
    unchecked: Vec<Unchecked>,
    gaps: Vec<GapRecord>,
}

#[derive(Serialize)]
struct JobRecord {
    sentence: String,
    drain: Option<String>,
    /// The ports that it can use. No others were checked.
    ports: Vec<usize>,
}

#[derive(Serialize)]
struct FindingRecord<'a> {
    /// Its severity, or `known`.
    level: String,
    code: &'static str,
    summary: &'a str,
    evidence: Vec<&'a str>,
    action: Option<&'a str>,
    note: Option<&'a str>,
    ports: Vec<usize>,
    hosts: Vec<String>,
    /// In the check of a job, its hosts that are affected.
    affects: Option<String>,
}

/// Some stages, and the reason that they share.
#[derive(Serialize)]
struct Unchecked {
    names: Vec<&'static str>,
    reason: String,
    /// Whether the fabric was asked and did not answer.
    failed: bool,
}

#[derive(Serialize)]
struct GapRecord {
    message: String,
    node: Option<usize>,
    port: Option<usize>,
}

impl<'a> Verdict<'a> {
    pub(super) fn of(report: &'a Report, shape: &Shape<'_>) -> Self {
        let fabric = report.fabric();
        let mut checked = Vec::new();
        for stage in report.stages().iter().filter(|stage| stage.coverage == Coverage::Whole) {
            checked.push(stage.name);
        }
        Self {
            headline: headline(report),
            status: status(report),
            origin: origin_line(fabric),
            simulated: fabric.origin().simulated,
            shape: shape::headline(shape),
            job: report.job.as_ref().map(|job| JobRecord {
                sentence: job_line(report, job),
                drain: report.drain(),
                ports: job.ports.iter().map(|port| port.index()).collect(),
            }),
            findings: report.findings().iter().map(FindingRecord::of).collect(),
            checked,
            unchecked: unchecked(report),
            gaps: gaps(fabric),
        }
    }
}

impl<'a> FindingRecord<'a> {
    fn of(finding: &'a Finding) -> Self {
        Self {
            level: level(finding),
            code: finding.code().name(),
            summary: finding.summary(),
            evidence: finding.evidence().collect(),
            action: finding.action(),
            note: finding.known(),
            ports: finding.ports().map(|port| port.id().index()).collect(),
            hosts: finding.hosts(),
            affects: affected_hosts(finding),
        }
    }
}

/// How many findings of a severity are not known faults.
fn number_of(report: &Report, severity: Severity) -> usize {
    let findings = report.findings().iter();
    findings.filter(|it| it.severity() == severity && it.known().is_none()).count()
}

/// How many stages could not run, as what they read was not collected.
fn number_skipped(report: &Report) -> usize {
    let stages = report.stages().iter();
    stages.filter(|stage| matches!(stage.coverage, Coverage::NoData(_))).count()
}

/// The verdict in a sentence, without its full stop.
pub(crate) fn headline(report: &Report) -> String {
    let mut faults = Vec::new();
    for (severity, noun) in [(Severity::Error, "error"), (Severity::Warning, "warning")] {
        match number_of(report, severity) {
            0 => {}
            number => faults.push(count(number, noun)),
        }
    }
    let has_known = report.findings().iter().any(|finding| finding.known().is_some());
    let (mut found, joint) = match (faults.is_empty(), has_known) {
        (false, _) => (list_all(faults), "and"),
        (true, true) => ("No new fault found".into(), "but"),
        (true, false) => ("No fault found".into(), "but"),
    };
    if let Some(job) = &report.job {
        found += &format!(" for a job on {}", count(job.hosts, "host"));
    }
    let (skipped, all) = (number_skipped(report), report.stages().len());
    if !report.is_complete() {
        format!("{found}, {joint} the check is incomplete")
    } else if skipped > 0 {
        format!("{found}, {joint} {skipped} of {all} checks had no data")
    } else if !report.ignored.is_empty() {
        format!("{found}, with {} ignored", count(report.ignored.len(), "code"))
    } else {
        found
    }
}

fn status(report: &Report) -> &'static str {
    if number_of(report, Severity::Error) > 0 {
        "error"
    } else if report.has_faults() {
        "warning"
    } else if !report.is_complete() || number_skipped(report) > 0 || !report.ignored.is_empty() {
        "unread"
    } else {
        "ok"
    }
}

/// What failed comes first.
fn unchecked(report: &Report) -> Vec<Unchecked> {
    let mut all: Vec<Unchecked> = Vec::new();
    let mut add = |name, reason: String, failed| match all.iter_mut().find(|it| it.reason == reason)
    {
        Some(earlier) => earlier.names.push(name),
        None => all.push(Unchecked { names: vec![name], reason, failed }),
    };
    for stage in report.stages() {
        match &stage.coverage {
            Coverage::Whole => {}
            Coverage::Partial(reason) => add(stage.name, format!("partly: {reason}"), true),
            Coverage::Failed(reason) => add(stage.name, reason.clone(), true),
            Coverage::NoData(reason) | Coverage::AllBut(reason) => {
                add(stage.name, reason.clone(), false);
            }
        }
    }
    if report.job.is_some() {
        add("the rest of the fabric", "the job does not use it (`-w`)".into(), false);
    }
    if let Some(note) = report.fabric().other_subnets_note() {
        add("other subnets", format!("not read: {note}"), false);
    }
    for line in report.routes.iter().flat_map(|summary| &summary.not_proved) {
        add("not proved of the routes", line.clone(), false);
    }
    for code in &report.ignored {
        add(code.name(), "ignored (`--ignore`)".into(), false);
    }
    for (code, name, reason) in OPTIONAL_STAGES {
        if report.stages().iter().all(|stage| stage.code != code) {
            add(name, reason.into(), false);
        }
    }
    all.sort_by_key(|it| !it.failed);
    all
}

fn gaps(fabric: &Fabric) -> Vec<GapRecord> {
    let mut gaps = Vec::new();
    for gap in fabric.gaps() {
        let (node, port) = gap.what.place(fabric);
        gaps.push(GapRecord {
            message: gap.describe(fabric),
            node: Some(node.index()),
            port: port.map(|port| port.index()),
        });
    }
    for message in fabric.unknown_gaps() {
        gaps.push(GapRecord { message: message.into(), node: None, port: None });
    }
    gaps
}
