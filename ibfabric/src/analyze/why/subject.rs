//! What a climb is about: a port, and the peer that it should reach.

use crate::analyze::Shape;
use crate::analyze::shape::Planes;
use crate::model::{Cause, Fabric, Node, Port, PortId, Route};

/// What was collected about one port of the host.
pub(crate) struct Subject {
    pub(crate) port: PortId,
    /// The port that the user named as its peer.
    pub(crate) peer: Option<PortId>,
    /// To the peer or to a stand-in for one, and back.
    pub(crate) routes: Option<[Route; 2]>,
    /// For each partition of the port that has a broadcast group, whether it has joined. No file
    /// records that.
    pub(crate) joined: Option<Vec<(u16, Result<bool, Cause>)>>,
}

impl Subject {
    /// The ports of the cables that its traffic can cross: the [routes'](Self::route_ports), and
    /// those of the other shortest paths, in ascending order.
    pub(crate) fn path_ports(&self, shape: &Shape<'_>) -> Vec<PortId> {
        let mut ports = self.route_ports(shape.fabric, &shape.planes);
        if let Some([there, _]) = &self.routes {
            let ends = [[there.from], [there.to]].map(|end| end.map(|id| shape.fabric.port(id)));
            ports.extend(shape.ports_between(ends.iter().map(|end| &end[..])));
        }
        ports.sort();
        ports.dedup();
        ports
    }

    /// Both ends of the port's own cable and of each on its routes, each once, in all planes.
    pub(super) fn route_ports<'a>(&self, fabric: &'a Fabric, planes: &Planes<'a>) -> Vec<PortId> {
        let mut ports = Vec::new();
        if let Some(link) = fabric.port(self.port).link() {
            ports.extend(link.ends().map(Port::id));
        }
        if let Some([there, back]) = &self.routes {
            ports.extend(there.ports(fabric));
            ports.extend(back.ports(fabric));
        }
        for id in ports.clone() {
            ports.extend(planes.all(fabric.port(id)).into_iter().map(Port::id));
        }
        ports.sort();
        ports.dedup();
        ports
    }
}

/// A stand-in for a peer that was not named: a working port that this one may talk to. The local
/// port comes first, then other hosts, then the subnet manager.
pub(crate) fn partner<'a>(fabric: &'a Fabric, port: Port<'a>) -> Option<Port<'a>> {
    if let Some(local) = fabric.local_port()
        && is_fit_partner(port, local)
    {
        return Some(local);
    }
    for other in fabric.cas().flat_map(Node::end_ports) {
        if is_fit_partner(port, other) {
            return Some(other);
        }
    }
    let master = fabric.master()?;
    if master == port { None } else { Some(master) }
}

/// A stand-in with a fault of its own would have the host blamed for it.
fn is_fit_partner(port: Port<'_>, other: Port<'_>) -> bool {
    if !other.node().is_host()
        || other.is_extra_plane()
        || !other.is_active()
        || !has_own_lid(other)
    {
        return false;
    }
    if other.node().machine() == port.node().machine() {
        return false;
    }
    match usable_partitions(port, other) {
        Some(partitions) => !partitions.is_empty(),
        // A table that was not read is no reason to pass a host over.
        None => true,
    }
}

fn has_own_lid(port: Port<'_>) -> bool {
    let Some(lid) = port.lid() else { return false };
    // The planes of one port are one owner.
    port.fabric().ports_by_lid(lid).all(|owner| owner.first_plane() == port.first_plane())
}

/// The partitions in which two ports can talk, if both tables were read.
pub(super) fn usable_partitions(a: Port<'_>, b: Port<'_>) -> Option<Vec<u16>> {
    if a.pkeys().is_none() || b.pkeys().is_none() {
        return None;
    }
    let of_b = b.memberships();
    let mut usable = Vec::new();
    for (number, a_is_full) in a.memberships() {
        // Two limited members cannot talk.
        if let Some(&b_is_full) = of_b.get(&number)
            && (a_is_full || b_is_full)
        {
            usable.push(number);
        }
    }
    Some(usable)
}
