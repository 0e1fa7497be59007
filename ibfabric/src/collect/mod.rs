//! From MADs and sysfs to the model. Nothing here judges what it reads.
//!
//! `discover` makes the graph, and `walk` a small part of it. Each other collector reads one section
//! onto it, and all of them send through `ask`.

mod ask;
mod counters;
mod discover;
mod sender;
mod stat;

pub(crate) mod forwarding;
pub(crate) mod groups;
pub(crate) mod inspect;
pub(crate) mod lanes;
pub(crate) mod managers;
pub(crate) mod partitions;
pub(crate) mod physical;
pub(crate) mod probes;
pub(crate) mod tables;
pub(crate) mod this_host;
pub(crate) mod walk;

pub use counters::CounterOptions;
pub use discover::DiscoverOptions;
pub use sender::Progress;

pub(crate) use ask::Planner;
pub(crate) use counters::Sweeper;
pub(crate) use discover::{discover, explore_again};
pub(crate) use sender::{Reporter, Sender};
