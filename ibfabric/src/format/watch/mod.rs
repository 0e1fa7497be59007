//! What a monitor tells: its events, and a table of the links.

mod event;
#[cfg(feature = "cli")]
mod top;

#[cfg(feature = "cli")]
pub(crate) use top::{greeting, top};
