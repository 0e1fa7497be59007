//! What the stages of the physical layer share, and what they add to other stages' findings.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Reach;
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::physical::evidence::{self, Fact};
use crate::analyze::wording::list_all;
use crate::model::{Facts, Physical, Port, Unavailable, count};

/// The findings for which someone walks to a cable.
const ABOUT_CABLES: [Code; 16] = [
    Code::Unresponsive,
    Code::LossyPath,
    Code::LinkNotActive,
    Code::LinkDegraded,
    Code::ErrorsRising,
    Code::ErrorsOld,
    Code::CounterSaturated,
    Code::Changed,
    Code::WrongRail,
    Code::MissingAdapter,
    Code::MissingPlane,
    Code::StrayCable,
    Code::Miscabled,
    Code::LinkDown,
    Code::HighBer,
    Code::ModuleAlarm,
];
/// A finding about more is about a switch or the fabric, and the facts of each would bury it.
const MOST_CABLES: usize = 4;

/// Whether a stage is listed: it was asked for, now or when the fabric was saved, or another
/// tool's file has something for it.
pub(super) fn is_wanted<K, V>(checker: &Checker<'_>, facts: fn(&Physical) -> &Facts<K, V>) -> bool {
    let Some(physical) = &checker.fabric.sections.physical else { return checker.options.physical };
    let is_asked_for = checker.options.physical || physical.time.is_some();
    is_asked_for || !facts(physical).is_empty()
}

/// The finding for which a fault of a port's cable is more evidence. One that drains no host will
/// not do, or a second fault would undo a drain.
pub(super) fn earlier_fault<'a>(
    checker: &'a mut Checker<'_>,
    port: Port<'_>,
) -> Option<&'a mut Draft> {
    checker.cause_of(port).filter(|cause| cause.reach != Reach::PortsBlameless)
}

/// Adds each cable's serial number, BER and last reason to go down to the findings about it.
pub(super) fn add_facts_of_cables(checker: &mut Checker<'_>) {
    let (fabric, thresholds) = (checker.fabric, &checker.options.thresholds);
    if fabric.sections.physical.is_none() {
        return;
    }
    for draft in &mut checker.drafts {
        if !draft.is_fault() || !ABOUT_CABLES.contains(&draft.code) {
            continue;
        }
        let cables =
            BTreeSet::from_iter(draft.ports.iter().map(|&id| fabric.port(id).first_end().id()));
        if cables.len() > MOST_CABLES {
            continue;
        }
        for cable in cables {
            for Fact { port, line } in evidence::of_cable(fabric.port(cable), thresholds) {
                if !has_line(draft, &line) {
                    draft.add_effect(port, line);
                }
            }
        }
    }
}

fn has_line(draft: &Draft, line: &str) -> bool {
    draft.evidence.iter().chain(&draft.effects).any(|evidence| evidence.line == line)
}

/// How many devices or ports a stage could judge, and why not the others.
pub(super) struct Census {
    noun: &'static str,
    /// Whether the options name the physical layer, so that a file must have it.
    is_asked_for: bool,
    total: usize,
    /// By reason, those that cannot be judged for no failure.
    excused: BTreeMap<String, usize>,
    unread: usize,
    first_unread: Option<(String, Unavailable)>,
}

impl Census {
    pub(super) fn of(noun: &'static str, checker: &Checker<'_>) -> Self {
        Self {
            noun,
            is_asked_for: checker.options.physical,
            total: 0,
            excused: BTreeMap::new(),
            unread: 0,
            first_unread: None,
        }
    }

    pub(super) fn judged(&mut self) {
        self.total += 1;
    }

    pub(super) fn excuse(&mut self, reason: impl ToString) {
        self.total += 1;
        *self.excused.entry(reason.to_string()).or_default() += 1;
    }

    pub(super) fn lacks(&mut self, name: impl FnOnce() -> String, why: Unavailable) {
        let is_missed = why == Unavailable::NotCollected && self.is_asked_for;
        if !why.is_unread() && !is_missed {
            return self.excuse(why);
        }
        self.total += 1;
        self.unread += 1;
        self.first_unread.get_or_insert_with(|| (name(), why));
    }

    pub(super) fn coverage(self, checker: &Checker<'_>) -> Coverage {
        let Self { noun, total, excused, unread, first_unread, .. } = self;
        let Some(physical) = &checker.fabric.sections.physical else {
            return Coverage::Failed("the physical layer was not collected".into());
        };
        if let Some(flaw) = &physical.flaw
            && first_unread.as_ref().is_some_and(|(_, why)| why.is_unread())
        {
            return Coverage::Partial(flaw.clone());
        }
        let all = count(total, noun);
        match first_unread {
            Some((_, why)) if unread == total => return Coverage::Failed(why.to_string()),
            Some((first, why)) => {
                return Coverage::Partial(format!(
                    "{unread} of {all} not read, such as {first}: {why}"
                ));
            }
            None if excused.is_empty() => return Coverage::Whole,
            None => {}
        }
        if excused.values().sum::<usize>() == total {
            return Coverage::NoData(Vec::from_iter(excused.into_keys()).join("; "));
        }
        let numbers = excused.iter().map(|(reason, number)| format!("{number} ({reason})"));
        Coverage::AllBut(format!("of {all}, all but {}", list_all(numbers)))
    }
}
