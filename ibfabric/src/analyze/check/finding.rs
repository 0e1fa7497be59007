//! One thing that a check found.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Code, Severity};
use crate::{Fabric, Port, PortId};

/// One cause, with its evidence and what to do about it. `Display` gives a few lines of text.
#[derive(Clone)]
pub struct Finding {
    pub(super) fabric: Arc<Fabric>,
    pub(super) draft: Draft,
}

impl Finding {
    /// Its kind.
    pub fn code(&self) -> Code {
        self.draft.code
    }

    /// How grave it is.
    pub fn severity(&self) -> Severity {
        self.draft.severity
    }

    /// What was found, in a sentence.
    pub fn summary(&self) -> &str {
        &self.draft.summary
    }

    /// The ports concerned, with both ends of a cable. Port 0 stands for its switch.
    pub fn ports(&self) -> impl ExactSizeIterator<Item = Port<'_>> + Clone {
        self.draft.ports.iter().map(|&id| self.fabric.port(id))
    }

    /// The names of the hosts concerned, each once. They may hold any character.
    pub fn hosts(&self) -> Vec<String> {
        let hosts = self.ports().map(Port::node).filter(|node| node.is_host());
        let names = hosts.map(|host| host.host_name().unwrap_or_else(|| host.name().into()));
        let mut seen = FxHashSet::default();
        names.chain(self.draft.absent_hosts.clone()).filter(|it| seen.insert(it.clone())).collect()
    }

    /// What was seen, a line for each observation.
    pub fn evidence(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.draft.evidence.iter().map(|(_, line)| line.as_str())
    }

    /// What to do next, unless there is nothing to do.
    pub fn action(&self) -> Option<&str> {
        self.draft.action.as_deref()
    }

    /// The evidence that is about one of these ports.
    pub(crate) fn evidence_on<'a>(&'a self, ports: &'a [PortId]) -> impl Iterator<Item = &'a str> {
        let lines = self.draft.evidence.iter();
        lines.filter(|(port, _)| port.is_some_and(|it| ports.contains(&it))).map(|it| it.1.as_str())
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Finding({} {}: {})", self.severity(), self.code(), self.summary())
    }
}

/// A finding that is being written.
#[derive(Clone)]
#[must_use]
pub(super) struct Draft {
    pub(super) code: Code,
    pub(super) severity: Severity,
    pub(super) stage: usize,
    pub(super) summary: String,
    pub(super) ports: Vec<PortId>,
    /// Hosts that only the baseline has.
    pub(super) absent_hosts: Vec<String>,
    /// Each line with the port that it is about, if it is about one.
    pub(super) evidence: Vec<(Option<PortId>, String)>,
    pub(super) action: Option<String>,
}

impl Draft {
    pub(super) fn new(code: Code, summary: String) -> Self {
        Self {
            code,
            severity: code.usual_severity(),
            stage: 0,
            summary,
            ports: Vec::new(),
            absent_hosts: Vec::new(),
            evidence: Vec::new(),
            action: None,
        }
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(super) fn ports<'a>(mut self, ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        self.ports.extend(ports.into_iter().map(Port::id));
        self
    }

    /// Adds ports, and the other ends of their cables.
    pub(super) fn cables<'a>(self, ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        self.ports(ports.into_iter().flat_map(|port| [Some(port), port.peer()]).flatten())
    }

    pub(super) fn evidence(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(lines.into_iter().map(|line| (None, line)));
        self
    }

    /// Adds cables, each by one of its ends and with a line of evidence.
    pub(super) fn observed<'a>(self, lines: impl IntoIterator<Item = (Port<'a>, String)>) -> Self {
        lines.into_iter().fold(self, |mut draft, (port, line)| {
            draft.evidence.push((Some(port.id()), line));
            draft.cables([port])
        })
    }

    pub(super) fn action(self, action: impl Into<String>) -> Self {
        Self { action: Some(action.into()), ..self }
    }
}
