//! The section `labels`: the ports' front-panel labels.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::ids::{Loading, PortRef, Saving};
use super::part::Part;
use super::values::List;
use crate::Result;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a port and its label")]
struct LabelRecord<'a> {
    port: PortRef,
    label: Cow<'a, str>,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let labels = saving.fabric.sections.labels.iter();
    if labels.len() == 0 {
        return None;
    }
    let record = |(port, label): (_, &str)| LabelRecord {
        port: saving.port(port),
        label: label.to_owned().into(),
    };
    Some(List(labels.map(record)))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    for item in section.items()? {
        item.take(|record: LabelRecord| {
            let port = loading.port(record.port)?;
            loading.fabric.sections.labels.add(port, record.port.port, &record.label);
            Ok(())
        })?;
    }
    Ok(())
}
