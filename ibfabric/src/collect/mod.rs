//! From MADs to the model.

mod counters;
mod diagnose;
mod discover;
mod ping;
mod route;
mod scanner;
mod stat;
mod survey;

pub use counters::CounterOptions;
pub use diagnose::WhyOptions;
pub use discover::DiscoverOptions;
pub use ping::PingOptions;
pub use scanner::{Progress, Scanner};
pub use survey::SurveyOptions;
