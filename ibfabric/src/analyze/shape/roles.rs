//! What a switch's port is for, when it is down or nothing answers behind it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shape;
use crate::model::{Node, Port, PortId};

/// Where a port leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Host,
    /// To a switch of a higher tier, or of the same.
    Up,
    Down,
}

/// What each port number is used for, on the switches of each tier and model.
pub(crate) struct PortRoles<'s, 'a> {
    shape: &'s Shape<'a>,
    votes: FxHashMap<ModelPort, Votes>,
}

/// The same port on every switch of one tier and model.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ModelPort {
    level: Option<usize>,
    device_id: Option<u16>,
    num_ports: u8,
    number: u8,
}

impl ModelPort {
    pub(crate) fn of(port: Port<'_>, shape: &Shape<'_>) -> Self {
        let node = port.node();
        let (device_id, num_ports) = (node.device_id(), node.num_ports());
        Self { level: shape.level_of(node), device_id, num_ports, number: port.number() }
    }
}

#[derive(Clone, Copy, Default)]
struct Votes {
    host: usize,
    up: usize,
    down: usize,
    unused: usize,
}

impl<'s, 'a> PortRoles<'s, 'a> {
    pub(crate) fn new(shape: &'s Shape<'a>) -> Self {
        let mut roles = Self { shape, votes: FxHashMap::default() };
        for port in shape.fabric.switches().flat_map(Node::ports) {
            let role = roles.seen(port);
            let votes = roles.votes.entry(ModelPort::of(port, shape)).or_default();
            match role {
                Some(Role::Host) => votes.host += 1,
                Some(Role::Up) => votes.up += 1,
                Some(Role::Down) => votes.down += 1,
                None => votes.unused += 1,
            }
        }
        roles
    }

    /// Where a port's cable leads, if it was followed. An aggregation node has no cable.
    fn seen(&self, port: Port<'_>) -> Option<Role> {
        let far = port.peer()?.node();
        match self.shape.level_of(far) {
            Some(level) if Some(level) < self.shape.level_of(port.node()) => Some(Role::Down),
            Some(_) => Some(Role::Up),
            None if far.is_aggregator() => None,
            None => Some(Role::Host),
        }
    }

    fn votes(&self, port: Port<'_>) -> Votes {
        self.votes.get(&ModelPort::of(port, self.shape)).copied().unwrap_or_default()
    }

    /// Where a port leads, or most likely would.
    pub(crate) fn of(&self, port: Port<'_>) -> Role {
        let node = port.node();
        if let Some(role) = self.seen(port) {
            return role;
        }
        if !node.is_switch() {
            return Role::Host;
        }
        // Switches of one model are nearly always cabled alike.
        let Votes { host, up, down, .. } = self.votes(port);
        if host > up + down {
            return Role::Host;
        }
        if up + down > host && up != down {
            return if up > down { Role::Up } else { Role::Down };
        }

        // Cables to one tier are next to each other.
        let number = usize::from(port.number());
        let below = node.ports().take(number).filter_map(|it| self.seen(it)).last();
        let above = node.ports().skip(number).find_map(|it| self.seen(it));
        if below == Some(Role::Up) || above == Some(Role::Up) {
            Role::Up
        } else if self.shape.is_leaf(node) {
            Role::Host
        } else {
            Role::Down // Spines and cores have few hosts, if any.
        }
    }

    /// Whether the peers of a port without a cable have one. Of the ports like it, `lost` are known
    /// to have lost theirs, itself among them, and those say nothing either way.
    pub(crate) fn is_usually_cabled(&self, port: Port<'_>, lost: usize) -> bool {
        let Votes { host, up, down, unused } = self.votes(port);
        let (cabled, unused) = (host + up + down, unused.saturating_sub(lost));
        if cabled + unused > 0 {
            return cabled >= unused;
        }
        // With no other switch to go by, its peers are the ports beside it.
        self.cabled_beside(port) > 0
    }

    /// How many of the two ports beside a port have a cable.
    pub(crate) fn cabled_beside(&self, port: Port<'_>) -> usize {
        let numbers = [port.number().wrapping_sub(1), port.number().wrapping_add(1)];
        numbers.into_iter().filter_map(|it| self.seen(port.node().port(it)?)).count()
    }
}

impl Shape<'_> {
    /// The ports of a switch whose Active links lead to a higher tier.
    pub(crate) fn active_uplinks<'p>(&self, switch: Node<'p>) -> impl Iterator<Item = Port<'p>> {
        let is_above = move |far: Port| self.level_of(far.node()) > self.level_of(switch);
        switch.ports().filter(move |port| port.cross().is_ok_and(is_above))
    }

    /// The uplinks that are down on the switches of these ports. The same ports of other switches
    /// come too if they are down, as it takes their counters to tell a dead spine from none.
    pub(crate) fn idle_uplinks_beside(&self, ports: &[PortId]) -> Vec<PortId> {
        let (fabric, roles) = (self.fabric, PortRoles::new(self));
        let nodes = FxHashSet::from_iter(ports.iter().map(|&id| fabric.port(id).node().id()));
        let mut wanted = FxHashSet::default();
        for port in nodes.into_iter().flat_map(|id| fabric.node(id).ports()) {
            if port.is_down_switch_port() && roles.of(port) == Role::Up {
                wanted.insert(ModelPort::of(port, self));
            }
        }
        let down = fabric.ports().filter(|port| port.is_down_switch_port());
        down.filter(|&port| wanted.contains(&ModelPort::of(port, self))).map(Port::id).collect()
    }
}
