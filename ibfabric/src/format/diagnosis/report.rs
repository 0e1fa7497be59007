//! A check's findings, and its table of stages.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::{Coverage, Finding, JobSummary, Report, Stage};
use crate::format::json::{Text, gaps, object};
use crate::format::origin::{origin, origin_line};
use crate::format::paragraph::{evidence_and_action, paragraph};
use crate::format::routes::what_was_proved;
use crate::model::{KnownFault, Printable, count, host_list};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for finding in self.findings() {
            finding.fmt(f)?;
        }
        if !self.findings().is_empty() {
            writeln!(f)?;
        }
        match &self.job {
            Some(job) => job_verdict(f, self, job)?,
            None => {
                stage_table(f, self)?;
                if let Some(summary) = &self.routes {
                    what_was_proved(f, summary)?;
                }
            }
        }
        paragraph(f, "", &origin_line(self.fabric()))
    }
}

fn stage_table(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    writeln!(f, "{}", table_row("Stage", "Errors", "Warnings"))?;
    let (mut errors, mut warnings) = (0, 0);
    for stage in report.stages() {
        stage_line(f, stage)?;
        errors += stage.errors;
        warnings += stage.warnings;
    }
    write!(f, "{}  in {}", table_row("total", errors, warnings), report.fabric())?;
    match report.findings().iter().filter(|finding| finding.known().is_some()).count() {
        0 => writeln!(f),
        known => writeln!(f, "; {known} known"),
    }
}

/// In place of the table, only what a job's owner needs of it.
fn job_verdict(f: &mut Formatter<'_>, report: &Report, job: &JobSummary) -> fmt::Result {
    let mut lacking = Vec::new();
    for stage in report.stages() {
        match &stage.coverage {
            Coverage::Partial(reason) | Coverage::Failed(reason) => {
                paragraph(f, "Not judged: ", &format!("{}: {reason}", stage.name))?;
            }
            Coverage::AllBut(reason) => {
                paragraph(f, "Judged: ", &format!("{}: {reason}", stage.name))?;
            }
            Coverage::NoData(_) => lacking.push(stage.name),
            Coverage::Whole => {}
        }
    }
    if !lacking.is_empty() {
        paragraph(f, "Skipped: ", &lacking.join(", "))?;
    }

    writeln!(f, "{}", job_line(report, job))?;
    match report.drain() {
        // It is one word, to be copied.
        Some(hosts) => writeln!(f, "Drain: {}", Printable(&hosts)),
        None if report.has_faults() => writeln!(f, "No host to drain: no fault is a host's own."),
        None => Ok(()),
    }
}

pub(in crate::format) fn job_line(report: &Report, job: &JobSummary) -> String {
    let faults: usize = report.stages().iter().map(|stage| stage.errors + stage.warnings).sum();
    let faults = if faults == 0 { "No fault".into() } else { count(faults, "fault") };
    let (hosts, links) = (count(job.hosts, "host"), count(job.links, "link"));
    let they_use = if job.is_by_routes { "their routes use" } else { "they can use" };
    format!("{faults} on {hosts} and the {links} that {they_use}.")
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lead = format!("{:<9}", level(self));
        paragraph(f, &lead, &format!("{}: {}", self.code(), self.summary()))?;
        let margin = " ".repeat(lead.len());
        match &self.known {
            Some(known) => acceptance(f, &margin, known)?,
            None => evidence_and_action(f, lead.len(), self.evidence(), self.action())?,
        }
        if let Some(hosts) = affected_hosts(self) {
            writeln!(f, "{margin}Affects: {}", Printable(&hosts))?;
        }
        Ok(())
    }
}

/// Its severity, or `known`.
pub(in crate::format) fn level(finding: &Finding) -> String {
    if finding.known.is_some() { "known".into() } else { finding.severity().to_string() }
}

/// In the check of a job, its hosts that are affected, as a list in Slurm's syntax.
pub(in crate::format) fn affected_hosts(finding: &Finding) -> Option<String> {
    finding.is_of_job().then(|| host_list::compress(finding.hosts().iter().map(String::as_str)))
}

/// Whoever accepted a fault has seen its evidence, so only the note is shown.
fn acceptance(f: &mut Formatter<'_>, margin: &str, known: &KnownFault) -> fmt::Result {
    let note = Printable(&known.note);
    let text = match (known.note.is_empty(), known.until) {
        (true, None) => return Ok(()),
        (true, Some(until)) => format!("until {until}"),
        (false, None) => note.to_string(),
        (false, Some(until)) => format!("{note} (until {until})"),
    };
    paragraph(f, &format!("{margin}Note: "), &text)
}

fn stage_line(f: &mut Formatter<'_>, stage: &Stage) -> fmt::Result {
    let status = stage.coverage.status();
    // Zeros would say that it looked, and found nothing.
    let counts = if status == "skipped" && stage.errors + stage.warnings == 0 {
        table_row(stage.name, "-", "-")
    } else {
        table_row(stage.name, stage.errors, stage.warnings)
    };
    match stage.coverage.reason() {
        Some(reason) => paragraph(f, &format!("{counts}  "), &format!("{status}: {reason}")),
        None => writeln!(f, "{counts}"),
    }
}

fn table_row(name: &str, errors: impl Display, warnings: impl Display) -> String {
    format!("{name:<16}{errors:>7}{warnings:>10}")
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "findings": self.findings(),
            "drain": self.drain(),
            "routes": self.routes,
            "stages": self.stages(),
            "origin": origin(self.fabric()),
            "gaps": gaps(self.fabric()),
        })
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "code": self.code().name(),
            "severity": Text(self.severity()),
            "summary": self.summary(),
            "ports": Vec::from_iter(self.ports()),
            "hosts": self.hosts(),
            "evidence": Vec::from_iter(self.evidence()),
            "action": self.action(),
            "key": self.key(),
            "known": self.known().is_some(),
            "note": self.known(),
            "until": self.known.as_ref().and_then(|known| known.until).map(Text),
        })
    }
}

impl Serialize for Stage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "code": self.code,
            "name": self.name,
            "status": self.coverage.status(),
            "reason": self.coverage.reason(),
            "errors": self.errors,
            "warnings": self.warnings,
        })
    }
}
