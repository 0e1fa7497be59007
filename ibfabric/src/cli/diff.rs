//! `ibfabric diff`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Session, Verdict, warn};
use crate::format::{GapJson, gaps};
use crate::{Change, Error, Fabric, Result, Unseen};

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
        if self.new.is_some() && session.global.names_a_source() {
            let reason = "NEW is the fabric to compare with, so leave out --load, --sim, -C and -P";
            return Err(Error::Invalid(reason.into()));
        }
        let mut old = session.load(&self.old)?;
        if self.no_counters {
            old = old.without_sweeps();
        }
        let new = match self.new.as_ref().or(session.global.load.as_ref()) {
            Some(path) => session.load_source(path)?,
            None => session.scanner()?.rediscover(&old)?,
        };
        Ok((old, new))
    }
}
