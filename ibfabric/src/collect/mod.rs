//! From MADs to the model.

mod counters;
mod discover;
mod scanner;

pub use counters::CounterOptions;
pub use discover::DiscoverOptions;
pub use scanner::{Progress, Scanner};
