//! From the lines of a topology file to its nodes and their ports.

use ibmad::wire::Guid;

use super::line::{self, GapLine, Key, Line, NodeLine, NumberLine, PortLine};
use super::netlist::Masks;
use super::resolve::{Cable, Draft};
use crate::error::{Error, Result};
use crate::format::file;
use crate::model::{Fabric, GuidSource, NodeData, NodeId, Printable, UnknownGap};

/// The most characters that are kept of a `# Incomplete:` line.
const MAX_MESSAGE: usize = 1024;

/// Reads a topology file. Foreign lines may stand before the first node and after the last.
pub(crate) fn read(text: &[u8]) -> Result<Fabric> {
    let mut reader = Reader::new(text);
    let mut last_line = 0;
    for (number, line) in file::lines(text) {
        let line = line::parse(line)
            .map_err(|expected| file::bad_line(text, number, format!("expected {expected}")))?;
        if matches!(line, Line::Number(_) | Line::Node(_) | Line::Port(_)) {
            if let Some(header) = reader.second_header {
                return Err(file::second_dump(header));
            }
            // A foreign line that proves to be among the nodes may be a damaged one of theirs.
            if let Some(foreign) = reader.first_foreign_line {
                return Err(Error::format(foreign, "expected a node, a port or a # comment"));
            }
        }
        reader.add(number, line).map_err(|message| file::bad_line(text, number, message))?;
        last_line = number;
    }
    if file::is_last_line_open(text) {
        reader.draft.open_line = Some(last_line);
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
    /// The same for the lines of a header.
    second_header: Option<usize>,
    defaults: Masks,
}

impl<'a> Reader<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self {
            draft: Draft::with_room_for(text),
            preamble: Preamble::default(),
            current: None,
            first_foreign_line: None,
            second_header: None,
            defaults: Masks::default(),
        }
    }

    fn add(&mut self, number: usize, line: Line<'a>) -> Result<(), String> {
        match line {
            Line::Number(line) => self.preamble.add(number, line)?,
            Line::Node(line) => self.add_node(number, line)?,
            Line::Port(line) => self.add_port(number, line)?,
            Line::Header => self.add_header(number),
            Line::Start(line) => {
                self.add_header(number);
                // After the nodes, it may only be the start of a run that failed.
                if self.current.is_none() || self.draft.start.is_none() {
                    self.draft.start = Some(line);
                }
            }
            Line::Defaults(masks) => self.defaults = masks.or(self.defaults),
            Line::Include => {
                // A file from somebody else must not make us read others.
                let message = format!("line {number} includes another file, which is not read");
                self.add_unknown_gap(message.as_bytes())?;
                self.draft.include.get_or_insert(number);
            }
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

    fn add_header(&mut self, number: usize) {
        self.draft.has_header = true;
        if self.current.is_some() {
            self.second_header.get_or_insert(number);
        }
    }

    fn add_node(&mut self, number: usize, line: NodeLine<'a>) -> Result<(), String> {
        let preamble = std::mem::take(&mut self.preamble);
        let guid = preamble.guid.or_else(|| guid_in_id(line.id));
        let mut node = NodeData::new(line.kind, guid.unwrap_or_default(), line.num_ports);
        if guid.is_none() {
            node.guid_source = GuidSource::MadeUp; // It gets one when all others are known.
        }
        node.vendor_id = preamble.vendor_id;
        node.device_id = preamble.device_id;
        node.system_guid = preamble.system_guid;
        node.enhanced_port0 = line.notes.enhanced;
        let id = self.draft.add_node(number, line.id, node)?;
        self.current = Some(id);

        // In a netlist, the ID is the name.
        let id_as_name = if guid_in_id(line.id).is_none() { Some(line.id) } else { None };
        if let Some(name) = line.notes.description.or(id_as_name) {
            self.draft.names.describe(&mut self.draft.fabric, id, name);
        }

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
        let id = self.draft.fabric.external_port(node, line.near.number)?;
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
            masks: line.masks.or(self.defaults),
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
            let lack = format!("the node of line {line} has no Switch, Ca or Rt line");
            return Err(file::cut_short(self.draft.text, lack));
        }
        if self.current.is_none() {
            return Err(file::cut_short(self.draft.text, "has no Switch, Ca or Rt line"));
        }
        self.draft.resolve()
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
