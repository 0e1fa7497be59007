//! What could not be compared.

use std::fmt;

use super::sentence::{Tense, node_group, port_list};
use crate::analyze::wording::list;
use crate::model::{Link, Node, Port};

/// Nodes, a cable, counters, routes or firmware that one fabric has, and that the other could not
/// see for a gap or for its hop limit; errors that a saturated counter hides; or counters that were
/// read in the wrong order. `Display` gives a sentence.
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
    UnreadCounters,
    CountersUnreadBefore,
    SaturatedCounters,
    SweepsOutOfOrder,
    UnreadTables,
    UnreadPhysicalLayer,
}

impl<'a> Unseen<'a> {
    pub(super) fn nodes_behind(is_old: bool, nodes: Vec<Node<'a>>, ports: Vec<Port<'a>>) -> Self {
        Self { kind: Kind::Nodes, is_old, nodes, ports }
    }

    pub(super) fn cable(is_old: bool, link: Link<'a>) -> Self {
        Self { kind: Kind::Cable, is_old, nodes: Vec::new(), ports: link.ends().into() }
    }

    pub(super) fn unread_counters(ports: Vec<Port<'a>>) -> Self {
        Self { kind: Kind::UnreadCounters, is_old: false, nodes: Vec::new(), ports }
    }

    pub(super) fn counters_unread_before(ports: Vec<Port<'a>>) -> Self {
        Self { kind: Kind::CountersUnreadBefore, is_old: false, nodes: Vec::new(), ports }
    }

    pub(super) fn saturated_counters(ports: Vec<Port<'a>>) -> Self {
        Self { kind: Kind::SaturatedCounters, is_old: false, nodes: Vec::new(), ports }
    }

    pub(super) fn sweeps_out_of_order() -> Self {
        Self { kind: Kind::SweepsOutOfOrder, is_old: false, nodes: Vec::new(), ports: Vec::new() }
    }

    pub(super) fn unread_tables(nodes: Vec<Node<'a>>) -> Self {
        Self { kind: Kind::UnreadTables, is_old: false, nodes, ports: Vec::new() }
    }

    pub(super) fn unread_physical_layer(nodes: Vec<Node<'a>>) -> Self {
        Self { kind: Kind::UnreadPhysicalLayer, is_old: false, nodes, ports: Vec::new() }
    }

    /// Whether it is about counters, tables or modules that were not read, or not in order.
    pub(in crate::analyze) fn is_of_unread_data(&self) -> bool {
        !matches!(self.kind, Kind::Nodes | Kind::Cable | Kind::SaturatedCounters)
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
        // What the old fabric has, the new one could not see, and the reverse.
        let (unseen, tense) = if self.is_old {
            ("could not be seen", Tense::Past)
        } else {
            ("could not be seen before", Tense::Present)
        };
        match self.kind {
            Kind::Nodes => f.write_str(&node_group(&self.nodes, unseen, tense, &self.ports)),
            Kind::Cable => write!(f, "the cable {} <-> {} {unseen}", self.ports[0], self.ports[1]),
            Kind::UnreadCounters => {
                write!(f, "the counters of {} could not be read", port_list(&self.ports))
            }
            Kind::CountersUnreadBefore => {
                let ports = port_list(&self.ports);
                write!(
                    f,
                    "the counters of {ports} were not read before, so any errors may be new"
                )?;
                let errors = link_errors(&self.ports);
                if errors.is_empty() { Ok(()) } else { write!(f, ": {}", list(errors)) }
            }
            Kind::SaturatedCounters => {
                write!(f, "saturated counters hide any new errors of {}", port_list(&self.ports))
            }
            Kind::UnreadTables => {
                let switches = list(self.nodes.iter().map(|switch| switch.unique_name()));
                write!(f, "not all routes of {switches} were read both times")
            }
            Kind::UnreadPhysicalLayer => {
                let devices = list(self.nodes.iter().map(|node| node.unique_name()));
                write!(f, "the firmware or the cables of {devices} were not read both times")
            }
            Kind::SweepsOutOfOrder => {
                f.write_str("no counters were compared, as the new ones were read before the old")
            }
        }
    }
}

/// Each link error that some ports have counted, such as `leaf1 port 4 has SymbolErrorCounter 35`.
fn link_errors(ports: &[Port<'_>]) -> Vec<String> {
    let mut errors = Vec::new();
    for &port in ports {
        let Some(Ok(reading)) = port.fabric().sweeps().last().map(|it| it.get(port)) else {
            continue;
        };
        for (counter, value) in reading.link_errors() {
            errors.push(format!("{port} has {counter} {value}"));
        }
    }
    errors
}
