//! `ibfabric errors`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::nodelist::{Nodelist, find_job};
use super::unread::{last_sweep, warn_if_most_are_silent, warn_of_unread};
use super::{Session, Verdict, warn};
use crate::format::ErrorReport;
use crate::{Counter, CounterOptions, ErrorCheck, Result, Thresholds};

/// List the ports with too many errors, as ibqueryerrors does
#[derive(clap::Args)]
pub(super) struct Args {
    /// Also show what passed
    #[arg(short, long, overrides_with = "brief")]
    verbose: bool,
    /// Name the ports that failed, but not their counters
    #[arg(short, long)]
    brief: bool,
    /// Use no colours on a terminal
    #[arg(short = 'N', long, alias = "nocolor")]
    no_color: bool,
    /// Take thresholds from this file, with lines such as SymbolErrorCounter=10
    #[arg(short = 'T', long, value_name = "FILE")]
    threshold_file: Option<PathBuf>,
    /// Do not check these counters
    #[arg(short, long, value_name = "COUNTER,...", value_delimiter = ',')]
    suppress: Vec<Counter>,
    #[command(flatten)]
    hosts: Nodelist,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let mut thresholds = match &self.threshold_file {
            Some(path) => Thresholds::load(path)?,
            None => Thresholds::default(),
        };
        for &counter in &self.suppress {
            thresholds = thresholds.without(counter);
        }
        let hosts = self.hosts.read()?;
        if let Some(path) = session.global.load.clone() {
            let fabric = session.load_source(&path)?;
            let job = find_job(session, &fabric, hosts.as_ref())?;
            let sweep = last_sweep(&fabric, &path)?;
            return self.report(session, &ErrorCheck::judge(&fabric, job, sweep, &thresholds));
        }
        let mut scanner = session.scanner()?;
        let fabric = scanner.discover()?;
        let job = find_job(session, &fabric, hosts.as_ref())?;
        let mut options = CounterOptions::default().traffic(false);
        if let Some(job) = &job {
            options = options.ports(job.ports());
        }
        let sweep = scanner.counters_with(&fabric, &options)?;
        self.report(session, &ErrorCheck::judge(&fabric, job, &sweep, &thresholds))
    }

    fn report(&self, session: &mut Session, check: &ErrorCheck<'_>) -> Result<Verdict> {
        if session.global.json {
            session.out.json(check)?;
        } else {
            let color = !self.no_color && io::stdout().is_terminal();
            let layout = ErrorReport::default().verbose(self.verbose).brief(self.brief);
            session.out.print(layout.color(color).of(check))?;
        }
        session.out.warn_of_gaps(check.fabric)?;
        // The classic layout has named them already.
        if session.global.json || !check.is_routed {
            warn_of_unread("read", check.unread());
        }
        warn_if_most_are_silent(check.unread(), check.ports_checked() + check.unread().len());
        let stuck = check.exceeded().iter().filter(|(_, excess)| excess.saturated).count();
        if check.has_faults() {
            warn("errors may be old: `ibfabric counters --interval 10` shows which are growing");
        }
        if stuck > 0 {
            warn(format_args!(
                "saturated counters, which fail at any threshold and hide new errors: {stuck}"
            ));
        }
        Ok(Verdict { fault: check.has_faults(), complete: check.is_complete() })
    }
}
