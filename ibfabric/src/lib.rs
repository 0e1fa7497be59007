//! Discover and diagnose InfiniBand fabrics.
//!
//! A [`Scanner`] owns a local port and sends management datagrams (MADs). What it collects is a
//! [`Fabric`]: a plain value that never does I/O, and that says what it could not see.
//!
//! ```
//! use ibfabric::{Options, Scanner, sim::Simulator};
//!
//! // On a cluster: Scanner::open(Options::default())?
//! let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
//! let fabric = scanner.discover()?;
//! assert!(fabric.is_complete());
//!
//! let port = fabric.find("node07")?.port(1).unwrap();
//! assert_eq!(port.peer().unwrap().to_string(), "leaf1 port 7");
//! # Ok::<(), ibfabric::Error>(())
//! ```

pub mod format;
pub mod sim;

mod analyze;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod collect;
mod error;
mod jobs;
mod model;
#[cfg(test)]
mod testing;

pub use ibmad;
pub use ibmad::wire::Clear;
pub use ibmad::wire::{DrPath, Guid, Lid, NodeKind, PhysState, PortState, Rate, Speed, Width};
pub use ibmad::{Cancel, Options};

pub use analyze::{Adapter, Host, Shape, Switch, Tier};
pub use analyze::{BerThreshold, Inventory, InventoryOptions};
pub use analyze::{Cabling, Fix, Job, SlurmOptions, SlurmTopology};
pub use analyze::{Change, Diff, Unseen};
pub use analyze::{CheckOptions, Code, Coverage, Finding, Report, Severity, Stage};
pub use analyze::{Climb, Diagnosis, Explanation, Hop, Layer, Outcome, Step, Trace};
pub use analyze::{ErrorCheck, Excess, PortRates, Rates, Thresholds};
pub use analyze::{Event, EventKind, Phase, Update};
pub use analyze::{Flow, Load, Routes, Through};
pub use analyze::{Health, HealthFinding, HealthPort};
pub use collect::{CounterOptions, DiscoverOptions, Progress};
pub use error::{Error, Result};
#[cfg(feature = "http")]
pub use jobs::MetricsServer;
pub use jobs::{HealthOptions, Monitor, PingOptions, Scanner, SurveyOptions, WhyOptions};
pub use model::{BitErrors, DownReason, Fec, Firmware, LastDown, Limits, Module};
pub use model::{Break, ForwardingTable, Interface, Manager, Partition, Pings, Stat};
pub use model::{Cause, Gap, Origin, Retries, Unread};
pub use model::{Count, Counter, Growth, NoReading, Reading, Sweep};
pub use model::{Fabric, FabricBuilder, HostList, KnownFaults, NameMap, NewNode, Plan, Query};
pub use model::{Link, Node, NodeId, Port, PortId};
pub use model::{Unavailable, Version};
