//! A check's findings, and its table of stages.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::{Finding, Report, Stage};
use crate::format::json::{Text, gaps, object};
use crate::format::paragraph::{evidence_and_action, paragraph};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for finding in self.findings() {
            finding.fmt(f)?;
        }
        if !self.findings().is_empty() {
            writeln!(f)?;
        }

        writeln!(f, "{}", table_row("Stage", "Errors", "Warnings"))?;
        let (mut errors, mut warnings) = (0, 0);
        for stage in self.stages() {
            stage_line(f, stage)?;
            errors += stage.errors;
            warnings += stage.warnings;
        }
        writeln!(f, "{}  in {}", table_row("total", errors, warnings), self.fabric())
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lead = format!("{:<9}", self.severity());
        paragraph(f, &lead, &format!("{}: {}", self.code(), self.summary()))?;
        evidence_and_action(f, lead.len(), self.evidence(), self.action())
    }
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
            "stages": self.stages(),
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
