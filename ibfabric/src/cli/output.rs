//! Data to standard output, and warnings to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use indicatif::ProgressBar;
use serde::Serialize;

use super::Verdict;
use crate::format::{GapJson, Inert, OriginJson, gaps, origin};
use crate::{Error, Fabric, Result};

/// Standard output. When its reader goes away, the rest is dropped, and the exit status stands.
pub(super) struct Output {
    writer: BufWriter<Stdout>,
    is_closed: bool,
    progress: ProgressBar,
}

#[derive(Serialize)]
struct Report<'a, T> {
    complete: bool,
    #[serde(flatten)]
    body: T,
    origin: OriginJson<'a>,
    gaps: Vec<GapJson<'a>>,
}

impl<'a, T> Report<'a, T> {
    fn of(fabric: &'a Fabric, complete: bool, body: T) -> Self {
        Self { complete, body, origin: origin(fabric), gaps: gaps(fabric) }
    }
}

pub(super) fn warn(message: impl Display) {
    // There is nowhere to report that a warning could not be written.
    let _ = writeln!(io::stderr(), "ibfabric: {message}");
}

impl Output {
    pub(super) fn new(progress: ProgressBar) -> Self {
        let writer = BufWriter::with_capacity(1 << 16, io::stdout());
        Self { writer, is_closed: false, progress }
    }

    /// Runs something that writes.
    pub(super) fn with(
        &mut self,
        write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
    ) -> Result<()> {
        // The progress line shares the terminal, and must go first.
        if !self.progress.is_hidden() && !self.progress.message().is_empty() {
            self.progress.set_message("");
            self.progress.finish_and_clear();
            self.progress.reset();
        }
        if self.is_closed {
            return Ok(());
        }
        match write(&mut self.writer) {
            Ok(()) => Ok(()),
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                Ok(())
            }
            Err(cause) => Err(Error::Io { path: "standard output".into(), cause }),
        }
    }

    /// Prints text that has its own line ends.
    pub(super) fn print(&mut self, text: impl Display) -> Result<()> {
        self.with(|out| write!(out, "{text}"))
    }

    pub(super) fn line(&mut self, text: impl Display) -> Result<()> {
        self.with(|out| writeln!(out, "{text}"))
    }

    /// Prints a report on a fabric: `complete`, the fields of `body`, its `origin` and its `gaps`.
    pub(super) fn report(
        &mut self,
        fabric: &Fabric,
        complete: bool,
        body: impl Serialize,
    ) -> Result<()> {
        self.json(Report::of(fabric, complete, body))
    }

    /// Begins a report whose one field is a list, of which each item is printed as it comes.
    pub(super) fn begin_list(&mut self, key: &str) -> Result<()> {
        self.print(format_args!("{{\n  \"{key}\": ["))
    }

    pub(super) fn list_item(&mut self, is_first: bool, item: impl Serialize) -> Result<()> {
        self.print(if is_first { "\n    " } else { ",\n    " })?;
        self.pretty_part(item, |text| text.replace('\n', "\n    "))
    }

    /// Ends that list, and adds what every [report](Self::report) has.
    pub(super) fn end_list(&mut self, fabric: &Fabric, complete: bool) -> Result<()> {
        self.pretty_part(Report::of(fabric, complete, ()), |text| text.replacen('{', "\n  ],", 1))?;
        self.line("")
    }

    fn pretty_part(&mut self, value: impl Serialize, fit: fn(&str) -> String) -> Result<()> {
        self.with(|out| {
            Inert(out).write_all(fit(&serde_json::to_string_pretty(&value)?).as_bytes())
        })
    }

    /// Prints a [report](Self::report) on one line, and sends it at once.
    pub(super) fn report_line(
        &mut self,
        fabric: &Fabric,
        complete: bool,
        body: impl Serialize,
    ) -> Result<()> {
        self.json_line(Report::of(fabric, complete, body))
    }

    pub(super) fn json(&mut self, value: impl Serialize) -> Result<()> {
        self.with(|out| serde_json::to_writer_pretty(Inert(out), &value).map_err(io::Error::from))?;
        self.line("")
    }

    /// Prints an object on one line, and sends it at once.
    pub(super) fn json_line(&mut self, value: impl Serialize) -> Result<()> {
        self.with(|out| serde_json::to_writer(Inert(out), &value).map_err(io::Error::from))?;
        self.line("")?;
        self.flush()
    }

    /// Whether its reader has gone away.
    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.with(Write::flush)
    }

    /// Warns of a fabric's gaps, shared GUIDs and other subnets, after what has been printed so
    /// far. Returns the verdict of a subcommand that judges nothing.
    pub(super) fn warn_of_gaps(&mut self, fabric: &Fabric) -> Result<Verdict> {
        self.flush()?;
        if let Some(note) = fabric.other_subnets_note().filter(|_| !fabric.is_from_file) {
            warn(format_args!("not read: {note}. Choose a port with -C and -P"));
        }
        for nodes in fabric.duplicate_guids() {
            warn(format_args!("{} nodes have the GUID {}", nodes.len(), nodes[0].guid()));
        }
        for gap in fabric.gaps() {
            warn(gap.describe(fabric));
        }
        for gap in fabric.unknown_gaps() {
            warn(gap);
        }
        if !fabric.is_complete() {
            warn(format_args!("the fabric is incomplete: {fabric}"));
        }
        Ok(Verdict { fault: false, complete: fabric.is_complete() })
    }

    /// Passes on the result of looking for a node. If that failed, a gap may be why.
    pub(super) fn warn_of_gaps_on_error<T>(
        &mut self,
        fabric: &Fabric,
        found: Result<T>,
    ) -> Result<T> {
        if found.is_err() {
            // The error at hand matters more than one in writing.
            let _ = self.warn_of_gaps(fabric);
        }
        found
    }
}
