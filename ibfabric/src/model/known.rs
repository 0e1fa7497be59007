//! Faults that someone has accepted, and how bad each may be.

use std::collections::BTreeMap;
use std::fmt::Write;

use jiff::civil::Date;

/// The faults that a site lives with, each by its [key](crate::Finding::key). A
/// [check](crate::CheckOptions::known) shows them as known until they get worse or expire.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownFaults {
    pub(crate) by_key: BTreeMap<String, KnownFault>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KnownFault {
    /// The worst that is accepted.
    pub(crate) level: Level,
    /// The day on which its level was recorded.
    pub(crate) since: Option<Date>,
    /// The last day on which it is accepted.
    pub(crate) until: Option<Date>,
    pub(crate) note: String,
    /// Where its file has it, from 1.
    pub(crate) line: usize,
}

impl KnownFault {
    /// In what way a fault is now worse than was accepted, if it is.
    pub(crate) fn outgrown_by(&self, now: &Level) -> Option<String> {
        // A bare key says nothing of how bad the fault was.
        if self.since.is_none() && self.level.0.is_empty() {
            return None;
        }
        for (name, &value) in &now.0 {
            let Some(accepted) = self.level.get(name) else {
                return Some(format!("{name}={value} is new"));
            };
            if Level::is_worse(name, value, accepted) {
                return Some(format!("{name} is {value}, and {accepted} was accepted"));
            }
        }
        None
    }
}

/// How bad a fault is, in named figures. More is worse, but for [`GBPS`](Self::GBPS).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Level(pub(crate) BTreeMap<String, u64>);

impl Level {
    pub(crate) const GBPS: &str = "Gbps";
    pub(crate) const ERRORS_A_MINUTE: &str = "errors-a-minute";
    pub(crate) const DOWNS_A_MINUTE: &str = "downs-a-minute";
    pub(crate) const DISCARDS_A_MINUTE: &str = "discards-a-minute";
    pub(crate) const BIT_ERRORS_A_DAY: &str = "bit-errors-a-day";

    pub(crate) fn set(&mut self, name: impl Into<String>, value: u64) {
        self.0.insert(name.into(), value);
    }

    /// Adds to a figure that several ports have a share in.
    pub(crate) fn add(&mut self, name: impl Into<String>, value: u64) {
        if value > 0 {
            let sum = self.0.entry(name.into()).or_default();
            *sum = sum.saturating_add(value);
        }
    }

    /// People write the names by hand, in any case.
    fn get(&self, name: &str) -> Option<u64> {
        self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, &value)| value)
    }

    fn is_worse(name: &str, value: u64, than: u64) -> bool {
        if name == Self::GBPS { value < than } else { value > than }
    }

    /// Makes this accept a fault that is at `today`'s level, and all that it accepted before.
    pub(crate) fn accept(&mut self, today: &Self) {
        for (name, &value) in &today.0 {
            if self.get(name).is_some_and(|accepted| !Self::is_worse(name, value, accepted)) {
                continue;
            }
            self.0.retain(|own, _| !own.eq_ignore_ascii_case(name));
            // Errors come in bursts, so the next second may well show a few times as many.
            let is_rate = name.ends_with("-a-minute") || name == Self::BIT_ERRORS_A_DAY;
            let headroom = if is_rate { 4 } else { 1 };
            self.set(name, value.saturating_mul(headroom));
        }
    }
}

/// A name from the fabric as a part of a key, which is one word of printable ASCII.
pub(crate) fn key_word(name: &str) -> String {
    let mut word = String::new();
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
            word.push(byte.to_ascii_lowercase().into());
        } else {
            write!(word, "%{byte:02x}").expect("a string takes any text");
        }
    }
    word
}
