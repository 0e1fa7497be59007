//! A route, a line for each hop.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::wording::end;
use crate::analyze::{Hop, Trace};
use crate::format::json::{Text, Why, gaps, object};
use crate::format::origin::origin;
use crate::model::{Break, Count, Counter, NoReading, count};

impl Display for Trace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (from, to) = (end(self.source()), end(self.destination()));
        writeln!(f, "From {from} to {to} (LID {})", self.lid())?;

        let hops = self.hops();
        let mut width = 0;
        for hop in &hops {
            width = width.max(cable(hop).chars().count());
        }
        for (number, hop) in (1..).zip(&hops) {
            let rate = match hop.rate() {
                Some(rate) => rate.to_string(),
                None => "?".into(),
            };
            writeln!(f, "{number:>3}  {:<width$}  {rate:<7} {}", cable(hop), errors(hop))?;
        }

        let hops = count(hops.len(), "hop");
        match self.describe_break() {
            Some(reason) if self.has_faults() => writeln!(f, "Broken: {reason}")?,
            Some(reason) => writeln!(f, "Unknown from here: {reason}")?,
            None if self.is_made_up => {
                writeln!(f, "{hops}. The simulator made this route up: the file records none.")?;
            }
            None => {
                writeln!(f, "{hops}. This is the static route; adaptive routing may take another.")?
            }
        }
        for lack in untraced(self) {
            writeln!(f, "Not traced: {lack}")?;
        }
        Ok(())
    }
}

fn untraced(trace: &Trace) -> Vec<String> {
    trace.lacks.iter().map(|lack| format!("{} shows no {}", lack.host, lack.adapter)).collect()
}

fn cable(hop: &Hop<'_>) -> String {
    format!("{} -> {}", hop.from, hop.to)
}

/// What each end of a hop has counted, or why it was not read.
fn errors(hop: &Hop<'_>) -> String {
    let mut parts = Vec::new();
    for (port, errors) in [hop.from, hop.to].into_iter().zip(hop.errors()) {
        match errors {
            Ok(errors) if errors.is_empty() => {}
            Ok(errors) => parts.push(format!("{port}: {}", counter_list(&errors))),
            Err(reason) => parts.push(format!("{port} not read: {reason}")),
        }
    }
    if parts.is_empty() { "no errors".into() } else { parts.join("; ") }
}

fn counter_list(errors: &[(Counter, Count)]) -> String {
    let mut items = Vec::new();
    for (counter, count) in errors {
        items.push(match count.value() {
            Some(value) if count.is_saturated() => format!("{counter} {value} (saturated)"),
            Some(value) => format!("{counter} {value}"),
            None => format!("{counter} impossible"),
        });
    }
    items.join(", ")
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let reached = match self.broken() {
            None => Some(true),
            // The route may well go on, beyond a table that could not be read.
            Some(Break::Unread(..)) => None,
            Some(_) => Some(false),
        };
        let message = self.describe_break();
        object!(serializer, {
            "complete": self.is_complete(),
            "source": self.source(),
            "destination": self.destination(),
            "lid": self.lid().0,
            "hops": self.hops(),
            "reached": reached,
            "break": self.broken().map(|broken| BreakJson { cause: broken.code(), message }),
            "untraced": untraced(self),
            "origin": origin(self.fabric()),
            "gaps": gaps(self.fabric()),
        })
    }
}

impl Serialize for Hop<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "from": self.from,
            "to": self.to,
            "rate": self.rate().map(Text),
            "readings": self.errors().map(ReadingJson::new),
        })
    }
}

#[derive(serde::Serialize)]
struct BreakJson {
    cause: &'static str,
    message: Option<String>,
}

/// The error counters of one end that are not zero, or why they were not read.
#[derive(serde::Serialize)]
struct ReadingJson {
    errors: Option<BTreeMap<&'static str, Option<u64>>>,
    saturated: Option<Vec<Counter>>,
    unread: Option<Why>,
}

impl ReadingJson {
    fn new(reading: Result<Vec<(Counter, Count)>, NoReading>) -> Self {
        let counts = match reading {
            Ok(counts) => counts,
            Err(why) => return Self { errors: None, saturated: None, unread: Some(why.into()) },
        };
        let mut errors = BTreeMap::new();
        let mut saturated = Vec::new();
        for (counter, count) in counts {
            errors.insert(counter.name(), count.value());
            if count.is_saturated() {
                saturated.push(counter);
            }
        }
        Self { errors: Some(errors), saturated: Some(saturated), unread: None }
    }
}
