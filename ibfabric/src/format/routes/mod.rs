//! Routes as text and JSON: the verdict, the tables themselves, and what uses a cable.

mod tables;
mod through;
mod verdict;

pub use tables::TableLayout;
pub(super) use verdict::what_was_proved;
