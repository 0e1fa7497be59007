//! One list of fields for each kind of result, which gives both its object and its table.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::value::{Columns, Value};

pub(crate) type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// What objects are made with: the `ibfabric.Fabric` that their nodes and ports belong to, or
/// [`none`] if they have none.
pub(crate) type Owner<'py> = Bound<'py, PyAny>;

/// Python's `None`.
pub(crate) fn none(py: Python<'_>) -> Bound<'_, PyAny> {
    py.None().into_bound(py)
}

/// Something that Python sees as a frozen dataclass.
pub(crate) trait Record: Copy {
    /// The module of its class.
    const MODULE: &str = "ibfabric";
    const CLASS: &str;

    fn fields(fields: &mut Fields<'_, '_, Self>);

    /// What `str` gives, for a class that derives from `Record` in Python too.
    fn text(self) -> Option<String> {
        None
    }

    fn to_object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        let values = PyDict::new(owner.py());
        let mut error = None;
        Self::fields(&mut Fields::Object {
            record: self,
            owner,
            values: &values,
            error: &mut error,
        });
        if let Some(error) = error {
            return Err(error);
        }

        let class = owner.py().import(Self::MODULE)?.getattr(Self::CLASS)?;
        let object = class.call((), Some(&values))?;
        if let Some(text) = self.text() {
            object.call_method1("_adopt", (owner, text))?;
        }
        Ok(object)
    }
}

/// Takes a record's fields, for one object or for all rows of a table.
pub(crate) enum Fields<'a, 'py, R> {
    Object {
        record: R,
        owner: &'a Owner<'py>,
        values: &'a Bound<'py, PyDict>,
        /// The first one is kept here, so that a list of fields needs no `?` on each line.
        error: &'a mut Option<PyErr>,
    },
    Table {
        records: &'a [R],
        columns: &'a mut Columns,
    },
}

impl<R: Copy> Fields<'_, '_, R> {
    /// A field of both the object and the table.
    pub(crate) fn add<V: Value>(&mut self, name: &str, get: impl Fn(R) -> V) {
        self.attribute(name, &get);
        self.column(name, get);
    }

    /// A field of the object alone.
    pub(crate) fn attribute<V: Value>(&mut self, name: &str, get: impl Fn(R) -> V) {
        self.object(name, |record, owner| get(record).object(owner));
    }

    /// A field of the object alone, which no column could hold.
    pub(crate) fn object(
        &mut self,
        name: &str,
        make: impl for<'py> FnOnce(R, &Owner<'py>) -> Object<'py>,
    ) {
        let Self::Object { record, owner, values, error } = self else { return };
        if error.is_some() {
            return;
        }
        **error = match make(*record, owner) {
            Ok(value) => values.set_item(name, value).err(),
            Err(error) => Some(error),
        };
    }

    /// A field of the table alone.
    pub(crate) fn column<V: Value>(&mut self, name: &str, get: impl Fn(R) -> V) {
        if let Self::Table { records, columns } = self {
            V::columns(name, records.iter().map(|&record| Some(get(record))), columns);
        }
    }

    /// All the columns of another kind of record, for the table alone.
    pub(crate) fn columns_of<Part: Record>(&mut self, get: impl Fn(R) -> Part) {
        if let Self::Table { records, columns } = self {
            let parts: Vec<_> = records.iter().copied().map(get).collect();
            Part::fields(&mut Fields::Table { records: &parts, columns });
        }
    }
}

/// A tuple of objects.
pub(crate) fn tuple<'py, R: Record>(
    records: impl IntoIterator<Item = R>,
    owner: &Owner<'py>,
) -> Object<'py> {
    let mut objects = Vec::new();
    for record in records {
        objects.push(record.to_object(owner)?);
    }
    Ok(PyTuple::new(owner.py(), objects)?.into_any())
}

/// An object, or `None`.
pub(crate) fn optional<'py, R: Record>(record: Option<R>, owner: &Owner<'py>) -> Object<'py> {
    match record {
        Some(record) => record.to_object(owner),
        None => Ok(none(owner.py())),
    }
}
