//! The tables that a fabric has. `_fabric_tables.py` gives each its property.
//!
//! A new table is a line in [`rows`], a function that says which rows it has, and a
//! [`Record`] that lists a row's fields.

use std::sync::Arc;

use ibfabric::{Cause, Fabric, Lid, Node, NodeKind, Port};

use crate::model::GapRow;
use crate::record::{Fields, Record};
use crate::rows::Rows;

/// The table with the name of its property.
pub(crate) fn rows(fabric: Arc<Fabric>, name: &str) -> Option<Rows> {
    Some(match name {
        "nodes" => nodes(fabric, "Nodes", |_| true),
        "switches" => nodes(fabric, "Switches", |node| node.is_switch()),
        "cas" => nodes(fabric, "CAs", |node| node.kind() == NodeKind::Ca),
        "ports" => ports(fabric),
        "links" => links(fabric),
        "gaps" => gaps(fabric),
        "forwarding" => forwarding(fabric),
        _ => return None,
    })
}

fn nodes(fabric: Arc<Fabric>, heading: &'static str, is_wanted: fn(&Node) -> bool) -> Rows {
    let ids: Vec<_> = fabric.nodes().filter(is_wanted).map(Node::id).collect();
    Rows::new(heading, ids.len(), move |sink| sink.take(|row| fabric.node(ids[row])))
}

fn ports(fabric: Arc<Fabric>) -> Rows {
    let ids: Vec<_> = fabric.ports().map(Port::id).collect();
    Rows::new("Ports", ids.len(), move |sink| sink.take(|row| fabric.port(ids[row])))
}

fn links(fabric: Arc<Fabric>) -> Rows {
    // A cable has no ID of its own.
    let ends: Vec<_> = fabric.links().map(|link| link.ends()[0].id()).collect();
    Rows::new("Links", ends.len(), move |sink| {
        sink.take(|row| fabric.port(ends[row]).link().expect("it has a cable"));
    })
}

fn gaps(fabric: Arc<Fabric>) -> Rows {
    Rows::new("Gaps", fabric.gaps().len(), move |sink| {
        sink.take(|row| GapRow { fabric: &fabric, gap: &fabric.gaps()[row] });
    })
}

/// Each LID of each table, from 1 to its top.
fn forwarding(fabric: Arc<Fabric>) -> Rows {
    let (mut first_rows, mut len) = (Vec::new(), 0);
    for switch in fabric.switches() {
        if let Some(table) = switch.forwarding_table() {
            first_rows.push((len, switch.id()));
            len += usize::from(table.top().0);
        }
    }
    Rows::new("Forwarding entries", len, move |sink| {
        sink.take(|row| {
            let (first, switch) = first_rows[first_rows.partition_point(|it| it.0 <= row) - 1];
            let (node, lid) = (fabric.node(switch), Lid((row - first + 1) as u16));
            let port = node.forwarding_table().expect("it has rows").port(lid);
            EntryRow { node, lid, port }
        });
    })
}

#[derive(Clone, Copy)]
struct EntryRow<'a> {
    node: Node<'a>,
    lid: Lid,
    port: Result<Option<u8>, Cause>,
}

impl Record for EntryRow<'_> {
    const CLASS: &'static str = "ForwardingEntry";

    fn fields(f: &mut Fields<Self>) {
        f.add("node", |it| it.node);
        f.add("lid", |it| it.lid);
        f.add("port", |it| it.port.ok().flatten());
        f.add("unread", |it| it.port.err().map(Cause::code));
    }
}
