//! Where each section is: between a line `START_NAME` and a line `END_NAME`.

use super::table::{Table, is_padding};
use crate::error::{Error, Result};
use crate::format::file;
use crate::model::Printable;

/// The sections that must be whole, and come only once.
const WANTED: [&str; 9] = [
    "RUN_INFO",
    "NODES",
    "PORTS",
    "LINKS",
    "SWITCHES",
    "SM_INFO",
    "PORT_HIERARCHY_INFO",
    "PM_INFO",
    "PM_DELTA",
];

/// These are read too, but the fabric stands without them. Any other is passed over.
const OPTIONAL: [&str; 3] = ["NODES_INFO", "TEMP_SENSING", "CABLE_INFO"];

pub(super) struct Sections<'a> {
    text: &'a [u8],
    found: Vec<Section<'a>>,
}

struct Section<'a> {
    name: &'static str,
    start_line: usize,
    /// From its START line up to its END line.
    text: &'a [u8],
}

/// A section whose END has not come yet.
struct Open<'a> {
    name: &'a [u8],
    line: usize,
    offset: usize,
}

pub(in crate::format) fn is_start(line: &[u8]) -> bool {
    marker(line, "START_").is_some()
}

/// The name in a line that is only `START_NAME` or `END_NAME`, perhaps as a spreadsheet saves it.
fn marker<'a>(line: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(prefix.len())?;
    if !start.eq_ignore_ascii_case(prefix.as_bytes()) {
        return None;
    }
    let (name, padding) = rest.split_at(rest.iter().position(is_padding).unwrap_or(rest.len()));
    if padding.iter().all(is_padding) { Some(name) } else { None }
}

fn wanted(name: &[u8]) -> Option<&'static str> {
    among(&WANTED, name)
}

fn among(names: &[&'static str], name: &[u8]) -> Option<&'static str> {
    names.iter().copied().find(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

impl<'a> Sections<'a> {
    pub(super) fn of(text: &'a [u8]) -> Result<Self> {
        let mut found: Vec<Section> = Vec::new();
        let mut open: Option<Open> = None;
        for (number, line) in file::lines(text) {
            let offset = line.as_ptr().addr() - text.as_ptr().addr();
            if let Some(name) = marker(line, "START_") {
                if let Some(earlier) = open.and_then(|it| wanted(it.name)) {
                    return Err(Error::format(number, format!("expected END_{earlier} first")));
                }
                if found.iter().any(|section| Some(section.name) == wanted(name)) {
                    return Err(file::second_dump(number));
                }
                open = Some(Open { name, line: number, offset });
            } else if let Some(name) = marker(line, "END_")
                && let Some(start) = open.take_if(|it| it.name.eq_ignore_ascii_case(name))
                && let Some(name) = wanted(name).or_else(|| among(&OPTIONAL, name))
            {
                let text = &text[start.offset..offset];
                found.push(Section { name, start_line: start.line, text });
            }
        }
        if let Some(Open { name, .. }) = open {
            let name = String::from_utf8_lossy(name);
            return Err(file::cut_short(text, format!("has no END_{:.40}", Printable(&name))));
        }
        Ok(Self { text, found })
    }

    /// `None` if the file lacks it, or it has not even a header.
    pub(super) fn get(&self, name: &str) -> Result<Option<Table<'a>>> {
        let Some(section) = self.found.iter().find(|section| section.name == name) else {
            return Ok(None);
        };
        Table::new(section.name, section.start_line, section.text)
    }

    pub(super) fn required(&self, name: &str) -> Result<Table<'a>> {
        let table = self.get(name)?;
        table.ok_or_else(|| file::cut_short(self.text, format!("has no section {name}")))
    }
}
