//! Drawing up a fabric in code, with as much detail as a topology file has.

use ibmad::wire::{NodeDescription, NodeKind};

use crate::model::{NodeData, PortData};
use crate::{Fabric, Guid, Lid, NodeId, PortId, Rate, Speed, Width};

/// Each node gets the next GUID, and each end port the next LID. The first CA port to get a cable
/// is the local port. IDs hold only until [`finish`](Self::finish).
pub(crate) struct Sketch {
    pub(crate) fabric: Fabric,
    /// The rate of the cables to come.
    pub(crate) rate: Rate,
    lids: u16,
}

impl Default for Sketch {
    fn default() -> Self {
        Self {
            fabric: Fabric::empty(),
            rate: Rate { width: Width::X4, speed: Speed::Hdr },
            lids: 0,
        }
    }
}

impl Sketch {
    pub(crate) fn node(&mut self, kind: NodeKind, name: &str, ports: u8) -> NodeId {
        let guid = Guid(0x0002_c903_0010_0000 + 0x100 * self.fabric.nodes.len() as u64);
        let is_switch = kind == NodeKind::Switch;
        let mut node = NodeData::new(kind, guid, ports);
        node.system_guid = Some(guid);
        node.vendor_id = Some(0x2c9);
        node.device_id = Some(if is_switch { 0xd2f0 } else { 0x101b });
        node.enhanced_port0 = is_switch.then_some(true);
        node.description = NodeDescription::new(name.as_bytes());
        let id = self.fabric.add_node(node).expect("a sketch is within the limits");
        if is_switch {
            self.address(id, 0);
        }
        id
    }

    pub(crate) fn switch(&mut self, name: &str, ports: u8) -> NodeId {
        self.node(NodeKind::Switch, name, ports)
    }

    pub(crate) fn ca(&mut self, name: &str, ports: u8) -> NodeId {
        self.node(NodeKind::Ca, name, ports)
    }

    /// Adds a CA with one port, cabled to a switch.
    pub(crate) fn host(&mut self, name: &str, switch: NodeId, port: u8) -> NodeId {
        let host = self.ca(name, 1);
        self.cable((switch, port), (host, 1));
        host
    }

    pub(crate) fn cable(&mut self, a: (NodeId, u8), b: (NodeId, u8)) -> &mut Self {
        let Rate { width, speed } = self.rate;
        let [a, b] = [a, b].map(|(node, number)| {
            let port = self.port_mut(node, number);
            (port.width, port.speed) = (Some(width), Some(speed));
            let id = self.port(node, number);
            if !self.fabric.node(node).is_switch() {
                self.address(node, number);
                self.fabric.origin.port.get_or_insert(id);
            }
            id
        });
        self.fabric.connect(a, b);
        self
    }

    pub(crate) fn port(&self, node: NodeId, number: u8) -> PortId {
        self.fabric.node(node).port(number).expect("the node has that port").id()
    }

    pub(crate) fn port_mut(&mut self, node: NodeId, number: u8) -> &mut PortData {
        self.fabric.port_mut(self.port(node, number))
    }

    fn address(&mut self, node: NodeId, number: u8) {
        self.lids += 1;
        let (guid, lid) =
            (Guid(self.fabric.node(node).guid().0 + u64::from(number)), Lid(self.lids));
        let port = self.port_mut(node, number);
        (port.guid, port.lid, port.lmc) = (guid, Some(lid), Some(0));
    }

    pub(crate) fn finish(self) -> Fabric {
        self.fabric.finish()
    }
}
