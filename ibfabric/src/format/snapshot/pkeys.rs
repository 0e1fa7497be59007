//! The section `pkeys`: each end port's P_Key table.

use ibmad::wire::PKey;
use serde::{Deserialize, Serialize};

use super::answer::{read_answer, write_unread};
use super::ids::{Id, Loading, PortRef, Saving};
use super::part::Part;
use super::values::{List, Text};
use crate::Result;
use crate::model::{Cause, PKeyTables, PortId};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a P_Key table")]
struct Record {
    node: Text<Id>,
    port: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    keys: Option<Vec<u16>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let tables = saving.fabric.sections.pkeys.as_ref()?;
    Some(List(tables.iter().map(|(&port, answer)| record(saving, port, answer))))
}

fn record(saving: &Saving, port: PortId, answer: &Result<Vec<PKey>, Cause>) -> Record {
    let PortRef { node, port } = saving.port(port);
    let keys = match answer {
        Ok(keys) => Some(keys.iter().map(|key| key.0).collect()),
        Err(_) => None,
    };
    Record { node, port, keys, unread: write_unread(answer) }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let mut tables = PKeyTables::new();
    section.each(|Record { node, port, keys, unread }| {
        let port = loading.port(PortRef { node, port })?;
        let keys = keys.map(|keys| keys.into_iter().map(PKey).collect());
        tables.insert(port, read_answer("keys", keys, unread)?);
        Ok(())
    })?;
    loading.fabric.sections.pkeys = Some(tables);
    Ok(())
}
