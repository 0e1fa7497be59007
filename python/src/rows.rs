//! What is behind an `ibfabric.Table`.

use std::sync::Arc;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use crate::cells::cells;
use crate::record::{Fields, Object, Owner, Record, tuple};
use crate::value::Columns;

/// The rows of one Arrow batch. A column of text holds at most 2 GiB, and a reader that streams
/// needs only one batch in memory.
const BATCH: usize = 1 << 17;

/// Records of one kind. Objects and columns are made only when they are asked for.
#[pyclass(frozen, module = "ibfabric._native")]
#[derive(Clone)]
pub(crate) struct Rows {
    #[pyo3(get)]
    heading: &'static str,
    len: usize,
    fill: Arc<dyn Fn(Sink<'_, '_>) + Send + Sync>,
}

/// Turns the chosen records into objects or columns.
///
/// A record borrows from its fabric, and a closure that owns the fabric cannot return such a
/// borrow. So the closure of [`Rows`] is given a sink to put its records in.
pub(crate) struct Sink<'a, 'py> {
    chosen: Range,
    output: Output<'a, 'py>,
}

enum Output<'a, 'py> {
    Objects { owner: &'a Owner<'py>, objects: &'a mut Option<Object<'py>> },
    Columns(&'a mut Columns),
}

/// The indices in a Python `range`.
#[derive(Clone, Copy)]
struct Range {
    start: isize,
    step: isize,
    len: usize,
}

impl Range {
    fn of(range: &Bound<'_, PyAny>) -> PyResult<Self> {
        let len = range.len()?;
        // With one row or none, the step of a slice may be too large for an `isize`.
        let step = if len > 1 { range.getattr("step")?.extract()? } else { 1 };
        let start = if len > 0 { range.getattr("start")?.extract()? } else { 0 };
        Ok(Self { start, step, len })
    }

    /// The indices of one batch, from the `first` of these on.
    fn batch(self, first: usize) -> Self {
        let start = self.start + first as isize * self.step;
        Self { start, step: self.step, len: BATCH.min(self.len - first) }
    }

    fn indices(self) -> impl Iterator<Item = usize> {
        (0..self.len as isize).map(move |n| (self.start + n * self.step) as usize)
    }
}

impl Sink<'_, '_> {
    /// Takes the records that `get` gives for each index.
    pub(crate) fn take<R: Record>(self, get: impl Fn(usize) -> R) {
        let records: Vec<_> = self.chosen.indices().map(get).collect();
        match self.output {
            Output::Objects { owner, objects } => *objects = Some(tuple(records, owner)),
            Output::Columns(columns) => {
                R::fields(&mut Fields::Table { records: &records, columns })
            }
        }
    }
}

impl Rows {
    pub(crate) fn new(
        heading: &'static str,
        len: usize,
        fill: impl Fn(Sink<'_, '_>) + Send + Sync + 'static,
    ) -> Self {
        Self { heading, len, fill: Arc::new(fill) }
    }

    /// An `ibfabric.Table`.
    pub(crate) fn into_table<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        owner.py().import("ibfabric")?.getattr("Table")?.call1((self, owner))
    }

    fn columns(&self, chosen: Range) -> Columns {
        let mut columns = Vec::new();
        (self.fill)(Sink { chosen, output: Output::Columns(&mut columns) });
        columns
    }

    fn batch(&self, chosen: Range) -> RecordBatch {
        let nullable = self.columns(chosen).into_iter().map(|(name, column)| (name, column, true));
        RecordBatch::try_from_iter_with_nullable(nullable).expect("all have one length")
    }
}

#[pymethods]
impl Rows {
    fn __len__(&self) -> usize {
        self.len
    }

    fn objects<'py>(&self, chosen: &Bound<'py, PyAny>, owner: &Owner<'py>) -> Object<'py> {
        let mut objects = None;
        let output = Output::Objects { owner, objects: &mut objects };
        (self.fill)(Sink { chosen: Range::of(chosen)?, output });
        objects.expect("the sink was used")
    }

    /// A capsule, as the Arrow PyCapsule interface defines it.
    fn stream<'py>(&self, chosen: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyCapsule>> {
        let (py, chosen, rows) = (chosen.py(), Range::of(chosen)?, self.clone());
        let first = py.detach(|| self.batch(chosen.batch(0)));
        let schema = first.schema();
        let rest = (BATCH..chosen.len).step_by(BATCH).map(move |row| rows.batch(chosen.batch(row)));
        let batches = RecordBatchIterator::new([first].into_iter().chain(rest).map(Ok), schema);
        let stream = FFI_ArrowArrayStream::new(Box::new(batches));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }

    /// The values of each column by its name, for use without an Arrow library.
    fn cells<'py>(&self, chosen: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        let (py, chosen) = (chosen.py(), Range::of(chosen)?);
        let by_name = PyDict::new(py);
        for (name, column) in py.detach(|| self.columns(chosen)) {
            by_name.set_item(name, cells(py, &column)?)?;
        }
        Ok(by_name)
    }
}
