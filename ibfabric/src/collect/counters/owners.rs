//! Confirming by directed route that ports still have their LIDs.

use ibmad::Client;
use ibmad::wire::{NodeInfo, PortInfo};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::Result;
use crate::collect::ask::{Get, LiveRoutes, Patience, get_each};
use crate::model::{NoReading, Port, PortId};

/// These ports have just answered at their LIDs, so silence is most likely loss.
const PATIENCE: Patience = Patience::Expected;

/// Those of the end ports that could not be confirmed, and why.
pub(super) fn confirm(
    client: &mut Client,
    plan: &Plan<'_>,
    ends: impl IntoIterator<Item = PortId>,
) -> Result<FxHashMap<PortId, NoReading>> {
    let fabric = plan.fabric;
    let mut ends: Vec<_> = ends.into_iter().map(|id| fabric.port(id)).collect();
    if ends.is_empty() {
        return Ok(FxHashMap::default());
    }
    ends.sort_unstable_by_key(|end| end.id());
    let Some(local) = plan.local else {
        return Ok(ends.iter().map(|end| (end.id(), NoReading::Unconfirmed)).collect());
    };
    let routes = LiveRoutes::find(client, local, &ends, PATIENCE)?;
    let mut denied = FxHashMap::default();

    // First, that each route still leads to the same port.
    let gets: Vec<_> = ends.iter().map(|&end| Get::new(end, 0).patience(PATIENCE)).collect();
    let mut still_there = Vec::new();
    for (id, answer) in get_each::<NodeInfo>(client, &routes.planner, &gets)? {
        let end = fabric.port(id);
        let reason = match answer {
            Ok(info) if is_from(&info, end) => {
                still_there.push(Get::new(end, end.number().into()).patience(PATIENCE));
                continue;
            }
            Ok(_) => NoReading::Moved,
            Err(_) if routes.is_unplugged(end) => NoReading::Moved,
            Err(_) => NoReading::Unconfirmed,
        };
        denied.insert(id, reason);
    }

    // Then, that the port still has its LID.
    for (id, answer) in get_each::<PortInfo>(client, &routes.planner, &still_there)? {
        let reason = match answer {
            Ok(info) if Some(info.lid()) == fabric.port(id).lid() => continue,
            Ok(_) => NoReading::Moved,
            Err(_) => NoReading::Unconfirmed,
        };
        denied.insert(id, reason);
    }
    Ok(denied)
}

fn is_from(info: &NodeInfo, end: Port<'_>) -> bool {
    // A request for a switch may come in by any of its ports.
    let is_right_port = end.number() == 0 || info.local_port() == end.number();
    info.node_guid() == end.node().guid() && is_right_port
}
