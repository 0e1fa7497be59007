//! One section's columns, rows and numbers.
//!
//! It only looks like CSV: text is in quotes, but nothing within it need be escaped. Where a section
//! has one column of such text, that one gets whatever the others leave.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::format::cursor::parse_number;
use crate::format::file;

/// The most bytes of a row.
const MAX_ROW: usize = 1 << 16;
/// ibdiagnet writes the first. The others are a spreadsheet's.
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// Stands for no value, as `N/A` and `-1` do.
const NO_VALUE: u64 = u64::MAX - 1;

/// Whether a spreadsheet may have added a byte to make a row as long as the longest.
pub(super) fn is_padding(byte: &u8) -> bool {
    SEPARATORS.contains(byte) || *byte == b'"'
}

pub(super) struct Table<'a> {
    name: &'static str,
    start_line: usize,
    /// From the START line on.
    text: &'a [u8],
    header_line: usize,
    separator: u8,
    headings: Vec<&'a [u8]>,
}

/// A column that the file may lack. Then no row has a value in it.
#[derive(Clone, Copy)]
pub(super) struct Column {
    name: &'static str,
    index: Option<usize>,
}

pub(super) struct Row<'a, 'r>(&'r [&'a [u8]]);

impl<'a> Table<'a> {
    /// `None` if it has no header.
    pub(super) fn new(
        name: &'static str,
        start_line: usize,
        text: &'a [u8],
    ) -> Result<Option<Self>> {
        let (header_line, separator, headings) = (0, SEPARATORS[0], Vec::new());
        let mut table = Self { name, start_line, text, header_line, separator, headings };
        let Some((number, header)) = table.lines().next() else { return Ok(None) };
        check_length(header).map_err(|message| Error::format(number, message))?;

        table.header_line = number;
        table.separator = *header.iter().find(|it| SEPARATORS.contains(it)).unwrap_or(&separator);
        table.headings = header.split(|&byte| byte == table.separator).map(unquoted).collect();
        while table.headings.pop_if(|heading| heading.is_empty()).is_some() {}
        Ok(Some(table))
    }

    /// The header and the rows, each with its number in the file.
    fn lines(&self) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
        let before = self.start_line - 1;
        let lines = file::lines(self.text).skip(1);
        let lines = lines.filter(|(_, line)| !line.iter().all(is_padding));
        lines.map(move |(number, line)| (before + number, line))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines().nth(1).is_none()
    }

    pub(super) fn require_rows(&self) -> Result<()> {
        if self.is_empty() {
            return Err(Error::format(self.header_line, format!("{} has no rows", self.name)));
        }
        Ok(())
    }

    /// The column with any of these names, in either letter case.
    pub(super) fn column(&self, names: &[&'static str]) -> Column {
        self.column_where(names[0], |heading| {
            names.iter().any(|it| it.eq_ignore_ascii_case(heading))
        })
    }

    /// The first column whose heading passes a test. Messages call it `name`.
    pub(super) fn column_where(&self, name: &'static str, test: impl Fn(&str) -> bool) -> Column {
        let index = self.headings.iter().position(|it| str::from_utf8(it).is_ok_and(&test));
        Column { name, index }
    }

    pub(super) fn required(&self, names: &[&'static str]) -> Result<Column> {
        let column = self.column(names);
        if !column.is_present() {
            let message = format!("{} has no column {}", self.name, column.name);
            return Err(Error::format(self.header_line, message));
        }
        Ok(column)
    }

    /// Calls `read` on each row of a section that has only numbers.
    pub(super) fn each_row(
        &self,
        read: impl FnMut(Row<'a, '_>) -> Result<(), String>,
    ) -> Result<()> {
        self.each_row_with_text(Column { name: "", index: None }, read)
    }

    /// The same for a section with a column of text, which may hold the separator.
    pub(super) fn each_row_with_text(
        &self,
        text: Column,
        mut read: impl FnMut(Row<'a, '_>) -> Result<(), String>,
    ) -> Result<()> {
        let mut cells = Vec::new();
        for (number, line) in self.lines().skip(1) {
            let done = self.split(line, text, &mut cells).and_then(|()| read(Row(&cells)));
            done.map_err(|message| self.error(number, message))?;
        }
        Ok(())
    }

    /// Calls `read` on each row, and returns the first error only after the last. Any column may
    /// hold the separator, within quotes.
    pub(super) fn each_readable_row(
        &self,
        mut read: impl FnMut(Row<'a, '_>) -> Result<(), String>,
    ) -> Result<()> {
        let (mut cells, mut outcome) = (Vec::new(), Ok(()));
        for (number, line) in self.lines().skip(1) {
            let done = self.split_outside_quotes(line, &mut cells).and_then(|()| read(Row(&cells)));
            outcome = outcome.and(done.map_err(|message| self.error(number, message)));
        }
        outcome
    }

    fn error(&self, line: usize, message: String) -> Error {
        Error::format(line, format!("in {}, {message}", self.name))
    }

    fn split_outside_quotes(
        &self,
        line: &'a [u8],
        cells: &mut Vec<&'a [u8]>,
    ) -> Result<(), String> {
        check_length(line)?;
        let mut is_quoted = false;
        cells.clear();
        cells.extend(line.split(|&byte| {
            is_quoted ^= byte == b'"';
            byte == self.separator && !is_quoted
        }));
        self.drop_padding(cells);
        self.check_width(cells)
    }

    fn drop_padding(&self, cells: &mut Vec<&'a [u8]>) {
        let width = self.headings.len();
        while cells.len() > width && cells.pop_if(|cell| unquoted(cell).is_empty()).is_some() {}
    }

    fn check_width(&self, cells: &[&[u8]]) -> Result<(), String> {
        let width = self.headings.len();
        if cells.len() != width {
            return Err(format!("the header has {width} columns, and this row {}", cells.len()));
        }
        Ok(())
    }

    fn split(&self, line: &'a [u8], text: Column, cells: &mut Vec<&'a [u8]>) -> Result<(), String> {
        check_length(line)?;
        let width = self.headings.len();
        cells.clear();
        cells.extend(line.split(|&byte| byte == self.separator));
        self.drop_padding(cells);

        if let Some(first) = text.index
            && cells.len() > width
        {
            let last = first + cells.len() - width;
            let length = |cells: &[&[u8]]| cells.iter().map(|cell| cell.len() + 1).sum::<usize>();
            let start = length(&cells[..first]);
            let whole = &line[start..start + length(&cells[first..=last]) - 1];
            cells.splice(first..=last, [whole]);
        }
        // An empty text at the end of a line goes with the tab before it.
        if text.index == Some(cells.len()) && cells.len() + 1 == width {
            cells.push(b"");
        }
        self.check_width(cells)
    }
}

fn check_length(line: &[u8]) -> Result<(), String> {
    if line.len() > MAX_ROW {
        return Err(format!("the row is over the limit of {} KiB", MAX_ROW >> 10));
    }
    Ok(())
}

fn unquoted(cell: &[u8]) -> &[u8] {
    within_quotes(cell.trim_ascii()).unwrap_or(cell).trim_ascii()
}

fn within_quotes(cell: &[u8]) -> Option<&[u8]> {
    cell.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

impl Column {
    pub(super) fn is_present(self) -> bool {
        self.index.is_some()
    }

    pub(super) fn is_wrong(self) -> String {
        format!("{} is out of range", self.name)
    }
}

impl<'a> Row<'a, '_> {
    fn cell(&self, column: Column) -> &'a [u8] {
        column.index.map_or(b"", |index| self.0[index])
    }

    /// Text, with its spaces.
    pub(super) fn text(&self, column: Column) -> Cow<'a, [u8]> {
        let cell = self.cell(column);
        let Some(text) = within_quotes(cell.trim_ascii()) else { return cell.into() };
        // A spreadsheet doubles each quote within.
        let mut undoubled = Vec::new();
        for run in text.chunk_by(|a, b| *a == b'"' && *b == b'"') {
            match run {
                [b'"', ..] if run.len() % 2 == 1 => return text.into(),
                [b'"', ..] => undoubled.extend(&run[..run.len() / 2]),
                _ => undoubled.extend(run),
            }
        }
        undoubled.into()
    }

    /// A number, which is hexadecimal only after `0x`, or `None` for no value.
    pub(super) fn number<T: TryFrom<u64>>(&self, column: Column) -> Result<Option<T>, String> {
        let cell = str::from_utf8(unquoted(self.cell(column))).unwrap_or("?");
        match parse_number(cell) {
            Some(NO_VALUE) => Ok(None),
            Some(number) => number.try_into().map(Some).map_err(|_| column.is_wrong()),
            None if ["", "N/A", "NA", "-1"].iter().any(|it| it.eq_ignore_ascii_case(cell)) => {
                Ok(None)
            }
            None if cell.contains("E+") || cell.contains("e+") => Err(format!(
                "{} has lost digits, as numbers do in a spreadsheet. Use ibdiagnet's own file",
                column.name
            )),
            None => Err(format!("{} is not a number", column.name)),
        }
    }

    pub(super) fn has_values(&self, columns: &[Column]) -> Result<bool, String> {
        for &column in columns {
            if self.number::<u64>(column)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A number without which the row makes no sense.
    pub(super) fn needed<T: TryFrom<u64>>(&self, column: Column) -> Result<T, String> {
        self.number(column)?.ok_or_else(|| format!("{} has no value", column.name))
    }
}
