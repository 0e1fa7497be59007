//! The stock layouts with a line for each node or port.

use std::fmt::{self, Display, Formatter};

use ibmad::wire::NodeKind;

use super::lazy::lazy;
use super::stock::{self, Heading, Name, PortSpeed, PortWidth, keyword};
use crate::model::{Known, Node, Port};

/// A node's line from `ibnodes`, `ibhosts`, `ibswitches` or `ibrouters`, without its end.
pub fn node_line(node: Node<'_>) -> impl Display {
    lazy(move |f| {
        let (guid, ports) = (stock::node_guid(node), stock::num_ports(node));
        write!(f, "{}\t: {guid} ports {ports} ", keyword(node))?;
        if node.is_switch() {
            write!(f, "{}", Heading(node))
        } else {
            // The stock scripts take a map too, but fail to apply it to hosts.
            write!(f, "\"{}\"", Name(node))
        }
    })
}

/// A node's line from `ibnetdiscover -l`, without its end.
pub fn node_summary(node: Node<'_>) -> impl Display {
    lazy(move |f| {
        let kind = if node.kind() == NodeKind::Router { "Router" } else { keyword(node) };
        write!(f, "{kind}\t : {} ports {} ", stock::node_guid(node), stock::num_ports(node))?;
        write!(f, "devid {} vendid {} ", hex(node.device_id()), hex(node.vendor_id()))?;
        write!(f, "\"{}\"", Name(node))
    })
}

fn hex(number: Option<impl fmt::LowerHex>) -> String {
    match number {
        Some(number) => format!("{number:#x}"),
        None => "?".into(),
    }
}

/// A node's lines from `ibnetdiscover -p`, each with its end.
pub fn port_lines(node: Node<'_>) -> impl Display {
    lazy(move |f| {
        // The stock tool counts down.
        for port in node.ports().rev() {
            if port.state().is_some() || port.has_link() {
                port_line(f, port)?;
            }
        }
        Ok(())
    })
}

fn port_line(f: &mut Formatter<'_>, port: Port<'_>) -> fmt::Result {
    let name = Name(port.node());
    address(f, port)?;
    write!(f, " {} {}", PortWidth(port), PortSpeed(port))?;
    let Some(peer) = port.peer() else {
        return writeln!(f, "{:36}'{name}'", "");
    };
    f.write_str(" - ")?;
    address(f, peer)?;
    writeln!(f, " ( '{name}' - '{}' )", Name(peer.node()))
}

fn address(f: &mut Formatter<'_>, port: Port<'_>) -> fmt::Result {
    let kind = stock::short_kind(port.node());
    write!(f, "{kind} {:>5} {:2} {}", Known(port.lid()), port.number(), stock::guid(port))
}
