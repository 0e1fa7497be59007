//! `ibfabric watch`.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use terminal_size::{Height, Width, terminal_size};

use super::rules::Rules;
use super::{Session, Verdict, seconds, status, warn};
use crate::format::file::is_stdout;
use crate::model::count;
use crate::{Error, Event, Monitor, Result, Scanner, Severity, Update, format};

/// A trouble that comes with each sweep is named only this often.
const REPEAT_WARNINGS_AFTER: Duration = Duration::from_secs(600);
const EVENTS_ON_SCREEN: usize = 6;

/// Poll all ports, report events and serve Prometheus metrics
#[derive(clap::Args)]
pub(super) struct Args {
    /// Seconds from the start of one sweep to that of the next
    #[arg(short, long, value_name = "S", default_value = "5", value_parser = seconds)]
    interval: Duration,
    /// End after this many sweeps [default: never]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Show a live table of the worst and the busiest links
    #[arg(long, conflicts_with = "json")]
    top: bool,
    /// Serve /metrics at HOST:PORT, or at a PORT of 127.0.0.1. The usual port is 9315
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// Write the metrics to this file after each sweep, as for node_exporter
    #[arg(long, value_name = "FILE")]
    textfile: Option<PathBuf>,
    /// Also export firmware, modules and bit error rates
    #[arg(long)]
    physical: bool,
    /// Seconds between two readings of the physical layer
    #[arg(long, value_name = "S", default_value_t = 900, requires = "physical")]
    #[arg(value_parser = clap::value_parser!(u64).range(60..=86_400))]
    physical_interval: u64,
    #[command(flatten)]
    rules: Rules,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse() {
        return Ok(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
    }
    let expected = "expected PORT, or HOST:PORT such as 0.0.0.0:9315";
    let mut addresses = text.to_socket_addrs().map_err(|cause| format!("{expected}: {cause}"))?;
    addresses.next().ok_or(expected.into())
}

impl Args {
    fn has_scrapers(&self) -> bool {
        self.listen.is_some() || self.textfile.is_some()
    }

    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        if self.top && !io::stdout().is_terminal() {
            return Err(Error::Invalid("--top needs a terminal".into()));
        }
        if self.physical && !self.has_scrapers() {
            warn("--physical only adds metrics, so it does nothing without --listen or --textfile");
        }
        // A service manager takes any other status for a failure.
        session.cancel_on_sigterm(status::HEALTHY)?;
        let options = self.rules.read(session)?.interval(self.interval);
        let options = options.physical(self.physical && self.has_scrapers());
        let mut monitor =
            Monitor::new(options).physical_interval(Duration::from_secs(self.physical_interval));
        let mut scanner = session.scanner()?;
        let mut run = Run {
            args: &self,
            publish: listen(self.listen)?,
            session,
            last: None,
            has_told_fault: false,
            recent_events: VecDeque::new(),
            slow_sweeps: Nag::default(),
            failed_writes: Nag::default(),
        };
        let outcome = run.watch(&mut monitor, &mut scanner);
        if outcome.is_err()
            && let (Some(path), Some(last)) = (&self.textfile, &run.last)
        {
            // Whoever reads the file would go on serving the last values.
            last.without_sight().save_metrics(path)?;
        }
        outcome?;
        let complete = run.last.is_some_and(|last| last.is_complete());
        Ok(Verdict { fault: run.has_told_fault, complete })
    }
}

type Publish = Box<dyn Fn(&Update)>;

#[cfg(feature = "http")]
fn listen(address: Option<SocketAddr>) -> Result<Option<Publish>> {
    let Some(address) = address else { return Ok(None) };
    let server = crate::MetricsServer::bind(address)?;
    warn(format_args!("serving http://{}/metrics", server.address()));
    Ok(Some(Box::new(move |update| server.publish(update))))
}

#[cfg(not(feature = "http"))]
fn listen(address: Option<SocketAddr>) -> Result<Option<Publish>> {
    match address {
        Some(_) => Err(Error::Invalid("--listen needs a build with the feature `http`".into())),
        None => Ok(None),
    }
}

struct Run<'a> {
    args: &'a Args,
    session: &'a mut Session,
    publish: Option<Publish>,
    last: Option<Update>,
    has_told_fault: bool,
    recent_events: VecDeque<Event>,
    slow_sweeps: Nag,
    failed_writes: Nag,
}

/// Keeps a warning from filling a log.
#[derive(Default)]
struct Nag(Option<SystemTime>);

impl Nag {
    fn is_due(&mut self, now: SystemTime) -> bool {
        let is_due = self.0.is_none_or(|last| now < last || now >= last + REPEAT_WARNINGS_AFTER);
        if is_due {
            self.0 = Some(now);
        }
        is_due
    }
}

impl Run<'_> {
    fn watch(&mut self, monitor: &mut Monitor, scanner: &mut Scanner) -> Result<()> {
        // The simulator's clock would race, with no end to come to.
        let is_paced = scanner.client().is_simulated() && self.args.count.is_none();
        for _ in 0..self.args.count.unwrap_or(u64::MAX) {
            let next = Instant::now() + self.args.interval;
            let update = monitor.update(scanner)?;
            self.session.hide_progress();
            if let Some(publish) = &self.publish {
                publish(&update);
            }
            let saved =
                self.args.textfile.as_ref().map_or(Ok(()), |path| update.save_metrics(path));
            if self.last.is_none() && saved.is_err() {
                return saved;
            }
            // A disk that fills up after months is no reason to stop what still works.
            let has_scrapers = self.args.has_scrapers();
            match saved.and(self.show(&update)) {
                Err(error) if !has_scrapers => return Err(error),
                Err(error) if self.failed_writes.is_due(update.time()) => warn(error),
                _ => {}
            }
            self.last = Some(update);

            if self.session.out.is_closed() && !has_scrapers {
                break;
            }
            while is_paced && Instant::now() < next && !self.session.is_cancelled() {
                thread::sleep(next.duration_since(Instant::now()).min(Duration::from_millis(100)));
            }
        }
        Ok(())
    }

    fn show(&mut self, update: &Update) -> Result<()> {
        self.has_told_fault |= update.events().iter().any(|it| it.severity > Severity::Info);
        if self.args.top {
            return self.draw(update);
        }
        if self.last.as_ref().is_none_or(|last| last.totals.sweeps == 0)
            && let Some(greeting) = format::greeting(update)
        {
            warn(greeting);
        }
        if update.skipped() > 0 && self.slow_sweeps.is_due(update.time()) {
            let took = self.last.as_ref().map_or(0.0, |last| last.duration().as_secs_f64());
            warn(format_args!(
                "skipped {} to keep the schedule, and {} in all; the one before took {took:.2} s",
                count(update.skipped() as usize, "sweep"),
                update.totals.skipped,
            ));
        }
        // The metrics take the place of the events.
        if self.args.textfile.as_deref().is_some_and(is_stdout) {
            return Ok(());
        }
        for event in update.events() {
            if self.session.global.json {
                self.session.out.json_line(event)?;
            } else {
                self.session.out.line(event)?;
            }
        }
        self.session.out.flush()
    }

    fn draw(&mut self, update: &Update) -> Result<()> {
        self.recent_events.extend(update.events().iter().cloned());
        let excess = self.recent_events.len().saturating_sub(EVENTS_ON_SCREEN);
        self.recent_events.drain(..excess);

        let (Width(width), Height(height)) = terminal_size().unwrap_or((Width(80), Height(24)));
        let events = self.recent_events.make_contiguous();
        // The last line stays free, or the screen would scroll.
        let screen = format::top(update, events, width.into(), usize::from(height) - 1);
        // Each line is written over the old one, as clearing the screen first would flicker.
        self.session.out.print("\x1b[H")?;
        for line in screen {
            self.session.out.line(format_args!("\x1b[K{line}"))?;
        }
        self.session.out.print("\x1b[J")?;
        self.session.out.flush()
    }
}
