//! Routes as text and JSON: the verdict, the tables themselves, and what uses a cable. `read` and
//! `line` take in the tables of other tools.

mod line;
mod read;
mod tables;
mod through;
mod verdict;

#[cfg(test)]
mod tests;

pub(super) use line::is_heading;
pub use tables::TableLayout;
pub(super) use verdict::what_was_proved;
