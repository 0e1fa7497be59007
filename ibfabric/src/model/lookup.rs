//! Finding nodes and ports by GUID, LID and name. Any of these can have several owners.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::OnceLock;

use ibmad::wire::{Guid, Lid};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{host_in, is_factory_name, without_domain};
use super::{Fabric, Known, Node, NodeId, Port, PortId, PortKey, Query};
use crate::{Error, Result};

/// Each table is made when it is first used.
#[derive(Clone, Default)]
pub(super) struct Index {
    guids: OnceLock<Owners<Guid, NodeId>>,
    lids: OnceLock<Owners<Lid, PortId>>,
    names: OnceLock<Names>,
    duplicates: OnceLock<FxHashSet<Guid>>,
    lookalikes: OnceLock<FxHashSet<PortId>>,
    shared_names: OnceLock<FxHashSet<NodeId>>,
    are_guids_known: OnceLock<bool>,
}

#[derive(Clone)]
struct Names {
    whole: Owners<String, NodeId>,
    /// In lower case.
    hosts: Owners<String, NodeId>,
    /// Those of the hosts that have a domain, without it.
    short_hosts: Owners<String, NodeId>,
}

/// The owners of each key, in the fabric's order.
#[derive(Clone)]
struct Owners<K, V>(FxHashMap<K, Vec<V>>);

impl<K: Hash + Eq, V: PartialEq> Owners<K, V> {
    fn new() -> Self {
        Self(FxHashMap::default())
    }

    fn add(&mut self, key: K, owner: V) {
        let owners = self.0.entry(key).or_default();
        // A node may come twice in a row, as a switch has one GUID for itself and for its port.
        if owners.last() != Some(&owner) {
            owners.push(owner);
        }
    }

    fn of<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[V]
    where
        K: Borrow<Q>,
    {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

fn index_guids(fabric: &Fabric) -> Owners<Guid, NodeId> {
    let mut guids = Owners::new();
    for node in fabric.nodes() {
        guids.add(node.guid(), node.id());
        for guid in node.end_ports().filter_map(Port::guid) {
            guids.add(guid, node.id());
        }
    }
    guids
}

fn index_lids(fabric: &Fabric) -> Owners<Lid, PortId> {
    let mut lids = Owners::new();
    for port in fabric.end_ports() {
        let Some(range) = port.lids() else { continue };
        for lid in range {
            lids.add(Lid(lid), port.id());
        }
    }
    lids
}

fn index_names(fabric: &Fabric) -> Names {
    let mut names =
        Names { whole: Owners::new(), hosts: Owners::new(), short_hosts: Owners::new() };
    for node in fabric.nodes() {
        // A node that a map has renamed answers to its description too.
        let description = node.description().map(String::from_utf8_lossy);
        for name in description.into_iter().chain([node.name()]) {
            names.whole.add(name.trim().to_owned(), node.id());
            let Some(host) = host_in(name.trim(), node.is_switch()) else { continue };
            let host = host.to_lowercase();
            if let Some(short) = without_domain(&host) {
                names.short_hosts.add(short.to_owned(), node.id());
            }
            names.hosts.add(host, node.id());
        }
    }
    names
}

fn index_shared_names(fabric: &Fabric) -> FxHashSet<NodeId> {
    sharing_a_key(fabric.nodes().map(|node| (node.name(), node.id())))
}

fn index_lookalikes(fabric: &Fabric) -> FxHashSet<PortId> {
    let ports = fabric.duplicate_guids().into_iter().flatten().flat_map(Node::all_ports);
    sharing_a_key(ports.map(|port| (PortKey::of(port), port.id())))
}

/// The IDs whose key another has too.
fn sharing_a_key<K: Hash + Eq, Id: Hash + Eq + Copy>(
    keyed: impl Iterator<Item = (K, Id)>,
) -> FxHashSet<Id> {
    let mut first_with = FxHashMap::default();
    let mut sharing = FxHashSet::default();
    for (key, id) in keyed {
        let first = *first_with.entry(key).or_insert(id);
        if first != id {
            sharing.extend([first, id]);
        }
    }
    sharing
}

impl Fabric {
    /// Whether another node has the GUID of a port's node, and a port with the same number, LID and
    /// cable.
    pub(super) fn has_lookalike(&self, port: Port<'_>) -> bool {
        self.index.lookalikes.get_or_init(|| index_lookalikes(self)).contains(&port.id())
    }

    /// Whether another node has a node's name.
    pub(super) fn is_name_shared(&self, node: Node<'_>) -> bool {
        // A walk has not seen the others, and these are the names that fabrics repeat.
        if self.is_walked
            && (is_factory_name(&node.name()) || (node.has_a_name() && node.host_name().is_none()))
        {
            return true;
        }
        self.index.shared_names.get_or_init(|| index_shared_names(self)).contains(&node.id())
    }

    /// The nodes that have this GUID, or a port with it.
    pub fn nodes_by_guid(&self, guid: Guid) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        let guids = self.index.guids.get_or_init(|| index_guids(self));
        guids.of(&guid).iter().map(|&id| self.node(id))
    }

    /// Each set of nodes that share a node GUID.
    pub fn duplicate_guids(&self) -> Vec<Vec<Node<'_>>> {
        let mut guids: Vec<_> = self.nodes().map(|node| (node.guid(), node.id())).collect();
        guids.sort_unstable();
        let mut sets = Vec::new();
        for same in guids.chunk_by(|a, b| a.0 == b.0) {
            if same.len() > 1 {
                sets.push(same.iter().map(|&(_, id)| self.node(id)).collect());
            }
        }
        sets
    }

    /// Whether several nodes have this node GUID.
    #[inline]
    pub(crate) fn is_duplicate(&self, guid: Guid) -> bool {
        let all = || self.duplicate_guids().iter().map(|nodes| nodes[0].guid()).collect();
        self.index.duplicates.get_or_init(all).contains(&guid)
    }

    /// Whether no node has a stand-in for its GUID.
    pub(crate) fn are_guids_known(&self) -> bool {
        *self.index.are_guids_known.get_or_init(|| self.nodes().all(Node::is_guid_known))
    }

    /// The end ports that have this among their LIDs. For a switch, that is port 0.
    pub fn ports_by_lid(&self, lid: Lid) -> impl ExactSizeIterator<Item = Port<'_>> + Clone {
        let lids = self.index.lids.get_or_init(|| index_lids(self));
        lids.of(&lid).iter().map(|&id| self.port(id))
    }

    /// The nodes with this [name](Node::name) or description. If there are none, those with this
    /// [host name](Node::host_name) in either, in any letter case. As a last resort, one of the two
    /// host names may lack the other's domain.
    pub fn nodes_by_name(&self, name: &str) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        let names = self.index.names.get_or_init(|| index_names(self));
        let host = name.trim().to_lowercase();
        let mut ids = names.whole.of(name.trim());
        if ids.is_empty() {
            ids = names.hosts.of(&host);
        }
        if ids.is_empty() {
            ids = match without_domain(&host) {
                // What follows the domain is an adapter's name, and no adapter has it.
                Some(_) if host.contains(char::is_whitespace) => &[],
                Some(short) => names.hosts.of(short),
                None => names.short_hosts.of(&host),
            };
        }
        ids.iter().map(|&id| self.node(id))
    }

    /// The end ports that a name, a GUID or a LID stands for, in the fabric's order.
    ///
    /// A host name covers all of the host's adapters. [`Query`] says how a GUID and a LID are written.
    pub fn find_ports(&self, query: &str) -> Result<Vec<Port<'_>>> {
        let mut ports: Vec<_> = self.nodes_by_name(query).flat_map(Node::end_ports).collect();
        let address = Query::from(query);
        if let Some(guid) = address.guid() {
            for port in self.nodes_by_guid(guid).flat_map(Node::end_ports) {
                // A node's GUID stands for all its ports, and a port's GUID for that one.
                if port.node().guid() == guid || port.guid() == Some(guid) {
                    ports.push(port);
                }
            }
        }
        if let Some(lid) = address.lid() {
            ports.extend(self.ports_by_lid(lid));
        }
        ports.sort_by_key(|port| port.id());
        ports.dedup();
        if ports.is_empty() { Err(Error::NotFound(query.into())) } else { Ok(ports) }
    }

    /// The nodes that a name, a GUID or a LID stands for. See [`find_ports`](Self::find_ports).
    pub fn find_all(&self, query: &str) -> Result<Vec<Node<'_>>> {
        let mut nodes: Vec<_> = self.find_ports(query)?.into_iter().map(Port::node).collect();
        nodes.dedup();
        Ok(nodes)
    }

    /// The one node that a name, a GUID or a LID stands for. If there are several, the error lists
    /// them.
    pub fn find(&self, query: &str) -> Result<Node<'_>> {
        match &self.find_all(query)?[..] {
            [node] => Ok(*node),
            nodes => Err(Error::Ambiguous {
                query: query.into(),
                matches: nodes.iter().map(|node| format!("{node} ({})", node.guid())).collect(),
            }),
        }
    }

    /// The end ports that go by a name, GUID or LID, or else those that did in the baseline. A
    /// host that has rebooted may not have named its adapters yet.
    pub(crate) fn find_now(&self, baseline: Option<&Fabric>, query: &str) -> Vec<Port<'_>> {
        if let Ok(ports) = self.find_ports(query) {
            return ports;
        }
        let Some(baseline) = baseline else { return Vec::new() };
        let former = baseline.find_ports(query).unwrap_or_default();
        former.into_iter().filter_map(|port| self.same_end_port(port)).collect()
    }

    /// The one end port that a name, a GUID or a LID stands for.
    pub(crate) fn find_port(&self, query: &str) -> Result<Port<'_>> {
        let named = |port: &Port| {
            format!("{} port {} ({})", port.node(), port.number(), Known(port.guid()))
        };
        let mut ports = self.find_ports(query)?;
        ports.retain(|port| !port.is_extra_plane());
        match &ports[..] {
            [port] => Ok(*port),
            ports => Err(Error::Ambiguous {
                query: query.into(),
                matches: ports.iter().map(named).collect(),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NameMap;
    use crate::testing::FabricBuilder;

    fn fabric() -> Fabric {
        let mut builder = FabricBuilder::new();
        let leaf = builder.switch("MF0;leaf1:MQM8700/U1", 8);
        for (port, name) in (1..).zip(["gpu1 mlx5_0", "gpu1 mlx5_1 ", "cpu1 HCA-1", "2"]) {
            let host = builder.host(name, leaf, port);
            if port == 3 {
                builder.port_mut(host, 1).lid = Some(Lid(64));
                builder.port_mut(host, 1).lmc = Some(2);
            }
        }
        builder.topology()
    }

    fn found(fabric: &Fabric, query: &str) -> Vec<String> {
        fabric.find_all(query).unwrap_or_default().iter().map(Node::to_string).collect()
    }

    #[test]
    fn finds_by_name_host_guid_and_any_of_a_ports_lids() {
        let fabric = fabric();
        assert_eq!(found(&fabric, "gpu1 mlx5_1"), ["gpu1 mlx5_1"]);
        assert_eq!(found(&fabric, "GPU1"), ["gpu1 mlx5_0", "gpu1 mlx5_1"]);
        assert_eq!(found(&fabric, "leaf1"), ["MF0;leaf1:MQM8700/U1"]);
        let cpu = fabric.find("cpu1").unwrap();
        let port_guid = format!("{:016x}", cpu.port(1).unwrap().guid().unwrap().0);
        for query in [&cpu.guid().to_string(), &port_guid, "64", "67", "0x43"] {
            assert_eq!(fabric.find(query).unwrap(), cpu, "{query}");
        }
        for query in ["68", "0x0000000000000040"] {
            assert!(matches!(fabric.find(query), Err(Error::NotFound(_))), "{query}");
        }
    }

    #[test]
    fn never_picks_among_several() {
        let fabric = fabric();
        let message = fabric.find("gpu1").unwrap_err().to_string();
        assert!(message.contains("2 nodes: gpu1 mlx5_0 (0x"), "{message}");
        // One node is named 2, and another has that LID.
        assert_eq!(found(&fabric, "2"), ["2", "gpu1 mlx5_0"]);
    }

    #[test]
    fn a_mapped_node_answers_to_both_names() {
        let fabric = fabric();
        let guid = fabric.find("cpu1").unwrap().guid();
        let fabric = fabric.with_names(NameMap::from_iter([(guid, "login")]));
        assert_eq!(found(&fabric, "login"), ["login"]);
        assert_eq!(found(&fabric, "cpu1 HCA-1"), ["login"]);
        assert_eq!(found(&fabric, "cpu1"), ["login"]);
    }

    #[test]
    fn a_domain_may_be_left_out_on_either_side_but_may_not_differ() {
        let mut builder = FabricBuilder::new();
        let leaf = builder.switch("leaf", 8);
        let names = ["a mlx5_0", "a.lab mlx5_0", "b.lab.org mlx5_0", "c mlx5_0", "90.0.0.1 mlx5_0"];
        (1..).zip(names).for_each(|(port, name)| _ = builder.host(name, leaf, port));
        let fabric = builder.topology();
        for (query, node) in [("a", 0), ("a.lab", 1), ("B", 2), ("c.lab.org", 3)] {
            assert_eq!(found(&fabric, query), [names[node]], "{query}");
        }
        for query in ["b.example.org", "90", "c.lab.org mlx5_7"] {
            assert_eq!(found(&fabric, query), [""; 0], "{query}");
        }
    }
}
