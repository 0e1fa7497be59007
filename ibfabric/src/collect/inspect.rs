//! Asking by directed route whether some ports are still as a discovery found them.
//!
//! A port that is down costs one SMP, a cable to a switch two, and a cable to a host four. Each step
//! asks only where the step before found no change, so nothing is sent through a port that is down.

use std::collections::BTreeSet;

use ibmad::wire::{Capabilities, NodeDescription, NodeInfo, PhysState, PortInfo, SmInfo};
use ibmad::{Client, Failure};

use super::ask::{Get, LiveRoutes, Patience, Planner, get_each};
use super::discover::{may_hide_speeds, with_speeds};
use crate::Result;
use crate::model::{Answers, Cause, Fabric, Port, PortId, Unread};

const SILENCE: Cause = Cause::Failed(Failure::Timeout);

/// Where a fabric is no longer as it was discovered.
#[derive(Default)]
pub(crate) struct Differences {
    pub(crate) ports: BTreeSet<PortId>,
    /// A subnet manager has another state, or has begun or ceased to answer.
    pub(crate) managers: bool,
    /// The local port has changed, or a route leads to another switch. So no route can be trusted.
    pub(crate) routes: bool,
}

impl Differences {
    pub(crate) fn is_empty(&self) -> bool {
        self.ports.is_empty() && !self.managers && !self.routes
    }
}

/// Whether the local port is as it was discovered.
pub(crate) fn is_local_port_unchanged(client: &mut Client, local: Port<'_>) -> Result<bool> {
    let get = Get::new(local, local.number().into());
    let answers = get_port_infos(client, local.fabric(), &Planner::new(local), &[get])?;
    let (Ok(now), Some(then)) = (&answers[&local.id()], local.info()) else { return Ok(false) };
    Ok(is_same(local, now) && now.sm_lid() == then.sm_lid())
}

/// A port that seems to have slowed down is asked again, as it may withhold its extended speeds.
fn get_port_infos(
    client: &mut Client,
    fabric: &Fabric,
    planner: &Planner,
    gets: &[Get<'_>],
) -> Result<Answers<PortId, PortInfo>> {
    let mut answers = get_each::<PortInfo>(client, planner, gets)?;
    let mut again = Vec::new();
    for (&id, answer) in &answers {
        let port = fabric.port(id);
        if answer.is_ok_and(|info| may_hide_speeds(port, &info) && !is_same(port, &info)) {
            again.push(Get::new(port, with_speeds(port)));
        }
    }
    answers.extend(get_each::<PortInfo>(client, planner, &again)?);
    Ok(answers)
}

/// Inspects some ports with their cables, and each subnet manager. What is known to be silent
/// costs a timeout, and so is asked only with `tries_silent`.
pub(crate) fn inspect(
    client: &mut Client,
    local: Port<'_>,
    mut ports: BTreeSet<PortId>,
    tries_silent: bool,
) -> Result<Differences> {
    let fabric = local.fabric();
    ports.extend(fabric.managers().into_iter().flatten().map(|manager| manager.port.id()));
    // One that starts again where the last master ran changes nothing else.
    ports.extend(fabric.expected_master().map(Port::id));

    let ports = nearer_ends(fabric, &ports);
    let mut inspection = Inspection::begin(client, local, &ports, tries_silent)?;
    if !inspection.found.routes {
        inspection.inspect(ports)?;
        inspection.ask_managers()?;
    }
    Ok(inspection.found)
}

/// A CA is asked over its cable, so its switch's port stands for it.
fn nearer_ends<'a>(fabric: &'a Fabric, ports: &BTreeSet<PortId>) -> Vec<Port<'a>> {
    let mut ends = BTreeSet::new();
    for &id in ports {
        let port = fabric.port(id);
        let forwards = port.node().is_switch() || fabric.local_port() == Some(port);
        ends.extend(if forwards { Some(id) } else { port.peer().map(Port::id) });
    }
    ends.into_iter().map(|id| fabric.port(id)).collect()
}

struct Inspection<'a, 'f> {
    client: &'a mut Client,
    fabric: &'f Fabric,
    planner: Planner,
    tries_silent: bool,
    found: Differences,
}

impl<'a, 'f> Inspection<'a, 'f> {
    /// Finds routes to the ports' switches, and sees that those are still there.
    fn begin(
        client: &'a mut Client,
        local: Port<'f>,
        ports: &[Port<'f>],
        tries_silent: bool,
    ) -> Result<Self> {
        let fabric = local.fabric();
        let mut switches: Vec<_> = ports.iter().map(|port| port.end_port()).collect();
        switches.dedup();
        let routes = LiveRoutes::find(client, local, &switches, Patience::Usual)?;
        let mut found =
            Differences { ports: routes.failed_exits().collect(), ..Default::default() };

        // One question each, as a switch that hangs would cost a timeout for each of its ports.
        let gets: Vec<_> = switches.iter().map(|&switch| Get::new(switch, 0)).collect();
        for (id, answer) in get_each::<NodeInfo>(client, &routes.planner, &gets)? {
            let node = fabric.port(id).node();
            match answer {
                Ok(info) => found.routes |= info.node_guid() != node.guid(),
                Err(_) => found.ports.extend(node.ports().map(Port::id).chain([id])),
            }
        }
        Ok(Self { client, fabric, planner: routes.planner, tries_silent, found })
    }

    fn inspect(&mut self, mut ports: Vec<Port<'f>>) -> Result<()> {
        self.compare_port_infos(&mut ports)?;
        let (mut ends, mut cabled): (Vec<_>, _) = ports.iter().partition(|port| port.number() == 0);
        self.compare_neighbors(&mut cabled)?;

        let mut hosts: Vec<_> = cabled.into_iter().filter_map(Port::peer).collect();
        hosts.retain(|end| !end.node().is_switch());
        self.compare_port_infos(&mut hosts)?;
        ends.extend(hosts);
        self.compare_descriptions(&ends)
    }

    fn drop_changed(&self, ports: &mut Vec<Port<'_>>) {
        ports.retain(|port| port.with_peer().all(|end| !self.found.ports.contains(&end.id())));
    }

    /// Leaves the ports that have not changed.
    fn compare_port_infos(&mut self, ports: &mut Vec<Port<'f>>) -> Result<()> {
        self.drop_changed(ports);
        let mut gets = Vec::new();
        for &port in ports.iter() {
            let get = Get::new(port, port.number().into());
            if port.info().is_some() {
                gets.push(get);
            } else if self.may_try(Unread::Port(port.id())) {
                gets.push(get.once());
            }
        }
        for (id, answer) in get_port_infos(self.client, self.fabric, &self.planner, &gets)? {
            let port = self.fabric.port(id);
            let is_unchanged = match answer {
                Ok(info) => is_same(port, &info),
                Err(_) => port.info().is_none(),
            };
            if !is_unchanged {
                self.found.ports.insert(id);
            }
        }
        self.drop_changed(ports);
        Ok(())
    }

    /// Leaves the ports whose cables have not changed.
    fn compare_neighbors(&mut self, ports: &mut Vec<Port<'f>>) -> Result<()> {
        let mut gets = Vec::new();
        for &port in ports.iter() {
            if port.peer().is_some() {
                gets.push(Get::beyond(port, 0));
            } else if port.has_link() && self.may_try(Unread::Neighbor(port.id())) {
                gets.push(Get::beyond(port, 0).once());
            }
        }
        for (id, answer) in get_each::<NodeInfo>(self.client, &self.planner, &gets)? {
            let is_unchanged = match (self.fabric.port(id).peer(), answer) {
                (Some(peer), Ok(info)) => {
                    let is_peer = info.node_guid() == peer.node().guid()
                        && info.local_port() == peer.number();
                    // Other routes may pass through this cable too.
                    self.found.routes |= !is_peer && peer.node().is_switch();
                    is_peer
                }
                (None, Err(_)) => true,
                _ => false,
            };
            if !is_unchanged {
                self.found.ports.insert(id);
            }
        }
        self.drop_changed(ports);
        Ok(())
    }

    /// A host gets its name some time after its link has come up.
    fn compare_descriptions(&mut self, ends: &[Port<'f>]) -> Result<()> {
        let mut gets = Vec::new();
        for &end in ends {
            if end.node().description().is_some() {
                gets.push(Get::new(end, 0));
            } else if self.may_try(Unread::Description(end.node().id())) {
                gets.push(Get::new(end, 0).once());
            }
        }
        for (id, answer) in get_each::<NodeDescription>(self.client, &self.planner, &gets)? {
            if answer.is_ok_and(|now| self.fabric.port(id).node().description() != Some(now.text()))
            {
                self.found.ports.insert(id);
            }
        }
        Ok(())
    }

    fn ask_managers(&mut self) -> Result<()> {
        let fabric = self.fabric;
        let Some(managers) = &fabric.sections.managers else { return Ok(()) };
        let mut ports = Vec::from_iter(managers.keys().map(|&id| fabric.port(id)));
        // One that has ended is known by its port, without a wait.
        self.drop_changed(&mut ports);

        let mut gets = Vec::new();
        for port in ports {
            if managers[&port.id()].is_ok() {
                gets.push(Get::new(port, 0));
            } else if self.tries_silent {
                gets.push(Get::new(port, 0).once());
            }
        }
        for (id, answer) in get_each::<SmInfo>(self.client, &self.planner, &gets)? {
            let [then, now] = [managers[&id], answer].map(|it| it.ok().map(|info| info.state()));
            self.found.managers |= then != now;
        }
        Ok(())
    }

    /// Whether to ask again for something that discovery could not read. A device that answered
    /// with nonsense would seem to have changed each time.
    fn may_try(&self, what: Unread) -> bool {
        let gaps = self.fabric.gaps();
        let gap = gaps.binary_search_by_key(&what, |gap| gap.what);
        self.tries_silent && gap.is_ok_and(|index| gaps[index].cause == SILENCE)
    }
}

/// Whether a port's PortInfo says what it did of its link and its addresses.
fn is_same(port: Port<'_>, now: &PortInfo) -> bool {
    let Some(then) = port.info() else { return false };
    if port.end_port() == port {
        let addresses = |info: &PortInfo| {
            (info.lid(), info.lmc(), info.capabilities().contains(Capabilities::IS_SM))
        };
        if addresses(then) != addresses(now) {
            return false;
        }
    }
    // The state of a switch's port 0 may mean nothing.
    if port.number() == 0 {
        return true;
    }
    // A port without link flickers between the other physical states.
    let has = port.capabilities().unwrap_or(Capabilities::empty());
    let link = |info: &PortInfo| {
        let is_up = info.phys_state() == PhysState::LinkUp;
        is_up.then(|| (info.state(), info.width(), info.speed(has)))
    };
    link(then) == link(now)
}
