//! Work that collects, asks `analyze`, and collects some more. Data loops only here.
//!
//! Every job is a method of the [`Scanner`], but for the [`Monitor`], which has a state of its own,
//! and the health check, which opens no port. Those that can do without MADs are a fabric's too.

mod compare;
mod counters;
mod health;
mod inventory;
mod monitor;
mod ping;
mod routes;
mod scanner;
mod survey;
mod trace;
mod walk;
mod why;

#[cfg(test)]
mod tests;

pub use health::HealthOptions;
#[cfg(feature = "http")]
pub use monitor::MetricsServer;
pub use monitor::Monitor;
pub use ping::PingOptions;
pub use scanner::Scanner;
pub use survey::SurveyOptions;
pub use why::WhyOptions;
