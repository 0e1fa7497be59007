//! `ibfabric trace`.

use serde::Serialize;

use super::{Session, Verdict};
use crate::{Result, Trace};

/// Show the route between two ports, as ibtracert does
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where it starts: a name, a GUID or a LID. A host with several adapters is traced rail by rail
    from: String,
    /// Where it ends
    to: String,
    /// Discover the whole fabric first, which shows other nodes with an end's LID, GUID or name
    #[arg(long, conflicts_with = "load")]
    discover: bool,
}

#[derive(Serialize)]
struct Rails<'a> {
    rails: &'a [Trace],
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let traces = match &session.global.load {
            Some(path) => session.load_source(path)?.trace_rails(&self.from, &self.to)?,
            None if self.discover => session.scanner()?.trace_rails(&self.from, &self.to)?,
            None => session.scanner()?.walk_route(&self.from, &self.to)?,
        };
        let (fabric, complete) = (traces[0].fabric(), traces.iter().all(Trace::is_complete));
        match &traces[..] {
            [only] => session.show(only)?,
            rails if session.global.json => {
                session.out.report(fabric, complete, Rails { rails })?
            }
            [first, rest @ ..] => {
                session.out.print(first)?;
                for trace in rest {
                    session.out.print(format_args!("\n{trace}"))?;
                }
            }
            [] => {}
        }
        session.out.warn_of_gaps(fabric)?;
        Ok(Verdict { fault: traces.iter().any(Trace::has_faults), complete })
    }
}
