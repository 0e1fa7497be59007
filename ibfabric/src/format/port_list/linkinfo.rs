//! The lines of `iblinkinfo`. The last is with `-l`.
//!
//! ```text
//! Switch: 0x0000000000200000 edge:
//!    1  1[  ] ==( 4X  25.78125 Gbps Active/  LinkUp)==>  2  1[  ] "yew" ( )
//!    1  4[  ] ==(  Down/ Polling)==>  [  ] "" ( )
//! CA: yew:
//!    0x0000000000100001  2  1[  ] ==( 4X  25.78125 Gbps Active/  LinkUp)==>  1  1[  ] "edge" ( )
//! 0x0000000000200000 " edge"  1  1[  ] ==( 4X  25.78125 Gbps Active/  LinkUp)==>  0x0000000000100001  2  1[  ] "yew" ( )
//! ```

use ibmad::wire::{Guid, NodeKind, PortState, Speed, Width};

use super::{End, PortLine, take_guid, take_lid, take_port, within_parentheses};
use crate::format::cursor::{Cursor, Parsed};
use crate::model::ListedState;

const ARROW_START: &str = "==(";
const ARROW_END: &str = "==>";

#[derive(Clone, Copy)]
pub(super) struct Heading<'a> {
    number: usize,
    kind: NodeKind,
    /// Only a switch's has one.
    guid: Option<Guid>,
    name: &'a [u8],
}

pub(super) fn is_port_line(line: &[u8]) -> bool {
    let mut text = Cursor(line);
    text.take_until(ARROW_START).is_some_and(ends_as_a_port)
}

fn ends_as_a_port(near: Cursor<'_>) -> bool {
    near.0.trim_ascii_end().ends_with(b"]")
}

/// `None` for a line that is no port's. A heading is kept for the lines below it.
pub(super) fn parse<'a>(
    number: usize,
    line: &'a [u8],
    heading: &mut Option<Heading<'a>>,
) -> Parsed<Option<PortLine<'a>>> {
    if let Some(new) = parse_heading(number, line) {
        *heading = Some(new);
        return Ok(None);
    }
    let mut text = Cursor(line);
    let Some(near) = text.take_until(ARROW_START) else {
        // A line that stops before its arrow is a port's all the same.
        let mut start = Cursor(line);
        let is_cut =
            text.starts_with("0x") || (start.take_decimal::<u16>().is_some() && is_address(start));
        return if is_cut { Err("the link's state, after ==(") } else { Ok(None) };
    };
    if !ends_as_a_port(near) {
        return Ok(None);
    }
    let mut line = near_end(number, near, *heading)?;
    let link = text.take_until(ARROW_END).ok_or("the link's state, before ==>")?;
    read_link(link, &mut line).ok_or("the link's states, such as Active/LinkUp")?;
    read_far_end(text, &mut line)?;
    Ok(Some(line))
}

/// Whether what follows a LID is a port's number and bracket, or as much of them as there is.
fn is_address(mut text: Cursor<'_>) -> bool {
    text.take_decimal::<u8>();
    text.is_empty() || text.starts_with("[")
}

fn parse_heading(number: usize, line: &[u8]) -> Option<Heading<'_>> {
    let mut text = Cursor(line.strip_suffix(b":")?);
    let (kind, guid) = if text.take("Switch") {
        text.take(":"); // Old releases have none.
        (NodeKind::Switch, Some(take_guid(&mut text).ok()?))
    } else if text.take("CA:") {
        (NodeKind::Ca, None)
    } else if text.take("Router:") {
        (NodeKind::Router, None)
    } else {
        return None;
    };
    Some(Heading { number, kind, guid, name: text.0.trim_ascii() })
}

fn near_end<'a>(
    number: usize,
    mut text: Cursor<'a>,
    heading: Option<Heading<'a>>,
) -> Parsed<PortLine<'a>> {
    let own_guid = if text.starts_with("0x") { Some(take_guid(&mut text)?) } else { None };
    let (heading, guid, name) = match (text.take_description(), heading) {
        (Some(name), _) => (None, own_guid, name.trim_ascii()),
        // The GUID is either in a switch's heading or on an adapter's line.
        (None, Some(heading)) if heading.guid.is_some() != own_guid.is_some() => {
            (Some(heading), heading.guid.or(own_guid), heading.name)
        }
        _ => return Err("a Switch: or CA: line before this port, with the node's name"),
    };
    let (lid, port) = (take_lid(&mut text)?, take_port(&mut text)?);
    let mut label = Cursor(text.take_between(b'[', b']').ok_or("[  ] after the port number")?);
    Ok(PortLine {
        number,
        heading: heading.map(|it| it.number),
        kind: heading.map(|it| it.kind),
        guid: guid.ok_or("a port's GUID")?,
        near: End { lid, port, name },
        far: None,
        far_guid: None,
        external: label.take_decimal(),
        width: None,
        speed: None,
        listed: ListedState::default(),
    })
}

/// ` 4X 10.0 Gbps (FDR10) Active/ LinkUp) (HOQ:16 VL_Stall:7)`
fn read_link(mut text: Cursor<'_>, line: &mut PortLine<'_>) -> Option<()> {
    let before = text.take_until("/")?;
    let mut after = text.take_until(")")?;
    let mut words = before;
    let mut last = words.take_word()?;
    while let Some(word) = words.take_word() {
        last = word;
    }
    line.listed.state = last.parse().ok();
    line.listed.phys_state = after.take_word()?.parse().ok();
    if line.listed.state != Some(PortState::Down) {
        (line.width, line.speed) = rate_in(before);
    }
    Some(())
}

/// The width and the speed that some words name.
fn rate_in(mut text: Cursor<'_>) -> (Option<Width>, Option<Speed>) {
    use Speed::{Ddr, Edr, Fdr, Hdr, Ndr, Qdr, Sdr, Xdr};
    let (mut width, mut speed) = (None, None);
    while let Some(word) = text.take_word() {
        if let Ok(lanes) = word.parse() {
            width = Some(lanes);
        } else if word.trim_matches(['(', ')']).eq_ignore_ascii_case("FDR10") {
            speed = Some(Speed::Fdr10); // It has the signalling rate of QDR.
        } else if text.starts_with("Gbps") {
            let mut all = [Sdr, Ddr, Qdr, Fdr, Edr, Hdr, Ndr, Xdr].into_iter();
            speed = all.find(|speed| speed.signal_gbps() == word.parse().ok());
        }
    }
    (width, speed)
}

fn read_far_end<'a>(mut text: Cursor<'a>, line: &mut PortLine<'a>) -> Parsed<()> {
    if text.after_phrase("\"Port not available\"").is_some()
        || text.after_phrase("[ ] \"\" ( )").is_some()
    {
        return Ok(());
    }
    if line.heading.is_none() {
        line.far_guid = Some(take_guid(&mut text)?);
    }
    let (lid, port) = (take_lid(&mut text)?, take_port(&mut text)?);
    text.take_between(b'[', b']').ok_or("[  ] after the port number")?;
    let name = text.take_description().ok_or("the name of the other end, in quotes")?;
    line.far = Some(End { lid, port, name: name.trim_ascii() });

    read_best_rate(Cursor(within_parentheses(text).ok_or("( ) after the name")?), line);
    Ok(())
}

/// `Could be 4X Could be 53.125 Gbps`. Without a remark, the link runs at the best of both ends.
fn read_best_rate(remarks: Cursor<'_>, line: &mut PortLine<'_>) {
    // We write lines without states from topology files, which do not know what could be.
    if line.listed.state.is_none() {
        return;
    }
    let (mut width, mut speed) = rate_in(remarks);
    // A remark that names nothing that we know may be about either.
    let mut rest = remarks;
    if rest.take_until("undefined").is_none() {
        (width, speed) = (width.or(line.width), speed.or(line.speed));
    }
    // Some releases take 2X for the widest, as it has the highest code.
    let lanes = line.width.and_then(Width::lanes);
    line.listed.best_width = width.filter(|best| best.lanes() >= lanes);
    let gbps = line.speed.and_then(Speed::data_gbps);
    line.listed.best_speed = speed.filter(|best| best.data_gbps() >= gbps);
}
