//! The rows as JSON. What is not known is null.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::CounterTable;
use super::row::{Row, timestamp};
use crate::format::json::{Why, object};
use crate::model::{Counter, Port};

impl Serialize for Counter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Serialize for CounterTable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "time": timestamp(self.sweep.time()),
            "ports": Rows(self),
        })
    }
}

/// Makes each row as it is written, since all together would take more memory than the sweep.
struct Rows<'a>(&'a CounterTable<'a>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let table = self.0;
        let rows = table.rows().map(|row| PortRow { port: row.port, rest: Rest { table, row } });
        serializer.collect_seq(rows)
    }
}

/// A port's own keys, and then those of its row.
#[derive(serde::Serialize)]
struct PortRow<'a> {
    #[serde(flatten)]
    port: Port<'a>,
    #[serde(flatten)]
    rest: Rest<'a>,
}

/// All of a row but its port.
struct Rest<'a> {
    table: &'a CounterTable<'a>,
    row: Row<'a>,
}

impl Serialize for Rest<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { table, row } = self;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("peer", &row.port.peer())?;
        object.serialize_entry("time", &row.time())?;
        for figure in table.figures() {
            object.serialize_entry(figure.name, &row.figure(figure))?;
        }
        let key = if table.shows_rates() { "growth" } else { "counters" };
        object.serialize_entry(key, &Numbers { table, row })?;
        for &mark in table.marks() {
            object.serialize_entry(mark.name(), &table.marked(row, mark))?;
        }
        object.serialize_entry("impossible", &table.impossible(row))?;
        object.serialize_entry("unread", &row.unread().map(Why::from))?;
        if table.peer_errors {
            let peer = table.peer_row(row);
            object.serialize_entry("peer_errors", &peer.map(Errors))?;
            object.serialize_entry("peer_inexact", &peer.map(|peer| peer.inexact_errors()))?;
            let unread = peer.and_then(|peer| peer.unread());
            object.serialize_entry("peer_unread", &unread.map(Why::from))?;
        }
        object.end()
    }
}

/// Each error counter's value or growth, by its name.
struct Errors<'a>(Row<'a>);

impl Serialize for Errors<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Counter::errors().map(|it| (it, self.0.cell(it).number)))
    }
}

/// Each counter's value or growth, by its name.
struct Numbers<'a> {
    table: &'a CounterTable<'a>,
    row: &'a Row<'a>,
}

impl Serialize for Numbers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        for counter in self.table.counters() {
            object.serialize_entry(&counter, &self.row.cell(counter).number)?;
        }
        object.end()
    }
}
