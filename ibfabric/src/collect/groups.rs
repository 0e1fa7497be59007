//! Asking the subnet administrator (SA) about IPoIB's broadcast groups.
//!
//! Each query matches one record at most. A list of all groups would be thousands long on a large
//! fabric, and would burden the subnet manager. A Get is also answered in one packet, and by an SA
//! that keeps its tables from untrusted askers.

use ibmad::wire::{Gid, McMemberRecord, SaQuery};
use ibmad::{Client, Failure};

use super::ask::get_record;
use crate::Result;
use crate::model::{Cause, Fabric, Groups, LINK_LOCAL, Port, broadcast_gid};

/// The groups of the local port's partitions, unless there is no SA to ask.
pub(crate) fn read(client: &mut Client, fabric: &Fabric) -> Result<Option<Groups>> {
    const SILENCE: Cause = Cause::Failed(Failure::Timeout);

    let local = client.local_port()?;
    if fabric.master().is_none() || !local.is_routed() {
        return Ok(None);
    }
    let mut groups = Groups::new();
    let mut is_silent = false;
    for key in &local.pkeys {
        let partition = key.partition();
        if partition == 0 {
            continue; // The entry is not in use.
        }
        // An SA that is silent is waited for once, not for each partition.
        let answer = if is_silent { Err(SILENCE) } else { find_group(client, fabric, partition)? };
        is_silent = answer == Err(SILENCE);
        groups.insert(partition, answer);
    }
    Ok(Some(groups))
}

/// A group's scope is part of its name, and a partition file may give any from 1 to 15.
fn find_group(
    client: &mut Client,
    fabric: &Fabric,
    partition: u16,
) -> Result<Result<Option<McMemberRecord>, Cause>> {
    let other_scopes = (1..=15).filter(|&scope| scope != LINK_LOCAL);
    for scope in [LINK_LOCAL].into_iter().chain(other_scopes) {
        let query = SaQuery::default().group(broadcast_gid(partition, scope));
        let answer = get_record(client, fabric, query)?;
        if answer != Ok(None) {
            return Ok(answer);
        }
    }
    Ok(Ok(None))
}

/// Whether a port has joined a group.
pub(crate) fn has_joined(
    client: &mut Client,
    port: Port<'_>,
    group: &McMemberRecord,
) -> Result<Result<bool, Cause>> {
    let fabric = port.fabric();
    let gid = Gid::new(fabric.subnet_prefix().unwrap_or_default(), port.guid().unwrap_or_default());
    let answer = get_record(client, fabric, SaQuery::default().group(group.mgid()).member(gid))?;
    Ok(answer.map(|record| record.is_some()))
}
