//! Shortest paths over the cables.

use std::collections::VecDeque;

use ibmad::wire::DrPath;

use super::{Fabric, Node, NodeId, Port, PortId};

/// A way from one start to every node. Only switches forward.
#[derive(Clone, Debug)]
pub(crate) struct Paths {
    start: NodeId,
    /// The one end port of that node that is used, unless all are.
    end: Option<PortId>,
    /// For each node reached, the port of the node before it.
    via: Vec<Option<PortId>>,
}

impl Paths {
    /// The shortest ways from an end port: by any port of a switch, but only by that port of a CA.
    pub(crate) fn from_port(start: Port<'_>) -> Self {
        Self::over(start, |_| true)
    }

    /// The same, but leaving only by the ports that `allows` accepts.
    pub(crate) fn over(start: Port<'_>, allows: impl Fn(Port<'_>) -> bool) -> Self {
        Self::new(start.node(), Some(start.end_port().id()), allows)
    }

    fn new(start: Node<'_>, end: Option<PortId>, allows: impl Fn(Port<'_>) -> bool) -> Self {
        let via = vec![None; start.fabric().nodes.len()];
        Self { start: start.id(), end, via }.spread(start.ports(), allows)
    }

    /// These ways, and from them on over any cable to the nodes that they do not reach.
    pub(crate) fn extended(&self, fabric: &Fabric) -> Self {
        self.clone().spread(fabric.ports(), |_| true)
    }

    fn spread<'a>(
        mut self,
        exits: impl Iterator<Item = Port<'a>>,
        allows: impl Fn(Port<'_>) -> bool,
    ) -> Self {
        let mut line: VecDeque<_> = exits.filter(|&exit| self.can_leave_by(exit)).collect();
        while let Some(exit) = line.pop_front() {
            let Some(next) = exit.peer().map(Port::node) else { continue };
            if !self.reaches(next) && allows(exit) {
                self.via[next.id().index()] = Some(exit.id());
                if next.is_switch() {
                    line.extend(next.ports());
                }
            }
        }
        self
    }

    pub(crate) fn reaches(&self, node: Node<'_>) -> bool {
        node.id() == self.start || self.via[node.id().index()].is_some()
    }

    /// Whether a port is the start's, or that of a switch that is reached.
    pub(crate) fn can_leave_by(&self, port: Port<'_>) -> bool {
        match port.node() {
            node if node.id() == self.start => self.end.is_none_or(|it| it == port.end_port().id()),
            node => node.is_switch() && self.reaches(node),
        }
    }

    /// The port by which each hop leaves, on the way that ends by leaving `last`.
    pub(crate) fn beyond<'a>(&self, last: Port<'a>) -> Option<Vec<Port<'a>>> {
        let mut exits = self.to_node(last.node()).filter(|_| self.can_leave_by(last))?;
        exits.push(last);
        Some(exits)
    }

    /// The same on the way to a port. Each port of a CA is reached over its own cable.
    pub(crate) fn to_port<'a>(&self, port: Port<'a>) -> Option<Vec<Port<'a>>> {
        match port.node().is_switch() || self.can_leave_by(port) {
            true => self.to_node(port.node()),
            false => self.beyond(port.peer()?),
        }
    }

    /// The same on the way to any port of a node.
    pub(crate) fn to_node<'a>(&self, mut node: Node<'a>) -> Option<Vec<Port<'a>>> {
        let mut exits = Vec::new();
        while node.id() != self.start {
            let exit = node.fabric().port(self.via[node.id().index()]?);
            exits.push(exit);
            node = exit.node();
        }
        exits.reverse();
        Some(exits)
    }
}

/// The directed route that leaves by these ports, unless they are too many.
pub(crate) fn directed(exits: &[Port<'_>]) -> Option<DrPath> {
    exits.iter().try_fold(DrPath::LOCAL, |path, exit| path.then(exit.number()))
}

impl Fabric {
    /// One of the shortest paths between two nodes, as the port by which each hop leaves.
    ///
    /// It follows the cables, so traffic may take another. `None` if there is no path.
    /// Nodes of another discovery are found by GUID.
    pub fn shortest_path(&self, from: Node<'_>, to: Node<'_>) -> Option<Vec<Port<'_>>> {
        let (from, to) = (self.same_node(from)?, self.same_node(to)?);
        Paths::new(from, None, |_| true).to_node(to)
    }

    /// The nodes within `hops` cables of any of `starts`, in the fabric's order.
    /// Nodes of another discovery are found by GUID, and nothing is near one that is not here.
    pub fn nodes_near(&self, starts: &[Node<'_>], hops: u8) -> Vec<Node<'_>> {
        let mut is_near = vec![false; self.nodes.len()];
        let mut edge: Vec<_> = starts.iter().filter_map(|&node| self.same_node(node)).collect();
        for hop in 0..=hops {
            edge.retain(|node| !std::mem::replace(&mut is_near[node.id().index()], true));
            let forwarding = edge.iter().filter(|node| hop == 0 || node.is_switch());
            edge = forwarding.flat_map(|node| node.neighbors()).collect();
        }
        self.nodes().filter(|node| is_near[node.id().index()]).collect()
    }

    /// The port by which each hop of a directed route leaves, as far as the cables are known.
    pub(crate) fn exits(&self, route: &DrPath) -> Vec<Port<'_>> {
        let mut at = self.local_port();
        let hop = |&number: &u8| {
            let exit = at?.node().port(number)?;
            at = exit.peer();
            Some(exit)
        };
        route.ports().iter().map_while(hop).collect()
    }

    /// The port at which a directed route from the [local port](Self::local_port) arrives.
    pub fn follow(&self, route: &DrPath) -> Option<Port<'_>> {
        let start = self.local_port()?;
        route.ports().iter().try_fold(start, |at, &number| {
            let may_leave = at.node().is_switch() || (at == start && at.number() == number);
            at.node().port(number).filter(|_| may_leave)?.peer()
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Sketch;

    #[test]
    fn a_path_never_passes_through_a_ca() {
        let mut sketch = Sketch::default();
        let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| sketch.switch(name, 4));
        let both = sketch.ca("both", 2);
        sketch.cable((both, 1), (a, 1)).cable((both, 2), (d, 1));
        sketch.cable((a, 2), (b, 1)).cable((b, 2), (c, 1)).cable((c, 2), (d, 2));
        sketch.switch("alone", 4);
        let fabric = sketch.finish();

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
