//! The shape: what an operator sees at a glance, and the graph does not say.
//!
//! | File | Finds |
//! |---|---|
//! | `planes` | The ports that are planes of one port, and the chips that are one switch |
//! | `graph` | The switches alone, and the cables between them |
//! | `tiers` | Leaves, spines and cores, and whether they form a tree |
//! | `hosts` | The adapters of each host, and those that it should have |
//! | `rails` | The leaves that share hosts, and which adapter belongs on each |
//! | `switches` | Pods, and the sums for each switch and tier |
//! | `roles` | What a port without a cable is for |
//! | `paths` | The cables that traffic between some hosts can use |
//! | `sets`, `tally` | What belongs together, and what is usual |
//!
//! Each rule goes by what most devices do, so that a few wrong cables do not change the shape.
//! Within the crate a switch is known by its index, and its tier by a `level` that counts from 0.

mod graph;
mod hosts;
mod paths;
mod planes;
mod rails;
mod roles;
mod sets;
mod switches;
mod tally;
mod tiers;

#[cfg(test)]
mod tests;

pub use hosts::{Adapter, Host};
pub use switches::{Switch, Tier};

pub(crate) use hosts::{Peers, Slot};
pub(crate) use planes::Planes;
pub(crate) use roles::{ModelPort, PortRoles, Role};
pub(crate) use sets::{Cluster, Sets};
pub(crate) use tally::{commonest, typical_size, usual};
pub(crate) use tiers::{LEAVES, SPINES, parts_up_to};

use std::cmp::Reverse;

use crate::model::{Fabric, Node};
use graph::Graph;
use rails::Group;

/// How a fabric is built: its hosts, tiers, pods, rails and planes, as its cables and names show.
///
/// Tiers, pods, groups and rails are numbered from 1. `Display` gives a summary of one screen.
#[derive(Clone, Debug)]
pub struct Shape<'a> {
    pub(crate) fabric: &'a Fabric,
    pub(crate) planes: Planes<'a>,
    pub(crate) graph: Graph,
    /// Each switch's tier. In a fabric that is no tree, its distance from the nearest with hosts.
    pub(crate) levels: Vec<usize>,
    /// For each tier but the top, the switches that share those above them, and those.
    pub(crate) blocks: Vec<Vec<Cluster>>,
    /// Each set of adapters that a host has.
    pub(crate) sets: Vec<Vec<Slot>>,
    pub(crate) groups: Vec<Group>,
    is_tree: bool,
    tiers: Vec<Tier>,
    switches: Vec<Switch<'a>>,
    hosts: Vec<Host<'a>>,
}

impl Fabric {
    /// Infers how the fabric is built.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
    /// let shape = fabric.shape();
    /// assert_eq!(shape.hosts().len(), 36);
    /// assert_eq!((shape.tiers()[0].name, shape.tiers()[0].switches), ("leaf", 2));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn shape(&self) -> Shape<'_> {
        let planes = Planes::of(self);
        let graph = Graph::of(&planes);
        let tree = tiers::of_tree(&graph);
        let is_tree = tree.is_some();
        let levels = tree.unwrap_or_else(|| tiers::of_mesh(&graph));

        let (mut hosts, sets) = hosts::find(self, &planes);
        let mut groups = rails::groups(&hosts, graph.len());
        let rails = rails::find_rails(&mut groups, &mut hosts, &sets, graph.len());

        let mut shape = Shape {
            fabric: self,
            planes,
            graph,
            levels,
            blocks: Vec::new(),
            sets,
            groups,
            is_tree,
            tiers: Vec::new(),
            switches: Vec::new(),
            hosts,
        };
        shape.add_switches(&rails);
        if is_tree {
            shape.add_blocks();
            shape.add_pods();
            shape.add_tiers();
        }
        shape.place_hosts();
        shape
    }
}

impl<'a> Shape<'a> {
    /// Whether the switches form a tree, fat or not. A ring, a torus and a dragonfly do not, and
    /// have no tiers or pods.
    pub fn is_tree(&self) -> bool {
        self.is_tree
    }

    /// The tiers, from the leaves up.
    pub fn tiers(&self) -> &[Tier] {
        &self.tiers
    }

    /// The switches, in the fabric's order.
    pub fn switches(&self) -> &[Switch<'a>] {
        &self.switches
    }

    /// The hosts by name, and then the adapters that have no host name.
    pub fn hosts(&self) -> &[Host<'a>] {
        &self.hosts
    }

    /// How many pods it has. A pod is the leaves that share spines or hosts, and their spines.
    pub fn pods(&self) -> usize {
        self.switches.iter().filter_map(|switch| switch.pod).max().unwrap_or(0)
    }

    /// How many groups it has. A group is the leaves that share hosts, each of which is cabled to
    /// several.
    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// How many rails it has: 0 if it is not cabled in rails.
    pub fn rails(&self) -> usize {
        self.switches.iter().filter_map(|switch| switch.rail).max().unwrap_or(0)
    }

    /// How many planes its ports have: 1 unless they are split, as XDR ports are.
    pub fn planes(&self) -> usize {
        self.planes.most()
    }

    /// A switch's tier from 0, and `None` for any other node.
    pub(crate) fn level_of(&self, node: Node<'_>) -> Option<usize> {
        Some(self.levels[self.planes.switch_of(node)?])
    }

    pub(crate) fn is_leaf(&self, node: Node<'_>) -> bool {
        self.level_of(node) == Some(LEAVES)
    }

    /// The places in its set for which a host has no adapter.
    pub(crate) fn lacking(&self, host: &Host<'_>) -> Vec<usize> {
        let Some(peers) = host.peers else { return Vec::new() };
        let mut slots: Vec<_> = (0..self.sets[peers.set].len()).collect();
        slots.retain(|&slot| host.adapters.iter().all(|adapter| adapter.slot != slot));
        slots
    }

    /// The leaf that a host's group has for one of those places, if it is cabled in rails.
    pub(crate) fn home_of(&self, host: &Host<'_>, slot: usize) -> Option<usize> {
        self.groups[host.group? - 1].homes.get(&(host.peers?.set, slot)).copied()
    }

    fn place_hosts(&mut self) {
        for host in &mut self.hosts {
            for adapter in &mut host.adapters {
                adapter.rail = adapter.switch.and_then(|switch| self.switches[switch].rail);
            }
            // The leaves of a group count as one place. In a tie, it is the first switch.
            let mut places = Vec::new();
            for switch in host.adapters.iter().filter_map(|adapter| adapter.switch) {
                places.push(match self.switches[switch].group {
                    Some(group) => self.groups[group - 1].leaves[0],
                    None => switch,
                });
            }
            host.place = usual(places.into_iter().map(Reverse)).map(|Reverse(place)| place);

            if let Some(place) = host.place {
                let switch = &self.switches[place];
                (host.tier, host.pod, host.group) = (switch.tier, switch.pod, switch.group);
            }
        }
    }
}
