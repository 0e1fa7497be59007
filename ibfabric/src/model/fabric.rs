//! The graph.

use std::fmt;
use std::sync::Arc;

use ibmad::wire::NodeKind;

use super::identity::Numbering;
use super::lookup::Index;
use super::{Gap, Link, NameMap, Node, NodeData, NodeId, Origin, Port, PortData, PortId, Retries};

/// A subnet as it was seen: its nodes, their ports, the cables between them, and the gaps.
///
/// Nodes are in a fixed order, whatever order they were found in: switches, CAs and routers, each
/// by description. Two fabrics are equal if they hold the same facts; the name map is not one.
#[derive(Clone)]
pub struct Fabric {
    pub(crate) nodes: Vec<NodeData>,
    /// The ports of each node in turn, by number. Only a switch has a port 0.
    pub(crate) ports: Vec<PortData>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) retries: Vec<Retries>,
    pub(crate) origin: Origin,
    pub(crate) sweeps: Vec<super::Sweep>,
    pub(crate) survey: super::Survey,
    pub(crate) names: Arc<NameMap>,
    pub(super) index: Index,
    pub(super) numbering: Numbering,
}

impl Fabric {
    /// The most nodes that a fabric can hold: twice the LIDs of a subnet.
    pub const MAX_NODES: usize = 100_000;
    /// The most ports that a fabric can hold, used or not.
    pub const MAX_PORTS: usize = 2_000_000;

    /// All nodes.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        (0..self.nodes.len()).map(|index| self.node(NodeId::new(index)))
    }

    /// The switches.
    pub fn switches(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.nodes().filter(|node| node.is_switch())
    }

    /// The channel adapters. A host with several has a node for each.
    pub fn cas(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.nodes().filter(|node| node.kind() == NodeKind::Ca)
    }

    /// All ports that can take a cable, which leaves out each switch's port 0.
    pub fn ports(&self) -> impl Iterator<Item = Port<'_>> + Clone {
        self.nodes().flat_map(Node::ports)
    }

    /// All cables, each once.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> + Clone {
        self.ports().filter_map(|port| port.link().filter(|link| link.ends()[0] == port))
    }

    /// The node with an ID, which must come from this fabric or a clone of it.
    ///
    /// # Panics
    /// An ID of another discovery gives some other node, or panics.
    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node::new(self, id)
    }

    /// The port with an ID, which must come from this fabric or a clone of it.
    ///
    /// # Panics
    /// An ID of another discovery gives some other port, or panics.
    #[inline]
    pub fn port(&self, id: PortId) -> Port<'_> {
        Port::new(self, id)
    }

    /// What discovery could not read.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// Whether discovery left no gap. A hop limit makes none.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    /// The cables beyond which discovery lost requests.
    pub fn retries(&self) -> &[Retries] {
        &self.retries
    }

    /// Where, when and how the fabric was seen.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The port from which the fabric was seen: a CA's, or a switch's port 0.
    pub fn local_port(&self) -> Option<Port<'_>> {
        Some(self.port(self.origin.port?))
    }

    /// The subnet prefix, as the local port reported it.
    pub fn subnet_prefix(&self) -> Option<u64> {
        Some(self.local_port()?.info()?.gid_prefix())
    }

    /// This fabric with its nodes named by a map.
    #[must_use]
    pub fn with_names(self, names: impl Into<Arc<NameMap>>) -> Self {
        Self { names: names.into(), index: Index::default(), ..self }
    }

    /// Like [`with_names`](Self::with_names), but a node that the map lacks keeps its name, such as
    /// the one that a snapshot gave it.
    #[must_use]
    pub fn with_more_names(self, names: &NameMap) -> Self {
        let names: NameMap = names.iter().chain(self.names.iter()).collect();
        self.with_names(names)
    }
}

impl PartialEq for Fabric {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
            && self.ports == other.ports
            && self.gaps == other.gaps
            && self.retries == other.retries
            && self.origin == other.origin
            && self.sweeps == other.sweeps
            && self.survey == other.survey
    }
}

/// A summary, such as `3 switches, 36 CAs, 44 cables`.
impl fmt::Display for Fabric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (switches, cas) = (self.switches().count(), self.cas().count());
        let counts = [
            (switches, "switch", "switches", true),
            (cas, "CA", "CAs", true),
            (self.nodes.len() - switches - cas, "router", "routers", false),
            (self.links().count(), "cable", "cables", true),
            (self.gaps.len(), "gap", "gaps", false),
        ];
        let shown = counts.into_iter().filter(|&(count, .., always)| always || count > 0);
        let parts: Vec<_> = shown
            .map(|(count, one, many, _)| format!("{count} {}", if count == 1 { one } else { many }))
            .collect();
        f.write_str(&parts.join(", "))
    }
}

impl fmt::Debug for Fabric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fabric({self})")
    }
}
