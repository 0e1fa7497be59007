//! The layers that concern only the two ends.

use super::{Climber, Layer, Outcome, Step};
use crate::analyze::check::{ASK_THE_SM, PARTITION_ACTION, describe_partitions};
use crate::analyze::wording::{end, list};
use crate::{Code, Fabric, Node, Port, PortState};

/// Pairs the adapters of two hosts in order, as rails are.
pub(crate) fn pairs<'a>(ports: &[Port<'a>], peers: &[Port<'a>]) -> Vec<[Port<'a>; 2]> {
    let pairs = ports.iter().cycle().zip(peers.iter().cycle()).take(ports.len().max(peers.len()));
    pairs.map(|(&port, &peer)| [port, peer]).collect()
}

/// A stand-in for a peer that was not named: a working port that this one may talk to. The local
/// port comes first, then other hosts, then the subnet manager.
pub(crate) fn partner<'a>(fabric: &'a Fabric, port: Port<'a>) -> Option<Port<'a>> {
    let hosts = fabric.local_port().into_iter().chain(fabric.cas().flat_map(Node::end_ports));
    let works = |other: &Port| {
        let is_alone = |owner: Port| owner.first_plane() == other.first_plane();
        other.node().is_host()
            && other.state() == Some(PortState::Active)
            && other.lid().is_some_and(|lid| fabric.ports_by_lid(lid).all(is_alone))
            && other.node().machine() != port.node().machine()
            && shared(port, *other).is_none_or(|shared| !shared.is_empty())
    };
    hosts.filter(works).chain(fabric.master().filter(|&master| master != port)).next()
}

/// The partitions in which two ports can talk, if both tables were read.
fn shared(a: Port<'_>, b: Port<'_>) -> Option<Vec<u16>> {
    a.pkeys().and(b.pkeys())?;
    let others = b.memberships();
    let can_talk =
        |(number, is_full): &(u16, bool)| others.get(number).is_some_and(|it| *it || *is_full);
    Some(a.memberships().into_iter().filter(can_talk).map(|(number, _)| number).collect())
}

pub(super) fn cable(climber: &Climber<'_>) -> Step {
    let fault = climber.fault_at_ends(Layer::Cable, &[Code::Unresponsive, Code::DuplicateGuid]);
    let describe = |port: Port| match port.peer() {
        Some(peer) => format!("{port} is cabled to {peer}"),
        None => format!("{} answers", end(port)),
    };
    fault.unwrap_or_else(|| Step::new(Layer::Cable, Outcome::Ok, climber.about_ends(describe)))
}

pub(super) fn link_state(climber: &Climber<'_>) -> Step {
    let step = |outcome, summary| Step::new(Layer::LinkState, outcome, summary);
    // The state of a switch's port 0 may mean nothing.
    let cables = climber.ends.iter().filter_map(|end| Some([*end, end.peer()?]));
    let idle = cables.flatten().find(|port| port.state() != Some(PortState::Active));
    match idle.map(|port| (port, port.state())) {
        None if climber.ends.iter().all(|end| end.number() == 0) => {
            step(Outcome::Ok, "a switch has no link of its own".into())
        }
        None => step(Outcome::Ok, "Active".into()),
        Some((port, None)) => step(Outcome::Unknown, format!("the state of {port} was not read")),
        Some((port, Some(state))) if climber.findings(&[Code::NoSm]).next().is_some() => {
            step(Outcome::Note, format!("{port} is in {state}: it waits for a subnet manager"))
        }
        Some((port, Some(state))) => {
            step(Outcome::Broken, format!("{port} is in {state}, and carries no data"))
                .action(ASK_THE_SM)
        }
    }
}

pub(super) fn manager(climber: &Climber<'_>) -> Step {
    let layer = Layer::SubnetManager;
    if let Some(fault) = climber.findings(&[Code::NoSm, Code::MultipleMasters]).next() {
        return Step::broken_by(layer, fault, fault.evidence());
    }
    let Some(master) = climber.fabric.master() else {
        return Step::new(layer, Outcome::Unknown, "no master answers, but it may be behind a gap");
    };
    let named = climber.ends.iter().filter_map(|&port| Some((port, port.info()?.sm_lid())));
    let mut misled = named.filter(|(_, lid)| master.lids().is_some_and(|it| !it.contains(&lid.0)));
    let summary = format!("the master is on {}", end(master));
    match misled.next() {
        None => Step::new(layer, Outcome::Ok, summary),
        Some((port, lid)) => {
            let summary = format!("{summary}, but {} looks for it at LID {lid}", end(port));
            Step::new(layer, Outcome::Broken, summary).action(ASK_THE_SM)
        }
    }
}

pub(super) fn lid(climber: &Climber<'_>) -> Step {
    let step = |outcome, summary| Step::new(Layer::Lid, outcome, summary);
    if let Some(fault) = climber.fault_at_ends(Layer::Lid, &[Code::DuplicateLid]) {
        return fault;
    }
    match climber.ends.iter().find(|port| port.lids().is_none()) {
        Some(&port) => {
            step(Outcome::Broken, format!("{} has no LID", end(port))).action(ASK_THE_SM)
        }
        None => step(Outcome::Ok, list(climber.ends.iter().filter_map(|port| port.lid()))),
    }
}

pub(super) fn partition(climber: &Climber<'_>) -> Step {
    let step = |outcome, summary| Step::new(Layer::Partition, outcome, summary);
    if let Some(&port) = climber.ends.iter().find(|port| port.pkeys().is_none()) {
        return step(Outcome::Unknown, format!("{} did not give its P_Key table", end(port)));
    }
    let refusals =
        || climber.note(Layer::Partition, &[Code::Partition], "ports on the route refuse packets");
    let [port, peer] = climber.ends[..] else {
        let fault = climber.fault_at_ends(Layer::Partition, &[Code::Partition]);
        let sound = || step(Outcome::Ok, describe_partitions(climber.ends[0]));
        return fault.or_else(refusals).unwrap_or_else(sound);
    };
    match shared(port, peer).unwrap_or_default() {
        none if none.is_empty() => step(Outcome::Broken, "they share no usable partition".into())
            .evidence(
                [port, peer].map(|it| format!("{} is in {}", end(it), describe_partitions(it))),
            )
            .action(PARTITION_ACTION),
        shared => {
            let numbers = list(shared.iter().map(|number| format!("{number:#06x}")));
            refusals().unwrap_or_else(|| step(Outcome::Ok, format!("they can talk in {numbers}")))
        }
    }
}
