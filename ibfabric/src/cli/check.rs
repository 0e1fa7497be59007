//! `ibfabric check`.

use std::path::PathBuf;
use std::time::Duration;

use super::routes::scanner_of_tables;
use super::rules::Rules;
use super::{Session, Verdict, seconds, warn};
use crate::format::file::is_stdout;
use crate::{Result, Thresholds};

/// Look for everything that is wrong with the fabric, as ibdiagnet does
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    rules: Rules,
    /// Also read the forwarding tables, and judge the routes
    #[arg(long)]
    routes: bool,
    /// Also read and judge firmware, modules and bit error rates
    #[arg(long)]
    physical: bool,
    /// Seconds between the two sweeps of the counters
    #[arg(long, value_name = "S", default_value = "1", value_parser = seconds)]
    #[arg(conflicts_with = "load")]
    interval: Duration,
    /// Send this many probes over each cable, to find rare losses
    #[arg(short, long, value_name = "N", default_value_t = 0, conflicts_with = "load")]
    count: u32,
    /// Judge old errors and bit error rates by this file, in the format of ibqueryerrors
    #[arg(short = 'T', long, value_name = "FILE")]
    threshold_file: Option<PathBuf>,
    /// Add today's faults to this file, for --known
    #[arg(long, value_name = "FILE")]
    write_known: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let mut options = self.rules.read(session)?.interval(self.interval).probes(self.count);
        options = options.routes(self.routes).physical(self.physical).traffic(false);
        if let Some(path) = &self.threshold_file {
            options = options.thresholds(Thresholds::load(path)?);
        }
        let report = match &session.global.load {
            Some(path) => session.load_source(path)?.check(&options),
            None if self.routes => scanner_of_tables(session)?.check_with(&options)?,
            None => session.scanner()?.check_with(&options)?,
        };
        match &self.write_known {
            // The file takes the place of the report.
            Some(path) if is_stdout(path) => report.save_known(path)?,
            Some(path) => {
                session.show(&report)?;
                session.out.flush()?;
                report.save_known(path)?;
                warn(format_args!("today's faults are in {}, for --known", path.display()));
            }
            None => session.show(&report)?,
        }
        Ok(Verdict { fault: report.has_faults(), complete: report.is_complete() })
    }
}
