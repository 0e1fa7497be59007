//! The section `sl_to_vl`: some of the switches' SL-to-VL tables.

use serde::{Deserialize, Serialize};

use super::answer::{read_answer, write_unread};
use super::ids::{Id, Loading, PortRef, Saving};
use super::part::Part;
use super::values::{Hex, List, Text};
use crate::Result;
use crate::model::{SlToVl, SlToVlTables, Turn};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an SL-to-VL table")]
struct Record {
    node: Text<Id>,
    in_port: u8,
    out_port: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<Hex<SlToVl>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let tables = saving.fabric.sections.sl_to_vl.as_ref()?;
    Some(List(tables.iter().map(|(turn, answer)| {
        let [entry, exit] = [turn.entry, turn.exit].map(|port| saving.port(port));
        let (table, unread) = (answer.ok().map(Hex), write_unread(answer));
        Record { node: exit.node, in_port: entry.port, out_port: exit.port, table, unread }
    })))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let mut tables = SlToVlTables::new();
    section.each(|Record { node, in_port, out_port, table, unread }| {
        let entry = loading.port(PortRef { node, port: in_port })?;
        let exit = loading.port(PortRef { node, port: out_port })?;
        tables.insert(Turn { entry, exit }, read_answer("table", table.map(|it| it.0), unread)?);
        Ok(())
    })?;
    loading.fabric.sections.sl_to_vl = Some(tables);
    Ok(())
}
