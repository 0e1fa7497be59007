//! IPoIB's broadcast groups. By default, there is one at 10 Gb/s, which each host joins if it can.

use ibmad::wire::{Attribute, Gid, Lid, Mad, McMemberRecord, Mtu, PKey, SaRate};

use super::partitions;
use crate::model::{LINK_LOCAL, Port, broadcast_gid};
use crate::sim::Simulator;
use crate::sim::sa::only_record;

/// Bits of a component mask, which say what a query selects by.
const BY_GROUP: u64 = 1 << 0;
const BY_MEMBER: u64 = 1 << 1;
const FULL_MEMBER: u8 = 1;

/// The reply to a GetTable.
pub(in crate::sim) fn answer_table(sim: &Simulator, request: &Mad) -> Option<Vec<u8>> {
    Some(request.table_reply(&selected(sim, request)?))
}

/// The reply to a Get, which must select exactly one record.
pub(in crate::sim) fn answer_one(sim: &Simulator, request: &Mad) -> Option<Vec<u8>> {
    Some(only_record(request, &selected(sim, request)?))
}

fn selected(sim: &Simulator, request: &Mad) -> Option<Vec<McMemberRecord>> {
    let groups = match sim.fabric.sections.groups {
        Some(_) => sim.fabric.broadcast_groups()?,
        None => vec![default_group()],
    };
    let wanted = McMemberRecord::decode(request.data())?;
    let mask = request.component_mask();

    let mut records = Vec::new();
    for mut group in groups {
        if mask & BY_GROUP != 0 && group.mgid() != wanted.mgid() {
            continue;
        }
        if mask & BY_MEMBER != 0 {
            if !has_joined(sim, wanted.port_gid(), &group) {
                continue;
            }
            // A member's record is the group's, with the member filled in.
            group.set_port_gid(wanted.port_gid()).set_join_state(FULL_MEMBER);
        }
        records.push(group);
    }
    Some(records)
}

fn has_joined(sim: &Simulator, gid: Gid, group: &McMemberRecord) -> bool {
    for node in sim.fabric.nodes_by_guid(gid.guid()) {
        for port in node.end_ports() {
            if port.guid() == Some(gid.guid())
                && can_join(port, group)
                && !sim.defects.without_ipoib.contains(&port.id())
            {
                return true;
            }
        }
    }
    false
}

fn can_join(port: Port<'_>, group: &McMemberRecord) -> bool {
    let keys = partitions::table(port).unwrap_or_default();
    let is_in_partition = keys.iter().any(|key| key.partition() == group.pkey().partition());
    port.node().is_host() && port.is_active() && is_in_partition && port.unfit_for(group).is_none()
}

fn default_group() -> McMemberRecord {
    const RATE_10_GBPS: SaRate = SaRate(3);
    *McMemberRecord::default()
        .set_mgid(broadcast_gid(PKey::DEFAULT.partition(), LINK_LOCAL))
        .set_qkey(0x0b1b)
        .set_mlid(Lid(0xc000))
        .set_mtu(Mtu::B2048)
        .set_pkey(PKey::DEFAULT)
        .set_rate(RATE_10_GBPS)
        .set_scope(LINK_LOCAL)
}
