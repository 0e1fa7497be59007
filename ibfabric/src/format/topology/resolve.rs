//! Cables, gaps and the local port. A line may name a node that comes later in the file, so these
//! wait until all nodes are known.

use ibmad::wire::{DrPath, Guid, Lid};
use rustc_hash::FxHashMap;

use super::line::{GapLine, StartLine};
use crate::error::{Error, Result};
use crate::model::{Fabric, Gap, NodeData, NodeId, PortId, UnknownGap, Unread};

/// What a port's line says of the other end of its cable.
pub(super) struct Cable<'a> {
    pub(super) line: usize,
    pub(super) near: PortId,
    pub(super) far_node: &'a [u8],
    pub(super) far_number: u8,
    pub(super) far_guid: Option<Guid>,
    pub(super) far_lid: Option<Lid>,
}

/// The nodes that have been read, and the lines that wait for the others.
pub(super) struct Draft<'a> {
    pub(super) fabric: Fabric,
    /// The nodes by their IDs in the file.
    nodes: FxHashMap<&'a [u8], NodeId>,
    pub(super) cables: Vec<Cable<'a>>,
    /// Each with the number of its line.
    pub(super) gaps: Vec<(usize, GapLine<'a>)>,
    pub(super) start: Option<StartLine>,
}

impl<'a> Draft<'a> {
    /// Room is made at once, as growing by steps would copy a large fabric several times.
    pub(super) fn with_room_for(port_lines: usize) -> Self {
        let port_lines = port_lines.min(Fabric::MAX_PORTS);
        let mut fabric = Fabric::empty();
        // Some ports have no cable, and so no line.
        fabric.ports.reserve_exact(port_lines + port_lines / 8);
        Self {
            fabric,
            nodes: FxHashMap::default(),
            cables: Vec::with_capacity(port_lines),
            gaps: Vec::new(),
            start: None,
        }
    }

    pub(super) fn add_node(&mut self, file_id: &'a [u8], node: NodeData) -> Result<NodeId, String> {
        let id = self.fabric.add_node(node).ok_or_else(Fabric::over_limit)?;
        let earlier = self.nodes.insert(file_id, id);
        if earlier.is_some() {
            return Err(format!("{} is described twice", quoted(file_id)));
        }
        Ok(id)
    }

    /// A port that can take a cable, as a switch's port 0 cannot.
    pub(super) fn external_port(&self, node: NodeId, number: u8) -> Result<PortId, String> {
        let node = self.fabric.node(node);
        match node.port(number) {
            Some(port) if number != 0 => Ok(port.id()),
            _ => Err(format!("{node} has ports 1 to {}, not {number}", node.num_ports())),
        }
    }

    pub(super) fn resolve(mut self) -> Result<Fabric> {
        for cable in std::mem::take(&mut self.cables) {
            self.connect(&cable).map_err(|message| Error::format(cable.line, message))?;
        }
        if let Some(start) = self.start {
            self.fabric.origin.port = self.local_port(start);
        }
        // These come last, as a gap's route is followed from the local port and over the cables.
        for (number, line) in std::mem::take(&mut self.gaps) {
            self.add_gap(&line).map_err(|message| Error::format(number, message))?;
        }
        Ok(self.fabric.finish())
    }

    fn node(&self, file_id: &[u8]) -> Result<NodeId, String> {
        match self.nodes.get(file_id) {
            Some(&node) => Ok(node),
            None => Err(format!("{} is not described. Was the file cut short?", quoted(file_id))),
        }
    }

    fn connect(&mut self, cable: &Cable<'_>) -> Result<(), String> {
        let far_node = self.node(cable.far_node)?;
        let far = self.external_port(far_node, cable.far_number)?;
        // A cable has a line at each end, and they must agree.
        self.check_no_other_peer(cable.near, far)?;
        self.check_no_other_peer(far, cable.near)?;
        self.fabric.connect(cable.near, far);

        // The far end's own lines come first, but a file may lack them.
        let is_switch = self.fabric.node(far_node).is_switch();
        let end_port = self.fabric.port(far).end_port().id();
        let end_port = self.fabric.port_mut(end_port);
        end_port.lid = end_port.lid.or(cable.far_lid);
        // What stands in parentheses after a switch's port is no GUID.
        if end_port.guid == Guid(0) && !is_switch {
            end_port.guid = cable.far_guid.unwrap_or_default();
        }
        Ok(())
    }

    fn check_no_other_peer(&self, port: PortId, expected: PortId) -> Result<(), String> {
        let port = self.fabric.port(port);
        match port.peer() {
            Some(peer) if peer.id() != expected => Err(format!("{port} is also cabled to {peer}")),
            _ => Ok(()),
        }
    }

    /// The port that discovery started from or, if no port has that GUID, its node's first.
    fn local_port(&self, start: StartLine) -> Option<PortId> {
        let mut first = None;
        for node in self.fabric.nodes() {
            if node.guid() != start.node {
                continue;
            }
            for port in node.end_ports() {
                if port.guid() == Some(start.port) {
                    return Some(port.id());
                }
                first.get_or_insert(port.id());
            }
        }
        first
    }

    fn add_gap(&mut self, line: &GapLine<'_>) -> Result<(), String> {
        let node = self.node(line.node)?;
        // A later release asks for more. The rest of its file is still of use.
        if !Unread::knows(line.attribute) {
            let gap = UnknownGap::of_attribute(line.attribute, line.cause);
            self.fabric.sections.unknown.gaps.push(gap);
            return Ok(());
        }

        let port = self.port_of_gap(node, line);
        let what = Unread::new(line.attribute, node, port).ok_or("the gap names no known place")?;
        let last_good = match what {
            Unread::Neighbor(port) => Some(port),
            _ => self.last_exit(&line.route),
        };
        // The node's line has empty quotes in its place.
        if let Unread::Description(node) = what {
            self.fabric.node_mut(node).description = None;
        }
        self.fabric.gaps.push(Gap { what, last_good, route: line.route, cause: line.cause });
        Ok(())
    }

    fn port_of_gap(&self, node: NodeId, line: &GapLine<'_>) -> Option<PortId> {
        Some(self.fabric.node(node).port(line.port?)?.id())
    }

    /// The port by which the last hop of a route leaves.
    fn last_exit(&self, route: &DrPath) -> Option<PortId> {
        if route.ports().is_empty() {
            return None; // It stays on the local device.
        }
        Some(self.fabric.follow(route)?.peer()?.id())
    }
}

/// A node's ID for a message: short, and safe for a terminal.
pub(super) fn quoted(file_id: &[u8]) -> String {
    format!("\"{}\"", file_id[..file_id.len().min(64)].escape_ascii())
}
