//! What the two stages that read counters share.

use super::Coverage;
use crate::analyze::PortRates;
use crate::model::{Counter, NoReading, Port};

/// Those of the counters that grew, if any did, such as `SymbolErrorCounter +12 in 1.0 s`.
pub(super) fn describe_growth(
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
    Some(format!("{} in {:.1} s", grown.join(", "), rates.interval().as_secs_f64()))
}

/// How many ports a stage met, and how many of them were not read.
#[derive(Default)]
pub(super) struct Tally<'a> {
    total: usize,
    missed: usize,
    first_missed: Option<(Port<'a>, NoReading)>,
}

impl<'a> Tally<'a> {
    pub(super) fn count<T>(&mut self, port: Port<'a>, read: &Result<T, NoReading>) {
        self.total += 1;
        if let Err(reason) = *read {
            self.missed += 1;
            self.first_missed.get_or_insert((port, reason));
        }
    }

    pub(super) fn coverage(self) -> Coverage {
        let Self { total, missed, first_missed } = self;
        let Some((first, reason)) = first_missed else { return Coverage::Whole };
        if missed == total {
            return Coverage::Failed(reason.to_string());
        }
        Coverage::Partial(format!("{missed} of {total} ports not read, such as {first}: {reason}"))
    }
}
