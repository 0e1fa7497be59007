//! How the stock tools write single values. Each is a wrapper whose `Display` gives that form.

use std::fmt::{self, Display, Formatter};

use ibmad::wire::{Guid, NodeKind, PortInfo, PortState, Speed, Width};

use crate::model::{GuidSource, Known, Node, Port, Printable};

/// `Switch`, `Ca` or `Rt`, which starts a node in a topology file.
pub(super) fn keyword(node: Node<'_>) -> &'static str {
    match node.kind() {
        NodeKind::Switch => "Switch",
        NodeKind::Router => "Rt",
        _ => "Ca",
    }
}

/// `SW`, `CA` or `RT`, as in a list of ports.
pub(super) fn short_kind(node: Node<'_>) -> &'static str {
    match node.kind() {
        NodeKind::Switch => "SW",
        NodeKind::Router => "RT",
        _ => "CA",
    }
}

pub(super) fn guid(port: Port<'_>) -> Known<Guid> {
    Known(port.guid())
}

/// A node's GUID, and never a stand-in.
pub(super) fn node_guid(node: Node<'_>) -> Known<Guid> {
    Known(if node.is_guid_known() { Some(node.guid()) } else { None })
}

/// A listing shows only those ports of an adapter that have a cable.
pub(super) fn num_ports(node: Node<'_>) -> Known<u8> {
    let is_listed = node.data().guid_source == GuidSource::Port;
    Known(if is_listed { None } else { Some(node.num_ports()) })
}

/// A node's description, with a space for each byte that is not printable ASCII.
struct Description<'a>(Node<'a>);

impl Display for Description<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let bytes = self.0.description().unwrap_or_default();
        // On the stack, as a topology file has a description on each line.
        let mut clean = [b' '; 64];
        for (index, &byte) in bytes.iter().enumerate() {
            if byte.is_ascii_graphic() {
                clean[index] = byte;
            }
        }
        f.pad(str::from_utf8(&clean[..bytes.len()]).expect("it is all ASCII"))
    }
}

/// A node's name in the name map, or else its description.
pub(super) struct Name<'a>(pub(super) Node<'a>);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.mapped_name() {
            Some(name) => Printable(name).fmt(f),
            None => Description(self.0).fmt(f),
        }
    }
}

/// A node's name in quotes and, for a switch, its addresses. Only a switch's name is mapped.
pub(super) struct Heading<'a>(pub(super) Node<'a>);

impl Display for Heading<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let node = self.0;
        let Some(port0) = node.port(0) else {
            return write!(f, "\"{}\"", Description(node));
        };
        let kind = match node.has_enhanced_port0() {
            Some(true) => "enhanced",
            Some(false) => "base",
            None => "?",
        };
        let (lid, lmc) = (Known(port0.lid()), Known(port0.lmc()));
        write!(f, "\"{}\" {kind} port 0 lid {lid} lmc {lmc}", Name(node))
    }
}

/// A port's width, such as `4x`, or `??`.
pub(super) struct PortWidth<'a>(pub(super) Port<'a>);

impl Display for PortWidth<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match shown_width(self.0) {
            None | Some(Width::Unknown(_)) => f.pad("??"),
            Some(width) => width.fmt(f),
        }
    }
}

/// A port's speed, such as `HDR`, or `???`.
pub(super) struct PortSpeed<'a>(pub(super) Port<'a>);

impl Display for PortSpeed<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match shown_speed(self.0) {
            None | Some(Speed::Unknown(_)) => f.pad("???"),
            Some(speed) => speed.fmt(f),
        }
    }
}

fn shown_width(port: Port<'_>) -> Option<Width> {
    match port.width() {
        Some(width) => Some(width),
        None => Some(info_if_down(port)?.width()),
    }
}

fn shown_speed(port: Port<'_>) -> Option<Speed> {
    match port.speed() {
        Some(speed) => Some(speed),
        None => Some(info_if_down(port)?.speed(port.capabilities()?)),
    }
}

/// A port that is down has no rate, but the stock tools show whatever its fields hold.
fn info_if_down(port: Port<'_>) -> Option<&PortInfo> {
    if port.state() == Some(PortState::Down) { port.info() } else { None }
}
