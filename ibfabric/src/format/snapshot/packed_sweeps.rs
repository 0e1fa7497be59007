//! The section `packed_sweeps`, which takes the place of `sweeps` where the counters would leave no
//! room for the forwarding tables. It has the same records, a thousand to a packed string.

use serde::ser::{Error, SerializeSeq};
use serde::{Deserialize, Serialize, Serializer};

use super::ids::{Loading, Saving};
use super::packing::Packer;
use super::part::{Items, Part};
use super::sweeps::{PortRecord, port_record, push};
use super::values::Time;
use crate::Result;
use crate::model::{Fabric, Sweep, SweepBuilder};

/// Spelt out, this many readings take up to 150 MiB.
pub(super) const MOST_SPELT_OUT: usize = 200_000;
const RECORDS_PER_STRING: usize = 1000;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a packed sweep")]
struct Record<P> {
    time: Time,
    ports: P,
}

/// Programs read `sweeps`, so a fabric without tables keeps that section, however large.
pub(super) fn is_needed(fabric: &Fabric) -> bool {
    let readings: usize = fabric.sweeps().iter().map(|sweep| sweep.records().count()).sum();
    fabric.has_tables() && readings > MOST_SPELT_OUT
}

pub(super) fn write<'a>(saving: &Saving<'a>) -> Option<impl Serialize> {
    if is_needed(saving.fabric) { Some(Section(saving.fabric.sweeps())) } else { None }
}

pub(super) struct Section<'a>(pub(super) &'a [Sweep]);

impl Serialize for Section<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let packer = Packer::default();
        let record =
            |sweep| Record { time: Time(Sweep::time(sweep)), ports: Strings(sweep, &packer) };
        serializer.collect_seq(self.0.iter().map(record))
    }
}

struct Strings<'a>(&'a Sweep, &'a Packer);

impl Serialize for Strings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(sweep, packer) = self;
        let mut list = serializer.serialize_seq(None)?;
        let mut records = sweep.records().map(|(key, it)| port_record(key, it).without_counts());
        loop {
            let some: Vec<_> = records.by_ref().take(RECORDS_PER_STRING).collect();
            if some.is_empty() {
                return list.end();
            }
            let json = serde_json::to_vec(&some).map_err(S::Error::custom)?;
            list.serialize_element(&packer.pack(&json).map_err(S::Error::custom)?)?;
        }
    }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let packer = Packer::default();
    let sweeps: Vec<Record<Items>> = section.outline()?;
    for Record { time, ports } in sweeps {
        let mut sweep = SweepBuilder::new(time.0, 0);
        for string in section.within("a packed sweep's ports", ports) {
            string.take(|text: String| {
                let json = packer.unpack(&text)?;
                let records: Vec<PortRecord> =
                    serde_json::from_slice(&json).map_err(|cause| format!("unpacked: {cause}"))?;
                records.into_iter().try_for_each(|record| push(&mut sweep, record))
            })?;
        }
        loading.fabric.sections.sweeps.push(sweep.finish());
    }
    loading.fabric.sections.sweeps.sort_by_key(Sweep::time);
    Ok(())
}
