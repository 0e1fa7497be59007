//! Making a fabric in code.

use ibmad::wire::vendor::MELLANOX;
use ibmad::wire::{Guid, Lid, NodeDescription, NodeKind, PhysState, PortState, Rate, Speed, Width};

use super::{Fabric, NodeData, NodeId, PortData, PortId};
use crate::{Error, Result};

const FIRST_GUID: u64 = 0x0002_c903_0010_0000;
/// A node's ports take the GUIDs after its own.
const GUIDS_PER_NODE: u64 = 0x100;
const QUANTUM: u16 = 0xd2f0;
const CONNECTX_6: u16 = 0x101b;

/// Makes a [`Fabric`] in code, to check, to draw, to compare or to simulate.
///
/// What is not said is made up, as on a healthy fabric: each node gets the next GUID and each end
/// port the next LID, links run at 4xHDR, and ports are Active if they have a cable and Down if not.
/// A port is a node and a number. The first mistake is reported by [`build`](Self::build).
///
/// ```
/// use ibfabric::{CheckOptions, Code, FabricBuilder, PhysState, PortState};
///
/// let mut builder = FabricBuilder::new();
/// let leaf = builder.switch("leaf1", 36);
/// builder.host("node01 mlx5_0", leaf, 1);
/// let waiting = builder.host("node02 mlx5_0", leaf, 2);
/// builder.state((waiting, 1), PortState::Init, PhysState::LinkUp);
///
/// let report = builder.build()?.check(&CheckOptions::default());
/// assert_eq!(report.findings()[0].code(), Code::LinkNotActive);
/// # Ok::<(), ibfabric::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FabricBuilder {
    /// Its nodes are in the order in which they were added.
    fabric: Fabric,
    rate: Rate,
    last_lid: u16,
    states: Vec<(PortId, PortState, PhysState)>,
    mistake: Option<String>,
}

/// A node of a [`FabricBuilder`]. In the finished fabric, find it by its name or its GUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NewNode(usize);

impl Default for FabricBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl FabricBuilder {
    /// A builder with no nodes.
    pub fn new() -> Self {
        Self {
            fabric: Fabric::empty(),
            rate: Rate { width: Width::X4, speed: Speed::Hdr },
            last_lid: 0,
            states: Vec::new(),
            mistake: None,
        }
    }

    /// Adds a node with a description of at most 64 bytes, and from 1 to 254 ports.
    pub fn node(&mut self, kind: NodeKind, description: &str, ports: u8) -> NewNode {
        let node = NewNode(self.fabric.nodes.len());
        let guid = Guid(FIRST_GUID + GUIDS_PER_NODE * node.0 as u64);
        let is_switch = kind == NodeKind::Switch;
        let mut data = NodeData::new(kind, guid, ports);
        data.system_guid = Some(guid);
        data.vendor_id = Some(MELLANOX);
        data.device_id = Some(if is_switch { QUANTUM } else { CONNECTX_6 });
        data.enhanced_port0 = if is_switch { Some(true) } else { None };
        data.description = NodeDescription::new(description.as_bytes());

        if data.description.is_none() {
            self.refuse(format!("the description {description:?} is over 64 bytes"));
        }
        if !(1..u8::MAX).contains(&ports) {
            self.refuse(format!("{description:?} must have from 1 to 254 ports, not {ports}"));
        }
        if !matches!(kind, NodeKind::Switch | NodeKind::Ca | NodeKind::Router) {
            self.refuse(format!("{description:?} must be a switch, a CA or a router"));
        }
        match self.fabric.add_node(data) {
            Some(id) if is_switch => self.give_addresses(self.first_port(id)),
            Some(_) => {}
            None => self.refuse(Fabric::over_limit()),
        }
        node
    }

    /// Adds a switch.
    pub fn switch(&mut self, description: &str, ports: u8) -> NewNode {
        self.node(NodeKind::Switch, description, ports)
    }

    /// Adds a channel adapter.
    pub fn ca(&mut self, description: &str, ports: u8) -> NewNode {
        self.node(NodeKind::Ca, description, ports)
    }

    /// Adds a channel adapter with one port, cabled to a port of a switch.
    pub fn host(&mut self, description: &str, switch: NewNode, port: u8) -> NewNode {
        let host = self.ca(description, 1);
        self.cable((switch, port), (host, 1));
        host
    }

    /// Sets the rate of the cables that are added from now on.
    pub fn rate(&mut self, rate: Rate) -> &mut Self {
        self.rate = rate;
        self
    }

    /// Joins two ports that have no cable yet.
    pub fn cable(&mut self, a: (NewNode, u8), b: (NewNode, u8)) -> &mut Self {
        let (Some(a), Some(b)) = (self.free_port(a), self.free_port(b)) else { return self };
        for id in [a, b] {
            let data = self.fabric.port_mut(id);
            data.width = Some(self.rate.width);
            data.speed = Some(self.rate.speed);
            if !self.fabric.port(id).node().is_switch() {
                self.give_addresses(id);
                self.fabric.origin.port.get_or_insert(id);
            }
        }
        self.fabric.connect(a, b);
        self
    }

    /// Sets the two states of one port. The other end of its cable keeps its own.
    pub fn state(
        &mut self,
        port: (NewNode, u8),
        state: PortState,
        phys_state: PhysState,
    ) -> &mut Self {
        if let Some(id) = self.port(port) {
            self.states.push((id, state, phys_state));
        }
        self
    }

    /// Gives a port 2 to the power `lmc` LIDs, from `lid` on. A switch's ports share theirs.
    /// With LID 0, its link is in Init.
    pub fn lid(&mut self, port: (NewNode, u8), lid: Lid, lmc: u8) -> &mut Self {
        if lmc > 7 {
            self.refuse(format!("an LMC must be from 0 to 7, not {lmc}"));
        }
        if let Some(data) = self.end_port_mut(port) {
            data.lid = Some(lid);
            data.lmc = Some(lmc);
        }
        self
    }

    /// Sets a node's GUID. Its ports keep theirs.
    pub fn guid(&mut self, node: NewNode, guid: Guid) -> &mut Self {
        if let Some(id) = self.node_id(node) {
            self.fabric.node_mut(id).guid = guid;
        }
        self
    }

    /// Sets a port's GUID. A switch's ports share one.
    pub fn port_guid(&mut self, port: (NewNode, u8), guid: Guid) -> &mut Self {
        if let Some(data) = self.end_port_mut(port) {
            data.guid = guid;
        }
        self
    }

    /// Sets the port that the fabric is seen from, on which its subnet manager runs. By default it
    /// is the first port of a CA that got a cable, or else the first switch.
    pub fn local_port(&mut self, port: (NewNode, u8)) -> &mut Self {
        if let Some(id) = self.port(port) {
            self.fabric.origin.port = Some(self.fabric.port(id).end_port().id());
        }
        self
    }

    /// The fabric, or the first mistake in making it.
    pub fn build(&self) -> Result<Fabric> {
        if let Some(mistake) = &self.mistake {
            return Err(Error::Invalid(mistake.clone()));
        }
        let mut fabric = self.fabric.clone();
        let Some(first) = fabric.nodes().min_by_key(|node| !node.is_switch()) else {
            return Err(Error::Invalid("a fabric needs a node".into()));
        };
        let local = fabric.origin.port.unwrap_or(self.first_port(first.id()));
        fabric.origin.port = Some(local);
        fabric.make_up_attributes(local);
        for &(id, state, phys_state) in &self.states {
            if let Some(info) = &mut fabric.port_mut(id).info {
                info.set_state(state).set_phys_state(phys_state);
            }
        }
        Ok(fabric.finish())
    }

    /// The fabric with only what a topology file would hold, and so with no states.
    pub(crate) fn topology(self) -> Fabric {
        assert_eq!(self.mistake, None);
        self.fabric.finish()
    }

    fn refuse(&mut self, mistake: String) {
        self.mistake.get_or_insert(mistake);
    }

    fn node_id(&mut self, node: NewNode) -> Option<NodeId> {
        if node.0 >= self.fabric.nodes.len() {
            self.refuse("a node comes from another builder".into());
            return None;
        }
        Some(NodeId::new(node.0))
    }

    /// A switch's port 0, or another node's port 1.
    fn first_port(&self, node: NodeId) -> PortId {
        PortId::new(self.fabric.node(node).data().first_port as usize)
    }

    fn port(&mut self, (node, number): (NewNode, u8)) -> Option<PortId> {
        let id = self.node_id(node)?;
        let node = self.fabric.node(id);
        if let Some(port) = node.port(number) {
            return Some(port.id());
        }
        self.refuse(format!("{node} has no port {number}"));
        None
    }

    fn end_port_mut(&mut self, port: (NewNode, u8)) -> Option<&mut PortData> {
        let id = self.port(port)?;
        Some(self.fabric.port_mut(self.fabric.port(id).end_port().id()))
    }

    fn free_port(&mut self, port: (NewNode, u8)) -> Option<PortId> {
        let id = self.port(port)?;
        let port = self.fabric.port(id);
        if port.number() == 0 {
            self.refuse(format!("{port} cannot take a cable"));
        } else if let Some(peer) = port.peer() {
            self.refuse(format!("{port} is already cabled to {peer}"));
        } else {
            return Some(id);
        }
        None
    }

    /// Gives an end port a GUID and a LID, unless it has been given its own.
    fn give_addresses(&mut self, id: PortId) {
        let port = self.fabric.port(id);
        let first_guid = FIRST_GUID + GUIDS_PER_NODE * port.node().id().index() as u64;
        let guid = port.guid().unwrap_or(Guid(first_guid + u64::from(port.number())));
        self.fabric.port_mut(id).guid = guid;
        if self.fabric.port(id).lid().is_some() {
            return;
        }
        // Once a subnet's LIDs have run out, a subnet manager leaves further ports without one.
        let mut lid = Lid(0);
        if self.last_lid < Lid::MAX_UNICAST.0 {
            self.last_lid += 1;
            lid = Lid(self.last_lid);
        }
        let data = self.fabric.port_mut(id);
        data.lid = Some(lid);
        data.lmc = Some(0);
    }
}

/// What only tests need: faults that a real fabric can have, and that no user should build.
#[cfg(test)]
impl FabricBuilder {
    /// The node that was added at an index.
    pub(crate) fn nth(&self, index: usize) -> NewNode {
        NewNode(index)
    }

    /// A node as it is so far.
    pub(crate) fn draft(&self, node: NewNode) -> super::Node<'_> {
        self.fabric.node(NodeId::new(node.0))
    }

    pub(crate) fn node_mut(&mut self, node: NewNode) -> &mut NodeData {
        self.fabric.node_mut(NodeId::new(node.0))
    }

    pub(crate) fn port_mut(&mut self, node: NewNode, number: u8) -> &mut PortData {
        let id = self.port((node, number)).unwrap();
        self.fabric.port_mut(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Simulator;
    use crate::testing::{facts, scanner};

    fn two_hosts() -> (FabricBuilder, [NewNode; 3]) {
        let mut builder = FabricBuilder::new();
        let leaf = builder.switch("leaf", 4);
        let [b, a] = [("b", 1), ("a", 2)].map(|(name, port)| builder.host(name, leaf, port));
        (builder, [leaf, a, b])
    }

    #[test]
    fn states_rates_and_addresses_are_as_they_were_set() {
        let (mut builder, [leaf, a, _]) = two_hosts();
        let slow = builder.rate("1xFDR10".parse().unwrap()).ca("slow", 2);
        builder.lid((slow, 2), Lid(64), 2).port_guid((slow, 2), Guid(8)).guid(slow, Guid(7));
        builder.cable((slow, 2), (leaf, 3));
        builder.state((a, 1), PortState::Armed, PhysState::LinkUp);
        builder.state((leaf, 4), PortState::Down, PhysState::Disabled);
        let fabric = builder.build().unwrap();

        let states = |name, number| {
            let port = fabric.find(name).unwrap().port(number).unwrap();
            format!("{}/{}", port.state().unwrap(), port.phys_state().unwrap())
        };
        assert_eq!([states("a", 1), states("leaf", 2)], ["Armed/LinkUp", "Active/LinkUp"]);
        assert_eq!([states("leaf", 4), states("slow", 1)], ["Down/Disabled", "Down/Polling"]);
        let slow = fabric.find_port("67").unwrap();
        assert_eq!((slow.node().guid(), slow.guid()), (Guid(7), Some(Guid(8))));
        assert_eq!(slow.rate().unwrap().to_string(), "1xFDR10");
        assert_eq!(fabric.local_port().unwrap().to_string(), "b port 1");
    }

    #[test]
    fn what_is_built_can_be_saved_and_simulated() {
        let (mut builder, [_, a, _]) = two_hosts();
        let fabric = builder.state((a, 1), PortState::Init, PhysState::LinkUp).build().unwrap();
        assert_eq!(Fabric::from_bytes(fabric.to_json().unwrap().as_bytes()).unwrap(), fabric);
        let found = scanner(Simulator::new(fabric.clone()).unwrap()).discover().unwrap();
        assert_eq!(facts(&found), facts(&fabric));
        assert_eq!(found.find_port("a").unwrap().state(), Some(PortState::Init));
    }

    #[test]
    fn the_first_mistake_is_named() {
        type Mistake = fn(&mut FabricBuilder, NewNode);
        let mistakes: [(Mistake, &str); 7] = [
            (|it, leaf| _ = it.host("c", leaf, 5), "leaf has no port 5"),
            (|it, leaf| _ = it.host("c", leaf, 0), "leaf port 0 cannot take a cable"),
            (|it, leaf| _ = it.host("c", leaf, 1), "leaf port 1 is already cabled to b port 1"),
            (|it, leaf| _ = it.lid((leaf, 0), Lid(8), 8), "an LMC must be from 0 to 7"),
            (|it, _| _ = it.ca(&"x".repeat(65), 1), "is over 64 bytes"),
            (|it, _| _ = it.switch("s", 255), "from 1 to 254 ports"),
            (|it, _| _ = it.guid(NewNode(9), Guid(1)), "from another builder"),
        ];
        for (make, message) in mistakes {
            let (mut builder, [leaf, ..]) = two_hosts();
            make(&mut builder, leaf);
            builder.ca("later", 0);
            let error = builder.build().unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
        assert!(FabricBuilder::new().build().is_err());
    }
}
