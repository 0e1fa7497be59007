//! How a sweep knows a port in any discovery of the fabric.

use ibmad::wire::{Guid, Lid};

use crate::model::Port;

/// The GUID and the number are enough, unless two nodes have that GUID. Then the LID and the cable
/// tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PortKey {
    /// The node's GUID.
    pub(crate) guid: Guid,
    pub(crate) number: u8,
    /// Whether another node had the same GUID.
    pub(crate) is_duplicate: bool,
    /// Zero if it had none.
    pub(crate) lid: Lid,
    /// The node and port at the other end of the cable. Zeros if none was known.
    pub(crate) peer_guid: Guid,
    pub(crate) peer_number: u8,
}

impl PortKey {
    pub(crate) fn of(port: Port<'_>) -> Self {
        let (peer_guid, peer_number) = match port.peer() {
            Some(peer) => (peer.node().guid(), peer.number()),
            None => (Guid(0), 0),
        };
        Self {
            guid: port.node().guid(),
            number: port.number(),
            is_duplicate: port.fabric().is_duplicate(port.node().guid()),
            lid: port.lid().unwrap_or_default(),
            peer_guid,
            peer_number,
        }
    }

    pub(super) fn lid_and_cable(&self) -> (Lid, Guid, u8) {
        (self.lid, self.peer_guid, self.peer_number)
    }
}
