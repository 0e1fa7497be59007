//! Which ports can be asked, and at which LID.

use std::ops::Range;

use ibmad::umad::LocalPort;
use ibmad::wire::Lid;

use crate::model::{Fabric, NoReading, Node, Paths, Port, PortId};
use crate::{Error, Result};

pub(super) struct Plan<'a> {
    pub(super) fabric: &'a Fabric,
    /// The scanner's own port, which need not be the one that the fabric was seen from.
    /// `None` if it is not routed.
    pub(super) local: Option<Port<'a>>,
    /// In the fabric's order.
    pub(super) ports: Vec<PortId>,
    pub(super) agents: Vec<Agent>,
}

/// What answers at one LID: a switch, or one port of another node.
pub(super) struct Agent {
    pub(super) end: PortId,
    /// Or why it is not to be asked.
    pub(super) lid: Result<Lid, NoReading>,
    /// Its part of the plan's ports.
    pub(super) ports: Range<usize>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(fabric: &'a Fabric, local: &LocalPort, ports: Vec<PortId>) -> Result<Self> {
        let local = if local.is_routed() { Some(find_local(fabric, local)?) } else { None };
        let routed = local.map(Routed::new);

        let mut agents: Vec<Agent> = Vec::new();
        for (index, &port) in ports.iter().enumerate() {
            let end = fabric.port(port).end_port();
            if let Some(agent) = agents.last_mut()
                && agent.end == end.id()
            {
                agent.ports.end += 1;
                continue;
            }
            let lid = match &routed {
                Some(routed) => routed.lid_of(end),
                None => Err(NoReading::NotRouted),
            };
            agents.push(Agent { end: end.id(), lid, ports: index..index + 1 });
        }
        Ok(Self { fabric, local, ports, agents })
    }

    pub(super) fn port(&self, index: usize) -> Port<'a> {
        self.fabric.port(self.ports[index])
    }

    /// The end port of an agent, by its index.
    pub(super) fn end(&self, agent: usize) -> Port<'a> {
        self.fabric.port(self.agents[agent].end)
    }
}

/// Another subnet has the same LIDs, and would answer for them.
fn find_local<'a>(fabric: &'a Fabric, local: &LocalPort) -> Result<Port<'a>> {
    let guid = local.gid.guid();
    // If several ports have the GUID, the one that the fabric was seen from is the likeliest.
    if let Some(port) = fabric.local_port()
        && port.guid() == Some(guid)
    {
        return Ok(port);
    }
    for port in fabric.nodes_by_guid(guid).flat_map(Node::end_ports) {
        if port.guid() == Some(guid) {
            return Ok(port);
        }
    }
    Err(Error::Invalid(format!(
        "{local} ({guid}) is not in this fabric, so its LIDs may be those of another subnet. \
         Discover again, or choose another port."
    )))
}

/// What a packet with a LID can reach. Sending one anywhere else raises error counters.
struct Routed {
    /// Over Active links.
    paths: Paths,
    /// For each LID, how many ports have it.
    owners: Vec<u8>,
}

impl Routed {
    fn new(local: Port<'_>) -> Self {
        let mut owners = vec![0u8; 1 << 16];
        for end in local.fabric().end_ports() {
            // The planes of one port share its LID by design.
            if end.is_extra_plane() {
                continue;
            }
            let Some(lids) = end.lids() else { continue };
            for lid in lids.map(usize::from) {
                owners[lid] = owners[lid].saturating_add(1);
            }
        }
        let cost = |exit: Port<'_>| if carries_data(exit) { Some(1) } else { None };
        Self { paths: Paths::cheapest(local, cost), owners }
    }

    fn lid_of(&self, end: Port<'_>) -> Result<Lid, NoReading> {
        let lid = end.lid().unwrap_or_default();
        if !lid.is_unicast() {
            Err(NoReading::NoLid)
        } else if self.owners[usize::from(lid.0)] > 1 {
            Err(NoReading::SharedLid)
        } else if !self.reaches(end) {
            Err(NoReading::NotActive)
        } else {
            Ok(lid)
        }
    }

    fn reaches(&self, end: Port<'_>) -> bool {
        // It is the local port or a switch that is reached, or else it is cabled to one.
        if self.paths.can_leave_by(end) {
            return true;
        }
        carries_data(end) && end.peer().is_some_and(|peer| self.paths.can_leave_by(peer))
    }
}

fn carries_data(port: Port<'_>) -> bool {
    port.may_be_active() && port.peer().is_some_and(Port::may_be_active)
}
