//! From the model to answers. Nothing here does I/O.

mod cabling;
mod check;
mod diff;
mod errors;
mod explain;
pub(crate) mod health;
mod job;
mod pairing;
pub(crate) mod physical;
mod rates;
pub(crate) mod routes;
pub(crate) mod shape;
mod slurm;
mod thresholds;
mod trace;
pub(crate) mod watch;
mod why;
pub(crate) mod wording;

#[cfg(test)]
mod tests;

pub use cabling::{Cabling, Fix};
pub(crate) use cabling::{Names, external_links};
pub use check::{CheckOptions, Code, Coverage, Finding, Report, Severity, Stage};
pub(crate) use check::{JobSummary, naming_end};
pub use diff::{Change, Diff, Unseen};
pub use errors::ErrorCheck;
pub use explain::Explanation;
pub use health::{Health, HealthFinding, HealthPort};
pub use job::Job;
pub(crate) use pairing::{Lack, Pairing, Party, pair};
pub use physical::{BerThreshold, Inventory, InventoryOptions};
pub use rates::{PortRates, Rates};
pub use routes::{Flow, Load, Routes, Through};
pub use shape::{Adapter, Host, Shape, Switch, Tier};
pub(crate) use slurm::Entry as SlurmEntry;
pub use slurm::{SlurmOptions, SlurmTopology};
pub use thresholds::{Excess, Thresholds};
pub use trace::{Hop, Trace};
pub use watch::{Event, EventKind, Phase, Update};
pub(crate) use why::{Case, Question, Source, Subject, partner, refuse_list};
pub use why::{Climb, Diagnosis, Layer, Outcome, Step};
