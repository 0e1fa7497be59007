//! Whether a topology file is one dump, and all of it.
//!
//! The format has no mark at its end. So a cut shows only where the rest refers to what was lost,
//! and that can only be a later node, or a line of the last one.

use std::cell::LazyCell;

use ibmad::wire::Lid;
use rustc_hash::FxHashMap;

use super::resolve::{Cable, Draft};
use crate::error::Result;
use crate::format::file;
use crate::model::{Node, NodeId, PortId};

/// For a draft whose cables are connected, and whose nodes are still in the file's order.
pub(super) fn check(draft: &Draft<'_>) -> Result<()> {
    let last = draft.fabric.node(NodeId::new(draft.fabric.nodes.len() - 1));
    let lack =
        lost_port(draft, last).or_else(|| lost_rate(draft)).or_else(|| lost_start(draft, last));
    if let Some(lack) = lack {
        return Err(file::cut_short(draft.text, lack));
    }
    // With headers, the second one has told already.
    if !draft.has_header
        && let Some(node) = first_of_second_subnet(draft)
    {
        return Err(file::second_dump(draft.node_lines[node.index()]));
    }
    Ok(())
}

/// A cable has a line at each end, unless a person wrote the file and kept it short.
fn lost_port(draft: &Draft<'_>, last: Node<'_>) -> Option<String> {
    let fabric = &draft.fabric;
    let mut has_line = vec![false; fabric.ports.len()];
    for cable in &draft.cables {
        has_line[cable.near.index()] = true;
    }

    let mut lone: Option<&Cable> = None;
    let mut has_pairs = false;
    for cable in &draft.cables {
        let far = fabric.port(cable.near).peer()?;
        if has_line[far.id().index()] {
            has_pairs = true;
        } else if far.node() == last {
            lone.get_or_insert(cable);
        } else {
            return None; // No cut could have done that, so it is this file's habit.
        }
    }
    // A LID shows that a tool wrote the line. Only in a netlist is the lack of a pair enough.
    let is_suspect = has_pairs && last.is_guid_made_up();
    let lone = lone.filter(|cable| is_suspect || cable.far_lid.is_some())?;
    let far = fabric.port(lone.near).peer()?;
    Some(format!("has no line for {far}, to which line {} leads", lone.line))
}

/// The rate ends a port's line. One that stops early has none, or part of a word: `4xFDR` is the
/// start of `4xFDR10`.
fn lost_rate(draft: &Draft<'_>) -> Option<String> {
    let cable = draft.cables.last().filter(|cable| Some(cable.line) == draft.open_line)?;
    let near = draft.fabric.port(cable.near);
    let far = near.peer()?;
    let rate = far.rate()?;
    let said = near.rate().map(|rate| rate.to_string()).unwrap_or_default();
    if near.rate() == Some(rate) || !rate.to_string().starts_with(&said) {
        return None;
    }
    Some(format!("lacks the rate of {near}, whose other end runs at {rate}"))
}

/// The header names the port from which the fabric was seen.
fn lost_start(draft: &Draft<'_>, last: Node<'_>) -> Option<String> {
    let start = draft.start?;
    if !draft.fabric.nodes().any(|node| node.guid() == start.node) {
        return Some(format!("has no node {}, which its header starts from", start.node));
    }
    // Discovery leaves an adapter by a cable, unless it says why not.
    let has_excuse = !draft.gaps.is_empty() || draft.fabric.origin.max_hops.is_some();
    if last.guid() == start.node
        && !last.is_switch()
        && last.peers().next().is_none()
        && !has_excuse
    {
        return Some(format!(
            "has no cable on {last}, where it starts, as if that port had been down"
        ));
    }
    None
}

/// The first node of a part that no cable joins to an earlier one, and that has a LID of that one.
/// Parts without that may be one design that is not finished.
fn first_of_second_subnet(draft: &Draft<'_>) -> Option<NodeId> {
    let fabric = &draft.fabric;
    // Few files have a LID twice, and only those need this.
    let parts = LazyCell::new(|| fabric.parts());
    let mut first_with: FxHashMap<Lid, PortId> = FxHashMap::default();
    for port in fabric.end_ports() {
        let Some(lid) = port.lid().filter(|lid| lid.is_unicast()) else { continue };
        let earlier = *first_with.entry(lid).or_insert(port.id());
        if earlier == port.id() {
            continue;
        }
        let [one, other] = [earlier, port.id()].map(|port| parts[port.index()]);
        if one != other {
            return Some(fabric.port(one.max(other)).node().id());
        }
    }
    None
}
