//! States and LIDs. A port that was recabled or replaced has those changes for that cause.

use ibmad::wire::{PhysState, PortState};

use super::groups::Groups;
use super::side::Side;
use super::{Change, Diff};
use crate::model::Port;

/// As much of a port's states as is compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LinkState {
    pub(super) logical: PortState,
    /// A port without link flickers between the other physical states.
    pub(super) is_disabled: bool,
}

impl LinkState {
    pub(super) fn of(port: Port<'_>) -> Option<Self> {
        let is_disabled = port.phys_state()? == PhysState::Disabled;
        Some(Self { logical: port.state()?, is_disabled })
    }
}

pub(super) fn compare<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    compare_states(after, diff);
    compare_lids(after, diff);
}

fn compare_states<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    let mut by_transition = Groups::new();
    for &port in &after.changed_ports {
        if !after.is_undisturbed(port) {
            continue;
        }
        for new in port.with_peer() {
            if let Some(old) = after.other_port(new)
                && is_other_state(old, new)
            {
                by_transition.add((LinkState::of(old), LinkState::of(new)), (old, new));
                break; // One end stands for the cable.
            }
        }
    }
    for pairs in by_transition.into_vec() {
        let (old, new) = pairs.into_iter().unzip();
        diff.changes.push(Change::StateChanged { old, new });
    }
}

fn is_other_state(old: Port<'_>, new: Port<'_>) -> bool {
    match (LinkState::of(old), LinkState::of(new)) {
        (Some(then), Some(now)) => then != now,
        _ => false,
    }
}

fn compare_lids<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    let (mut old_ports, mut new_ports) = (Vec::new(), Vec::new());
    for new in after.own.end_ports() {
        if let Some(old) = after.other_port(new)
            && !after.is_replaced(new.node())
            && has_other_lids(after, old, new)
        {
            old_ports.push(old);
            new_ports.push(new);
        }
    }
    if !old_ports.is_empty() {
        diff.changes.push(Change::LidChanged { old: old_ports, new: new_ports });
    }
}

fn has_other_lids(after: &Side<'_>, old: Port<'_>, new: Port<'_>) -> bool {
    // What was not recorded is no change.
    let (Some(then), Some(now)) = (old.lid(), new.lid()) else { return false };
    match (then.is_unicast(), now.is_unicast()) {
        (true, true) => then != now || has_other_lmc(old, new),
        // 0 and 65535 both mean that none is assigned.
        (false, false) => false,
        // A port loses its LID with its link, and gains one when it becomes Active.
        _ => !has_link_change(after, new),
    }
}

fn has_other_lmc(old: Port<'_>, new: Port<'_>) -> bool {
    match (old.lmc(), new.lmc()) {
        (Some(then), Some(now)) => then != now,
        _ => false,
    }
}

/// Whether any link that an end port stands for has another peer or state.
fn has_link_change(after: &Side<'_>, end_port: Port<'_>) -> bool {
    for new in end_port.node().ports() {
        if new.end_port() != end_port {
            continue;
        }
        let Some(old) = after.other_port(new) else { return true };
        if !after.has_same_peer(new) || is_other_state(old, new) {
            return true;
        }
    }
    false
}
