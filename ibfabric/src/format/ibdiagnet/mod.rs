//! Reading `ibdiagnet2.db_csv`, which holds what ibdiagnet collected as sections of CSV.
//!
//! | File | Job |
//! |---|---|
//! | `sections` | Where each section is |
//! | `table` | One section's columns, rows and numbers |
//! | `fields` | From a row to an attribute |
//! | `nodes` | NODES, SWITCHES, LINKS, SM_INFO and the ports' labels |
//! | `ports` | PORTS |
//! | `counters` | PM_INFO and PM_DELTA |
//! | `physical` | Firmware, temperatures, cables and FEC |
//!
//! The file holds M_Keys and SM_Keys. Their columns are never read, and no error quotes a row or a
//! cell, as one that has slipped may be a key.

mod counters;
mod fields;
mod nodes;
mod physical;
mod ports;
mod sections;
mod table;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::file;
use crate::analyze::wording::list;
use crate::error::{Error, Result};
use crate::model::{Fabric, Printable};
use nodes::Draft;
use sections::Sections;
pub(super) use sections::is_start;
use table::Table;

const USUAL_NAME: &str = "ibdiagnet2.db_csv";

/// The dump in a folder that ibdiagnet wrote, whatever the first part of its name.
pub(super) fn file_in(folder: &Path) -> Result<PathBuf> {
    let mut dumps = file::files_in(folder)?;
    dumps.retain(|path| {
        let name = path.as_os_str().as_encoded_bytes();
        name.ends_with(b".db_csv") || name.ends_with(b".db_csv.gz")
    });
    let message = match &dumps[..] {
        [only] => return Ok(only.clone()),
        [] => format!("this folder has no {USUAL_NAME}"),
        _ => {
            let names = dumps.iter().map(|it| it.file_name().unwrap_or_default().to_string_lossy());
            let names = list(names.map(|name| Printable(&name).to_string()));
            format!("this folder has several dumps: {names}. Name one")
        }
    };
    Err(Error::format(None, message).in_file(folder))
}

pub(super) fn read(text: &[u8]) -> Result<Fabric> {
    let sections = Sections::of(text)?;
    let mut draft = Draft::of_nodes(&sections.required("NODES")?)?;
    ports::read(&sections.required("PORTS")?, &mut draft)?;
    draft.add_links(&sections.required("LINKS")?)?;
    if let Some(table) = sections.get("SWITCHES")? {
        draft.add_switches(&table)?;
    }
    if let Some(table) = sections.get("SM_INFO")? {
        draft.add_managers(&table)?;
    }
    // No verdict rests on the labels or the date, so they are no reason to refuse the rest.
    if let Ok(Some(table)) = sections.get("PORT_HIERARCHY_INFO") {
        let _ = draft.add_labels(&table);
    }
    if let Ok(Some(table)) = sections.get("RUN_INFO") {
        draft.fabric.origin.time = date(&table);
    }
    draft.fabric.decode();
    if let Some(table) = sections.get("PM_INFO")? {
        let sweeps = counters::read(&table, sections.get("PM_DELTA")?.as_ref(), &draft)?;
        draft.fabric.sections.sweeps = sweeps;
    }
    draft.fabric.sections.physical = physical::read(&sections, &draft);
    Ok(draft.names.finish(draft.fabric))
}

/// From `2026-03-02 09:15:00 UTC +0000`. In any other form, it is not known.
fn date(table: &Table<'_>) -> Option<SystemTime> {
    let column = table.column(&["Date"]);
    let mut time = None;
    let _ = table.each_row_with_text(table.column(&["Args"]), |row| {
        let text = String::from_utf8_lossy(&row.text(column)).into_owned();
        if let [day, hour, _zone, offset] = Vec::from_iter(text.split_whitespace())[..] {
            let parsed = jiff::Timestamp::strptime("%F %T %z", format!("{day} {hour} {offset}"));
            time = parsed.ok().and_then(|time| SystemTime::try_from(time).ok());
        }
        Ok(())
    });
    time
}
