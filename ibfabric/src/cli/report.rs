//! `ibfabric report`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::check::{Flags, verdict};
use super::{Session, Verdict, warn};
use crate::format::file::is_stdout;
use crate::format::html::headline;
use crate::{Error, Result};

/// Write a check as one web page, with a map and tables
#[derive(clap::Args)]
pub(super) struct Args {
    /// The page to write. Its name ends in .html, or is - for standard output
    #[arg(value_name = "FILE.html")]
    file: PathBuf,
    #[command(flatten)]
    check: Flags,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        self.refuse_mistakes(session)?;
        let options = self.check.options(session)?;
        let report = self.check.run(session, &options)?;
        if is_stdout(&self.file) {
            session.out.with(|out| out.write_all(report.to_html().as_bytes()))?;
        } else {
            report.save_html(&self.file)?;
            if session.global.json {
                session.out.json(&report)?;
            } else {
                session.out.line(format_args!("{}.", headline(&report)))?;
            }
            session.out.flush()?;
            warn(format_args!("the report is in {}", self.file.display()));
        }
        self.check.write_known(session, &report)?;
        Ok(verdict(&report))
    }

    fn refuse_mistakes(&self, session: &Session) -> Result<()> {
        // `ibfabric report monday.json` means to read that snapshot, and must not overwrite it.
        if !is_stdout(&self.file) && !is_page(&self.file) {
            return Err(Error::Invalid(format!(
                "the report's name must end in .html, and {} does not. To report on a saved \
                 fabric, use --load",
                self.file.display()
            )));
        }
        if is_stdout(&self.file) && session.global.json {
            return Err(Error::Invalid("with --json, the page needs a file, and not -".into()));
        }
        if self.check.prints_known() {
            return Err(Error::Invalid(
                "in a report, --write-known needs a file, and not -".into(),
            ));
        }
        Ok(())
    }
}

fn is_page(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    [".html", ".htm", ".html.gz"].iter().any(|ending| name.ends_with(ending))
}
