//! Nodes that only one fabric has, that were replaced, or that have another name.

use ibmad::wire::Guid;
use pathfinding::prelude::bfs_reach;

use super::descriptions::is_renamed;
use super::groups::Groups;
use super::side::{InOther, Side};
use super::{Change, Diff, Unseen};
use crate::model::{Node, NodeId, Port};

pub(super) fn compare<'a>(before: &Side<'a>, after: &Side<'a>, diff: &mut Diff<'a>) {
    for Absent { nodes, ports } in absent(before) {
        diff.changes.push(Change::Missing { nodes, ports });
    }
    for Absent { nodes, ports } in absent(after) {
        diff.changes.push(Change::Added { nodes, ports });
    }
    report_replaced(after, diff);
    report_renamed(after, diff);
    report_hidden(before, diff);
    report_hidden(after, diff);
}

/// Nodes that the other fabric lacks for one cause.
struct Absent<'a> {
    /// The likeliest cause first.
    nodes: Vec<Node<'a>>,
    /// The ports of other nodes that they are plugged into.
    ports: Vec<Port<'a>>,
}

/// What absent nodes have in common, if they have one cause.
#[derive(PartialEq, Eq, Hash)]
enum AbsentUnit {
    /// A machine that is switched off takes all of its adapters with it.
    Host(String),
    /// A switch takes all that hangs on it. They go by their first node.
    Component(NodeId),
}

impl AbsentUnit {
    fn of(side: &Side<'_>, first: Node<'_>) -> Self {
        if !first.is_switch()
            && let Some(host) = first.host_name()
            && side.other.nodes_by_name(&host).len() == 0
        {
            return Self::Host(host);
        }
        Self::Component(first.id())
    }
}

fn absent<'a>(side: &Side<'a>) -> Vec<Absent<'a>> {
    let mut by_unit = Groups::new();
    for component in components(side, Side::is_absent) {
        by_unit.add(AbsentUnit::of(side, component[0]), component);
    }

    let mut absent = Vec::new();
    for components in by_unit.into_vec() {
        let mut nodes = components.concat();
        let cause = nodes.remove(likeliest_cause(side, &nodes));
        nodes.insert(0, cause);

        let ports = plugged_into(&nodes, |port| !side.is_absent(port.node()));
        absent.push(Absent { nodes, ports });
    }
    absent
}

/// The index of the node that hung most firmly on the rest of the fabric, a switch before any other.
fn likeliest_cause(side: &Side<'_>, nodes: &[Node<'_>]) -> usize {
    let mut best_index = 0;
    let mut best_rank = (false, 0);
    for (index, node) in nodes.iter().enumerate() {
        let cables_to_rest = node.peers().filter(|peer| !side.is_absent(peer.node())).count();
        let rank = (node.is_switch(), cables_to_rest);
        if rank > best_rank {
            best_index = index;
            best_rank = rank;
        }
    }
    best_index
}

/// What replaced nodes have in common, if they were changed as one part.
#[derive(PartialEq, Eq, Hash)]
enum ReplacedUnit {
    /// A switch has its aggregation node, and a card may be a node for each port.
    Device { old: Guid, new: Guid },
    /// One chip of a chassis that has kept its system GUID.
    Node(NodeId),
}

impl ReplacedUnit {
    fn of(old_node: Node<'_>, new_node: Node<'_>) -> Self {
        let old = old_node.system_guid().unwrap_or(old_node.guid());
        let new = new_node.system_guid().unwrap_or(new_node.guid());
        if old == new { Self::Node(new_node.id()) } else { Self::Device { old, new } }
    }
}

fn report_replaced<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    let mut by_unit = Groups::new();
    for new in after.own.nodes() {
        if let Some(old) = after.other_node(new)
            && after.is_replaced(new)
        {
            by_unit.add(ReplacedUnit::of(old, new), (old, new));
        }
    }
    for pairs in by_unit.into_vec() {
        let (old, new) = pairs.into_iter().unzip();
        diff.changes.push(Change::Replaced { old, new });
    }
}

fn report_renamed<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    for new in after.own.nodes() {
        // A replacement's name is part of its being new.
        if let Some(old) = after.other_node(new)
            && !after.is_replaced(new)
            && is_renamed(old, new)
        {
            diff.changes.push(Change::Renamed { old, new });
        }
    }
}

fn report_hidden<'a>(side: &Side<'a>, diff: &mut Diff<'a>) {
    for nodes in components(side, Side::is_hidden) {
        let ports = plugged_into(&nodes, |&port| side.in_other(port) == InOther::PeerHidden);
        diff.unseen.push(Unseen::nodes_behind(side.is_old, nodes, ports));
    }
}

/// The sets of members that cables join. The sets, and the nodes in each, are in the fabric's order.
fn components<'a>(
    side: &Side<'a>,
    is_member: fn(&Side<'a>, Node<'_>) -> bool,
) -> Vec<Vec<Node<'a>>> {
    let mut is_taken = vec![false; side.own.nodes().len()];
    let mut components = Vec::new();
    for first in side.own.nodes() {
        if is_taken[first.id().index()] || !is_member(side, first) {
            continue;
        }
        let reached = bfs_reach(first, |node| {
            node.peers().map(Port::node).filter(|&next| is_member(side, next))
        });
        let mut component: Vec<_> = reached.collect();
        component.sort_by_key(|node| node.id());
        for node in &component {
            is_taken[node.id().index()] = true;
        }
        components.push(component);
    }
    components
}

/// Those wanted of the ports that some nodes are plugged into, in the fabric's order.
fn plugged_into<'a>(nodes: &[Node<'a>], is_wanted: impl Fn(&Port<'a>) -> bool) -> Vec<Port<'a>> {
    let mut ports: Vec<_> = nodes.iter().copied().flat_map(Node::peers).filter(is_wanted).collect();
    ports.sort_by_key(|port| port.id());
    ports
}
