//! The grammar of one line of a topology file.

use std::ops::RangeInclusive;

use ibmad::wire::{DrPath, Guid, NodeKind};

use super::netlist::Masks;
use super::notes::Notes;
use crate::format::cursor::{Cursor, Parsed};
use crate::model::Cause;

pub(super) enum Line<'a> {
    Number(NumberLine),
    Node(NodeLine<'a>),
    Port(PortLine<'a>),
    /// `# Topology file: generated on …`
    Header,
    Start(StartLine),
    /// A netlist's `width=`, `speed=` or `extspeed=`, for the nodes that follow.
    Defaults(Masks),
    /// A netlist's `include`.
    Include,
    HopLimit(u8),
    Gap(GapLine<'a>),
    /// The message of an unknown gap.
    Incomplete(&'a [u8]),
    /// A comment, a heading of `ibnetdiscover -g`, or a command for ibsim's console.
    Remark,
    /// Not part of the format: perhaps a prompt or a warning that was saved with it.
    Foreign,
}

/// `vendid=0x2c9` and the like, which describe the next node.
pub(super) struct NumberLine {
    pub(super) key: Key,
    pub(super) value: u64,
    /// A switch has that of its port 0 in parentheses after its own GUID.
    pub(super) port_guid: Option<Guid>,
}

#[derive(Clone, Copy)]
pub(super) enum Key {
    Vendor,
    Device,
    SystemGuid,
    NodeGuid,
}

/// `Switch 24 "S-0002c90300100000" # "leaf1" enhanced port 0 lid 1 lmc 0`
pub(super) struct NodeLine<'a> {
    pub(super) kind: NodeKind,
    pub(super) num_ports: u8,
    pub(super) id: &'a [u8],
    pub(super) notes: Notes<'a>,
}

/// `[1](2c90300000011) "S-0002c90300100000"[7] # lid 4 lmc 0 "leaf1" lid 1 4xHDR`
pub(super) struct PortLine<'a> {
    pub(super) near: End<'a>,
    pub(super) far_node: &'a [u8],
    pub(super) far: End<'a>,
    pub(super) masks: Masks,
    /// Before the far node's description, and so about this port.
    pub(super) near_notes: Notes<'a>,
    /// From that description on.
    pub(super) far_notes: Notes<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    pub(super) number: u8,
    /// The last value in parentheses. On a switch's port it is a front-panel label, if anything.
    pub(super) guid: Option<Guid>,
    /// The first value in parentheses or a second pair of brackets, unless it is the GUID.
    pub(super) label: Option<&'a [u8]>,
}

/// `# Initiated from node 0002c90300000010 port 0002c90300000011`
#[derive(Clone, Copy)]
pub(super) struct StartLine {
    pub(super) node: Guid,
    pub(super) port: Option<Guid>,
}

/// `# Gap: "S-0002c90300100000"[7] NodeInfo timeout 0,1,7`
pub(super) struct GapLine<'a> {
    pub(super) node: &'a [u8],
    pub(super) port: Option<u8>,
    pub(super) attribute: &'a str,
    pub(super) cause: Cause,
    pub(super) route: DrPath,
}

const KEYS: [(&str, Key); 7] = [
    ("vendid =", Key::Vendor),
    ("devid =", Key::Device),
    ("sysimgguid =", Key::SystemGuid),
    ("switchguid =", Key::NodeGuid),
    ("caguid =", Key::NodeGuid),
    ("hcaguids =", Key::NodeGuid),
    ("rtguid =", Key::NodeGuid),
];
const KINDS: [(&str, NodeKind); 4] = [
    ("Switch", NodeKind::Switch),
    ("Ca", NodeKind::Ca),
    ("Hca", NodeKind::Ca),
    ("Rt", NodeKind::Router),
];
/// Three digits, read as a GUID is.
const MAX_PLAIN_LABEL: u64 = 0x999;
const HEADINGS: [&str; 3] = ["Chassis", "Non-Chassis", "Hostname:"];

/// Whether a line is a node's, and whole.
pub(in crate::format) fn is_node_line(line: &[u8]) -> bool {
    matches!(parse(line), Ok(Line::Node(_)))
}

/// Whether a topology file may start with a line, and no other format does.
pub(in crate::format) fn is_start(line: &[u8]) -> bool {
    !matches!(parse(line), Ok(Line::Foreign | Line::Remark))
}

pub(super) fn parse(line: &[u8]) -> Parsed<Line<'_>> {
    let text = Cursor(line);
    if let Some(rest) = text.after("#") {
        return comment_line(rest);
    }
    if starts_with_port_number(text) {
        return Ok(Line::Port(port_line(text)?));
    }
    for (phrase, key) in KEYS {
        if let Some(rest) = text.after_phrase(phrase) {
            return Ok(Line::Number(number_line(key, rest)?));
        }
    }
    for (keyword, kind) in KINDS {
        // Without a number after it, the keyword may be the start of a switch's prompt.
        let Some(mut rest) = text.after(keyword) else { continue };
        let Some(ports) = rest.take_decimal() else { continue };
        if rest.without_spacing().first().is_some_and(u8::is_ascii_digit) {
            break; // A LID and a port, from `ibnetdiscover -p`.
        }
        return Ok(Line::Node(node_line(kind, ports, rest)?));
    }
    if HEADINGS.iter().any(|heading| text.starts_with(heading)) {
        return Ok(Line::Remark);
    }
    Ok(netlist_line(text))
}

fn netlist_line(text: Cursor<'_>) -> Line<'_> {
    let mut rest = text;
    if let Ok(masks) = take_masks(&mut rest, ["width =", "speed =", "extspeed ="])
        && masks != Masks::default()
    {
        Line::Defaults(masks)
    } else if text.after_phrase("include \"").is_some() {
        Line::Include
    } else if text.0.starts_with(b"do ") || text.0.starts_with(b"do\t") {
        Line::Remark
    } else {
        Line::Foreign
    }
}

/// Takes any of the masks of the width, the speed and the extended speed, by these keys.
fn take_masks(text: &mut Cursor<'_>, [width, speed, extended]: [&str; 3]) -> Parsed<Masks> {
    let mut masks = Masks::default();
    loop {
        if let Some(rest) = text.after_phrase(width) {
            masks.width = Some(take_mask(text, rest, 1..=31).ok_or("a width's mask from 1 to 31")?);
        } else if let Some(rest) = text.after_phrase(speed) {
            let mask = take_mask(text, rest, 0..=7).ok_or("a speed's mask from 0 to 7")?;
            masks.speed = Some(if mask == 0 { 4 } else { mask }); // To ibsim, 0 is QDR.
        } else if let Some(rest) = text.after_phrase(extended) {
            let mask = take_mask(text, rest, 0..=15);
            masks.extended = Some(mask.ok_or("an extended speed's mask from 0 to 15")?);
        } else {
            return Ok(masks);
        }
    }
}

fn take_mask<'a>(text: &mut Cursor<'a>, rest: Cursor<'a>, range: RangeInclusive<u8>) -> Option<u8> {
    *text = rest;
    text.take_number().filter(|mask| range.contains(mask))
}

/// A shell's prompt may start with a bracket too.
fn starts_with_port_number(text: Cursor<'_>) -> bool {
    let Some(mut rest) = text.after("[") else { return false };
    let number = rest.take_decimal::<u64>();
    // The file may end there.
    rest.is_empty() || (number.is_some() && rest.starts_with("]"))
}

/// A comment that only starts like one of ours is someone's remark.
fn comment_line(text: Cursor<'_>) -> Parsed<Line<'_>> {
    if text.after_phrase("Topology file :").is_some() {
        return Ok(Line::Header);
    }
    if let Some(rest) = text.after_phrase("Initiated from node")
        && let Some(start) = start_line(rest)
    {
        return Ok(Line::Start(start));
    }
    if let Some(mut rest) = text.after_phrase("Hop limit :") {
        let Some(hops) = rest.take_decimal() else { return Ok(Line::Remark) };
        return Ok(Line::HopLimit(hops));
    }
    if let Some(mut rest) = text.after_phrase("Gap :") {
        let Some(node) = rest.take_between(b'"', b'"') else { return Ok(Line::Remark) };
        // To pass over a damaged gap would make the fabric look complete.
        let gap = gap_line(node, rest).ok_or("the gap's attribute, cause and route")?;
        return Ok(Line::Gap(gap));
    }
    if let Some(message) = text.after_phrase("Incomplete :") {
        return Ok(Line::Incomplete(message.without_spacing().trim_ascii_end()));
    }
    Ok(Line::Remark)
}

fn start_line(mut text: Cursor<'_>) -> Option<StartLine> {
    let node = text.take_hex()?;
    let port = text.after("port")?.take_hex().map(Guid);
    Some(StartLine { node: Guid(node), port })
}

fn gap_line<'a>(node: &'a [u8], mut text: Cursor<'a>) -> Option<GapLine<'a>> {
    let port = take_end(&mut text).map(|end| end.number);
    let attribute = text.take_word()?;
    let cause = Cause::from_code(text.take_word()?);
    let route = text.take_word()?.parse().ok()?;
    Some(GapLine { node, port, attribute, cause, route })
}

fn number_line(key: Key, mut text: Cursor<'_>) -> Parsed<NumberLine> {
    const EXPECTED: &str = "a hexadecimal number after the =";
    let value = text.take_hex().ok_or(EXPECTED)?;
    let port_guid = text.take_between(b'(', b')').and_then(guid);
    if !text.is_empty() && !text.starts_with("#") {
        return Err(EXPECTED);
    }
    Ok(NumberLine { key, value, port_guid })
}

fn node_line(kind: NodeKind, ports: u64, mut text: Cursor<'_>) -> Parsed<NodeLine<'_>> {
    if !(1..=254).contains(&ports) {
        return Err("from 1 to 254 ports");
    }
    let id = text.take_between(b'"', b'"').ok_or("the node's ID in quotes")?;
    let notes = Notes::take_described(&mut comment(text)?)?;
    Ok(NodeLine { kind, num_ports: ports as u8, id, notes })
}

fn port_line(mut text: Cursor<'_>) -> Parsed<PortLine<'_>> {
    let near = take_end(&mut text).ok_or("a port number from 1 to 254")?;
    let far_node =
        text.take_between(b'"', b'"').ok_or("the ID of the node at the other end, in quotes")?;
    let mut far = End { number: 1, guid: None, label: None }; // As in ibsim.
    if text.starts_with("[") {
        far = take_end(&mut text).ok_or("the port at the other end, such as [7]")?;
    }
    let masks = take_masks(&mut text, ["w =", "s =", "e ="])?;

    let mut comment = comment(text)?;
    let near_notes = Notes::take_words(&mut comment)?;
    let far_notes = Notes::take_described(&mut comment)?;
    Ok(PortLine { near, far_node, far, masks, near_notes, far_notes })
}

/// The comment that ends a line, which is empty if there is none.
fn comment(text: Cursor<'_>) -> Parsed<Cursor<'_>> {
    if text.is_empty() {
        return Ok(text);
    }
    text.after("#").ok_or("a # or the end of the line")
}

/// `[7]`, perhaps with `[ext 6]`, a `(label)` and a `(guid)` after it.
fn take_end<'a>(text: &mut Cursor<'a>) -> Option<End<'a>> {
    let mut inside = Cursor(text.take_between(b'[', b']')?);
    let number = inside.take_decimal()?;
    if !inside.is_empty() {
        return None;
    }

    let mut end = End { number, guid: None, label: text.take_between(b'[', b']') };
    while let Some(inside) = text.take_between(b'(', b')') {
        end.guid = guid(inside);
        // A label may be a plain number, but never so large a one.
        if end.guid.is_none_or(|guid| guid.0 <= MAX_PLAIN_LABEL) && inside.trim_ascii() != b"0" {
            end.label.get_or_insert(inside);
        }
    }
    Some(end)
}

/// The GUID that is all of a text. Zero stands for one that is not known.
fn guid(text: &[u8]) -> Option<Guid> {
    let mut text = Cursor(text);
    let number = text.take_hex()?;
    if number == 0 || !text.is_empty() {
        return None;
    }
    Some(Guid(number))
}
