//! Snapshots: a whole fabric as one JSON object. `docs/snapshot-format.md` defines the format.
//!
//! Each section has a file, with the records that it both writes and reads, and a word in
//! `sections!` below. Records are converted one at a time, and never all held.
//!
//! The format only grows. A new section or field must be optional, and leaves the version as it is.

mod answer;
mod ids;
mod layout;
mod nodes;
mod origin;
mod outline;
pub(super) mod packing;
mod part;
mod values;

mod forwarding;
mod gaps;
mod groups;
mod incomplete;
mod labels;
mod managers;
mod packed_sweeps;
mod path_sls;
mod physical;
mod pkeys;
mod probes;
mod retries;
mod sl_to_vl;
mod states;
mod sweeps;

#[cfg(test)]
mod tests;

use std::io::{self, Write};

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use crate::model::{Fabric, UnknownGap};
use crate::{Error, Result};
use ids::{Loading, Saving};
use outline::Outline;
use part::Part;
use values::Verbatim;

const FORMAT: &str = "ibfabric-snapshot";
const VERSION: u64 = 1;

/// Lists the sections that follow `nodes`, in their order. Each is the module of that name, whose
/// `write` gives `None` if the section was not collected.
macro_rules! sections {
    ($($name:ident),*) => {
        const SECTIONS: &[&str] = &[$(stringify!($name)),*];

        fn write_sections<M: SerializeMap>(saving: &Saving, out: &mut M) -> Result<(), M::Error> {
            $(if let Some(section) = $name::write(saving) {
                out.serialize_entry(stringify!($name), &section)?;
            })*
            Ok(())
        }

        fn read_sections(outline: &Outline, loading: &mut Loading) -> Result<()> {
            $(if let Some(section) = outline.get(stringify!($name)) {
                $name::read(section, loading)?;
            })*
            Ok(())
        }
    };
}

sections!(
    gaps,
    incomplete,
    retries,
    probes,
    managers,
    pkeys,
    groups,
    labels,
    states,
    forwarding,
    path_sls,
    sl_to_vl,
    physical,
    sweeps,
    packed_sweeps
);

fn is_known(name: &str) -> bool {
    ["format", "version", "complete", "origin", "nodes"].contains(&name) || SECTIONS.contains(&name)
}

struct Snapshot<'a>(Saving<'a>);

impl Serialize for Snapshot<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saving = &self.0;
        let mut out = serializer.serialize_map(None)?;
        out.serialize_entry("format", FORMAT)?;
        out.serialize_entry("version", &VERSION)?;
        out.serialize_entry("complete", &saving.fabric.is_survey_complete())?;
        // It is short, and tells a person what the file is, so it comes before the nodes.
        out.serialize_entry("origin", &origin::write(saving))?;
        out.serialize_entry("nodes", &nodes::write(saving))?;
        write_sections(saving, &mut out)?;
        for (name, json) in &saving.fabric.sections.unknown.sections {
            out.serialize_entry(name, &Verbatim(json))?;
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
    if text.trim_ascii_start().starts_with(b"{") {
        return true;
    }
    let head = &text[..text.len().min(1024)];
    let mark = format!("\"format\": \"{FORMAT}\"");
    // Within a line, it may be a node's description.
    super::file::lines(head).any(|(_, line)| line.starts_with(mark.as_bytes()))
}

pub(super) fn read(bytes: &[u8]) -> Result<Fabric> {
    super::file::refuse_mail_quote(bytes)?;
    let outline = Outline::of(Part::whole(bytes)?)?;
    check_format(outline.get("format"))?;
    check_version(outline.get("version"))?;

    let Some(nodes) = outline.get("nodes") else {
        return Err(Error::format(None, "the snapshot has no \"nodes\""));
    };
    let mut loading = nodes::read(nodes)?;
    if let Some(origin) = outline.get("origin") {
        origin::read(origin, &mut loading)?;
    }
    read_sections(&outline, &mut loading)?;

    let mut fabric = loading.fabric;
    fabric.sections.unknown.sections = outline.unknown_sections()?;
    let is_marked_incomplete = outline.get("complete").is_some_and(|it| it.text() == "false");
    if has_hidden_failure(&fabric, is_marked_incomplete) {
        fabric.sections.unknown.gaps.push(UnknownGap::unexplained());
    }
    Ok(fabric)
}

/// Whether a file is incomplete for a reason that no gap of the fabric stands for yet.
fn has_hidden_failure(fabric: &Fabric, is_marked_incomplete: bool) -> bool {
    // Only here does the mark decide. Any other fabric gets it when it is saved, and must then
    // load the same.
    if fabric.is_survey_complete() {
        return is_marked_incomplete;
    }
    // Failures that can be seen here need not be all: a later release keeps a section's failures in
    // that section. Whatever else is unknown about it, the format has them in `unread`.
    let unknown = &fabric.sections.unknown;
    let has_unread = unknown.sections.iter().any(|(_, json)| json.contains("\"unread\""));
    has_unread && !unknown.gaps.contains(&UnknownGap::unexplained())
}

fn check_format(format: Option<Part>) -> Result<()> {
    if let Some(format) = format
        && format.parse::<String>().is_ok_and(|name| name == FORMAT)
    {
        return Ok(());
    }
    let message = format!("JSON, but not a snapshot: it lacks \"format\": \"{FORMAT}\"");
    Err(Error::format(None, message))
}

fn check_version(version: Option<Part>) -> Result<()> {
    let Some(part) = version else {
        return Err(Error::format(None, "the snapshot has no \"version\""));
    };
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
