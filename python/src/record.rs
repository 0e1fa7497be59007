//! One list of fields for each kind of result, which gives both its object and its table.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::value::{Columns, Value};

pub(crate) type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// What objects are made with: the `ibfabric.Fabric` that their nodes and ports belong to, or
/// `None` if they have none.
pub(crate) type Owner<'py> = Bound<'py, PyAny>;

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
        let mut values = Ok(PyDict::new(owner.py()));
        Self::fields(&mut Fields::Object { record: self, owner, values: &mut values });
        let class = owner.py().import(Self::MODULE)?.getattr(Self::CLASS)?;
        let object = class.call((), Some(&values?))?;
        if let Some(text) = self.text() {
            object.call_method1("_adopt", (owner, text))?;
        }
        Ok(object)
    }
}

/// Takes a record's fields, for one object or for all rows of a table.
pub(crate) enum Fields<'a, 'py, R> {
    Object { record: R, owner: &'a Owner<'py>, values: &'a mut PyResult<Bound<'py, PyDict>> },
    Table { records: &'a [R], columns: &'a mut Columns },
}

impl<R: Copy> Fields<'_, '_, R> {
    /// A field of both the object and the table.
    pub(crate) fn add<V: Value>(&mut self, name: &str, get: impl Fn(R) -> V) {
        self.attribute(name, &get);
        self.column(name, get);
    }

    /// A field of the object alone.
    pub(crate) fn attribute<V: Value>(&mut self, name: &str, get: impl Fn(R) -> V) {
        self.with(name, |record, owner| get(record).object(owner));
    }

    /// A field of the object alone, which no column could hold.
    pub(crate) fn with(
        &mut self,
        name: &str,
        make: impl for<'py> FnOnce(R, &Owner<'py>) -> Object<'py>,
    ) {
        if let Self::Object { record, owner, values } = self
            && let Ok(dict) = values
            && let Err(error) = make(*record, owner).and_then(|value| dict.set_item(name, value))
        {
            **values = Err(error);
        }
    }

    /// A field of the table alone.
    pub(crate) fn column<V: Value>(&mut self, name: &str, get: impl Fn(R) -> V) {
        if let Self::Table { records, columns } = self {
            V::columns(name, records.iter().map(|&record| Some(get(record))), columns);
        }
    }
}

/// A tuple of objects.
pub(crate) fn tuple<'py, R: Record>(
    records: impl IntoIterator<Item = R>,
    owner: &Owner<'py>,
) -> Object<'py> {
    let objects = records.into_iter().map(|record| record.to_object(owner));
    Ok(pyo3::types::PyTuple::new(owner.py(), objects.collect::<PyResult<Vec<_>>>()?)?.into_any())
}
