//! `errors-rising`, `congestion`, `errors-old`, `counter-saturated`, and packets refused.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::{cable, count};
use crate::{Counter, Excess, NoReading, Port, PortRates, Rates, Reading, Thresholds};

const CONGESTION: [Counter; 2] = [Counter::XmitDiscards, Counter::XmitWait];
/// Packets that a port refuses, nearly always for their P_Key.
const REFUSALS: [Counter; 2] = [Counter::XmitConstraintErrors, Counter::RcvConstraintErrors];

/// The counters that grow for another reason than the port's own cable or its partitions.
fn drops() -> impl Iterator<Item = Counter> {
    let is_drop = |counter: &Counter| !counter.is_link_error() && !REFUSALS.contains(counter);
    Counter::errors().filter(is_drop).chain([Counter::XmitWait])
}

pub(super) fn check_new(checker: &mut Checker<'_>) -> Coverage {
    let Some(rates) = Rates::of(checker.fabric) else {
        return Coverage::not_collected("two sweeps of the counters were");
    };
    let (mut rising, mut tally) = (BTreeMap::<_, Vec<_>>::new(), Tally::default());
    for (port, rates) in rates.ports().filter_map(|record| tally.take(record)) {
        let link_errors = || Counter::errors().filter(|counter| counter.is_link_error());
        let Some(growth) = growth(&rates, link_errors()) else { continue };
        // Damaged packets may be the lost requests themselves. Other errors are graver than those.
        let is_graver = checker.cause(port) == Some(Code::LossyPath)
            && link_errors().any(|it| it != Counter::RcvErrors && rates.growth(it).at_least() > 0);
        let line = format!("{port}: {growth}");
        if is_graver || checker.unexplained(port, line.clone()).is_some() {
            rising.entry(port.first_end().id()).or_default().push((port, line));
        }
    }
    for seen in rising.into_values() {
        let port = seen[0].0;
        let draft = Draft::new(Code::ErrorsRising, format!("{} is gaining errors", cable(port)))
            .observed(seen)
            .action("Reseat the cable at both ends, and replace it if the errors go on.");
        checker.supersede(draft, port);
    }
    tally.coverage()
}

/// Those of the counters that grew, if any did.
fn growth(rates: &PortRates<'_>, counters: impl Iterator<Item = Counter>) -> Option<String> {
    let grown = counters.map(|it| (it, rates.growth(it).at_least())).filter(|&(_, by)| by > 0);
    let grown: Vec<_> = grown.map(|(counter, by)| format!("{counter} +{by}")).collect();
    let seconds = rates.interval().as_secs_f64();
    (!grown.is_empty()).then(|| format!("{} in {seconds:.1} s", grown.join(", ")))
}

pub(super) fn check_old(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(sweep) = fabric.sweeps().last() else {
        return Coverage::not_collected("counters were");
    };
    let (mut seen, mut tally) = (BTreeMap::<_, Vec<_>>::new(), Tally::default());
    for (port, reading) in sweep.ports(fabric).filter_map(|record| tally.take(record)) {
        let rates = Rates::of(fabric).and_then(|rates| rates.get(port).ok());
        let badness = rates.map(|it| CONGESTION.map(|counter| it.growth(counter).at_least()));
        for (code, sign) in signs(&checker.options.thresholds, reading, rates) {
            let line = format!("{port}: {sign}");
            checker.signs.push((port.id(), code, line.clone()));
            if checker.unexplained(port, line).is_some() {
                let peer = port.peer().map_or(String::new(), |peer| format!(" (to {peer})"));
                seen.entry(code).or_default().push((
                    badness,
                    port,
                    format!("{port}{peer}: {sign}"),
                ));
            }
        }
    }
    for (code, mut seen) in seen {
        let counters = count(seen.len(), "error counter");
        let summary = match code {
            Code::ErrorsOld => format!("{counters} over the threshold"),
            Code::CounterSaturated => {
                format!("{counters} stuck at the maximum, where new errors cannot be seen")
            }
            Code::Partition => {
                format!("{} refused packets for their P_Key", count(seen.len(), "port"))
            }
            _ => {
                seen.sort_by_key(|&(badness, ..)| Reverse(badness));
                format!("{} had to wait to send, or dropped packets", count(seen.len(), "port"))
            }
        };
        let seen = seen.into_iter().map(|(_, port, line)| (port, line));
        checker.add(Draft::new(code, summary).observed(seen).action(action_for(code)));
    }
    tally.coverage()
}

/// A line for each counter that is high or stuck, and one for all signs of congestion.
fn signs(
    thresholds: &Thresholds,
    reading: Reading<'_>,
    rates: Option<PortRates<'_>>,
) -> Vec<(Code, String)> {
    let mut signs = Vec::new();
    let mut congestion = Vec::from_iter(rates.and_then(|rates| growth(&rates, drops())));
    for Excess { counter, value, saturated, .. } in thresholds.exceeded(reading) {
        match rates.map_or(0, |rates| rates.growth(counter).at_least()) {
            _ if saturated => {
                signs.push((Code::CounterSaturated, format!("{counter} is stuck at {value}")))
            }
            _ if CONGESTION.contains(&counter) => congestion.push(format!("{counter} is {value}")),
            0 => signs.push((Code::ErrorsOld, format!("{counter} is {value}"))),
            _ => signs.push((Code::ErrorsOld, format!("{counter} has reached {value}"))),
        }
    }
    let refusals = rates.and_then(|rates| growth(&rates, REFUSALS.into_iter()));
    signs.extend(refusals.map(|growth| (Code::Partition, growth)));
    signs.extend((!congestion.is_empty()).then(|| (Code::Congestion, congestion.join("; "))));
    signs
}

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

/// How many ports a stage met, and how many of them were not read.
#[derive(Default)]
struct Tally<'a> {
    total: usize,
    missed: usize,
    first_missed: Option<(Port<'a>, NoReading)>,
}

impl<'a> Tally<'a> {
    /// Counts a port, and passes it on if it was read.
    fn take<T>(&mut self, (port, read): (Port<'a>, Result<T, NoReading>)) -> Option<(Port<'a>, T)> {
        self.total += 1;
        if let Err(reason) = read {
            self.missed += 1;
            self.first_missed.get_or_insert((port, reason));
        }
        Some((port, read.ok()?))
    }

    fn coverage(self) -> Coverage {
        let Self { total, missed, first_missed } = self;
        match first_missed {
            None => Coverage::Whole,
            Some((_, reason)) if missed == total => Coverage::Failed(reason.to_string()),
            Some((first, reason)) => Coverage::Partial(format!(
                "{missed} of {total} ports not read, such as {first}: {reason}"
            )),
        }
    }
}
