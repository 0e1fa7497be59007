//! Finding in one fabric a node or a port of another.
//!
//! IDs follow the order of the nodes, so one host more or less shifts them.

use std::sync::atomic::{AtomicU64, Ordering};

use ibmad::wire::Guid;

use super::{Fabric, GuidSource, Node, NodeId, Port, PortKey};

/// Shared by the fabrics in which an ID means the same: one discovery and its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Numbering(u64);

impl Numbering {
    pub(super) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What a node is known by in any fabric.
#[derive(Clone, Copy, Debug)]
struct Identity {
    numbering: Numbering,
    id: NodeId,
    /// Unless another node has the same.
    guid: Option<Guid>,
}

impl Identity {
    fn of(node: Node<'_>) -> Self {
        let is_unique = !node.fabric().is_duplicate(node.guid());
        let guid = if is_unique { Some(node.guid()) } else { None };
        Self { numbering: node.fabric().numbering, id: node.id(), guid }
    }

    fn find(self, fabric: &Fabric) -> Option<Node<'_>> {
        if self.numbering == fabric.numbering {
            return Some(fabric.node(self.id));
        }
        let guid = self.guid?;
        if fabric.is_duplicate(guid) {
            return None;
        }
        // That also finds a node by the GUID of one of its ports.
        fabric.nodes_by_guid(guid).find(|node| node.guid() == guid)
    }
}

/// A port, in a form that borrows nothing and can be looked for in any fabric.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bookmark {
    node: Identity,
    pub(crate) key: PortKey,
}

impl Bookmark {
    pub(crate) fn of(port: Port<'_>) -> Self {
        Self { node: Identity::of(port.node()), key: PortKey::of(port) }
    }

    pub(crate) fn find<'a>(&self, fabric: &'a Fabric) -> Option<Port<'a>> {
        self.node.find(fabric)?.port(self.key.number)
    }
}

impl Fabric {
    /// The node that a node of any fabric is here. That of another discovery goes by its GUID,
    /// which must be unique in both, or by [what stands in](Self::same_node_without_guid) for that.
    pub(crate) fn same_node(&self, other: Node<'_>) -> Option<Node<'_>> {
        if self.numbering == other.fabric().numbering {
            return Some(self.node(other.id()));
        }
        let found = Identity::of(other).find(self);
        let found = found.filter(|node| !node.is_guid_made_up() && !other.is_guid_made_up());
        found.or_else(|| self.same_node_without_guid(other))
    }

    /// The same where one of the two lacks its GUID. An adapter from a listing goes by those of its
    /// ports, and a node of a netlist by its name.
    pub(crate) fn same_node_without_guid(&self, other: Node<'_>) -> Option<Node<'_>> {
        if other.is_guid_known() && self.are_guids_known() {
            return None;
        }
        for guid in other.end_ports().filter_map(Port::guid) {
            let mut owners = self.nodes_by_guid(guid);
            if let (1, Some(node)) = (owners.len(), owners.next())
                && node.shares_port_in_listing(other)
            {
                return Some(node);
            }
        }
        // A sketch has `node07` where the fabric has `node07 mlx5_0`.
        for name in [other.name().into_owned()].into_iter().chain(other.host_name()) {
            let mut named = self.nodes_by_name(&name);
            if let (1, Some(node)) = (named.len(), named.next())
                && other.fabric().nodes_by_name(&name).len() == 1
                && node.kind() == other.kind()
                && (node.is_guid_made_up() || other.is_guid_made_up())
            {
                return Some(node);
            }
        }
        None
    }

    /// The same for a port.
    pub(crate) fn same_port(&self, other: Port<'_>) -> Option<Port<'_>> {
        self.same_node(other.node())?.port(other.number())
    }

    /// The same for an end port, unless it was not reached here, and so has no GUID.
    pub(crate) fn same_end_port(&self, other: Port<'_>) -> Option<Port<'_>> {
        self.same_port(other).filter(|port| port.guid().is_some())
    }
}

impl Node<'_> {
    /// Whether the GUIDs show that a node of another fabric is another device.
    pub(crate) fn is_other_device_than(self, other: Node<'_>) -> bool {
        self.guid() != other.guid()
            && !self.is_guid_made_up()
            && !other.is_guid_made_up()
            && !self.shares_port_in_listing(other)
    }

    /// Whether one of two nodes is known only by its ports' GUIDs, and the other has one of those.
    fn shares_port_in_listing(self, other: Node<'_>) -> bool {
        let sources = [self, other].map(|node| node.data().guid_source);
        let has = |guid| other.end_ports().any(|port| port.guid() == Some(guid));
        sources.contains(&GuidSource::Port)
            && !sources.contains(&GuidSource::MadeUp)
            && self.end_ports().filter_map(Port::guid).any(has)
    }
}

#[cfg(test)]
mod tests {
    use crate::format::CounterTable;
    use crate::sim::Simulator;
    use crate::{CheckOptions, CounterOptions, Fabric, NoReading, Node, Port, testing};

    /// The demo, and the demo without node02, in which later hosts have other IDs.
    fn two_discoveries() -> (Fabric, Fabric) {
        let old = testing::scanner(Simulator::demo()).discover().unwrap();
        let mut less = old.clone();
        less.disconnect(testing::port(&old, "node02", 1));
        let new = testing::scanner(Simulator::new(less).unwrap()).discover().unwrap();
        assert_ne!(old.find("node20").unwrap().id(), new.find("node20").unwrap().id());
        (old, new)
    }

    fn port<'a>(fabric: &'a Fabric, host: &str) -> Port<'a> {
        fabric.port(testing::port(fabric, host, 1))
    }

    #[test]
    fn a_findings_ports_equal_those_of_the_fabric_that_was_checked() {
        let fabric = testing::scanner(Simulator::demo()).survey().unwrap();
        let report = fabric.check(&CheckOptions::default());
        assert!(report.findings()[0].ports().any(|it| it == port(&fabric, "node04")));

        let again = testing::scanner(Simulator::demo()).survey().unwrap();
        assert_ne!(port(&fabric, "node04"), port(&again, "node04"));
        assert_ne!(fabric.find("leaf1").unwrap(), again.find("leaf1").unwrap());
    }

    #[test]
    #[expect(
        clippy::mutable_key_type,
        reason = "only indexes are filled in later, and are not hashed"
    )]
    fn nodes_ports_and_links_can_be_kept_in_sets() {
        use std::collections::HashSet;
        let (old, new) = two_discoveries();
        let nodes: HashSet<_> = old.ports().map(Port::node).chain(new.nodes()).collect();
        let ports: HashSet<_> = old.links().flat_map(|link| link.ends()).collect();
        let links: HashSet<_> = old.ports().filter_map(Port::link).collect();
        assert_eq!((nodes.len(), ports.len(), links.len()), (39 + 38, 88, 44));
        assert!(ports.contains(&port(&old, "node07")) && !ports.contains(&port(&new, "node07")));
    }

    #[test]
    fn paths_take_the_nodes_of_another_discovery() {
        let (old, new) = two_discoveries();
        let [gone, a, b] = ["node02", "node07", "node36"].map(|name| old.find(name).unwrap());
        assert_eq!(new.shortest_path(a, b).unwrap()[0], port(&new, "node07"));
        assert_eq!(new.shortest_path(gone, b), None);
        let near: Vec<_> = new.nodes_near(&[gone, b], 1).iter().map(Node::to_string).collect();
        assert_eq!(near, ["leaf2", "node36 mlx5_0"]);
    }

    #[test]
    fn chosen_ports_stay_the_same_ports_after_another_discovery() {
        let (old, new) = two_discoveries();
        let chosen = ["node02", "node20"].map(|host| port(&old, host));
        let mut scanner = testing::scanner(Simulator::new(new.clone()).unwrap());
        let sweep = scanner.counters_with(&new, &CounterOptions::default().ports(chosen)).unwrap();

        assert_eq!(Vec::from_iter(sweep.ports(&new).map(|it| it.0)), [port(&new, "node20")]);
        assert_eq!((sweep.get(chosen[0]), sweep.is_complete()), (Err(NoReading::Moved), false));

        let all = scanner.counters(&new).unwrap();
        let table = CounterTable::values(&new, &all).only(chosen);
        let rows = serde_json::to_value(&table).unwrap()["ports"].take();
        assert_eq!([&rows[0]["node"], &rows[1]["node"]], ["node20 mlx5_0", "node02 mlx5_0"]);
        assert_eq!(table.unread(), [(chosen[0], NoReading::NotCollected)]);
    }
}
