//! The section `gaps`: what discovery could not read.

use ibmad::wire::DrPath;
use serde::{Deserialize, Serialize};

use super::ids::{Id, Loading, PortRef, Saving};
use super::part::Part;
use super::values::{List, Text, Verbatim};
use crate::Result;
use crate::model::{Cause, Gap, UnknownGap, Unread};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a gap")]
struct Record {
    /// For other readers.
    #[serde(skip_deserializing)]
    message: String,
    node: Text<Id>,
    port: Option<u8>,
    attribute: String,
    cause: String,
    route: Text<DrPath>,
    last_good: Option<PortRef>,
}

/// All that is relied on in a later release's gap.
#[derive(Deserialize)]
#[serde(expecting = "a gap")]
struct Heading {
    attribute: String,
    cause: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'a> {
    Known(Record),
    Unknown(Verbatim<'a>),
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let known = saving.fabric.gaps().iter().map(|gap| Entry::Known(record(saving, gap)));
    // One that came without a record is in the section `incomplete`.
    let unknown = saving.fabric.sections.unknown.gaps.iter();
    let unknown = unknown.filter_map(|gap| Some(Entry::Unknown(Verbatim(gap.record.as_ref()?))));
    Some(List(known.chain(unknown)))
}

fn record(saving: &Saving, gap: &Gap) -> Record {
    let fabric = saving.fabric;
    let (node, port) = gap.what.place(fabric);
    Record {
        message: gap.describe(fabric),
        node: saving.id(node),
        port: port.map(|port| fabric.port(port).number()),
        attribute: gap.what.attribute().into(),
        cause: gap.cause.code(),
        route: Text(gap.route),
        last_good: gap.last_good.map(|port| saving.port(port)),
    }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    for item in section.items()? {
        let Heading { attribute, cause } = item.parse()?;
        if Unread::knows(&attribute) {
            let gap = item.take(|record| known_gap(record, loading))?;
            loading.fabric.gaps.push(gap);
        } else {
            let cause = Cause::from_code(&cause.unwrap_or_default());
            let mut gap = UnknownGap::of_attribute(&attribute, cause);
            gap.record = Some(item.text().into());
            loading.fabric.sections.unknown.gaps.push(gap);
        }
    }
    loading.fabric.gaps.sort_by_key(|gap| gap.what);
    Ok(())
}

fn known_gap(record: Record, loading: &Loading) -> Result<Gap, String> {
    let Record { node, port, attribute, .. } = record;
    let port = loading.port_if_any(port.map(|port| PortRef { node, port }))?;
    let Some(what) = Unread::new(&attribute, loading.node(node)?, port) else {
        return Err(format!("{attribute:?} cannot be a gap at that place"));
    };
    Ok(Gap {
        what,
        last_good: loading.port_if_any(record.last_good)?,
        route: record.route.0,
        cause: Cause::from_code(&record.cause),
    })
}
