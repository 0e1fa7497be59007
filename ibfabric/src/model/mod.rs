//! A fabric as plain data: the graph, and each section that was collected onto it.
//!
//! Nothing here does I/O, or uses another layer.

mod assemble;
mod builder;
mod counters;
mod fabric;
mod gap;
pub(crate) mod host_list;
mod hosts;
mod identity;
mod known;
mod link;
mod lookup;
mod made_up;
mod names;
mod node;
mod origin;
mod paths;
mod physical;
mod pings;
mod plan;
mod port;
mod query;
mod route;
mod sections;
mod splice;
mod stat;
mod this_host;

pub use builder::{FabricBuilder, NewNode};
pub use counters::{Count, Counter, Growth, NoReading, Reading, Sweep};
pub use fabric::Fabric;
pub use gap::{Cause, Gap, Retries, Unread};
pub use host_list::HostList;
pub use known::KnownFaults;
pub use link::Link;
pub use names::NameMap;
pub use node::{Node, NodeId};
pub use origin::Origin;
pub use physical::{BitErrors, DownReason, Fec, Firmware, LastDown, Limits, Module};
pub use physical::{Unavailable, Version};
pub use pings::Pings;
pub use plan::Plan;
pub use port::{Port, PortId};
pub use query::Query;
pub use route::Break;
pub use sections::forwarding::ForwardingTable;
pub use sections::managers::Manager;
pub use sections::partitions::Partition;
pub use stat::{Interface, Stat};

pub(crate) use assemble::Renumber;
pub(crate) use counters::{
    CounterClass, CounterSource, Details, Form, NoValue, PortKey, ReadingPair, SweepBuilder, Values,
};
pub(crate) use hosts::Machine;
pub(crate) use identity::Bookmark;
pub(crate) use known::{KnownFault, Level, key_word};
pub(crate) use made_up::Recorded;
pub(crate) use names::{
    Known, Printable, count, folded_name, is_unsafe, natural_order, short_name, without_domain,
};
pub(crate) use node::{GuidSource, NodeData};
pub(crate) use paths::Paths;
pub(crate) use physical::FormFactor;
pub(crate) use plan::{Place, PlanEnd, PlanRow, PlannedRate};
pub(crate) use port::PortData;
pub(crate) use route::{Route, inactive};
pub(crate) use sections::forwarding::{LIDS_PER_BLOCK, Tables, UnreadLids};
pub(crate) use sections::groups::{Groups, LINK_LOCAL, broadcast_gid};
pub(crate) use sections::lanes::{PathSls, RouteKey, SlToVl, SlToVlTables, Turn};
pub(crate) use sections::managers::Managers;
pub(crate) use sections::partitions::PKeyTables;
pub(crate) use sections::physical::{Facts, Physical};
pub(crate) use sections::probes::Probes;
pub(crate) use sections::states::ListedState;
pub(crate) use sections::unknown::UnknownGap;
pub(crate) use sections::{Answers, Sections};
pub(crate) use this_host::{Card, HostPort, LastPort, LastRun, Pcie, ThisHost};
