//! The rows as CSV. What is not known is an empty field.

use std::fmt::Display;

use super::CounterTable;
use super::row::Row;
use crate::format::lazy::lazy;
use crate::format::spreadsheet::Line;
use crate::model::{Counter, NoReading, Port};

const PORT_COLUMNS: [&str; 4] = ["node", "node_guid", "port", "lid"];

impl CounterTable<'_> {
    /// The first line of the CSV, which names the columns.
    pub fn csv_header(&self) -> impl Display {
        let mut line = Line::default();
        line.push("time");
        for name in PORT_COLUMNS {
            line.push(name);
        }
        for name in PORT_COLUMNS {
            line.push(format_args!("peer_{name}"));
        }
        for figure in self.figures() {
            line.push(figure.name);
        }
        for counter in self.counters() {
            line.push(counter);
        }
        for mark in self.marks() {
            line.push(mark.name());
        }
        line.push("unread");
        line.push("impossible");
        if self.peer_errors {
            for counter in Counter::errors() {
                line.push(format_args!("peer_{counter}"));
            }
            line.push("peer_inexact");
            line.push("peer_unread");
        }
        line
    }

    /// A line of CSV for each row, without the [header](Self::csv_header).
    pub fn csv(&self) -> impl Display {
        lazy(move |f| {
            let mut line = Line::default();
            for row in self.rows() {
                line.clear();
                self.fill(&mut line, &row);
                line.fmt(f)?;
            }
            Ok(())
        })
    }
}

impl<'a> CounterTable<'a> {
    fn fill(&self, line: &mut Line, row: &Row<'a>) {
        line.push_if_known(row.time());
        push_port(line, Some(row.port));
        push_port(line, row.port.peer());
        for figure in self.figures() {
            line.push_if_known(row.figure(figure));
        }
        for counter in self.counters() {
            line.push_if_known(row.cell(counter).number);
        }
        for &mark in self.marks() {
            line.push(self.marked(row, mark).join(" "));
        }
        line.push_if_known(row.unread().map(NoReading::code));
        line.push(self.impossible(row).join(" "));
        if self.peer_errors {
            push_peer_errors(line, self.peer_row(row));
        }
    }
}

fn push_peer_errors(line: &mut Line, peer: Option<Row<'_>>) {
    for counter in Counter::errors() {
        line.push_if_known(peer.and_then(|peer| peer.cell(counter).number));
    }
    line.push_if_known(peer.map(|peer| peer.inexact_errors().join(" ")));
    line.push_if_known(peer.and_then(|peer| peer.unread()).map(NoReading::code));
}

/// The [`PORT_COLUMNS`].
fn push_port(line: &mut Line, port: Option<Port<'_>>) {
    let Some(port) = port else {
        for _ in PORT_COLUMNS {
            line.push("");
        }
        return;
    };
    line.push_name(&port.node().name());
    line.push(port.node().guid());
    line.push(port.number());
    line.push_if_known(port.lid());
}
