//! Putting a fabric together: add nodes and cables, then [`Fabric::finish`].

use std::cmp::Ordering;

use ibmad::wire::{NodeInfo, NodeKind, PortState, Speed};

use super::identity::Numbering;
use super::lookup::Index;
use super::names::natural_order;
use super::{Cause, Fabric, Node, NodeData, NodeId, Origin, Port, PortData, PortId, Sections};

impl Fabric {
    pub(crate) fn empty() -> Self {
        Self {
            is_from_file: false,
            is_walked: false,
            nodes: Vec::new(),
            ports: Vec::new(),
            gaps: Vec::new(),
            retries: Vec::new(),
            origin: Origin::default(),
            sections: Sections::default(),
            names: Default::default(),
            index: Index::default(),
            numbering: Numbering::new(),
        }
    }

    /// Adds a node and its ports, unless that would pass a limit.
    pub(crate) fn add_node(&mut self, node: NodeData) -> Option<NodeId> {
        let numbers = node.port_numbers();
        if self.nodes.len() == Self::MAX_NODES || self.ports.len() + numbers.len() > Self::MAX_PORTS
        {
            return None;
        }
        let id = NodeId::new(self.nodes.len());
        self.nodes.push(NodeData { first_port: self.ports.len() as u32, ..node });
        // Ports are most of a fabric's memory, so their room grows by a quarter, and not twofold.
        if self.ports.spare_capacity_mut().len() < numbers.len() {
            self.ports.reserve_exact(numbers.len().max(self.ports.len() / 4));
        }
        self.ports.extend(numbers.map(|number| PortData::new(id, number)));
        Some(id)
    }

    /// Adds the node that gave an answer. Returns the port at which the request arrived.
    pub(crate) fn add_answering_node(&mut self, info: NodeInfo) -> Result<PortId, Cause> {
        let id = self.add_node(info.into()).ok_or(Cause::TooLarge)?;
        let arrival = self.node(id).port(info.local_port()).ok_or(Cause::Nonsense)?;
        let (arrival, end_port) = (arrival.id(), arrival.end_port().id());
        self.port_mut(end_port).guid = info.port_guid();
        Ok(arrival)
    }

    /// Why [`add_node`](Self::add_node) refused.
    pub(crate) fn over_limit() -> String {
        format!("over the limit of {} nodes or {} ports", Self::MAX_NODES, Self::MAX_PORTS)
    }

    #[inline]
    pub(crate) fn node_mut(&mut self, id: NodeId) -> &mut NodeData {
        &mut self.nodes[id.index()]
    }

    #[inline]
    pub(crate) fn port_mut(&mut self, id: PortId) -> &mut PortData {
        &mut self.ports[id.index()]
    }

    /// Joins two ports that have no other cable.
    #[inline]
    pub(crate) fn connect(&mut self, a: PortId, b: PortId) {
        self.port_mut(a).peer = Some(b);
        self.port_mut(b).peer = Some(a);
    }

    /// The same for a cable that a file names, perhaps once from each end.
    pub(crate) fn try_connect(&mut self, a: PortId, b: PortId) -> Result<(), String> {
        for (port, expected) in [(self.port(a), b), (self.port(b), a)] {
            if let Some(peer) = port.peer().filter(|peer| peer.id() != expected) {
                return Err(format!("{port} is also cabled to {peer}"));
            }
        }
        self.connect(a, b);
        Ok(())
    }

    /// A port that can take a cable, as a switch's port 0 cannot.
    pub(crate) fn external_port(&self, node: NodeId, number: u8) -> Result<PortId, String> {
        let node = self.node(node);
        match node.port(number) {
            Some(port) if number != 0 => Ok(port.id()),
            _ => Err(format!("{node} has ports 1 to {}, not {number}", node.num_ports())),
        }
    }

    /// Pulls a port's cable, if it has one.
    pub(crate) fn disconnect(&mut self, port: PortId) {
        if let Some(peer) = self.port_mut(port).peer.take() {
            self.port_mut(peer).peer = None;
        }
    }

    /// Decodes the attributes, and puts the nodes in order. All IDs change.
    pub(crate) fn finish(mut self) -> Self {
        self.decode();
        self.sort();
        self
    }

    /// Fills in the decoded fields wherever there is an attribute to take them from.
    pub(crate) fn decode(&mut self) {
        for node in &mut self.nodes {
            if let Some(info) = node.switch_info {
                node.enhanced_port0 = Some(info.enhanced_port0());
            }
        }
        for id in (0..self.ports.len()).map(PortId::new) {
            let port = self.port(id);
            let Some(&info) = port.info() else { continue };
            let is_end = port.end_port() == port;
            // Of a port that is down, only the two states are valid.
            let is_up = port.number() != 0 && info.state() != PortState::Down;
            let speed = if is_up { speed_of(port) } else { None };

            let data = self.port_mut(id);
            data.lid = if is_end { Some(info.lid()) } else { None };
            data.lmc = if is_end { Some(info.lmc()) } else { None };
            data.width = if is_up { Some(info.width()) } else { None };
            data.speed = speed;
        }
        self.index = Index::default();
    }

    /// Puts the nodes in order, which gives them and their ports new IDs.
    pub(crate) fn sort(&mut self) -> NewIds {
        let mut order: Vec<_> = (0..self.nodes.len()).map(NodeId::new).collect();
        order.sort_by(|&a, &b| node_order(self.node(a), self.node(b)));

        let mut ids = NewIds { nodes: vec![0; self.nodes.len()], ports: vec![0; self.ports.len()] };
        let mut next_port = 0;
        for (new_index, id) in order.into_iter().enumerate() {
            ids.nodes[id.index()] = new_index as u32;
            let node = &mut self.nodes[id.index()];
            let old_first = node.first_port as usize;
            node.first_port = next_port;
            for offset in 0..node.port_numbers().len() {
                ids.ports[old_first + offset] = next_port;
                next_port += 1;
            }
        }

        self.renumber(&ids);
        permute(&mut self.nodes, ids.nodes.clone());
        permute(&mut self.ports, ids.ports.clone());
        ids
    }
}

/// The new index of each node and port, by its old one.
pub(crate) struct NewIds {
    nodes: Vec<u32>,
    ports: Vec<u32>,
}

/// Whatever a fabric holds must say how its IDs follow a change in the order of the nodes.
///
/// A struct is taken apart without `..`, so that a field that is added later cannot be missed.
pub(crate) trait Renumber {
    fn renumber(&mut self, ids: &NewIds);
}

impl Renumber for NodeId {
    fn renumber(&mut self, ids: &NewIds) {
        *self = Self::new(ids.nodes[self.index()] as usize);
    }
}

impl Renumber for PortId {
    fn renumber(&mut self, ids: &NewIds) {
        *self = Self::new(ids.ports[self.index()] as usize);
    }
}

impl<T: Renumber> Renumber for Option<T> {
    fn renumber(&mut self, ids: &NewIds) {
        if let Some(value) = self {
            value.renumber(ids);
        }
    }
}

impl Renumber for Fabric {
    fn renumber(&mut self, ids: &NewIds) {
        let Self {
            nodes: _,
            ports,
            gaps,
            retries,
            origin,
            sections,
            names: _,
            is_from_file: _,
            is_walked: _,
            index,
            numbering,
        } = self;
        for port in ports {
            port.node.renumber(ids);
            port.peer.renumber(ids);
        }
        for gap in gaps.iter_mut() {
            gap.renumber(ids);
        }
        gaps.sort_by_key(|gap| gap.what);
        retries.renumber(ids);
        origin.port.renumber(ids);
        sections.renumber(ids);
        *index = Index::default();
        *numbering = Numbering::new();
    }
}

fn speed_of(port: Port<'_>) -> Option<Speed> {
    let speed = port.info()?.speed(port.capabilities()?);
    // FDR10 reads as QDR. Either end of the cable can tell them apart.
    let vendor = port.data().mlnx_info.or_else(|| port.peer()?.data().mlnx_info);
    let is_fdr10 = speed == Speed::Qdr && vendor.is_some_and(|info| info.fdr10_active());
    Some(if is_fdr10 { Speed::Fdr10 } else { speed })
}

fn node_order(a: Node<'_>, b: Node<'_>) -> Ordering {
    // Switches, then CAs, then routers.
    let rank = |node: Node| (!node.is_switch(), node.kind() != NodeKind::Ca);
    // Nodes that share a GUID differ in their cables.
    fn cables(node: Node<'_>) -> impl Iterator<Item = Option<(u64, u8)>> {
        node.ports().map(|port| port.peer().map(|peer| (peer.node().guid().0, peer.number())))
    }
    (rank(a).cmp(&rank(b)))
        .then_with(|| {
            natural_order(a.description().unwrap_or_default(), b.description().unwrap_or_default())
        })
        .then_with(|| a.guid().cmp(&b.guid()))
        .then_with(|| cables(a).cmp(cables(b)))
}

/// Moves each item to its new place without a second copy, as ports are most of a fabric's memory.
fn permute<T>(items: &mut [T], mut new_indices: Vec<u32>) {
    for index in 0..items.len() {
        while new_indices[index] as usize != index {
            let target = new_indices[index] as usize;
            items.swap(index, target);
            new_indices.swap(index, target);
        }
    }
}

#[cfg(test)]
mod tests {
    use ibmad::wire::{NodeDescription, PKey};

    use crate::testing::{port, small};
    use crate::{DrPath, Retries};

    #[test]
    fn each_section_follows_its_ports_when_the_nodes_are_put_in_order_again() {
        let mut simulator = small();
        simulator.set_pkeys("host1", &[0xffff, 0x8010]);
        let mut fabric = simulator.survey();
        let probe =
            Retries { port: port(&fabric, "host1", 1), route: DrPath::LOCAL, answered: 1, lost: 2 };
        fabric.sections.probes = Some(vec![probe]);

        let host = fabric.find("host1").unwrap().id();
        fabric.node_mut(host).description = NodeDescription::new(b"last");
        let fabric = fabric.finish();

        let moved = fabric.port(port(&fabric, "last", 1));
        assert_ne!(moved.node().id(), host);
        assert_eq!(fabric.master(), Some(moved));
        assert_eq!(moved.pkeys().unwrap(), [PKey(0xffff), PKey(0x8010)]);
        assert_eq!(fabric.sections.probes.as_ref().unwrap()[0].port, moved.id());
        assert!(fabric.sweeps()[0].get(moved).is_ok());
    }
}
