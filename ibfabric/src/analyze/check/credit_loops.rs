//! `credit-loop`: one finding, however many cycles there are, as one routing engine made them all.

use super::draft::Reach;
use super::{Checker, Code, Draft, Severity};
use crate::analyze::Shape;
use crate::analyze::routes::{Channel, Credit};
use crate::analyze::wording::{end, list};
use crate::model::{Port, count};

const CURE_A_TREE: &str = "Route with an engine that keeps to up and down, such as updn or ftree, \
    and list the top switches in its root_guid_file. If one is set already, see in the subnet \
    manager's log whether it fell back to minhop.";
const CURE_A_MESH: &str = "Route with updn and a root_guid_file, or with an engine that separates \
    routes by VL, such as lash, dfsssp, nue or torus-2QoS, with QoS enabled. If one is set already, \
    see in the subnet manager's log whether it fell back to minhop.";
const UNLESS_SEPARATED: &str =
    "Under lash, dfsssp, nue or torus-2QoS a cycle is expected, and it takes the SLs to judge it.";

pub(super) fn report(checker: &mut Checker<'_>, credit: &Credit) {
    let cure = if checker.shape.is_tree() { CURE_A_TREE } else { CURE_A_MESH };
    let (mut draft, cycle) = match credit {
        Credit::Proved { cycle } => {
            let cables = count(cycle.len(), "cable");
            let summary = format!("the routes on a cycle of {cables} can deadlock");
            (Draft::new(Code::CreditLoop, summary).figure("proved", 1).action(cure), cycle)
        }
        Credit::Suspected { cycle, reason } => {
            let summary = format!(
                "the routes on a cycle of {} can deadlock if they share a VL, which is not known: \
                 {reason}",
                count(cycle.len(), "cable")
            );
            let draft = Draft::new(Code::CreditLoop, summary).severity(Severity::Warning);
            (draft.figure("proved", 0).action(format!("{cure} {UNLESS_SEPARATED}")), cycle)
        }
        _ => return,
    };

    let turns = list_of_turns(checker.shape, cycle);
    if !turns.is_empty() {
        draft.summary += &format!(". They go down and up again at {turns}");
    }
    for channel in cycle {
        let exit = checker.fabric.port(channel.exit);
        draft.observe(exit, describe(exit, channel));
    }
    // A deadlock holds up the links behind it, and so spreads.
    checker.add(draft.subject("").reach(Reach::Everybody));
}

fn describe(exit: Port<'_>, channel: &Channel) -> String {
    let fabric = exit.fabric();
    let mut line = format!("{exit} -> {}", exit.peer().unwrap_or(exit));
    if let Some(lane) = channel.lane {
        line += &format!(" on VL {lane}");
    }
    if let Some(route) = channel.route
        && let Some(to) = fabric.ports_by_lid(route.lid).next()
    {
        line += &format!(", from {} to {}", end(fabric.port(route.source)), end(to));
    }
    line
}

/// The switches of a tree at which the cycle stops descending. Without those there could be none.
fn list_of_turns(shape: &Shape<'_>, cycle: &[Channel]) -> String {
    if !shape.is_tree() {
        return String::new();
    }
    let switch = |index: usize| shape.fabric.port(cycle[index % cycle.len()].exit).node();
    let mut turns = Vec::new();
    for index in 0..cycle.len() {
        let [before, here, after] = [0, 1, 2].map(|step| shape.level_of(switch(index + step)));
        if before > here && after > here {
            turns.push(switch(index + 1).unique_name());
        }
    }
    list(turns)
}
