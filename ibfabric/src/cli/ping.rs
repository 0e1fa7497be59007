//! `ibfabric ping`.

use std::time::Duration;

use super::{Session, Verdict, seconds, warn};
use crate::{Error, Guid, PingOptions, Result};

/// Ping a host that runs `ibfabric ping --serve` or `ibping -S`
#[derive(clap::Args)]
pub(super) struct Args {
    /// A LID, a GUID or a name
    #[arg(required_unless_present = "serve")]
    target: Option<String>,
    /// Answer pings until Ctrl-C
    #[arg(short = 'S', long, alias = "Server")]
    #[arg(conflicts_with_all = ["target", "guid", "count", "interval", "sim"])]
    serve: bool,
    /// Take the target for a port GUID
    #[arg(short = 'G', long, alias = "Guid")]
    guid: bool,
    /// Send this many pings
    #[arg(short, long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Seconds between them
    #[arg(short, long, value_name = "S", default_value = "1", value_parser = seconds)]
    interval: Duration,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        // Only a name needs discovery, so a virtual function can ping and be pinged.
        let is_name =
            |target: &String| !self.guid && !target.starts_with(|c: char| c.is_ascii_digit());
        let options = session.options()?.needs_smps(self.target.as_ref().is_some_and(is_name));
        let mut scanner = session.scanner_with(options)?;
        let target = match self.target {
            Some(text) if self.guid => {
                let guid = text.parse::<Guid>();
                guid.map_err(|error| Error::Invalid(format!("{text:?}: {error}")))?.to_string()
            }
            Some(text) => text,
            None => {
                warn(format_args!("answering pings on {}", scanner.client().local_port()?));
                match scanner.serve_pings()? {}
            }
        };

        let options = PingOptions::default().count(self.count.into()).interval(self.interval);
        let (mut so_far, mut printed) = (None, Ok(()));
        let outcome = scanner.ping_with(&target, &options, |pings| {
            if let Some(line) =
                pings.describe_last().filter(|_| !session.global.json && printed.is_ok())
            {
                printed = session.out.line(line).and_then(|()| session.out.flush());
            }
            so_far = Some(pings.clone());
        });
        printed?;
        // The statistics come after Ctrl-C too.
        if let Some(pings) = so_far {
            match session.global.json {
                true => session.out.json(pings)?,
                false => session.out.print(format_args!("\n{pings}"))?,
            }
        }
        let fault = outcome?.has_faults();
        if fault {
            session.out.flush()?;
            warn("a host answers only while it runs `ibfabric ping --serve` or `ibping -S`");
        }
        Ok(Verdict { fault, complete: true })
    }
}
