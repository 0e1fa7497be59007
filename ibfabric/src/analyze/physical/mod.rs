//! What the physical layer's facts mean, for checks, diagnoses and the inventory alike.
//!
//! | File | Job |
//! |---|---|
//! | `ber` | Whether a port's bit error rate is too high |
//! | `alarms` | Whether a module is outside its own limits |
//! | `evidence` | What is known of a cable, in words |
//! | `inventory` | Which devices, cables and links to list |

pub(crate) mod alarms;
pub(crate) mod ber;
pub(crate) mod evidence;
mod inventory;

pub use ber::BerThreshold;
pub(crate) use inventory::Selection;
pub use inventory::{Inventory, InventoryOptions};
