//! Rigs for the tests that need something we did not write.
//!
//! ```no_run
//! use rigs::{Sim, Topology};
//!
//! let sim = Sim::start(Topology::small());
//! sim.route();
//! sim.console(r#"Unlink "host2""#);
//! let stock = sim.command("ibnetdiscover -p").host("host1").run().ok();
//! let ours = sim.ibfabric("discover -p").host("host1").run();
//! assert_eq!(ours.status, Some(0));
//! assert_eq!(ours.stdout.lines().count(), stock.lines().count());
//! ```
//!
//! Everything here panics when it fails, and stops what it started when it is dropped.

mod build;
mod db_csv;
mod fat_tree;
mod firmware;
mod opensm;
mod program;
mod registers;
mod rerun;
mod sim;
mod topology;
mod watcher;

pub use build::ibfabric;
pub use db_csv::{KEYS, db_csv};
pub use firmware::Firmware;
pub use opensm::OpenSm;
pub use program::{Background, Output, Program, unpacked, wait_until};
pub use registers::Register;
pub use rerun::{is_rerun, rerun};
pub use sim::Sim;
pub use topology::{Node, Topology};
pub use watcher::{Watcher, request, sample};

/// The Rust examples in the manual are tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/rust.md")]
#[doc = include_str!("../../docs/watch.md")]
struct Manual;
