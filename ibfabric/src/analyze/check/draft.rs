//! A finding that is being written.

use super::lists::ListId;
use super::{Code, Severity};
use crate::model::{Level, Port, PortId};

#[derive(Clone)]
#[must_use]
pub(super) struct Draft {
    pub(super) code: Code,
    pub(super) severity: Severity,
    /// The index of the stage that found it, which the checker sets.
    pub(super) stage: usize,
    pub(super) summary: String,
    pub(super) ports: Vec<PortId>,
    /// Hosts that it concerns besides those of its ports, such as one that only the baseline has.
    pub(super) more_hosts: Vec<String>,
    /// What the shape makes of it. It goes first, also in a list, as long evidence is cut short.
    pub(super) preface: Vec<Evidence>,
    pub(super) evidence: Vec<Evidence>,
    /// What later stages saw, that it accounts for.
    pub(super) effects: Vec<Evidence>,
    pub(super) action: Option<String>,
    /// What its key says after the code. By default, that is the [place] of its first port.
    ///
    /// [place]: super::keys::place
    pub(super) subject: Option<String>,
    /// How bad it is, for telling whether a known fault has got worse.
    pub(super) level: Level,
    /// The list that it joins, if enough are like it.
    pub(super) list: Option<ListId>,
    pub(super) reach: Reach,
    /// If it is about a switch that lacks uplinks, the switches that those would lead to.
    pub(super) short_of: Vec<usize>,
    /// In a check of a job, the hosts of that job which it affects.
    pub(super) affected: Option<Vec<String>>,
    /// Whether it affects them only if adaptive routing is on.
    pub(super) is_off_route: bool,
}

/// Whose traffic a finding bears on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// What crosses its ports, and that of its hosts. The fault is those hosts' own.
    Ports,
    /// The same, but draining the hosts would cure nothing.
    PortsBlameless,
    /// What leaves its switches upwards.
    Uplinks,
    Everybody,
}

#[derive(Clone)]
pub(super) struct Evidence {
    /// The port that it is about, if it is about one. `why` shows only the lines about its route.
    pub(super) port: Option<PortId>,
    pub(super) line: String,
}

/// What was seen on a port, kept until it is known which finding it belongs to.
pub(super) struct Observation<'a> {
    pub(super) port: Port<'a>,
    pub(super) line: String,
}

impl Draft {
    pub(super) fn new(code: Code, summary: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.usual_severity(),
            stage: 0,
            summary: summary.into(),
            ports: Vec::new(),
            more_hosts: Vec::new(),
            preface: Vec::new(),
            evidence: Vec::new(),
            effects: Vec::new(),
            action: None,
            subject: None,
            level: Level::default(),
            list: None,
            reach: Reach::Ports,
            short_of: Vec::new(),
            affected: None,
            is_off_route: false,
        }
    }

    pub(super) fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub(super) fn reach(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub(super) fn in_list(self, list: ListId) -> Self {
        Self { list: Some(list), ..self }
    }

    /// Adds a figure to its level.
    pub(super) fn figure(mut self, name: &str, value: usize) -> Self {
        self.level.set(name, value as u64);
        self
    }

    pub(super) fn is_fault(&self) -> bool {
        self.severity > Severity::Info
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(super) fn action(self, action: impl Into<String>) -> Self {
        Self { action: Some(action.into()), ..self }
    }

    pub(super) fn add_port(&mut self, port: Port<'_>) {
        self.ports.push(port.id());
    }

    pub(super) fn add_ports<'a>(&mut self, ports: impl IntoIterator<Item = Port<'a>>) {
        self.ports.extend(ports.into_iter().map(Port::id));
    }

    /// Adds a line that is about no one port.
    pub(super) fn add_evidence(&mut self, line: impl Into<String>) {
        self.evidence.push(Evidence { port: None, line: line.into() });
    }

    /// Adds a line about a port, but not the port itself.
    pub(super) fn add_evidence_on(&mut self, port: Port<'_>, line: impl Into<String>) {
        self.evidence.push(Evidence { port: Some(port.id()), line: line.into() });
    }

    /// Adds what a later stage saw on a port that it accounts for.
    pub(super) fn add_effect(&mut self, port: Port<'_>, line: impl Into<String>) {
        self.effects.push(Evidence { port: Some(port.id()), line: line.into() });
    }

    /// Adds a line about a port, and both ends of its cable.
    pub(super) fn observe(&mut self, port: Port<'_>, line: impl Into<String>) {
        self.add_evidence_on(port, line);
        self.add_ports(port.with_peer());
    }

    /// The summary and the evidence, for a finding that lists several.
    pub(super) fn in_one_line(&self) -> String {
        let lines: Vec<_> =
            self.evidence.iter().chain(&self.effects).map(|it| it.line.as_str()).collect();
        if lines.is_empty() {
            self.summary.clone()
        } else {
            format!("{}: {}", self.summary, lines.join("; "))
        }
    }

    pub(super) fn observe_all(&mut self, observations: Vec<Observation<'_>>) {
        for Observation { port, line } in observations {
            self.observe(port, line);
        }
    }
}
