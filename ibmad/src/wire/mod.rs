//! MADs and their attributes: bytes in, values out.
//!
//! Nothing here does I/O. Decoding never panics or allocates, and an enum keeps a value that it
//! does not know. The `zerocopy` traits of these types are not part of the interface.

#[macro_use]
mod field;

mod attribute;
mod class_port_info;
mod describe;
mod ids;
mod link;
mod mad;
mod node;
mod path;
mod perf;
mod ping;
mod port_info;
mod port_info_extended;
mod sa;
mod sa_records;
mod sm_info;
mod smp;
mod status;
mod switch_info;
mod tables;
#[doc(hidden)]
pub mod vendor;

pub use attribute::{Attribute, PerfAttribute, SaRecord, SmpAttribute};
pub use class_port_info::{ClassPortInfo, PerfCapabilities};
pub use describe::describe;
pub use ids::{Gid, Guid, Lid, PKey, ParseError};
pub use link::{Mtu, PhysState, PortState, Rate, Speed, Speeds, Width, Widths};
pub use mad::{Class, Header, Mad, Method};
pub use node::{NodeDescription, NodeInfo, NodeKind};
pub use path::DrPath;
pub use perf::{
    Clear, PortCounters, PortCountersExtended, PortRcvErrorDetails, PortXmitDiscardDetails,
};
pub use ping::Pong;
pub use port_info::{Capabilities, MlnxExtPortInfo, PortInfo};
#[doc(hidden)]
pub use port_info_extended::PortInfoExtended;
#[doc(hidden)]
pub use sa::SaHeader;
pub use sa::SaQuery;
pub use sa_records::{McMemberRecord, NodeRecord, PathRecord, SaRate};
pub use sm_info::{SmInfo, SmState};
pub use status::Status;
pub use switch_info::SwitchInfo;
pub use tables::{ForwardingBlock, PKeyBlock};
