//! Each link's forward error correction, from PortInfoExtended.

use std::collections::{BTreeMap, BTreeSet};

use ibmad::wire::{Capabilities, PortInfoExtended};
use ibmad::{Client, Failure};

use crate::Result;
use crate::collect::Planner;
use crate::collect::ask::{Get, get_each};
use crate::model::{Cause, Fabric, Facts, Fec, NoReading, NodeId, Port, PortId, Unavailable};

pub(super) fn read(
    client: &mut Client,
    fabric: &Fabric,
    ports: &[PortId],
) -> Result<Facts<PortId, Fec>> {
    let mut facts = Facts::new();
    let mut by_node: BTreeMap<NodeId, Vec<Port>> = BTreeMap::new();
    for cable in BTreeSet::from_iter(ports.iter().map(|&port| fabric.port(port).first_end().id())) {
        // Both ends have the same mode.
        if let Some(end) = fabric.port(cable).with_peer().find(|&end| has_attribute(end)) {
            by_node.entry(end.node().id()).or_default().push(end);
        } else {
            facts.insert(cable, Err(Unavailable::Unsupported));
        }
    }

    // Each node is asked for one port at first, so that a silent one costs one wait.
    let planner = Planner::for_fabric(fabric);
    let firsts = Vec::from_iter(by_node.values().map(|ports| get(ports[0])));
    let mut answers = get_each::<PortInfoExtended>(client, &planner, &firsts)?;
    let mut others = Vec::new();
    for ports in by_node.values() {
        let first = answers[&ports[0].id()];
        if first == Err(Failure::Timeout.into()) {
            answers.extend(ports.iter().map(|port| (port.id(), first)));
        } else {
            others.extend(ports[1..].iter().copied().map(get));
        }
    }
    answers.extend(get_each::<PortInfoExtended>(client, &planner, &others)?);
    facts.extend(answers.into_iter().map(|(port, answer)| (port, mode(answer))));
    Ok(facts)
}

fn get(port: Port<'_>) -> Get<'_> {
    Get::new(port, port.number().into())
}

fn has_attribute(port: Port<'_>) -> bool {
    port.capabilities().is_some_and(|has| has.contains(Capabilities::PORT_INFO_EXTENDED))
}

fn mode(answer: Result<PortInfoExtended, Cause>) -> Result<Fec, Unavailable> {
    match answer {
        Ok(info) if info.has_fec_mode() => Ok(Fec(info.fec_mode())),
        Ok(_) | Err(Cause::Failed(Failure::Status(_))) => Err(Unavailable::Unsupported),
        Err(Cause::Failed(failure)) => Err(Unavailable::Unread(NoReading::Failed(failure))),
        // No directed route is long enough.
        Err(_) => Err(Unavailable::Unread(NoReading::Failed(Failure::Unsendable))),
    }
}
