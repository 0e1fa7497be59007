//! `link-not-active`: links that a subnet manager has not brought up, and ports without a LID.
//!
//! One subnet manager fails them all, so there is a finding for each state, not for each link.

use ibmad::wire::PortState;
use rustc_hash::FxHashSet;

use super::draft::Observation;
use super::{Checker, Code, Coverage, Draft, managers};
use crate::analyze::wording::{cable, end};
use crate::model::{Known, Port, PortId, count};

pub(in crate::analyze) const ASK_THE_SM: &str = "If the next sweep does not fix it, look for \
    these ports in the subnet manager's log: a wrong M_Key, a list of allowed GUIDs, or no free \
    LID.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    if managers::is_missing(checker.fabric) {
        return Coverage::Failed("no subnet manager is there to activate links".into());
    }

    let mut reported = FxHashSet::default();
    for state in [PortState::Init, PortState::Armed] {
        let all = checker.list(2, move |members| {
            let summary = format!("{} are in {state}", count(members.len(), "link"));
            Draft::new(Code::LinkNotActive, summary).action(ASK_THE_SM).with_summaries(members)
        });
        for link in links_in(checker, state, &mut reported) {
            checker.add(of_link(link).in_list(all));
        }
    }

    let ports = ports_without_lid(checker, &reported);
    if ports.is_empty() && !checker.has_states() {
        return Coverage::not_collected("port states were");
    }
    let all = checker.list(2, |members| {
        let summary = format!("{} have no LID", count(members.len(), "port"));
        Draft::new(Code::LinkNotActive, summary).action(ASK_THE_SM).with_evidence(members)
    });
    for Observation { port, line } in ports {
        let mut draft = Draft::new(Code::LinkNotActive, format!("{} has no LID", end(port)));
        draft.observe(port, line);
        checker.add(draft.action(ASK_THE_SM).in_list(all));
    }
    Coverage::Whole
}

/// One end of each link in a state, unless another finding accounts for it.
fn links_in<'a>(
    checker: &mut Checker<'a>,
    state: PortState,
    reported: &mut FxHashSet<PortId>,
) -> Vec<Observation<'a>> {
    let mut links = Vec::new();
    for port in checker.fabric.ports() {
        if port.state() != Some(state) || reported.contains(&port.id()) {
            continue;
        }
        // That its ends have no LID either is the same fault.
        for end in checker.shape.planes.all(port).into_iter().flat_map(Port::with_peer) {
            reported.insert(end.id());
            reported.insert(end.end_port().id());
        }
        let line = format!("{} is in {state}", cable(port));
        match checker.cause_of(port) {
            Some(cause) => cause.add_effect(port, line),
            None => links.push(Observation { port, line }),
        }
    }
    links
}

/// The end ports that are up and have no LID, unless another finding accounts for them.
fn ports_without_lid<'a>(
    checker: &mut Checker<'a>,
    reported: &FxHashSet<PortId>,
) -> Vec<Observation<'a>> {
    let mut ports = Vec::new();
    for port in checker.fabric.end_ports() {
        // A LID that was not read is not one that is missing.
        let Some(lid) = port.lid() else { continue };
        let is_up = port.number() == 0 || port.has_link();
        if lid.is_unicast() || !is_up || port.is_extra_plane() || reported.contains(&port.id()) {
            continue;
        }
        let line = format!("{}: LID {lid}", cable(port));
        match checker.cause_of(port) {
            Some(cause) => cause.add_effect(port, line),
            None => ports.push(Observation { port, line }),
        }
    }
    ports
}

fn of_link(Observation { port, line }: Observation<'_>) -> Draft {
    let mut draft = Draft::new(Code::LinkNotActive, line).action(ASK_THE_SM);
    draft.add_ports(port.with_peer());
    draft.add_evidence(port.with_peer().map(state_and_lid).collect::<Vec<_>>().join("; "));
    draft
}

fn state_and_lid(port: Port<'_>) -> String {
    let lid = Known(port.lid());
    match port.state() {
        Some(state) => format!("{port}: state {state}, LID {lid}"),
        None => format!("{port}: state unknown, LID {lid}"),
    }
}
