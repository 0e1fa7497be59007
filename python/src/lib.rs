//! `ibfabric._native`: the library's calls, and its results as Python objects and Arrow tables.
//!
//! The classes that users see are in `python/ibfabric`. Nothing here or there decides anything.

mod counters;
mod diagnosis;
mod diff;
mod error;
mod fabric;
mod list;
mod local;
mod mad;
mod model;
mod record;
mod rows;
mod scanner;
mod value;
mod worker;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        counters::Sweep, diagnosis::Report, fabric::Fabric, local::stat, rows::Rows,
        scanner::Scanner,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, which takes over SIGINT for good.
    #[pyfunction]
    fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| ibfabric::cli::main(args))
    }
}
