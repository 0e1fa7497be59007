//! How much a port's counters grew from one reading to the next.

use std::time::Duration;

use super::{Count, Counter, Form, Reading, Sweep};

/// How much a counter grew between two readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Growth {
    /// By this much.
    Exact(u64),
    /// By this much or more: it reached its maximum, or may have been cleared on the way.
    AtLeast(u64),
    /// It was at its maximum all along, so nobody knows.
    Saturated,
    /// Someone cleared it, and it has counted this much since.
    Cleared(u64),
    /// The device does not have it.
    Unsupported,
    /// One of the readings lacks it, or holds an impossible value.
    NotRead,
}

impl Growth {
    /// The growth, if it is known.
    pub fn exact(self) -> Option<u64> {
        if let Self::Exact(growth) = self { Some(growth) } else { None }
    }

    /// The growth that is certain. Zero does not mean that there was none.
    pub fn at_least(self) -> u64 {
        match self {
            Self::Exact(growth) | Self::AtLeast(growth) | Self::Cleared(growth) => growth,
            Self::Saturated | Self::Unsupported | Self::NotRead => 0,
        }
    }
}

/// Two readings of one port.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReadingPair<'a> {
    pub(crate) before: Reading<'a>,
    pub(crate) after: Reading<'a>,
    /// Tools clear the traffic counters together, and all the others together.
    traffic_fell: bool,
    others_fell: bool,
}

impl<'a> ReadingPair<'a> {
    pub(crate) fn new(before: Reading<'a>, after: Reading<'a>) -> Self {
        let mut pair = Self { before, after, traffic_fell: false, others_fell: false };
        for &counter in Counter::ALL {
            if !after.has_fallen(counter, &before) {
                continue;
            }
            if counter.is_traffic() {
                pair.traffic_fell = true;
            } else {
                pair.others_fell = true;
            }
        }
        pair
    }

    pub(crate) fn has_fallen(&self) -> bool {
        self.traffic_fell || self.others_fell
    }

    /// Zero if it is not known.
    pub(crate) fn interval(&self) -> Duration {
        if self.before.time == Sweep::UNDATED {
            return Duration::ZERO;
        }
        self.after.time.duration_since(self.before.time).unwrap_or_default()
    }

    pub(crate) fn growth(&self, counter: Counter) -> Growth {
        let form = self.after.form_to_compare(counter, &self.before);
        let growth = self.growth_in(counter, form);
        // The other form may have counted what this one missed, or could not hold.
        let other = match form {
            Form::Basic => self.growth_in(counter, Form::Extended),
            Form::Extended => self.growth_in(counter, Form::Basic),
        };
        if other.at_least() > growth.at_least() { other } else { growth }
    }

    /// The growth of one form. A device's two need not agree, so they are never compared.
    pub(crate) fn growth_in(&self, counter: Counter, form: Form) -> Growth {
        let after = self.after.count_in(counter, form);
        if after == Count::Unsupported {
            return Growth::Unsupported;
        }
        let before = self.before.count_in(counter, form);
        let (Some(then), Some(now)) = (before.value(), after.value()) else {
            return Growth::NotRead;
        };
        if now < then {
            return Growth::Cleared(now);
        }
        if before.is_saturated() {
            return Growth::Saturated;
        }
        // A busy counter that was cleared with its group may since have passed its old value.
        let group_fell = if counter.is_traffic() { self.traffic_fell } else { self.others_fell };
        if after.is_saturated() || (group_fell && then > 0) {
            return Growth::AtLeast(now - then);
        }
        Growth::Exact(now - then)
    }

    /// A growth divided by the interval in seconds, unless no time has passed.
    pub(crate) fn per_second(&self, growth: u64) -> Option<f64> {
        let seconds = self.interval().as_secs_f64();
        if seconds > 0.0 { Some(growth as f64 / seconds) } else { None }
    }
}
