//! The rows as JSON. What is not known is null.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{CounterTable, Row, timestamp};
use crate::format::json::Why;
use crate::{Counter, Port};

impl Serialize for Counter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Serialize for CounterTable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("time", &timestamp(self.sweep.time()))?;
        object.serialize_entry("ports", &Rows(self))?;
        object.end()
    }
}

struct Rows<'a>(&'a CounterTable<'a>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            port: Port<'a>,
            #[serde(flatten)]
            rest: Rest<'a>,
        }
        let whole = |row| Whole { rest: Rest(self.0, row), port: row.port };
        serializer.collect_seq(self.0.rows().map(whole))
    }
}

/// All of a row but its port.
struct Rest<'a>(&'a CounterTable<'a>, Row<'a>);

impl Serialize for Rest<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(table, row) = *self;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("peer", &row.port.peer())?;
        object.serialize_entry("time", &row.time())?;
        for &(name, figure) in table.figures() {
            object.serialize_entry(name, &row.figure(figure))?;
        }
        let key = if table.rates.is_some() { "growth" } else { "counters" };
        object.serialize_entry(key, &Numbers(table, row))?;
        for (name, mark) in table.marks() {
            object.serialize_entry(name, &table.marked(row, mark))?;
        }
        object.serialize_entry("unread", &row.unread.map(Why::from))?;
        object.end()
    }
}

struct Numbers<'a>(&'a CounterTable<'a>, Row<'a>);

impl Serialize for Numbers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(table, row) = self;
        serializer.collect_map(table.counters().map(|counter| (counter, row.cell(counter).number)))
    }
}
