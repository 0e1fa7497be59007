//! `table-capacity`: switches whose forwarding table cannot hold the LIDs in use.

use super::draft::Observation;
use super::{Checker, Code, Coverage, Draft, lids};
use crate::analyze::wording::list;
use crate::model::count;

const FEWER_LIDS: &str = "Have the subnet manager assign LIDs afresh, from 1 up and with a lower \
    LMC, or replace the switch.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    if !checker.has_attributes() {
        return Coverage::not_collected("switch settings were");
    }
    let Some(top) = lids::in_use(fabric).iter().map(|range| range.last).max() else {
        return Coverage::NoData("no LID is in use".into());
    };

    let mut too_small = Vec::new();
    let mut unread = 0;
    for switch in fabric.switches() {
        let (Some(info), Some(port)) = (switch.switch_info(), switch.port(0)) else {
            unread += 1;
            continue;
        };
        // A switch without a linear table has another kind.
        if info.linear_cap() == 0 {
            continue;
        }
        // The table starts at LID 0.
        let highest = info.linear_cap() - 1;
        if highest < top {
            let line = format!("{switch} holds LIDs up to {highest}");
            too_small.push(Observation { port, line });
        }
    }

    if !too_small.is_empty() {
        let names = list(too_small.iter().map(|seen| seen.port.node()));
        let summary =
            format!("LIDs up to {top} are in use, too many for the forwarding table of {names}");
        let mut draft = Draft::new(Code::TableCapacity, summary).action(FEWER_LIDS);
        draft.observe_all(too_small);
        checker.add(draft);
    }
    if unread > 0 {
        return Coverage::Partial(format!("{} not read", count(unread, "switch")));
    }
    Coverage::Whole
}
