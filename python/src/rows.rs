//! What is behind an `ibfabric.Table`.

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::{Float64Type, Int64Type, TimestampMicrosecondType, UInt64Type};
use arrow_array::{Array, RecordBatch, RecordBatchIterator};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::list::List;
use crate::record::{Fields, Object, Owner, Record, tuple};
use crate::value::{Columns, Value};

/// Turns the chosen records into objects or columns.
pub(crate) struct Sink<'a, 'py> {
    chosen: Slice,
    output: Output<'a, 'py>,
}

enum Output<'a, 'py> {
    Objects(&'a Owner<'py>, &'a mut Option<Object<'py>>),
    Columns(&'a mut Columns),
}

/// The start, the step and the length of a Python `range` within the rows.
type Slice = (isize, isize, isize);

impl Sink<'_, '_> {
    /// Takes the records that `get` gives for each index.
    pub(crate) fn take<R: Record>(self, get: impl Fn(usize) -> R) {
        let (start, step, len) = self.chosen;
        let records: Vec<_> = (0..len).map(|n| get((start + n * step) as usize)).collect();
        match self.output {
            Output::Objects(owner, objects) => *objects = Some(tuple(records, owner)),
            Output::Columns(columns) => {
                R::fields(&mut Fields::Table { records: &records, columns })
            }
        }
    }
}

/// SweepBuilder of one kind. Objects and columns are made only when they are asked for.
#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Rows {
    len: usize,
    fill: Box<dyn Fn(Sink<'_, '_>) + Send + Sync>,
}

impl Rows {
    pub(crate) fn new(len: usize, fill: impl Fn(Sink<'_, '_>) + Send + Sync + 'static) -> Self {
        Self { len, fill: Box::new(fill) }
    }

    /// An `ibfabric.Table` with this heading.
    pub(crate) fn table<'py>(self, what: &str, owner: &Owner<'py>) -> Object<'py> {
        owner.py().import("ibfabric")?.getattr("Table")?.call1((self, owner, what))
    }

    fn columns(&self, chosen: Slice) -> Columns {
        let mut columns = Vec::new();
        (self.fill)(Sink { chosen, output: Output::Columns(&mut columns) });
        columns
    }
}

#[pymethods]
impl Rows {
    fn __len__(&self) -> usize {
        self.len
    }

    fn objects<'py>(&self, chosen: Slice, owner: &Owner<'py>) -> Object<'py> {
        let mut objects = None;
        (self.fill)(Sink { chosen, output: Output::Objects(owner, &mut objects) });
        objects.expect("the sink was used")
    }

    /// A capsule, as the Arrow PyCapsule interface defines it.
    fn stream<'py>(&self, py: Python<'py>, chosen: Slice) -> PyResult<Bound<'py, PyCapsule>> {
        let columns = py.detach(|| self.columns(chosen));
        let columns = columns.into_iter().map(|(name, column)| (name, column, true));
        let batch = RecordBatch::try_from_iter_with_nullable(columns).expect("they are alike");
        let schema = batch.schema();
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }

    /// The name and the values of each column, to show without an Arrow library.
    fn cells<'py>(
        &self,
        py: Python<'py>,
        chosen: Slice,
    ) -> PyResult<Vec<(String, Vec<Bound<'py, PyAny>>)>> {
        let none = py.None().into_bound(py);
        let cells = |column: &dyn Array| -> PyResult<_> {
            (0..column.len()).map(|row| cell(column, row, &none)).collect()
        };
        self.columns(chosen).into_iter().map(|(name, it)| Ok((name, cells(&it)?))).collect()
    }
}

fn cell<'py>(column: &dyn Array, row: usize, none: &Owner<'py>) -> Object<'py> {
    if column.is_null(row) {
        Ok(none.clone())
    } else if let Some(column) = column.as_string_opt::<i32>() {
        column.value(row).object(none)
    } else if let Some(column) = column.as_primitive_opt::<Int64Type>() {
        column.value(row).object(none)
    } else if let Some(column) = column.as_primitive_opt::<UInt64Type>() {
        column.value(row).object(none)
    } else if let Some(column) = column.as_primitive_opt::<Float64Type>() {
        column.value(row).object(none)
    } else if let Some(column) = column.as_primitive_opt::<TimestampMicrosecondType>() {
        let since = std::time::Duration::from_micros(column.value(row) as u64);
        (std::time::UNIX_EPOCH + since).object(none)
    } else if let Some(column) = column.as_boolean_opt() {
        column.value(row).object(none)
    } else if let Some(items) = column.as_list_opt::<i32>().map(|column| column.value(row))
        && let Some(texts) = items.as_string_opt::<i32>()
    {
        List::of(texts).object(none)
    } else {
        // A list of nodes or ports is too wide to show.
        Ok(none.clone())
    }
}
