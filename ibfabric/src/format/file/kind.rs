//! Telling by a file's content what it is.

use ibmad::wire::Guid;

use super::{lines, second_dump};
use crate::error::{Error, Result};
use crate::format::cursor::Cursor;
use crate::format::port_list::{self, Layout};
use crate::format::{ibdiagnet, routes, snapshot, topology};
use crate::model::Fabric;

const UNKNOWN: &str = "not a topology file or a snapshot, nor an ibdiagnet2.db_csv, an ibsim \
    netlist, or the output of ibnetdiscover -p or iblinkinfo";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Topology,
    Ibdiagnet,
    Listing(Layout),
}

/// The lines of one kind. A terminal's log may hold several.
struct Part {
    kind: Kind,
    first_line: usize,
    /// The first that a listing names.
    guid: Option<Guid>,
}

/// Gives a text to the reader of its format.
pub(super) fn read_fabric(text: &[u8]) -> Result<Fabric> {
    read_by_kind(text).map_err(|mut error| {
        // They are not taken out, as a description may hold any bytes.
        if let Error::Format { message, .. } = &mut error
            && memchr::memmem::find(text, b"\x1b[").is_some()
        {
            *message += " (The file has a terminal's colour codes, which may be the cause.)";
        }
        error
    })
}

fn read_by_kind(text: &[u8]) -> Result<Fabric> {
    if snapshot::is_meant(text) {
        return snapshot::read(text);
    }
    let parts = parts(text);
    if let [_, second, ..] = &parts[..]
        && parts.iter().any(|part| part.kind == Kind::Ibdiagnet)
    {
        return Err(second_dump(second.first_line));
    }
    // A topology file says the most about its nodes.
    let topology = parts.iter().find(|part| part.kind == Kind::Topology);
    let Some(chosen) = topology.or(parts.first()) else { return refuse(text) };
    let fabric = match chosen.kind {
        Kind::Topology => topology::read(text)?,
        Kind::Ibdiagnet => ibdiagnet::read(text)?,
        Kind::Listing(layout) => port_list::read(text, layout)?,
    };

    // Another listing of the same subnet loses nothing by being passed over.
    for other in parts.iter().filter(|part| part.kind != chosen.kind) {
        if other.guid.is_some_and(|guid| fabric.nodes_by_guid(guid).len() == 0) {
            return Err(second_dump(other.first_line.max(chosen.first_line)));
        }
    }
    Ok(fabric)
}

/// In the order in which they start.
fn parts(text: &[u8]) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    for (number, line) in lines(text) {
        let has_topology = parts.iter().any(|part| part.kind == Kind::Topology);
        let Some(kind) = kind_of(line, has_topology) else { continue };
        let index = parts.iter().position(|part| part.kind == kind).unwrap_or(parts.len());
        if index == parts.len() {
            parts.push(Part { kind, first_line: number, guid: None });
        }
        if let (Kind::Listing(_), None) = (kind, parts[index].guid) {
            parts[index].guid = first_guid(line);
        }
    }
    parts
}

fn kind_of(line: &[u8], has_topology: bool) -> Option<Kind> {
    if line.starts_with(b"[") || line.starts_with(b"#") {
        None // These are most of a topology file, and decide nothing.
    } else if !has_topology && topology::is_node_line(line) {
        Some(Kind::Topology)
    } else if ibdiagnet::is_start(line) {
        Some(Kind::Ibdiagnet)
    } else {
        Layout::of(line).map(Kind::Listing)
    }
}

/// One before any name, which may hold a GUID too.
fn first_guid(line: &[u8]) -> Option<Guid> {
    let mut text = Cursor(line.split(|byte| b"\"'".contains(byte)).next()?);
    text.take_until("0x")?;
    text.take_hex().map(Guid)
}

/// For a text in which no line is a whole node's or port's.
fn refuse(text: &[u8]) -> Result<Fabric> {
    if let Some((number, _)) = lines(text).find(|(_, line)| routes::is_heading(line)) {
        let message = "these are forwarding tables, which have no cables. Give them with \
            --load-routes, beside a topology of the same time";
        return Err(Error::format(number, message));
    }
    if lines(text).any(|(_, line)| topology::is_start(line)) {
        return topology::read(text); // Its reader can say what is wrong.
    }
    Err(Error::format(None, why_unknown(text, UNKNOWN)))
}

/// The message that a text is not in the expected format, with the cause if that shows.
pub(in crate::format) fn why_unknown(text: &[u8], message: &str) -> String {
    if text.contains(&0) {
        let cure = "Unpack it if it is an archive, and save it as UTF-8 if it is UTF-16";
        format!("{message}: it is not UTF-8 text. {cure}")
    } else if lines(text).next().is_none() {
        format!("{message}: it is empty")
    } else {
        message.into()
    }
}
