//! The top level of a snapshot: the name and the text of each section, in any order.

use std::fmt;
use std::sync::Arc;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::is_known;
use super::part::Part;
use crate::Result;

/// The most sections that this release does not know, which bounds the memory for their names.
const MAX_UNKNOWN: usize = 1000;

pub(super) struct Outline<'a> {
    file: Part<'a>,
    entries: Entries<'a>,
}

#[derive(Default)]
struct Entries<'a> {
    known: Vec<(String, &'a RawValue)>,
    /// At most one more than the limit.
    unknown: Vec<(String, &'a RawValue)>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(file: Part<'a>) -> Result<Self> {
        Ok(Self { file, entries: file.outline()? })
    }

    /// A section that this release knows, unless it is absent or `null`.
    pub(super) fn get(&self, name: &'static str) -> Option<Part<'a>> {
        let (_, value) = self.entries.known.iter().find(|(known, _)| known == name)?;
        if value.get() == "null" { None } else { Some(self.file.section(name, value)) }
    }

    /// The name and the JSON of each of the others.
    pub(super) fn unknown_sections(&self) -> Result<Vec<(String, Arc<str>)>> {
        let unknown = &self.entries.unknown;
        if unknown.len() > MAX_UNKNOWN {
            return Err(self
                .file
                .error(format!("over the limit of {MAX_UNKNOWN} unknown sections")));
        }
        Ok(unknown.iter().map(|(name, value)| (name.clone(), value.get().into())).collect())
    }
}

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries::default())
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if self.known.iter().any(|(known, _)| *known == name) {
                return Err(de::Error::custom(format_args!("duplicate field `{name}`")));
            }
            let value = map.next_value()?;
            if is_known(&name) {
                self.known.push((name, value));
            } else if self.unknown.len() <= MAX_UNKNOWN {
                self.unknown.push((name, value));
            }
        }
        Ok(self)
    }
}
