//! One thing that a check found.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Code, Draft, Severity};
use crate::analyze::wording::host;
use crate::model::{Fabric, Port, PortId};

/// One cause, with its evidence and what to do about it. `Display` gives a few lines of text.
#[derive(Clone)]
pub struct Finding {
    fabric: Arc<Fabric>,
    draft: Draft,
}

impl Finding {
    pub(super) fn new(fabric: Arc<Fabric>, mut draft: Draft) -> Self {
        // Several lines of evidence may be about one cable.
        draft.ports = without_repeats(draft.ports);
        Self { fabric, draft }
    }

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
        let mut names = Vec::new();
        for port in self.ports() {
            if port.node().is_host() {
                names.push(host(port.node()));
            }
        }
        names.extend_from_slice(&self.draft.more_hosts);
        without_repeats(names)
    }

    /// What was seen, a line for each observation.
    pub fn evidence(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.draft.evidence.iter().map(|evidence| evidence.line.as_str())
    }

    /// What to do next, unless there is nothing to do.
    pub fn action(&self) -> Option<&str> {
        self.draft.action.as_deref()
    }

    /// Whether it is an error or a warning.
    pub(in crate::analyze) fn is_fault(&self) -> bool {
        self.severity() > Severity::Info
    }

    /// The evidence that is about one of these ports.
    pub(in crate::analyze) fn evidence_on(&self, ports: &[PortId]) -> Vec<&str> {
        let mut lines = Vec::new();
        for evidence in &self.draft.evidence {
            if let Some(port) = evidence.port
                && ports.contains(&port)
            {
                lines.push(evidence.line.as_str());
            }
        }
        lines
    }
}

/// Each item where it first came.
fn without_repeats<T: Clone + Eq + Hash>(items: Vec<T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    let mut unique = Vec::new();
    for item in items {
        let is_new = seen.insert(item.clone());
        if is_new {
            unique.push(item);
        }
    }
    unique
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Finding({} {}: {})", self.severity(), self.code(), self.summary())
    }
}
