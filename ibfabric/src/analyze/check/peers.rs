//! Which links are peers: those between the same models of device, in the same roles.

use crate::model::{Fabric, Link, Node};

/// What a link has in common with its peers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LinkClass {
    /// The lesser first, so that it does not matter which end is which.
    ends: [DeviceClass; 2],
    /// A chassis's own links may be faster than the cables between the same chips.
    is_in_chassis: bool,
}

/// A device's role and model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct DeviceClass {
    is_switch: bool,
    is_leaf: bool,
    vendor_id: Option<u32>,
    device_id: Option<u16>,
    /// A switch with split ports has more, and narrower ones. Zero for any other node.
    switch_ports: u8,
}

/// The class of each node, which is worked out once: to tell a leaf takes a look at all its cables.
pub(super) struct Classes(Vec<DeviceClass>);

impl Classes {
    pub(super) fn new(fabric: &Fabric) -> Self {
        Self(fabric.nodes().map(DeviceClass::of).collect())
    }

    pub(super) fn of(&self, link: Link<'_>) -> LinkClass {
        let [a, b] = link.ends();
        let (a, b) = (a.node(), b.node());
        let mut ends = [self.0[a.id().index()], self.0[b.id().index()]];
        ends.sort_unstable();
        let is_in_chassis = a.system_guid().is_some() && a.system_guid() == b.system_guid();
        LinkClass { ends, is_in_chassis }
    }
}

impl DeviceClass {
    fn of(node: Node<'_>) -> Self {
        Self {
            is_switch: node.is_switch(),
            is_leaf: node.is_leaf(),
            vendor_id: node.vendor_id(),
            device_id: node.device_id(),
            switch_ports: if node.is_switch() { node.num_ports() } else { 0 },
        }
    }
}
