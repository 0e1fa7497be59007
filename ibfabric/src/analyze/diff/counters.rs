//! Errors that grew between the last sweeps of the two fabrics.

use super::side::Side;
use super::{Change, Diff, Unseen};
use crate::analyze::{PortRates, Rates};
use crate::model::{Counter, Growth, NoReading, Port, PortId, Sweep};

pub(super) fn compare<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    let (old, new) = (after.other, after.own);
    let (Some(then), Some(now)) = (old.sweeps().last(), new.sweeps().last()) else { return };
    // A file that has no date is taken to be as old or as new as it was given.
    let are_dated = now.time() != Sweep::UNDATED && then.time() != Sweep::UNDATED;
    if are_dated && now.time() == then.time() && now == then {
        return; // They are one sweep.
    }
    if are_dated && now.time() < then.time() {
        // The simulator's clock runs ahead, so its sweeps are in no order.
        if !old.origin().simulated && !new.origin().simulated {
            diff.is_complete = false;
            diff.unseen.push(Unseen::sweeps_out_of_order());
        }
        return;
    }

    let all_rates = Rates::in_order(new, then, now);
    let mut found = Found::default();
    for port in new.ports() {
        // A cable that was moved, or whose device was replaced, makes errors by being plugged in.
        if port.has_link() && after.is_undisturbed(port) {
            found.add_steady(port, all_rates);
        } else if let Some(old) = after.other_port(port)
            && (old.peer().is_none() || port.peer().is_none())
            && !after.is_replaced(port.node())
        {
            found.add_intermittent(port, old.has_link(), all_rates);
        }
    }
    found.report(diff);
}

#[derive(Default)]
struct Found<'a> {
    grown: Vec<PortRates<'a>>,
    saturated: Vec<Port<'a>>,
    unread_now: Vec<Port<'a>>,
    unread_before: Vec<Port<'a>>,
}

impl<'a> Found<'a> {
    /// For a port that has the same link on both sides.
    fn add_steady(&mut self, port: Port<'a>, all_rates: Rates<'a>) {
        let [then, now] = all_rates.sweeps();
        if let Ok(rates) = all_rates.get(port) {
            if was_restarted(&rates) {
                return;
            }
            if rates.errors().at_least() > 0 {
                self.grown.push(rates);
                return;
            }
            if rates.hides_link_errors() {
                self.saturated.push(port);
            }
        }
        if was_not_answered(now, port) {
            self.unread_now.push(port);
        } else if was_not_answered(then, port) {
            self.unread_before.push(port);
        }
    }

    /// For a port that led nowhere, or does now. Its link errors tell a failing cable from one that was
    /// pulled, and show a link that came up and went down again in between.
    fn add_intermittent(&mut self, port: Port<'a>, had_link: bool, all_rates: Rates<'a>) {
        let [then, now] = all_rates.sweeps();
        let Ok(rates) = all_rates.get(port) else {
            // What it has counted may all be new.
            if port.has_link() && then.get(port).is_err() && shows_link_errors(now, port) {
                self.unread_before.push(port);
            }
            return;
        };
        // A link that is lost has gone down once, and its own change says so.
        let downs = rates.growth(Counter::LinkDowned).at_least();
        let expected = if had_link { downs.min(1) } else { 0 };
        if rates.link_errors().at_least() > expected && !was_restarted(&rates) {
            self.grown.push(rates);
        }
    }

    fn report(mut self, diff: &mut Diff<'a>) {
        // This brings the two ends of each cable together.
        self.grown.sort_by_key(|rates| cable_id(&rates.port()));
        for ports in [&mut self.saturated, &mut self.unread_now, &mut self.unread_before] {
            ports.sort_by_key(cable_id);
        }

        for ends in self.grown.chunk_by(|a, b| a.port().first_end() == b.port().first_end()) {
            diff.changes.push(Change::ErrorsGrew { ends: ends.to_vec() });
        }
        if !self.saturated.is_empty() {
            diff.unseen.push(Unseen::saturated_counters(self.saturated));
        }
        if !self.unread_now.is_empty() {
            diff.is_complete = false;
            diff.unseen.push(Unseen::unread_counters(self.unread_now));
        }
        if !self.unread_before.is_empty() {
            diff.is_complete = false;
            diff.unseen.push(Unseen::counters_unread_before(self.unread_before));
        }
    }
}

/// What was never asked for is no loss.
fn was_not_answered(sweep: &Sweep, port: Port<'_>) -> bool {
    match sweep.get(port) {
        Ok(reading) => reading.basic_failure().is_some(),
        Err(reason) => reason != NoReading::NotCollected,
    }
}

fn shows_link_errors(sweep: &Sweep, port: Port<'_>) -> bool {
    sweep.get(port).is_ok_and(|reading| reading.link_errors().next().is_some())
}

fn cable_id(port: &Port<'_>) -> PortId {
    port.first_end().id()
}

/// Each run of the simulator starts its counters again, which is no sign of new errors.
fn was_restarted(rates: &PortRates<'_>) -> bool {
    rates.port().fabric().origin().simulated
        && Counter::errors().any(|counter| matches!(rates.growth(counter), Growth::Cleared(_)))
}
