//! How a snapshot is spaced: a line for each section and each record, which suits `grep`, `diff`
//! and error messages, and costs a fraction of full indentation.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use crate::format::json::Inert;

/// Writes a value, unless that takes more than `limit` bytes.
pub(super) fn write(value: &impl Serialize, out: &mut dyn Write, limit: u64) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, Limited { out, limit, written: 0 });
    value.serialize(&mut serde_json::Serializer::with_formatter(
        Inert(&mut out),
        Lines::default(),
    ))?;
    out.write_all(b"\n")?;
    out.into_inner()?;
    Ok(())
}

struct Limited<'a> {
    out: &'a mut dyn Write,
    limit: u64,
    written: u64,
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.written + bytes.len() as u64 > self.limit {
            let message = format!(
                "the snapshot would be over the limit of {} MiB, and could not be loaded",
                self.limit >> 20
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        let count = self.out.write(bytes)?;
        self.written += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[derive(Default)]
struct Lines {
    /// How many of each are open.
    objects: usize,
    lists: usize,
    /// The next value is an item of a list.
    in_list: bool,
}

impl Formatter for Lines {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.lists += 1;
        out.write_all(b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.lists -= 1;
        out.write_all(b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.in_list = true;
        if first { Ok(()) } else { out.write_all(b",") }
    }

    fn end_array_value<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.in_list = false;
        Ok(())
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.objects += 1;
        if self.in_list {
            // A record starts a line, and is indented by how deep its list is.
            self.in_list = false;
            write!(out, "\n{:1$}", "", self.lists)?;
        }
        out.write_all(b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.objects -= 1;
        out.write_all(if self.objects == 0 { b"\n}" } else { b"}" })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if !first {
            out.write_all(b",")?;
        }
        if self.objects == 1 { out.write_all(b"\n") } else { Ok(()) }
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.objects == 1 { b": " } else { b":" })
    }
}
