//! Putting a fabric together: add nodes and cables, then [`Fabric::finish`].

use std::cmp::Ordering;

use ibmad::wire::{NodeKind, PortState, Speed};

use super::identity::Numbering;
use super::lookup::Index;
use super::names::natural_order;
use super::{Fabric, Node, NodeData, NodeId, Origin, Port, PortData, PortId, Unread};

impl Fabric {
    pub(crate) fn empty() -> Self {
        Self {
            nodes: Vec::new(),
            ports: Vec::new(),
            gaps: Vec::new(),
            retries: Vec::new(),
            origin: Origin::default(),
            sweeps: Vec::new(),
            survey: Default::default(),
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

    /// Pulls a port's cable, if it has one.
    #[cfg(test)]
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
            let is_up = port.number() != 0 && info.state() != PortState::Down;
            let speed = speed_of(port).filter(|_| is_up);

            let data = self.port_mut(id);
            (data.lid, data.lmc) = is_end.then(|| (info.lid(), info.lmc())).unzip();
            (data.width, data.speed) = (is_up.then(|| info.width()), speed);
        }
        self.index = Index::default();
    }

    /// Puts the nodes in order. Returns each node's new ID, by its old one.
    pub(crate) fn sort(&mut self) -> Vec<NodeId> {
        let mut order: Vec<_> = (0..self.nodes.len()).map(NodeId::new).collect();
        order.sort_by(|&a, &b| node_order(self.node(a), self.node(b)));

        let mut new_node = vec![0; self.nodes.len()];
        let mut new_port = vec![0; self.ports.len()];
        let mut next_port = 0;
        for (place, id) in order.into_iter().enumerate() {
            new_node[id.index()] = place as u32;
            let node = &mut self.nodes[id.index()];
            let old = std::mem::replace(&mut node.first_port, next_port) as usize;
            for slot in &mut new_port[old..][..node.port_numbers().len()] {
                *slot = next_port;
                next_port += 1;
            }
        }

        self.renumber(
            |node| *node = NodeId::new(new_node[node.index()] as usize),
            |port| *port = PortId::new(new_port[port.index()] as usize),
        );
        let new_ids = new_node.iter().map(|&place| NodeId::new(place as usize)).collect();
        permute(&mut self.nodes, new_node);
        permute(&mut self.ports, new_port);
        self.numbering = Numbering::new();
        self.gaps.sort_by_key(|gap| gap.what);
        self.retries.sort_by_key(|retries| retries.port);
        new_ids
    }

    fn renumber(&mut self, node: impl Fn(&mut NodeId), port: impl Fn(&mut PortId)) {
        for data in &mut self.ports {
            node(&mut data.node);
            data.peer.iter_mut().for_each(&port);
        }
        for gap in &mut self.gaps {
            gap.last_good.iter_mut().for_each(&port);
            match &mut gap.what {
                Unread::Neighbor(id) | Unread::Port(id) => port(id),
                Unread::Description(id) | Unread::SwitchInfo(id) => node(id),
            }
        }
        self.retries.iter_mut().for_each(|retries| port(&mut retries.port));
        self.origin.port.iter_mut().for_each(&port);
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
fn permute<T>(items: &mut [T], mut places: Vec<u32>) {
    for index in 0..items.len() {
        while places[index] as usize != index {
            let place = places[index] as usize;
            items.swap(index, place);
            places.swap(index, place);
        }
    }
}
