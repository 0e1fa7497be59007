//! Reports, traces, diagnoses, subnet managers, pings and the local devices.
//!
//! Each has a file, with its text and its JSON. The JSON of all but a subnet manager is the whole
//! object that the command prints.

mod manager;
mod pings;
mod report;
mod stat;
mod trace;
mod why;

pub(super) use report::{affected_hosts, job_line, level};
pub use stat::StatLayout;
