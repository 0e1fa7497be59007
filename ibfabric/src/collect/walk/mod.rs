//! Finding a few ports without a discovery, by following the switches' forwarding tables to them.
//!
//! A walk asks each question once. At the first silence or surprise it gives up, and leaves the job
//! to a discovery, which knows what to do about losses, gaps and duplicates.
//!
//! | File | Job |
//! |---|---|
//! | `resolve` | The LID that a name or a GUID stands for |
//! | `steps` | Going from port to port, and reading them |

mod resolve;
mod steps;

use ibmad::wire::{Capabilities, Lid, PhysState, PortInfo, SmInfo, SmState};
use ibmad::{Client, Failure};

use crate::model::{Fabric, Managers, NameMap, Port, PortId, Query};
use crate::{Error, Result};
use steps::Walk;

/// Why a walk ended early.
enum Stop {
    Unanswered(Failure),
    /// A switch has no entry for the LID.
    NoRoute,
    /// What it met is for a discovery to sort out.
    Doubt(&'static str),
    Fatal(Error),
}

/// The part of the fabric with the ports that [`Fabric::find_counted_ports`] gives, and their peers.
pub(crate) fn to_ports(
    client: &mut Client,
    names: &NameMap,
    query: &str,
    number: Option<u8>,
) -> Result<Option<Fabric>> {
    walk(client, |walk| {
        let lid = resolve::lid_of(walk.client, names, query)?;
        let end = walk.follow(walk.local, lid)?.end;
        walk.describe(end)?;
        if number.is_none() {
            require_only_port(walk, end, query)?;
        }

        let end = walk.fabric.port(end);
        let target = end.id();
        let ports: Vec<_> = match number.map(|number| end.node().port(number)) {
            None => end.node().ports().filter(|it| it.end_port() == end).map(Port::id).collect(),
            Some(Some(port)) if port.end_port() == end => vec![port.id()],
            Some(Some(_)) => return Err(Stop::Doubt("that port has a LID of its own")),
            // It needs no discovery to say that there is no such port.
            Some(None) => Vec::new(),
        };
        for &port in &ports {
            walk.describe_cable(port)?;
        }
        confirm_lids(walk, &ports, target)
    })
}

/// The part of the fabric with the route from one port to another.
pub(crate) fn along_route(
    client: &mut Client,
    names: &NameMap,
    from: &str,
    to: &str,
) -> Result<Option<Fabric>> {
    walk(client, |walk| {
        let source_lid = resolve::lid_of(walk.client, names, from)?;
        let destination_lid = resolve::lid_of(walk.client, names, to)?;
        let source = walk.follow(walk.local, source_lid)?.end;
        let route = walk.follow(source, destination_lid)?;
        for (end, query) in [(source, from), (route.end, to)] {
            require_only_port(walk, end, query)?;
            walk.describe(end)?;
        }
        for &exit in &route.exits {
            walk.describe_cable(exit)?;
        }
        confirm_lids(walk, &route.exits, source)
    })
}

/// The part of the fabric with the master that the local port names, if it answers as the master.
pub(crate) fn to_master(client: &mut Client) -> Result<Option<Fabric>> {
    walk(client, |walk| {
        let lid = walk.read_port(walk.local)?.sm_lid();
        let end = reach_master(walk, lid)?;
        walk.describe(end)?;
        if !walk.read_port(end)?.capabilities().contains(Capabilities::IS_SM) {
            return Err(Stop::Doubt("no subnet manager runs at the master's LID"));
        }
        let info: SmInfo = walk.get(end, 0)?;
        if info.state() != SmState::Master {
            return Err(Stop::Doubt("the subnet manager at the master's LID is not the master"));
        }
        walk.fabric.sections.managers = Some(Managers::from([(end, Ok(info.without_key()))]));
        Ok(())
    })
}

/// Every host sends to the master's LID, so its route is not first tried cable by cable.
fn reach_master(walk: &mut Walk<'_>, lid: Lid) -> Result<PortId, Stop> {
    if walk.may_go_by_lid() && lid.is_unicast() && !walk.has_lid(walk.local, lid) {
        match walk.jump(lid) {
            Err(Stop::Unanswered(_) | Stop::Doubt(_)) => {}
            arrived => return arrived,
        }
    }
    Ok(walk.follow(walk.local, lid)?.end)
}

/// Sees that the LID at the far end of each cable leads there, as counters are read by LID. That
/// of `reached` has been followed already.
fn confirm_lids(walk: &mut Walk<'_>, near_ends: &[PortId], reached: PortId) -> Result<(), Stop> {
    let mut confirmed = vec![walk.local, reached];
    for &near in near_ends {
        let Some(far) = walk.fabric.port(near).peer().filter(|far| far.is_active()) else {
            continue; // Nothing is sent to it.
        };
        let (end, guid) = (far.end_port().id(), far.guid());
        let lid = walk.read_port(end)?.lid();
        if confirmed.contains(&end) || !lid.is_unicast() {
            continue;
        }
        if walk.port_guid_at(lid)? != guid {
            return Err(Stop::Doubt("a port's LID leads to another port"));
        }
        confirmed.push(end);
    }
    Ok(())
}

/// Fails if a query may also stand for another port of an adapter, to which no route was walked.
fn require_only_port(walk: &mut Walk<'_>, end: PortId, query: &str) -> Result<(), Stop> {
    let (port, query) = (walk.fabric.port(end), Query::from(query));
    let node = port.node();
    if node.is_switch() {
        return Ok(());
    }
    let names_node = query.lid().is_none() && query.guid().is_none_or(|guid| guid == node.guid());
    let (own, ports) = (port.number(), node.num_ports());
    let lid = walk.read_port(end)?.lid();
    for number in (1..=ports).filter(|&number| number != own) {
        let other: PortInfo = walk.get(end, number.into())?;
        // The planes of one port share its LID.
        if other.phys_state() == PhysState::LinkUp && (names_node || other.lid() == lid) {
            return Err(Stop::Doubt("it stands for several ports of an adapter"));
        }
    }
    Ok(())
}

/// `None` if it takes a discovery.
fn walk(
    client: &mut Client,
    steps: impl FnOnce(&mut Walk<'_>) -> Result<(), Stop>,
) -> Result<Option<Fabric>> {
    let walked = Walk::start(client).and_then(|mut walk| {
        steps(&mut walk)?;
        Ok(walk.into_fabric())
    });
    match walked {
        Ok(fabric) => return Ok(Some(fabric)),
        Err(Stop::Unanswered(failure)) => tracing::debug!("discovering, as a walk met: {failure}"),
        Err(Stop::NoRoute) => tracing::debug!("discovering, as a switch has no route to the LID"),
        Err(Stop::Doubt(reason)) => tracing::debug!("discovering, as {reason}"),
        // The local port has lost its LID since the walk began.
        Err(Stop::Fatal(Error::Mad(ibmad::Error::NotActive(_)))) => {}
        Err(Stop::Fatal(error)) => return Err(error),
    }
    Ok(None)
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Unanswered(failure)
    }
}
