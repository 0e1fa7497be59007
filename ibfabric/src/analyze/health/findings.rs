//! What a health check finds. The same fault on several ports is one finding.

use std::cmp::Reverse;

use ibmad::umad::LocalPort;

use crate::analyze::Severity;
use crate::analyze::wording::list_up_to;
use crate::model::Printable;

/// The codes of all findings.
pub(crate) const CODES: [&str; 21] = [
    "missing-adapter",
    "unresponsive",
    "link-down",
    "link-not-active",
    "no-sm",
    "link-degraded",
    "ipoib",
    "pcie-degraded",
    "mixed-firmware",
    "link-flap",
    "errors-rising",
    "retries-exceeded",
    "errors-elsewhere",
    "out-of-buffer",
    "peer-not-ready",
    "retransmissions",
    "sequence-errors",
    "congestion",
    "congestion-ignored",
    "partition",
    "bad-requests",
];

/// The most ports that a summary names.
const NAMED: usize = 3;

/// One cause in a [`Health`](crate::Health), with its evidence and what to do about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HealthFinding {
    /// A fixed word for programs, such as `link-down`.
    pub code: &'static str,
    /// How grave it is.
    pub severity: Severity,
    /// What was found, and where.
    pub summary: String,
    /// The ports concerned.
    pub ports: Vec<LocalPort>,
    /// What was seen and what it means, a line each.
    pub evidence: Vec<String>,
    /// What to do next.
    pub action: Option<String>,
}

impl HealthFinding {
    /// With ports, the summary is a phrase to which their names are added, such as `no link`.
    pub(super) fn new(code: &'static str, severity: Severity, summary: impl Into<String>) -> Self {
        debug_assert!(CODES.contains(&code));
        let (ports, evidence) = (Vec::new(), Vec::new());
        Self { code, severity, summary: summary.into(), ports, evidence, action: None }
    }

    pub(super) fn on(mut self, port: &LocalPort) -> Self {
        self.ports.push(port.clone());
        self
    }

    pub(super) fn evidence(mut self, line: impl Into<String>) -> Self {
        self.evidence.push(line.into());
        self
    }

    pub(super) fn action(self, action: impl Into<Option<String>>) -> Self {
        Self { action: action.into(), ..self }
    }
}

#[derive(Default)]
pub(super) struct Findings(Vec<HealthFinding>);

impl Findings {
    pub(super) fn add(&mut self, new: HealthFinding) {
        let is_alike = |it: &&mut HealthFinding| {
            (it.code, it.severity, &it.summary) == (new.code, new.severity, &new.summary)
        };
        let Some(alike) = self.0.iter_mut().find(is_alike) else { return self.0.push(new) };
        for port in new.ports {
            if !alike.ports.contains(&port) {
                alike.ports.push(port);
            }
        }
        for line in new.evidence {
            if !alike.evidence.contains(&line) {
                alike.evidence.push(line);
            }
        }
    }

    pub(super) fn finish(self, ignored: &[String]) -> Vec<HealthFinding> {
        let mut findings = self.0;
        findings.retain(|finding| !ignored.iter().any(|code| code == finding.code));
        findings.sort_by_key(|finding| Reverse(finding.severity));
        for finding in &mut findings {
            if !finding.ports.is_empty() {
                finding.summary += &format!(" on {}", list_up_to(NAMED, &finding.ports));
            }
            // Names and versions are whatever their files hold.
            let lines = finding.evidence.iter_mut().chain(&mut finding.action);
            for line in lines.chain([&mut finding.summary]) {
                *line = Printable(line).to_string();
            }
        }
        findings
    }
}
