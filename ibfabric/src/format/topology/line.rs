//! The grammar of one line of a topology file.

use super::cursor::Cursor;
use crate::{Cause, DrPath, Guid, Lid, NodeKind, Speed, Width};

pub(super) enum Line<'a> {
    /// `vendid=0x2c9` and the like, which describe the next node.
    Number {
        key: Key,
        value: u64,
        port_guid: Option<Guid>,
    },
    Node(NodeLine<'a>),
    Port(PortLine<'a>),
    Start {
        node: Guid,
        port: Guid,
    },
    HopLimit(u8),
    Gap(GapLine<'a>),
    /// A comment, or a heading of `ibnetdiscover -g`.
    Remark,
    /// Not part of the format: perhaps a prompt or a warning that was saved with it.
    Foreign,
}

#[derive(Clone, Copy)]
pub(super) enum Key {
    Vendor,
    Device,
    SystemGuid,
    NodeGuid,
}

pub(super) struct NodeLine<'a> {
    pub(super) kind: NodeKind,
    pub(super) num_ports: u8,
    pub(super) id: &'a [u8],
    pub(super) notes: Notes<'a>,
}

pub(super) struct PortLine<'a> {
    pub(super) near: End,
    pub(super) peer: &'a [u8],
    pub(super) far: End,
    /// Before the peer's description, and so about this port.
    pub(super) own: Notes<'a>,
    /// From the peer's description on.
    pub(super) peers: Notes<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub(super) number: u8,
    /// The last value in parentheses. On a switch's port it is a front-panel label, if anything.
    pub(super) guid: Option<Guid>,
}

/// What the comment on a line states.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes<'a> {
    pub(super) description: Option<&'a [u8]>,
    pub(super) enhanced: Option<bool>,
    pub(super) lid: Option<Lid>,
    pub(super) lmc: Option<u8>,
    pub(super) width: Option<Width>,
    pub(super) speed: Option<Speed>,
}

pub(super) struct GapLine<'a> {
    pub(super) node: &'a [u8],
    pub(super) port: Option<u8>,
    pub(super) attribute: &'a str,
    pub(super) cause: Cause,
    pub(super) route: DrPath,
}

/// A line, or what was expected of it.
type Parsed<T> = Result<T, &'static str>;

const KEYS: [(&str, Key); 6] = [
    ("vendid =", Key::Vendor),
    ("devid =", Key::Device),
    ("sysimgguid =", Key::SystemGuid),
    ("switchguid =", Key::NodeGuid),
    ("caguid =", Key::NodeGuid),
    ("rtguid =", Key::NodeGuid),
];
const KINDS: [(&str, NodeKind); 4] = [
    ("Switch", NodeKind::Switch),
    ("Ca", NodeKind::Ca),
    ("Hca", NodeKind::Ca),
    ("Rt", NodeKind::Router),
];
const GROUPING: [&str; 3] = ["Chassis", "Non-Chassis", "Hostname:"];

pub(super) fn parse(line: &[u8]) -> Parsed<Line<'_>> {
    let mut text = Cursor(line);
    if text.literal("#").is_some() {
        return remark(text);
    }
    if text
        .attempt(|ahead| ahead.literal("[").and(ahead.decimal::<u64>()).and(ahead.literal("]")))
        .is_some()
    {
        return port(Cursor(line)).map(Line::Port);
    }
    if let Some(&(_, key)) = KEYS.iter().find(|(words, _)| text.phrase(words).is_some()) {
        let value = text.hex();
        let port_guid = text.between(b'(', b')').and_then(guid);
        let value = value.filter(|_| text.is_empty() || text.literal("#").is_some());
        let value = value.ok_or("a hexadecimal number after the =")?;
        return Ok(Line::Number { key, value, port_guid });
    }
    for (word, kind) in KINDS {
        if let Some(ports) = text.attempt(|ahead| ahead.literal(word).and(ahead.decimal::<u64>())) {
            return node(kind, ports, text).map(Line::Node);
        }
    }
    let is_heading = GROUPING.iter().any(|word| text.literal(word).is_some());
    Ok(if is_heading { Line::Remark } else { Line::Foreign })
}

fn remark(mut text: Cursor<'_>) -> Parsed<Line<'_>> {
    if text.phrase("Initiated from node").is_some() {
        let (node, port) = (text.hex(), text.literal("port").and(text.hex()));
        Ok(node.zip(port).map_or(Line::Remark, |(node, port)| Line::Start {
            node: Guid(node),
            port: Guid(port),
        }))
    } else if text.phrase("Hop limit :").is_some() {
        Ok(text.decimal().map_or(Line::Remark, Line::HopLimit))
    } else if let Some(node) = text.phrase("Gap :").and(text.between(b'"', b'"')) {
        let mut gap = || {
            let port = end(&mut text).map(|end| end.number);
            let (attribute, cause) = (text.word()?, Cause::from_code(text.word()?));
            Some(GapLine { node, port, attribute, cause, route: text.word()?.parse().ok()? })
        };
        gap().map(Line::Gap).ok_or("the gap's attribute, cause and route")
    } else {
        Ok(Line::Remark)
    }
}

fn node(kind: NodeKind, ports: u64, mut text: Cursor<'_>) -> Parsed<NodeLine<'_>> {
    let num_ports = u8::try_from(ports).ok().filter(|ports| (1..u8::MAX).contains(ports));
    let num_ports = num_ports.ok_or("from 1 to 254 ports")?;
    let id = text.between(b'"', b'"').ok_or("the node's ID in quotes")?;
    comment_start(&mut text)?;
    let description = text.description();
    Ok(NodeLine { kind, num_ports, id, notes: Notes { description, ..notes(&mut text)? } })
}

fn port(mut text: Cursor<'_>) -> Parsed<PortLine<'_>> {
    let near = end(&mut text).ok_or("a port number from 1 to 254")?;
    let peer = text.between(b'"', b'"').ok_or("the ID of the node at the other end, in quotes")?;
    let far = end(&mut text).ok_or("the port at the other end, such as [7]")?;
    comment_start(&mut text)?;
    let own = notes(&mut text)?;
    let description = text.description();
    let peers = Notes { description, ..notes(&mut text)? };
    Ok(PortLine { near, peer, far, own, peers })
}

fn comment_start(text: &mut Cursor<'_>) -> Parsed<()> {
    text.literal("#").or(text.is_empty().then_some(())).ok_or("a # or the end of the line")
}

/// `[7]`, perhaps with `[ext 6]`, a `(label)` and a `(guid)` after it.
fn end(text: &mut Cursor<'_>) -> Option<End> {
    let mut inside = Cursor(text.between(b'[', b']')?);
    let mut end = End { number: inside.decimal().filter(|_| inside.is_empty())?, guid: None };
    text.between(b'[', b']');
    while let Some(inside) = text.between(b'(', b')') {
        end.guid = guid(inside);
    }
    Some(end)
}

fn guid(text: &[u8]) -> Option<Guid> {
    let mut text = Cursor(text);
    text.hex().filter(|&guid| guid != 0 && text.is_empty()).map(Guid)
}

/// Reads up to a description or the end. Words that it does not know are someone's remarks.
fn notes<'a>(text: &mut Cursor<'a>) -> Parsed<Notes<'a>> {
    let mut notes = Notes::default();
    while !text.is_empty() {
        if text.clone().literal("\"").is_some() {
            text.clone().description().ok_or("a closing quote")?;
            break;
        }
        let Some(word) = text.word() else { break };
        if word.eq_ignore_ascii_case("lid") {
            notes.lid = stated(text, "a LID from 0 to 65535")?;
        } else if word.eq_ignore_ascii_case("lmc") {
            notes.lmc = stated(text, "an LMC from 0 to 7")?;
            if notes.lmc.is_some_and(|lmc| lmc > 7) {
                return Err("an LMC from 0 to 7");
            }
        } else if word.eq_ignore_ascii_case("enhanced") || word.eq_ignore_ascii_case("base") {
            notes.enhanced = Some(word.eq_ignore_ascii_case("enhanced"));
        } else if let Some((width, speed)) = split_rate(word) {
            let expected = "a width and a speed, such as 4xHDR";
            (notes.width, notes.speed) = (value(width, expected)?, value(speed, expected)?);
        }
    }
    Ok(notes)
}

fn split_rate(word: &str) -> Option<(&str, &str)> {
    let digits = word.bytes().take_while(u8::is_ascii_digit).count();
    let has_width = digits > 0 && !word.starts_with('0') && word[digits..].starts_with(['x', 'X']);
    (has_width || word.starts_with("??")).then(|| word.split_at(digits.max(1) + 1))
}

fn stated<T: std::str::FromStr>(
    text: &mut Cursor<'_>,
    expected: &'static str,
) -> Parsed<Option<T>> {
    value(text.word().ok_or(expected)?, expected)
}

/// Question marks stand for a value that is not known.
fn value<T: std::str::FromStr>(word: &str, expected: &'static str) -> Parsed<Option<T>> {
    if word.starts_with('?') { Ok(None) } else { word.parse().map(Some).map_err(|_| expected) }
}
