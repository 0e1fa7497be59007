//! A fabric as text: topology files, the stock tools' layouts, and drawings.
//!
//! Each layout is a value that implements `Display`:
//!
//! ```
//! # use ibfabric::{Options, Scanner, sim::Simulator};
//! # let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
//! let text = ibfabric::format::topology(&fabric).to_string();
//! assert_eq!(ibfabric::Fabric::from_bytes(text.as_bytes())?.links().count(), 44);
//! # Ok::<(), ibfabric::Error>(())
//! ```
//!
//! The stock layouts give the same lines as rdma-core's tools, so scripts that read those keep
//! working. A value that was not collected is shown as `?`.

mod columns;
mod counters;
mod cursor;
mod diagnosis;
mod diff;
mod dot;
mod errors;
pub(crate) mod file;
pub(crate) mod health;
pub(crate) mod html;
mod ibdiagnet;
mod inventory;
mod json;
mod keys;
mod known;
mod lazy;
mod links;
mod listings;
pub(crate) mod metrics;
mod name_map;
mod origin;
mod paragraph;
mod plan;
mod port_list;
mod routes;
mod shape;
mod slurm;
pub(crate) mod snapshot;
mod spreadsheet;
mod stock;
mod svg;
mod thresholds;
mod topology;
mod watch;
mod wrap;
mod xml;

pub use counters::CounterTable;
#[cfg(feature = "cli")]
pub(crate) use counters::unread_lines;
#[cfg(feature = "cli")]
pub(crate) use cursor::parse_number;
pub use diagnosis::StatLayout;
pub use dot::dot;
pub use errors::ErrorReport;
pub use file::MAX_FILE_SIZE;
pub use inventory::inventory_csv;
#[cfg(feature = "cli")]
pub(crate) use json::{GapJson, Inert, gaps};
pub use keys::{read_m_keys, read_pm_keys, read_vs_keys};
pub use links::LinkInfo;
pub use listings::{node_line, node_summary, port_lines};
pub use metrics::metrics;
#[cfg(feature = "cli")]
pub(crate) use origin::{OriginJson, origin};
pub use plan::{PlanLayout, plan};
pub use routes::TableLayout;
pub use svg::{Svg, svg};
pub use topology::topology;
#[cfg(feature = "cli")]
pub(crate) use watch::{greeting, top};
