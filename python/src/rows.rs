//! What is behind an `ibfabric.Table`.

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use crate::cells::cells;
use crate::record::{Fields, Object, Owner, Record, tuple};
use crate::value::Columns;

/// Records of one kind. Objects and columns are made only when they are asked for.
#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Rows {
    #[pyo3(get)]
    heading: &'static str,
    len: usize,
    fill: Box<dyn Fn(Sink<'_, '_>) + Send + Sync>,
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
        Self { heading, len, fill: Box::new(fill) }
    }

    /// An `ibfabric.Table`.
    pub(crate) fn into_table<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        owner.py().import("ibfabric")?.getattr("Table")?.call1((self, owner))
    }

    fn columns(&self, py: Python<'_>, chosen: Range) -> Columns {
        let mut columns = Vec::new();
        py.detach(|| (self.fill)(Sink { chosen, output: Output::Columns(&mut columns) }));
        columns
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
        let py = chosen.py();
        let columns = self.columns(py, Range::of(chosen)?);
        let nullable = columns.into_iter().map(|(name, column)| (name, column, true));
        let batch =
            RecordBatch::try_from_iter_with_nullable(nullable).expect("all have one length");
        let schema = batch.schema();
        let batches = RecordBatchIterator::new([Ok(batch)], schema);
        let stream = FFI_ArrowArrayStream::new(Box::new(batches));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }

    /// The values of each column by its name, for use without an Arrow library.
    fn cells<'py>(&self, chosen: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        let py = chosen.py();
        let by_name = PyDict::new(py);
        for (name, column) in self.columns(py, Range::of(chosen)?) {
            by_name.set_item(name, cells(py, &column)?)?;
        }
        Ok(by_name)
    }
}
