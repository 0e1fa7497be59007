//! `ibfabric snapshot`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Session, Verdict, warn};
use crate::format::{file, snapshot};
use crate::{DiscoverOptions, Result};

/// Save the fabric, to study it elsewhere or to compare it later
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to save it. A name that ends in .gz is compressed, and - is standard output
    file: PathBuf,
}

#[derive(Serialize)]
struct Report {
    file: String,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let fabric = session.fabric(DiscoverOptions::default().both_ends(true))?;
        if file::is_stdout(&self.file) {
            session.out.with(|out| snapshot::write(&fabric, out))?;
            return session.out.warn_of_gaps(&fabric);
        }
        fabric.save(&self.file)?;
        let file = self.file.display().to_string();
        if session.global.json {
            session.out.report(&fabric, fabric.is_complete(), Report { file })?;
        } else {
            session.out.flush()?;
            warn(format_args!("saved {fabric} in {file}"));
        }
        session.out.warn_of_gaps(&fabric)
    }
}
