//! Snapshots: a whole fabric as one JSON object. `docs/snapshots.md` defines the format.
//!
//! Each section has a file, with the records that it both writes and reads, and a line in each of
//! [`Sections`], [`Snapshot`] and [`read`]. Records are converted one at a time, and never all held.
//!
//! The format only grows. A new section or field must be optional, and leaves the version as it is.

mod gaps;
mod layout;
mod nodes;
mod origin;
mod part;
mod places;
mod survey;
mod sweeps;
mod values;

#[cfg(test)]
mod tests;

use std::io::{self, Write};

use serde::ser::{SerializeMap, Serializer};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Error, Fabric, Result};
use part::Part;
use places::{Loading, Saving};

const FORMAT: &str = "ibfabric-snapshot";
const VERSION: u64 = 1;

/// The text of each section that this release knows. They may come in any order.
#[derive(Deserialize)]
struct Sections<'a> {
    #[serde(borrow)]
    format: Option<&'a RawValue>,
    version: Option<&'a RawValue>,
    origin: Option<&'a RawValue>,
    nodes: Option<&'a RawValue>,
    gaps: Option<&'a RawValue>,
    retries: Option<&'a RawValue>,
    probes: Option<&'a RawValue>,
    managers: Option<&'a RawValue>,
    pkeys: Option<&'a RawValue>,
    groups: Option<&'a RawValue>,
    sweeps: Option<&'a RawValue>,
}

struct Snapshot<'a>(Saving<'a>);

impl Serialize for Snapshot<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(saving), mut out) = (self, serializer.serialize_map(None)?);
        out.serialize_entry("format", FORMAT)?;
        out.serialize_entry("version", &VERSION)?;
        out.serialize_entry("complete", &saving.fabric.is_survey_complete())?;
        out.serialize_entry("origin", &origin::write(saving))?;
        out.serialize_entry("nodes", &nodes::write(saving))?;
        out.serialize_entry("gaps", &gaps::write(saving))?;
        out.serialize_entry("retries", &gaps::write_retries(saving, saving.fabric.retries()))?;
        if let Some(probes) = &saving.fabric.sections.probes {
            out.serialize_entry("probes", &gaps::write_retries(saving, probes))?;
        }
        if let Some(managers) = survey::write_managers(saving) {
            out.serialize_entry("managers", &managers)?;
        }
        if let Some(pkeys) = survey::write_pkeys(saving) {
            out.serialize_entry("pkeys", &pkeys)?;
        }
        if let Some(groups) = survey::write_groups(saving) {
            out.serialize_entry("groups", &groups)?;
        }
        if !saving.fabric.sweeps().is_empty() {
            out.serialize_entry("sweeps", &sweeps::write(saving))?;
        }
        out.end()
    }
}

/// Writes a snapshot, and fails as soon as it is one that [`read`] would refuse for its size.
pub(crate) fn write(fabric: &Fabric, out: &mut dyn Write) -> io::Result<()> {
    nodes::check_names(fabric)?;
    layout::write(&Snapshot(Saving::new(fabric)), out, super::MAX_FILE_SIZE)
}

/// Whether a text is meant as a snapshot, even if something stands before it.
pub(super) fn is_meant(text: &[u8]) -> bool {
    let (head, mark) = (&text[..text.len().min(1024)], format!("\"format\": \"{FORMAT}\""));
    // Within a line, it may be a node's description.
    let is_marked = super::file::lines(head).any(|(_, line)| line.starts_with(mark.as_bytes()));
    text.trim_ascii_start().starts_with(b"{") || is_marked
}

pub(super) fn read(bytes: &[u8]) -> Result<Fabric> {
    let file = Part::whole(bytes)?;
    let sections: Sections = file.outline()?;
    let section = |name, text: Option<_>| Some(file.section(name, text?));
    check_header(section("format", sections.format), section("version", sections.version))?;

    let nodes = section("nodes", sections.nodes);
    let mut loading =
        nodes::read(nodes.ok_or_else(|| Error::format(None, "the snapshot has no \"nodes\""))?)?;
    let mut add = |name, text, read: fn(Part, &mut Loading) -> Result<()>| {
        section(name, text).map_or(Ok(()), |part| read(part, &mut loading))
    };
    add("origin", sections.origin, origin::read)?;
    add("gaps", sections.gaps, gaps::read)?;
    add("retries", sections.retries, gaps::read_retries)?;
    add("probes", sections.probes, gaps::read_probes)?;
    add("managers", sections.managers, survey::read_managers)?;
    add("pkeys", sections.pkeys, survey::read_pkeys)?;
    add("groups", sections.groups, survey::read_groups)?;
    add("sweeps", sections.sweeps, sweeps::read)?;
    Ok(loading.fabric)
}

fn check_header(format: Option<Part>, version: Option<Part>) -> Result<()> {
    if format.and_then(|format| format.parse::<String>().ok()).is_none_or(|name| name != FORMAT) {
        let message = format!("JSON, but not a snapshot: it lacks \"format\": \"{FORMAT}\"");
        return Err(Error::format(None, message));
    }
    let part = version.ok_or_else(|| Error::format(None, "the snapshot has no \"version\""))?;
    match part.parse()? {
        VERSION => Ok(()),
        0 => Err(part.error("there is no version 0")),
        version => Err(Error::format(
            None,
            format!(
                "a snapshot of version {version}, but this release of ibfabric reads only up to \
                 version {VERSION}. Upgrade ibfabric."
            ),
        )),
    }
}
