//! What the parts of a tracker have seen, before it is decided what to tell.

use std::collections::BTreeSet;
use std::time::SystemTime;

use ibmad::wire::Guid;

use super::{Event, EventKind, Phase};
use crate::analyze::check::{key_at, naming_end};
use crate::analyze::wording::{cable, host};
use crate::analyze::{Code, Severity};
use crate::model::{Fabric, Level, Port};

/// A port in any state of the fabric.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    guid: Guid,
    number: u8,
}

impl Spot {
    pub(super) fn of(port: Port<'_>) -> Self {
        Self { guid: port.node().guid(), number: port.number() }
    }

    /// The end by which a port's cable goes, also while that is down.
    pub(super) fn of_cable(port: Port<'_>, expected: &Fabric) -> Self {
        Self::of(naming_end(expected.same_port(port).unwrap_or(port)))
    }

    pub(super) fn find(self, fabric: &Fabric) -> Option<Port<'_>> {
        fabric.nodes_by_guid(self.guid).find(|node| node.guid() == self.guid)?.port(self.number)
    }
}

pub(super) struct Notice<'a> {
    pub(super) kind: EventKind,
    /// That of the finding that a check would make.
    pub(super) code: Code,
    pub(super) severity: Severity,
    pub(super) key: String,
    pub(super) place: String,
    pub(super) summary: String,
    /// How bad it is, for a file of known faults.
    pub(super) level: Level,
    /// Of any state of the fabric. With none and no hosts, it concerns every job.
    pub(super) ports: Vec<Port<'a>>,
    /// Besides those at its ports.
    pub(super) hosts: Vec<String>,
    /// Whether it is a check's finding, to which the known faults and the job have been applied.
    pub(super) is_judged: bool,
}

impl<'a> Notice<'a> {
    pub(super) fn new(
        kind: EventKind,
        code: Code,
        key: String,
        place: String,
        summary: String,
    ) -> Self {
        Self {
            kind,
            code,
            severity: code.usual_severity(),
            key,
            place,
            summary,
            level: Level::default(),
            ports: Vec::new(),
            hosts: Vec::new(),
            is_judged: false,
        }
    }

    /// About a cable whose link errors rise, which LinkDowned is one of. `what` follows its name.
    pub(super) fn of_bad_cable(kind: EventKind, port: Port<'a>, what: &str) -> Self {
        let (key, place) = (key_at(Code::ErrorsRising, port), cable(port));
        let summary = format!("{place} {what}");
        let notice = Self::new(kind, Code::ErrorsRising, key, place, summary);
        Self { ports: port.with_peer().collect(), ..notice }
    }

    /// Its own hosts, or else those on the switches that it is about.
    pub(super) fn hosts_affected(&self) -> Vec<String> {
        let mut names = BTreeSet::from_iter(self.hosts.iter().cloned());
        let ends = self.ports.iter().map(|port| port.node());
        names.extend(ends.clone().filter(|node| node.is_host()).map(host));
        if names.is_empty() {
            let beside = ends.flat_map(|switch| switch.peers()).map(Port::node);
            names.extend(beside.filter(|node| node.is_host()).map(host));
        }
        names.into_iter().collect()
    }

    pub(super) fn into_event(self, phase: Phase, hosts: Vec<String>, time: SystemTime) -> Event {
        let Self { kind, severity, key, place, summary, .. } = self;
        Event { time, kind, phase, severity, place, summary, hosts, key, lasted: None }
    }
}

pub(super) enum Item<'a> {
    Once(Notice<'a>),
    /// It may come again, with another level, for as long as the fault lasts.
    Start(Notice<'a>),
    End {
        kind: EventKind,
        key: String,
        summary: String,
    },
}

/// What one turn has shown, in order.
#[derive(Default)]
pub(super) struct Agenda<'a>(pub(super) Vec<Item<'a>>);

impl<'a> Agenda<'a> {
    pub(super) fn once(&mut self, notice: Notice<'a>) {
        self.0.push(Item::Once(notice));
    }

    pub(super) fn start(&mut self, notice: Notice<'a>) {
        self.0.push(Item::Start(notice));
    }

    /// Nothing comes of it unless the fault's start was told.
    pub(super) fn end(&mut self, kind: EventKind, key: &str, summary: impl Into<String>) {
        self.0.push(Item::End { kind, key: key.into(), summary: summary.into() });
    }
}
