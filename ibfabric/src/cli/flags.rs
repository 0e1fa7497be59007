//! The flags that every subcommand takes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ibmad::Options;

use crate::{Error, Result, format};

#[derive(clap::Args)]
pub(super) struct Global {
    /// Use this device, such as mlx5_0 [default: the first that can send SMPs]
    #[arg(short = 'C', long = "ca", visible_alias = "Ca", value_name = "DEVICE", global = true)]
    #[arg(help_heading = "Source", conflicts_with_all = ["sim", "load"])]
    pub(super) device: Option<String>,

    /// Use this port of the device
    #[arg(short = 'P', long = "port", visible_alias = "Port", value_name = "PORT", global = true)]
    #[arg(help_heading = "Source", conflicts_with_all = ["sim", "load"])]
    local_port: Option<u8>,

    /// Use the simulator, on the built-in fabric `demo` or on a saved one
    #[arg(long, value_name = "demo|FILE", global = true, help_heading = "Source")]
    pub(super) sim: Option<PathBuf>,

    /// Read a snapshot, ibdiagnet's folder, or the output of ibnetdiscover or iblinkinfo, and send
    /// nothing
    #[arg(long, value_name = "FILE", global = true, help_heading = "Source")]
    #[arg(conflicts_with = "sim")]
    pub(super) load: Option<PathBuf>,

    /// Add forwarding tables to that file: a file or a folder from ibroute, dump_fts or OpenSM
    #[arg(long, value_name = "PATH", global = true, help_heading = "Source")]
    pub(super) load_routes: Option<PathBuf>,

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

    /// Take M_Keys from this file, which keeps them out of `ps`: OpenSM's guid2mkey, or one key
    #[arg(long, value_name = "FILE", global = true, help_heading = "Sending")]
    m_key_file: Option<PathBuf>,

    /// Take the keys for PerfMgt from this file: a guid2pmkey, or one key
    #[arg(long, value_name = "FILE", global = true, help_heading = "Sending")]
    pm_key_file: Option<PathBuf>,

    /// Take the vendor keys for the physical layer from this file: a guid2vskey, or one key
    #[arg(long, value_name = "FILE", global = true, help_heading = "Sending")]
    vs_key_file: Option<PathBuf>,

    /// The service level for every MAD that is not an SMP
    #[arg(long, global = true, help_heading = "Sending", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u8).range(..16))]
    sl: u8,

    /// The P_Key index for every MAD that is not an SMP [default: the default partition's]
    #[arg(long, value_name = "INDEX", global = true, help_heading = "Sending")]
    pkey_index: Option<u16>,

    /// Print one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    pub(super) json: bool,

    /// Name nodes by this file [default: /etc/rdma/ib-node-name-map, if it exists]
    #[arg(long, value_name = "FILE", global = true, help_heading = "Output")]
    pub(super) node_name_map: Option<PathBuf>,

    /// Exit 0 instead of 3 if part of the fabric could not be read
    #[arg(long, global = true, help_heading = "Output")]
    pub(super) allow_partial: bool,

    /// Log retries and gaps; given twice, each MAD
    #[arg(long, global = true, help_heading = "Output", action = clap::ArgAction::Count)]
    pub(super) debug: u8,
}

impl Global {
    /// The local port's number, if one was chosen. To the stock tools, port 0 means any.
    pub(super) fn port(&self) -> Option<u8> {
        self.local_port.filter(|&port| port != 0)
    }

    /// Whether a flag says where the fabric is to come from.
    pub(super) fn names_a_source(&self) -> bool {
        self.load.is_some()
            || self.sim.is_some()
            || self.device.is_some()
            || self.local_port.is_some()
    }

    /// The file that the fabric is to come from, as it is or through the simulator.
    pub(super) fn source_file(&self) -> Option<&Path> {
        self.load.as_deref().or(self.sim.as_deref().filter(|path| path.as_os_str() != "demo"))
    }

    /// The settings for the local port.
    pub(super) fn options(&self) -> Result<Options> {
        let mut options = Options::default()
            .timeout(Duration::from_millis(self.timeout))
            .smp_window(self.outstanding_smps.into())
            .sl(self.sl);
        if let Some(device) = &self.device {
            options = options.device(device);
        }
        if let Some(port) = self.port() {
            options = options.port(port);
        }
        if let Some(index) = self.pkey_index {
            options = options.pkey_index(index);
        }
        if let Some(key) = &self.m_key {
            options = options.m_key(m_key(key)?);
        }
        if let Some(path) = &self.m_key_file {
            options = options.m_keys(format::read_m_keys(path)?);
        }
        if let Some(path) = &self.pm_key_file {
            options = options.pm_keys(format::read_pm_keys(path)?);
        }
        if let Some(path) = &self.vs_key_file {
            options = options.vs_keys(format::read_vs_keys(path)?);
        }
        Ok(options)
    }
}

/// The error does not repeat the text, which may be nearly the key.
fn m_key(text: &str) -> Result<u64> {
    let expected = "the M_Key must be a number: decimal, or hexadecimal after 0x";
    format::parse_number(text).ok_or(Error::Invalid(expected.into()))
}

/// Reads an interval.
pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if (0.001..=86_400.0).contains(&seconds) => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err("expected seconds, from 0.001 to 86400"),
    }
}
