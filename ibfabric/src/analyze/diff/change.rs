//! One difference between two fabrics.

use crate::analyze::PortRates;
use crate::model::{Fabric, Link, Node, Port};

/// One cause of differences between two fabrics. `Display` gives a sentence.
///
/// Where `old` and `new` are lists, they are in step, and never empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change<'a> {
    /// The two are different subnets, so nothing else was compared.
    #[non_exhaustive]
    OtherSubnet {
        /// The old fabric.
        old: &'a Fabric,
        /// The new fabric.
        new: &'a Fabric,
    },
    /// The subnet has another prefix.
    #[non_exhaustive]
    PrefixChanged {
        /// What it was.
        old: u64,
        /// What it is.
        new: u64,
    },
    /// A node is gone, with all that hung on it, or with the other adapters of its host.
    #[non_exhaustive]
    Missing {
        /// The old fabric's nodes, the likeliest cause first.
        nodes: Vec<Node<'a>>,
        /// The old fabric's ports that they were plugged into.
        ports: Vec<Port<'a>>,
    },
    /// The reverse of [`Missing`](Self::Missing).
    #[non_exhaustive]
    Added {
        /// The new fabric's nodes.
        nodes: Vec<Node<'a>>,
        /// The new fabric's ports that they are plugged into.
        ports: Vec<Port<'a>>,
    },
    /// A card or a switch with another GUID is in the same place.
    #[non_exhaustive]
    Replaced {
        /// The old device's nodes.
        old: Vec<Node<'a>>,
        /// The new device's nodes.
        new: Vec<Node<'a>>,
    },
    /// A node has another description.
    #[non_exhaustive]
    Renamed {
        /// The node as it was.
        old: Node<'a>,
        /// The node as it is.
        new: Node<'a>,
    },
    /// Two ports have traded peers.
    #[non_exhaustive]
    Swapped {
        /// The ports as they were.
        old: [Port<'a>; 2],
        /// The ports as they are.
        new: [Port<'a>; 2],
    },
    /// A port has another peer.
    #[non_exhaustive]
    Moved {
        /// The port as it was.
        old: Port<'a>,
        /// The port as it is.
        new: Port<'a>,
    },
    /// A cable is gone, but neither of its nodes is missing.
    #[non_exhaustive]
    CableLost {
        /// The old fabric's cable.
        link: Link<'a>,
    },
    /// A cable is new, but neither of its nodes is.
    #[non_exhaustive]
    CableAdded {
        /// The new fabric's cable.
        link: Link<'a>,
    },
    /// A link has another width or speed.
    #[non_exhaustive]
    RateChanged {
        /// The link as it was.
        old: Link<'a>,
        /// The link as it is.
        new: Link<'a>,
    },
    /// Ports went from one state to one other. One end stands for each cable.
    #[non_exhaustive]
    StateChanged {
        /// The ports as they were.
        old: Vec<Port<'a>>,
        /// The ports as they are.
        new: Vec<Port<'a>>,
    },
    /// End ports have other LIDs. All are in one change, as one subnet manager assigns them.
    #[non_exhaustive]
    LidChanged {
        /// The ports as they were.
        old: Vec<Port<'a>>,
        /// The ports as they are.
        new: Vec<Port<'a>>,
    },
    /// Error counters grew between the last sweeps of the two fabrics.
    #[non_exhaustive]
    ErrorsGrew {
        /// One or both ends of a cable of the new fabric.
        ends: Vec<PortRates<'a>>,
    },
    /// Entries of the forwarding tables differ. All are in one change, as one subnet manager
    /// writes them.
    #[non_exhaustive]
    RoutesMoved {
        /// How many entries differ.
        moved: u64,
        /// How many of those now have no route.
        lost: u64,
        /// How many were compared: one for each switch and each LID of a port that both fabrics have.
        compared: u64,
        /// The new fabric's switches whose tables differ.
        switches: Vec<Node<'a>>,
    },
    /// A cable or a module with another serial number is in the same place.
    #[non_exhaustive]
    CableReplaced {
        /// The ports whose modules differ, as they were. A split cable has those of each leg.
        old: Vec<Port<'a>>,
        /// The ports as they are.
        new: Vec<Port<'a>>,
    },
    /// Devices went from one version of their firmware to one other.
    #[non_exhaustive]
    FirmwareChanged {
        /// The devices as they were.
        old: Vec<Node<'a>>,
        /// The devices as they are.
        new: Vec<Node<'a>>,
    },
}

impl<'a> Change<'a> {
    /// A fixed word for programs, such as `missing` or `cable-lost`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::OtherSubnet { .. } => "other-subnet",
            Self::PrefixChanged { .. } => "prefix-changed",
            Self::Missing { .. } => "missing",
            Self::Added { .. } => "added",
            Self::Replaced { .. } => "replaced",
            Self::Renamed { .. } => "renamed",
            Self::Swapped { .. } => "swapped",
            Self::Moved { .. } => "moved",
            Self::CableLost { .. } => "cable-lost",
            Self::CableAdded { .. } => "cable-added",
            Self::RateChanged { .. } => "rate-changed",
            Self::StateChanged { .. } => "state-changed",
            Self::LidChanged { .. } => "lid-changed",
            Self::ErrorsGrew { .. } => "errors-grew",
            Self::RoutesMoved { .. } => "routes-moved",
            Self::CableReplaced { .. } => "cable-replaced",
            Self::FirmwareChanged { .. } => "firmware-changed",
        }
    }

    /// The old fabric's nodes that are missing, replaced or renamed, or whose firmware changed.
    pub fn old_nodes(&self) -> &[Node<'a>] {
        match self {
            Self::Missing { nodes: old, .. }
            | Self::Replaced { old, .. }
            | Self::FirmwareChanged { old, .. } => old,
            Self::Renamed { old, .. } => std::slice::from_ref(old),
            _ => &[],
        }
    }

    /// The new fabric's nodes that are added, replacements or renamed, or whose firmware or routes
    /// changed.
    pub fn new_nodes(&self) -> &[Node<'a>] {
        match self {
            Self::Added { nodes: new, .. }
            | Self::Replaced { new, .. }
            | Self::FirmwareChanged { new, .. }
            | Self::RoutesMoved { switches: new, .. } => new,
            Self::Renamed { new, .. } => std::slice::from_ref(new),
            _ => &[],
        }
    }

    /// The old fabric's ports that it is about. For a cable, these are both ends.
    pub fn old_ports(&self) -> Vec<Port<'a>> {
        match self {
            Self::Missing { ports: old, .. }
            | Self::StateChanged { old, .. }
            | Self::LidChanged { old, .. } => old.clone(),
            Self::Swapped { old, .. } => with_peers(old),
            Self::CableReplaced { old, .. } => with_peers(&cables_of(old)),
            Self::Moved { old, .. } => with_peers(&[*old]),
            Self::CableLost { link: old } | Self::RateChanged { old, .. } => old.ends().into(),
            _ => Vec::new(),
        }
    }

    /// The new fabric's ports that it is about. For a cable, these are both ends.
    pub fn new_ports(&self) -> Vec<Port<'a>> {
        match self {
            Self::Added { ports: new, .. }
            | Self::StateChanged { new, .. }
            | Self::LidChanged { new, .. } => new.clone(),
            Self::Swapped { new, .. } => with_peers(new),
            Self::CableReplaced { new, .. } => with_peers(&cables_of(new)),
            Self::Moved { new, .. } => with_peers(&[*new]),
            Self::CableAdded { link: new } | Self::RateChanged { new, .. } => new.ends().into(),
            Self::ErrorsGrew { ends } => ends.iter().map(PortRates::port).collect(),
            _ => Vec::new(),
        }
    }
}

fn with_peers<'a>(ports: &[Port<'a>]) -> Vec<Port<'a>> {
    ports.iter().copied().flat_map(Port::with_peer).collect()
}

/// The first end of each cable that some ports are on. Those of one cable come together.
pub(super) fn cables_of<'a>(ports: &[Port<'a>]) -> Vec<Port<'a>> {
    let mut cables: Vec<_> = ports.iter().map(|port| port.first_end()).collect();
    cables.dedup();
    cables
}
