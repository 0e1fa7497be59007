//! The values at which error counters are worth a warning.

use std::collections::BTreeMap;

use super::BerThreshold;
use crate::error::{Error, Result};
use crate::model::{Count, Counter, Reading};

/// The value at which each counter is worth a warning.
///
/// The defaults are those of `ibcheckerrors`: 10 for the [link errors](Counter::is_link_error),
/// 100 for the other error counters, and none for QP1Dropped and PortXmitWait.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Thresholds(Values);

#[derive(Clone, Debug, PartialEq)]
struct Values {
    counters: BTreeMap<Counter, u64>,
    /// Those that take the place of the published ones.
    ber: BTreeMap<BerThreshold, f64>,
}

/// None of its numbers is NaN.
impl Eq for Values {}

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
        Self(Values { counters: thresholds, ber: BTreeMap::new() })
    }
}

impl Thresholds {
    /// A counter's threshold, unless it is not judged.
    pub fn get(&self, counter: Counter) -> Option<u64> {
        self.0.counters.get(&counter).copied()
    }

    /// Each counter that is judged, and its threshold.
    pub fn iter(&self) -> impl Iterator<Item = (Counter, u64)> + Clone + '_ {
        self.0.counters.iter().map(|(&counter, &threshold)| (counter, threshold))
    }

    /// Warns of a counter at this value or above. Zero is never worth a warning, so 0 acts as 1.
    pub fn with(mut self, counter: Counter, threshold: u64) -> Self {
        self.0.counters.insert(counter, threshold);
        self
    }

    /// Does not judge a counter.
    pub fn without(mut self, counter: Counter) -> Self {
        self.0.counters.remove(&counter);
        self
    }

    /// A threshold for bit error rates, if it was [changed](Self::with_ber).
    pub fn ber(&self, which: BerThreshold) -> Option<f64> {
        self.0.ber.get(&which).copied()
    }

    /// Each of those that was changed.
    pub fn bers(&self) -> impl Iterator<Item = (BerThreshold, f64)> + Clone + '_ {
        self.0.ber.iter().map(|(&which, &value)| (which, value))
    }

    /// Changes a threshold for bit error rates. A limit then holds for links of every speed. It
    /// fails for a value that cannot be one.
    pub fn with_ber(mut self, which: BerThreshold, value: f64) -> Result<Self> {
        if let Some(expected) = which.refuses(value) {
            return Err(Error::Invalid(format!("{which} must be {expected}")));
        }
        self.0.ber.insert(which, value);
        Ok(self)
    }

    /// The counters of a reading that have reached their thresholds. A saturated one is among them
    /// even if its threshold is above its maximum.
    pub fn exceeded<'a>(&'a self, reading: Reading<'a>) -> impl Iterator<Item = Excess> + 'a {
        self.iter().filter_map(move |(counter, threshold)| {
            Excess::of(counter, reading.count(counter), threshold)
        })
    }
}
