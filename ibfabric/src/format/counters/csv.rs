//! The rows as CSV. What is not known is an empty field.

use std::fmt::{self, Display};

use super::{CounterTable, Row};
use crate::format::stock::Lazy;
use crate::model::Printable;
use crate::{NoReading, Port};

impl CounterTable<'_> {
    /// The first line of the CSV, which names the columns.
    pub fn csv_header(&self) -> impl Display {
        Lazy(move |f: &mut fmt::Formatter<'_>| {
            f.write_str(
                "time,node,node_guid,port,lid,peer_node,peer_node_guid,peer_port,peer_lid",
            )?;
            let names = self.figures().iter().map(|&(name, _)| name);
            let names = names.chain(self.counters().map(|counter| counter.name()));
            let mut names = names.chain(self.marks().map(|(name, _)| name));
            names.try_for_each(|name| write!(f, ",{name}"))?;
            writeln!(f, ",unread")
        })
    }

    /// A line of CSV for each row, without the [header](Self::csv_header).
    pub fn csv(&self) -> impl Display {
        Lazy(move |f: &mut fmt::Formatter<'_>| self.rows().try_for_each(|row| self.line(f, row)))
    }

    fn line(&self, f: &mut fmt::Formatter<'_>, row: Row<'_>) -> fmt::Result {
        f.write_str(&row.time().unwrap_or_default())?;
        end(f, Some(row.port))?;
        end(f, row.port.peer())?;
        self.figures().iter().try_for_each(|&(_, figure)| field(f, row.figure(figure)))?;
        self.counters().try_for_each(|counter| field(f, row.cell(counter).number))?;
        self.marks()
            .try_for_each(|(_, mark)| write!(f, ",{}", self.marked(row, mark).join(" ")))?;
        field(f, row.unread.map(NoReading::code))?;
        writeln!(f)
    }
}

fn field(f: &mut fmt::Formatter<'_>, value: Option<impl Display>) -> fmt::Result {
    f.write_str(",")?;
    value.map_or(Ok(()), |value| write!(f, "{value}"))
}

fn end(f: &mut fmt::Formatter<'_>, port: Option<Port<'_>>) -> fmt::Result {
    field(f, port.map(|port| text(&port.node().name())))?;
    field(f, port.map(|port| port.node().guid()))?;
    field(f, port.map(Port::number))?;
    field(f, port.and_then(Port::lid))
}

/// Text from the fabric as one field, which a spreadsheet will not run as a formula.
fn text(name: &str) -> String {
    let name = Printable(name).to_string();
    let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if name.contains([',', '"', ';']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_one_field_of_text() {
        let names = ["node01 mlx5_0", "a,\"b\"\n", "=cmd()", "\t@x;y"];
        assert_eq!(
            names.map(super::text),
            ["node01 mlx5_0", "\"a,\"\"b\"\" \"", "'=cmd()", "\"' @x;y\""]
        );
    }
}
