//! From the model to answers. Nothing here does I/O.

mod diff;
mod errors;
mod rates;
mod thresholds;

pub use diff::{Change, Diff, Unseen};
pub use errors::ErrorCheck;
pub use rates::{Growth, PortRates, Rates};
pub use thresholds::{Excess, Thresholds};
