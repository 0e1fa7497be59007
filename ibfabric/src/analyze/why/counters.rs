//! The layers that the counters on the shortest paths decide: errors and congestion.

use super::climber::OFF_THE_ROUTE;
use super::physical::with_bit_errors;
use super::{Climber, Layer, Outcome, Step};
use crate::analyze::check::{DISCARDS_ACTION, action_for};
use crate::analyze::wording::list;
use crate::analyze::{Code, PortRates, Rates};
use crate::model::{Counter, Growth, NoReading, Port, Reading, count};

pub(super) fn errors(climber: &Climber<'_>) -> Step {
    with_bit_errors(climber, link_errors(climber))
}

fn link_errors(climber: &Climber<'_>) -> Step {
    let layer = Layer::Errors;
    if let Some(fault) = climber.fault_along_paths(layer, &[Code::ErrorsRising, Code::LossyPath]) {
        return fault;
    }
    if let Some(unknown) = unread_counters(climber, layer) {
        return unknown;
    }

    // A counter at its maximum shows nothing new, so it rules nothing out.
    let saturated = ports_where(climber, PortRates::hides_link_errors);
    if !saturated.is_empty() {
        let summary = format!("new link errors cannot be seen on {}", list(saturated));
        return match climber.counter_note(layer, &[Code::CounterSaturated], &summary) {
            Some(note) => Step { outcome: Outcome::Unknown, ..note },
            None => Step::new(layer, Outcome::Unknown, summary),
        };
    }

    let old = [Code::ErrorsOld, Code::CounterSaturated];
    let summary = "no new link errors were seen, but some counters are high";
    if let Some(note) = climber.counter_note(layer, &old, summary) {
        return note;
    }
    let ports = count(climber.path_ports.len(), "port");
    Step::new(layer, Outcome::Ok, format!("no new link errors on {ports}"))
}

pub(super) fn congestion(climber: &Climber<'_>) -> Step {
    let layer = Layer::Congestion;
    // The slowest hop has the cause, if a degraded link is what holds the packets up.
    let dropping = ports_where(climber, |rates| rates.growth(Counter::XmitDiscards).at_least() > 0);
    if !dropping.is_empty() && climber.fault_along_paths(layer, &[Code::LinkDegraded]).is_none() {
        return of_discards(climber, &dropping);
    }
    let summary = "ports on the route wait to send, or drop packets";
    if let Some(note) = climber.counter_note(layer, &[Code::Congestion], summary) {
        return note;
    }
    if let Some(unknown) = unread_counters(climber, layer) {
        return unknown;
    }

    let stuck = ports_where(climber, |it| it.growth(Counter::XmitDiscards) == Growth::Saturated);
    if !stuck.is_empty() {
        let summary =
            format!("new discards cannot be seen on {}, where the count is stuck", list(stuck));
        return Step::new(layer, Outcome::Note, summary).action(action_for(Code::CounterSaturated));
    }
    // PortXmitWait is optional, and its 32 bits fill within minutes of congestion.
    let blind = ports_where(climber, |rates| rates.growth(Counter::XmitWait).exact().is_none());
    if !blind.is_empty() {
        let ports = list(blind);
        let summary =
            format!("no packet was dropped, but PortXmitWait is stuck or missing on {ports}");
        return Step::new(layer, Outcome::Note, summary);
    }
    Step::new(layer, Outcome::Ok, "no port had to wait")
}

fn of_discards(climber: &Climber<'_>, ports: &[Port<'_>]) -> Step {
    let summary = format!("packets are being dropped on {}", list(ports));
    let mut step = Step::new(Layer::Congestion, Outcome::Broken, summary).action(DISCARDS_ACTION);
    if ports.iter().all(|port| !climber.route_ports.contains(&port.id())) {
        step.evidence.push(OFF_THE_ROUTE.into());
    }
    for symptom in &climber.report.symptoms {
        if symptom.code == Code::Congestion && ports.iter().any(|it| it.id() == symptom.port) {
            step.evidence.push(symptom.line.clone());
        }
    }
    step
}

/// A layer that cannot be judged, if some counters on the paths were not read twice.
fn unread_counters(climber: &Climber<'_>, layer: Layer) -> Option<Step> {
    let all_rates = Rates::of(climber.fabric)?;
    let (mut ports, mut reasons) = (Vec::new(), Vec::new());
    for &id in &climber.path_ports {
        let port = climber.fabric.port(id);
        let lack = match all_rates.get(port) {
            Ok(rates) => {
                rates.readings().iter().find_map(Reading::basic_failure).map(NoReading::Failed)
            }
            Err(reason) => Some(reason),
        };
        if let Some(reason) = lack {
            ports.push(port);
            reasons.push(reason);
        }
    }
    let reason = reasons.first()?;
    Some(Step::new(layer, Outcome::Unknown, format!("no counters from {}: {reason}", list(ports))))
}

/// The ports on the paths whose rates pass a test.
fn ports_where<'a>(climber: &Climber<'a>, test: fn(&PortRates<'a>) -> bool) -> Vec<Port<'a>> {
    let Some(all_rates) = Rates::of(climber.fabric) else { return Vec::new() };
    let mut ports = Vec::new();
    for &id in &climber.path_ports {
        if let Ok(rates) = all_rates.get(climber.fabric.port(id))
            && test(&rates)
        {
            ports.push(rates.port());
        }
    }
    ports
}
