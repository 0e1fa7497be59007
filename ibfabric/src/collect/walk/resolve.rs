//! The LID that a name or a GUID stands for, from the subnet administrator (SA).

use ibmad::wire::{Lid, NodeDescription, NodeRecord, SaQuery, Status};
use ibmad::{Client, Failure};

use super::Stop;
use crate::collect::ask::get_record_once;
use crate::model::{NameMap, Query};

/// The SA knows only whole descriptions, and its Get fails if several ports match.
pub(super) fn lid_of(client: &mut Client, names: &NameMap, text: &str) -> Result<Lid, Stop> {
    let (query, name) = (Query::from(text), text.trim());
    let mapped: Vec<_> = names.iter().filter(|(_, mapped)| mapped.trim() == name).collect();
    match mapped[..] {
        [] => {}
        [(guid, _)] if !query.is_address() => return ask(client, SaQuery::node_by_guid(guid)),
        _ => return Err(Stop::Doubt("by the name map, it may stand for several nodes")),
    }

    if let Some(lid) = query.lid() {
        return Ok(lid);
    }
    if let Some(guid) = query.guid() {
        return match ask(client, SaQuery::node_by_port_guid(guid)) {
            Err(Stop::Unanswered(Failure::Status(Status::NO_RECORDS))) => {
                ask(client, SaQuery::node_by_guid(guid))
            }
            answer => answer,
        };
    }
    match NodeDescription::new(name.as_bytes()) {
        Some(description) => ask(client, SaQuery::node_by_description(description)),
        None => Err(Stop::Doubt("no description is that long")),
    }
}

fn ask(client: &mut Client, query: SaQuery<NodeRecord>) -> Result<Lid, Stop> {
    Ok(get_record_once(client, query)??.lid())
}
