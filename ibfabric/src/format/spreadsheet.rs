//! Lines of CSV that stay text in a spreadsheet.

use std::fmt::{self, Display, Formatter, Write};

use crate::model::Printable;

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// A cell as it was before [`Line::push_name`] wrote it.
pub(super) fn without_guard(cell: &str) -> &str {
    match cell.strip_prefix('\'') {
        Some(name) if name.trim_start().starts_with(FORMULA_STARTS) => name,
        _ => cell,
    }
}

/// The fields of one line. `Display` gives them as CSV, with the line's end.
#[derive(Default)]
pub(super) struct Line {
    fields: csv::ByteRecord,
    /// Where each value is written first, so that none needs a string of its own.
    scratch: String,
}

impl Line {
    pub(super) fn clear(&mut self) {
        self.fields.clear();
    }

    pub(super) fn push(&mut self, value: impl Display) {
        self.scratch.clear();
        write!(self.scratch, "{value}").expect("a string takes any text");
        self.fields.push_field(self.scratch.as_bytes());
    }

    pub(super) fn push_if_known(&mut self, value: Option<impl Display>) {
        match value {
            Some(value) => self.push(value),
            None => self.fields.push_field(b""),
        }
    }

    /// Text from the fabric, which a spreadsheet must not run as a formula.
    pub(super) fn push_name(&mut self, name: &str) {
        let name = Printable(name).to_string();
        if name.trim_start().starts_with(FORMULA_STARTS) {
            self.push(format_args!("'{name}"));
        } else {
            self.push(name);
        }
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
