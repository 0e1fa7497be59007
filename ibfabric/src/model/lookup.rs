//! Finding nodes and ports by GUID, LID and name. Any of these can have several owners.

use std::hash::Hash;
use std::sync::OnceLock;

use ibmad::wire::{Guid, Lid};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{host_in, without_domain};
use super::{Fabric, Node, NodeId, Port, PortId};
use crate::{Error, Result};

type Table<K, V> = OnceLock<FxHashMap<K, Vec<V>>>;

/// Each table is made when it is first used.
#[derive(Clone, Default)]
pub(super) struct Index {
    guids: Table<Guid, NodeId>,
    lids: Table<Lid, PortId>,
    names: Table<String, NodeId>,
    hosts: Table<String, NodeId>,
    short_hosts: Table<String, NodeId>,
    duplicates: OnceLock<FxHashSet<Guid>>,
}

fn look_up<'a, K: Hash + Eq, V: PartialEq, I: Iterator<Item = (K, V)>>(
    table: &'a Table<K, V>,
    key: &K,
    entries: impl FnOnce() -> I,
) -> &'a [V] {
    let table = table.get_or_init(|| {
        let mut table = FxHashMap::<K, Vec<V>>::default();
        for (key, owner) in entries() {
            let owners = table.entry(key).or_default();
            if owners.last() != Some(&owner) {
                owners.push(owner);
            }
        }
        table
    });
    table.get(key).map_or(&[], Vec::as_slice)
}

impl Fabric {
    /// The nodes that have this GUID, or a port with it.
    pub fn nodes_by_guid(&self, guid: Guid) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        let entries = || {
            self.nodes().flat_map(|node| {
                let guids = node.end_ports().filter_map(Port::guid).chain([node.guid()]);
                guids.map(move |guid| (guid, node.id()))
            })
        };
        look_up(&self.index.guids, &guid, entries).iter().map(|&id| self.node(id))
    }

    /// Each set of nodes that share a node GUID.
    pub fn duplicate_guids(&self) -> Vec<Vec<Node<'_>>> {
        let mut guids: Vec<_> = self.nodes().map(|node| (node.guid(), node.id())).collect();
        guids.sort_unstable();
        let shared = guids.chunk_by(|a, b| a.0 == b.0).filter(|nodes| nodes.len() > 1);
        shared.map(|nodes| nodes.iter().map(|&(_, id)| self.node(id)).collect()).collect()
    }

    /// Whether several nodes have this node GUID.
    #[inline]
    pub(crate) fn is_duplicate(&self, guid: Guid) -> bool {
        let all = || self.duplicate_guids().iter().map(|nodes| nodes[0].guid()).collect();
        self.index.duplicates.get_or_init(all).contains(&guid)
    }

    /// The end ports that have this among their LIDs. For a switch, that is port 0.
    pub fn ports_by_lid(&self, lid: Lid) -> impl ExactSizeIterator<Item = Port<'_>> + Clone {
        let entries = || {
            self.nodes().flat_map(Node::end_ports).flat_map(|port| {
                port.lids().into_iter().flatten().map(move |lid| (Lid(lid), port.id()))
            })
        };
        look_up(&self.index.lids, &lid, entries).iter().map(|&id| self.port(id))
    }

    /// The nodes with this [name](Node::name) or description. If there are none, those with this
    /// [host name](Node::host_name) in either, in any letter case. As a last resort, one of the two
    /// host names may lack the other's domain.
    pub fn nodes_by_name(&self, name: &str) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        let names = || {
            self.nodes().flat_map(|node| {
                let description = node.description().map(String::from_utf8_lossy);
                let names = description.into_iter().chain([node.name()]);
                names.map(move |name| (name.trim().to_owned(), node.id()))
            })
        };
        let hosts = || {
            names().filter_map(|(name, id)| {
                Some((host_in(&name, self.node(id).is_switch())?.to_lowercase(), id))
            })
        };
        let short_hosts =
            || hosts().filter_map(|(host, id)| Some((without_domain(&host)?.to_owned(), id)));

        let (index, host) = (&self.index, name.trim().to_lowercase());
        let mut ids = look_up(&index.names, &name.trim().to_owned(), names);
        if ids.is_empty() {
            ids = look_up(&index.hosts, &host, hosts);
        }
        if ids.is_empty() {
            ids = match without_domain(&host) {
                Some(short) => look_up(&index.hosts, &short.to_owned(), hosts),
                None => look_up(&index.short_hosts, &host, short_hosts),
            };
        }
        ids.iter().map(|&id| self.node(id))
    }

    /// The end ports that a name, a GUID or a LID stands for, in the fabric's order.
    ///
    /// A host name covers all of the host's adapters. A GUID is hexadecimal, with `0x` or with all
    /// 16 digits.
    pub fn find_ports(&self, query: &str) -> Result<Vec<Port<'_>>> {
        let mut ports: Vec<_> = self.nodes_by_name(query).flat_map(Node::end_ports).collect();
        if let Some(guid) = guid_in(query.trim()) {
            let named = |port: &Port| port.node().guid() == guid || port.guid() == Some(guid);
            ports.extend(self.nodes_by_guid(guid).flat_map(Node::end_ports).filter(named));
        }
        // A GUID padded to 16 digits is no LID, however small.
        if let Some(lid) = query.trim().parse().ok().filter(|_| query.trim().len() < 16) {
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
        self.find_ports(query).unwrap_or_else(|_| {
            let former = baseline.and_then(|it| it.find_ports(query).ok()).unwrap_or_default();
            let now = former.into_iter().filter_map(|port| self.same_port(port));
            now.filter(|port| port.guid().is_some()).collect()
        })
    }

    /// The one end port that a name, a GUID or a LID stands for.
    pub(crate) fn find_port(&self, query: &str) -> Result<Port<'_>> {
        let named = |port: &Port| format!("{port} ({})", port.guid().unwrap_or_default());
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

pub(crate) fn guid_in(query: &str) -> Option<Guid> {
    let is_hex = query.len() == 16 || query.starts_with("0x") || query.starts_with("0X");
    query.parse().ok().filter(|_| is_hex)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NameMap;
    use crate::testing::Sketch;

    fn fabric() -> Fabric {
        let mut sketch = Sketch::default();
        let leaf = sketch.switch("MF0;leaf1:MQM8700/U1", 8);
        for (port, name) in (1..).zip(["gpu1 mlx5_0", "gpu1 mlx5_1 ", "cpu1 HCA-1", "2"]) {
            let host = sketch.host(name, leaf, port);
            if port == 3 {
                sketch.port_mut(host, 1).lid = Some(Lid(64));
                sketch.port_mut(host, 1).lmc = Some(2);
            }
        }
        sketch.finish()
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
        let mut sketch = Sketch::default();
        let leaf = sketch.switch("leaf", 8);
        let names = ["a mlx5_0", "a.lab mlx5_0", "b.lab.org mlx5_0", "c mlx5_0", "90.0.0.1 mlx5_0"];
        (1..).zip(names).for_each(|(port, name)| _ = sketch.host(name, leaf, port));
        let fabric = sketch.finish();
        for (query, node) in [("a", 0), ("a.lab", 1), ("B", 2), ("c.lab.org", 3)] {
            assert_eq!(found(&fabric, query), [names[node]], "{query}");
        }
        for query in ["b.example.org", "90"] {
            assert_eq!(found(&fabric, query), [""; 0], "{query}");
        }
    }
}
