//! What the physical layer adds to the layer of errors, if it was read.

use std::collections::BTreeMap;

use super::{Climber, Layer, Outcome, Step};
use crate::analyze::physical::ber::Judged;
use crate::analyze::physical::evidence;
use crate::analyze::wording::list;
use crate::analyze::{Code, Thresholds};
use crate::model::{Port, Unavailable, count};

/// The layer, given what the counters make of it.
pub(super) fn with_bit_errors(climber: &Climber<'_>, mut step: Step) -> Step {
    if step.outcome == Outcome::Broken || !climber.fabric.has_own_physical_layer() {
        return step;
    }

    let thresholds = Thresholds::default();
    let (mut judged, mut high) = (0, Vec::new());
    let mut unread: Vec<(Port, Unavailable)> = Vec::new();
    let mut excused: BTreeMap<String, Vec<Port>> = BTreeMap::new();
    let ports = climber.path_ports.iter().map(|&id| climber.fabric.port(id));
    for port in ports.filter(|port| port.has_physical_layer()) {
        match port.bit_errors().map(|errors| Judged::new(port, errors, &thresholds)) {
            Ok(errors) if errors.high_rate().is_some() => {
                high.extend(evidence::error_rates(port, &errors));
            }
            Ok(errors) => match errors.excuse() {
                Some(reason) => excused.entry(reason.into()).or_default().push(port),
                None => judged += 1,
            },
            Err(why) if why.is_unread() => unread.push((port, why)),
            Err(why) => excused.entry(why.to_string()).or_default().push(port),
        }
    }

    // Errors matter more than what may lead to them.
    for code in [Code::HighBer, Code::ModuleAlarm] {
        if let Some(mut fault) = climber.fault_along_paths(Layer::Errors, &[code]) {
            high.retain(|line| !fault.evidence.contains(line));
            fault.evidence.append(&mut high);
            return fault;
        }
    }

    if let Some(&(_, why)) = unread.first() {
        step.outcome = Outcome::Unknown;
        step.summary += &format!("; no BER from {}: {why}", list(unread.iter().map(|it| it.0)));
    } else if !high.is_empty() {
        // Another finding has it as evidence, such as that of a degraded link.
        step.outcome = if step.outcome == Outcome::Ok { Outcome::Note } else { step.outcome };
        step.summary += "; but the BER is high";
    } else if judged == 0 {
        step.summary += "; no BER could be judged";
    } else {
        step.summary += &format!("; no high BER on {}", count(judged, "port"));
    }
    step.evidence.append(&mut high);
    for (reason, ports) in excused {
        step.evidence.push(format!("the BER of {} is not judged: {reason}", list(ports)));
    }
    step
}
