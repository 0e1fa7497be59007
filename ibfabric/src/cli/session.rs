//! What all subcommands share: the source, the name map, Ctrl-C, progress and the exit status.

use std::cell::OnceCell;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::flags::Global;
use super::output::{Output, warn};
use super::status::{self, Verdict};
use crate::analyze::wording::list;
use crate::model::Printable;
use crate::sim::Simulator;
use crate::{Cancel, DiscoverOptions, Error, Fabric, NameMap, Options, Progress, Result, Scanner};

pub(super) struct Session {
    pub(super) global: Global,
    pub(super) out: Output,
    /// Whether the report itself says which local port it was read from.
    report_has_origin: bool,
    /// Whether a signal has cancelled the run.
    is_interrupted: Arc<AtomicBool>,
    /// The exit status if it is, unless a signal has set another.
    status_after_signal: Arc<AtomicUsize>,
    progress: ProgressBar,
    /// Read once, however many files it names.
    names: OnceCell<NameMap>,
}

impl Session {
    pub(super) fn new(global: Global, report_has_origin: bool) -> Result<Self> {
        if global.load_routes.is_some() && global.source_file().is_none() {
            let reason = "tables have no cables, so --load-routes needs --load FILE or --sim FILE";
            return Err(Error::Invalid(reason.into()));
        }
        // A log and a progress line would write over each other.
        let progress = ProgressBar::hidden();
        if global.debug > 0 {
            start_log(global.debug);
        } else if io::stderr().is_terminal() {
            progress.set_style(ProgressStyle::with_template("{wide_msg}").expect("it is valid"));
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        let out = Output::new(progress.clone());
        let session = Self {
            report_has_origin,
            global,
            out,
            is_interrupted: Arc::default(),
            status_after_signal: Arc::new(AtomicUsize::new(status::INTERRUPTED.into())),
            progress,
            names: OnceCell::new(),
        };
        session.cancel_on(SIGINT, status::INTERRUPTED)?;
        Ok(session)
    }

    /// Has SIGTERM end the run as cleanly as Ctrl-C does, but with this exit status.
    pub(super) fn cancel_on_sigterm(&self, status: u8) -> Result<()> {
        self.cancel_on(SIGTERM, status)
    }

    /// The first signal lets the port drain and close; a second ends the process.
    fn cancel_on(&self, signal: i32, status: u8) -> Result<()> {
        use signal_hook::flag::{register, register_conditional_shutdown, register_usize};
        let flag = || self.is_interrupted.clone();
        register_conditional_shutdown(signal, 128 + signal, flag())
            .and_then(|_| register_usize(signal, self.status_after_signal.clone(), status.into()))
            .and_then(|_| register(signal, flag()))
            .map_err(|cause| Error::Invalid(format!("cannot handle signals: {cause}")))?;
        Ok(())
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_interrupted.load(Ordering::SeqCst)
    }

    /// Shows no more progress, as a run that goes on has other things to show.
    pub(super) fn hide_progress(&self) {
        self.progress.finish_and_clear();
        self.progress.set_draw_target(ProgressDrawTarget::hidden());
    }

    fn names(&self) -> Result<&NameMap> {
        if let Some(names) = self.names.get() {
            return Ok(names);
        }
        let names = match &self.global.node_name_map {
            Some(path) => NameMap::load(path)?,
            None => NameMap::load_default()?,
        };
        names.warnings().iter().for_each(warn);
        Ok(self.names.get_or_init(|| names))
    }

    /// The settings for the local port.
    pub(super) fn options(&self) -> Result<Options> {
        Ok(self.global.options()?.cancel(self.cancel()))
    }

    /// The flag that a signal sets.
    pub(super) fn cancel(&self) -> Cancel {
        Cancel::from(self.is_interrupted.clone())
    }

    /// The simulator, if that is the source.
    pub(super) fn simulator(&self) -> Result<Option<Simulator>> {
        let Some(source) = &self.global.sim else { return Ok(None) };
        let simulator = if source.as_os_str() == "demo" {
            Simulator::demo()
        } else {
            let fabric = self.with_routes(load(source)?)?;
            // Other gaps are simulated as silence, and so are found again.
            for gap in fabric.unknown_gaps() {
                warn(format_args!("not simulated: {gap}"));
            }
            Simulator::new(fabric)?
        };
        warn(format_args!("simulating {}; no real fabric is read", source.display()));
        let apart: Vec<_> = simulator.out_of_reach().collect();
        if !apart.is_empty() {
            warn(format_args!("not cabled to the local port, and so left out: {}", list(apart)));
        }
        Ok(Some(simulator))
    }

    /// A scanner on the real port or on the simulator.
    pub(super) fn scanner(&self) -> Result<Scanner> {
        self.scanner_with(self.options()?)
    }

    pub(super) fn scanner_with(&self, options: Options) -> Result<Scanner> {
        if self.global.load.is_some() {
            let reason =
                "this needs to send MADs, which --load does not. Try --sim with that file.";
            return Err(Error::Invalid(reason.into()));
        }
        let names = self.names()?.clone();
        let mut scanner = match self.simulator()? {
            None => self.open(options)?,
            Some(simulator) => Scanner::simulate(simulator, options)?,
        };
        if !self.progress.is_hidden() {
            let bar = self.progress.clone();
            scanner = scanner.on_progress(move |progress| bar.set_message(describe(progress)));
        }
        Ok(scanner.with_names(names))
    }

    /// Opens a real port, and says which it took if neither the flags nor the report do.
    fn open(&self, options: Options) -> Result<Scanner> {
        let mut scanner = Scanner::open(options)?;
        let client = scanner.client();
        let is_named = self.global.device.is_some() && client.other_ports().is_empty();
        if !is_named && !self.report_has_origin {
            warn(format_args!("using {}", Printable(&client.local_port()?.to_string())));
        }
        Ok(scanner)
    }

    /// A saved fabric, named by the map.
    pub(super) fn load(&self, path: &Path) -> Result<Fabric> {
        Ok(load(path)?.with_more_names(self.names()?))
    }

    /// The same for the file of `--load`, which may have its tables apart.
    pub(super) fn load_source(&self, path: &Path) -> Result<Fabric> {
        self.with_routes(self.load(path)?)
    }

    fn with_routes(&self, fabric: Fabric) -> Result<Fabric> {
        match &self.global.load_routes {
            Some(path) => fabric.load_routes(path),
            None => Ok(fabric),
        }
    }

    /// The fabric from whichever source was chosen.
    pub(super) fn fabric(&self, options: &DiscoverOptions) -> Result<Fabric> {
        match &self.global.load {
            Some(path) => self.load_source(path),
            None => self.scanner()?.discover_with(options),
        }
    }

    /// Prints something that is a whole report, as text or as JSON.
    pub(super) fn show(&mut self, report: impl Display + Serialize) -> Result<()> {
        if self.global.json { self.out.json(report) } else { self.out.print(report) }
    }

    /// Ends the output, and gives the exit status.
    pub(super) fn finish(mut self, verdict: Result<Verdict>) -> Result<u8> {
        let flushed = self.out.flush();
        self.progress.finish_and_clear();
        let after_signal = self.status_after_signal.load(Ordering::SeqCst) as u8;
        let verdict = match verdict {
            Err(error) if error.is_cancelled() => return Ok(after_signal),
            verdict => verdict?,
        };
        flushed?;
        if self.is_cancelled() {
            Ok(after_signal)
        } else if verdict.fault {
            Ok(status::FAULT)
        } else if !verdict.complete && !self.global.allow_partial {
            Ok(status::INCOMPLETE)
        } else {
            Ok(status::HEALTHY)
        }
    }
}

fn start_log(verbosity: u8) {
    let level = if verbosity == 1 { tracing::Level::DEBUG } else { tracing::Level::TRACE };
    let log = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(io::stderr)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .log_internal_errors(false);
    // A program that embeds the command may have a subscriber of its own.
    let _ = log.try_init();
}

fn describe(Progress { what, done, total }: Progress) -> String {
    match total {
        Some(total) => format!("{done} of {total} {what}"),
        None => format!("{done} {what}"),
    }
}

fn load(path: &Path) -> Result<Fabric> {
    let fabric = Fabric::load(path)?;
    if let Some(hops) = fabric.origin().max_hops {
        warn(format_args!("{} holds only the nodes within a hop limit of {hops}", path.display()));
    }
    Ok(fabric)
}
