//! The section `incomplete`: what an earlier file said was missing, where that was no gap's record.

use serde::Serialize;

use super::ids::{Loading, Saving};
use super::part::Part;
use crate::Result;
use crate::model::{Printable, UnknownGap};

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let mut messages = Vec::new();
    for gap in &saving.fabric.sections.unknown.gaps {
        if gap.record.is_none() {
            messages.push(&gap.message);
        }
    }
    if messages.is_empty() { None } else { Some(messages) }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    section.each(|message: String| {
        let message = Printable(&message).to_string();
        loading.fabric.sections.unknown.gaps.push(UnknownGap { message, record: None });
        Ok(())
    })
}
