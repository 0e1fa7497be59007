//! Going from port to port, and reading them.

use std::time::SystemTime;

use ibmad::umad::LocalPort;
use ibmad::wire::{
    DrPath, ForwardingBlock, Guid, Lid, NodeInfo, PhysState, PortInfo, PortState, SmpAttribute,
    Speed,
};
use ibmad::{Client, Failure};

use super::Stop;
use crate::Error;
use crate::collect::ask::{Planner, Target, get_once};
use crate::collect::discover::{
    DiscoverOptions, is_other_subnet, is_possible, is_possible_of_local_node, may_be_fdr10,
    may_hide_speeds, origin_of, with_speeds,
};
use crate::model::{Fabric, Node, NodeId, PortId};

const TOO_FAR: Stop = Stop::Doubt("the route is more than 63 hops long");

pub(super) struct Walk<'a> {
    pub(super) client: &'a mut Client,
    /// The nodes and cables that were passed. Only what was [described](Self::describe) is whole.
    pub(super) fabric: Fabric,
    pub(super) local: PortId,
    local_port: LocalPort,
    began: SystemTime,
    planner: Planner,
    /// A node to which no cable is known, and the LID at which it is asked.
    jumped_to: Option<(NodeId, Lid)>,
    described: Vec<PortId>,
    other_subnets: Vec<String>,
}

/// Where the tables led.
pub(super) struct Arrival {
    /// The port by which each hop left.
    pub(super) exits: Vec<PortId>,
    pub(super) end: PortId,
}

impl<'a> Walk<'a> {
    pub(super) fn start(client: &'a mut Client) -> Result<Self, Stop> {
        let began = client.time();
        let local_port = client.local_port().map_err(Error::from)?;
        if !local_port.is_routed() {
            return Err(Stop::Doubt("the local port is not routed"));
        }
        let info = get_once(client, DrPath::LOCAL.into(), 0)??;
        if !is_possible_of_local_node(&info) {
            return Err(Stop::Doubt("the local node's answer is impossible"));
        }
        let mut fabric = Fabric::empty();
        let arrival = add_node(&mut fabric, info)?;
        let local = fabric.port(arrival).end_port();
        let (planner, local) = (Planner::new(local), local.id());

        let mut walk = Self {
            client,
            fabric,
            local,
            local_port,
            began,
            planner,
            jumped_to: None,
            described: Vec::new(),
            other_subnets: Vec::new(),
        };
        // Each report names these.
        walk.describe(local)?;
        walk.find_other_subnets()?;
        Ok(walk)
    }

    pub(super) fn into_fabric(self) -> Fabric {
        let Self { client, mut fabric, local, local_port, began, other_subnets, .. } = self;
        // To whatever judges or saves it, no node but the local one is sure to be there.
        let options = DiscoverOptions::default().max_hops(0);
        fabric.origin = origin_of(client, &local_port, local, began, &options);
        fabric.origin.other_subnets = other_subnets;
        fabric.is_walked = true;
        fabric.finish()
    }

    /// Goes from an end port to the one with a LID, as a packet would.
    pub(super) fn follow(&mut self, from: PortId, lid: Lid) -> Result<Arrival, Stop> {
        if !lid.is_unicast() {
            return Err(Stop::Doubt("that is not the LID of a port"));
        }
        let (mut at, mut exits) = (from, Vec::new());
        let end = loop {
            let exit = if self.fabric.port(at).node().is_switch() {
                self.look_up(at, lid)?
            } else if exits.is_empty() && !self.has_lid(at, lid) {
                at
            } else {
                break at; // A CA forwards nothing.
            };
            if self.fabric.port(exit).number() == 0 {
                break exit;
            }
            if exits.contains(&exit) {
                return Err(Stop::Doubt("the route is a loop"));
            }
            if self.read_port(exit)?.state() != PortState::Active {
                return Err(Stop::Doubt("the route leaves by a port that is not Active"));
            }
            at = self.cross(exit)?;
            exits.push(exit);
        };
        self.read_port(end)?;
        if !self.has_lid(end, lid) {
            return Err(Stop::Doubt("the route ends at a port with another LID"));
        }
        Ok(Arrival { exits, end })
    }

    /// Adds the node at a LID, and not the route to it. The walk can go no further.
    pub(super) fn jump(&mut self, lid: Lid) -> Result<PortId, Stop> {
        let info: NodeInfo = get_once(self.client, lid.into(), 0)??;
        // Asked by LID, ibsim's switches give port 0 as the one that they were reached at.
        if !is_possible_of_local_node(&info) || self.node_with(&info).is_some() {
            return Err(Stop::Doubt("the answer at that LID is not another node's"));
        }
        let arrival = add_node(&mut self.fabric, info)?;
        let end = self.fabric.port(arrival).end_port();
        self.jumped_to = Some((end.node().id(), lid));
        Ok(end.id())
    }

    /// SMPs that go by LID may not work on XDR, and a port's own key is known only by its route.
    pub(super) fn may_go_by_lid(&self) -> bool {
        let local = self.fabric.port(self.local).info();
        local.is_some_and(|info| info.speed(info.capabilities()) != Speed::Xdr)
            && !self.client.has_m_key_per_port()
    }

    /// Whose a LID is, to what the local port sends there.
    pub(super) fn port_guid_at(&mut self, lid: Lid) -> Result<Option<Guid>, Stop> {
        if self.may_go_by_lid() {
            return Ok(Some(get_once::<NodeInfo>(self.client, lid.into(), 0)??.port_guid()));
        }
        let end = self.follow(self.local, lid)?.end;
        Ok(self.fabric.port(end).guid())
    }

    /// Two subnets may have the same prefix, and their managers the same LID. Only the route to
    /// another port of this host then shows that it is not in this one.
    fn find_other_subnets(&mut self) -> Result<(), Stop> {
        for other in self.client.other_ports().to_vec() {
            if !other.is_routed() {
                continue;
            }
            let is_elsewhere = is_other_subnet(&other, &self.local_port)
                || match self.follow(self.local, other.lid) {
                    Ok(arrival) => self.fabric.port(arrival.end).guid() != Some(other.gid.guid()),
                    Err(Stop::NoRoute | Stop::Unanswered(Failure::Status(_))) => true,
                    Err(Stop::Unanswered(_) | Stop::Doubt(_)) => false,
                    Err(fatal) => return Err(fatal),
                };
            if is_elsewhere {
                self.other_subnets.push(other.to_string());
            }
        }
        Ok(())
    }

    /// Whether an end port that has been read has a LID.
    pub(super) fn has_lid(&self, end: PortId, lid: Lid) -> bool {
        let Some(info) = self.fabric.port(end).info() else { return false };
        let first = u32::from(info.lid().0);
        (first..first + (1 << info.lmc())).contains(&lid.0.into())
    }

    /// The port to which the switch of a port sends a LID.
    fn look_up(&mut self, port: PortId, lid: Lid) -> Result<PortId, Stop> {
        let block: ForwardingBlock = self.get(port, ForwardingBlock::modifier(lid))?;
        let switch = self.fabric.port(port).node();
        match block.port(lid).and_then(|number| switch.port(number)) {
            Some(exit) => Ok(exit.id()),
            None => Err(Stop::NoRoute),
        }
    }

    /// The port at the other end of a cable. It must have been seen to have link, as a probe
    /// through a port that is down leaves marks.
    fn cross(&mut self, near: PortId) -> Result<PortId, Stop> {
        if let Some(far) = self.fabric.port(near).peer() {
            return Ok(far.id());
        }
        let route = self.planner.route(Target::Beyond(self.fabric.port(near))).ok_or(TOO_FAR)?;
        let info: NodeInfo = get_once(self.client, route.path.into(), 0)??;
        if !is_possible(&info) {
            return Err(Stop::Doubt("a neighbour's answer is impossible"));
        }
        let far = match self.node_with(&info) {
            None => {
                self.planner.add_node(near);
                add_node(&mut self.fabric, info)?
            }
            Some(known) => match known.port(info.local_port()) {
                Some(far) if far.peer().is_none() && known.kind() == info.kind() => far.id(),
                _ => return Err(Stop::Doubt("two nodes seem to have one GUID")),
            },
        };
        self.fabric.connect(near, far);
        if !self.fabric.port(far).node().is_switch() {
            self.fabric.port_mut(far).guid = info.port_guid();
        }
        Ok(far)
    }

    fn node_with(&self, info: &NodeInfo) -> Option<Node<'_>> {
        self.fabric.nodes().find(|node| node.guid() == info.node_guid())
    }

    /// Describes a port and, if it has link, the port at the other end.
    pub(super) fn describe_cable(&mut self, near: PortId) -> Result<(), Stop> {
        self.describe(near)?;
        if self.fabric.port(near).has_link() {
            let far = self.cross(near)?;
            self.describe(far)?;
        }
        Ok(())
    }

    /// Reads all that a discovery would of a port and its node.
    pub(super) fn describe(&mut self, id: PortId) -> Result<(), Stop> {
        if self.described.contains(&id) {
            return Ok(());
        }
        self.described.push(id);
        let port = self.fabric.port(id);
        let (node, end, number) = (port.node().id(), port.end_port().id(), port.number());
        if self.fabric.node(node).description().is_none() {
            self.fabric.node_mut(node).description = Some(self.get(id, 0)?);
            if self.fabric.node(node).is_switch() {
                self.fabric.node_mut(node).switch_info = Some(self.get(id, 0)?);
            }
        }
        self.read_port(end)?;
        let info = self.read_port(id)?;
        if self.fabric.port(id).peer().is_some() && info.phys_state() != PhysState::LinkUp {
            return Err(Stop::Doubt("a port that was reached is down"));
        }

        if may_hide_speeds(self.fabric.port(id), &info) {
            let modifier = with_speeds(self.fabric.port(id));
            if let Some(info) = self.get_optional::<PortInfo>(id, modifier)? {
                self.fabric.port_mut(id).info = Some(info.with_m_key(0));
            }
        }
        if number != 0 && may_be_fdr10(self.fabric.port(id)) {
            self.fabric.port_mut(id).mlnx_info = self.get_optional(id, number.into())?;
        }
        Ok(())
    }

    pub(super) fn read_port(&mut self, id: PortId) -> Result<PortInfo, Stop> {
        let port = self.fabric.port(id);
        if let Some(&info) = port.info() {
            return Ok(info);
        }
        let info = self.get::<PortInfo>(id, port.number().into())?.with_m_key(0);
        self.fabric.port_mut(id).info = Some(info);
        Ok(info)
    }

    /// Asks the node of a port.
    pub(super) fn get<A: SmpAttribute>(&mut self, id: PortId, modifier: u32) -> Result<A, Stop> {
        let port = self.fabric.port(id);
        let target = match self.jumped_to {
            Some((node, lid)) if node == port.node().id() => lid.into(),
            _ => self.planner.route(Target::Port(port)).ok_or(TOO_FAR)?.path.into(),
        };
        Ok(get_once(self.client, target, modifier)??)
    }

    /// The same for what a device may refuse.
    fn get_optional<A: SmpAttribute>(
        &mut self,
        id: PortId,
        modifier: u32,
    ) -> Result<Option<A>, Stop> {
        match self.get(id, modifier) {
            Err(Stop::Unanswered(Failure::Status(_))) => Ok(None),
            answer => answer.map(Some),
        }
    }
}

/// Adds the node that gave a possible answer. Returns the port at which the request arrived.
fn add_node(fabric: &mut Fabric, info: NodeInfo) -> Result<PortId, Stop> {
    fabric.add_answering_node(info).map_err(|_| Stop::Doubt("the fabric is over the limits"))
}
