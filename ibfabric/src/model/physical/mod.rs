//! What devices say of their physical layer. The section `physical` holds these.
//!
//! Their fields are also those of snapshots and of JSON reports, so none is ever renamed.

mod device;
mod link;
mod module;
mod unavailable;

pub use device::{Firmware, Version};
pub use link::{BitErrors, DownReason, Fec, LastDown};
pub(crate) use module::FormFactor;
pub use module::{Limits, Module};
pub use unavailable::Unavailable;
