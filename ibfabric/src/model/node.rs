//! Switches, channel adapters and routers.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use ibmad::wire::{Guid, Lid, NodeDescription, NodeInfo, NodeKind, SwitchInfo};

use super::{Fabric, Port, PortId, Printable};

/// Names a node within one [`Fabric`]. Unlike a GUID or a name, it is never ambiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The node's place in [`Fabric::nodes`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Every node goes by a GUID, but not every file gives it one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GuidSource {
    Node,
    /// That of its first port stands in, as a listing has no other.
    Port,
    /// A netlist's nodes are numbered. That says nothing of any real node.
    MadeUp,
}

/// What is known of a node. The decoded fields stand beside the attributes because a topology file
/// states some of the former and none of the latter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NodeData {
    pub(crate) guid: Guid,
    pub(crate) guid_source: GuidSource,
    pub(crate) kind: NodeKind,
    pub(crate) num_ports: u8,
    pub(crate) system_guid: Option<Guid>,
    pub(crate) vendor_id: Option<u32>,
    pub(crate) device_id: Option<u16>,
    pub(crate) enhanced_port0: Option<bool>,
    pub(crate) description: Option<NodeDescription>,
    pub(crate) info: Option<NodeInfo>,
    pub(crate) switch_info: Option<SwitchInfo>,
    pub(super) first_port: u32,
}

impl NodeData {
    pub(crate) fn new(kind: NodeKind, guid: Guid, num_ports: u8) -> Self {
        Self {
            guid,
            guid_source: GuidSource::Node,
            kind,
            num_ports,
            system_guid: None,
            vendor_id: None,
            device_id: None,
            enhanced_port0: None,
            description: None,
            info: None,
            switch_info: None,
            first_port: 0,
        }
    }

    #[inline]
    fn lowest_port(&self) -> u8 {
        (self.kind != NodeKind::Switch).into()
    }

    /// The numbers of its ports, with a switch's port 0.
    #[inline]
    pub(crate) fn port_numbers(&self) -> RangeInclusive<u8> {
        self.lowest_port()..=self.num_ports
    }
}

impl From<NodeInfo> for NodeData {
    fn from(info: NodeInfo) -> Self {
        Self {
            system_guid: Some(info.system_guid()).filter(|guid| guid.0 != 0),
            vendor_id: Some(info.vendor_id()),
            device_id: Some(info.device_id()),
            info: Some(info),
            ..Self::new(info.kind(), info.node_guid(), info.num_ports())
        }
    }
}

/// A switch, a channel adapter (CA) or a router. `None` from a method means "not collected".
///
/// `Display` gives its name, made safe for a terminal. Nodes of two discoveries are never equal.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    fabric: &'a Fabric,
    id: NodeId,
}

impl<'a> Node<'a> {
    #[inline]
    pub(super) fn new(fabric: &'a Fabric, id: NodeId) -> Self {
        Self { fabric, id }
    }

    #[inline]
    pub(crate) fn data(self) -> &'a NodeData {
        &self.fabric.nodes[self.id.index()]
    }

    #[inline]
    pub(crate) fn fabric(self) -> &'a Fabric {
        self.fabric
    }

    /// Its ID in its fabric.
    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    /// Its GUID, or a stand-in if that is [not known](Self::is_guid_known). On a sick fabric,
    /// another node may have the same.
    #[inline]
    pub fn guid(self) -> Guid {
        self.data().guid
    }

    /// Whether [`guid`](Self::guid) is its own. An adapter in a listing of ports goes by the GUID
    /// of its first port, and the nodes of a netlist are numbered as ibsim does it.
    pub fn is_guid_known(self) -> bool {
        self.data().guid_source == GuidSource::Node
    }

    pub(crate) fn is_guid_made_up(self) -> bool {
        self.data().guid_source == GuidSource::MadeUp
    }

    /// CA, switch or router.
    #[inline]
    pub fn kind(self) -> NodeKind {
        self.data().kind
    }

    /// Whether it is a switch.
    #[inline]
    pub fn is_switch(self) -> bool {
        self.kind() == NodeKind::Switch
    }

    /// Its name in the fabric's name map, or else its description, or else its GUID.
    ///
    /// This is text from the fabric, and may hold any character.
    pub fn name(self) -> Cow<'a, str> {
        if let Some(name) = self.mapped_name() {
            return name.into();
        }
        match self.description().unwrap_or_default().trim_ascii() {
            [] => self.guid().to_string().into(),
            description => String::from_utf8_lossy(description),
        }
    }

    /// Its name for a terminal, with its GUID and LID if another node has that name too.
    pub(crate) fn unique_name(self) -> String {
        if !self.fabric.is_name_shared(self) {
            return self.to_string();
        }
        match self.lid().filter(|lid| lid.is_unicast()) {
            Some(lid) => format!("{self} ({}, LID {lid})", self.guid()),
            None => format!("{self} ({})", self.guid()),
        }
    }

    pub(crate) fn mapped_name(self) -> Option<&'a str> {
        self.fabric.names.get(self.guid())
    }

    /// The name of the machine that holds it: `node07` for the CA `node07 mlx5_0`, and `leaf1` for
    /// the switch `MF0;leaf1:MQM8700/U1`. A CA has none if it is described by its vendor's default,
    /// by a name such as `localhost`, or not at all.
    pub fn host_name(self) -> Option<String> {
        if !self.is_switch() && !self.has_a_name() {
            return None;
        }
        super::names::host_in(&self.name(), self.is_switch()).map(String::from)
    }

    /// The bytes by which it describes itself.
    pub fn description(self) -> Option<&'a [u8]> {
        Some(self.data().description.as_ref()?.text())
    }

    /// The GUID that it shares with the other nodes of its chassis or card.
    pub fn system_guid(self) -> Option<Guid> {
        self.data().system_guid
    }

    /// Its vendor's OUI.
    pub fn vendor_id(self) -> Option<u32> {
        self.data().vendor_id
    }

    /// Its vendor's number for the model.
    pub fn device_id(self) -> Option<u16> {
        self.data().device_id
    }

    /// Whether a switch's port 0 is a full end port, with a state and counters.
    pub fn has_enhanced_port0(self) -> Option<bool> {
        self.data().enhanced_port0
    }

    /// A switch's LID, or that of the first port of another node that has one.
    pub fn lid(self) -> Option<Lid> {
        self.end_ports().find_map(Port::lid)
    }

    /// The number of its ports, not counting a switch's port 0.
    #[inline]
    pub fn num_ports(self) -> u8 {
        self.data().num_ports
    }

    /// The port with a number. Only a switch has a port 0.
    #[inline]
    pub fn port(self, number: u8) -> Option<Port<'a>> {
        let data = self.data();
        if number < data.lowest_port() || number > data.num_ports {
            return None;
        }
        let offset = usize::from(number - data.lowest_port());
        Some(self.fabric.port(PortId::new(data.first_port as usize + offset)))
    }

    /// Its ports from 1 up, cabled or not.
    pub fn ports(self) -> impl DoubleEndedIterator<Item = Port<'a>> + Clone {
        (1..=self.num_ports()).filter_map(move |number| self.port(number))
    }

    /// The same, after a switch's port 0.
    pub(crate) fn all_ports(self) -> impl Iterator<Item = Port<'a>> + Clone {
        self.port(0).into_iter().chain(self.ports())
    }

    /// The ports that have addresses: a switch's port 0, or those of another node that were seen.
    pub fn end_ports(self) -> impl Iterator<Item = Port<'a>> + Clone {
        let numbers = if self.is_switch() { 0..=0 } else { 1..=self.num_ports() };
        let ports = numbers.filter_map(move |number| self.port(number));
        ports.filter(|port| port.number() == 0 || port.peer().is_some() || port.guid().is_some())
    }

    /// The ports at the other ends of its cables.
    pub(crate) fn peers(self) -> impl Iterator<Item = Port<'a>> + Clone {
        self.ports().filter_map(Port::peer)
    }

    /// The nodes that it is cabled to, each once, in the fabric's order.
    pub fn neighbors(self) -> Vec<Node<'a>> {
        let mut ids: Vec<_> = self.peers().map(|peer| peer.node().id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| self.fabric.node(id)).collect()
    }

    /// NodeInfo, as it came by the first cable that reached the node.
    pub fn info(self) -> Option<&'a NodeInfo> {
        self.data().info.as_ref()
    }

    /// A switch's SwitchInfo.
    pub fn switch_info(self) -> Option<&'a SwitchInfo> {
        self.data().switch_info.as_ref()
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.fabric.numbering == other.fabric.numbering
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(&self.name()).fmt(f)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Node({self}, {})", self.guid())
    }
}
