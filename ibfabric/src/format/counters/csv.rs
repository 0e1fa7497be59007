//! The rows as CSV. What is not known is an empty field.

use std::fmt::{self, Display, Formatter, Write};

use super::CounterTable;
use super::row::Row;
use crate::format::lazy::lazy;
use crate::model::{NoReading, Port, Printable};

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
        line
    }

    /// A line of CSV for each row, without the [header](Self::csv_header).
    pub fn csv(&self) -> impl Display {
        lazy(move |f| {
            let mut line = Line::default();
            for row in self.rows() {
                line.fields.clear();
                self.fill(&mut line, &row);
                line.fmt(f)?;
            }
            Ok(())
        })
    }

    fn fill(&self, line: &mut Line, row: &Row<'_>) {
        line.push_if_known(row.time());
        line.push_port(Some(row.port));
        line.push_port(row.port.peer());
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
    }
}

/// The fields of one line. `Display` gives them as CSV, with the line's end.
#[derive(Default)]
struct Line {
    fields: csv::ByteRecord,
    /// Where each value is written first, so that none needs a string of its own.
    scratch: String,
}

impl Line {
    fn push(&mut self, value: impl Display) {
        self.scratch.clear();
        write!(self.scratch, "{value}").expect("a string takes any text");
        self.fields.push_field(self.scratch.as_bytes());
    }

    fn push_if_known(&mut self, value: Option<impl Display>) {
        match value {
            Some(value) => self.push(value),
            None => self.fields.push_field(b""),
        }
    }

    /// Text from the fabric, which a spreadsheet must not run as a formula.
    fn push_name(&mut self, name: &str) {
        let name = Printable(name).to_string();
        if name.trim_start().starts_with(['=', '+', '-', '@']) {
            self.push(format_args!("'{name}"));
        } else {
            self.push(name);
        }
    }

    /// The [`PORT_COLUMNS`].
    fn push_port(&mut self, port: Option<Port<'_>>) {
        let Some(port) = port else {
            for _ in PORT_COLUMNS {
                self.push("");
            }
            return;
        };
        self.push_name(&port.node().name());
        self.push(port.node().guid());
        self.push(port.number());
        self.push_if_known(port.lid());
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut builder = csv::WriterBuilder::new();
        // Some spreadsheets split at a semicolon too. The writer quotes a field that holds its
        // comment character.
        builder.comment(Some(b';')).buffer_capacity(512);
        let mut writer = builder.from_writer(Vec::new());
        writer.write_byte_record(&self.fields).or(Err(fmt::Error))?;
        writer.flush().or(Err(fmt::Error))?;
        f.write_str(&String::from_utf8_lossy(writer.get_ref()))
    }
}

#[cfg(test)]
mod tests {
    use super::Line;

    fn text(name: &str) -> String {
        let mut line = Line::default();
        line.push_name(name);
        line.to_string().strip_suffix('\n').unwrap().to_owned()
    }

    #[test]
    fn a_name_stays_one_field_of_text() {
        let names = ["node01 mlx5_0", "a,\"b\"\n", "=cmd()", "\t@x;y"];
        assert_eq!(names.map(text), ["node01 mlx5_0", "\"a,\"\"b\"\" \"", "'=cmd()", "\"' @x;y\""]);
    }
}
