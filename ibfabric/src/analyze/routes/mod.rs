//! Following all routes through the forwarding tables. `check` words what is found here.
//!
//! | File | Job |
//! |---|---|
//! | `network` | The switches, their tables, and the destinations |
//! | `tree` | All routes to one LID |
//! | `census` | One pass over all LIDs: lengths, loads and dependencies |
//! | `breaks` | The routes that do not arrive, by cause |
//! | `credit`, `cycles` | Whether the dependencies make a credit loop |
//! | `through` | The routes on a cable, and the cables of some hosts |
//! | `summary` | The figures, and what was and was not proved |
//!
//! All work is by destination, and so grows with the size of the tables, not with the pairs of hosts.

mod breaks;
mod census;
mod credit;
mod cycles;
mod network;
mod summary;
mod through;
mod tree;

#[cfg(test)]
mod tests;

pub use census::Load;
pub use through::{Flow, Through};

pub(crate) use breaks::{BrokenRoutes, Cut, Flaw};
pub(crate) use census::{Census, Detours};
pub(crate) use credit::{Channel, Credit, Dependencies};
pub(crate) use network::Network;
pub(crate) use summary::RouteSummary;
pub(crate) use through::{UsedCables, cables_between};

use std::sync::Arc;

use super::check::report_of_routes;
use super::{Finding, Report};
use crate::Result;
use crate::model::{Fabric, Port};

/// What the forwarding tables do: broken routes, credit loops, and the load of each link.
///
/// `Display` gives the findings, a summary, and what was and was not proved.
#[derive(Clone, Debug)]
pub struct Routes {
    /// It has the one stage, and its summary.
    pub(crate) report: Report,
}

impl Routes {
    pub(crate) fn of(fabric: Arc<Fabric>, census: Census) -> Self {
        Self { report: report_of_routes(&fabric, &census) }
    }

    /// The fabric, with its tables.
    pub fn fabric(&self) -> &Arc<Fabric> {
        self.report.fabric()
    }

    /// The findings, gravest first.
    pub fn findings(&self) -> &[Finding] {
        self.report.findings()
    }

    /// Whether there is an error or a warning.
    pub fn has_faults(&self) -> bool {
        self.report.has_faults()
    }

    /// Whether the fabric has no gap, each route could be followed, and each cycle judged.
    pub fn is_complete(&self) -> bool {
        self.fabric().is_complete() && self.report.is_complete()
    }

    /// What the routes between hosts send out of a port. `None` if the fabric lacks that port.
    pub fn load(&self, port: Port<'_>) -> Option<Load> {
        let summary = self.report.routes.as_ref()?;
        Some(summary.loads[self.fabric().same_port(port)?.id().index()])
    }
}

impl Fabric {
    /// Judges the forwarding tables that it holds, and fails if it has none.
    /// [`Scanner::routes`](crate::Scanner::routes) reads and judges them.
    pub fn routes(&self) -> Result<Routes> {
        self.require_tables()?;
        Ok(Routes::of(self.clone().into(), self.census()))
    }

    pub(crate) fn census(&self) -> Census {
        Census::of(&Network::new(self), &super::shape::Planes::of(self))
    }
}
