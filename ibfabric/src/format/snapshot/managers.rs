//! The section `managers`: what each subnet manager says of itself.

use ibmad::wire::SmInfo;
use serde::{Deserialize, Serialize};

use super::answer::{read_answer, write_unread};
use super::ids::{Id, Loading, PortRef, Saving};
use super::part::Part;
use super::values::{Hex, List, Text};
use crate::Result;
use crate::model::{Cause, Managers, PortId};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a subnet manager")]
struct Record {
    node: Text<Id>,
    port: u8,
    /// For other readers.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sm_info: Option<Hex<SmInfo>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let managers = saving.fabric.sections.managers.as_ref()?;
    Some(List(managers.iter().map(|(&port, answer)| record(saving, port, answer))))
}

fn record(saving: &Saving, port: PortId, answer: &Result<SmInfo, Cause>) -> Record {
    let PortRef { node, port } = saving.port(port);
    let info = answer.ok();
    let state = info.map(|info| info.state().to_string());
    Record { node, port, state, sm_info: info.map(Hex), unread: write_unread(answer) }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let mut managers = Managers::new();
    section.each(|Record { node, port, sm_info, unread, .. }| {
        // Another program's file may hold the key.
        let info = sm_info.map(|Hex(info)| info.without_key());
        let answer = read_answer("sm_info", info, unread)?;
        managers.insert(loading.port(PortRef { node, port })?, answer);
        Ok(())
    })?;
    loading.fabric.sections.managers = Some(managers);
    Ok(())
}
