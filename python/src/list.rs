//! Fields that hold several values.

use std::sync::Arc;

use arrow_array::{ArrayRef, ListArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::record::{Object, Owner};
use crate::value::{Columns, Value};

/// A tuple in an object, and a list in a table.
pub(crate) struct List<V>(Vec<V>);

impl<V> List<V> {
    pub(crate) fn of(values: impl IntoIterator<Item = V>) -> Self {
        Self(values.into_iter().collect())
    }
}

impl<V: Value> Value for List<V> {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        let objects: PyResult<Vec<_>> = self.0.into_iter().map(|it| it.object(owner)).collect();
        Ok(PyTuple::new(owner.py(), objects?)?.into_any())
    }

    /// An item of several columns is a struct. Those of `old_ports` are named as for `port`.
    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        let lists: Vec<_> = values.collect();
        let known = lists.iter().map(Option::is_some).collect();
        let lengths = lists.iter().map(|list| list.as_ref().map_or(0, |list| list.0.len()));
        let offsets = OffsetBuffer::from_lengths(lengths);

        let singular = name.rsplit('_').next().unwrap_or(name).trim_end_matches('s');
        let mut parts = Vec::new();
        V::columns(singular, lists.into_iter().flatten().flat_map(|it| it.0).map(Some), &mut parts);
        let field =
            |name: &str, it: &ArrayRef| Arc::new(Field::new(name, it.data_type().clone(), true));
        let items: ArrayRef = match &parts[..] {
            [(_, only)] => only.clone(),
            _ => {
                let parts = parts.iter().map(|(name, part)| (field(name, part), part.clone()));
                Arc::new(StructArray::from(Vec::from_iter(parts)))
            }
        };
        let column = ListArray::new(field("item", &items), offsets, items, Some(known));
        out.push((name.into(), Arc::new(column)));
    }
}
