//! The chip's own number for each port, by which its registers go.
//!
//! A register can also be asked for by InfiniBand's number. But firmware that ignored that would
//! give another port's data without an error, so a switch is asked for its map, as mlxlink does.

use std::collections::BTreeMap;

use ibmad::wire::vendor::PortMapping;

use super::agents::Agents;
use super::turns;
use crate::Result;
use crate::collect::Sender;
use crate::model::{Facts, Node, NodeId, Port, PortId, Unavailable};

/// How many local ports of a switch are tried before looking whether all that is wanted was found.
const BATCH: u8 = 8;

/// A switch whose map is being read.
#[derive(Default)]
struct Search {
    /// The ports that are still to be found, by their numbers in InfiniBand.
    missing: BTreeMap<u16, PortId>,
    /// Why a part of the map could not be read.
    failure: Option<Unavailable>,
}

pub(super) fn find<'a>(
    sender: &mut Sender,
    agents: &mut Agents<'_>,
    ports: impl Iterator<Item = Port<'a>>,
) -> Result<Facts<PortId, u8>> {
    let mut found = Facts::new();
    let mut searches: BTreeMap<NodeId, Search> = BTreeMap::new();
    for port in ports {
        if port.node().is_switch() {
            let search = searches.entry(port.node().id()).or_default();
            search.missing.insert(port.number().into(), port.id());
        } else if port.number() == 1 {
            found.insert(port.id(), Ok(1));
        } else {
            // mlxlink asks an adapter for no other port, so it is not known what that would give.
            found.insert(port.id(), Err(Unavailable::Unsupported));
        }
    }

    for first in (1..=u8::MAX).step_by(BATCH.into()) {
        let mut gets = Vec::new();
        for (&switch, search) in &searches {
            if !search.missing.is_empty() {
                let last = last_local_port(agents.fabric.node(switch));
                let batch = first..=last.min(first.saturating_add(BATCH - 1));
                gets.extend(batch.map(|local_port| (switch, PortMapping::request(local_port))));
            }
        }
        let replies = turns::ask(sender, agents, "port numbers read", &gets)?;
        for ((switch, _), reply) in gets.iter().zip(replies) {
            let search = searches.get_mut(switch).expect("it was asked for its search");
            match reply {
                // If several local ports name one port, the first counts.
                Ok(mapping) => {
                    if let Some(port) = search.missing.remove(&mapping.ib_port()) {
                        found.insert(port, Ok(mapping.local_port()));
                    }
                }
                // That is also how a switch says that it does not use a local port.
                Err(Unavailable::Unsupported) => {}
                Err(why) => search.failure = Some(why),
            }
        }
    }

    for Search { missing, failure } in searches.into_values() {
        let why = failure.unwrap_or(Unavailable::Unsupported);
        found.extend(missing.into_values().map(|port| (port, Err(why))));
    }
    Ok(found)
}

/// A port that can be split has two local ports. A Quantum has 82 for its 40, and a Quantum-2 130
/// for its 64.
fn last_local_port(switch: Node<'_>) -> u8 {
    switch.num_ports().saturating_add(1).saturating_mul(2)
}
