//! Making a fabric from parts of others.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Fabric, Node, NodeId, Paths, Port, PortData, PortId};

impl Fabric {
    /// What still holds of a fabric if some of its ports have changed: nothing of those ports or
    /// their cables, and no node that only those cables led to. It has no gaps and no sections.
    ///
    /// The second value has the new ID of each port that was kept as it was.
    pub(crate) fn without(
        local: Port<'_>,
        changed: &BTreeSet<PortId>,
    ) -> (Self, FxHashMap<PortId, PortId>) {
        let old = local.fabric();
        let is_cut = |port: Port| port.with_peer().any(|end| changed.contains(&end.id()));
        let paths = Paths::cheapest(local, |exit| if is_cut(exit) { None } else { Some(1) });

        let mut new = Self::empty();
        let mut kept = FxHashMap::default();
        for node in old.nodes().filter(|&node| paths.reaches(node)) {
            let id = new.add_node(node.data().clone()).expect("a part is within the limits");
            for port in node.all_ports() {
                // Each port of a CA is reached over its own cable.
                let is_reached = port.with_peer().any(|end| paths.can_leave_by(end));
                if is_reached && !is_cut(port) {
                    kept.insert(port.id(), new.copy_port(port, id));
                }
            }
            if let Some(port) = node.port(0) {
                // Only NodeInfo has it, which is not asked for again.
                let port0 = new.port_on(id, port);
                new.port_mut(port0).guid = port.data().guid;
            }
            if node.end_ports().any(|port| changed.contains(&port.id())) {
                new.node_mut(id).description = None;
            }
        }
        for link in old.links() {
            if let [Some(&a), Some(&b)] = link.ends().map(|end| kept.get(&end.id())) {
                new.connect(a, b);
            }
        }
        (new, kept)
    }

    /// This fabric as it should be: with the nodes of an earlier one that it lacks, unless they are
    /// `replaced`, and with the earlier cables whose ports are still free. It has no gaps and no
    /// sections.
    pub(crate) fn with_all_of(&self, earlier: &Self, replaced: &BTreeSet<NodeId>) -> Self {
        let mut whole = Self { gaps: Vec::new(), sections: Default::default(), ..self.clone() };
        whole.retries.clear();

        let mut nodes = Vec::new();
        for node in earlier.nodes() {
            nodes.push(match self.same_node(node) {
                Some(same) => {
                    whole.keep_name(node, same);
                    Some(same.id())
                }
                // One of several with a GUID cannot be known again.
                None if earlier.is_duplicate(node.guid()) || self.is_duplicate(node.guid()) => None,
                None if replaced.contains(&node.id()) => None,
                None => whole.add_copy(node),
            });
        }

        for link in earlier.links() {
            let [a, b] = link.ends();
            let free_node = |end: Port| {
                let id = nodes[end.node().id().index()]?;
                whole.node(id).port(end.number())?.peer().is_none().then_some(id)
            };
            if let (Some(of_a), Some(of_b)) = (free_node(a), free_node(b)) {
                let ends = (whole.copy_port(a, of_a), whole.copy_port(b, of_b));
                whole.connect(ends.0, ends.1);
            }
        }
        whole.sort();
        whole
    }

    /// A host that boots goes by the factory's description for a while.
    fn keep_name(&mut self, then: Node<'_>, now: Node<'_>) {
        let was_described_otherwise = then.data().description != now.data().description;
        if was_described_otherwise && now.host_name().is_none() && then.host_name().is_some() {
            self.node_mut(now.id()).description = then.data().description;
        }
    }

    /// Adds a node of another fabric, without its cables.
    fn add_copy(&mut self, node: Node<'_>) -> Option<NodeId> {
        let id = self.add_node(node.data().clone())?;
        for port in node.end_ports() {
            self.copy_port(port, id);
        }
        Some(id)
    }

    /// Gives a node's port all that is known of another fabric's, but for its cable.
    fn copy_port(&mut self, port: Port<'_>, node: NodeId) -> PortId {
        let id = self.port_on(node, port);
        *self.port_mut(id) = PortData { node, peer: None, ..port.data().clone() };
        id
    }

    fn port_on(&self, node: NodeId, like: Port<'_>) -> PortId {
        self.node(node).port(like.number()).expect("the node has that port").id()
    }
}
