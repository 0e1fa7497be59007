//! `miscabled`: what differs from the cabling plan.

use std::sync::Arc;

use super::keys::{digest, place};
use super::lists::MANY;
use super::{CheckOptions, Checker, Code, Coverage, Draft, Finding};
use crate::analyze::Shape;
use crate::analyze::cabling::{Comparison, Kind, Step};
use crate::analyze::wording::list;
use crate::model::{Fabric, count};

const RECABLE: &str =
    "Recable it, or correct the plan. `ibfabric cabling --plan` lists all the work.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let Some(plan) = &checker.options.plan else { return Coverage::not_collected("a plan was") };
    let comparison = match Comparison::of(checker.shape, plan) {
        Ok(comparison) => comparison,
        Err(error) => return Coverage::Failed(error.to_string()),
    };
    report(checker, &comparison);
    let mut unchecked = Vec::from_iter(&comparison.unchecked);
    if let Some(job) = &checker.job {
        unchecked.retain(|step| step.ports.iter().any(|&port| job.uses(job.fabric.port(port))));
    }
    match &unchecked[..] {
        [] => Coverage::Whole,
        [only] => Coverage::Partial(only.message.clone()),
        [first, rest @ ..] => {
            Coverage::Partial(format!("{}; nor {} more", first.message, rest.len()))
        }
    }
}

/// The findings that this stage would give by itself.
pub(in crate::analyze) fn findings_of_plan(
    fabric: &Arc<Fabric>,
    shape: &Shape<'_>,
    comparison: &Comparison,
) -> Vec<Finding> {
    let options = CheckOptions::default();
    let mut checker = Checker::new(shape, &options);
    report(&mut checker, comparison);
    checker.end_stage("plan", "cabling plan", Coverage::Whole);
    checker.into_report(fabric).findings
}

fn report(checker: &mut Checker<'_>, comparison: &Comparison) {
    for steps in comparison.steps.chunk_by(|a, b| a.kind == b.kind) {
        let mut drafts = Vec::new();
        for step in steps {
            // A link that is slow or sick has its finding.
            let fabric = checker.fabric;
            let mut ports = step.ports.iter().map(|&id| fabric.port(id));
            if step.kind == Kind::WrongRate
                && let Some(port) = ports.find(|&port| checker.cause_of(port).is_some())
                && let Some(cause) = checker.cause_of(port)
            {
                cause.add_effect(port, &step.message);
            } else {
                drafts.push(of_step(fabric, step));
            }
        }
        let kind = steps[0].kind;
        let all = checker.list(MANY, move |members| {
            // A finding about the whole, such as a missing switch, may have given them its action.
            let mut whole = Draft::new(Code::Miscabled, summary(kind, members.len()));
            whole.action.clone_from(&members[0].action);
            whole.with_line_for_each(members)
        });
        for draft in drafts {
            checker.add(draft.in_list(all));
        }
    }
}

fn of_step(fabric: &Fabric, step: &Step) -> Draft {
    let mut draft = Draft::new(Code::Miscabled, &step.message).action(RECABLE);
    let place = match step.ports.iter().map(|&port| place(fabric.port(port))).min() {
        Some(place) => place,
        // Neither end is on the fabric, so the message has only the plan's own words.
        None => digest([step.message.as_str()]),
    };
    draft.subject = Some(format!("{}/{place}", step.kind.code()));
    draft.ports.clone_from(&step.ports);
    draft.more_hosts.clone_from(&step.absent_hosts);
    if !step.rows.is_empty() {
        draft.add_evidence(format!("see {}", list(&step.rows)));
    }
    draft
}

fn summary(kind: Kind, number: usize) -> String {
    let cables = count(number, "cable");
    match kind {
        Kind::Exchange => format!("{number} pairs of cables are exchanged"),
        Kind::Move => format!("{cables} have an end on the wrong port"),
        Kind::WrongDevice => format!("{cables} lead to other devices than planned"),
        Kind::Missing => format!("{cables} of the plan are missing"),
        Kind::WrongRate => format!("{cables} run at other rates than planned"),
        Kind::Unplanned => format!("{cables} are not in the plan"),
        Kind::Unchecked => format!("{cables} could not be checked"),
    }
}
