//! Cabling plans, and the fields of a comparison with one.

use std::path::PathBuf;

use ibfabric::{Cabling, Fix, Plan};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::check::findings;
use crate::error::exception;
use crate::list::List;
use crate::record::{Fields, Record};
use crate::rows::Rows;

/// The name and the bytes of each file. A result keeps these, so that its pickle needs no file.
pub(crate) type PlanFiles = Vec<(PathBuf, PyBackedBytes)>;

pub(crate) fn plan(files: &PlanFiles) -> PyResult<Plan> {
    let plans = files.iter().map(|(name, bytes)| Plan::from_bytes(bytes, name));
    plans.collect::<Result<_, _>>().map_err(exception)
}

fn fixes(heading: &'static str, fixes: &[Fix]) -> Rows {
    let fixes = fixes.to_vec();
    Rows::new(heading, fixes.len(), move |sink| sink.take(|row| &fixes[row]))
}

impl Record for &Cabling {
    const CLASS: &'static str = "Cabling";

    fn fields(f: &mut Fields<Self>) {
        f.add("planned", Cabling::planned);
        f.add("matched", Cabling::matched);
        f.object("changes", |it, owner| fixes("Changes", it.changes()).into_table(owner));
        f.object("unchecked", |it, owner| fixes("Not checked", it.unchecked()).into_table(owner));
        f.object("findings", |it, owner| findings(it.findings()).into_table(owner));
        f.add("complete", Cabling::is_complete);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Fix {
    const CLASS: &'static str = "Fix";

    fn fields(f: &mut Fields<Self>) {
        f.add("code", Fix::code);
        f.add("message", |it| it.to_string());
        f.add("ports", |it| List::of(it.ports()));
        f.add("rows", |it| List::of(it.rows().iter().map(String::as_str)));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}
