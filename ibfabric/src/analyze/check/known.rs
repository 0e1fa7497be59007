//! Telling the faults that a site has accepted from the rest.

use jiff::civil::Date;

use super::draft::Evidence;
use super::keys::is_running_count;
use super::{Code, Draft};
use crate::model::{KnownFault, KnownFaults, Level, Printable};

/// The known faults, as they stand on one day.
#[derive(Clone, Debug)]
pub(super) struct Accepted {
    pub(super) faults: KnownFaults,
    pub(super) today: Date,
}

impl Accepted {
    /// The entry that accepts a fault. If one no longer does, the draft is made to say why.
    pub(super) fn judge(&self, key: &str, draft: &mut Draft) -> Option<&KnownFault> {
        if !draft.is_fault() {
            return None;
        }
        let (known, level) = self.find(key, draft)?;
        let mut lapse = if let Some(until) = known.until.filter(|&until| until < self.today) {
            format!("it was known until {until}")
        } else if let Some(change) = known.outgrown_by(&level) {
            format!("it is known, but has got worse: {change}")
        } else {
            return Some(known);
        };
        if !known.note.is_empty() {
            lapse += &format!(" ({})", Printable(&known.note));
        }
        draft.effects.push(Evidence { port: None, line: lapse });
        None
    }

    /// The entry for a fault, and the part of its level that the entry speaks of.
    fn find(&self, key: &str, draft: &Draft) -> Option<(&KnownFault, Level)> {
        if let Some(known) = self.faults.by_key.get(key) {
            return Some((known, draft.level.clone()));
        }
        // A cable that is known to gain errors does not do so each second. What it shows in between
        // is the same fault.
        if !matches!(draft.code, Code::ErrorsOld | Code::CounterSaturated | Code::LinkDegraded) {
            return None;
        }
        let (_, place) = key.split_once(':')?;
        let known = self.faults.by_key.get(&format!("{}:{place}", Code::ErrorsRising))?;
        let mut level = draft.level.clone();
        level.0.retain(|name, _| !is_running_count(name));
        Some((known, level))
    }
}
