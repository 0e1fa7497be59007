//! `ibfabric snapshot`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Session, Verdict, warn};
use crate::format::{file, snapshot};
use crate::{DiscoverOptions, Fabric, Result, Sweep};

/// Save the fabric, to study it elsewhere or to compare it later
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to save it. A name that ends in .gz is compressed, and - is standard output
    file: PathBuf,
    /// Leave out the counters, which need a subnet manager to have routed the fabric
    #[arg(long, conflicts_with = "load")]
    no_counters: bool,
}

#[derive(Serialize)]
struct Report {
    file: String,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let fabric = capture(session, !self.no_counters)?;
        let complete = fabric.is_complete() && fabric.sweeps().iter().all(Sweep::is_complete);
        if file::is_stdout(&self.file) {
            session.out.with(|out| snapshot::write(&fabric, out))?;
        } else {
            fabric.save(&self.file)?;
            let file = self.file.display().to_string();
            if session.global.json {
                session.out.report(&fabric, complete, Report { file })?;
            } else {
                session.out.flush()?;
                warn(format_args!("saved {fabric} in {file}"));
            }
        }
        session.out.warn_of_gaps(&fabric)?;
        if !fabric.sweeps().iter().all(Sweep::is_complete) {
            warn("some counters could not be read");
        }
        Ok(Verdict { fault: false, complete })
    }
}

/// The fabric from whichever source was chosen, with each cable probed from both ends.
pub(super) fn capture(session: &Session, with_counters: bool) -> Result<Fabric> {
    if let Some(path) = &session.global.load {
        return session.load(path);
    }
    let mut scanner = session.scanner()?;
    let fabric = scanner.discover_with(DiscoverOptions::default().both_ends(true))?;
    let sweep = with_counters.then(|| scanner.counters(&fabric)).transpose()?;
    Ok(sweep.into_iter().fold(fabric, Fabric::with_sweep))
}
