//! A healthy fat tree, and ways to make it sick.

use ibmad::wire::{Lid, PKey, PortInfo};

use super::{FabricBuilder, port, scanner};
use crate::sim::Simulator;
use crate::{Fabric, NodeId, PortId};

/// Two spines above `leaf1` and so on, seen from `host1`, which runs the subnet manager.
///
/// A leaf has its hosts from port 1 up, then the spines, and then a free port. Port N of a spine
/// leads to leaf N. The hosts named in `rates` have that rate, and all else is 4xHDR.
pub(crate) fn tree(leaves: u8, hosts: u8, rates: &[(&str, &str)]) -> Fabric {
    let mut builder = FabricBuilder::new();
    let usual = "4xHDR".parse().unwrap();
    let spines = ["spine1", "spine2"].map(|it| builder.switch(it, leaves));
    for n in 1..=leaves {
        let leaf = builder.switch(&format!("leaf{n}"), hosts + 3);
        for port in 1..=hosts {
            let name =
                format!("host{}", usize::from(n - 1) * usize::from(hosts) + usize::from(port));
            let rate = rates.iter().find(|(host, _)| *host == name);
            builder.rate(rate.map_or(usual, |(_, rate)| rate.parse().unwrap()));
            builder.host(&name, leaf, port);
        }
        builder.rate(usual);
        builder.cable((leaf, hosts + 1), (spines[0], n)).cable((leaf, hosts + 2), (spines[1], n));
    }
    builder.topology()
}

/// A simulator of three leaves with four hosts each.
pub(crate) fn small() -> Simulator {
    Simulator::new(tree(3, 4, &[])).unwrap()
}

impl Simulator {
    pub(crate) fn at(&self, node: &str, number: u8) -> PortId {
        port(&self.fabric, node, number)
    }

    pub(crate) fn node(&self, name: &str) -> NodeId {
        self.fabric.find(name).unwrap().id()
    }

    pub(crate) fn lid(&self, node: &str) -> Lid {
        self.fabric.find(node).unwrap().lid().unwrap()
    }

    /// Has a switch send the LID of a node out of a port.
    pub(crate) fn send_by(&mut self, switch: &str, node: &str, port: u8) -> &mut Self {
        self.misroute(self.node(switch), self.lid(node), port)
    }

    /// Changes the PortInfo at both ends of a host's cable.
    pub(crate) fn alter_link(&mut self, host: &str, alter: impl Fn(&mut PortInfo)) {
        for end in self.fabric.port(self.at(host, 1)).link().unwrap().ends().map(|end| end.id()) {
            self.fabric.port_mut(end).info.iter_mut().for_each(&alter);
        }
        self.fabric.decode();
    }

    pub(crate) fn set_pkeys(&mut self, host: &str, keys: &[u16]) {
        let (port, keys) = (self.at(host, 1), keys.iter().copied().map(PKey).collect());
        self.fabric.sections.pkeys.get_or_insert_default().insert(port, Ok(keys));
    }

    pub(crate) fn survey(self) -> Fabric {
        scanner(self).survey().unwrap()
    }
}
