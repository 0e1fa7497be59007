//! Cabling plans: reading them as people keep them, writing one, and the work that is left.

mod header;
mod read;
mod work;
mod write;

#[cfg(test)]
mod tests;

pub(super) use work::tally;
pub use write::{PlanLayout, plan};
