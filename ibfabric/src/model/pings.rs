//! The tally of a series of pings.

use std::time::Duration;

use ibmad::Failure;
use ibmad::wire::Lid;

/// How a series of pings has gone.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pings {
    /// Where they went.
    pub lid: Lid,
    /// The host name that the server gave. It may hold any character.
    pub host: Option<String>,
    /// How many were sent.
    pub sent: u64,
    /// How many were answered.
    pub received: u64,
    /// The time from the first ping to the end of the last.
    pub elapsed: Duration,
    /// The shortest round trip.
    pub min: Option<Duration>,
    /// The mean round trip.
    pub mean: Option<Duration>,
    /// The longest round trip.
    pub max: Option<Duration>,
    /// The round trip of the last ping, or why it failed. A Linux host that runs no server refuses.
    pub last: Option<Result<Duration, Failure>>,
    wanted: u64,
    /// The sum of the round trips.
    total: Duration,
}

impl Pings {
    pub(crate) fn new(lid: Lid, wanted: u64) -> Self {
        Self { lid, wanted, ..Self::default() }
    }

    pub(crate) fn add_answer(&mut self, host: &[u8], trip: Duration) {
        self.sent += 1;
        self.received += 1;
        self.total += trip;
        self.host = Some(String::from_utf8_lossy(host).into());
        self.min = Some(self.min.unwrap_or(trip).min(trip));
        self.max = Some(self.max.unwrap_or(trip).max(trip));
        self.mean = Some(self.total.div_f64(self.received as f64));
        self.last = Some(Ok(trip));
    }

    pub(crate) fn add_failure(&mut self, failure: Failure) {
        self.sent += 1;
        self.last = Some(Err(failure));
    }

    /// Whether all have been sent.
    pub fn is_complete(&self) -> bool {
        self.sent == self.wanted
    }

    /// Whether none was answered.
    pub fn has_faults(&self) -> bool {
        self.received == 0
    }
}
