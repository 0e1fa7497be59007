//! The sections `gaps`, `retries` and `probes`: what was not read, and where requests were lost.

use serde::{Deserialize, Serialize};

use super::part::Part;
use super::places::{Id, Loading, Place, Saving};
use super::values::{List, Text};
use crate::{Cause, DrPath, Gap, Result, Retries, Unread};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a gap")]
struct GapRecord {
    /// For other readers.
    #[serde(skip_deserializing)]
    message: String,
    node: Text<Id>,
    port: Option<u8>,
    attribute: String,
    cause: String,
    route: Text<DrPath>,
    last_good: Option<Place>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object")]
struct RetriesRecord {
    node: Text<Id>,
    port: u8,
    route: Text<DrPath>,
    answered: u32,
    lost: u32,
}

pub(super) fn write(saving: &Saving) -> impl Serialize {
    let fabric = saving.fabric;
    let record = move |gap: &Gap| {
        let (node, port) = gap.what.place(fabric);
        GapRecord {
            message: gap.describe(fabric),
            node: saving.id(node),
            port: port.map(|port| fabric.port(port).number()),
            attribute: gap.what.attribute().into(),
            cause: gap.cause.code(),
            route: Text(gap.route),
            last_good: gap.last_good.map(|port| saving.place(port)),
        }
    };
    List(move || fabric.gaps().iter().map(record))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    loading.fabric.gaps = section.map(|record: GapRecord| {
        let GapRecord { node, port, attribute, .. } = record;
        let port = loading.port_if_any(port.map(|port| Place { node, port }))?;
        let what = Unread::new(&attribute, loading.node(node)?, port);
        Ok(Gap {
            what: what.ok_or_else(|| format!("{attribute:?} cannot be a gap at that place"))?,
            last_good: loading.port_if_any(record.last_good)?,
            route: record.route.0,
            cause: Cause::from_code(&record.cause),
        })
    })?;
    loading.fabric.gaps.sort_by_key(|gap| gap.what);
    Ok(())
}

pub(super) fn write_retries(saving: &Saving, retries: &[Retries]) -> impl Serialize {
    let record = move |&Retries { port, route, answered, lost }| {
        let Place { node, port } = saving.place(port);
        RetriesRecord { node, port, route: Text(route), answered, lost }
    };
    List(move || retries.iter().map(record))
}

pub(super) fn read_retries(section: Part, loading: &mut Loading) -> Result<()> {
    loading.fabric.retries = retries(section, loading)?;
    Ok(())
}

pub(super) fn read_probes(section: Part, loading: &mut Loading) -> Result<()> {
    loading.fabric.sections.probes = Some(retries(section, loading)?);
    Ok(())
}

fn retries(section: Part, loading: &Loading) -> Result<Vec<Retries>> {
    let mut retries = section.map(|RetriesRecord { node, port, route, answered, lost }| {
        Ok(Retries { port: loading.port(Place { node, port })?, route: route.0, answered, lost })
    })?;
    retries.sort_by_key(|retries| retries.port);
    Ok(retries)
}
