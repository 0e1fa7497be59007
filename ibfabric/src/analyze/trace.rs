//! A route by the switches' forwarding tables, with the errors on it.

use std::sync::Arc;

use ibmad::wire::{Lid, Rate};

use super::Lack;
use crate::model::{Break, Count, Counter, Fabric, NoReading, Port, Route};

/// The static route from one port to another. Adaptive routing may take another.
///
/// `Display` gives a line for each hop.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Its last sweep covers the route.
    pub(crate) fabric: Arc<Fabric>,
    pub(crate) route: Route,
    /// On the last trace between two hosts, the rails that could not be traced.
    pub(crate) lacks: Vec<Lack>,
    /// Whether the simulator made the tables up, as its file has none.
    pub(crate) is_made_up: bool,
}

/// One cable of a [`Trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hop<'a> {
    /// The port by which packets leave.
    pub from: Port<'a>,
    /// The port at which they arrive.
    pub to: Port<'a>,
}

impl Trace {
    /// The fabric, with a sweep of the counters on the route.
    pub fn fabric(&self) -> &Arc<Fabric> {
        &self.fabric
    }

    /// Where it starts: a CA's port, or a switch's port 0.
    pub fn source(&self) -> Port<'_> {
        self.fabric.port(self.route.from)
    }

    /// Where it should end.
    pub fn destination(&self) -> Port<'_> {
        self.fabric.port(self.route.to)
    }

    /// The one of the destination's LIDs that was followed.
    pub fn lid(&self) -> Lid {
        self.route.lid
    }

    /// The cables in order, up to the break if there is one.
    pub fn hops(&self) -> Vec<Hop<'_>> {
        let mut hops = Vec::new();
        for &exit in &self.route.exits {
            let from = self.fabric.port(exit);
            if let Some(to) = from.peer() {
                hops.push(Hop { from, to });
            }
        }
        hops
    }

    /// Why the hops end before the destination, if they do.
    pub fn broken(&self) -> Option<Break> {
        self.route.broken
    }

    /// The same in a sentence.
    pub fn describe_break(&self) -> Option<String> {
        self.route.describe_break(&self.fabric)
    }

    /// Whether the route is known to be broken. A table that could not be read does not show that.
    pub fn has_faults(&self) -> bool {
        self.route.is_faulty()
    }

    /// Whether the fabric, each table on the route and each hop's counters could be read. Of
    /// [several](crate::Scanner::trace_rails), the last is not if one host lacks a rail.
    pub fn is_complete(&self) -> bool {
        if !self.fabric.is_complete()
            || !self.lacks.is_empty()
            || matches!(self.route.broken, Some(Break::Unread(..)))
        {
            return false;
        }
        // A saved fabric that has no counters was never asked for them.
        self.fabric.sweeps().is_empty()
            || self.hops().iter().all(|hop| hop.errors().iter().all(Result::is_ok))
    }
}

impl Hop<'_> {
    /// The cable's width and speed.
    pub fn rate(&self) -> Option<Rate> {
        self.from.link()?.rate()
    }

    /// For `from` and for `to`, the error counters that are not zero, or why they were not read.
    pub fn errors(&self) -> [Result<Vec<(Counter, Count)>, NoReading>; 2] {
        [errors_on(self.from), errors_on(self.to)]
    }
}

fn errors_on(port: Port<'_>) -> Result<Vec<(Counter, Count)>, NoReading> {
    let sweep = port.fabric().sweeps().last().ok_or(NoReading::NotCollected)?;
    let reading = sweep.get(port)?;
    let mut errors = Vec::new();
    for counter in Counter::errors() {
        let count = reading.count(counter);
        if count.value().unwrap_or(0) > 0 || count == Count::Impossible {
            errors.push((counter, count));
        }
    }
    Ok(errors)
}
