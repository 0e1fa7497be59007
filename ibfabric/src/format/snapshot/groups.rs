//! The section `groups`: IPoIB's broadcast group of each partition.

use ibmad::wire::McMemberRecord;
use serde::{Deserialize, Serialize};

use super::answer::{read_answer, write_unread};
use super::ids::{Loading, Saving};
use super::part::Part;
use super::values::{Hex, List};
use crate::Result;
use crate::model::Groups;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a broadcast group")]
struct Record {
    partition: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    mc_member_record: Option<Hex<McMemberRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let groups = saving.fabric.sections.groups.as_ref()?;
    Some(List(groups.iter().map(|(&partition, answer)| Record {
        partition,
        mc_member_record: answer.unwrap_or(None).map(Hex),
        unread: write_unread(answer),
    })))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let mut groups = Groups::new();
    section.each(|Record { partition, mc_member_record, unread }| {
        // A record with neither field is an answer too: the partition has no group.
        let group = mc_member_record.map(|Hex(group)| group);
        groups.insert(partition, read_answer("mc_member_record", Some(group), unread)?);
        Ok(())
    })?;
    loading.fabric.sections.groups = Some(groups);
    Ok(())
}
