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
        [(guid, _)] if !query.is_address() => return ask(client, &[SaQuery::node_by_guid(guid)]),
        _ => return Err(Stop::Doubt("by the name map, it may stand for several nodes")),
    }

    if let Some(lid) = query.lid() {
        return Ok(lid);
    }
    if let Some(guid) = query.guid() {
        return ask(client, &[SaQuery::node_by_port_guid(guid), SaQuery::node_by_guid(guid)]);
    }
    // The scripts that name adapters often leave a space at the end.
    let mut queries = Vec::new();
    for spelling in [name.to_owned(), format!("{name} ")] {
        queries.extend(NodeDescription::new(spelling.as_bytes()).map(SaQuery::node_by_description));
    }
    ask(client, &queries)
}

/// The LID in the first record that one of the queries finds.
fn ask(client: &mut Client, queries: &[SaQuery<NodeRecord>]) -> Result<Lid, Stop> {
    for &query in queries {
        match get_record_once(client, query)? {
            Err(Failure::Status(Status::NO_RECORDS)) => {}
            answer => return Ok(answer?.lid()),
        }
    }
    Err(Stop::Doubt("the SA knows no such node"))
}
