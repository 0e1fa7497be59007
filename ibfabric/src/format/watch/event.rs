//! An event as a line, and as an object.

use std::fmt::{self, Display, Formatter};
use std::time::{Duration, SystemTime};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::{Event, Phase};
use crate::format::json::{Text, object};
use crate::model::{Printable, count, host_list};

/// A longer list of hosts is only counted, in a line.
const LONGEST_HOST_LIST: usize = 200;

pub(super) fn timestamp(time: SystemTime) -> jiff::Timestamp {
    jiff::Timestamp::try_from(time).unwrap_or_default()
}

/// Such as `45 s`, `12 min` or `3.5 h`.
pub(super) fn span(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ ..120.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let label =
            if self.phase == Phase::End { "ended".into() } else { self.severity.to_string() };
        let (time, summary) = (timestamp(self.time), Printable(&self.summary));
        write!(f, "{time:.0} {label:<7} {}: {summary}", self.kind)?;
        if let Some(lasted) = self.lasted {
            write!(f, "; lasted {}", span(lasted))?;
        }
        if !self.hosts.is_empty() {
            let mut hosts = host_list::compress(self.hosts.iter().map(String::as_str));
            if hosts.len() > LONGEST_HOST_LIST {
                hosts = count(self.hosts.len(), "host");
            }
            write!(f, "; affects {}", Printable(&hosts))?;
        }
        write!(f, " [{}]", self.key)
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "time": format!("{:.3}", timestamp(self.time)),
            "kind": Text(self.kind),
            "phase": Text(self.phase),
            "severity": Text(self.severity),
            "place": self.place,
            "summary": self.summary,
            "hosts": self.hosts,
            "key": self.key,
            "lasted": self.lasted.map(|lasted| lasted.as_secs_f64()),
        })
    }
}
