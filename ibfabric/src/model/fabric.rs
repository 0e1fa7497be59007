//! The graph.

use std::fmt;
use std::sync::Arc;

use ibmad::wire::{Lid, NodeKind};

use super::identity::Numbering;
use super::lookup::Index;
use super::names::count;
use super::{
    Gap, Link, NameMap, Node, NodeData, NodeId, Origin, Port, PortData, PortId, Retries, Sections,
};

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
    /// All that was collected onto the graph.
    pub(crate) sections: Sections,
    pub(crate) names: Arc<NameMap>,
    /// Whether it was read from a file of any format.
    pub(crate) is_from_file: bool,
    /// Whether it holds only a few routes, and so may lack a node with the same LID or name.
    pub(crate) is_walked: bool,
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

    /// The ports that have addresses: see [`Node::end_ports`].
    pub(crate) fn end_ports(&self) -> impl Iterator<Item = Port<'_>> + Clone {
        self.nodes().flat_map(Node::end_ports)
    }

    /// The highest LID that a port has, or 0.
    pub(crate) fn highest_lid(&self) -> Lid {
        let lids = self.end_ports().filter_map(Port::lids);
        Lid(lids.map(|lids| *lids.end()).max().unwrap_or(0))
    }

    /// Whether it also speaks of the switches' ports without a cable, as not every file does.
    pub(crate) fn covers_free_ports(&self) -> bool {
        if self.was_discovered() {
            return true; // Any that it lacks has a gap, or is past the hop limit.
        }
        self.holdings().states
            && self.switches().flat_map(Node::ports).all(|it| it.state().is_some())
    }

    /// All cables, each once.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> + Clone {
        // Each is met from both ends.
        self.ports().filter(|&port| port.first_end() == port).filter_map(Port::link)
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

    /// Whether discovery left no gap, and there is no [unknown one](Self::unknown_gaps). A hop
    /// limit makes none.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty() && self.sections.unknown.gaps.is_empty()
    }

    /// Whether all that was asked was answered: by discovery, which is all that
    /// [`is_complete`](Self::is_complete) covers, and also for the subnet managers, the P_Key
    /// tables, the broadcast groups, the routes, the physical layer and each sweep.
    pub fn is_survey_complete(&self) -> bool {
        self.is_complete() && self.sections.incomplete().is_empty()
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

    /// Whether we asked the fabric ourselves. Only then are silence and lost requests on record.
    pub(crate) fn was_discovered(&self) -> bool {
        self.local_port().is_some_and(|port| port.node().info().is_some())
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
        // Without `..`, so that a new field has to be thought of here.
        let Self {
            nodes,
            ports,
            gaps,
            retries,
            origin,
            sections,
            names: _,
            is_from_file: _,
            is_walked: _,
            index: _,
            numbering: _,
        } = self;
        *nodes == other.nodes
            && *ports == other.ports
            && *gaps == other.gaps
            && *retries == other.retries
            && *origin == other.origin
            && *sections == other.sections
    }
}

/// A summary, such as `3 switches, 36 CAs, 44 cables`.
impl fmt::Display for Fabric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (switches, cas) = (self.switches().count(), self.cas().count());
        let routers = self.nodes.len() - switches - cas;
        let gaps = self.gaps.len() + self.unknown_gaps().len();

        write!(f, "{}, {}", count(switches, "switch"), count(cas, "CA"))?;
        if routers > 0 {
            write!(f, ", {}", count(routers, "router"))?;
        }
        write!(f, ", {}", count(self.links().count(), "cable"))?;
        if gaps > 0 {
            write!(f, ", {}", count(gaps, "gap"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Fabric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fabric({self})")
    }
}
