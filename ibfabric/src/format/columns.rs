//! Lining up the cells of a table of text.

use std::fmt::{self, Display, Formatter};

/// The characters that each column needs.
pub(super) struct Columns(Vec<usize>);

impl Columns {
    /// A row may have fewer cells than others.
    pub(super) fn fitting<'a>(rows: impl IntoIterator<Item = &'a [String]>) -> Self {
        let mut widths = Vec::new();
        for row in rows {
            widths.resize(row.len().max(widths.len()), 0);
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        Self(widths)
    }

    pub(super) fn write_row(
        &self,
        f: &mut Formatter<'_>,
        cells: impl IntoIterator<Item = impl Display>,
    ) -> fmt::Result {
        let mut line = String::new();
        for (cell, &width) in cells.into_iter().zip(&self.0) {
            line += &format!("{cell:width$}  ");
        }
        writeln!(f, "{}", line.trim_end())
    }
}
