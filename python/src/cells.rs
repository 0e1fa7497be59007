//! An Arrow column as Python values, as pyarrow's `to_pylist` would give it.

use std::time::{Duration, UNIX_EPOCH};

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, TimestampMicrosecondType, UInt64Type};
use arrow_schema::DataType;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyNotImplementedError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::record::{Object, none};

pub(crate) fn cells<'py>(py: Python<'py>, column: &dyn Array) -> Object<'py> {
    let list = PyList::empty(py);
    for row in 0..column.len() {
        list.append(cell(py, column, row)?)?;
    }
    Ok(list.into_any())
}

fn cell<'py>(py: Python<'py>, column: &dyn Array, row: usize) -> Object<'py> {
    if column.is_null(row) {
        return Ok(none(py));
    }
    match column.data_type() {
        DataType::Boolean => column.as_boolean().value(row).into_bound_py_any(py),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(row).into_bound_py_any(py),
        DataType::UInt64 => column.as_primitive::<UInt64Type>().value(row).into_bound_py_any(py),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).into_bound_py_any(py),
        DataType::Utf8 => column.as_string::<i32>().value(row).into_bound_py_any(py),
        DataType::Timestamp(..) => {
            let micros = column.as_primitive::<TimestampMicrosecondType>().value(row);
            (UNIX_EPOCH + Duration::from_micros(micros as u64)).into_bound_py_any(py)
        }
        DataType::List(_) => cells(py, &column.as_list::<i32>().value(row)),
        DataType::Struct(fields) => {
            let dict = PyDict::new(py);
            for (field, part) in fields.iter().zip(column.as_struct().columns()) {
                dict.set_item(field.name(), cell(py, part, row)?)?;
            }
            Ok(dict.into_any())
        }
        other => Err(PyNotImplementedError::new_err(format!("a column of {other}"))),
    }
}
