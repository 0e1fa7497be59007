//! `errors-old`, `counter-saturated`, `congestion`, and packets refused: what the counters show
//! that does not prove a cable to be failing now. Each kind is one finding, with a list of ports.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::counters::{Tally, describe_growth};
use super::draft::Observation;
use super::report::CounterSymptom;
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::{Excess, PortRates, Rates, Thresholds};
use crate::model::{Counter, CounterClass, Port, Reading, count};

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(sweep) = fabric.sweeps().last() else {
        return Coverage::not_collected("counters were");
    };

    let mut by_code: BTreeMap<Code, Vec<Observation>> = BTreeMap::new();
    let mut tally = Tally::default();
    for (port, reading) in sweep.ports(fabric) {
        tally.count(port, &reading);
        let Ok(reading) = reading else { continue };

        for (code, text) in symptoms(&checker.options.thresholds, reading, rates_of(port)) {
            let line = format!("{port}: {text}");
            checker.symptoms.push(CounterSymptom { port: port.id(), code, line: line.clone() });
            if let Some(cause) = checker.cause_of(port) {
                cause.add_evidence_on(port, line);
                continue;
            }
            // These findings list many cables, so each line says where its own leads.
            let line = match port.peer() {
                Some(peer) => format!("{port} (to {peer}): {text}"),
                None => line,
            };
            by_code.entry(code).or_default().push(Observation { port, line });
        }
    }

    for (code, mut seen) in by_code {
        if code == Code::Congestion {
            seen.sort_by_cached_key(|seen| Reverse(Congestion::on(seen.port)));
        }
        let mut draft = Draft::new(code, summary(code, seen.len())).action(action_for(code));
        draft.observe_all(seen);
        checker.add(draft);
    }
    tally.coverage()
}

/// A port's rates, if the last two sweeps both read it.
fn rates_of(port: Port<'_>) -> Option<PortRates<'_>> {
    Rates::of(port.fabric())?.get(port).ok()
}

/// A text for each counter that is high or stuck, one for refusals, and one for all congestion.
fn symptoms(
    thresholds: &Thresholds,
    reading: Reading<'_>,
    rates: Option<PortRates<'_>>,
) -> Vec<(Code, String)> {
    let mut symptoms = Vec::new();
    let mut congestion = Vec::new();

    // These grow for another reason than the port's own cable or its partitions.
    let drops = Counter::of_class(CounterClass::Drop).chain(Counter::of_class(CounterClass::Wait));
    if let Some(rates) = &rates
        && let Some(growth) = describe_growth(rates, drops)
    {
        congestion.push(growth);
    }

    for Excess { counter, value, saturated, .. } in thresholds.exceeded(reading) {
        if saturated {
            symptoms.push((Code::CounterSaturated, format!("{counter} is stuck at {value}")));
        } else if matches!(counter, Counter::XmitDiscards | Counter::XmitWait) {
            // A busy port has these on the best of cables, so they are no warning.
            congestion.push(format!("{counter} is {value}"));
        } else if let Some(rates) = &rates
            && rates.growth(counter).at_least() > 0
        {
            symptoms.push((Code::ErrorsOld, format!("{counter} has reached {value}")));
        } else {
            symptoms.push((Code::ErrorsOld, format!("{counter} is {value}")));
        }
    }

    if let Some(rates) = &rates
        && let Some(growth) = describe_growth(rates, Counter::of_class(CounterClass::Refusal))
    {
        symptoms.push((Code::Partition, growth));
    }
    if !congestion.is_empty() {
        symptoms.push((Code::Congestion, congestion.join("; ")));
    }
    symptoms
}

/// How congested a port was between the sweeps. Any loss is worse than any wait.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Congestion {
    discards: u64,
    wait: u64,
}

impl Congestion {
    fn on(port: Port<'_>) -> Option<Self> {
        let rates = rates_of(port)?;
        Some(Self {
            discards: rates.growth(Counter::XmitDiscards).at_least(),
            wait: rates.growth(Counter::XmitWait).at_least(),
        })
    }
}

fn summary(code: Code, lines: usize) -> String {
    let (counters, ports) = (count(lines, "error counter"), count(lines, "port"));
    match code {
        Code::ErrorsOld => format!("{counters} over the threshold"),
        Code::CounterSaturated => {
            format!("{counters} stuck at the maximum, where new errors cannot be seen")
        }
        Code::Partition => format!("{ports} refused packets for their P_Key"),
        _ => format!("{ports} had to wait to send, or dropped packets"),
    }
}

/// What to do about a [`CounterSymptom`] with this code.
pub(in crate::analyze) fn action_for(code: Code) -> &'static str {
    match code {
        Code::ErrorsOld => {
            "Reboots and recabling leave such counts. Clear them with \
             `ibfabric counters NODE --clear --keep-traffic`, and see whether they come back."
        }
        Code::CounterSaturated => {
            "Run `ibfabric counters NODE --clear --keep-traffic`, and check again."
        }
        Code::Partition => {
            "Something sends in a partition that the port is not in. Compare the hosts' P_Keys \
             with the subnet manager's partition file."
        }
        _ => {
            "This does not point to their own cables. If jobs are slow, watch these ports with \
             `ibfabric counters --interval 1`, and look beyond them for a slow receiver."
        }
    }
}
