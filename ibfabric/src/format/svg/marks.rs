//! What is coloured, and why.

use rustc_hash::FxHashMap;

use crate::{Fabric, Link, Node, NodeId, Port, PortId};

/// A colour with its meaning. Where marks meet, the greatest shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Gap,
}

impl Mark {
    pub(super) fn color(self) -> &'static str {
        match self {
            Self::Gap => "#8e44ad",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Gap => "could not be read",
        }
    }

    /// Whether it singles something out, so that folding must not hide it.
    pub(super) fn is_fault(self) -> bool {
        self >= Self::Gap
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    ports: FxHashMap<PortId, Mark>,
    nodes: FxHashMap<NodeId, Mark>,
    /// The marks that the legend explains.
    pub(super) legend: Vec<Mark>,
    /// Sentences for below the picture.
    pub(super) notes: Vec<(Mark, String)>,
}

impl Marks {
    pub(super) fn of_gaps(fabric: &Fabric) -> Self {
        let mut marks = Self::default();
        for gap in fabric.gaps() {
            marks.nodes.insert(gap.what.place(fabric).0, Mark::Gap);
            marks.notes.push((Mark::Gap, gap.describe(fabric)));
            marks.legend = vec![Mark::Gap];
        }
        marks
    }

    pub(super) fn of_cable(&self, link: Link<'_>) -> Option<Mark> {
        link.ends().iter().filter_map(|port| self.ports.get(&port.id()).copied()).max()
    }

    /// The mark of the node itself.
    pub(super) fn of_node(&self, node: Node<'_>) -> Option<Mark> {
        self.nodes.get(&node.id()).copied()
    }

    /// The mark of a port's cable, or of the host at its far end.
    pub(super) fn beyond(&self, port: Port<'_>) -> Option<Mark> {
        let host = port.peer().map(Port::node).filter(|node| !node.is_switch());
        self.of_cable(port.link()?).max(host.and_then(|host| self.of_node(host)))
    }

    /// The greatest mark of a switch, its cables and its hosts.
    pub(super) fn around(&self, switch: Node<'_>) -> Option<Mark> {
        switch.ports().filter_map(|port| self.beyond(port)).max().max(self.of_node(switch))
    }
}
