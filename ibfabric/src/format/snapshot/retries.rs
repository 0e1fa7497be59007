//! The section `retries`: the cables beyond which discovery lost requests.

use ibmad::wire::DrPath;
use serde::{Deserialize, Serialize};

use super::ids::{Id, Loading, PortRef, Saving};
use super::part::Part;
use super::values::{List, Text};
use crate::Result;
use crate::model::Retries;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object")]
struct Record {
    node: Text<Id>,
    port: u8,
    route: Text<DrPath>,
    answered: u32,
    lost: u32,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    Some(write_list(saving, saving.fabric.retries()))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    loading.fabric.retries = read_list(section, loading)?;
    Ok(())
}

pub(super) fn write_list(saving: &Saving, list: &[Retries]) -> impl Serialize {
    List(list.iter().map(|&Retries { port, route, answered, lost }| {
        let PortRef { node, port } = saving.port(port);
        Record { node, port, route: Text(route), answered, lost }
    }))
}

pub(super) fn read_list(section: Part, loading: &Loading) -> Result<Vec<Retries>> {
    let mut list = Vec::new();
    section.each(|Record { node, port, route: Text(route), answered, lost }| {
        list.push(Retries { port: loading.port(PortRef { node, port })?, route, answered, lost });
        Ok(())
    })?;
    list.sort_by_key(|retries| retries.port);
    Ok(list)
}
