//! The switches, their tables and what they route to, laid out for following many routes quickly.

use std::ops::RangeInclusive;

use ibmad::wire::Lid;

use crate::model::{Fabric, ForwardingTable, Node, Port, PortId};

/// A switch is known by its index, which is that of its node: a fabric's switches come first.
pub(crate) struct Network<'a> {
    pub(crate) fabric: &'a Fabric,
    pub(super) switches: Vec<Switch<'a>>,
    /// For each port of a switch, the switch that an Active link leads to.
    pub(super) far_switches: Vec<Option<u32>>,
    /// The switches that have hosts.
    pub(super) leaves: Vec<usize>,
    /// Those with one home are next to each other.
    pub(super) destinations: Vec<Destination<'a>>,
    /// Whether the routes to and from the switches themselves count.
    pub(super) has_management: bool,
    /// The switch on which the subnet manager runs, if it does not on a host. Its routes count.
    pub(super) master: Option<usize>,
}

pub(super) struct Switch<'a> {
    pub(super) node: Node<'a>,
    entries: &'a [u8],
    /// The index of its port 0, which its other ports follow.
    pub(super) first_port: usize,
    num_ports: u8,
    /// The ports of the hosts and routers that send through it.
    pub(super) hosts: Vec<Port<'a>>,
}

/// An end port that has LIDs.
pub(super) struct Destination<'a> {
    /// The first of its planes.
    pub(super) port: Port<'a>,
    pub(super) lids: RangeInclusive<u16>,
    /// The switch that it is on or is cabled to, for each plane.
    pub(super) home: Vec<usize>,
    /// Otherwise it is a switch, or the aggregation node within one.
    pub(super) is_host: bool,
}

impl<'a> Network<'a> {
    pub(crate) fn new(fabric: &'a Fabric) -> Self {
        Self { has_management: true, ..Self::of(fabric, fabric.end_ports()) }
    }

    /// With no other sources or destinations than some end ports.
    pub(crate) fn between(fabric: &'a Fabric, mut ends: Vec<Port<'a>>) -> Self {
        ends.sort_by_key(|port| port.id());
        ends.dedup();
        Self::of(fabric, ends.into_iter())
    }

    fn of(fabric: &'a Fabric, ends: impl Iterator<Item = Port<'a>>) -> Self {
        let master = fabric.expected_master().map(Port::node).filter(|node| node.is_switch());
        let mut network = Self {
            fabric,
            switches: Vec::new(),
            far_switches: Vec::new(),
            leaves: Vec::new(),
            destinations: Vec::new(),
            has_management: false,
            master: master.map(|switch| switch.id().index()),
        };
        for node in fabric.switches() {
            network.add_switch(node);
        }
        for end in ends {
            network.add_end_port(end);
        }
        network.destinations.sort_by(|a, b| a.home.cmp(&b.home));
        let switches = 0..network.switches.len();
        network.leaves = switches.filter(|&it| !network.switches[it].hosts.is_empty()).collect();
        network
    }

    fn add_switch(&mut self, node: Node<'a>) {
        let entries = node.forwarding_table().map_or(&[][..], |table| &table.entries);
        let (first_port, num_ports) = (self.far_switches.len(), node.num_ports());
        self.switches.push(Switch { node, entries, first_port, num_ports, hosts: Vec::new() });
        self.far_switches.push(None);
        for port in node.ports() {
            let far = port.cross().ok().map(Port::node).filter(|far| far.is_switch());
            self.far_switches.push(far.map(|far| far.id().index() as u32));
        }
    }

    fn add_end_port(&mut self, port: Port<'a>) {
        let Some(lids) = port.lids().filter(|_| port.uses_its_lid()) else { return };
        let node = port.node();
        let switch = if node.is_switch() { Ok(node) } else { port.cross().map(Port::node) };
        let Some(switch) = switch.ok().filter(|it| it.is_switch()) else { return };
        let switch = switch.id().index();

        let is_host = !node.is_switch() && !node.is_aggregator();
        if is_host {
            self.switches[switch].hosts.push(port);
        }
        match self.destinations.last_mut() {
            Some(last) if last.owns(port) => last.home.push(switch),
            _ => self.destinations.push(Destination { port, lids, home: vec![switch], is_host }),
        }
    }

    pub(crate) fn switch(&self, index: usize) -> Node<'a> {
        self.switches[index].node
    }

    pub(crate) fn hosts_on(&self, switch: usize) -> &[Port<'a>] {
        &self.switches[switch].hosts
    }

    /// The ports that hosts send from. Each plane is one.
    pub(crate) fn sources(&self) -> usize {
        self.switches.iter().map(|switch| switch.hosts.len()).sum()
    }

    /// The ports that hosts receive on. Planes count once.
    pub(crate) fn host_ports(&self) -> usize {
        self.destinations.iter().filter(|destination| destination.is_host).count()
    }

    pub(super) fn port(&self, index: usize) -> Port<'a> {
        self.fabric.port(PortId::new(index))
    }

    /// Each LID of each host, with its port.
    pub(super) fn host_lids(&self) -> impl Iterator<Item = (&Destination<'a>, Lid)> {
        let hosts = self.destinations.iter().filter(|destination| destination.is_host);
        hosts.flat_map(|host| host.lids.clone().map(move |lid| (host, Lid(lid))))
    }

    /// How many hosts of a switch send to a destination. None sends to itself.
    #[inline]
    pub(super) fn senders(&self, switch: usize, destination: &Destination<'_>) -> u32 {
        let own = destination.home.iter().filter(|&&home| home == switch).count();
        (self.switches[switch].hosts.len() - if destination.is_host { own } else { 0 }) as u32
    }
}

impl Switch<'_> {
    /// The index of the port by which it sends a LID, if its table is known to name one.
    #[inline]
    pub(super) fn exit(&self, lid: Lid) -> Option<usize> {
        let number = *self.entries.get(usize::from(lid.0))?;
        let is_port = number <= self.num_ports && number != ForwardingTable::NO_ROUTE;
        if is_port { Some(self.first_port + usize::from(number)) } else { None }
    }
}

impl Destination<'_> {
    /// Whether a port is this one, or one of its planes.
    pub(super) fn owns(&self, port: Port<'_>) -> bool {
        port == self.port || (port.node() == self.port.node() && port.is_plane_with(self.port))
    }
}
