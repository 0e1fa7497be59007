//! The tables that a fabric has. `_fabric_tables.py` gives each its property.
//!
//! A new table is a line in [`rows`], a function that says which rows it has, and a
//! [`Record`](crate::record::Record) that lists a row's fields.

use std::sync::Arc;

use ibfabric::{Fabric, Node, NodeKind, Port};

use crate::model::GapRow;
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
