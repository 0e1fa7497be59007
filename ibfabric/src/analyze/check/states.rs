//! `link-not-active`: links that a subnet manager has not brought up, and ports without a LID.

use rustc_hash::FxHashSet;

use super::{Checker, Code, Coverage, Draft, managers};
use crate::analyze::wording::{cable, count, end};
use crate::{Node, Port, PortState};

pub(in crate::analyze) const ASK_THE_SM: &str = "If the next sweep does not mend it, look for \
    these ports in the subnet manager's log: a wrong M_Key, a list of allowed GUIDs, or no free \
    LID.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    if managers::is_missing(fabric) {
        return Coverage::Failed("no subnet manager is there to activate links".into());
    }
    // One subnet manager fails them all, so there is a finding for each state, not for each link.
    let mut reported = FxHashSet::default();
    for state in [PortState::Init, PortState::Armed] {
        let mut seen = Vec::new();
        for port in fabric.ports().filter(|port| port.state() == Some(state)) {
            if reported.insert(port.id()) {
                let ends = [port, port.peer().unwrap_or(port)];
                reported.extend(ends.iter().flat_map(|end| [end.id(), end.end_port().id()]));
                seen.extend(checker.unexplained(port, format!("{} is in {state}", cable(port))));
            }
        }
        let summary = match &seen[..] {
            [] => continue,
            [(_, line)] => line.clone(),
            _ => format!("{} are in {state}", count(seen.len(), "link")),
        };
        let draft = Draft::new(Code::LinkNotActive, summary).action(ASK_THE_SM);
        checker.add(match seen[..] {
            [(port, _)] => draft.cables([port]).evidence([addresses(port)]),
            _ => draft.observed(seen),
        });
    }

    let lacks_lid = |port: &Port| {
        let is_up = port.number() == 0 || port.has_link();
        is_up && port.lid().is_some_and(|lid| !lid.is_unicast()) && !reported.contains(&port.id())
    };
    let lidless = fabric.nodes().flat_map(Node::end_ports).filter(lacks_lid);
    let line = |port: Port| format!("{}: LID {}", cable(port), port.lid().unwrap_or_default());
    let seen: Vec<_> = lidless.filter_map(|port| checker.unexplained(port, line(port))).collect();
    let summary = match seen[..] {
        [] => None,
        [(port, _)] => Some(format!("{} has no LID", end(port))),
        _ => Some(format!("{} have no LID", count(seen.len(), "port"))),
    };
    match summary {
        Some(summary) => {
            checker.add(Draft::new(Code::LinkNotActive, summary).observed(seen).action(ASK_THE_SM))
        }
        None if !checker.has_attributes() => return Coverage::not_collected("port states were"),
        None => {}
    }
    Coverage::Whole
}

fn addresses(port: Port<'_>) -> String {
    let describe = |port: Port| {
        let state = port.state().map_or("unknown".into(), |state| state.to_string());
        format!("{port}: state {state}, LID {}", port.lid().unwrap_or_default())
    };
    [Some(port), port.peer()].into_iter().flatten().map(describe).collect::<Vec<_>>().join("; ")
}
