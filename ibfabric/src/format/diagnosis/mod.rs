//! Reports, traces, diagnoses, subnet managers and pings as text.

mod json;
mod report;
mod stat;
mod trace;
mod why;

use std::fmt::{self, Formatter};
use std::time::Duration;

pub use stat::StatLayout;

use crate::analyze::wording::end;
use crate::model::Printable;
use crate::{Manager, Pings};

const COLUMNS: usize = 100;
/// The lines of evidence that are shown. JSON has all.
const SHOWN: usize = 6;

/// Writes text after `lead`, broken between words, with the further lines indented as far.
fn wrap(f: &mut Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    let indent = lead.chars().count();
    let mut column = indent;
    f.write_str(lead)?;
    // A command in backticks stays on one line.
    let mut is_quoted = false;
    let words = text.split(|c| {
        is_quoted ^= c == '`';
        c == ' ' && !is_quoted
    });
    for (index, word) in words.enumerate() {
        let width = word.chars().count();
        if index > 0 && column + 1 + width > COLUMNS {
            write!(f, "\n{:indent$}", "")?;
            column = indent;
        } else if index > 0 {
            f.write_str(" ")?;
            column += 1;
        }
        f.write_str(word)?;
        column += width;
    }
    writeln!(f)
}

/// Writes what follows a summary: the first lines of evidence, and the action.
fn details<'a>(
    f: &mut Formatter<'_>,
    indent: usize,
    evidence: impl ExactSizeIterator<Item = &'a str>,
    action: Option<&str>,
) -> fmt::Result {
    let (margin, total) = (" ".repeat(indent), evidence.len());
    let shown = if total > SHOWN { SHOWN - 1 } else { total };
    evidence.take(shown).try_for_each(|line| wrap(f, &format!("{margin}- "), line))?;
    if total > shown {
        writeln!(f, "{margin}- and {} more, which --json lists", total - shown)?;
    }
    action.map_or(Ok(()), |action| wrap(f, &format!("{margin}Next: "), action))
}

/// One line, such as `master   priority 0, LID 1, GUID 0x…, activity 1234, on leaf1`.
impl fmt::Display for Manager<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (lid, guid) =
            (self.port.lid().unwrap_or_default(), self.port.guid().unwrap_or_default());
        let place = format!("{} (LID {lid}, GUID {guid})", end(self.port));
        match self.info {
            Ok(info) => write!(
                f,
                "{place}: {}, priority {}, activity {}",
                info.state(),
                info.priority(),
                info.activity()
            ),
            Err(cause) => write!(f, "{place}: state unknown: {cause}"),
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Pings {
    fn server(&self) -> String {
        match &self.host {
            Some(host) => format!("{} (Lid {})", Printable(host), self.lid),
            None => format!("Lid {}", self.lid),
        }
    }

    /// A line about the last ping, which for an answer is `ibping`'s.
    pub fn describe_last(&self) -> Option<String> {
        Some(match self.last? {
            Ok(trip) => format!("Pong from {}: time {:.3} ms", self.server(), milliseconds(trip)),
            Err(failure) => format!("No pong from {}: {failure}", self.server()),
        })
    }
}

/// The statistics, as `ibping` ends with them.
impl fmt::Display for Pings {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { sent, received, .. } = *self;
        let (loss, time) = ((sent - received) * 100 / sent.max(1), self.elapsed.as_millis());
        writeln!(f, "--- {} ibping statistics ---", self.server())?;
        writeln!(
            f,
            "{sent} packets transmitted, {received} received, {loss}% packet loss, time {time} ms"
        )?;
        match [self.min, self.mean, self.max].map(|time| time.map(milliseconds)) {
            [Some(min), Some(mean), Some(max)] => {
                writeln!(f, "rtt min/avg/max = {min:.3}/{mean:.3}/{max:.3} ms")
            }
            _ => Ok(()),
        }
    }
}
