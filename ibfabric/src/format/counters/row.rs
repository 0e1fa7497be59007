//! What one row says of its port, in whichever format it is shown.

use std::time::SystemTime;

use crate::analyze::PortRates;
use crate::model::{Count, Counter, Growth, NoReading, Port, Reading, Sweep};

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) port: Port<'a>,
    pub(super) content: Content<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Values(Reading<'a>),
    Rates(PortRates<'a>),
    Missing(NoReading),
}

/// What a row says of one counter: its value or its growth, and what qualifies that.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) number: Option<u64>,
    pub(super) mark: Option<Mark>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Saturated,
    Unsupported,
    Cleared,
    AtLeast,
}

impl Mark {
    pub(super) const OF_VALUES: &[Self] = &[Self::Saturated, Self::Unsupported];
    pub(super) const OF_RATES: &[Self] =
        &[Self::Saturated, Self::Unsupported, Self::Cleared, Self::AtLeast];

    /// Its name in CSV and JSON.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Saturated => "saturated",
            Self::Unsupported => "unsupported",
            Self::Cleared => "cleared",
            Self::AtLeast => "at_least",
        }
    }
}

/// A number that CSV and JSON give for each port's rates.
pub(super) struct Figure {
    pub(super) name: &'static str,
    value: fn(&PortRates<'_>) -> Option<f64>,
}

pub(super) const FIGURES: &[Figure] = &[
    Figure { name: "seconds", value: |rates| rates.seconds() },
    Figure { name: "xmit_bytes_per_second", value: |rates| rates.xmit_bytes_per_second() },
    Figure { name: "rcv_bytes_per_second", value: |rates| rates.rcv_bytes_per_second() },
    Figure { name: "xmit_utilization", value: |rates| rates.xmit_utilization() },
    Figure { name: "rcv_utilization", value: |rates| rates.rcv_utilization() },
    Figure { name: "xmit_packets_per_second", value: |it| it.per_second(Counter::XmitPackets) },
    Figure { name: "rcv_packets_per_second", value: |it| it.per_second(Counter::RcvPackets) },
    Figure { name: "xmit_wait_per_second", value: |it| it.per_second(Counter::XmitWait) },
    Figure { name: "errors_per_minute", value: |rates| rates.errors_per_minute() },
];

impl Row<'_> {
    /// Why it has no content, or why that lacks something that the sweep asked for.
    pub(super) fn unread(&self) -> Option<NoReading> {
        match &self.content {
            Content::Values(reading) => why_partial(reading),
            Content::Rates(rates) => rates.readings().iter().find_map(why_partial),
            Content::Missing(reason) => Some(*reason),
        }
    }

    /// Whether the port answered a sweep that did not ask for the reasons for drops.
    #[cfg(any(test, feature = "cli"))]
    pub(super) fn lacks_details(&self) -> bool {
        match &self.content {
            Content::Values(reading) => reading.details.is_none(),
            Content::Rates(rates) => {
                let [before, after] = rates.readings();
                before.details.is_none() || after.details.is_none()
            }
            Content::Missing(_) => false,
        }
    }

    /// When the port last answered.
    pub(super) fn time(&self) -> Option<String> {
        match &self.content {
            Content::Values(reading) => timestamp(reading.time()),
            Content::Rates(rates) => timestamp(rates.readings()[1].time()),
            Content::Missing(_) => None,
        }
    }

    /// The names of the error counters whose number is no plain count or growth.
    pub(super) fn inexact_errors(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for counter in Counter::errors() {
            let is_marked = !matches!(self.cell(counter).mark, None | Some(Mark::Unsupported));
            if is_marked || self.is_impossible(counter) {
                names.push(counter.name());
            }
        }
        names
    }

    /// Whether a reading held an impossible value for a counter. Its cell then has the other form.
    pub(super) fn is_impossible(&self, counter: Counter) -> bool {
        match &self.content {
            Content::Values(reading) => reading.is_impossible(counter),
            Content::Rates(rates) => rates.readings().iter().any(|it| it.is_impossible(counter)),
            Content::Missing(_) => false,
        }
    }

    pub(super) fn figure(&self, figure: &Figure) -> Option<f64> {
        match &self.content {
            Content::Rates(rates) => (figure.value)(rates),
            Content::Values(_) | Content::Missing(_) => None,
        }
    }

    pub(super) fn cell(&self, counter: Counter) -> Cell {
        match &self.content {
            Content::Values(reading) => Cell::of_count(reading.count(counter)),
            Content::Rates(rates) => Cell::of_growth(rates.growth(counter)),
            Content::Missing(_) => Cell::UNKNOWN,
        }
    }
}

/// Why a reading lacks something that its sweep asked for.
fn why_partial(reading: &Reading<'_>) -> Option<NoReading> {
    if let Some(failure) = reading.failure() {
        return Some(NoReading::Failed(failure));
    }
    // Nothing failed, so the traffic and the details that it lacks were never asked for. The error
    // counters always are, though a file may have lost them.
    for counter in Counter::errors() {
        if reading.count(counter) == Count::NotRead {
            return Some(NoReading::NotCollected);
        }
    }
    None
}

impl Cell {
    const UNKNOWN: Self = Self { number: None, mark: None };

    fn of_count(count: Count) -> Self {
        match count {
            Count::Exact(value) => Self { number: Some(value), mark: None },
            Count::Saturated(value) => Self { number: Some(value), mark: Some(Mark::Saturated) },
            Count::Unsupported => Self { number: None, mark: Some(Mark::Unsupported) },
            Count::NotRead | Count::Impossible => Self::UNKNOWN,
        }
    }

    fn of_growth(growth: Growth) -> Self {
        match growth {
            Growth::Exact(growth) => Self { number: Some(growth), mark: None },
            Growth::AtLeast(growth) => Self { number: Some(growth), mark: Some(Mark::AtLeast) },
            Growth::Cleared(growth) => Self { number: Some(growth), mark: Some(Mark::Cleared) },
            Growth::Saturated => Self { number: None, mark: Some(Mark::Saturated) },
            Growth::Unsupported => Self { number: None, mark: Some(Mark::Unsupported) },
            Growth::NotRead => Self::UNKNOWN,
        }
    }
}

/// In UTC, to the microsecond.
pub(super) fn timestamp(time: SystemTime) -> Option<String> {
    if time == Sweep::UNDATED {
        return None;
    }
    Some(format!("{:.6}", jiff::Timestamp::try_from(time).ok()?))
}
