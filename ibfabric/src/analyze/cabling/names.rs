//! From a plan's words for a device and a port to the port.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::analyze::shape::Planes;
use crate::analyze::wording::list_up_to;
use crate::model::{Fabric, Node, PlanEnd, Port, Printable, Query};

/// One end of a planned cable.
#[derive(Clone, Debug)]
pub(super) enum End<'a> {
    /// For a port with planes, the one that it is known by.
    Found(Port<'a>),
    /// The fabric has no such device or port.
    Absent {
        /// The plan's words, safe for a terminal.
        name: String,
        /// Those for the device alone, unless the fabric has that.
        device: Option<String>,
        /// The host's name, if the words show that it is a host.
        host: Option<String>,
    },
}

impl End<'_> {
    /// Its words without the port's number, if it is the whole device that is absent.
    pub(super) fn device(&self) -> String {
        match self {
            Self::Absent { device: Some(device), .. } => device.clone(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for End<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Found(port) => port.fmt(f),
            Self::Absent { name, .. } => name.fmt(f),
        }
    }
}

/// What a plan's port column can hold.
enum PortText<'t> {
    Empty,
    Number(u32),
    /// A port of a director: `Blade 06_Port 2/20`.
    Blade {
        blade: u32,
        chip: u32,
        number: u32,
    },
    /// A front-panel label, or the name of an adapter.
    Other(&'t str),
}

/// Finds nodes as plans name them: in any letter case, and with any spacing.
pub(crate) struct Names<'a> {
    fabric: &'a Fabric,
    folded: FxHashMap<String, Vec<Node<'a>>>,
}

impl<'a> Names<'a> {
    pub(crate) fn of(fabric: &'a Fabric) -> Self {
        let mut folded: FxHashMap<String, Vec<Node>> = FxHashMap::default();
        for node in fabric.nodes() {
            let description = node.description().map(String::from_utf8_lossy);
            for name in description.into_iter().chain([node.name()]) {
                let owners = folded.entry(fold(&name)).or_default();
                if owners.last() != Some(&node) {
                    owners.push(node);
                }
            }
        }
        Self { fabric, folded }
    }

    /// Whether a name is this node's, and no other's in any letter case.
    pub(crate) fn is_only(&self, name: &str, node: Node<'a>) -> bool {
        self.folded.get(&fold(name)).is_some_and(|owners| owners[..] == [node])
    }

    /// The nodes with a name, or else a host name, or else a GUID. A LID will not do: it changes.
    fn nodes(&self, text: &str) -> Vec<Node<'a>> {
        let mut nodes = self.whole(text);
        if nodes.is_empty() {
            nodes.extend(self.fabric.nodes_by_name(text));
        }
        if nodes.is_empty()
            && let Some((host, adapter)) = text.split_once(char::is_whitespace)
        {
            // The host may have a domain in only one of the two.
            let ending = format!(" {}", fold(adapter));
            let of_host = self.fabric.nodes_by_name(host);
            nodes.extend(of_host.filter(|node| fold(&node.name()).ends_with(&ending)));
        }
        if nodes.is_empty()
            && let Some(guid) = Query::from(text).guid()
        {
            nodes.extend(self.fabric.nodes_by_guid(guid));
        }
        nodes
    }

    fn whole(&self, name: &str) -> Vec<Node<'a>> {
        let nodes = self.folded.get(&fold(name)).cloned().unwrap_or_default();
        // Letter case decides only between names that differ in nothing else.
        let mut exact = nodes.clone();
        exact.retain(|node| node.name() == name);
        if exact.is_empty() { nodes } else { exact }
    }

    /// The error says what is ambiguous, or cannot be understood.
    pub(super) fn end(&self, end: &PlanEnd, planes: &Planes<'a>) -> Result<End<'a>, String> {
        let nodes = self.nodes(&end.device);
        let is_found = !nodes.is_empty();
        let port = match PortText::parse(&end.port) {
            PortText::Empty => only_port(end, &nodes, planes)?,
            PortText::Number(number) => numbered(&end.device, &nodes, number, planes)?,
            PortText::Blade { blade, chip, number } => {
                let mut chips = nodes;
                chips.retain(|&node| blade_and_chip(node) == Some([blade, chip]));
                numbered(&end.device, &chips, number, planes)?
            }
            PortText::Other(label) if nodes.iter().any(|node| node.is_switch()) => {
                labelled(end, &nodes, label)?
            }
            PortText::Other(_) => return self.adapter(end, &nodes, planes),
        };
        Ok(match port {
            Some(port) => End::Found(planes.named(port)),
            None => absent(end, is_found),
        })
    }

    /// For a port column that names an adapter: `mlx5_0`, `mlx5_0/2`, or `node07 mlx5_0`.
    fn adapter(
        &self,
        end: &PlanEnd,
        of_host: &[Node<'a>],
        planes: &Planes<'a>,
    ) -> Result<End<'a>, String> {
        let (adapter, number) = match end.port.rsplit_once(['/', ':']) {
            Some((adapter, number)) if whole_number(number).is_some() => {
                (adapter, whole_number(number))
            }
            _ => (end.port.as_str(), None),
        };
        let has_host = adapter.contains(' ');
        let name = if has_host { adapter.into() } else { format!("{} {adapter}", end.device) };

        let nodes = self.nodes(&name);
        let named = PlanEnd { device: name, port: String::new() };
        let port = match number {
            Some(number) => numbered(&named.device, &nodes, number, planes)?,
            None => only_port(&named, &nodes, planes)?,
        };
        match port {
            Some(port) => Ok(End::Found(planes.named(port))),
            // With no such device, the text may as well be a switch's label.
            None if of_host.is_empty() && !has_host => Ok(absent(end, false)),
            None => {
                let name = Printable(&named.device).to_string();
                Ok(End::Absent { name, device: None, host: Some(end.device.clone()) })
            }
        }
    }
}

/// In lower case, with single spaces.
fn fold(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn absent<'a>(end: &PlanEnd, has_device: bool) -> End<'a> {
    let name = match PortText::parse(&end.port) {
        PortText::Empty => end.device.clone(),
        PortText::Number(number) => format!("{} port {number}", end.device),
        PortText::Blade { blade, chip, number } => {
            format!("{} blade {blade} port {chip}/{number}", end.device)
        }
        PortText::Other(label) => format!("{} port {label}", end.device),
    };
    // An adapter's name is its host's and one word more, such as `mlx5_0` or `HCA-1`.
    let is_adapter =
        |word: &str| word.starts_with(char::is_alphabetic) && word.ends_with(char::is_numeric);
    let host = match end.device.split_whitespace().collect::<Vec<_>>()[..] {
        [host, adapter] if is_adapter(adapter) => Some(host.into()),
        _ => None,
    };
    let device = if has_device { None } else { Some(Printable(&end.device).to_string()) };
    End::Absent { name: Printable(&name).to_string(), device, host }
}

impl<'t> PortText<'t> {
    fn parse(text: &'t str) -> Self {
        if text.is_empty() {
            return Self::Empty;
        }
        if let Some(blade) = Self::parse_blade(text) {
            return blade;
        }
        let rest = after_word(text, "port").unwrap_or(text);
        match whole_number(after_word(rest, "p").unwrap_or(rest)) {
            Some(number) => Self::Number(number),
            None => Self::Other(rest),
        }
    }

    fn parse_blade(text: &str) -> Option<Self> {
        let (blade, port) = after_word(text, "blade")?.split_once(['_', ' '])?;
        let (chip, number) = after_word(port.trim(), "port")?.split_once('/')?;
        let [blade, chip, number] = [blade, chip, number].map(whole_number);
        Some(Self::Blade { blade: blade?, chip: chip?, number: number? })
    }
}

fn after_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    if start.eq_ignore_ascii_case(word) { Some(rest.trim_start()) } else { None }
}

/// A spreadsheet may write 7 as `7.0` or `7,00`.
fn whole_number(text: &str) -> Option<u32> {
    let (digits, decimals) = text.trim().split_once(['.', ',']).unwrap_or((text.trim(), ""));
    if decimals.bytes().all(|byte| byte == b'0') { digits.parse().ok() } else { None }
}

/// 6 and 2 for the chip `MF0;name:MCS8500/L06/U2` of a director.
fn blade_and_chip(node: Node<'_>) -> Option<[u32; 2]> {
    let description = String::from_utf8_lossy(node.description()?.trim_ascii());
    let (blade, chip) = description.rsplit_once("/L")?.1.split_once("/U")?;
    Some([blade.parse().ok()?, chip.parse().ok()?])
}

/// The one node that was meant. The planes of a switch are one.
fn one<'n, 'a>(
    name: &str,
    nodes: &'n [Node<'a>],
    planes: &Planes<'a>,
) -> Result<&'n [Node<'a>], String> {
    let is_with_first = |node: &Node| {
        *node == nodes[0]
            || (node.is_switch() && planes.switch_of(*node) == planes.switch_of(nodes[0]))
    };
    if nodes.iter().all(is_with_first) {
        return Ok(nodes);
    }
    let matches = list_up_to(4, nodes.iter().map(|node| format!("{node} ({})", node.guid())));
    Err(format!(
        "\"{}\" is ambiguous: it could be {matches}. Give the whole name or the GUID",
        Printable(name)
    ))
}

fn numbered<'a>(
    name: &str,
    nodes: &[Node<'a>],
    number: u32,
    planes: &Planes<'a>,
) -> Result<Option<Port<'a>>, String> {
    let chips = one(name, nodes, planes)?;
    let Ok(number @ 1..) = u8::try_from(number) else {
        return Err(format!("no device has a port {number}: they are numbered from 1 to 254"));
    };
    if let Some(chip) = chips.first().filter(|chip| number > chip.num_ports()) {
        return Err(format!("{chip} has no port {number}: its last is {}", chip.num_ports()));
    }
    let ports = chips.iter().filter_map(|chip| chip.port(number));
    Ok(ports.min_by_key(|port| port.peer().is_none()))
}

/// For an adapter that is named without a port.
fn only_port<'a>(
    end: &PlanEnd,
    nodes: &[Node<'a>],
    planes: &Planes<'a>,
) -> Result<Option<Port<'a>>, String> {
    let Some(&node) = one(&end.device, nodes, planes)?.first() else { return Ok(None) };
    if node.is_switch() {
        return Err(format!("the switch \"{}\" needs a port", Printable(&end.device)));
    }
    // A port's GUID names that port.
    let guid = Query::from(end.device.as_str()).guid();
    let by_guid = node.end_ports().find(|port| guid.is_some() && port.guid() == guid);
    let cabled: Vec<_> =
        node.ports().filter(|&it| it.peer().is_some() && !planes.is_extra(it)).collect();
    match (by_guid, &cabled[..]) {
        (Some(port), _) | (None, &[port]) => Ok(Some(port)),
        _ => Ok(node.port(1)),
    }
}

/// A file has labels only for the ports that have a cable, so one that it lacks may be of an empty
/// port.
fn labelled<'a>(
    end: &PlanEnd,
    chips: &[Node<'a>],
    label: &str,
) -> Result<Option<Port<'a>>, String> {
    let (device, text) = (Printable(&end.device), Printable(&end.port));
    let mut ports: Vec<_> = chips.iter().flat_map(|chip| chip.ports()).collect();
    if ports.iter().all(|port| port.label().is_none()) {
        return Err(format!(
            "\"{text}\" is no port number, and the fabric's source has no front-panel labels for \
             \"{device}\". Give the number, or load a file of ibdiagnet's"
        ));
    }
    ports.retain(|port| port.label().is_some_and(|own| own.eq_ignore_ascii_case(label)));
    // The planes of a port share its label.
    if ports.iter().skip(1).any(|port| !port.node().shares_chassis_with(ports[0].node())) {
        return Err(format!(
            "\"{device}\" is ambiguous: several switches have that name. Give the GUID"
        ));
    }
    Ok(ports.first().copied())
}
