//! Telling by a file's content what it is.

use super::lines;
use crate::error::{Error, Result};
use crate::format::{ibdiagnet, port_list, routes, snapshot, topology};
use crate::model::Fabric;

const UNKNOWN: &str = "not a topology file or a snapshot, nor an ibdiagnet2.db_csv, an ibsim \
    netlist, or the output of ibnetdiscover -p or iblinkinfo";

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
    // A terminal's log may hold several listings, of which this one says the most about its nodes.
    if lines(text).any(|(_, line)| topology::is_node_line(line)) {
        return topology::read(text);
    }
    for (number, line) in lines(text) {
        if ibdiagnet::is_start(line) {
            return ibdiagnet::read(text);
        }
        if let Some(layout) = port_list::Layout::of(line) {
            return port_list::read(text, layout);
        }
        if routes::is_heading(line) {
            let message = "these are forwarding tables, which have no cables. Give them with \
                --load-routes, beside a topology of the same time";
            return Err(Error::format(number, message));
        }
    }
    // It has no whole node, and its reader can say why.
    if lines(text).any(|(_, line)| topology::is_start(line)) {
        return topology::read(text);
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
