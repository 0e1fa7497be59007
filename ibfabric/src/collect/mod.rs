//! From MADs to the model.

mod discover;
mod scanner;

pub use discover::DiscoverOptions;
pub use scanner::{Progress, Scanner};
