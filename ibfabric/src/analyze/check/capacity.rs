//! `table-capacity`: switches whose forwarding table cannot hold the LIDs in use.

use super::{Checker, Code, Coverage, Draft, lids};
use crate::analyze::wording::list;
use crate::model::count;

const FEWER_LIDS: &str = "Have the subnet manager assign LIDs afresh, from 1 up and with a lower \
    LMC, or replace the switch.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    if !fabric.was_discovered() && fabric.switches().all(|it| it.switch_info().is_none()) {
        return Coverage::not_collected("switch settings were");
    }
    let Some(top) = lids::in_use(fabric).iter().map(|range| range.last).max() else {
        return Coverage::NoData("no LID is in use".into());
    };

    let all = checker.list(2, move |members| {
        let switches = members.iter().map(|it| fabric.port(it.ports[0]).node().unique_name());
        let summary = heading(top, &Vec::from_iter(switches));
        Draft::new(Code::TableCapacity, summary).action(FEWER_LIDS).with_evidence(members)
    });
    let mut unread = 0;
    for switch in fabric.switches() {
        let (Some(info), Some(port)) = (switch.switch_info(), switch.port(0)) else {
            unread += switch.end_ports().filter(|&port| checker.is_in_scope(port)).count();
            continue;
        };
        // A switch without a linear table has another kind.
        if info.linear_cap() == 0 {
            continue;
        }
        // The table starts at LID 0.
        let highest = info.linear_cap() - 1;
        if highest < top {
            let line = format!("{} holds LIDs up to {highest}", switch.unique_name());
            let mut draft = Draft::new(Code::TableCapacity, heading(top, &[switch.unique_name()]));
            draft.observe(port, line);
            checker.add(draft.action(FEWER_LIDS).in_list(all));
        }
    }

    if unread > 0 {
        return Coverage::Partial(format!("{} not read", count(unread, "switch")));
    }
    Coverage::Whole
}

fn heading(top: u16, switches: &[String]) -> String {
    format!("LIDs up to {top} are in use, too many for the forwarding table of {}", list(switches))
}
