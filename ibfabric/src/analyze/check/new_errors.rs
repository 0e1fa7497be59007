//! `errors-rising`: cables whose link errors grew between the last two sweeps.

use std::collections::BTreeMap;

use super::counters::{Tally, a_minute, describe_growth, lack};
use super::draft::Observation;
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::{cable, end};
use crate::analyze::{PortRates, Rates};
use crate::model::{Counter, Level, PortId};

pub(in crate::analyze) const RESEAT: &str =
    "Reseat the cable at both ends, and replace it if the errors go on.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let Some(all_rates) = Rates::of(checker.fabric) else {
        return Coverage::not_collected("two sweeps of the counters were");
    };

    let mut by_cable: BTreeMap<PortId, Vec<Observation>> = BTreeMap::new();
    let mut tally = Tally::default();
    for (port, rates) in all_rates.ports() {
        if !port.has_link() {
            continue; // That is for the stage `down-ports`.
        }
        if checker.is_in_scope(port) {
            let readings = all_rates.sweeps().map(|sweep| sweep.get(port));
            tally.count(port, readings.into_iter().rev().find_map(lack));
        }
        let Ok(rates) = rates else { continue };
        let Some(growth) = describe_growth(&rates, Counter::link_errors()) else { continue };

        let line = format!("{}: {growth}", end(port));
        if let Some(cause) = checker.cause_of(port)
            && accounts_for(cause.code, &rates)
        {
            cause.add_effect(port, line);
            add_to_level(cause, &rates);
        } else {
            let first_plane = checker.shape.planes.all(port.first_end())[0];
            by_cable.entry(first_plane.id()).or_default().push(Observation { port, line });
        }
    }

    for ends in by_cable.into_values() {
        let port = ends[0].port;
        let summary = format!("{} is gaining errors", cable(port));
        let mut draft = Draft::new(Code::ErrorsRising, summary).action(RESEAT);
        for rates in ends.iter().filter_map(|end| all_rates.get(end.port).ok()) {
            add_to_level(&mut draft, &rates);
        }
        draft.observe_all(ends);
        checker.supersede(draft, port);
    }
    tally.coverage()
}

fn add_to_level(draft: &mut Draft, rates: &PortRates<'_>) {
    draft.level.add(Level::ERRORS_A_MINUTE, a_minute(rates, rates.link_errors()));
    // To accept a few symbol errors is not to accept as many losses of the link.
    draft.level.add(Level::DOWNS_A_MINUTE, a_minute(rates, rates.growth(Counter::LinkDowned)));
}

/// Whether an earlier finding about a port accounts for its new link errors.
fn accounts_for(cause: Code, rates: &PortRates<'_>) -> bool {
    if cause != Code::LossyPath {
        return true;
    }
    // Damaged packets may be the lost requests themselves. Other errors are graver than those.
    for counter in Counter::link_errors() {
        if counter != Counter::RcvErrors && rates.growth(counter).at_least() > 0 {
            return false;
        }
    }
    true
}
