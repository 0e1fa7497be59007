//! `ibfabric ping`.

use std::time::Duration;

use super::{Session, Verdict, seconds, warn};
use crate::{Error, Guid, PingOptions, Pings, Query, Result};

/// Ping a host that runs `ibfabric ping --serve` or `ibping -S`
#[derive(clap::Args)]
pub(super) struct Args {
    /// A LID, a GUID or a name
    #[arg(required_unless_present = "serve")]
    target: Option<String>,
    /// Answer pings until Ctrl-C
    #[arg(short = 'S', long, alias = "Server")]
    #[arg(conflicts_with_all = ["target", "guid", "lid", "count", "interval", "flood", "sim"])]
    pub(super) serve: bool,
    /// The target is a port GUID
    #[arg(short = 'G', long, alias = "Guid")]
    guid: bool,
    /// The target is a LID
    #[arg(short = 'L', long, alias = "Lid", conflicts_with = "guid")]
    lid: bool,
    /// Send this many pings
    #[arg(short, long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Seconds between two pings
    #[arg(short, long, value_name = "S", default_value = "1", value_parser = seconds)]
    interval: Duration,
    /// Send each as soon as the last has ended, and show only the statistics
    #[arg(short, long, conflicts_with = "interval")]
    flood: bool,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let Some(target) = self.target()? else { return serve(session) };
        // Only a name needs discovery, so a virtual function can ping by LID or GUID.
        let is_name = !Query::from(target.as_str()).is_address();
        let mut scanner = session.scanner_with(session.options()?.needs_smps(is_name))?;

        let interval = if self.flood { Duration::ZERO } else { self.interval };
        let options = PingOptions::default().count(self.count.into()).interval(interval);
        let mut so_far = None;
        let mut printed = Ok(());
        let outcome = scanner.ping_with(&target, &options, |pings| {
            if printed.is_ok() && !session.global.json && !self.flood {
                printed = print_last(session, pings);
            }
            so_far = Some(pings.clone());
        });
        printed?;

        // The statistics come after Ctrl-C too.
        if let Some(pings) = so_far {
            if session.global.json {
                session.out.json(pings)?;
            } else {
                session.out.print(format_args!("\n{pings}"))?;
            }
        }
        let fault = outcome?.has_faults();
        if fault {
            session.out.flush()?;
            warn("a host answers only while it runs `ibfabric ping --serve` or `ibping -S`");
        }
        Ok(Verdict { fault, complete: true })
    }

    /// `None` for a server.
    fn target(&self) -> Result<Option<String>> {
        let Some(text) = &self.target else { return Ok(None) };
        if self.lid && Query::from(text.as_str()).lid().is_none() {
            return Err(Error::Invalid(format!("{text:?} is no LID, as -L says that it is")));
        }
        if !self.guid {
            return Ok(Some(text.clone()));
        }
        // With all its digits, even a small GUID cannot be taken for a LID.
        match text.parse::<Guid>() {
            Ok(guid) => Ok(Some(guid.to_string())),
            Err(error) => Err(Error::Invalid(format!("{text:?}: {error}"))),
        }
    }
}

fn serve(session: &Session) -> Result<Verdict> {
    let mut scanner = session.scanner_with(session.options()?.needs_smps(false))?;
    warn(format_args!("answering pings on {}", scanner.client().local_port()?));
    match scanner.serve_pings()? {}
}

fn print_last(session: &mut Session, pings: &Pings) -> Result<()> {
    if let Some(line) = pings.describe_last() {
        session.out.line(line)?;
    }
    session.out.flush()
}
