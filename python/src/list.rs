//! Fields that hold several values.

use std::sync::Arc;

use arrow_array::{ArrayRef, ListArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{Field, FieldRef};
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
        let mut objects = Vec::new();
        for value in self.0 {
            objects.push(value.object(owner)?);
        }
        Ok(PyTuple::new(owner.py(), objects)?.into_any())
    }

    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        // Arrow keeps the items of all rows in one array, and beside it where each row's end.
        let mut items = Vec::new();
        let mut lengths = Vec::new();
        let mut is_known = Vec::new();
        for list in values {
            is_known.push(list.is_some());
            let list = list.unwrap_or(Self(Vec::new())).0;
            lengths.push(list.len());
            items.extend(list);
        }

        let mut item_columns = Vec::new();
        V::columns(item_name(name), items.into_iter().map(Some), &mut item_columns);
        let items = as_one_array(item_columns);
        let offsets = OffsetBuffer::from_lengths(lengths);
        let column = ListArray::new(field("item", &items), offsets, items, Some(is_known.into()));
        out.push((name.into(), Arc::new(column)));
    }
}

/// `port` for `ports`, and for `old_ports` too.
fn item_name(list_name: &str) -> &str {
    let last_word = list_name.rsplit('_').next().unwrap_or(list_name);
    last_word.trim_end_matches('s')
}

/// An item of several columns, such as a port, becomes a struct.
fn as_one_array(columns: Columns) -> ArrayRef {
    if let [(_, only)] = &columns[..] {
        return only.clone();
    }
    let mut parts = Vec::new();
    for (name, column) in columns {
        parts.push((field(&name, &column), column));
    }
    Arc::new(StructArray::from(parts))
}

fn field(name: &str, column: &ArrayRef) -> FieldRef {
    Arc::new(Field::new(name, column.data_type().clone(), true))
}
