//! A cabling plan, in its author's words.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use ibmad::wire::{Rate, Speed};

use crate::Error;

/// How a fabric should be cabled. [`Fabric::cabling`](crate::Fabric::cabling) compares it with one.
///
/// Several plans collect into one.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub(crate) rows: Vec<PlanRow>,
}

impl FromIterator<Plan> for Plan {
    fn from_iter<I: IntoIterator<Item = Plan>>(plans: I) -> Self {
        Self { rows: plans.into_iter().flat_map(|plan| plan.rows).collect() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PlanRow {
    pub(crate) place: Place,
    pub(crate) near: PlanEnd,
    /// `None` for a port at the plan's boundary, which may lead anywhere.
    pub(crate) far: Option<PlanEnd>,
    pub(crate) rate: Option<PlannedRate>,
}

#[derive(Clone, Debug)]
pub(crate) struct PlanEnd {
    pub(crate) device: String,
    /// A number, a label or an adapter's name. It may be empty.
    pub(crate) port: String,
}

/// As much of a rate as a plan states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PlannedRate {
    Exact(Rate),
    Speed(Speed),
    Gbps(f64),
}

impl fmt::Display for PlannedRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(rate) => rate.fmt(f),
            Self::Speed(speed) => speed.fmt(f),
            Self::Gbps(gbps) => write!(f, "{gbps} Gb/s"),
        }
    }
}

/// Where a row stands. `Display` gives `FILE:LINE`.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) file: Arc<Path>,
    pub(crate) line: usize,
}

impl Place {
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::format(self.line, message).in_file(&*self.file)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}
