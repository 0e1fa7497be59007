//! Which ports can be asked, and at which LID.

use std::ops::Range;

use ibmad::engine::Lane;
use ibmad::umad::LocalPort;

use crate::model::Paths;
use crate::{Error, Fabric, Lid, NoReading, Node, Port, PortId, PortState, Result};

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
    pub(super) lid: Result<Lid, NoReading>,
    /// Its part of the plan's ports.
    pub(super) ports: Range<u32>,
}

pub(super) fn lane(port: Port<'_>) -> Lane {
    Lane(port.node().id().index() as u64)
}

impl<'a> Plan<'a> {
    pub(super) fn new(fabric: &'a Fabric, local: &LocalPort, ports: Vec<PortId>) -> Result<Self> {
        let local = local.is_routed().then(|| find_local(fabric, local)).transpose()?;
        let routed = local.map(|local| Routed::new(fabric, local));
        let end = |&port: &PortId| fabric.port(port).end_port();
        let mut next = 0;
        let agent = |ports: &[PortId]| {
            let (end, first) = (end(&ports[0]), next);
            next += ports.len() as u32;
            let lid = routed.as_ref().ok_or(NoReading::NotRouted).and_then(|it| it.lid_of(end));
            Agent { end: end.id(), lid, ports: first..next }
        };
        let agents = ports.chunk_by(|a, b| end(a) == end(b)).map(agent).collect();
        Ok(Self { fabric, local, ports, agents })
    }

    pub(super) fn port(&self, index: u32) -> Port<'a> {
        self.fabric.port(self.ports[index as usize])
    }
}

/// Another subnet has the same LIDs, and would answer for them.
fn find_local<'a>(fabric: &'a Fabric, local: &LocalPort) -> Result<Port<'a>> {
    let guid = local.gid.guid();
    let others = fabric.nodes_by_guid(guid).flat_map(Node::end_ports);
    let found = fabric.local_port().into_iter().chain(others).find(|it| it.guid() == Some(guid));
    found.ok_or_else(|| {
        Error::Invalid(format!(
            "{local} ({guid}) is not in this fabric, so its LIDs may be those of another subnet. \
             Discover again, or choose another port."
        ))
    })
}

/// What a packet with a LID can reach. Sending one anywhere else raises error counters.
struct Routed {
    /// Over Active links.
    paths: Paths,
    /// For each LID, how many ports have it.
    owners: Vec<u8>,
}

/// A topology file records no states.
fn carries(exit: Port<'_>) -> bool {
    let is_active = |port: Port| port.state().is_none_or(|state| state == PortState::Active);
    is_active(exit) && exit.peer().is_some_and(is_active)
}

impl Routed {
    fn new(fabric: &Fabric, local: Port<'_>) -> Self {
        let mut owners = vec![0u8; 1 << 16];
        let ends = fabric.nodes().flat_map(Node::end_ports).filter(|end| !end.is_extra_plane());
        for lid in ends.filter_map(Port::lids).flatten() {
            owners[usize::from(lid)] = owners[usize::from(lid)].saturating_add(1);
        }
        Self { paths: Paths::over(local, carries), owners }
    }

    fn lid_of(&self, end: Port<'_>) -> Result<Lid, NoReading> {
        let lid = end.lid().filter(|lid| lid.is_unicast()).ok_or(NoReading::NoLid)?;
        let forwards = |port| self.paths.can_leave_by(port);
        if self.owners[usize::from(lid.0)] > 1 {
            Err(NoReading::SharedLid)
        } else if forwards(end) || (carries(end) && end.peer().is_some_and(forwards)) {
            Ok(lid)
        } else {
            Err(NoReading::NotActive)
        }
    }
}
