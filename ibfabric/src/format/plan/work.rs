//! A comparison with a plan, as a list of work and as JSON.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::wording::list_all;
use crate::analyze::{Cabling, Fix};
use crate::format::json::{Text, gaps, object};
use crate::model::count;

/// A line for each piece of work, so that it can be searched, cut and printed.
impl Display for Cabling {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for fix in self.changes().iter().chain(self.unchecked()) {
            writeln!(f, "{:<13} {fix}", fix.code())?;
        }
        writeln!(f, "{}", tally(self))
    }
}

/// Such as `42 of 44 planned cables match: 1 exchange`.
pub(in crate::format) fn tally(cabling: &Cabling) -> String {
    let planned = count(cabling.planned(), "planned cable");
    let matching = format!("{} of {planned} match", cabling.matched());
    let all: Vec<_> = cabling.changes().iter().chain(cabling.unchecked()).collect();
    let kinds = all.chunk_by(|a, b| a.code() == b.code());
    let counts = kinds.map(|alike| format!("{} {}", alike.len(), noun(alike[0], alike.len())));
    if all.is_empty() { matching } else { format!("{matching}: {}", list_all(counts)) }
}

fn noun(fix: &Fix, number: usize) -> String {
    match (fix.code(), number) {
        ("wrong-device", _) => "to a wrong device".into(),
        ("wrong-rate", _) => "at a wrong rate".into(),
        (code @ ("exchange" | "move"), 2..) => format!("{code}s"),
        (code, _) => code.into(),
    }
}

impl Serialize for Cabling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "planned": self.planned(),
            "matched": self.matched(),
            "changes": self.changes(),
            "unchecked": self.unchecked(),
            "findings": self.findings(),
            "gaps": gaps(self.fabric()),
        })
    }
}

impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "code": self.code(),
            "message": Text(self),
            "ports": Vec::from_iter(self.ports()),
            "rows": self.rows(),
        })
    }
}
