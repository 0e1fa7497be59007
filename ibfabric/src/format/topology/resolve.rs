//! Cables, gaps and the local port. A line may name a node that comes later in the file, so these
//! wait until all nodes are known.

use ibmad::wire::{DrPath, Guid, Lid};
use rustc_hash::FxHashMap;

use super::line::{GapLine, StartLine};
use super::netlist::{self, Masks};
use super::whole;
use crate::error::{Error, Result};
use crate::format::file;
use crate::format::name_map::LongNames;
use crate::model::{Fabric, Gap, NodeData, NodeId, PortId, UnknownGap, Unread};

/// What a port's line says of the other end of its cable.
pub(super) struct Cable<'a> {
    pub(super) line: usize,
    pub(super) near: PortId,
    pub(super) far_node: &'a [u8],
    pub(super) far_number: u8,
    pub(super) far_guid: Option<Guid>,
    pub(super) far_lid: Option<Lid>,
    pub(super) masks: Masks,
}

/// The nodes that have been read, and the lines that wait for the others.
pub(super) struct Draft<'a> {
    pub(super) text: &'a [u8],
    pub(super) fabric: Fabric,
    pub(super) names: LongNames,
    /// The number of each node's line.
    pub(super) node_lines: Vec<usize>,
    /// The nodes by their IDs in the file.
    nodes: FxHashMap<&'a [u8], NodeId>,
    pub(super) cables: Vec<Cable<'a>>,
    /// Each with the number of its line.
    pub(super) gaps: Vec<(usize, GapLine<'a>)>,
    pub(super) start: Option<StartLine>,
    pub(super) has_header: bool,
    /// The number of the first `include` line.
    pub(super) include: Option<usize>,
    /// The number of the last line, if nothing ends it.
    pub(super) open_line: Option<usize>,
}

impl<'a> Draft<'a> {
    /// Room is made at once, as growing by steps would copy a large fabric several times.
    pub(super) fn with_room_for(text: &'a [u8]) -> Self {
        // Each port's line has two numbers in brackets.
        let brackets = text.iter().filter(|&&byte| byte == b'[').count();
        let port_lines = (brackets / 2).min(Fabric::MAX_PORTS);
        let (mut fabric, mut cables) = (Fabric::empty(), Vec::new());
        // Some ports have no cable, and so no line. This is only a guess, so it may fail.
        let _ = fabric.ports.try_reserve_exact(port_lines + port_lines / 8);
        let _ = cables.try_reserve_exact(port_lines);
        Self {
            text,
            fabric,
            names: LongNames::default(),
            node_lines: Vec::new(),
            nodes: FxHashMap::default(),
            cables,
            gaps: Vec::new(),
            start: None,
            has_header: false,
            include: None,
            open_line: None,
        }
    }

    pub(super) fn add_node(
        &mut self,
        line: usize,
        file_id: &'a [u8],
        node: NodeData,
    ) -> Result<NodeId, String> {
        let id = self.fabric.add_node(node).ok_or_else(Fabric::over_limit)?;
        self.node_lines.push(line);
        if let Some(earlier) = self.nodes.insert(file_id, id) {
            let first = self.node_lines[earlier.index()];
            return Err(format!("{} is described twice, first on line {first}", quoted(file_id)));
        }
        Ok(id)
    }

    pub(super) fn resolve(mut self) -> Result<Fabric> {
        let cables = std::mem::take(&mut self.cables);
        for cable in &cables {
            let far_node = self.node(cable.far_node, cable.line)?;
            let connected = self.connect(cable, far_node);
            connected.map_err(|message| file::bad_line(self.text, cable.line, message))?;
        }
        self.cables = cables;
        netlist::give_guids(&mut self.fabric);
        whole::check(&self)?;
        self.set_rates_by_masks()?;
        if let Some(start) = self.start {
            self.fabric.origin.port = self.local_port(start);
        }
        // These come last, as a gap's route is followed from the local port and over the cables.
        for (number, line) in std::mem::take(&mut self.gaps) {
            let node = self.node(line.node, number)?;
            self.add_gap(node, &line).map_err(|message| Error::format(number, message))?;
        }
        Ok(self.names.finish(self.fabric))
    }

    /// The node that a line refers to.
    fn node(&self, file_id: &[u8], line: usize) -> Result<NodeId> {
        if let Some(&node) = self.nodes.get(file_id) {
            return Ok(node);
        }
        let id = quoted(file_id);
        Err(match self.include {
            Some(include) => Error::format(
                line,
                format!(
                    "{id} is not described, and the file that line {include} includes is not read"
                ),
            ),
            None => {
                file::cut_short(self.text, format!("has no node {id}, which line {line} names"))
            }
        })
    }

    fn connect(&mut self, cable: &Cable<'_>, far_node: NodeId) -> Result<(), String> {
        let far = self.fabric.external_port(far_node, cable.far_number)?;
        self.fabric.try_connect(cable.near, far)?;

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

    /// A file that sets no mask says nothing of rates. One that does relies on ibsim's defaults.
    fn set_rates_by_masks(&mut self) -> Result<()> {
        let cables = std::mem::take(&mut self.cables);
        if cables.iter().all(|cable| cable.masks == Masks::default()) {
            return Ok(());
        }
        let masks: FxHashMap<_, _> = cables.iter().map(|it| (it.near, it.masks)).collect();
        for cable in &cables {
            let Some(link) = self.fabric.port(cable.near).link() else { continue };
            if link.rate().is_some() {
                continue; // A comment has given it, or the other end's line.
            }
            let ends = link.ends().map(|end| end.id());
            // An end that has no line agrees with the other.
            let [a, b] = ends.map(|end| masks.get(&end).copied().unwrap_or(cable.masks));
            let Some(rate) = a.rate_with(b) else {
                let message = format!("the ends of {link} have no width or no speed in common");
                return Err(file::bad_line(self.text, cable.line, message));
            };
            for end in ends {
                let port = self.fabric.port_mut(end);
                (port.width, port.speed) = (Some(rate.width), Some(rate.speed));
            }
        }
        Ok(())
    }

    /// The port that discovery started from or, if no port has that GUID, its node's first.
    fn local_port(&self, start: StartLine) -> Option<PortId> {
        let mut first = None;
        for node in self.fabric.nodes() {
            if node.guid() != start.node {
                continue;
            }
            for port in node.end_ports() {
                if port.guid() == start.port {
                    return Some(port.id());
                }
                first.get_or_insert(port.id());
            }
        }
        first
    }

    fn add_gap(&mut self, node: NodeId, line: &GapLine<'_>) -> Result<(), String> {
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
fn quoted(file_id: &[u8]) -> String {
    format!("\"{}\"", file_id[..file_id.len().min(64)].escape_ascii())
}
