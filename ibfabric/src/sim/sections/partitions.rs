//! P_Key tables. By default, there is one partition, with all ports as full members.

use ibmad::wire::{Mad, PKey, PKeyBlock, Status};

use crate::model::Port;
use crate::sim::Simulator;

const DEFAULT_TABLE: &[PKey] = &[PKey::DEFAULT];
const KEYS_PER_BLOCK: usize = PKeyBlock::LEN as usize;

pub(in crate::sim) fn answer(arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    // The upper half of the modifier names a switch's port. All have the table of port 0 here.
    let block = request.header().modifier() as u16;
    let first = usize::from(block) * KEYS_PER_BLOCK;
    // Every port has room for one key, whatever its node says.
    let capacity = arrival.node().info()?.partition_cap().max(1);
    if first >= usize::from(capacity) {
        return Some(request.reply(Status::INVALID_VALUE));
    }

    let mut keys = [PKey(0); KEYS_PER_BLOCK];
    for (entry, &key) in keys.iter_mut().zip(table(arrival)?.iter().skip(first)) {
        *entry = key;
    }
    Some(request.reply(Status::OK).with(&PKeyBlock::from(keys)))
}

/// The table of a port's end port, unless it was asked for and could not be read.
pub(in crate::sim) fn table(port: Port<'_>) -> Option<&[PKey]> {
    let Some(tables) = &port.fabric().sections.pkeys else { return Some(DEFAULT_TABLE) };
    match tables.get(&port.end_port().id()) {
        Some(Ok(keys)) => Some(keys),
        Some(Err(_)) => None,
        None => Some(DEFAULT_TABLE),
    }
}

/// The table of the attached port, which its kernel always knows.
pub(in crate::sim) fn local_table(sim: &Simulator) -> &[PKey] {
    table(sim.fabric.port(sim.local)).unwrap_or(DEFAULT_TABLE)
}
