//! A check in progress: the findings so far, and the ports that they account for.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::report::CounterSymptom;
use super::{Check, CheckOptions, Draft, Finding, Report, Severity, Stage};
use crate::analyze::Shape;
use crate::model::{Fabric, Port, PortId};

pub(super) struct Checker<'a> {
    pub(super) fabric: &'a Fabric,
    pub(super) shape: &'a Shape<'a>,
    pub(super) options: &'a CheckOptions,
    pub(super) symptoms: Vec<CounterSymptom>,
    /// Those that have ended, so the one that is running has this list's length as its index.
    stages: Vec<Stage>,
    pub(super) drafts: Vec<Draft>,
    /// For a port, the index of the draft that accounts for its troubles.
    causes: FxHashMap<PortId, usize>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(shape: &'a Shape<'a>, options: &'a CheckOptions) -> Self {
        Self {
            fabric: shape.fabric,
            shape,
            options,
            symptoms: Vec::new(),
            stages: Vec::new(),
            drafts: Vec::new(),
            causes: FxHashMap::default(),
        }
    }

    pub(super) fn run(&mut self, check: &Check) {
        let coverage = (check.run)(self);
        let Check { code, name, .. } = *check;
        self.stages.push(Stage { code, name, coverage, errors: 0, warnings: 0 });
    }

    pub(super) fn into_report(self, fabric: Arc<Fabric>) -> Report {
        let Self { mut stages, drafts, symptoms, .. } = self;
        let mut findings = Vec::new();
        for draft in drafts {
            // They are counted only now, as a later stage may supersede a finding.
            match draft.severity {
                Severity::Error => stages[draft.stage].errors += 1,
                Severity::Warning => stages[draft.stage].warnings += 1,
                Severity::Info => {}
            }
            findings.push(Finding::new(fabric.clone(), draft));
        }
        findings.sort_by_key(|finding| Reverse(finding.severity()));
        Report { fabric, findings, stages, symptoms }
    }

    /// Adds a finding that accounts for nothing else.
    pub(super) fn add(&mut self, draft: Draft) {
        self.explain(draft, []);
    }

    /// Adds a finding that also accounts for what later stages see on these ports' cables.
    pub(super) fn explain<'p>(&mut self, draft: Draft, ports: impl IntoIterator<Item = Port<'p>>) {
        // An ignored finding accounts for nothing, or it would take other faults with it.
        if self.is_ignored(&draft) {
            return;
        }
        let (fabric, planes) = (self.fabric, &self.shape.planes);
        let all_planes = ports.into_iter().flat_map(|port| planes.all(fabric.port(port.id())));
        for end in all_planes.flat_map(Port::with_peer) {
            // The first cause stays: the earlier stages look for the deeper faults.
            self.causes.entry(end.id()).or_insert(self.drafts.len());
        }
        self.drafts.push(Draft { stage: self.stages.len(), ..draft });
    }

    /// The same for one cable, in place of a finding about that cable, whose evidence it takes.
    pub(super) fn supersede(&mut self, mut draft: Draft, port: Port<'_>) {
        if self.is_ignored(&draft) {
            return;
        }
        let stage = self.stages.len();
        // A finding about a whole switch accounts for its ports without naming them, and stays.
        if let Some(cause) = self.cause_of(port)
            && cause.ports.contains(&port.id())
        {
            draft.evidence.append(&mut cause.evidence);
            *cause = Draft { stage, ..draft };
        } else {
            self.explain(draft, [port]);
        }
    }

    /// The finding that accounts for a port. What a stage sees on the port is evidence for that,
    /// and no finding of its own.
    pub(super) fn cause_of(&mut self, port: Port<'_>) -> Option<&mut Draft> {
        let &index = self.causes.get(&port.id())?;
        Some(&mut self.drafts[index])
    }

    /// Whether the fabric was asked, and not read from a topology file.
    pub(super) fn has_attributes(&self) -> bool {
        self.fabric.nodes().any(|node| node.info().is_some())
    }

    pub(super) fn is_ignored(&self, draft: &Draft) -> bool {
        self.options.ignored.contains(&draft.code)
    }
}
