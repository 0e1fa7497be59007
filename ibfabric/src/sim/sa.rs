//! The simulated subnet administrator.

use ibmad::wire::{Attribute, Lid, Mad, McMemberRecord, Method, NodeRecord, PathRecord, Status};

use super::{Simulator, sections};
use crate::model::{Fabric, Port};

/// Bits of a component mask, which say what a query for node records selects by.
const BY_LID: u64 = 1 << 0;
const BY_NODE_GUID: u64 = 1 << 7;
const BY_PORT_GUID: u64 = 1 << 8;
const BY_DESCRIPTION: u64 = 1 << 14;

/// The bytes of the reply to a query that arrives at a port. `None` is silence.
pub(super) fn answer(sim: &Simulator, arrival: Port<'_>, request: &Mad) -> Option<Vec<u8>> {
    // A standby subnet manager runs no administrator.
    if !sections::managers::is_master(sim, arrival) {
        return None;
    }
    match (request.header().method(), request.header().attribute()) {
        // The graph.
        (Method::GET_TABLE, NodeRecord::ID) => {
            Some(request.table_reply(&node_records(&sim.fabric, request)?))
        }
        (Method::GET, NodeRecord::ID) => {
            Some(only_record(request, &node_records(&sim.fabric, request)?))
        }
        // The sections.
        (Method::GET_TABLE, McMemberRecord::ID) => sections::groups::answer_table(sim, request),
        (Method::GET, McMemberRecord::ID) => sections::groups::answer_one(sim, request),
        (Method::GET, PathRecord::ID) => sections::lanes::answer_path(sim, request),
        _ => Some(request.reply(Status::UNSUPPORTED_ATTRIBUTE).bytes().to_vec()),
    }
}

/// The reply to a Get, which must match exactly one record.
pub(super) fn only_record(request: &Mad, records: &[impl Attribute]) -> Vec<u8> {
    let reply = match records {
        [] => request.reply(Status::NO_RECORDS),
        [record] => request.reply(Status::OK).with(record),
        _ => request.reply(Status::TOO_MANY_RECORDS),
    };
    reply.bytes().to_vec()
}

fn node_records(fabric: &Fabric, request: &Mad) -> Option<Vec<NodeRecord>> {
    let wanted = NodeRecord::decode(request.data())?;
    let mask = request.component_mask();
    let mut records = Vec::new();
    for port in fabric.end_ports() {
        let Some(record) = node_record(port) else { continue };
        if mask & BY_LID != 0 && record.lid() != wanted.lid() {
            continue;
        }
        if mask & BY_PORT_GUID != 0 && record.info().port_guid() != wanted.info().port_guid() {
            continue;
        }
        if mask & BY_NODE_GUID != 0 && record.info().node_guid() != wanted.info().node_guid() {
            continue;
        }
        if mask & BY_DESCRIPTION != 0 && record.description().text() != wanted.description().text()
        {
            continue;
        }
        records.push(record);
    }
    Some(records)
}

/// An end port has a record once it has a LID.
fn node_record(port: Port<'_>) -> Option<NodeRecord> {
    let lid = Lid(*port.lids()?.start());
    let mut info = *port.node().info()?;
    info.set_port_guid(port.guid()?).set_local_port(port.number());
    Some(NodeRecord::new(lid, info, port.node().data().description?))
}
