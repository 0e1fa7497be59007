//! How each type of field looks in an object and in a table.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use arrow_array::builder::StringBuilder;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, StringArray, TimestampMicrosecondArray,
    UInt64Array,
};
use ibfabric::ibmad::wire::{Gid, Mtu, PKey, SaRate, SmState, Widths};
use ibfabric::{
    Code, Counter, DownReason, DrPath, EventKind, Fec, Guid, Layer, Lid, NoReading, Node, NodeKind,
    Outcome, Phase, PhysState, Port, PortState, Rate, Severity, Speed, Version, Width,
};
use pyo3::IntoPyObjectExt;

use crate::list::List;
use crate::record::{Object, Owner, Record, none};

pub(crate) type Columns = Vec<(String, ArrayRef)>;

/// A type that a field can have.
pub(crate) trait Value: Sized {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py>;

    /// Adds the column, or the columns, for a field of this type.
    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns);
}

impl<V: Value> Value for Option<V> {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        match self {
            Some(value) => value.object(owner),
            None => Ok(none(owner.py())),
        }
    }

    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        V::columns(name, values.map(Option::flatten), out);
    }
}

/// Types that Python and Arrow both have.
macro_rules! plain {
    ($($type:ty => $array:ty,)*) => {$(
        impl Value for $type {
            fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
                self.into_bound_py_any(owner.py())
            }

            fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
                out.push((name.into(), Arc::new(values.collect::<$array>())));
            }
        }
    )*};
}

plain! {
    bool => BooleanArray,
    i64 => Int64Array,
    u64 => UInt64Array,
    f64 => Float64Array,
    &str => StringArray,
    String => StringArray,
    Cow<'_, str> => StringArray,
}

/// Types that are given as another.
macro_rules! converted {
    ($($type:ty => $other:ty: $convert:expr,)*) => {$(
        impl Value for $type {
            fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
                let convert: fn(Self) -> $other = $convert;
                convert(self).object(owner)
            }

            fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
                let convert: fn(Self) -> $other = $convert;
                <$other>::columns(name, values.map(|value| value.map(convert)), out);
            }
        }
    )*};
}

// Small integers become `i64`: in their own types, a sum or a difference would wrap around.
converted! {
    u8 => i64: i64::from,
    u16 => i64: i64::from,
    u32 => i64: i64::from,
    usize => i64: |it| it as i64,
    Duration => f64: |it| it.as_secs_f64(),
    NoReading => String: NoReading::code,
    Lid => u16: |it| it.0,
    PKey => u16: |it| it.0,
    Widths => u8: |it| it.bits(),
    Mtu => Option<u16>: Mtu::bytes,
    SaRate => Option<f64>: SaRate::gbps,
    NodeKind => String: |it| it.to_string().to_lowercase(),
}

/// Types that are given as their text, as in the command's JSON.
macro_rules! displayed {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
                self.to_string().object(owner)
            }

            fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
                out.push((name.into(), texts(values)));
            }
        }
    )*};
}

displayed!(
    Code, Layer, Outcome, Severity, Counter, Guid, Gid, DrPath, PortState, PhysState, Width, Speed,
    Rate, SmState, EventKind, Phase, Version, Fec, DownReason
);

fn texts(values: impl Iterator<Item = Option<impl Display>>) -> ArrayRef {
    let rows = values.size_hint().0;
    let mut column = StringBuilder::with_capacity(rows, rows * 8);
    for value in values {
        let Some(value) = value else {
            column.append_null();
            continue;
        };
        // This writes straight into the column, and the empty text then ends the cell.
        write!(column, "{value}").expect("it writes to memory");
        column.append_value("");
    }
    Arc::new(column.finish())
}

/// Some counters. In a table they are one text, as in the command's CSV.
impl Value for Vec<Counter> {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        List::of(self).object(owner)
    }

    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        String::columns(name, values.map(|counters| counters.map(joined_names)), out);
    }
}

fn joined_names(counters: Vec<Counter>) -> String {
    let names: Vec<_> = counters.into_iter().map(Counter::name).collect();
    names.join(" ")
}

impl Value for SystemTime {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        self.into_bound_py_any(owner.py())
    }

    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        let column: TimestampMicrosecondArray = values.map(|time| unix_micros(time?)).collect();
        out.push((name.into(), Arc::new(column.with_timezone("UTC"))));
    }
}

fn unix_micros(time: SystemTime) -> Option<i64> {
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_micros() as i64)
}

/// In a table, a node is its name and its GUID.
impl Value for Node<'_> {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        self.to_object(owner)
    }

    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        let nodes: Vec<_> = values.collect();
        Cow::columns(name, nodes.iter().map(|node| node.map(Node::name)), out);
        Guid::columns(&format!("{name}_guid"), nodes.iter().map(|node| node.map(Node::guid)), out);
    }
}

/// In a table, a port is its node and its number: `node`, `node_guid` and `port`. Each starts with
/// the field's name, unless that is `port`.
impl Value for Port<'_> {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        self.to_object(owner)
    }

    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        let prefix = if name == "port" { String::new() } else { format!("{name}_") };
        let ports: Vec<_> = values.collect();
        Node::columns(&format!("{prefix}node"), ports.iter().map(|it| it.map(Port::node)), out);
        u8::columns(&format!("{prefix}port"), ports.iter().map(|it| it.map(Port::number)), out);
    }
}
