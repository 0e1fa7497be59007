//! An inventory as tables for people, as CSV and as JSON.

mod csv;
mod json;
mod table;

pub use csv::inventory_csv;
pub(super) use table::module_readings;
