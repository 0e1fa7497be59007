//! From the model to answers. Nothing here does I/O.

mod rates;
mod thresholds;

pub use rates::{Growth, PortRates, Rates};
pub use thresholds::{Excess, Thresholds};
