//! Reading the P_Key table of each end port.

use ibmad::Failure;
use ibmad::wire::{PKey, PKeyBlock};

use super::Sender;
use super::ask::{Get, Planner, get_blocks};
use crate::Result;
use crate::model::{Fabric, PKeyTables, Port, Unread};

pub(crate) fn read(sender: &mut Sender, fabric: &Fabric, planner: &Planner) -> Result<PKeyTables> {
    // These have stayed silent through all of discovery's attempts, and are not waited for again.
    let mut tables = PKeyTables::new();
    for gap in fabric.gaps() {
        if let Unread::Port(port) = gap.what
            && gap.cause == Failure::Timeout.into()
            && fabric.port(port).end_port().id() == port
        {
            tables.insert(port, Err(gap.cause));
        }
    }

    let mut gets = Vec::new();
    for port in fabric.end_ports().filter(|port| !tables.contains_key(&port.id())) {
        // A table may have holes, so an empty block is not its end.
        let blocks = table_size(port).div_ceil(PKeyBlock::LEN);
        gets.push(Get::blocks(port, PKeyBlock::modifier(0, 0)..PKeyBlock::modifier(0, blocks)));
    }
    tables.append(&mut get_blocks(sender, planner, "P_Key tables read", &gets, keys_in_use)?);
    Ok(tables)
}

fn table_size(port: Port<'_>) -> u16 {
    match port.node().info() {
        // Every port has room for the default key.
        Some(info) => info.partition_cap().max(1),
        None => 1,
    }
}

/// The table up to its last entry that is in use.
fn keys_in_use(port: Port<'_>, blocks: &[PKeyBlock]) -> Vec<PKey> {
    let mut keys: Vec<_> = blocks.iter().flat_map(PKeyBlock::keys).collect();
    keys.truncate(table_size(port).into());
    while keys.last() == Some(&PKey(0)) {
        keys.pop();
    }
    keys.shrink_to_fit();
    keys
}
