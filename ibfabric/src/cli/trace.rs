//! `ibfabric trace`.

use super::{Session, Verdict};
use crate::Result;

/// Show the route between two ports, with each hop's rate and errors, as ibtracert does
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where it starts: a name, a GUID or a LID
    from: String,
    /// Where it ends
    to: String,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let trace = session.scanner()?.trace(&self.from, &self.to)?;
        session.show(&trace)?;
        session.out.warn_of_gaps(trace.fabric())?;
        Ok(Verdict { fault: trace.has_faults(), complete: trace.is_complete() })
    }
}
