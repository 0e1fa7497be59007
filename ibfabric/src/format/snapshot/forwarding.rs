//! The section `forwarding`: each switch's linear forwarding table.

use ibmad::wire::Lid;
use serde::ser::{Error, SerializeSeq};
use serde::{Deserialize, Serialize, Serializer};

use super::ids::{Id, Loading, Saving};
use super::packing::Packer;
use super::part::Part;
use super::values::Text;
use crate::Result;
use crate::model::{Cause, ForwardingTable, Tables, UnreadLids};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a forwarding table")]
struct Record {
    node: Text<Id>,
    top: u16,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<GapRecord>,
    ports: String,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "some LIDs that were not read")]
struct GapRecord {
    first: u16,
    last: u16,
    unread: String,
}

struct Section<'a>(&'a Saving<'a>, &'a Tables);

pub(super) fn write<'a>(saving: &'a Saving<'a>) -> Option<impl Serialize> {
    Some(Section(saving, saving.fabric.sections.forwarding.as_ref()?))
}

impl Serialize for Section<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(saving, tables) = self;
        let packer = Packer::default();
        let mut list = serializer.serialize_seq(None)?;
        for (&switch, table) in *tables {
            let mut gaps = Vec::new();
            for UnreadLids { first, last, cause } in &table.unread {
                gaps.push(GapRecord { first: first.0, last: last.0, unread: cause.code() });
            }
            let ports = packer.pack(&table.entries).map_err(S::Error::custom)?;
            let record = Record { node: saving.id(switch), top: table.top().0, gaps, ports };
            list.serialize_element(&record)?;
        }
        list.end()
    }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let (packer, mut tables) = (Packer::default(), Tables::new());
    section.each(|record: Record| {
        let node = loading.fabric.node(loading.node(record.node)?);
        if !node.is_switch() {
            return Err(format!("{node} is not a switch"));
        }
        match tables.insert(node.id(), table(record, &packer)?) {
            Some(_) => Err(format!("{node} has an earlier table")),
            None => Ok(()),
        }
    })?;
    loading.fabric.sections.forwarding = Some(tables);
    Ok(())
}

fn table(
    Record { top, gaps, ports, .. }: Record,
    packer: &Packer,
) -> Result<ForwardingTable, String> {
    if Lid(top) > Lid::MAX_UNICAST {
        return Err(format!("the top is {top}, which is above all unicast LIDs"));
    }
    let mut entries = packer.unpack(&ports)?;
    if entries.len() != usize::from(top) + 1 {
        return Err(format!("it has {} entries, for the LIDs from 0 to {top}", entries.len()));
    }

    let mut unread: Vec<UnreadLids> = Vec::new();
    for GapRecord { first, last, unread: cause } in gaps {
        let overlaps = unread.last().is_some_and(|earlier| earlier.last.0 >= first);
        if overlaps || first > last || last > top {
            return Err(format!("the gap from LID {first} to {last} is out of order, or too high"));
        }
        entries[usize::from(first)..=usize::from(last)].fill(ForwardingTable::NO_ROUTE);
        let (first, last) = (Lid(first), Lid(last));
        unread.push(UnreadLids { first, last, cause: Cause::from_code(&cause) });
    }
    Ok(ForwardingTable { entries: entries.into(), unread })
}
