//! The sections `managers`, `pkeys` and `groups`: what a survey adds to a discovery.
//! One that is absent was not collected.

use std::collections::BTreeMap;

use ibmad::wire::{McMemberRecord, PKey, SmInfo};
use serde::{Deserialize, Serialize};

use super::part::Part;
use super::places::{Id, Loading, Place, Saving};
use super::values::{Hex, List, Text};
use crate::{Cause, Result};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a subnet manager")]
struct ManagerRecord {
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

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a P_Key table")]
struct TableRecord {
    node: Text<Id>,
    port: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    keys: Option<Vec<u16>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a broadcast group")]
struct GroupRecord {
    partition: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    mc_member_record: Option<Hex<McMemberRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

/// A value, or the cause that stands in its place.
fn unless<T>(
    unread: Option<String>,
    value: Option<T>,
    name: &str,
) -> Result<Result<T, Cause>, String> {
    match unread {
        Some(code) => Ok(Err(Cause::from_code(&code))),
        None => value.map(Ok).ok_or_else(|| format!("expected \"{name}\" or \"unread\"")),
    }
}

pub(super) fn write_managers(saving: &Saving) -> Option<impl Serialize> {
    let managers = saving.fabric.sections.managers.as_ref()?;
    Some(List(move || {
        managers.iter().map(move |(&port, info)| {
            let Place { node, port } = saving.place(port);
            let (state, unread) =
                (info.ok().map(|it| it.state().to_string()), info.err().map(Cause::code));
            ManagerRecord { node, port, state, sm_info: info.ok().map(Hex), unread }
        })
    }))
}

pub(super) fn read_managers(section: Part, loading: &mut Loading) -> Result<()> {
    let managers = section.map(|ManagerRecord { node, port, sm_info, unread, .. }| {
        let info = unless(unread, sm_info.map(|it| it.0.without_key()), "sm_info")?;
        Ok((loading.port(Place { node, port })?, info))
    })?;
    loading.fabric.sections.managers = Some(BTreeMap::from_iter(managers));
    Ok(())
}

pub(super) fn write_pkeys(saving: &Saving) -> Option<impl Serialize> {
    let tables = saving.fabric.sections.pkeys.as_ref()?;
    Some(List(move || {
        tables.iter().map(move |(&port, table)| {
            let Place { node, port } = saving.place(port);
            let keys = table.as_ref().ok().map(|keys| keys.iter().map(|key| key.0).collect());
            TableRecord { node, port, keys, unread: table.as_ref().err().map(|it| it.code()) }
        })
    }))
}

pub(super) fn read_pkeys(section: Part, loading: &mut Loading) -> Result<()> {
    let tables = section.map(|TableRecord { node, port, keys, unread }| {
        let keys = keys.map(|keys| keys.into_iter().map(PKey).collect());
        Ok((loading.port(Place { node, port })?, unless(unread, keys, "keys")?))
    })?;
    loading.fabric.sections.pkeys = Some(BTreeMap::from_iter(tables));
    Ok(())
}

pub(super) fn write_groups(saving: &Saving) -> Option<impl Serialize> {
    let groups = saving.fabric.sections.groups.as_ref()?;
    Some(List(move || {
        groups.iter().map(|(&partition, group)| GroupRecord {
            partition,
            mc_member_record: group.ok().flatten().map(Hex),
            unread: group.err().map(Cause::code),
        })
    }))
}

pub(super) fn read_groups(section: Part, loading: &mut Loading) -> Result<()> {
    let groups = section.map(|GroupRecord { partition, mc_member_record, unread }| {
        let group = Some(mc_member_record.map(|it| it.0));
        Ok((partition, unless(unread, group, "mc_member_record")?))
    })?;
    loading.fabric.sections.groups = Some(BTreeMap::from_iter(groups));
    Ok(())
}
