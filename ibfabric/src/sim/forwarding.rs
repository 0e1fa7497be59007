//! The switches' forwarding tables, in which each LID goes by a shortest route.

use ibmad::wire::{Attribute, ForwardingBlock, Lid, Mad, Status};

use super::Simulator;
use crate::model::{Fabric, Paths, Port};

const LIDS_PER_BLOCK: usize = 64;
const NO_ROUTE: u8 = 0xff;

/// The reply to a request for one block, which arrives at a port of a switch.
pub(super) fn answer(sim: &Simulator, arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    let block = request.header().modifier();
    if block > ForwardingBlock::modifier(Lid::MAX_UNICAST) {
        return Some(request.reply(Status::INVALID_VALUE));
    }
    let first_lid = block as u16 * LIDS_PER_BLOCK as u16;
    let paths = Paths::from_port(arrival.end_port());

    let mut exits = [NO_ROUTE; LIDS_PER_BLOCK];
    for (offset, exit) in (0..).zip(&mut exits) {
        let lid = Lid(first_lid + offset);
        if let Some(&misroute) = sim.defects.misroutes.get(&(arrival.node().id(), lid)) {
            *exit = misroute;
        } else if let Some(shortest) = shortest_exit(&sim.fabric, &paths, lid) {
            *exit = shortest;
        }
    }
    Some(request.reply(Status::OK).with(&ForwardingBlock::decode(&exits)?))
}

/// The number of the port by which the paths' start sends to a LID.
fn shortest_exit(fabric: &Fabric, paths: &Paths, lid: Lid) -> Option<u8> {
    let owner = fabric.ports_by_lid(lid).next()?;
    match paths.to_port(owner)?.first() {
        Some(exit) => Some(exit.number()),
        // It is the switch's own LID.
        None => Some(0),
    }
}
