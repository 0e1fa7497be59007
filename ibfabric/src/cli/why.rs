//! `ibfabric why`.

use std::path::PathBuf;
use std::time::Duration;

use super::{Session, Verdict, seconds, warn};
use crate::{Result, WhyOptions};

/// Find out why a host cannot talk, or talks slowly
#[derive(clap::Args)]
pub(super) struct Args {
    /// A name, a GUID or a LID. A host name covers all its adapters. For many hosts, use check -w
    host: String,
    /// The host that it cannot reach [default: this one, or another that works]
    peer: Option<String>,
    /// A snapshot or topology file that shows where a missing port was cabled
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Also read the modules and the bit error rates of the cables on the route
    #[arg(long)]
    physical: bool,
    /// Seconds between the two readings of the counters on the route
    #[arg(long, value_name = "S", default_value = "1", value_parser = seconds)]
    #[arg(conflicts_with = "load")]
    interval: Duration,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let mut options = WhyOptions::default().interval(self.interval).physical(self.physical);
        if let Some(peer) = self.peer {
            options = options.peer(peer);
        }
        if let Some(path) = &self.baseline {
            options = options.baseline(session.load(path)?);
        }
        let diagnosis = match &session.global.load {
            Some(path) => session.load_source(path)?.why_with(&self.host, &options)?,
            None => session.scanner()?.why_with(&self.host, &options)?,
        };
        session.show(&diagnosis)?;
        session.out.warn_of_gaps(diagnosis.fabric())?;
        if self.physical && !diagnosis.fabric().has_own_physical_layer() {
            warn("the file has no bit error rates. `ibfabric snapshot --physical` saves them");
        }
        Ok(Verdict { fault: diagnosis.has_faults(), complete: diagnosis.is_complete() })
    }
}
