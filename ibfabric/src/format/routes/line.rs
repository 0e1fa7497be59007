//! The lines of a forwarding table from `ibroute`, `dump_fts` or OpenSM.
//!
//! ```text
//! Unicast lids [0x0-0x7] of switch Lid 1 guid 0x0000000000200000 (edge):
//! 0x0002 015 : (Channel Adapter portguid 0x0000000000100001: 'yew')
//! 1 valid lids dumped
//! ```

use ibmad::wire::{Guid, Lid};

use crate::format::cursor::{Cursor, Parsed};
use crate::model::LIDS_PER_BLOCK;

pub(super) enum Line {
    Heading(Heading),
    Route {
        lid: Lid,
        port: u8,
        is_padded: bool,
    },
    /// It starts as a route does.
    BadRoute,
    /// The last line of a table. OpenSM's has the highest LID, and never says `valid`.
    Count {
        number: usize,
        is_valid: bool,
    },
    /// We write a line for the LIDs that we could not read.
    Unread {
        first: Lid,
        last: Lid,
    },
    /// `dump_fts` says this on stderr, and goes on to print the ports of the block before.
    FailedBlock {
        switch: Guid,
        block: u16,
    },
    /// The heading of a table of another kind.
    Multicast,
    Foreign,
}

#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub(super) first: Lid,
    pub(super) top: Lid,
    /// Only OpenSM writes these two in decimal.
    pub(super) is_from_opensm: bool,
    /// Unless it was reached by directed route.
    pub(super) lid: Option<Lid>,
    pub(super) guid: Guid,
}

pub(in crate::format) fn is_heading(line: &[u8]) -> bool {
    Cursor(line).after_phrase("Unicast lids [").is_some()
}

/// Where a message from stderr starts, if one has landed within a line of stdout.
pub(super) fn start_of_warning(line: &[u8]) -> Option<usize> {
    // Rows are most of a file, and one call finds any of these in them.
    memchr::memchr2_iter(b'w', b'G', line).find_map(|at| {
        let starts_at = |before: usize, text: &str| {
            at.checked_sub(before).filter(|&start| line[start..].starts_with(text.as_bytes()))
        };
        starts_at(2, "ibwarn: [").or_else(|| starts_at(4, "SubnGet("))
    })
}

pub(super) fn parse(line: &[u8]) -> Parsed<Line> {
    let text = Cursor(line);
    if text.starts_with("0x") {
        return Ok(route(text).unwrap_or(Line::BadRoute));
    }
    if let Some(rest) = text.after_phrase("Unicast lids [") {
        const EXPECTED: &str = "a range of unicast LIDs, and then the switch's GUID and name";
        return Ok(Line::Heading(heading(rest).ok_or(EXPECTED)?));
    }
    if text.after_phrase("Multicast mlids").is_some() {
        return Ok(Line::Multicast);
    }
    Ok(count(text).or_else(|| unread(text)).or_else(|| failed_block(text)).unwrap_or(Line::Foreign))
}

/// The port is decimal, for all its zeros. What follows it varies, and says nothing new.
fn route(text: Cursor<'_>) -> Option<Line> {
    let (digits, rest) = text.after("0x")?.0.split_at_checked(4)?;
    let lid = Lid(u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?);
    let mut rest = Cursor(rest);
    let is_padded = rest.without_spacing().len() >= 3;
    let port = rest.take_decimal()?;
    let is_whole = rest.is_empty() || rest.starts_with(":") || rest.starts_with("#");
    if is_whole { Some(Line::Route { lid, port, is_padded }) } else { None }
}

fn heading(mut text: Cursor<'_>) -> Option<Heading> {
    let is_from_opensm = !text.starts_with("0x");
    let first = Lid(text.take_number()?);
    let mut text = text.after("-")?;
    let top = text.take_number().map(Lid).filter(|&top| top <= Lid::MAX_UNICAST)?;
    let mut text = text.after_phrase("] of switch")?;
    let lid = text.after("Lid").and_then(|mut rest| rest.take_decimal()).map(Lid);
    text.take_until("guid")?;
    let guid = Guid(text.take_hex()?);
    // The name shows that the GUID is whole.
    if text.starts_with("(") {
        Some(Heading { first, top, is_from_opensm, lid, guid })
    } else {
        None
    }
}

fn count(mut text: Cursor<'_>) -> Option<Line> {
    let number = text.take_decimal()?;
    let is_valid = text.take("valid");
    text.after_phrase("lids dumped")?;
    Some(Line::Count { number, is_valid })
}

fn unread(text: Cursor<'_>) -> Option<Line> {
    let mut text = text.after_phrase("# LIDs")?;
    let first = Lid(text.take_decimal()?);
    let mut text = text.after("to")?;
    let last = Lid(text.take_decimal()?);
    text.after_phrase("could not be read")?;
    Some(Line::Unread { first, last })
}

fn failed_block(text: Cursor<'_>) -> Option<Line> {
    let mut text = text.after("SubnGet(LFT)")?;
    text.take_until("Node GUID")?;
    let switch = Guid(text.take_hex()?);
    text.take_until("AM")?;
    let block =
        u16::try_from(text.take_hex()?).ok().filter(|&it| it <= u16::MAX / LIDS_PER_BLOCK)?;
    Some(Line::FailedBlock { switch, block })
}
