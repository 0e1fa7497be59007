//! The section `path_sls`: the service level of some routes.

use ibmad::wire::Lid;
use serde::{Deserialize, Serialize};

use super::answer::{read_answer, write_unread};
use super::ids::{Id, Loading, PortRef, Saving};
use super::part::Part;
use super::values::{List, Text};
use crate::Result;
use crate::model::{PathSls, RouteKey};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a route's service level")]
struct Record {
    node: Text<Id>,
    port: u8,
    lid: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    sl: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let sls = saving.fabric.sections.path_sls.as_ref()?;
    Some(List(sls.iter().map(|(route, answer)| {
        let PortRef { node, port } = saving.port(route.source);
        Record {
            node,
            port,
            lid: route.lid.0,
            sl: answer.unwrap_or(None),
            unread: write_unread(answer),
        }
    })))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let mut sls = PathSls::new();
    section.each(|Record { node, port, lid, sl, unread }| {
        if sl.is_some_and(|sl| sl > 15) {
            return Err("a service level is at most 15".into());
        }
        let route = RouteKey { source: loading.port(PortRef { node, port })?, lid: Lid(lid) };
        // A record with neither field is an answer too: there is no such path.
        sls.insert(route, read_answer("sl", Some(sl), unread)?);
        Ok(())
    })?;
    loading.fabric.sections.path_sls = Some(sls);
    Ok(())
}
