//! The stock layouts with a line for each node or port.

use std::fmt::{self, Display};

use super::stock::{self, Lazy, known};
use crate::{Node, NodeKind, Port};

/// `Switch`, `Ca` or `Rt`, which starts a node in a topology file.
pub(super) fn keyword(node: Node<'_>) -> &'static str {
    match node.kind() {
        NodeKind::Switch => "Switch",
        NodeKind::Router => "Rt",
        _ => "Ca",
    }
}

/// A node's name in quotes and, for a switch, its addresses. Only a switch's name is mapped.
pub(super) fn heading(node: Node<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        let Some(port) = node.port(0) else { return write!(f, "\"{}\"", stock::description(node)) };
        let kind = node.has_enhanced_port0().map(|is| if is { "enhanced" } else { "base" });
        let (kind, lid, lmc) = (known(kind), known(port.lid()), known(port.lmc()));
        write!(f, "\"{}\" {kind} port 0 lid {lid} lmc {lmc}", stock::name(node))
    })
}

/// A node's line from `ibnodes`, `ibhosts`, `ibswitches` or `ibrouters`, without its end.
pub fn node_line(node: Node<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        write!(f, "{}\t: {} ports {} ", keyword(node), node.guid(), node.num_ports())?;
        match node.mapped_name() {
            // The stock scripts take a map too, but fail to apply it to hosts.
            Some(_) if !node.is_switch() => write!(f, "\"{}\"", stock::name(node)),
            _ => heading(node).fmt(f),
        }
    })
}

/// A node's line from `ibnetdiscover -l`, without its end.
pub fn node_summary(node: Node<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        let kind = if node.kind() == NodeKind::Router { "Router" } else { keyword(node) };
        let device = known(node.device_id().map(|id| format!("{id:#x}")));
        let vendor = known(node.vendor_id().map(|id| format!("{id:#x}")));
        write!(f, "{kind}\t : {} ports {} ", node.guid(), node.num_ports())?;
        write!(f, "devid {device} vendid {vendor} \"{}\"", stock::name(node))
    })
}

/// A node's lines from `ibnetdiscover -p`, each with its end.
pub fn port_lines(node: Node<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        for port in node.ports().rev().filter(|port| port.info().is_some() || port.has_link()) {
            let (width, speed) = stock::width_and_speed(port);
            write!(f, "{} {width} {speed}", address(port))?;
            let name = stock::name(node);
            match port.peer() {
                Some(peer) => {
                    writeln!(
                        f,
                        " - {} ( '{name}' - '{}' )",
                        address(peer),
                        stock::name(peer.node())
                    )?;
                }
                None => writeln!(f, "{:36}'{name}'", "")?,
            }
        }
        Ok(())
    })
}

fn address(port: Port<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        let kind = match port.node().kind() {
            NodeKind::Switch => "SW",
            NodeKind::Router => "RT",
            _ => "CA",
        };
        write!(f, "{kind} {:>5} {:2} {}", known(port.lid()), port.number(), stock::guid(port))
    })
}
