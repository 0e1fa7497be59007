//! What the stages that read counters share.

use super::Coverage;
use crate::analyze::PortRates;
use crate::model::{Count, Counter, Growth, NoReading, Port, Reading};

/// Those of the counters that grew, if any did, such as `SymbolErrorCounter +12 in 1.0 s`.
pub(in crate::analyze) fn describe_growth(
    rates: &PortRates<'_>,
    counters: impl Iterator<Item = Counter>,
) -> Option<String> {
    let mut grown = Vec::new();
    for counter in counters {
        let growth = rates.growth(counter).at_least();
        if growth > 0 {
            grown.push(format!("{counter} +{growth}"));
        }
    }
    if grown.is_empty() {
        return None;
    }
    Some(match rates.seconds() {
        Some(seconds) => format!("{} in {seconds:.1} s", grown.join(", ")),
        None => format!("{} between two readings", grown.join(", ")),
    })
}

/// A counter's growth as so many in a minute, rounded up.
pub(in crate::analyze) fn a_minute(rates: &PortRates<'_>, growth: Growth) -> u64 {
    (rates.spread(growth.at_least()).unwrap_or(0.0) * 60.0).ceil() as u64
}

/// How many ports a stage met, and how many of them were not read.
#[derive(Default)]
pub(super) struct Tally<'a> {
    total: usize,
    missed: usize,
    first_missed: Option<(Port<'a>, String)>,
}

impl<'a> Tally<'a> {
    /// Counts a port, with the reason if it could not be judged in full.
    pub(super) fn count(&mut self, port: Port<'a>, lack: Option<String>) {
        self.total += 1;
        if let Some(reason) = lack {
            self.missed += 1;
            self.first_missed.get_or_insert((port, reason));
        }
    }

    pub(super) fn coverage(self) -> Coverage {
        let Self { total, missed, first_missed } = self;
        let Some((first, reason)) = first_missed else { return Coverage::Whole };
        if missed == total {
            return Coverage::Failed(reason);
        }
        Coverage::Partial(format!("{missed} of {total} ports not read, such as {first}: {reason}"))
    }
}

/// Why a port's errors are not all known, if they are not.
pub(super) fn lack(reading: Result<Reading<'_>, NoReading>) -> Option<String> {
    let reading = match reading {
        Ok(reading) => reading,
        Err(reason) => return Some(reason.to_string()),
    };
    if let Some(failure) = reading.basic_failure() {
        return Some(format!("its 16-bit counters did not come: {failure}"));
    }
    for counter in Counter::link_errors() {
        match reading.count(counter) {
            Count::Impossible => return Some(format!("its {counter} is impossible")),
            Count::NotRead => return Some(format!("its {counter} has no value")),
            _ => {}
        }
    }
    None
}
