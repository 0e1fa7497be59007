//! From the lines of a topology file to its nodes and their ports.

use ibmad::wire::{Guid, NodeDescription};

use super::line::{self, GapLine, Key, Line, NodeLine, NumberLine, PortLine};
use super::resolve::{Cable, Draft, quoted};
use crate::error::{Error, Result};
use crate::format::file;
use crate::model::{Fabric, NameMap, NodeData, NodeId, Printable, UnknownGap};

/// The most characters that are kept of a `# Incomplete:` line.
const MAX_MESSAGE: usize = 1024;

/// Reads a topology file. Foreign lines may stand before the first node and after the last.
pub(crate) fn read(bytes: &[u8]) -> Result<Fabric> {
    // Each port's line has two numbers in brackets.
    let port_lines = bytes.iter().filter(|&&byte| byte == b'[').count() / 2;
    let mut reader = Reader::new(port_lines);
    for (number, text) in file::lines(bytes) {
        let line = match line::parse(text) {
            Ok(line) => line,
            Err(expected) => return Err(Error::format(number, format!("expected {expected}"))),
        };
        // A foreign line that proves to be among the nodes may be a damaged one of theirs.
        if let Some(foreign) = reader.first_foreign_line
            && matches!(line, Line::Number(_) | Line::Node(_) | Line::Port(_))
        {
            return Err(Error::format(foreign, "expected a node, a port or a # comment"));
        }
        reader.add(number, line).map_err(|message| Error::format(number, message))?;
    }
    reader.finish()
}

/// The lines before a node's own.
#[derive(Default)]
struct Preamble {
    first_line: Option<usize>,
    vendor_id: Option<u32>,
    device_id: Option<u16>,
    system_guid: Option<Guid>,
    guid: Option<Guid>,
    port_guid: Option<Guid>,
}

impl Preamble {
    fn add(&mut self, number: usize, line: NumberLine) -> Result<(), &'static str> {
        const TOO_LARGE: &str = "the number is too large";
        self.first_line.get_or_insert(number);
        match line.key {
            Key::Vendor => self.vendor_id = Some(line.value.try_into().or(Err(TOO_LARGE))?),
            Key::Device => self.device_id = Some(line.value.try_into().or(Err(TOO_LARGE))?),
            // A node that has none gives zero.
            Key::SystemGuid if line.value == 0 => self.system_guid = None,
            Key::SystemGuid => self.system_guid = Some(Guid(line.value)),
            Key::NodeGuid => {
                self.guid = Some(Guid(line.value));
                self.port_guid = line.port_guid;
            }
        }
        Ok(())
    }
}

struct Reader<'a> {
    draft: Draft<'a>,
    preamble: Preamble,
    /// The node whose ports come next.
    current: Option<NodeId>,
    /// The first of those that came after a node.
    first_foreign_line: Option<usize>,
    /// Names that came from a map, and are too long to be descriptions.
    long_names: Vec<(Guid, String)>,
}

impl<'a> Reader<'a> {
    fn new(port_lines: usize) -> Self {
        Self {
            draft: Draft::with_room_for(port_lines),
            preamble: Preamble::default(),
            current: None,
            first_foreign_line: None,
            long_names: Vec::new(),
        }
    }

    fn add(&mut self, number: usize, line: Line<'a>) -> Result<(), String> {
        match line {
            Line::Number(line) => self.preamble.add(number, line)?,
            Line::Node(line) => self.add_node(line)?,
            Line::Port(line) => self.add_port(number, line)?,
            Line::Start(line) => self.draft.start = Some(line),
            Line::HopLimit(hops) => self.draft.fabric.origin.max_hops = Some(hops),
            Line::Gap(line) => self.add_gap(number, line)?,
            Line::Incomplete(message) => self.add_unknown_gap(message)?,
            Line::Foreign if self.current.is_some() => {
                self.first_foreign_line.get_or_insert(number);
            }
            Line::Foreign | Line::Remark => {}
        }
        Ok(())
    }

    fn add_node(&mut self, line: NodeLine<'a>) -> Result<(), String> {
        let preamble = std::mem::take(&mut self.preamble);
        let Some(guid) = preamble.guid.or_else(|| guid_in_id(line.id)) else {
            let id = quoted(line.id);
            return Err(format!("{id} has no GUID: add a line such as caguid=0x2c90300001234"));
        };

        let mut node = NodeData::new(line.kind, guid, line.num_ports);
        node.vendor_id = preamble.vendor_id;
        node.device_id = preamble.device_id;
        node.system_guid = preamble.system_guid;
        node.enhanced_port0 = line.notes.enhanced;
        if let Some(text) = line.notes.description {
            node.description = NodeDescription::new(text);
            if node.description.is_none() {
                self.long_names.push((guid, String::from_utf8_lossy(text).into()));
            }
        }
        let id = self.draft.add_node(line.id, node)?;
        self.current = Some(id);

        // A switch's port 0 has no line of its own.
        let fabric = &mut self.draft.fabric;
        if let Some(port0) = fabric.node(id).port(0) {
            let port0 = fabric.port_mut(port0.id());
            port0.guid = preamble.port_guid.unwrap_or_default();
            port0.lid = line.notes.lid;
            port0.lmc = line.notes.lmc;
        }
        Ok(())
    }

    fn add_port(&mut self, number: usize, line: PortLine<'a>) -> Result<(), String> {
        // A preamble ends the node before it.
        let (Some(node), None) = (self.current, self.preamble.first_line) else {
            return Err("expected a Switch, Ca or Rt line before this port".into());
        };
        let id = self.draft.external_port(node, line.near.number)?;
        if self.draft.cables.len() == Fabric::MAX_PORTS {
            return Err(Fabric::over_limit());
        }

        let is_switch = self.draft.fabric.node(node).is_switch();
        // What an adapter's port has there is its GUID, or a PCI address that no panel shows.
        if let Some(label) = line.near.label.filter(|_| is_switch) {
            let labels = &mut self.draft.fabric.sections.labels;
            labels.add(id, line.near.number, &String::from_utf8_lossy(label));
        }
        let port = self.draft.fabric.port_mut(id);
        // The rate ends the line, and so is among the near notes if there is no description.
        port.width = line.far_notes.width.or(line.near_notes.width);
        port.speed = line.far_notes.speed.or(line.near_notes.speed);
        // A switch has its addresses on port 0.
        if !is_switch {
            port.guid = line.near.guid.unwrap_or_default();
            port.lid = line.near_notes.lid;
            port.lmc = line.near_notes.lmc;
        }
        self.draft.cables.push(Cable {
            line: number,
            near: id,
            far_node: line.far_node,
            far_number: line.far.number,
            far_guid: line.far.guid,
            far_lid: line.far_notes.lid,
        });
        Ok(())
    }

    fn add_gap(&mut self, number: usize, line: GapLine<'a>) -> Result<(), String> {
        if self.draft.gaps.len() == Fabric::MAX_PORTS {
            return Err(Fabric::over_limit());
        }
        self.draft.gaps.push((number, line));
        Ok(())
    }

    fn add_unknown_gap(&mut self, message: &[u8]) -> Result<(), String> {
        let gaps = &mut self.draft.fabric.sections.unknown.gaps;
        if gaps.len() == Fabric::MAX_PORTS {
            return Err(Fabric::over_limit());
        }
        let message = format!("{:.MAX_MESSAGE$}", Printable(&String::from_utf8_lossy(message)));
        gaps.push(match message.trim() {
            "" => UnknownGap::unexplained(),
            message => UnknownGap { message: message.into(), record: None },
        });
        Ok(())
    }

    fn finish(self) -> Result<Fabric> {
        if let Some(line) = self.preamble.first_line {
            let message = "this node has no Switch, Ca or Rt line. Was the file cut short?";
            return Err(Error::format(line, message));
        }
        if self.current.is_none() {
            let message = "not a topology file or a snapshot: it has no Switch, Ca or Rt line";
            return Err(Error::format(None, message));
        }
        let fabric = self.draft.resolve()?;
        Ok(fabric.with_names(NameMap::from_iter(self.long_names)))
    }
}

/// The GUID in an ID such as `S-0002c90300100000`, which a file written by hand may rely on.
fn guid_in_id(id: &[u8]) -> Option<Guid> {
    let digits = str::from_utf8(id).ok()?.split('-').nth(1)?;
    if digits.len() != 16 {
        return None;
    }
    digits.parse().ok()
}
