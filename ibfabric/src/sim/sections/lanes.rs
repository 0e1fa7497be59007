//! Service levels and lanes. By default each route has SL 0, and each SL the lane of its number.

use ibmad::wire::{Attribute, Mad, PKey, PathRecord, Status};

use crate::model::{Port, RouteKey, SlToVl, Turn};
use crate::sim::Simulator;

const DEFAULT_TABLE: SlToVl = SlToVl([0x01, 0x23, 0x45, 0x67, 0x01, 0x23, 0x45, 0x67]);

/// The reply to a Get of the path between two LIDs.
pub(in crate::sim) fn answer_path(sim: &Simulator, request: &Mad) -> Option<Vec<u8>> {
    let mut path = PathRecord::decode(request.data())?;
    let [source, destination] = [path.slid(), path.dlid()].map(|it| sim.fabric.ports_by_lid(it));
    let (Some(source), 1..) = (source.clone().next(), destination.len()) else {
        return Some(request.reply(Status::NO_RECORDS).bytes().to_vec());
    };
    let route = RouteKey { source: source.id(), lid: path.dlid() };
    let sl = match sim.fabric.sections.path_sls.as_ref().and_then(|sls| sls.get(&route)) {
        Some(&Ok(Some(sl))) => sl,
        Some(Ok(None)) => return Some(request.reply(Status::NO_RECORDS).bytes().to_vec()),
        Some(Err(_)) => return None,
        // To make one up for tables that are real would prove a credit loop that may not be there.
        None if sim.fabric.has_tables() => return None,
        None => sim.defects.path_sls.get(&route.lid).copied().unwrap_or(0),
    };
    path.set_sl(sl).set_pkey(PKey::DEFAULT).set_reversible(true);
    Some(request.reply(Status::OK).with(&path).bytes().to_vec())
}

/// The reply to a request for an SL-to-VL table, which arrives at a port of a switch.
pub(in crate::sim) fn answer_table(arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    let [.., entry, exit] = request.header().modifier().to_be_bytes();
    let (Some(entry), Some(exit)) = (arrival.node().port(entry), arrival.node().port(exit)) else {
        return Some(request.reply(Status::INVALID_VALUE));
    };
    let turn = Turn { entry: entry.id(), exit: exit.id() };
    let table = match arrival.fabric().sections.sl_to_vl.as_ref().and_then(|it| it.get(&turn)) {
        Some(recorded) => recorded.ok()?,
        None => DEFAULT_TABLE,
    };
    Some(request.reply(Status::OK).with(&table))
}
