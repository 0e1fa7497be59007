//! Guessing whether a port leads to a switch or to a host, when nothing answers behind it.

use rustc_hash::FxHashMap;

use crate::analyze::Shape;
use crate::model::{Node, Port};

/// What each port number is used for, on the leaves of each model.
pub(super) struct PortRoles<'a> {
    shape: &'a Shape<'a>,
    votes: FxHashMap<ModelPort, Votes>,
}

/// The same port on every switch of one model.
#[derive(PartialEq, Eq, Hash)]
struct ModelPort {
    device_id: Option<u16>,
    num_ports: u8,
    number: u8,
}

impl ModelPort {
    fn of(port: Port<'_>) -> Self {
        let node = port.node();
        Self { device_id: node.device_id(), num_ports: node.num_ports(), number: port.number() }
    }
}

#[derive(Default)]
struct Votes {
    to_switch: usize,
    to_host: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    ToSwitch,
    ToHost,
}

impl Role {
    fn of(port: Port<'_>) -> Option<Self> {
        let far = port.peer()?.node();
        if far.is_switch() {
            Some(Self::ToSwitch)
        } else if far.is_host() {
            Some(Self::ToHost)
        } else {
            None
        }
    }
}

impl<'a> PortRoles<'a> {
    pub(super) fn new(shape: &'a Shape<'a>) -> Self {
        let mut votes: FxHashMap<ModelPort, Votes> = FxHashMap::default();
        let leaves = shape.fabric.switches().filter(|&switch| shape.is_leaf(switch));
        for port in leaves.flat_map(Node::ports) {
            let votes = votes.entry(ModelPort::of(port)).or_default();
            match Role::of(port) {
                Some(Role::ToSwitch) => votes.to_switch += 1,
                Some(Role::ToHost) => votes.to_host += 1,
                None => {}
            }
        }
        Self { shape, votes }
    }

    pub(super) fn leads_to_switch(&self, port: Port<'_>) -> bool {
        let node = port.node();
        // Spines and cores have few hosts, if any.
        if !self.shape.is_leaf(node) {
            return node.is_switch();
        }
        // Leaves of one model are nearly always cabled alike.
        if let Some(votes) = self.votes.get(&ModelPort::of(port))
            && votes.to_switch != votes.to_host
        {
            return votes.to_switch > votes.to_host;
        }
        // Cables to switches are next to each other.
        let number = usize::from(port.number());
        let below = node.ports().take(number).filter_map(Role::of).last();
        let above = node.ports().skip(number).find_map(Role::of);
        below == Some(Role::ToSwitch) || above == Some(Role::ToSwitch)
    }
}
