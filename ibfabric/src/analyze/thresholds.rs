//! The values at which error counters are worth a warning.

use std::collections::BTreeMap;

use crate::model::{Count, Counter, Reading};

/// The value at which each counter is worth a warning.
///
/// The defaults are those of `ibcheckerrors`: 10 for the [link errors](Counter::is_link_error),
/// 100 for the other error counters, and none for QP1Dropped and PortXmitWait.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Thresholds(BTreeMap<Counter, u64>);

/// A counter that has reached its threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excess {
    /// The counter.
    pub counter: Counter,
    /// What it shows.
    pub value: u64,
    /// Whether it is stuck at its maximum, so that the true number may be higher.
    pub saturated: bool,
    /// Its threshold.
    pub threshold: u64,
}

impl Excess {
    /// `None` unless the count has reached the threshold.
    pub(super) fn of(counter: Counter, count: Count, threshold: u64) -> Option<Self> {
        let (value, saturated) = (count.value()?, count.is_saturated());
        // A saturated counter may hide any number, and zero is never worth a warning.
        if saturated || value >= threshold.max(1) {
            return Some(Self { counter, value, saturated, threshold });
        }
        None
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        let mut thresholds = BTreeMap::new();
        for counter in Counter::errors() {
            thresholds.insert(counter, if counter.is_link_error() { 10 } else { 100 });
        }
        // It is newer than `ibcheckerrors`.
        thresholds.remove(&Counter::Qp1Dropped);
        Self(thresholds)
    }
}

impl Thresholds {
    /// A counter's threshold, unless it is not judged.
    pub fn get(&self, counter: Counter) -> Option<u64> {
        self.0.get(&counter).copied()
    }

    /// Each counter that is judged, and its threshold.
    pub fn iter(&self) -> impl Iterator<Item = (Counter, u64)> + Clone + '_ {
        self.0.iter().map(|(&counter, &threshold)| (counter, threshold))
    }

    /// Warns of a counter at this value or above. Zero is never worth a warning, so 0 acts as 1.
    pub fn with(mut self, counter: Counter, threshold: u64) -> Self {
        self.0.insert(counter, threshold);
        self
    }

    /// Does not judge a counter.
    pub fn without(mut self, counter: Counter) -> Self {
        self.0.remove(&counter);
        self
    }

    /// The counters of a reading that have reached their thresholds. A saturated one is among them
    /// even if its threshold is above its maximum.
    pub fn exceeded<'a>(&'a self, reading: Reading<'a>) -> impl Iterator<Item = Excess> + 'a {
        self.iter().filter_map(move |(counter, threshold)| {
            Excess::of(counter, reading.count(counter), threshold)
        })
    }
}
