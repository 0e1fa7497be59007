//! The fields of what `check` finds.

use std::path::PathBuf;

use ibfabric::{Finding, Stage};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::detached;
use crate::list::List;
use crate::record::{Fields, Record};
use crate::rows::Rows;

/// What an `ibfabric.Report` keeps, to colour a picture by, and to write its faults and its page from.
#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Report(pub(crate) ibfabric::Report);

#[pymethods]
impl Report {
    fn drain(&self) -> Option<String> {
        self.0.drain()
    }

    fn save_known(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save_known(path))
    }

    fn to_html(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_html())
    }

    fn save_html(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save_html(path))
    }
}

pub(crate) fn findings(findings: &[Finding]) -> Rows {
    let findings = findings.to_vec();
    Rows::new("Findings", findings.len(), move |sink| sink.take(|row| &findings[row]))
}

fn stages(report: &ibfabric::Report) -> Rows {
    let stages = report.stages().to_vec();
    Rows::new("Stages", stages.len(), move |sink| sink.take(|row| &stages[row]))
}

impl Record for &ibfabric::Report {
    const CLASS: &'static str = "Report";

    fn fields(f: &mut Fields<Self>) {
        f.object("findings", |it, owner| findings(it.findings()).into_table(owner));
        f.object("stages", |it, owner| stages(it).into_table(owner));
        f.add("has_faults", |it| it.has_faults());
        f.add("complete", |it| it.is_complete());
        f.object("_native", |it, owner| Report(it.clone()).into_bound_py_any(owner.py()));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Finding {
    const CLASS: &'static str = "Finding";

    fn fields(f: &mut Fields<Self>) {
        f.add("severity", Finding::severity);
        f.add("code", Finding::code);
        f.add("summary", Finding::summary);
        f.add("action", Finding::action);
        f.add("hosts", |it| List::of(it.hosts()));
        f.add("ports", |it| List::of(it.ports()));
        f.add("evidence", |it| List::of(it.evidence()));
        f.add("key", Finding::key);
        f.add("known", |it| it.known().is_some());
        f.add("note", Finding::known);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Stage {
    const CLASS: &'static str = "Stage";

    fn fields(f: &mut Fields<Self>) {
        f.add("code", |it| it.code);
        f.add("name", |it| it.name);
        f.add("status", |it| it.coverage.status());
        f.add("reason", |it| it.coverage.reason());
        f.add("errors", |it| it.errors);
        f.add("warnings", |it| it.warnings);
    }
}
