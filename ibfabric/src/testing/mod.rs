//! What the tests of several modules share.

mod physical;
mod random;
mod ring;
mod site;
mod tap;
mod tree;

pub(crate) use physical::equipped;
pub(crate) use random::random_fabric;
pub(crate) use ring::{ring, ring_of_shortest_routes};
pub(crate) use site::{Design, FACTORY_NAME, FIRST_UPLINK, Site};
pub(crate) use tap::Tap;
pub(crate) use tree::{small, tree};

pub(crate) use crate::FabricBuilder;
use crate::sim::Simulator;
pub(crate) use crate::sim::demo::topology as demo;
use crate::{Fabric, Node, Options, Port, PortId, Scanner};

pub(crate) fn scanner(simulator: Simulator) -> Scanner {
    Scanner::simulate(simulator, Options::default()).unwrap()
}

/// A port of the node with a name.
pub(crate) fn port(fabric: &Fabric, node: &str, number: u8) -> PortId {
    fabric.find(node).unwrap().port(number).unwrap().id()
}

/// All that a topology file can say of a fabric, a line for each node and each cabled port.
pub(crate) fn facts(fabric: &Fabric) -> Vec<String> {
    let node_facts = |node: Node| {
        let model = (node.system_guid(), node.vendor_id(), node.device_id(), node.num_ports());
        let port0 = node.port(0).map(|port| (port.guid(), port.lid(), port.lmc()));
        format!("{node:?} {} {model:?} {port0:?} {:?}", node.kind(), node.has_enhanced_port0())
    };
    let port_facts = |port: Port| {
        let address = (port.guid(), port.lid(), port.lmc());
        Some(format!("{port} to {} {address:?} {:?}", port.peer()?, port.rate()))
    };
    fabric.nodes().map(node_facts).chain(fabric.ports().filter_map(port_facts)).collect()
}
