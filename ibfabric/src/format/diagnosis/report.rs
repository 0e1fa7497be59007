//! A check's findings, and its table of stages.

use std::fmt::{self, Display, Formatter};

use super::{details, wrap};
use crate::{Finding, Report, Stage};

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lead = format!("{:<9}", self.severity());
        wrap(f, &lead, &format!("{}: {}", self.code(), self.summary()))?;
        details(f, lead.len(), self.evidence(), self.action())
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.findings().iter().try_for_each(|finding| finding.fmt(f))?;
        if !self.findings().is_empty() {
            writeln!(f)?;
        }
        let row = |name: &str, errors: &dyn Display, warnings: &dyn Display| {
            format!("{name:<16}{errors:>7}{warnings:>10}")
        };
        writeln!(f, "{}", row("Stage", &"Errors", &"Warnings"))?;
        for Stage { name, coverage, errors, warnings, .. } in self.stages() {
            let counts = match coverage.status() {
                "skipped" if errors + warnings == 0 => row(name, &"-", &"-"),
                _ => row(name, errors, warnings),
            };
            match coverage.reason() {
                Some(reason) => {
                    wrap(f, &(counts + "  "), &format!("{}: {reason}", coverage.status()))?
                }
                None => writeln!(f, "{counts}")?,
            }
        }
        let total = |count: fn(&Stage) -> usize| self.stages().iter().map(count).sum::<usize>();
        let totals = row("total", &total(|it| it.errors), &total(|it| it.warnings));
        writeln!(f, "{totals}  in {}", self.fabric())
    }
}
