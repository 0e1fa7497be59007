//! From a checker's drafts to its report: the job's part is picked out, known faults are told from
//! the rest, and lists are made.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Evidence;
use super::finding::Fault;
use super::job::JobView;
use super::keys::{key, list_key};
use super::lists::ListId;
use super::{Checker, Code, Coverage, Draft, Finding, Report, Severity, silence};
use crate::model::{Fabric, KnownFault, PortId};

const OFF_THE_ROUTES: &str =
    "no static route of the job passes here, but adaptive routing may send its traffic this way";

/// Drafts that become one finding if they are enough.
struct Batch<'k> {
    drafts: Vec<Draft>,
    faults: Vec<Fault>,
    known: Option<&'k KnownFault>,
}

impl Checker<'_> {
    pub(super) fn into_report(mut self, fabric: &Arc<Fabric>) -> Report {
        let job = self.job.as_ref().map(|job| JobView::new(job, self.shape));
        let adaptive_job = self.adaptive_job.as_ref().map(|job| JobView::new(job, self.shape));
        let accepted = self.options.accepted.as_ref();
        // The silent ports that are known, or no concern of the job.
        let mut excused: FxHashSet<PortId> = FxHashSet::default();

        let mut batches: Vec<Batch> = Vec::new();
        let mut open_lists: FxHashMap<(ListId, Option<_>, bool), usize> = FxHashMap::default();
        for mut draft in std::mem::take(&mut self.drafts) {
            if let Some(job) = &job {
                draft.affected = job.hosts_affected_by(&draft);
                if draft.affected.is_none() {
                    excused.extend(silent_ports(&draft));
                    if let Some(adaptive_job) = &adaptive_job {
                        draft.keep_as_remark(adaptive_job);
                    }
                }
                if draft.affected.is_none() {
                    continue;
                }
            }
            let key = key(&draft, fabric);
            let known = accepted.and_then(|it| it.judge(&key, &mut draft));

            let mut index = batches.len();
            if let Some(list) = draft.list.filter(|_| !self.options.is_itemized) {
                let reason = known.map(|known| (&known.note, known.until));
                index = *open_lists.entry((list, reason, draft.is_off_route)).or_insert(index);
            }
            if index == batches.len() {
                batches.push(Batch { drafts: Vec::new(), faults: Vec::new(), known });
            }
            let drain = job.as_ref().map(|job| job.hosts_to_drain_for(&draft)).unwrap_or_default();
            batches[index].faults.push(Fault::of(&draft, key, drain));
            batches[index].drafts.push(draft);
        }

        let mut findings = Vec::new();
        for batch in batches {
            self.add_findings(batch, fabric, &mut findings);
        }
        let mut stages = std::mem::take(&mut self.stages);
        for finding in &findings {
            // They are counted only now, as a later stage may supersede a finding.
            match finding.severity() {
                _ if finding.known.is_some() => excused.extend(silent_ports(&finding.draft)),
                Severity::Error => stages[finding.draft.stage].errors += 1,
                Severity::Warning => stages[finding.draft.stage].warnings += 1,
                _ => {}
            }
        }
        findings.sort_by_key(|it| Reverse((it.is_fault(), it.severity())));

        if !fabric.is_complete() && stages[0].code == "discovery" {
            let coverage = silence::coverage_of_gaps(&self, &excused);
            let is_excused = coverage == Coverage::Whole;
            stages[0].coverage = coverage;
            // The baseline's stage is partial for the same gaps.
            if is_excused && let Some(index) = self.partial_for_gaps {
                stages[index].coverage = Coverage::Whole;
            }
        }
        Report {
            fabric: fabric.clone(),
            findings,
            stages,
            job: job.map(|job| job.summary()),
            symptoms: self.symptoms,
            routes: self.routes,
            baseline: self.options.baseline.clone(),
            plan: self.options.plan.clone(),
            ignored: self.options.ignored.clone(),
        }
    }

    fn add_findings(&self, batch: Batch<'_>, fabric: &Arc<Fabric>, findings: &mut Vec<Finding>) {
        let Batch { drafts, faults, mut known } = batch;
        let list = drafts[0].list.filter(|_| !self.options.is_itemized);
        let Some(mut whole) = list.and_then(|list| self.join(list, &drafts)) else {
            for (draft, fault) in drafts.into_iter().zip(faults) {
                let key = fault.key.clone();
                findings.push(Finding::new(fabric.clone(), draft, key, vec![fault], known));
            }
            return;
        };

        if drafts[0].is_off_route {
            // The line that says so is enough once.
            whole.preface.retain(|evidence| evidence.line != OFF_THE_ROUTES);
            whole.mark_off_route();
        }
        let key = match &faults[..] {
            // Its members come and go, and it is no fault that could be known.
            _ if whole.subject.is_some() => key(&whole, fabric),
            [only] => only.key.clone(),
            _ => list_key(whole.code, faults.iter().map(|it| &*it.key)),
        };
        if known.is_none()
            && faults.len() > 1
            && let Some(accepted) = &self.options.accepted
        {
            known = accepted.judge(&key, &mut whole);
        }
        findings.push(Finding::new(fabric.clone(), whole, key, faults, known));
    }
}

impl Draft {
    /// A fault beside a job's routes is worth a remark, if it is on another of its shortest paths.
    fn keep_as_remark(&mut self, adaptive_job: &JobView<'_, '_>) {
        if self.is_fault() {
            self.affected = adaptive_job.hosts_affected_by(self);
            self.mark_off_route();
        }
    }

    fn mark_off_route(&mut self) {
        (self.is_off_route, self.severity) = (true, Severity::Info);
        self.preface.insert(0, Evidence { port: None, line: OFF_THE_ROUTES.into() });
    }
}

fn silent_ports(draft: &Draft) -> &[PortId] {
    if draft.code == Code::Unresponsive { &draft.ports } else { &[] }
}
