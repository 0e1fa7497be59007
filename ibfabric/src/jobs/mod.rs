//! Work that collects, asks `analyze`, and collects some more. Data loops only here.
//!
//! Every job is a method of the [`Scanner`].

mod compare;
mod counters;
mod diagnose;
mod ping;
mod scanner;
mod survey;

pub use diagnose::WhyOptions;
pub use ping::PingOptions;
pub use scanner::Scanner;
pub use survey::SurveyOptions;
