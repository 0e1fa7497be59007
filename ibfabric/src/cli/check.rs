//! `ibfabric check`.

use std::path::PathBuf;
use std::time::Duration;

use super::routes::scanner_of_tables;
use super::rules::Rules;
use super::{Session, Verdict, seconds, warn};
use crate::format::file::is_stdout;
use crate::{CheckOptions, Report, Result, Thresholds};

/// Check the whole fabric for faults, as ibdiagnet does
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    flags: Flags,
}

// `report` takes these too.
#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    rules: Rules,
    /// Also read the forwarding tables, and check the routes
    #[arg(long)]
    routes: bool,
    /// Also read and check firmware, modules and bit error rates
    #[arg(long)]
    physical: bool,
    /// Seconds between the two sweeps of the counters
    #[arg(long, value_name = "S", default_value = "1", value_parser = seconds)]
    #[arg(conflicts_with = "load")]
    interval: Duration,
    /// Send this many probes over each cable, to find rare losses
    #[arg(short, long, value_name = "N", default_value_t = 0, conflicts_with = "load")]
    count: u32,
    /// Take the thresholds for old errors and bit error rates from this file, in the format of
    /// ibqueryerrors
    #[arg(short = 'T', long, value_name = "FILE")]
    threshold_file: Option<PathBuf>,
    /// Add today's faults to this file, for --known
    #[arg(long, value_name = "FILE")]
    write_known: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let options = self.flags.options(session)?.traffic(false);
        let report = self.flags.run(session, &options)?;
        // On standard output, the file of known faults takes the place of the report.
        if !self.flags.prints_known() {
            session.show(&report)?;
        }
        self.flags.write_known(session, &report)?;
        Ok(verdict(&report))
    }
}

impl Flags {
    /// Reads the files that they name.
    pub(super) fn options(&self, session: &Session) -> Result<CheckOptions> {
        let mut options = self.rules.read(session)?.interval(self.interval).probes(self.count);
        options = options.routes(self.routes).physical(self.physical);
        if let Some(path) = &self.threshold_file {
            options = options.thresholds(Thresholds::load(path)?);
        }
        Ok(options)
    }

    /// Checks the fabric, from whichever source was chosen.
    pub(super) fn run(&self, session: &Session, options: &CheckOptions) -> Result<Report> {
        match &session.global.load {
            Some(path) => Ok(session.load_source(path)?.check(options)),
            None if self.routes => scanner_of_tables(session)?.check_with(options),
            None => session.scanner()?.check_with(options),
        }
    }

    /// Whether the known faults are to go to standard output.
    pub(super) fn prints_known(&self) -> bool {
        self.write_known.as_deref().is_some_and(is_stdout)
    }

    pub(super) fn write_known(&self, session: &mut Session, report: &Report) -> Result<()> {
        let Some(path) = &self.write_known else { return Ok(()) };
        session.out.flush()?;
        report.save_known(path)?;
        if !is_stdout(path) {
            warn(format_args!("today's faults are in {}, for --known", path.display()));
        }
        Ok(())
    }
}

pub(super) fn verdict(report: &Report) -> Verdict {
    Verdict { fault: report.has_faults(), complete: report.is_complete() }
}
