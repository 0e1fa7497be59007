//! How the records of a snapshot refer to nodes and ports.

use std::fmt;
use std::str::FromStr;

use ibmad::wire::Guid;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::values::Text;
use crate::model::{Fabric, NodeId, PortId};

/// A node's `id`: its GUID, with `-2`, `-3` and so on if earlier nodes have the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id {
    guid: Guid,
    count: u32,
}

/// A port, as `{"node": ID, "port": NUMBER}`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(expecting = "a node and a port")]
pub(super) struct PortRef {
    pub(super) node: Text<Id>,
    pub(super) port: u8,
}

/// A fabric that is being written.
pub(super) struct Saving<'a> {
    pub(super) fabric: &'a Fabric,
    ids: Vec<Id>,
}

/// A fabric that is being read. Once the nodes have been, its IDs are final.
pub(super) struct Loading {
    pub(super) fabric: Fabric,
    pub(super) ids: FxHashMap<Id, NodeId>,
}

impl<'a> Saving<'a> {
    pub(super) fn new(fabric: &'a Fabric) -> Self {
        let mut counts = FxHashMap::default();
        let mut ids = Vec::with_capacity(fabric.nodes().len());
        for node in fabric.nodes() {
            let count = counts.entry(node.guid()).or_insert(0);
            *count += 1;
            ids.push(Id { guid: node.guid(), count: *count });
        }
        Self { fabric, ids }
    }

    pub(super) fn id(&self, node: NodeId) -> Text<Id> {
        Text(self.ids[node.index()])
    }

    pub(super) fn port(&self, port: PortId) -> PortRef {
        let port = self.fabric.port(port);
        PortRef { node: self.id(port.node().id()), port: port.number() }
    }
}

impl Loading {
    pub(super) fn node(&self, Text(id): Text<Id>) -> Result<NodeId, String> {
        self.ids.get(&id).copied().ok_or_else(|| format!("no node has the id {id}"))
    }

    pub(super) fn port(&self, PortRef { node, port }: PortRef) -> Result<PortId, String> {
        let node = self.fabric.node(self.node(node)?);
        Ok(node.port(port).ok_or_else(|| format!("{node} has no port {port}"))?.id())
    }

    pub(super) fn port_if_any(&self, port: Option<PortRef>) -> Result<Option<PortId>, String> {
        match port {
            Some(port) => Ok(Some(self.port(port)?)),
            None => Ok(None),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => self.guid.fmt(f),
            count => write!(f, "{}-{count}", self.guid),
        }
    }
}

impl FromStr for Id {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (guid, count) = text.split_once('-').unwrap_or((text, "1"));
        match (guid.parse(), count.parse()) {
            (Ok(guid), Ok(count)) => Ok(Self { guid, count }),
            _ => Err("expected a node's id, such as 0x0002c90300001234"),
        }
    }
}
