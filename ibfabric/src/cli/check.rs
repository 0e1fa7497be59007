//! `ibfabric check`.

use std::path::PathBuf;
use std::time::Duration;

use super::cabling::load_plans;
use super::{Session, Verdict, seconds};
use crate::{CheckOptions, Code, Result, Thresholds};

/// Look for everything that is wrong with the fabric, as ibdiagnet does
#[derive(clap::Args)]
pub(super) struct Args {
    /// Report nothing that has this code, such as errors-old
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    ignore: Vec<Code>,
    /// Also report what has changed since this snapshot or topology file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Also report what differs from this cabling plan. Repeat it for several files
    #[arg(long, value_name = "FILE")]
    plan: Vec<PathBuf>,
    /// Seconds between the two sweeps of the counters
    #[arg(long, value_name = "S", default_value = "1", value_parser = seconds)]
    #[arg(conflicts_with = "load")]
    interval: Duration,
    /// Send this many probes over each cable, to find rare losses
    #[arg(short, long, value_name = "N", default_value_t = 0, conflicts_with = "load")]
    count: u32,
    /// Judge old errors by this file, in the format of ibqueryerrors
    #[arg(short = 'T', long, value_name = "FILE")]
    threshold_file: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let mut options = CheckOptions::default().interval(self.interval).probes(self.count);
        for code in self.ignore {
            options = options.ignore(code);
        }
        if let Some(path) = &self.baseline {
            options = options.baseline(session.load(path)?);
        }
        if let Some(plan) = load_plans(&self.plan)? {
            options = options.plan(plan);
        }
        if let Some(path) = &self.threshold_file {
            options = options.thresholds(Thresholds::load(path)?);
        }
        let report = match &session.global.load {
            Some(path) => session.load(path)?.check(&options),
            None => session.scanner()?.check_with(&options)?,
        };
        session.show(&report)?;
        Ok(Verdict { fault: report.has_faults(), complete: report.is_complete() })
    }
}
