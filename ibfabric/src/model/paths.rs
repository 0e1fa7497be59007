//! Shortest paths over the cables.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ibmad::wire::DrPath;

use super::{Fabric, Node, NodeId, Port, PortId};

/// A path from one start to every node that it reaches. Only switches forward.
#[derive(Clone, Debug)]
pub(crate) struct Paths {
    start: NodeId,
    /// The one end port of that node that is used, unless all are.
    start_port: Option<PortId>,
    /// For each node reached, the port by which the node before it sends there.
    via: Vec<Option<PortId>>,
}

impl Paths {
    /// The shortest paths from an end port: by any port of a switch, but only by that port of a CA.
    pub(crate) fn from_port(start: Port<'_>) -> Self {
        Self::cheapest(start, |_| Some(1))
    }

    /// The same, by the cost of leaving by each port. One without a cost is not used.
    pub(crate) fn cheapest(start: Port<'_>, cost: impl Fn(Port<'_>) -> Option<u64>) -> Self {
        Self::search(start.node(), Some(start.end_port().id()), cost)
    }

    /// Dijkstra's search. Of equal paths it takes the one by the lowest port numbers, which users
    /// see in routes, and which the searches of graph libraries do not promise.
    fn search(
        start: Node<'_>,
        start_port: Option<PortId>,
        cost_of: impl Fn(Port<'_>) -> Option<u64>,
    ) -> Self {
        let fabric = start.fabric();
        let mut paths = Self { start: start.id(), start_port, via: vec![None; fabric.nodes.len()] };
        let mut best = vec![u64::MAX; fabric.nodes.len()];
        best[start.id().index()] = 0;

        // The turn keeps nodes of equal cost in the order in which they were found.
        let mut turn = 0;
        let mut queue = BinaryHeap::from([Reverse((0, turn, start.id()))]);
        while let Some(Reverse((cost, _, id))) = queue.pop() {
            if cost > best[id.index()] {
                continue; // It has since been reached more cheaply.
            }
            for exit in fabric.node(id).ports() {
                let Some(peer) = exit.peer() else { continue };
                let next = peer.node();
                if best[next.id().index()] <= cost || !paths.can_leave_by(exit) {
                    continue;
                }
                let Some(step) = cost_of(exit) else { continue };
                if cost + step < best[next.id().index()] {
                    best[next.id().index()] = cost + step;
                    paths.via[next.id().index()] = Some(exit.id());
                    if next.is_switch() {
                        turn += 1;
                        queue.push(Reverse((cost + step, turn, next.id())));
                    }
                }
            }
        }
        paths
    }

    /// Takes in the node that was just added to the fabric, behind a port.
    pub(crate) fn add_node(&mut self, via: PortId) {
        self.via.push(Some(via));
    }

    #[inline]
    pub(crate) fn reaches(&self, node: Node<'_>) -> bool {
        node.id() == self.start || self.via[node.id().index()].is_some()
    }

    /// Whether a port is the start's, or that of a switch that is reached.
    #[inline]
    pub(crate) fn can_leave_by(&self, port: Port<'_>) -> bool {
        let node = port.node();
        if node.id() == self.start {
            self.start_port.is_none_or(|start| start == port.end_port().id())
        } else {
            node.is_switch() && self.reaches(node)
        }
    }

    /// The port by which the last hop to a node leaves, unless it is the start or is not reached.
    #[inline]
    pub(crate) fn via<'a>(&self, node: Node<'a>) -> Option<Port<'a>> {
        Some(node.fabric().port(self.via[node.id().index()]?))
    }

    /// The port by which each hop leaves, on the path to any port of a node.
    pub(crate) fn to_node<'a>(&self, node: Node<'a>) -> Option<Vec<Port<'a>>> {
        if !self.reaches(node) {
            return None;
        }
        let mut exits = Vec::new();
        let mut at = node;
        while let Some(exit) = self.via(at) {
            exits.push(exit);
            at = exit.node();
        }
        exits.reverse();
        Some(exits)
    }
}

impl<'a> Port<'a> {
    /// The port by which each hop of a directed route from here leaves, as far as cables are known.
    pub(crate) fn exits(self, route: &DrPath) -> Vec<Port<'a>> {
        let mut exits = Vec::new();
        let mut node = self.node();
        for &number in route.ports() {
            let Some(exit) = node.port(number) else { break };
            exits.push(exit);
            let Some(peer) = exit.peer() else { break };
            node = peer.node();
        }
        exits
    }
}

impl Fabric {
    /// For each port by its index, the first port of the part that it is in. Cables and switches
    /// join ports into a part. An adapter does not, unless they are its planes.
    pub(crate) fn parts(&self) -> Vec<PortId> {
        let mut parts = vec![None; self.ports.len()];
        let mut stack = Vec::new();
        for first in (0..self.ports.len()).map(PortId::new) {
            stack.push(self.port(first));
            while let Some(port) = stack.pop() {
                if parts[port.id().index()].is_some() {
                    continue;
                }
                parts[port.id().index()] = Some(first);
                stack.extend(port.peer());
                let node = port.node();
                if port.number() == 0 {
                    stack.extend(node.ports());
                } else if node.is_switch() {
                    stack.push(port.end_port());
                } else {
                    stack.extend(node.ports().filter(|&other| other.is_plane_with(port)));
                }
            }
        }
        parts.into_iter().flatten().collect()
    }

    /// One of the shortest paths between two nodes, as the port by which each hop leaves.
    ///
    /// It follows the cables, so traffic may take another. `None` if there is no path.
    /// Nodes of another discovery are found by GUID.
    pub fn shortest_path(&self, from: Node<'_>, to: Node<'_>) -> Option<Vec<Port<'_>>> {
        let (from, to) = (self.same_node(from)?, self.same_node(to)?);
        Paths::search(from, None, |_| Some(1)).to_node(to)
    }

    /// The nodes within `hops` cables of any of `starts`, in the fabric's order.
    /// Nodes of another discovery are found by GUID, and nothing is near one that is not here.
    pub fn nodes_near(&self, starts: &[Node<'_>], hops: u8) -> Vec<Node<'_>> {
        let mut is_near = vec![false; self.nodes.len()];
        let mut ring: Vec<_> = starts.iter().filter_map(|&node| self.same_node(node)).collect();
        for distance in 0..=hops {
            let mut next_ring = Vec::new();
            for node in ring {
                if is_near[node.id().index()] {
                    continue;
                }
                is_near[node.id().index()] = true;
                // A CA can be where a path starts, but forwards nothing.
                if distance == 0 || node.is_switch() {
                    next_ring.extend(node.neighbors());
                }
            }
            ring = next_ring;
        }
        self.nodes().filter(|node| is_near[node.id().index()]).collect()
    }

    /// The [exits](Port::exits) of a directed route from the local port.
    pub(crate) fn exits(&self, route: &DrPath) -> Vec<Port<'_>> {
        match self.local_port() {
            Some(local) => local.exits(route),
            None => Vec::new(),
        }
    }

    /// The port at which a directed route from the [local port](Self::local_port) arrives.
    pub fn follow(&self, route: &DrPath) -> Option<Port<'_>> {
        let start = self.local_port()?;
        let mut at = start;
        for &number in route.ports() {
            // A CA sends only by the port that the route starts at.
            let may_leave = at.node().is_switch() || (at == start && at.number() == number);
            if !may_leave {
                return None;
            }
            at = at.node().port(number)?.peer()?;
        }
        Some(at)
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::FabricBuilder;

    #[test]
    fn a_path_never_passes_through_a_ca() {
        let mut builder = FabricBuilder::new();
        let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| builder.switch(name, 4));
        let both = builder.ca("both", 2);
        builder.cable((both, 1), (a, 1)).cable((both, 2), (d, 1));
        builder.cable((a, 2), (b, 1)).cable((b, 2), (c, 1)).cable((c, 2), (d, 2));
        builder.switch("alone", 4);
        let fabric = builder.topology();

        let path = |from, to| {
            let path = fabric.shortest_path(fabric.find(from).unwrap(), fabric.find(to).unwrap());
            Some(path?.iter().map(|port| port.to_string()).collect::<Vec<_>>().join(", "))
        };
        assert_eq!(path("a", "d").unwrap(), "a port 2, b port 2, c port 2");
        assert_eq!(path("both", "d").unwrap(), "both port 2");
        assert_eq!(path("a", "a").unwrap(), "");
        assert_eq!(path("a", "alone"), None);
    }
}
