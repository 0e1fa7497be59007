//! A check in progress: the findings so far, and the ports that they account for.

use rustc_hash::FxHashMap;

use super::lists::List;
use super::report::CounterSymptom;
use super::{CHECKS, Check, CheckOptions, Coverage, Draft, Stage};
use crate::analyze::routes::RouteSummary;
use crate::analyze::{Job, Shape};
use crate::model::{Fabric, Port, PortId};

pub(super) struct Checker<'a> {
    pub(super) fabric: &'a Fabric,
    pub(super) shape: &'a Shape<'a>,
    pub(super) options: &'a CheckOptions,
    pub(super) job: Option<Job<'a>>,
    /// If that has only the links of its routes, the same with all that adaptive routing may use.
    pub(super) adaptive_job: Option<Job<'a>>,
    pub(super) routes: Option<RouteSummary>,
    pub(super) symptoms: Vec<CounterSymptom>,
    /// Those that have ended, so the one that is running has this list's length as its index.
    pub(super) stages: Vec<Stage>,
    /// The index of a stage that is partial for no other reason than the fabric's gaps.
    pub(super) partial_for_gaps: Option<usize>,
    pub(super) drafts: Vec<Draft>,
    pub(super) lists: Vec<List<'a>>,
    /// For a port, the index of the draft that accounts for its troubles.
    causes: FxHashMap<PortId, usize>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(shape: &'a Shape<'a>, options: &'a CheckOptions) -> Self {
        let baseline = options.baseline.as_deref();
        let mut job = options.hosts.as_ref().map(|hosts| Job::new(shape, hosts, baseline));
        let routed = options.hosts.as_ref().and_then(|it| Job::by_routes(shape, it, baseline));
        let adaptive_job = routed.and_then(|routed| job.replace(routed));
        Self {
            job,
            adaptive_job,
            routes: None,
            partial_for_gaps: None,
            lists: Vec::new(),
            fabric: shape.fabric,
            shape,
            options,
            symptoms: Vec::new(),
            stages: Vec::new(),
            drafts: Vec::new(),
            causes: FxHashMap::default(),
        }
    }

    /// Runs each stage that applies.
    pub(super) fn run_all(shape: &'a Shape<'a>, options: &'a CheckOptions) -> Self {
        let mut checker = Self::new(shape, options);
        for check in CHECKS {
            if (check.when)(&checker) {
                checker.run(check);
            }
        }
        checker
    }

    pub(super) fn run(&mut self, check: &Check) {
        let coverage = (check.run)(self);
        self.end_stage(check.code, check.name, coverage);
    }

    pub(super) fn end_stage(&mut self, code: &'static str, name: &'static str, coverage: Coverage) {
        self.stages.push(Stage { code, name, coverage, errors: 0, warnings: 0 });
    }

    /// Whether it matters that a port could not be read. Outside a job, it does not.
    pub(super) fn is_in_scope(&self, port: Port<'_>) -> bool {
        self.job.as_ref().is_none_or(|job| job.uses(port))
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
            draft.effects.append(&mut cause.evidence);
            draft.effects.append(&mut cause.effects);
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

    pub(super) fn has_states(&self) -> bool {
        self.fabric.was_discovered() || self.fabric.holdings().states
    }

    pub(super) fn is_ignored(&self, draft: &Draft) -> bool {
        self.options.ignored.contains(&draft.code)
    }
}
