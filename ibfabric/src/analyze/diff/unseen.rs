//! What could not be compared.

use std::fmt;

use super::sentence::{group, places};
use crate::{Link, Node, Port};

/// Nodes, a cable or counters that one fabric has, and that the other could not see for a gap or
/// for its hop limit; errors that a saturated counter hides; or counters that were read in the wrong
/// order. `Display` gives a sentence.
#[derive(Clone, Debug)]
pub struct Unseen<'a> {
    kind: Kind,
    is_old: bool,
    nodes: Vec<Node<'a>>,
    ports: Vec<Port<'a>>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Nodes,
    Cable,
    Counters,
    Stuck,
    Earlier,
}

impl<'a> Unseen<'a> {
    pub(super) fn nodes_behind(is_old: bool, nodes: Vec<Node<'a>>, ports: Vec<Port<'a>>) -> Self {
        Self { kind: Kind::Nodes, is_old, nodes, ports }
    }

    pub(super) fn cable(is_old: bool, link: Link<'a>) -> Self {
        Self { kind: Kind::Cable, is_old, nodes: Vec::new(), ports: link.ends().into() }
    }

    pub(super) fn counters(ports: Vec<Port<'a>>) -> Self {
        Self { kind: Kind::Counters, is_old: false, nodes: Vec::new(), ports }
    }

    pub(super) fn stuck(ports: Vec<Port<'a>>) -> Self {
        Self { kind: Kind::Stuck, ..Self::counters(ports) }
    }

    pub(super) fn earlier() -> Self {
        Self { kind: Kind::Earlier, ..Self::counters(Vec::new()) }
    }

    /// Whether its nodes and ports are those of the old fabric, and not of the new.
    pub fn is_old(&self) -> bool {
        self.is_old
    }

    /// The nodes, unless it is a cable or counters.
    pub fn nodes(&self) -> &[Node<'a>] {
        &self.nodes
    }

    /// The ports that the nodes are behind, the cable's ends, or the ports with the counters.
    pub fn ports(&self) -> &[Port<'a>] {
        &self.ports
    }
}

impl fmt::Display for Unseen<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seen, is) = match self.is_old {
            true => ("could not be seen", "was"),
            false => ("could not be seen before", "is"),
        };
        match self.kind {
            Kind::Nodes => f.write_str(&group(&self.nodes, seen, is, &self.ports)),
            Kind::Cable => write!(f, "the cable {} <-> {} {seen}", self.ports[0], self.ports[1]),
            Kind::Stuck => {
                write!(f, "saturated counters hide any new errors of {}", places(&self.ports))
            }
            Kind::Earlier => {
                f.write_str("no counters were compared, as the new ones were read before the old")
            }
            Kind::Counters => {
                write!(f, "the counters of {} could not be read", places(&self.ports))
            }
        }
    }
}
