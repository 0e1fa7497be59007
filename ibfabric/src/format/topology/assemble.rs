//! From the lines of a topology file to a fabric.

use ibmad::wire::NodeDescription;
use rustc_hash::FxHashMap;

use super::line::{self, GapLine, Key, Line, NodeLine, PortLine};
use crate::format::file;
use crate::model::NodeData;
use crate::{Error, Fabric, Gap, Guid, Lid, NameMap, NodeId, Port, PortId, Result, Unread};

/// Reads a topology file. Foreign lines may stand before the first node and after the last.
pub(crate) fn read(bytes: &[u8]) -> Result<Fabric> {
    // Each port's line has two numbers in brackets.
    let mut reader = Reader::new(bytes.iter().filter(|&&byte| byte == b'[').count() / 2);
    let mut foreign = None;
    for (number, text) in file::lines(bytes) {
        let expected = |what| Error::format(number, format!("expected {what}"));
        let line = line::parse(text).map_err(expected)?;
        if let (Some(foreign), Line::Number { .. } | Line::Node(_) | Line::Port(_)) =
            (foreign, &line)
        {
            return Err(Error::format(foreign, "expected a node, a port or a # comment"));
        }
        if matches!(line, Line::Foreign) && reader.current.is_some() {
            foreign.get_or_insert(number);
        }
        reader.take(number, line).map_err(|message| Error::format(number, message))?;
    }
    reader.finish()
}

/// The lines before a node's own.
#[derive(Default)]
struct Preamble {
    line: Option<usize>,
    vendor_id: Option<u32>,
    device_id: Option<u16>,
    system_guid: Option<Guid>,
    guid: Option<Guid>,
    port_guid: Option<Guid>,
}

/// What a port's line says of the other end, which may come later in the file.
struct Cable<'a> {
    line: usize,
    near: PortId,
    peer: &'a [u8],
    number: u8,
    guid: Option<Guid>,
    lid: Option<Lid>,
}

struct Reader<'a> {
    fabric: Fabric,
    ids: FxHashMap<&'a [u8], NodeId>,
    preamble: Preamble,
    current: Option<NodeId>,
    cables: Vec<Cable<'a>>,
    gaps: Vec<(usize, GapLine<'a>)>,
    start: Option<(Guid, Guid)>,
    /// Names that came from a map, and are too long to be descriptions.
    long_names: Vec<(Guid, String)>,
}

fn quoted(id: &[u8]) -> String {
    format!("\"{}\"", id[..id.len().min(64)].escape_ascii())
}

impl<'a> Reader<'a> {
    /// Room is made at once, as growing by steps would copy a large fabric several times.
    fn new(port_lines: usize) -> Self {
        let (mut fabric, port_lines) = (Fabric::empty(), port_lines.min(Fabric::MAX_PORTS));
        // Some ports have no cable, and so no line.
        fabric.ports.reserve_exact(port_lines + port_lines / 8);
        Self {
            fabric,
            ids: FxHashMap::default(),
            preamble: Preamble::default(),
            current: None,
            cables: Vec::with_capacity(port_lines),
            gaps: Vec::new(),
            start: None,
            long_names: Vec::new(),
        }
    }

    fn take(&mut self, number: usize, line: Line<'a>) -> Result<(), String> {
        match line {
            Line::Number { key, value, port_guid } => {
                let (preamble, too_large) = (&mut self.preamble, |_| "the number is too large");
                preamble.line.get_or_insert(number);
                match key {
                    Key::Vendor => preamble.vendor_id = Some(value.try_into().map_err(too_large)?),
                    Key::Device => preamble.device_id = Some(value.try_into().map_err(too_large)?),
                    Key::SystemGuid => preamble.system_guid = (value != 0).then_some(Guid(value)),
                    Key::NodeGuid => {
                        (preamble.guid, preamble.port_guid) = (Some(Guid(value)), port_guid)
                    }
                }
            }
            Line::Node(node) => self.node(node)?,
            Line::Port(port) => self.port(number, port)?,
            Line::Start { node, port } => self.start = Some((node, port)),
            Line::HopLimit(hops) => self.fabric.origin.max_hops = Some(hops),
            Line::Gap(_) if self.gaps.len() == Fabric::MAX_PORTS => return Err(over_limit()),
            Line::Gap(gap) => self.gaps.push((number, gap)),
            Line::Remark | Line::Foreign => {}
        }
        Ok(())
    }

    fn node(&mut self, line: NodeLine<'a>) -> Result<(), String> {
        let preamble = std::mem::take(&mut self.preamble);
        let in_id = || {
            str::from_utf8(line.id)
                .ok()?
                .split('-')
                .nth(1)
                .filter(|hex| hex.len() == 16)?
                .parse()
                .ok()
        };
        let guid = preamble.guid.or_else(in_id).ok_or_else(|| {
            format!("{} has no GUID: add a line such as caguid=0x2c90300001234", quoted(line.id))
        })?;

        let mut node = NodeData::new(line.kind, guid, line.num_ports);
        (node.vendor_id, node.device_id) = (preamble.vendor_id, preamble.device_id);
        (node.system_guid, node.enhanced_port0) = (preamble.system_guid, line.notes.enhanced);
        if let Some(text) = line.notes.description {
            node.description = NodeDescription::new(text);
            if node.description.is_none() {
                self.long_names.push((guid, String::from_utf8_lossy(text).into()));
            }
        }
        let id = self.fabric.add_node(node).ok_or_else(over_limit)?;
        if let Some(port) = self.fabric.node(id).port(0).map(Port::id) {
            let port = self.fabric.port_mut(port);
            port.guid = preamble.port_guid.unwrap_or_default();
            (port.lid, port.lmc) = (line.notes.lid, line.notes.lmc);
        }
        self.current = Some(id);
        match self.ids.insert(line.id, id) {
            Some(_) => Err(format!("{} is described twice", quoted(line.id))),
            None => Ok(()),
        }
    }

    fn port(&mut self, line: usize, port: PortLine<'a>) -> Result<(), String> {
        let PortLine { near, peer, far, own, peers } = port;
        let node = self.current.filter(|_| self.preamble.line.is_none());
        let node = node.ok_or("expected a Switch, Ca or Rt line before this port")?;
        let id = self.external_port(node, near.number)?;
        if self.cables.len() == Fabric::MAX_PORTS {
            return Err(over_limit());
        }

        let is_switch = self.fabric.node(node).is_switch();
        let data = self.fabric.port_mut(id);
        (data.width, data.speed) = (peers.width.or(own.width), peers.speed.or(own.speed));
        if !is_switch {
            (data.guid, data.lid, data.lmc) = (near.guid.unwrap_or_default(), own.lid, own.lmc);
        }
        let (number, guid) = (far.number, far.guid);
        self.cables.push(Cable { line, near: id, peer, number, guid, lid: peers.lid });
        Ok(())
    }

    fn external_port(&self, node: NodeId, number: u8) -> Result<PortId, String> {
        let node = self.fabric.node(node);
        let port = node.port(number).filter(|_| number != 0).map(Port::id);
        port.ok_or_else(|| format!("{node} has ports 1 to {}, not {number}", node.num_ports()))
    }

    fn node_with(&self, id: &[u8]) -> Result<NodeId, String> {
        let missing = || format!("{} is not described. Was the file cut short?", quoted(id));
        self.ids.get(id).copied().ok_or_else(missing)
    }

    fn connect(&mut self, cable: &Cable<'_>) -> Result<(), String> {
        let (near, far) =
            (cable.near, self.external_port(self.node_with(cable.peer)?, cable.number)?);
        for (end, other) in
            [(near, far), (far, near)].map(|(end, other)| (self.fabric.port(end), other))
        {
            if let Some(peer) = end.peer().filter(|peer| peer.id() != other) {
                return Err(format!("{end} is also cabled to {peer}"));
            }
        }
        self.fabric.connect(near, far);

        // The other end's own lines come first, but a file may lack them.
        let far = self.fabric.port(far);
        let guid = far.guid().or(cable.guid.filter(|_| !far.node().is_switch()));
        let end_port = self.fabric.port_mut(far.end_port().id());
        (end_port.guid, end_port.lid) = (guid.unwrap_or_default(), end_port.lid.or(cable.lid));
        Ok(())
    }

    fn gap(&self, line: &GapLine<'_>) -> Result<Gap, String> {
        let (fabric, node) = (&self.fabric, self.node_with(line.node)?);
        let port = line.port.and_then(|number| Some(fabric.node(node).port(number)?.id()));
        let what = Unread::new(line.attribute, node, port).ok_or("the gap names no known place")?;
        let last_good = match what {
            Unread::Neighbor(port) => Some(port),
            _ => fabric
                .follow(&line.route)
                .filter(|_| !line.route.ports().is_empty())
                .and_then(|arrival| Some(arrival.peer()?.id())),
        };
        Ok(Gap { what, last_good, route: line.route, cause: line.cause })
    }

    fn finish(mut self) -> Result<Fabric> {
        if let Some(line) = self.preamble.line {
            return Err(Error::format(
                line,
                "this node has no Switch, Ca or Rt line. Was the file cut short?",
            ));
        }
        if self.current.is_none() {
            return Err(Error::format(
                None,
                "not a topology file or a snapshot: it has no Switch, Ca or Rt line",
            ));
        }
        for cable in std::mem::take(&mut self.cables) {
            self.connect(&cable).map_err(|message| Error::format(cable.line, message))?;
        }
        self.fabric.origin.port = self.start.and_then(|(node, port)| {
            let ports =
                || self.fabric.nodes().filter(|it| it.guid() == node).flat_map(|it| it.end_ports());
            Some(ports().find(|it| it.guid() == Some(port)).or(ports().next())?.id())
        });
        for (number, line) in std::mem::take(&mut self.gaps) {
            let gap = self.gap(&line).map_err(|message| Error::format(number, message))?;
            if let Unread::Description(node) = gap.what {
                self.fabric.node_mut(node).description = None;
            }
            self.fabric.gaps.push(gap);
        }
        Ok(self.fabric.finish().with_names(NameMap::from_iter(self.long_names)))
    }
}

fn over_limit() -> String {
    format!("over the limit of {} nodes or {} ports", Fabric::MAX_NODES, Fabric::MAX_PORTS)
}
