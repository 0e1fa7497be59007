//! Whose traffic uses a cable, and which cables some hosts use.

use super::network::Network;
use super::tree::Tree;
use crate::model::{Fabric, Port, PortId};
use crate::{Error, Result};

/// The routes between hosts that use one cable. Adaptive routing may send others over it too.
///
/// `Display` gives a few lines for each direction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Through<'a> {
    /// What leaves by the port that was asked about, and what comes in by it.
    pub flows: [Flow<'a>; 2],
}

/// The routes that cross a cable in one direction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flow<'a> {
    /// The port by which they leave.
    pub exit: Port<'a>,
    /// The ports of the hosts that send, in the fabric's order. Not each need send to all.
    pub sources: Vec<Port<'a>>,
    /// The ports of the hosts that they send to.
    pub destinations: Vec<Port<'a>>,
    /// How many routes they are, each from a source to one LID of a destination.
    pub routes: u64,
}

impl Through<'_> {
    /// Whether the fabric has no gap, and all tables were read.
    pub fn is_complete(&self) -> bool {
        let fabric = self.flows[0].exit.fabric();
        fabric.is_complete() && fabric.has_all_tables()
    }
}

impl Fabric {
    /// The routes that use the cable on one port of a node, which is a name, a GUID or a LID. It
    /// fails if the fabric holds no forwarding tables.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let fabric = scanner.read_tables(None)?;
    /// let [up, _down] = fabric.routes_through("leaf1", 21)?.flows;
    /// assert_eq!((up.sources.len(), up.destinations.len()), (18, 4));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn routes_through(&self, node: &str, number: u8) -> Result<Through<'_>> {
        self.require_tables()?;
        let node = self.find(node)?;
        let Some(port) = node.port(number) else {
            return Err(Error::Invalid(format!("{} has no port {number}", node.unique_name())));
        };
        let Some(peer) = port.peer() else {
            let lack = if port.hides_something() {
                "leads to nothing that answers"
            } else {
                "has no cable"
            };
            return Err(Error::Invalid(format!("{port} {lack}")));
        };
        let network = Network::new(self);
        Ok(Through { flows: [flow(&network, port), flow(&network, peer)] })
    }
}

fn flow<'a>(network: &Network<'a>, exit: Port<'a>) -> Flow<'a> {
    let mut flow = Flow { exit, sources: Vec::new(), destinations: Vec::new(), routes: 0 };
    if exit.node().is_switch() {
        add_routes_of_switch(network, &mut flow);
    } else if let Some(peer) = exit.cross().ok().filter(|peer| !peer.node().is_switch()) {
        // Two hosts back to back need no table.
        if let Some(lids) = peer.lids() {
            (flow.sources, flow.destinations) = (vec![exit], vec![peer]);
            flow.routes = lids.len() as u64;
        }
    } else if network.switches.iter().any(|switch| switch.hosts.contains(&exit)) {
        for (to, _) in network.host_lids().filter(|(to, _)| !to.owns(exit)) {
            flow.destinations.push(to.port);
            flow.routes += 1;
        }
        if flow.routes > 0 {
            flow.sources.push(exit);
        }
    }
    for ports in [&mut flow.sources, &mut flow.destinations] {
        ports.sort_by_key(|port| port.id());
        ports.dedup();
    }
    flow
}

fn add_routes_of_switch<'a>(network: &Network<'a>, flow: &mut Flow<'a>) {
    let (switch, exit) = (flow.exit.node().id().index(), flow.exit.id().index());
    let mut is_source = vec![false; network.fabric.ports.len()];
    let mut tree = Tree::new(network);
    for (to, lid) in network.host_lids() {
        if network.switches[switch].exit(lid) != Some(exit) {
            continue;
        }
        tree.follow(network, to, lid);
        let sources = tree.steps[switch].sources;
        if sources == 0 || tree.end_from(switch).is_loop() {
            continue;
        }
        flow.destinations.push(to.port);
        flow.routes += u64::from(sources);
        for &leaf in &network.leaves {
            if !tree.end_from(leaf).is_loop() && tree.route_from(leaf).any(|it| it == switch) {
                for &host in network.switches[leaf].hosts.iter().filter(|&&it| !to.owns(it)) {
                    is_source[host.id().index()] = true;
                }
            }
        }
    }
    flow.sources.extend(network.fabric.ports().filter(|port| is_source[port.id().index()]));
}

/// The cables that the routes between some hosts use.
pub(crate) struct UsedCables {
    /// Both ends of each between two switches.
    pub(crate) ports: Vec<PortId>,
    /// Whether each route could be followed to its end.
    pub(crate) is_complete: bool,
}

/// Each host is given by its ports. What it sends to itself does not cross the fabric.
pub(crate) fn cables_between<'a>(fabric: &'a Fabric, hosts: &[&[Port<'a>]]) -> UsedCables {
    let network = Network::between(fabric, hosts.concat());
    let mut host_at = vec![0; fabric.ports.len()];
    for (host, ports) in hosts.iter().enumerate() {
        for port in *ports {
            host_at[port.id().index()] = host;
        }
    }

    let mut is_used = vec![false; network.far_switches.len()];
    let mut is_complete = true;
    let mut tree = Tree::new(&network);
    for (to, lid) in network.host_lids() {
        tree.follow(&network, to, lid);
        let mut is_passed = vec![false; network.switches.len()];
        let is_other = |port: &Port| host_at[port.id().index()] != host_at[to.port.id().index()];
        for &leaf in &network.leaves {
            if !network.switches[leaf].hosts.iter().any(is_other) {
                continue;
            }
            is_complete &= !tree.end_from(leaf).is_unknown();
            // From where it joins an earlier route or itself, all is marked already.
            let mut at = leaf;
            while !is_passed[at]
                && let (Some(exit), Some(next)) = (tree.steps[at].exit, tree.steps[at].next)
            {
                (is_passed[at], is_used[exit as usize]) = (true, true);
                at = next as usize;
            }
        }
    }

    let exits = (0..is_used.len()).filter(|&index| is_used[index]).map(|it| network.port(it));
    UsedCables { ports: exits.flat_map(Port::with_peer).map(Port::id).collect(), is_complete }
}
