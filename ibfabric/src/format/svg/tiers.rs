//! The shape's tiers, as rows of groups of switches.
//!
//! A switch is known here by its index in the fabric, whose nodes start with the switches. Each
//! plane of an XDR switch is drawn.

use super::groups::group_switches;
use crate::model::{Fabric, Node, Port};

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
    let shape = fabric.shape();
    let tier_of: Vec<_> = switches.iter().filter_map(|&switch| shape.level_of(switch)).collect();
    let mut neighbors = Vec::new();
    for &switch in &switches {
        let mut others = switch.neighbors();
        others.retain(|&other| other.is_switch() && other != switch);
        neighbors.push(others.iter().map(|other| other.id().index()).collect());
    }

    let mut tiers = Vec::new();
    for groups in group_switches(neighbors, &tier_of, names) {
        let mut tier = Tier::new();
        for group in groups {
            tier.push(group.iter().map(|&index| switches[index]).collect());
        }
        tiers.push(tier);
    }
    tiers
}
