//! A monitor's update in Prometheus's text format.
//!
//! A large fabric's has hundreds of thousands of lines. So it comes in parts, none of which need be
//! kept, and each port's labels are written only once.
//!
//! | File | Job |
//! |---|---|
//! | `text` | Families, labels and samples |
//! | `status` | The monitor itself, and what it has found |
//! | `links` | Each cable's state and rate |
//! | `devices`, `ports` | What has the names of treydock/infiniband_exporter |
//! | `physical` | Firmware, modules and bit errors |
//! | `health` | A host's health check, which has metrics of its own |

mod devices;
mod health;
mod links;
mod physical;
mod ports;
mod status;
mod text;

#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use super::file;
use super::lazy::lazy;
use crate::analyze::Update;
use crate::error::Result;
use devices::Kind;
use ports::{COUNTERS, Rows};
use text::Text;

/// An update in Prometheus's text format. What was not read has no sample.
pub fn metrics(update: &Update) -> impl Display {
    lazy(|f| Parts::new(update.clone(), None).try_for_each(|part| f.write_str(&part)))
}

impl Update {
    /// Writes its [metrics](crate::format::metrics) to a file, which appears whole or not at all.
    pub fn save_metrics(&self, path: impl AsRef<Path>) -> Result<()> {
        file::write(path.as_ref(), |out| {
            Parts::new(self.clone(), None).try_for_each(|part| out.write_all(part.as_bytes()))
        })
    }
}

#[derive(Clone, Copy)]
enum Part {
    Status,
    Links,
    Physical,
    Devices(Kind),
    /// With an index into `COUNTERS`.
    Counter(Kind, usize),
}

/// The text, a few families at a time.
pub(crate) struct Parts {
    update: Update,
    age: Option<Duration>,
    left: std::vec::IntoIter<Part>,
    rows: Option<Rows>,
}

impl Parts {
    /// A file has no `age`, as that would stand still.
    pub(crate) fn new(update: Update, age: Option<Duration>) -> Self {
        let mut parts = vec![Part::Status];
        if update.sight.is_some() {
            parts.extend([Part::Links, Part::Physical]);
            for kind in [Kind::Switch, Kind::Hca] {
                parts.push(Part::Devices(kind));
                parts.extend((0..COUNTERS.len()).map(|index| Part::Counter(kind, index)));
            }
        }
        Self { update, age, left: parts.into_iter(), rows: None }
    }
}

impl Iterator for Parts {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let part = self.left.next()?;
        let mut text = Text::default();
        let Some(sight) = &self.update.sight else {
            status::write(&mut text, &self.update, self.age, None);
            return Some(text.finish());
        };
        let rows = self.rows.get_or_insert_with(|| Rows::of(sight));
        match part {
            Part::Status => status::write(&mut text, &self.update, self.age, Some(rows)),
            Part::Links => links::write(&mut text, sight),
            Part::Physical => {
                if let Some(look) = &self.update.physical {
                    physical::write(&mut text, look);
                }
            }
            Part::Devices(kind) => devices::write(&mut text, kind, &sight.fabric, rows),
            Part::Counter(kind, index) => rows.write_counter(&mut text, kind, index),
        }
        Some(text.finish())
    }
}
