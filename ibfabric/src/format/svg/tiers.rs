//! Which switches are leaves, spines and cores. The cables decide, as names follow no rule.
//!
//! A switch is known here by its index in the fabric, whose nodes start with the switches.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::groups::group_switches;
use crate::model::{Fabric, Node, Port};

pub(super) const LEAVES: usize = 0;
pub(super) const SPINES: usize = 1;
const CORES: usize = 2;

/// The switches of one tier, by group.
pub(super) type Tier<'a> = Vec<Vec<Node<'a>>>;

/// Whether a node is drawn among the hosts, as routers are.
pub(super) fn is_drawn_as_host(node: Node<'_>) -> bool {
    !node.is_switch() && !node.is_aggregator()
}

/// The ports of a switch that lead to hosts.
pub(super) fn host_ports(switch: Node<'_>) -> impl Iterator<Item = Port<'_>> {
    switch.ports().filter(leads_to_host)
}

fn leads_to_host(port: &Port<'_>) -> bool {
    match port.peer() {
        Some(peer) => is_drawn_as_host(peer.node()),
        None => false,
    }
}

/// The tiers, from the leaves up. `names` has one for each node.
pub(super) fn tiers<'a>(fabric: &'a Fabric, names: &[String]) -> Vec<Tier<'a>> {
    let switches: Vec<_> = fabric.switches().collect();
    let graph = SwitchGraph::of(&switches);
    let tier_of = graph.tier_of_each();

    let mut tiers = Vec::new();
    for groups in group_switches(graph.neighbors, &tier_of, names) {
        let mut tier = Tier::new();
        for group in groups {
            tier.push(group.iter().map(|&index| switches[index]).collect());
        }
        tiers.push(tier);
    }
    tiers
}

struct SwitchGraph {
    /// For each switch, the others that it is cabled to, in ascending order.
    neighbors: Vec<Vec<usize>>,
    /// For each switch, how many of its cables lead to hosts.
    hosts: Vec<usize>,
}

impl SwitchGraph {
    fn of(switches: &[Node<'_>]) -> Self {
        let mut graph = Self { neighbors: Vec::new(), hosts: Vec::new() };
        for &switch in switches {
            let mut neighbors = Vec::new();
            for neighbor in switch.neighbors() {
                if neighbor.is_switch() && neighbor != switch {
                    neighbors.push(neighbor.id().index());
                }
            }
            graph.neighbors.push(neighbors);
            graph.hosts.push(host_ports(switch).count());
        }
        graph
    }

    /// A switch's tier is its distance from the nearest leaf.
    fn tier_of_each(&self) -> Vec<usize> {
        let mut fullest_first: Vec<_> = (0..self.hosts.len()).collect();
        fullest_first.sort_by_key(|&switch| Reverse(self.hosts[switch]));

        let mut distances = vec![None; self.hosts.len()];
        self.measure_from(&self.leaves(&fullest_first), &mut distances);
        // A part of the fabric that has no leaf is measured from its first switch.
        for switch in fullest_first {
            if distances[switch].is_none() {
                self.measure_from(&[switch], &mut distances);
            }
        }

        let mut tier_of: Vec<_> = distances.into_iter().flatten().collect();
        lower_empty_pods(&mut tier_of);
        tier_of
    }

    fn leaves(&self, fullest_first: &[usize]) -> Vec<usize> {
        let mut is_leaf = vec![false; self.hosts.len()];
        for &switch in fullest_first {
            // A spine may have hosts too, but fewer than the leaves that it joins.
            is_leaf[switch] = self.hosts[switch] > 0 && !self.joins_fuller_leaves(switch, &is_leaf);
        }

        let mut leaves = Vec::new();
        for switch in 0..is_leaf.len() {
            // A leaf may have no hosts, but is then cabled as another leaf is.
            if is_leaf[switch] || self.is_cabled_as_a_leaf(switch, &is_leaf) {
                leaves.push(switch);
            }
        }
        leaves
    }

    /// Whether a switch is cabled to two or more leaves that have more hosts than it.
    fn joins_fuller_leaves(&self, switch: usize, is_leaf: &[bool]) -> bool {
        let mut fuller = 0;
        for &neighbor in &self.neighbors[switch] {
            if is_leaf[neighbor] && self.hosts[neighbor] > self.hosts[switch] {
                fuller += 1;
            }
        }
        fuller >= 2
    }

    /// Whether some leaf is cabled to every switch that this one is.
    fn is_cabled_as_a_leaf(&self, switch: usize, is_leaf: &[bool]) -> bool {
        let spines = &self.neighbors[switch];
        let Some(&first_spine) = spines.first() else { return false };
        if is_leaf[first_spine] {
            return false; // It stands above a leaf, and so is a spine itself.
        }
        // Such a leaf is below each of the spines, so it is enough to look below one.
        for &peer in &self.neighbors[first_spine] {
            if is_leaf[peer] && self.is_cabled_to_all(peer, spines) {
                return true;
            }
        }
        false
    }

    fn is_cabled_to_all(&self, switch: usize, others: &[usize]) -> bool {
        others.iter().all(|other| self.neighbors[switch].binary_search(other).is_ok())
    }

    /// Gives each switch that the starts reach its distance from the nearest, breadth first.
    fn measure_from(&self, starts: &[usize], distances: &mut [Option<usize>]) {
        let mut queue = VecDeque::new();
        for &start in starts {
            distances[start] = Some(0);
            queue.push_back((start, 0));
        }
        while let Some((switch, distance)) = queue.pop_front() {
            for &next in &self.neighbors[switch] {
                if distances[next].is_some() {
                    continue; // Reached earlier, by a path that is no longer.
                }
                distances[next] = Some(distance + 1);
                queue.push_back((next, distance + 1));
            }
        }
    }
}

/// A pod without hosts has no leaf to measure from, so its switches seem to stand above the cores.
/// This hangs them below the cores, like those of any other pod.
fn lower_empty_pods(tier_of: &mut [usize]) {
    let cores = tier_of.iter().filter(|&&tier| tier == CORES).count();
    let above_cores = tier_of.iter().filter(|&&tier| tier == CORES + 1).count();
    if above_cores * 10 >= cores {
        return; // So many are a real fourth tier.
    }
    for tier in tier_of {
        if *tier == CORES + 1 {
            *tier = SPINES;
        } else if *tier > CORES {
            *tier = LEAVES;
        }
    }
}
