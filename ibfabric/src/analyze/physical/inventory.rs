//! Which devices, cables and links to list, and what is lacking of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::analyze::wording::end;
use crate::error::{Error, Result};
use crate::model::{Fabric, HostList, LastDown, Node, NodeId, Port, PortId, Printable};
use crate::model::{Unavailable, count};

/// What to list. By default, all devices, cables and links.
#[derive(Clone, Debug)]
#[must_use]
pub struct InventoryOptions {
    node: Option<String>,
    hosts: Option<HostList>,
    serial: Option<String>,
    pub(crate) devices: bool,
    pub(crate) cables: bool,
    pub(crate) links: bool,
}

impl Default for InventoryOptions {
    fn default() -> Self {
        Self { node: None, hosts: None, serial: None, devices: true, cables: true, links: true }
    }
}

impl InventoryOptions {
    /// Only a node and its cables: a name, a GUID or a LID. A host name covers all its adapters.
    pub fn node(self, node: impl Into<String>) -> Self {
        Self { node: Some(node.into()), hosts: None, ..self }
    }

    /// Instead of that, only what a [job](crate::Job) on these hosts uses.
    pub fn hosts(self, hosts: HostList) -> Self {
        Self { hosts: Some(hosts), node: None, ..self }
    }

    /// Only the cables that have this serial number at an end, and their devices. It also finds the
    /// legs of a split cable, which add `-1` or `-2`. It is an error if there is none.
    pub fn serial(self, serial: impl Into<String>) -> Self {
        Self { serial: Some(serial.into()), ..self }
    }

    /// With `false`, lists no devices.
    pub fn devices(self, devices: bool) -> Self {
        Self { devices, ..self }
    }

    /// With `false`, lists no cables, and asks for none.
    pub fn cables(self, cables: bool) -> Self {
        Self { cables, ..self }
    }

    /// With `false`, lists no links, and asks for none.
    pub fn links(self, links: bool) -> Self {
        Self { links, ..self }
    }

    pub(crate) fn needs_modules(&self) -> bool {
        self.cables || self.serial.is_some()
    }
}

/// The part of a fabric that some options are about, whatever it turns out to hold.
pub(crate) struct Selection {
    pub(crate) nodes: Vec<NodeId>,
    /// The first end of each cable is followed by its other end.
    pub(crate) ports: Vec<PortId>,
    /// Whether no gap may hide a part of it.
    is_complete: bool,
    /// On the hosts of a list that are not on the fabric.
    remark: Option<String>,
}

impl Selection {
    pub(crate) fn new(fabric: &Fabric, options: &InventoryOptions) -> Result<Self> {
        let (mut is_complete, mut remark) = (fabric.is_complete(), None);
        let mut nodes: Vec<_> = match &options.node {
            Some(query) => fabric.find_all(query)?,
            None => fabric.nodes().collect(),
        };
        let mut ports: Vec<_> = nodes.iter().copied().flat_map(Node::ports).collect();
        if let Some(hosts) = &options.hosts {
            let job = fabric.job(hosts);
            remark = job.remark_on_absent()?;
            nodes.retain(|&node| job.uses_node(node));
            (ports, is_complete) = (job.ports(), job.is_complete());
        }

        ports.retain(|port| port.has_physical_layer());
        let cables = BTreeSet::from_iter(ports.into_iter().map(|port| port.first_end().id()));
        let ends = cables.into_iter().flat_map(|cable| fabric.port(cable).with_peer());
        let mut ports: Vec<_> = ends.map(Port::id).collect();
        ports.dedup(); // With a loopback plug, both ends are one port.
        Ok(Self { nodes: nodes.into_iter().map(Node::id).collect(), ports, is_complete, remark })
    }
}

/// A fabric's devices, cables and links, as its physical layer shows them. Their facts are with
/// each [`Node`] and [`Port`], such as [`Node::firmware`] and [`Port::module`].
///
/// `Display` gives a table of each.
#[derive(Clone, Debug)]
pub struct Inventory {
    fabric: Arc<Fabric>,
    /// Each is `None` if it was not asked for.
    pub(crate) devices: Option<Vec<NodeId>>,
    pub(crate) cables: Option<Vec<PortId>>,
    pub(crate) links: Option<Vec<PortId>>,
    remarks: Vec<String>,
    is_complete: bool,
}

impl Fabric {
    /// Lists what it holds of the physical layer. It fails if that was not collected.
    pub fn inventory(&self, options: &InventoryOptions) -> Result<Inventory> {
        Inventory::of(self.clone().into(), Selection::new(self, options)?, options)
    }
}

impl Inventory {
    pub(crate) fn of(
        fabric: Arc<Fabric>,
        selection: Selection,
        options: &InventoryOptions,
    ) -> Result<Self> {
        let Some(physical) = &fabric.sections.physical else {
            let lack =
                "the physical layer was not collected. `ibfabric snapshot --physical` saves it.";
            return Err(Error::Invalid(lack.into()));
        };
        let mut nodes: Vec<_> = selection.nodes.iter().map(|&id| fabric.node(id)).collect();
        let mut ports: Vec<_> = selection.ports.iter().map(|&id| fabric.port(id)).collect();

        let mut lacks = Lacks { remarks: Vec::new(), is_complete: selection.is_complete };
        lacks.remarks.extend(selection.remark);
        if let Some(flaw) = &physical.flaw {
            lacks.remarks.push(flaw.clone());
            lacks.is_complete = false;
        }
        // A module that was not read may be the one with the serial number.
        if options.needs_modules() {
            lacks.of_ports("modules", &ports, |port| port.module().err());
        }
        if let Some(serial) = &options.serial {
            ports.retain(|port| port.with_peer().any(|end| has_serial(end, serial.trim())));
            if ports.is_empty() {
                let is_part = options.node.is_some() || options.hosts.is_some();
                let cable = if is_part { "none of those cables" } else { "no cable" };
                let mut reasons =
                    vec![format!("{cable} has the serial number {}", Printable(serial))];
                reasons.extend(lacks.remarks);
                return Err(Error::Invalid(reasons.join("; ")));
            }
            let devices = BTreeSet::from_iter(ports.iter().map(|port| port.node().id()));
            nodes.retain(|node| devices.contains(&node.id()));
        }
        if options.devices {
            lacks.of_devices("firmware", &nodes, |node| node.firmware().err());
            lacks.of_devices("temperature", &nodes, |node| {
                node.firmware().ok().and(node.temperature().err())
            });
        }
        if options.links {
            let up: Vec<_> = ports.iter().copied().filter(|port| port.has_link()).collect();
            lacks.of_ports("FEC", &up, |port| port.fec().err());
            lacks.of_ports("BER", &up, |port| port.bit_errors().err());
            lacks.of_ports("down reasons", &ports, |port| port.last_down().err());
        }

        let ids_where = |is_row: fn(Port<'_>) -> bool| {
            ports.iter().copied().filter(|&port| is_row(port)).map(Port::id).collect()
        };
        Ok(Self {
            devices: options.devices.then(|| nodes.iter().map(|node| node.id()).collect()),
            cables: options.cables.then(|| ids_where(stands_for_cable)),
            links: options.links.then(|| ids_where(has_or_had_link)),
            remarks: lacks.remarks,
            is_complete: lacks.is_complete,
            fabric: fabric.clone(),
        })
    }

    /// The fabric, with all that was read of its physical layer.
    pub fn fabric(&self) -> &Arc<Fabric> {
        &self.fabric
    }

    /// The switches, adapters and routers.
    pub fn devices(&self) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        self.devices.as_deref().unwrap_or_default().iter().map(|&id| self.fabric.node(id))
    }

    /// Each cable once, by its first end. One that is plugged into a port without link has no peer.
    pub fn cables(&self) -> impl ExactSizeIterator<Item = Port<'_>> + Clone {
        self.cables.as_deref().unwrap_or_default().iter().map(|&id| self.fabric.port(id))
    }

    /// Both ends of each link, as each has a BER of its own, and the ports that have lost theirs.
    pub fn links(&self) -> impl ExactSizeIterator<Item = Port<'_>> + Clone {
        self.links.as_deref().unwrap_or_default().iter().map(|&id| self.fabric.port(id))
    }

    /// A sentence for each kind of thing that is unsupported or could not be read.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    /// Whether all that the devices support was read, and no gap may hide more of them.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

fn has_serial(port: Port<'_>, wanted: &str) -> bool {
    let Some(serial) = port.serial_number() else { return false };
    let of_whole_cable = match serial.rsplit_once('-') {
        Some((whole, leg)) if matches!(leg.as_bytes(), [b'0'..=b'9']) => whole,
        _ => serial,
    };
    serial.eq_ignore_ascii_case(wanted) || of_whole_cable.eq_ignore_ascii_case(wanted)
}

fn stands_for_cable(port: Port<'_>) -> bool {
    if !port.has_link() {
        return matches!(port.module(), Ok(Some(_)));
    }
    // A link across a director's backplane has no cable.
    port.first_end() == port && !port.with_peer().all(|end| end.module() == Ok(None))
}

fn has_or_had_link(port: Port<'_>) -> bool {
    port.has_link() || port.last_down().is_ok_and(|down| down != LastDown::default())
}

struct Lacks {
    remarks: Vec<String>,
    is_complete: bool,
}

impl Lacks {
    fn of_devices(
        &mut self,
        what: &str,
        nodes: &[Node<'_>],
        lack: fn(Node<'_>) -> Option<Unavailable>,
    ) {
        // Each switch may have one, and none is a device of its own.
        let devices: Vec<_> = nodes.iter().copied().filter(|node| !node.is_aggregator()).collect();
        self.add(what, "device", &devices, lack, Node::unique_name);
    }

    fn of_ports(
        &mut self,
        what: &str,
        ports: &[Port<'_>],
        lack: fn(Port<'_>) -> Option<Unavailable>,
    ) {
        self.add(what, "port", ports, lack, end);
    }

    /// Adds a remark for each reason, such as `BER of 2 ports, such as leaf1 port 4: no answer`.
    fn add<T: Copy>(
        &mut self,
        what: &str,
        noun: &str,
        all: &[T],
        lack: impl Fn(T) -> Option<Unavailable>,
        name: impl Fn(T) -> String,
    ) {
        let mut by_reason: Vec<(Unavailable, Vec<T>)> = Vec::new();
        for &one in all {
            let Some(why) = lack(one) else { continue };
            match by_reason.iter_mut().find(|(known, _)| *known == why) {
                Some((_, lacking)) => lacking.push(one),
                None => by_reason.push((why, vec![one])),
            }
        }
        for (why, lacking) in by_reason {
            let places = match lacking[..] {
                [only] => name(only),
                _ if lacking.len() == all.len() => format!("all {}", count(all.len(), noun)),
                _ => format!("{}, such as {}", count(lacking.len(), noun), name(lacking[0])),
            };
            self.remarks.push(format!("{what} of {places}: {why}"));
            self.is_complete &= !why.is_unread();
        }
    }
}
