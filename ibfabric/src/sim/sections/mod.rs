//! One answerer for each section of the model.
//!
//! Each gives back what the fabric's section holds, and is silent (`None`) about what could not be
//! read then. If the section was not collected, it answers as a healthy subnet would under OpenSM's
//! defaults.
//!
//! To add one, write its file and declare it here. Then give each of its attributes a line in the
//! `match` of the agent for that class of MAD: `smp::answer`, `sa::answer` or `perf::reply_about`.

pub(super) mod counters;
pub(super) mod forwarding;
pub(super) mod groups;
pub(super) mod lanes;
pub(super) mod managers;
pub(super) mod partitions;
pub(super) mod physical;
