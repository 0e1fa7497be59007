//! What ibsim's netlists add: nodes without GUIDs, and masks in place of rates.

use ibmad::wire::{Guid, NodeKind, Rate, Speeds, Widths};
use rustc_hash::FxHashSet;

use crate::model::{Fabric, GuidSource, Node, NodeId, Port};

/// The widths, speeds and extended speeds that a port has enabled, in PortInfo's codes. `None` is
/// one that the file leaves at ibsim's default.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Masks {
    pub(super) width: Option<u8>,
    pub(super) speed: Option<u8>,
    pub(super) extended: Option<u8>,
}

impl Masks {
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            width: self.width.or(other.width),
            speed: self.speed.or(other.speed),
            extended: self.extended.or(other.extended),
        }
    }

    /// The best rate that both ends have enabled, if there is one.
    pub(super) fn rate_with(self, other: Self) -> Option<Rate> {
        // ibsim's default is 4xSDR.
        let widths = self.width.unwrap_or(2) & other.width.unwrap_or(2);
        let speeds = self.speed.unwrap_or(1) & other.speed.unwrap_or(1);
        let extended = self.extended.unwrap_or(0) & other.extended.unwrap_or(0);
        let speeds = Speeds::from_bits_retain(u16::from_be_bytes([extended, speeds]));
        Some(Rate { width: Widths::from_bits_retain(widths).widest()?, speed: speeds.fastest()? })
    }
}

/// Gives a stand-in to each node that has no GUID. The nodes must still be in the file's order.
///
/// Those whose ports have none either are numbered as ibsim does it, so that the numbers in its
/// output name the same nodes.
pub(super) fn give_guids(fabric: &mut Fabric) {
    if fabric.nodes().all(Node::is_guid_known) {
        return;
    }
    let mut taken = FxHashSet::default();
    for node in fabric.nodes() {
        taken.insert(node.guid());
        taken.extend(node.end_ports().filter_map(Port::guid));
    }

    let (mut next_ca, mut next_switch, mut next_router) = (0x10_0000, 0x20_0000, 0x30_0000);
    for id in (0..fabric.nodes.len()).map(NodeId::new) {
        let node = fabric.node(id);
        let next: &mut u64 = match node.kind() {
            NodeKind::Switch => &mut next_switch,
            NodeKind::Router => &mut next_router,
            _ => &mut next_ca,
        };
        // An adapter uses up one more for each port.
        let step = if node.is_switch() { 1 } else { 1 + u64::from(node.num_ports()) };
        let port_guid = node.end_ports().find_map(Port::guid);

        if node.is_guid_known() {
            // The numbers go on from here. They never go back, which keeps the search below short.
            *next = node.guid().0.saturating_add(step).max(*next).min(u64::MAX >> 1);
        } else if let Some(guid) = port_guid {
            let data = fabric.node_mut(id);
            (data.guid, data.guid_source) = (guid, GuidSource::Port);
        } else {
            while !taken.insert(Guid(*next)) {
                *next += 1;
            }
            fabric.node_mut(id).guid = Guid(*next);
            *next += step;
        }
    }
}
