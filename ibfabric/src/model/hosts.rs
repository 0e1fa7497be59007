//! Which nodes are hosts, and which adapters share a machine.

use ibmad::wire::{Guid, NodeKind};

use super::Node;
use super::names::is_factory_name;

const AGGREGATION_NODE_ID: u16 = 0xcf09;

/// What the adapters of one host have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Machine {
    Named(String),
    /// An adapter that nobody has named counts as a machine of its own.
    Unnamed(Guid),
}

impl Node<'_> {
    /// Whether it is the SHARP aggregation node within a switch, which poses as a CA.
    pub(crate) fn is_aggregator(self) -> bool {
        let description = self.description().unwrap_or_default().trim_ascii();
        self.kind() == NodeKind::Ca
            && (self.device_id() == Some(AGGREGATION_NODE_ID)
                || description.ends_with(b"Aggregation Node"))
    }

    /// Whether it is a CA in a machine of its own.
    pub(crate) fn is_host(self) -> bool {
        self.kind() == NodeKind::Ca && !self.is_aggregator()
    }

    /// Whether someone has named it: it goes neither by its GUID nor by the factory's description.
    pub(crate) fn has_a_name(self) -> bool {
        let is_blank = self.description().unwrap_or_default().trim_ascii().is_empty();
        (self.mapped_name().is_some() || !is_blank) && !is_factory_name(&self.name())
    }

    pub(crate) fn machine(self) -> Machine {
        match self.host_name() {
            Some(name) => Machine::Named(name),
            None => Machine::Unnamed(self.guid()),
        }
    }

    /// Whether both are switch chips of one director, or of one switch with planes.
    pub(crate) fn shares_chassis_with(self, other: Self) -> bool {
        let system = self.system_guid();
        self.is_switch() && other.is_switch() && system.is_some() && system == other.system_guid()
    }
}
