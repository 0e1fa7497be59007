//! Asking each subnet manager for its state.

use std::collections::BTreeMap;

use ibmad::Client;
use ibmad::wire::{Capabilities, SmInfo};

use super::reach::Reach;
use crate::{Cause, Fabric, Node, Port, PortId, Result};

/// A multiple of the client's attempts. A process answers, which may be busy with a sweep, and to
/// take it for dead would be a grave false alarm.
const BUSY: u8 = 3;

pub(super) fn read(
    client: &mut Client,
    fabric: &Fabric,
    reach: &Reach,
) -> Result<BTreeMap<PortId, Result<SmInfo, Cause>>> {
    let says_so =
        |port: Port| port.capabilities().is_some_and(|it| it.contains(Capabilities::IS_SM));
    // The port that the local one names as its master is asked too, whatever it says of itself.
    let named = fabric.local_port().and_then(Port::info).map(|info| info.sm_lid());
    let is_named = |port: Port| port.lids().is_some() && port.lid() == named;
    let ports = fabric.nodes().flat_map(Node::end_ports);

    let (mut managers, mut asked, mut requests) = (BTreeMap::new(), Vec::new(), Vec::new());
    for port in ports.filter(|&port| says_so(port) || is_named(port)) {
        let Some(way) = reach.to(port) else { continue };
        let factor = if says_so(port) && !way.is_shaky { BUSY } else { 1 };
        requests.push(way.request::<SmInfo>(0, client.attempts().saturating_mul(factor)));
        asked.push(port);
    }
    client.for_each(&requests, |index, outcome| {
        let info = outcome.attribute().map(SmInfo::without_key).map_err(Cause::from);
        if info.is_ok() || says_so(asked[index]) {
            managers.insert(asked[index].id(), info);
        }
    })?;
    Ok(managers)
}
