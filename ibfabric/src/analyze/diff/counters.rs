//! Errors that grew between the last sweeps of the two fabrics.

use super::side::Side;
use super::{Change, Diff, Unseen};
use crate::analyze::{PortRates, Rates};
use crate::model::{Counter, Growth, NoReading, Port, PortId};

pub(super) fn compare<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    let (old, new) = (after.other, after.own);
    let (Some(then), Some(now)) = (old.sweeps().last(), new.sweeps().last()) else { return };
    if now.time() == then.time() {
        return; // They are one sweep.
    }
    if now.time() < then.time() {
        // The simulator's clock runs ahead, so its sweeps are in no order.
        if !old.origin().simulated && !new.origin().simulated {
            diff.is_complete = false;
            diff.unseen.push(Unseen::sweeps_out_of_order());
        }
        return;
    }

    let all_rates = Rates::between(new, then, now);
    let (mut grown, mut saturated, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for port in new.ports() {
        // Plugging a cable in makes errors of itself.
        if !port.has_link() || !after.is_undisturbed(port) {
            continue;
        }
        match all_rates.get(port) {
            // Each run of the simulator starts its counters again, which is no sign of new errors.
            Ok(rates) if new.origin().simulated && was_cleared(&rates) => {}
            Ok(rates) if rates.errors().at_least() > 0 => grown.push(rates),
            Ok(rates) if rates.hides_link_errors() => saturated.push(port),
            Ok(_) => {}
            // What was never asked for, or was not read before either, is no loss.
            Err(NoReading::NotCollected) => {}
            Err(_) if then.get(port).is_err() => {}
            Err(_) => unread.push(port),
        }
    }

    // This brings the two ends of each cable together.
    grown.sort_by_key(|rates| cable_id(&rates.port()));
    saturated.sort_by_key(cable_id);
    unread.sort_by_key(cable_id);

    for ends in grown.chunk_by(|a, b| a.port().first_end() == b.port().first_end()) {
        diff.changes.push(Change::ErrorsGrew { ends: ends.to_vec() });
    }
    if !saturated.is_empty() {
        diff.unseen.push(Unseen::saturated_counters(saturated));
    }
    if !unread.is_empty() {
        diff.is_complete = false;
        diff.unseen.push(Unseen::unread_counters(unread));
    }
}

fn cable_id(port: &Port<'_>) -> PortId {
    port.first_end().id()
}

fn was_cleared(rates: &PortRates<'_>) -> bool {
    Counter::errors().any(|counter| matches!(rates.growth(counter), Growth::Cleared(_)))
}
