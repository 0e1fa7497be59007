//! Which lines of a listing are one node's. They have only their ports' GUIDs to say so.

use ibmad::wire::{Guid, NodeKind, PortState, Speed};
use rustc_hash::FxHashMap;

use super::PortLine;
use crate::error::{Error, Result};
use crate::format::file;
use crate::format::name_map::LongNames;
use crate::model::{Fabric, GuidSource, ListedState, NodeData, PortId};

/// The most planes that an adapter's port has.
const MAX_PLANES: usize = 4;

/// A fabric without its cables.
pub(super) struct Draft {
    pub(super) fabric: Fabric,
    pub(super) names: LongNames,
    /// The port of each line.
    pub(super) ports: Vec<PortId>,
}

/// What the lines of one node have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NodeKey<'a> {
    /// A switch's ports share one, and so do the planes of an adapter's port.
    Guid(Guid),
    /// The number of an adapter's heading.
    Heading(usize),
    /// A card with two ports gives them one name, and GUIDs that count up with their numbers.
    Card { name: &'a [u8], first_guid: u64 },
}

pub(super) fn add(lines: &[PortLine<'_>]) -> Result<Draft> {
    let mut by_guid: FxHashMap<Guid, Vec<&PortLine>> = FxHashMap::default();
    for line in lines {
        let same = by_guid.entry(line.guid).or_default();
        if same.iter().any(|earlier| earlier.near.port == line.near.port) {
            return Err(file::second_dump(line.heading.unwrap_or(line.number)));
        }
        same.push(line);
    }

    // The indices of each node's lines, with the nodes in the file's order.
    let mut nodes: Vec<Vec<usize>> = Vec::new();
    let mut by_key = FxHashMap::default();
    for (index, line) in lines.iter().enumerate() {
        let node = *by_key.entry(key(line, by_guid[&line.guid].len())).or_insert(nodes.len());
        if node == nodes.len() {
            nodes.push(Vec::new());
        }
        nodes[node].push(index);
    }

    let ports = vec![PortId::new(0); lines.len()];
    let mut draft = Draft { fabric: Fabric::empty(), names: LongNames::default(), ports };
    for mut indices in nodes {
        indices.sort_by_key(|&index| lines[index].near.port);
        draft.add_node(lines, &indices)?;
    }
    Ok(draft)
}

fn key<'a>(line: &PortLine<'a>, lines_with_its_guid: usize) -> NodeKey<'a> {
    match (line.kind, line.heading) {
        (Some(NodeKind::Switch), _) => NodeKey::Guid(line.guid),
        (_, Some(heading)) => NodeKey::Heading(heading),
        _ if lines_with_its_guid > 1 => NodeKey::Guid(line.guid),
        _ => {
            let first_guid = line.guid.0.wrapping_sub(line.near.port.into());
            NodeKey::Card { name: line.near.name, first_guid }
        }
    }
}

/// `iblinkinfo -l` does not say. It shows all ports of a switch under one GUID, and only those of an
/// adapter that have link, each with its own unless they are planes.
fn inferred_kind(lines: &[&PortLine<'_>]) -> NodeKind {
    let has_down_port = lines.iter().any(|line| line.listed.state == Some(PortState::Down));
    let shares_guid = lines.len() > 1 && lines[0].guid == lines[1].guid;
    let could_be_planes =
        lines.len() <= MAX_PLANES && lines.iter().any(|line| line.speed == Some(Speed::Xdr));
    if shares_guid && (has_down_port || !could_be_planes) { NodeKind::Switch } else { NodeKind::Ca }
}

impl Draft {
    /// `indices` are those of its lines, by port number.
    fn add_node(&mut self, all_lines: &[PortLine<'_>], indices: &[usize]) -> Result<()> {
        let lines: Vec<_> = indices.iter().map(|&index| &all_lines[index]).collect();
        if let Some([_, again]) = lines.windows(2).find(|it| it[0].near.port == it[1].near.port) {
            return Err(Error::format(again.number, "an earlier line of this node has this port"));
        }
        let (first, last) = (lines[0], lines[lines.len() - 1]);
        let kind = first.kind.unwrap_or_else(|| inferred_kind(&lines));

        // The GUID of a switch's port 0 is the node's too. That of an adapter's port need not be.
        let mut node = NodeData::new(kind, first.guid, last.near.port);
        if kind != NodeKind::Switch {
            node.guid_source = GuidSource::Port;
        }
        let Some(node) = self.fabric.add_node(node) else {
            return Err(Error::format(first.number, Fabric::over_limit()));
        };
        self.names.describe(&mut self.fabric, node, first.near.name);

        for (line, &index) in lines.into_iter().zip(indices) {
            let port = self.fabric.node(node).port(line.near.port).expect("it is the last at most");
            let (id, end_port) = (port.id(), port.end_port().id());
            self.ports[index] = id;

            let addresses = self.fabric.port_mut(end_port);
            (addresses.guid, addresses.lid) = (line.guid, line.near.lid);
            let link = self.fabric.port_mut(id);
            (link.width, link.speed) = (line.width, line.speed);
            if line.listed != ListedState::default() {
                self.fabric.sections.states.insert(id, line.listed);
            }
            if let Some(number) = line.external {
                self.fabric.sections.labels.add(id, line.near.port, &format!("ext {number}"));
            }
        }
        Ok(())
    }
}
