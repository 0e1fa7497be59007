//! An inventory as CSV. What is not known is an empty field.

use std::fmt::Display;

use super::json::why;
use crate::analyze::Inventory;
use crate::analyze::physical::evidence::ber;
use crate::format::lazy::lazy;
use crate::format::spreadsheet::Line;
use crate::model::{Limits, Module, Node, Port};

const NODE: &[&str] = &["node", "node_guid", "lid"];
const DEVICE: &[&str] = &[
    "model",
    "device_id",
    "psid",
    "firmware",
    "uptime_seconds",
    "firmware_unavailable",
    "celsius",
    "celsius_unavailable",
];
/// For cables and links alike.
const PORTS: &[&str] = &["port", "peer_node", "peer_node_guid", "peer_lid", "peer_port"];
/// Each comes after `module_`, and again after `peer_module_`.
const MODULE: &[&str] = &[
    "vendor",
    "part_number",
    "serial_number",
    "cable_type",
    "form_factor",
    "length_metres",
    "celsius",
    "celsius_low",
    "celsius_high",
    "rx_dbm",
    "rx_low",
    "rx_high",
    "tx_dbm",
    "tx_low",
    "tx_high",
    "unavailable",
];
const LINK: &[&str] = &[
    "rate",
    "fec",
    "fec_unavailable",
    "raw_ber",
    "effective_ber",
    "symbol_ber",
    "effective_errors",
    "symbol_errors",
    "seconds",
    "bit_errors_unavailable",
    "last_down",
    "remote_last_down",
    "last_down_unavailable",
];

#[derive(Clone, Copy)]
enum Record<'a> {
    Device(Node<'a>),
    Cable(Port<'a>),
    Link(Port<'a>),
}

/// An inventory as CSV, with a header. The first column says whether a row is a `device`, a `cable`
/// or a `link`, and the others are those of each kind that it lists.
pub fn inventory_csv(inventory: &Inventory) -> impl Display {
    lazy(move |f| {
        header(inventory).fmt(f)?;
        let devices = inventory.devices().map(Record::Device);
        let records = devices.chain(inventory.cables().map(Record::Cable));
        let mut line = Line::default();
        for record in records.chain(inventory.links().map(Record::Link)) {
            line.clear();
            fill(&mut line, inventory, record);
            line.fmt(f)?;
        }
        Ok(())
    })
}

fn header(inventory: &Inventory) -> Line {
    let mut line = Line::default();
    let mut add = |is_listed: bool, prefix: &str, names: &[&str]| {
        for name in names.iter().filter(|_| is_listed) {
            line.push(format_args!("{prefix}{name}"));
        }
    };
    let (has_cables, has_links) = (inventory.cables.is_some(), inventory.links.is_some());
    add(true, "", &["record"]);
    add(true, "", NODE);
    add(inventory.devices.is_some(), "", DEVICE);
    add(has_cables || has_links, "", PORTS);
    add(has_cables, "module_", MODULE);
    add(has_cables, "peer_module_", MODULE);
    add(has_links, "", LINK);
    line
}

fn fill(line: &mut Line, inventory: &Inventory, record: Record<'_>) {
    let (kind, node) = match record {
        Record::Device(node) => ("device", node),
        Record::Cable(port) => ("cable", port.node()),
        Record::Link(port) => ("link", port.node()),
    };
    line.push(kind);
    let (has_cables, has_links) = (inventory.cables.is_some(), inventory.links.is_some());
    match record {
        Record::Device(_) => {
            push_node(line, node, node.end_ports().next());
            push_device(line, node);
            push_blanks(line, has_cables || has_links, PORTS);
        }
        Record::Cable(port) | Record::Link(port) => {
            push_node(line, node, Some(port));
            push_blanks(line, inventory.devices.is_some(), DEVICE);
            push_ports(line, port);
        }
    }
    if let Record::Cable(port) = record {
        push_module(line, Some(port));
        push_module(line, port.peer());
    } else {
        push_blanks(line, has_cables, MODULE);
        push_blanks(line, has_cables, MODULE);
    }
    match record {
        Record::Link(port) => push_link(line, port),
        _ => push_blanks(line, has_links, LINK),
    }
}

fn push_blanks(line: &mut Line, is_listed: bool, columns: &[&str]) {
    for _ in columns.iter().filter(|_| is_listed) {
        line.push("");
    }
}

/// The [`NODE`] columns, with the LID of one of its ports.
fn push_node(line: &mut Line, node: Node<'_>, port: Option<Port<'_>>) {
    line.push_name(&node.name());
    line.push(node.guid());
    line.push_if_known(port.and_then(Port::lid));
}

fn push_device(line: &mut Line, node: Node<'_>) {
    let firmware = node.firmware().cloned().unwrap_or_default();
    line.push_if_known(node.model());
    line.push_if_known(node.device_id().map(|id| format!("{id:#06x}")));
    line.push_name(&firmware.psid.unwrap_or_default());
    line.push_if_known(firmware.version);
    line.push_if_known(firmware.uptime_seconds);
    line.push_if_known(why(node.firmware()));
    line.push_if_known(node.temperature().ok());
    line.push_if_known(why(node.temperature()));
}

fn push_ports(line: &mut Line, port: Port<'_>) {
    line.push(port.number());
    match port.peer() {
        Some(peer) => {
            push_node(line, peer.node(), Some(peer));
            line.push(peer.number());
        }
        None => push_blanks(line, true, &PORTS[1..]),
    }
}

fn push_module(line: &mut Line, port: Option<Port<'_>>) {
    let (fact, none) = (port.map_or(Ok(None), Port::module), Module::default());
    let module = fact.ok().flatten().unwrap_or(&none);
    let Module { vendor, part_number, serial_number, cable_type, form_factor, .. } = module;
    for text in [vendor, part_number, serial_number, cable_type, form_factor] {
        line.push_name(text.as_deref().unwrap_or_default());
    }
    line.push_if_known(module.length_metres);
    line.push_if_known(module.celsius);
    push_limits(line, module.celsius_limits);
    for (powers, limits) in [(&module.rx_dbm, module.rx_limits), (&module.tx_dbm, module.tx_limits)]
    {
        // Without the brackets, a spreadsheet would take `-1 -2` for a formula.
        line.push_if_known(Some(format_args!("{powers:?}")).filter(|_| !powers.is_empty()));
        push_limits(line, limits);
    }
    line.push_if_known(why(fact));
}

fn push_limits(line: &mut Line, limits: Option<Limits>) {
    line.push_if_known(limits.map(|limits| limits.low));
    line.push_if_known(limits.map(|limits| limits.high));
}

fn push_link(line: &mut Line, port: Port<'_>) {
    line.push_if_known(port.rate());
    line.push_if_known(port.fec().ok());
    line.push_if_known(why(port.fec()));

    let errors = port.bit_errors().ok();
    let known = errors.copied().unwrap_or_default();
    for rate in [known.raw_ber, known.effective_ber, known.symbol_ber] {
        line.push_if_known(rate.map(ber));
    }
    line.push_if_known(known.effective_errors);
    line.push_if_known(known.symbol_errors);
    line.push_if_known(errors.map(|errors| errors.seconds));
    line.push_if_known(why(port.bit_errors()));

    let down = port.last_down().unwrap_or_default();
    line.push_if_known(down.local);
    line.push_if_known(down.remote);
    line.push_if_known(why(port.last_down()));
}
