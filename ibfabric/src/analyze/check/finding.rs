//! One thing that a check found.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::draft::Reach;
use super::{Code, Draft, Severity};
use crate::analyze::wording::host;
use crate::model::{Fabric, KnownFault, Level, Port, PortId};

/// One cause, with its evidence and what to do about it. `Display` gives a few lines of text.
#[derive(Clone)]
pub struct Finding {
    fabric: Arc<Fabric>,
    pub(super) draft: Draft,
    key: String,
    /// Itself, or each member of its list.
    pub(crate) faults: Vec<Fault>,
    pub(crate) known: Option<KnownFault>,
}

/// One fault of a finding, as a file of known faults and a scheduler need it.
#[derive(Clone)]
pub(crate) struct Fault {
    pub(crate) key: String,
    pub(crate) summary: String,
    pub(crate) level: Level,
    pub(super) drain: Vec<String>,
}

impl Fault {
    pub(super) fn of(draft: &Draft, key: String, drain: Vec<String>) -> Self {
        Self { key, summary: draft.summary.clone(), level: draft.level.clone(), drain }
    }
}

impl Finding {
    pub(super) fn new(
        fabric: Arc<Fabric>,
        mut draft: Draft,
        key: String,
        faults: Vec<Fault>,
        known: Option<&KnownFault>,
    ) -> Self {
        // Several lines of evidence may be about one cable.
        draft.ports = without_repeats(draft.ports);
        draft.evidence.splice(..0, draft.preface.drain(..));
        draft.evidence.append(&mut draft.effects);
        Self { fabric, draft, key, faults, known: known.cloned() }
    }

    /// A word that the same fault has in each check, whatever reboots and new LIDs come between.
    /// That of a list of faults changes with its members.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// If it is a [known fault](crate::CheckOptions::known), its note, which may be empty.
    pub fn known(&self) -> Option<&str> {
        Some(&self.known.as_ref()?.note)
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

    /// The names of the hosts concerned, each once. They may hold any character. An adapter without
    /// a host name is given by its GUID. In a check of [some hosts](crate::CheckOptions::hosts),
    /// these are the ones that it affects.
    pub fn hosts(&self) -> Vec<String> {
        if let Some(affected) = &self.draft.affected {
            return without_repeats(affected.clone());
        }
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

    /// Whether it is an error or a warning, and is not known.
    pub(in crate::analyze) fn is_fault(&self) -> bool {
        self.draft.is_fault() && self.known.is_none()
    }

    /// Whether it is from a check of some hosts.
    pub(crate) fn is_of_job(&self) -> bool {
        self.draft.affected.is_some()
    }

    /// Whether it says that a host lacks an adapter, or that one is silent.
    pub(in crate::analyze) fn takes_adapter_of(&self, host: &str) -> bool {
        let codes = [Code::MissingAdapter, Code::MissingSwitch, Code::Unresponsive];
        codes.contains(&self.code())
            && self.is_fault()
            && matches!(self.draft.reach, Reach::Ports | Reach::PortsBlameless)
            && self.draft.more_hosts.iter().any(|name| name.eq_ignore_ascii_case(host))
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
