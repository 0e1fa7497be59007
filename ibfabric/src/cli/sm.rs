//! `ibfabric sm`.

use serde::Serialize;

use super::{Session, Verdict, warn};
use crate::{Error, Manager, Result};

/// List every subnet manager, with its state and priority
#[derive(clap::Args)]
pub(super) struct Args {
    /// Show only the master, as sminfo does. That needs no discovery, and so shows no second master
    #[arg(long)]
    master: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    managers: &'a [Manager<'a>],
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let fabric = match &session.global.load {
            Some(path) => session.load_source(path)?,
            None if self.master => session.scanner()?.find_master()?,
            None => session.scanner()?.find_managers()?,
        };
        let Some(mut managers) = fabric.managers() else {
            let lack = "that file does not record subnet managers; `ibfabric snapshot` does";
            return Err(Error::Invalid(lack.into()));
        };
        if self.master {
            // One that does not answer may be the master too.
            managers.retain(|manager| manager.is_master() || manager.info.is_err());
        }
        let complete = fabric.is_complete() && managers.iter().all(|it| it.info.is_ok());
        if session.global.json {
            session.out.report(&fabric, complete, Report { managers: &managers })?;
        } else {
            for manager in &managers {
                session.out.line(manager)?;
            }
        }
        session.out.warn_of_gaps(&fabric)?;
        let has_master = managers.iter().any(Manager::is_master);
        if !has_master {
            warn("no subnet manager answers as master; `ibfabric check` says what that means here");
        }
        Ok(Verdict { fault: self.master && complete && !has_master, complete })
    }
}
