//! Pings, as `ibping` prints them.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::format::json::object;
use crate::model::{Pings, Printable};

impl Pings {
    /// A line about the last ping, which for an answer is `ibping`'s.
    pub fn describe_last(&self) -> Option<String> {
        Some(match self.last? {
            Ok(trip) => format!("Pong from {}: time {:.3} ms", self.server(), milliseconds(trip)),
            Err(failure) => format!("No pong from {}: {failure}", self.server()),
        })
    }

    fn server(&self) -> String {
        match &self.host {
            Some(host) => format!("{} (Lid {})", Printable(host), self.lid),
            None => format!("Lid {}", self.lid),
        }
    }
}

/// The statistics, as `ibping` ends with them.
impl Display for Pings {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { sent, received, .. } = *self;
        let loss = (sent - received) * 100 / sent.max(1);
        let time = self.elapsed.as_millis();
        writeln!(f, "--- {} ibping statistics ---", self.server())?;
        write!(f, "{sent} packets transmitted, {received} received, ")?;
        writeln!(f, "{loss}% packet loss, time {time} ms")?;
        // Without an answer, there is no round trip.
        if let (Some(min), Some(mean), Some(max)) = (self.min, self.mean, self.max) {
            let [min, mean, max] = [min, mean, max].map(milliseconds);
            writeln!(f, "rtt min/avg/max = {min:.3}/{mean:.3}/{max:.3} ms")?;
        }
        Ok(())
    }
}

impl Serialize for Pings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "lid": self.lid.0,
            "host": self.host,
            "sent": self.sent,
            "received": self.received,
            "min_ms": self.min.map(milliseconds),
            "mean_ms": self.mean.map(milliseconds),
            "max_ms": self.max.map(milliseconds),
        })
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
