//! How long to wait, by the round trips that have been seen.

use std::time::Duration;

/// A request is overdue after this many typical round trips, but never sooner than `MIN_PATIENCE`.
const PATIENCE_ROUND_TRIPS: u32 = 32;
const MIN_PATIENCE: Duration = Duration::from_millis(10);
/// An early retry waits for at least the timeout divided by this.
const SHORTEST_WAIT: u32 = 10;
/// A slow reply is remembered for this many timeouts.
const MEMORY: u32 = 60;

/// When a request may be sent again before its timeout has passed.
///
/// The earlier attempt then has a short timeout, and the next takes over its transaction ID, as in
/// the kernel's own retries. So a late reply to either is accepted, and the kernel holds only one.
/// The last attempt always gets the whole timeout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EarlyRetry {
    /// For a Set, and for what a device or a process may take long to answer.
    #[default]
    Never,
    /// Once one attempt has been lost, so that a device which is only slow is asked only once.
    AfterLoss,
    /// From the first attempt, where requests are known to get lost.
    AtOnce,
}

/// The round trips that a client has seen.
#[derive(Debug)]
pub(super) struct Timing {
    timeout: Duration,
    /// A moving average.
    typical: Option<Duration>,
    /// The longest of late, among the requests that may be retried early. It is not kept for each
    /// device, as the cables that lead to an overloaded switch do not say that they do.
    longest: Duration,
    longest_at: Duration,
}

impl Timing {
    pub(super) fn new(timeout: Duration) -> Self {
        Self { timeout, typical: None, longest: Duration::ZERO, longest_at: Duration::ZERO }
    }

    #[inline]
    pub(super) fn note_reply(&mut self, early_retry: EarlyRetry, sent_at: Duration, now: Duration) {
        let round_trip = now.saturating_sub(sent_at);
        let typical = self.typical.get_or_insert(round_trip);
        *typical = (*typical * 7 + round_trip) / 8;

        let is_forgotten = now > self.longest_at + self.timeout * MEMORY;
        if early_retry != EarlyRetry::Never && (round_trip > self.longest || is_forgotten) {
            (self.longest, self.longest_at) = (round_trip, now);
        }
    }

    /// How long an attempt keeps its place in the window.
    #[inline]
    pub(super) fn patience(&self) -> Duration {
        match self.typical {
            Some(typical) => MIN_PATIENCE.max(typical * PATIENCE_ROUND_TRIPS),
            None => self.timeout,
        }
    }

    /// Whether a reply that comes so soon after an attempt can be taken for that attempt's own.
    pub(super) fn is_prompt(&self, delay: Duration) -> bool {
        delay * 4 <= self.patience()
    }

    /// The timeout of an attempt that is to be retried early, unless it needs the whole one.
    /// `windows` is how many times the requests in flight would fill the window.
    pub(super) fn short_timeout(&self, windows: u32) -> Option<Duration> {
        // A retry waits its turn for the window, and until then the kernel would drop a late reply.
        let turn = self.patience() * windows;
        // Asking a slow device again would only lengthen its queue.
        let timeout = turn.max(self.longest * 2).max(self.timeout / SHORTEST_WAIT);
        if timeout < self.timeout { Some(timeout) } else { None }
    }
}
