//! Asking the subnet administrator (SA) about IPoIB's broadcast groups.
//!
//! Each query matches one record at most. A list of all groups would be thousands long on a large
//! fabric, and would burden the subnet manager. A Get is also answered in one packet, and by an SA
//! that keeps its tables from untrusted askers.

use std::collections::BTreeMap;

use ibmad::wire::{Attribute, Gid, McMemberRecord, Method, SaHeader, SaQuery, Status};
use ibmad::{Client, Failure, Request};

use super::reach::PATIENT;
use crate::model::broadcast_gid;
use crate::{Cause, Fabric, Port, Result};

type Answer = Result<Option<McMemberRecord>, Cause>;

/// The groups of the local port's partitions, unless there is no SA to ask.
pub(super) fn read(client: &mut Client, fabric: &Fabric) -> Result<Option<BTreeMap<u16, Answer>>> {
    let local = client.local_port()?;
    if fabric.master().is_none() || !local.is_routed() {
        return Ok(None);
    }
    let mut groups = BTreeMap::new();
    let mut silence = None;
    for partition in local.pkeys.iter().map(|key| key.partition()).filter(|&number| number != 0) {
        let answer = match silence {
            Some(answer) => answer,
            None => ask(client, fabric, SaQuery::default().group(broadcast_gid(partition)))?,
        };
        silence = Some(answer).filter(|answer| *answer == Err(Failure::Timeout.into()));
        groups.insert(partition, answer);
    }
    Ok(Some(groups))
}

/// Whether a port has joined a group.
pub(in crate::collect) fn has_joined(
    client: &mut Client,
    fabric: &Fabric,
    port: Port<'_>,
    group: &McMemberRecord,
) -> Result<Result<bool, Cause>> {
    let gid = Gid::new(fabric.subnet_prefix().unwrap_or_default(), port.guid().unwrap_or_default());
    let answer = ask(client, fabric, SaQuery::default().group(group.mgid()).member(gid))?;
    Ok(answer.map(|record| record.is_some()))
}

fn ask(client: &mut Client, fabric: &Fabric, query: SaQuery<McMemberRecord>) -> Result<Answer> {
    let is_lossy = fabric.sections.probes.iter().flatten().any(|probe| probe.is_lossy());
    for _ in 0..if is_lossy { PATIENT } else { 1 } {
        let request = Request::new(query.mad(Method::GET), client.sa_address()?);
        match client.call(request) {
            Ok(reply) => {
                let record = reply.get(size_of::<SaHeader>()..).and_then(McMemberRecord::decode);
                return Ok(record.map(Some).ok_or(Failure::Garbled.into()));
            }
            Err(ibmad::Error::NotActive(_)) => return Ok(Err(Cause::Changed)),
            Err(error) => match error.failure().ok_or(error)? {
                Failure::Timeout => {}
                Failure::Status(Status::NO_RECORDS) => return Ok(Ok(None)),
                failure => return Ok(Err(failure.into())),
            },
        }
    }
    Ok(Err(Failure::Timeout.into()))
}
