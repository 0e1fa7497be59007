//! `ibfabric health`.

use std::path::PathBuf;
use std::time::Duration;

use super::{Session, Verdict, seconds};
use crate::format::file::is_stdout;
use crate::{Error, Health, HealthOptions, Result};

/// Check this host's ports, for a prolog or NHC. Needs no root
#[derive(clap::Args)]
pub(super) struct Args {
    /// Expect this many of the fabric's ports to be Active. Other ports may then be down
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    ports: Option<u16>,
    /// Expect them to run at this many Gb/s or more, such as 400
    #[arg(long, value_name = "GBPS")]
    rate: Option<f64>,
    /// The fabric's link layer [default: InfiniBand, unless the host is built for RoCE]
    #[arg(long, value_name = "LAYER", ignore_case = true)]
    link_layer: Option<Layer>,
    /// Count errors and link flaps for this many seconds
    #[arg(short, long, value_name = "S", value_parser = seconds)]
    interval: Option<Duration>,
    /// Count errors and link flaps since the run that wrote this file, and update the file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Do not read these devices
    #[arg(long, value_name = "DEVICE,...", value_delimiter = ',')]
    exclude: Vec<String>,
    /// Report nothing that has these codes, such as pcie-degraded
    #[arg(long, value_name = "CODE,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Write Prometheus's text to this file, as for node_exporter. With -, in place of the report
    #[arg(long, value_name = "FILE")]
    textfile: Option<PathBuf>,
    /// Where sysfs is mounted, as in a container that has the host's
    #[arg(long, value_name = "DIR", default_value = "/sys", conflicts_with = "sim")]
    sysfs: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Layer {
    Infiniband,
    #[value(alias = "roce")]
    Ethernet,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let global = &session.global;
        if global.load.is_some() {
            return Err(Error::Invalid(
                "health reads this host's ports, which no file holds".into(),
            ));
        }
        if global.device.is_some() || global.port().is_some() {
            let reason = "health judges the whole host, so it takes no -C or -P. Use --exclude to \
                          leave devices out";
            return Err(Error::Invalid(reason.into()));
        }
        let options = self.options().cancel(session.cancel());
        let health = match session.simulator()? {
            Some(simulator) => simulator.health(&options)?,
            None => Health::check(&options)?,
        };
        if let Some(path) = &self.textfile {
            health.save_metrics(path)?;
        }
        if !self.textfile.as_deref().is_some_and(is_stdout) {
            session.show(&health)?;
        }
        Ok(Verdict { fault: health.has_faults(), complete: health.is_complete() })
    }

    fn options(&self) -> HealthOptions {
        let mut options = HealthOptions::default().sysfs(&self.sysfs);
        if let Some(ports) = self.ports {
            options = options.ports(ports.into());
        }
        if let Some(gbps) = self.rate {
            options = options.rate(gbps);
        }
        if let Some(layer) = self.link_layer {
            options = options.roce(layer == Layer::Ethernet);
        }
        if let Some(interval) = self.interval {
            options = options.interval(interval);
        }
        if let Some(path) = &self.state {
            options = options.state(path);
        }
        for device in &self.exclude {
            options = options.exclude(device);
        }
        for code in &self.ignore {
            options = options.ignore(code);
        }
        options
    }
}
