//! `ibfabric._native`: the library's calls, and its results as Python objects and Arrow tables.
//!
//! The classes that users see are in `python/ibfabric`. Nothing here or there decides anything.
//!
//! | Files | Job |
//! |---|---|
//! | `fabric`, `sweep`, `scanner`, `monitor` | The calls behind the Python classes of those names |
//! | `worker`, `options`, `error` | Running a call, reading its arguments, raising its error |
//! | `fabric_tables` | The tables that a fabric has |
//! | `model`, `counters`, `check`, `diagnosis`, `diff`, `health`, `local`, `mad` | Each result's fields |
//! | `shape`, `cabling`, `routes`, `inventory` | The same for the results of those names |
//! | `record`, `value`, `list` | From fields to objects and columns |
//! | `rows`, `cells` | From those to a table |

mod cabling;
mod cells;
mod check;
mod counters;
mod diagnosis;
mod diff;
mod error;
mod fabric;
mod fabric_tables;
mod health;
mod inventory;
mod list;
mod local;
mod mad;
mod model;
mod monitor;
mod options;
mod record;
mod routes;
mod rows;
mod scanner;
mod shape;
mod sweep;
mod value;
mod worker;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        check::Report,
        fabric::Fabric,
        health::health,
        local::stat,
        monitor::{Monitor, Update},
        options::{query_text, read_thresholds, validate_known},
        rows::Rows,
        scanner::Scanner,
        sweep::{Sweep, series, skipped_ports},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_KNOWN_SIZE: u64 = ibfabric::KnownFaults::MAX_SIZE;

    #[pymodule_export]
    const MAX_PLAN_SIZE: u64 = ibfabric::Plan::MAX_SIZE;

    /// Runs the command, which takes over SIGINT for good.
    #[pyfunction]
    fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| ibfabric::cli::main(args))
    }
}
