//! The layers that the counters on the route decide: errors and congestion.

use super::{Climber, Layer, Outcome, Step};
use crate::analyze::wording::list;
use crate::analyze::{Code, PortRates, Rates};
use crate::model::{Counter, Port, count};

pub(super) fn errors(climber: &Climber<'_>) -> Step {
    let layer = Layer::Errors;
    if let Some(fault) = climber.fault_along_route(layer, &[Code::ErrorsRising, Code::LossyPath]) {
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
    let ports = count(climber.route_ports.len(), "port");
    Step::new(layer, Outcome::Ok, format!("no new link errors on {ports}"))
}

pub(super) fn congestion(climber: &Climber<'_>) -> Step {
    let layer = Layer::Congestion;
    let summary = "ports on the route wait to send, or drop packets";
    if let Some(note) = climber.counter_note(layer, &[Code::Congestion], summary) {
        return note;
    }
    if let Some(unknown) = unread_counters(climber, layer) {
        return unknown;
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

/// A layer that cannot be judged, if some counters on the route were not read twice.
fn unread_counters(climber: &Climber<'_>, layer: Layer) -> Option<Step> {
    let all_rates = Rates::of(climber.fabric)?;
    let (mut ports, mut reasons) = (Vec::new(), Vec::new());
    for &id in &climber.route_ports {
        let port = climber.fabric.port(id);
        if let Err(reason) = all_rates.get(port) {
            ports.push(port);
            reasons.push(reason);
        }
    }
    let reason = reasons.first()?;
    Some(Step::new(layer, Outcome::Unknown, format!("no counters from {}: {reason}", list(ports))))
}

/// The ports on the route whose rates pass a test.
fn ports_where<'a>(climber: &Climber<'a>, test: fn(&PortRates<'a>) -> bool) -> Vec<Port<'a>> {
    let Some(all_rates) = Rates::of(climber.fabric) else { return Vec::new() };
    let mut ports = Vec::new();
    for &id in &climber.route_ports {
        if let Ok(rates) = all_rates.get(climber.fabric.port(id))
            && test(&rates)
        {
            ports.push(rates.port());
        }
    }
    ports
}
