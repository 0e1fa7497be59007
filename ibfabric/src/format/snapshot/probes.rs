//! The section `probes`: tests of single cables. Its records are those of `retries`.

use serde::Serialize;

use super::ids::{Loading, Saving};
use super::part::Part;
use super::retries::{read_list, write_list};
use crate::Result;

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    Some(write_list(saving, saving.fabric.sections.probes.as_ref()?))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    loading.fabric.sections.probes = Some(read_list(section, loading)?);
    Ok(())
}
