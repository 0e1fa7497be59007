//! Which links are peers: those between the same models of device, in the same tiers.

use crate::analyze::Shape;
use crate::model::{Link, Node};

/// What a link has in common with its peers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LinkClass {
    /// The lesser first, so that it does not matter which end is which.
    ends: [DeviceClass; 2],
    /// A chassis's own links may be faster than the cables between the same chips.
    is_in_chassis: bool,
    /// A plane has a part of its port's lanes.
    is_plane: bool,
}

/// A device's tier and model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct DeviceClass {
    level: Option<usize>,
    vendor_id: Option<u32>,
    device_id: Option<u16>,
    /// A switch with split ports has more, and narrower ones. Zero for any other node.
    switch_ports: u8,
}

impl LinkClass {
    pub(super) fn of(link: Link<'_>, shape: &Shape<'_>) -> Self {
        let [a, b] = link.ends().map(|end| end.node());
        let mut ends = [DeviceClass::of(a), DeviceClass::of(b)];
        // A host's link should be as fast on a spine as on a leaf.
        if a.is_switch() && b.is_switch() {
            ends[0].level = shape.level_of(a);
            ends[1].level = shape.level_of(b);
        }
        ends.sort_unstable();
        let is_plane = shape.planes.expected(link.ends()[0]) > 1;
        Self { ends, is_in_chassis: a.shares_chassis_with(b), is_plane }
    }
}

impl DeviceClass {
    fn of(node: Node<'_>) -> Self {
        Self {
            level: None,
            vendor_id: node.vendor_id(),
            device_id: node.device_id(),
            switch_ports: if node.is_switch() { node.num_ports() } else { 0 },
        }
    }
}
