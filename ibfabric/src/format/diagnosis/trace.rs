//! A route, a line for each hop.

use std::fmt::{self, Display, Formatter};

use crate::analyze::wording::{count, end};
use crate::{Count, Counter, Hop, Trace};

impl Display for Trace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (from, to, hops) = (end(self.source()), end(self.destination()), self.hops());
        writeln!(f, "From {from} to {to} (LID {})", self.lid())?;
        let cables: Vec<_> = hops.iter().map(|hop| format!("{} -> {}", hop.from, hop.to)).collect();
        let width = cables.iter().map(|cable| cable.chars().count()).max().unwrap_or(0);
        for ((number, hop), cable) in (1..).zip(&hops).zip(cables) {
            let rate = hop.rate().map_or("?".into(), |rate| rate.to_string());
            writeln!(f, "{number:>3}  {cable:<width$}  {rate:<7} {}", errors(hop))?;
        }
        match self.describe_break() {
            Some(reason) if self.has_faults() => writeln!(f, "Broken: {reason}"),
            Some(reason) => writeln!(f, "Unknown from here: {reason}"),
            None => writeln!(
                f,
                "{}. This is the static route; adaptive routing may take another.",
                count(hops.len(), "hop")
            ),
        }
    }
}

fn errors(hop: &Hop<'_>) -> String {
    let counter = |&(counter, count): &(Counter, Count)| {
        let stuck = if count.is_saturated() { " (saturated)" } else { "" };
        format!("{counter} {}{stuck}", count.value().unwrap_or(0))
    };
    let ends = [hop.from, hop.to].into_iter().zip(hop.errors());
    let parts = ends.filter_map(|(port, errors)| match errors.as_deref() {
        Ok([]) => None,
        Ok(errors) => {
            Some(format!("{port}: {}", Vec::from_iter(errors.iter().map(counter)).join(", ")))
        }
        Err(reason) => Some(format!("{port} not read: {reason}")),
    });
    Some(Vec::from_iter(parts).join("; ")).filter(|it| !it.is_empty()).unwrap_or("no errors".into())
}
