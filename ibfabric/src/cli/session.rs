//! What all subcommands share: the source, the name map, Ctrl-C, progress and the exit status.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::SIGINT;

use super::output::{Output, Verdict, warn};
use crate::analyze::wording::list;
use crate::sim::Simulator;
use crate::{Cancel, DiscoverOptions, Error, Fabric, NameMap, Options, Progress, Result, Scanner};

#[derive(clap::Args)]
pub(super) struct Global {
    /// Use this device, such as mlx5_0 [default: the first that can send SMPs]
    #[arg(short = 'C', long = "ca", visible_alias = "Ca", value_name = "DEVICE", global = true)]
    #[arg(help_heading = "Source", conflicts_with_all = ["sim", "load"])]
    pub(super) device: Option<String>,

    /// Use this port of the device
    #[arg(short = 'P', long = "port", visible_alias = "Port", value_name = "PORT", global = true)]
    #[arg(help_heading = "Source", conflicts_with_all = ["sim", "load"])]
    pub(super) local_port: Option<u8>,

    /// Use the simulator, on the built-in fabric `demo` or on a saved one
    #[arg(long, value_name = "demo|FILE", global = true, help_heading = "Source")]
    pub(super) sim: Option<PathBuf>,

    /// Read a topology file or a snapshot, and send nothing
    #[arg(long, value_name = "FILE", global = true, help_heading = "Source")]
    #[arg(conflicts_with = "sim")]
    pub(super) load: Option<PathBuf>,

    /// Wait this long for each attempt
    #[arg(short, long, value_name = "MS", global = true, help_heading = "Sending")]
    #[arg(default_value_t = 500, value_parser = clap::value_parser!(u64).range(1..=3_600_000))]
    timeout: u64,

    /// Keep this many SMPs in flight
    #[arg(short, long, value_name = "N", global = true, help_heading = "Sending")]
    #[arg(alias = "outstanding_smps", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=Options::MAX_WINDOW as i64))]
    outstanding_smps: u8,

    /// The M_Key of a protected fabric
    // Read later, as clap would print a key that it refuses.
    #[arg(short = 'y', long, value_name = "KEY", global = true, help_heading = "Sending")]
    #[arg(alias = "m_key")]
    m_key: Option<String>,

    /// The service level of all but SMPs
    #[arg(long, global = true, help_heading = "Sending", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u8).range(..16))]
    sl: u8,

    /// The entry of the local P_Key table for all but SMPs [default: the default partition's]
    #[arg(long, value_name = "INDEX", global = true, help_heading = "Sending")]
    pkey_index: Option<u16>,

    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    pub(super) json: bool,

    /// Name nodes by this file [default: /etc/rdma/ib-node-name-map, if it exists]
    #[arg(long, value_name = "FILE", global = true, help_heading = "Output")]
    node_name_map: Option<PathBuf>,

    /// Exit 0 instead of 3 if part of the fabric could not be read
    #[arg(long, global = true, help_heading = "Output")]
    allow_partial: bool,

    /// Log retries and gaps; given twice, each MAD
    #[arg(long, global = true, help_heading = "Output", action = clap::ArgAction::Count)]
    debug: u8,
}

/// Reads an interval.
pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, from 0.001 to 86400")
}

fn load(path: &Path) -> Result<Fabric> {
    let fabric = Fabric::load(path)?;
    if let Some(hops) = fabric.origin().max_hops {
        warn(format_args!("{} holds only the nodes within a hop limit of {hops}", path.display()));
    }
    Ok(fabric)
}

pub(super) struct Session {
    pub(super) global: Global,
    pub(super) out: Output,
    cancel: Cancel,
    progress: ProgressBar,
}

impl Session {
    pub(super) fn new(global: Global) -> Result<Self> {
        // The first Ctrl-C lets the port drain and close; a second ends the process.
        let interrupted = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_shutdown(SIGINT, 130, interrupted.clone())
            .and_then(|_| signal_hook::flag::register(SIGINT, interrupted.clone()))
            .map_err(|cause| Error::Invalid(format!("cannot handle Ctrl-C: {cause}")))?;

        let progress = ProgressBar::hidden();
        if global.debug > 0 {
            let level =
                if global.debug == 1 { tracing::Level::DEBUG } else { tracing::Level::TRACE };
            let log = tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr);
            let log = log.with_timer(tracing_subscriber::fmt::time::uptime());
            // A program that embeds the command may have a subscriber of its own.
            let _ = log.with_target(false).log_internal_errors(false).try_init();
        } else if io::stderr().is_terminal() {
            progress.set_style(ProgressStyle::with_template("{wide_msg}").expect("it is valid"));
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        let out = Output::new(progress.clone());
        Ok(Self { global, out, cancel: interrupted.into(), progress })
    }

    fn names(&self) -> Result<NameMap> {
        self.global.node_name_map.as_ref().map_or_else(NameMap::load_default, NameMap::load)
    }

    /// The settings for the local port.
    pub(super) fn options(&self) -> Result<Options> {
        let global = &self.global;
        let mut options = Options::default()
            .timeout(Duration::from_millis(global.timeout))
            .smp_window(global.outstanding_smps.into())
            .sl(global.sl)
            .cancel(self.cancel.clone());
        if let Some(device) = &global.device {
            options = options.device(device);
        }
        // To the stock tools, port 0 means any.
        if let Some(port) = global.local_port.filter(|&port| port != 0) {
            options = options.port(port);
        }
        if let Some(index) = global.pkey_index {
            options = options.pkey_index(index);
        }
        if let Some(key) = &global.m_key {
            let hex = key.strip_prefix("0x").or(key.strip_prefix("0X"));
            let key = hex.map_or_else(|| key.parse(), |hex| u64::from_str_radix(hex, 16));
            let expected = "the M_Key must be a number: decimal, or hexadecimal after 0x";
            options = options.m_key(key.map_err(|_| Error::Invalid(expected.into()))?);
        }
        Ok(options)
    }

    /// The simulator, if that is the source.
    pub(super) fn simulator(&self) -> Result<Option<Simulator>> {
        let Some(source) = &self.global.sim else { return Ok(None) };
        let simulator = match source.to_str() {
            Some("demo") => Simulator::demo(),
            _ => Simulator::new(load(source)?)?,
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
        let names = self.names()?;
        let scanner = match self.simulator()? {
            None => Scanner::open(options)?,
            Some(simulator) => Scanner::simulate(simulator, options)?,
        };
        let (scanner, bar) = (scanner.with_names(names), self.progress.clone());
        if bar.is_hidden() {
            return Ok(scanner);
        }
        Ok(scanner.on_progress(move |Progress { what, done, total }| match total {
            Some(total) => bar.set_message(format!("{done} of {total} {what}")),
            None => bar.set_message(format!("{done} {what}")),
        }))
    }

    /// A saved fabric, named by the map.
    pub(super) fn load(&self, path: &Path) -> Result<Fabric> {
        Ok(load(path)?.with_more_names(&self.names()?))
    }

    /// The fabric from whichever source was chosen.
    pub(super) fn fabric(&self, options: &DiscoverOptions) -> Result<Fabric> {
        match &self.global.load {
            Some(path) => self.load(path),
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
        let verdict = verdict?;
        flushed?;
        Ok(match verdict {
            _ if self.cancel.is_cancelled() => 130,
            Verdict { fault: true, .. } => 1,
            Verdict { complete: false, .. } if !self.global.allow_partial => 3,
            _ => 0,
        })
    }
}
