//! `duplicate-lid`: ports whose LIDs overlap. With an LMC, each port has a range of them.

use super::{Checker, Code, Coverage, Draft, keys};
use crate::analyze::wording::{end, list, located};
use crate::model::{Fabric, Port};

const SWEEP_AGAIN: &str = "Have the subnet manager sweep the fabric again. If the LID is still \
    shared, look for a second subnet manager, or a bad guid2lid file.";

/// The LIDs of an end port.
pub(super) struct LidRange<'a> {
    port: Port<'a>,
    first: u16,
    pub(super) last: u16,
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let mut ranges = in_use(checker.fabric);
    if ranges.is_empty() {
        return Coverage::NoData("no LID is in use".into());
    }
    ranges.sort_by_key(|range| (range.first, range.port.id()));

    let mut rest = &ranges[..];
    while !rest.is_empty() {
        let (overlapping, later) = rest.split_at(count_overlapping(rest));
        if has_several_owners(overlapping) {
            checker.add(of_shared_lid(overlapping));
        }
        rest = later;
    }
    Coverage::Whole
}

/// The LIDs that packets can be sent to, in the fabric's order.
pub(super) fn in_use(fabric: &Fabric) -> Vec<LidRange<'_>> {
    let mut ranges = Vec::new();
    for port in fabric.end_ports() {
        if port.uses_its_lid()
            && let Some(lids) = port.lids()
        {
            ranges.push(LidRange { port, first: *lids.start(), last: *lids.end() });
        }
    }
    ranges
}

/// How many of some sorted ranges, from the first on, are joined by overlaps.
fn count_overlapping(ranges: &[LidRange<'_>]) -> usize {
    let mut last = ranges[0].last;
    for (index, range) in ranges.iter().enumerate() {
        if range.first > last {
            return index;
        }
        last = last.max(range.last);
    }
    ranges.len()
}

fn has_several_owners(ranges: &[LidRange<'_>]) -> bool {
    match ranges[0].port.guid() {
        // Ports with one GUID are the planes of one port, or `duplicate-guid`.
        Some(guid) => ranges.iter().any(|range| range.port.guid() != Some(guid)),
        None => ranges.len() > 1,
    }
}

fn of_shared_lid(ranges: &[LidRange<'_>]) -> Draft {
    let names = list(ranges.iter().map(|range| end(range.port)));
    // The second range starts within the first, so that LID is surely shared.
    let summary = format!("{names} share LID {}", ranges[1].first);
    let mut draft = Draft::new(Code::DuplicateLid, summary).action(SWEEP_AGAIN);
    // The next subnet manager may have them share another LID.
    draft.subject = ranges.iter().map(|range| keys::place(range.port)).min();
    draft.level.set("ports", ranges.len() as u64);
    for &LidRange { port, first, .. } in ranges {
        let lmc = port.lmc().unwrap_or(0);
        draft.observe(port, format!("{}: LID {first}, LMC {lmc}", located(port)));
    }
    draft
}
