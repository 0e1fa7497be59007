//! `ibfabric cabling`.

use std::path::PathBuf;

use super::{Session, Verdict};
use crate::{DiscoverOptions, Plan, Result, format};

/// Write the cables as a plan in CSV, or compare them with one
#[derive(clap::Args)]
pub(super) struct Args {
    /// Say what differs from this plan, in CSV or UFM's NDT. Repeat it for several files
    #[arg(long, value_name = "FILE")]
    plan: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let plan = load_plans(&self.plan)?;
        let fabric = session.fabric(&DiscoverOptions::default())?;
        let Some(plan) = plan else {
            session.show(format::plan(&fabric))?;
            return session.out.warn_of_gaps(&fabric);
        };
        let cabling = fabric.cabling(&plan)?;
        session.show(&cabling)?;
        session.out.warn_of_gaps(&fabric)?;
        Ok(Verdict { fault: !cabling.changes().is_empty(), complete: cabling.is_complete() })
    }
}

/// The files as one plan, if there are any.
pub(super) fn load_plans(paths: &[PathBuf]) -> Result<Option<Plan>> {
    if paths.is_empty() {
        return Ok(None);
    }
    Ok(Some(paths.iter().map(Plan::load).collect::<Result<_>>()?))
}
