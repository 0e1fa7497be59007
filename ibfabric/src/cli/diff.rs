//! `ibfabric diff`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Session, Verdict, warn};
use crate::format::{GapJson, gaps};
use crate::{Change, DiscoverOptions, Error, Fabric, Result, Sweep, Unseen};

/// Say what has changed since a snapshot or a topology file
#[derive(clap::Args)]
pub(super) struct Args {
    /// The fabric as it was
    old: PathBuf,
    /// The fabric as it is [default: the live one]
    new: Option<PathBuf>,
    /// Do not compare error counters
    #[arg(long)]
    no_counters: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    changes: &'a [Change<'a>],
    unseen: &'a [Unseen<'a>],
    old_gaps: Vec<GapJson<'a>>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let (old, new) = self.fabrics(session)?;
        let diff = new.diff(&old);
        if session.global.json {
            let old_gaps = gaps(&old);
            let report = Report { changes: diff.changes(), unseen: diff.unseen(), old_gaps };
            session.out.report(&new, diff.is_complete(), report)?;
        } else {
            session.out.print(&diff)?;
        }
        session.out.warn_of_gaps(&new)?;
        if !old.is_complete() {
            warn(format_args!("{} is incomplete: {old}", self.old.display()));
        }
        if diff.is_empty() && !session.global.json {
            let whole = diff.is_complete() && diff.unseen().is_empty();
            warn(if whole { "no changes" } else { "no changes in what could be seen" });
        }
        Ok(Verdict { fault: !diff.is_empty(), complete: diff.is_complete() })
    }

    fn fabrics(&self, session: &Session) -> Result<(Fabric, Fabric)> {
        let global = &session.global;
        let has_source = global.load.is_some()
            || global.sim.is_some()
            || global.device.is_some()
            || global.local_port.is_some();
        if self.new.is_some() && has_source {
            let reason = "NEW is the fabric to compare with, so leave out --load, --sim, -C and -P";
            return Err(Error::Invalid(reason.into()));
        }
        let mut old = session.load(&self.old)?;
        if self.no_counters {
            old = old.without_sweeps();
        }
        let new = match &self.new {
            Some(path) => session.load(path)?,
            None => capture(session, old.sweeps().last().is_some_and(Sweep::is_routed))?,
        };
        Ok((old, new))
    }
}

/// The fabric from whichever source was chosen, with each cable probed from both ends.
fn capture(session: &Session, with_counters: bool) -> Result<Fabric> {
    if let Some(path) = &session.global.load {
        return session.load(path);
    }
    let mut scanner = session.scanner()?;
    let fabric = scanner.discover_with(&DiscoverOptions::default().both_ends(true))?;
    let sweep = with_counters.then(|| scanner.counters(&fabric)).transpose()?;
    Ok(sweep.into_iter().fold(fabric, Fabric::with_sweep))
}
