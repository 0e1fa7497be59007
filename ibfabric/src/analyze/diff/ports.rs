//! States, LIDs and counters. A port that was recabled or replaced has those changes for that cause.

use super::nodes::grouped;
use super::side::Side;
use super::{Change, Diff, Unseen};
use crate::{Counter, Growth, NoReading, Node, PhysState, Port, PortRates, PortState, Rates};

pub(super) fn compare<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    states(after, diff);
    lids(after, diff);
    counters(after, diff);
}

/// A port, and the other end of its cable.
fn ends(port: Port<'_>) -> impl Iterator<Item = Port<'_>> {
    [port].into_iter().chain(port.peer())
}

/// Whether a port has kept its cable, or has none in either fabric, and no end of it is new.
fn is_settled(after: &Side<'_>, port: Port<'_>) -> bool {
    after.is_kept(port) && !ends(port).any(|end| after.is_replaced(end.node()))
}

/// A port's logical state, and whether it is disabled. A port without link flickers between the
/// other physical states.
pub(super) fn state(port: Port<'_>) -> Option<(PortState, bool)> {
    Some((port.state()?, port.phys_state()? == PhysState::Disabled))
}

fn has_other_state(after: &Side<'_>, new: Port<'_>) -> bool {
    after.port(new).and_then(state).zip(state(new)).is_some_and(|(then, now)| then != now)
}

fn states<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    let settled = after.touched.iter().filter(|&&port| is_settled(after, port));
    let changed = settled.filter_map(|&port| ends(port).find(|&it| has_other_state(after, it)));
    let pairs = changed.filter_map(|new| Some((after.port(new)?, new)));
    for pairs in grouped(pairs, |&(old, new)| (state(old), state(new))) {
        let (old, new) = pairs.into_iter().unzip();
        diff.changes.push(Change::StateChanged { old, new });
    }
}

fn lids<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    // A port loses its LID with its link, and gains one when it becomes Active.
    let has_cause = |end: Port| {
        let mut ports = end.node().ports().filter(|port| port.end_port() == end);
        ports.any(|port| !after.is_kept(port) || has_other_state(after, port))
    };
    let has_changed = |&(old, new): &(Port, Port)| match (old.lids(), new.lids()) {
        (Some(_), Some(_)) => {
            old.lid() != new.lid() || old.lmc().zip(new.lmc()).is_some_and(|(a, b)| a != b)
        }
        (None, None) => false,
        _ => old.lid().is_some() && new.lid().is_some() && !has_cause(new),
    };
    let ends = after.own.nodes().filter(|&node| !after.is_replaced(node)).flat_map(Node::end_ports);
    let pairs = ends.filter_map(|new| Some((after.port(new)?, new)));
    let (old, new): (Vec<_>, _) = pairs.filter(has_changed).unzip();
    if !old.is_empty() {
        diff.changes.push(Change::LidChanged { old, new });
    }
}

fn counters<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    let sweeps = after.other.sweeps().last().zip(after.own.sweeps().last());
    let Some((then, now)) = sweeps else { return };
    if now.time() <= then.time() {
        // The simulator's clock runs ahead, so its sweeps are in no order.
        let is_simulated = after.own.origin().simulated || after.other.origin().simulated;
        if now.time() < then.time() && !is_simulated {
            diff.is_complete = false;
            diff.unseen.push(Unseen::earlier());
        }
        return;
    }
    let rates = Rates::between(after.own, then, now);
    let (mut grown, mut unread, mut stuck) = (vec![], vec![], vec![]);
    // Each run of the simulator starts its counters again, which is no sign of new errors.
    let is_rerun = |rates: &PortRates| {
        after.own.origin().simulated
            && Counter::errors().any(|it| matches!(rates.growth(it), Growth::Cleared(_)))
    };
    for port in after.own.ports().filter(|port| port.has_link()) {
        let list = match rates.get(port) {
            Ok(rates) if is_rerun(&rates) => continue,
            Ok(rates) if rates.errors().at_least() > 0 => &mut grown,
            Ok(rates) if rates.hides_link_errors() => &mut stuck,
            Err(reason) if reason != NoReading::NotCollected && then.get(port).is_ok() => {
                &mut unread
            }
            _ => continue,
        };
        list.extend(is_settled(after, port).then_some(port));
    }
    for list in [&mut grown, &mut unread, &mut stuck] {
        list.sort_by_key(|port| port.first_end().id());
    }

    for ends in grown.chunk_by(|a, b| a.first_end() == b.first_end()) {
        let ends = ends.iter().filter_map(|&end| rates.get(end).ok()).collect();
        diff.changes.push(Change::ErrorsGrew { ends });
    }
    if !stuck.is_empty() {
        diff.unseen.push(Unseen::stuck(stuck));
    }
    if !unread.is_empty() {
        diff.is_complete = false;
        diff.unseen.push(Unseen::counters(unread));
    }
}
