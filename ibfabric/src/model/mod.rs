//! A fabric as plain data. Nothing here does I/O, or imports the rest of the crate but its errors.

mod build;
mod counter;
mod fabric;
mod gap;
mod link;
mod lookup;
mod names;
mod node;
mod origin;
mod paths;
mod port;
mod reading;
mod sweep;

pub use counter::{Count, Counter};
pub use fabric::Fabric;
pub use gap::{Cause, Gap, Retries, Unread};
pub use link::Link;
pub use names::NameMap;
pub(crate) use names::Printable;
pub(crate) use node::NodeData;
pub use node::{Node, NodeId};
pub use origin::Origin;
pub(crate) use paths::Paths;
pub(crate) use port::PortData;
pub use port::{Port, PortId};
pub(crate) use reading::{Details, Home};
pub use reading::{NoReading, Reading};
pub use sweep::Sweep;
pub(crate) use sweep::{Place, Records};
