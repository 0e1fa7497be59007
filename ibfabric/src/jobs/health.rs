//! This host's own health: read it, wait or recall the last run, and judge.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use ibmad::Cancel;

use crate::analyze::health::{CODES, Demand, Health};
use crate::collect::this_host;
use crate::format::health::state;
use crate::model::{LastRun, ThisHost};
use crate::sim::Simulator;
use crate::{Error, Result};

/// The longest wait before looking whether the check was cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(100);

/// What a host should have, and what its counters are compared with.
#[derive(Clone, Debug)]
#[must_use]
pub struct HealthOptions {
    demand: Demand,
    interval: Option<Duration>,
    state: Option<PathBuf>,
    excluded: Vec<String>,
    sysfs: PathBuf,
    cancel: Cancel,
}

impl Default for HealthOptions {
    fn default() -> Self {
        Self {
            demand: Demand::default(),
            interval: None,
            state: None,
            excluded: Vec::new(),
            sysfs: "/sys".into(),
            cancel: Cancel::default(),
        }
    }
}

impl HealthOptions {
    /// Expects this many of the fabric's ports to be Active: at least one. Further ports are then
    /// no fault. By default, each port with a cable is judged.
    pub fn ports(mut self, ports: usize) -> Self {
        self.demand.ports = Some(ports.max(1));
        self
    }

    /// Expects them to run at this many Gb/s or more. By default, each is compared with its peers.
    pub fn rate(mut self, gbps: f64) -> Self {
        self.demand.gbps = Some(gbps);
        self
    }

    /// Whether the fabric is RoCE, and not InfiniBand. By default, that is inferred.
    pub fn roce(mut self, roce: bool) -> Self {
        self.demand.roce = Some(roce);
        self
    }

    /// Reads twice, this far apart, and judges what has risen. With a [state](Self::state), it does
    /// so only while that holds no run.
    pub fn interval(self, interval: Duration) -> Self {
        Self { interval: Some(interval), ..self }
    }

    /// Judges what has risen since the run that wrote this file, and writes it anew.
    pub fn state(self, path: impl Into<PathBuf>) -> Self {
        Self { state: Some(path.into()), ..self }
    }

    /// Does not read this device at all.
    pub fn exclude(mut self, device: impl Into<String>) -> Self {
        self.excluded.push(device.into());
        self
    }

    /// Reports nothing that has this code, such as `pcie-degraded`.
    pub fn ignore(mut self, code: impl Into<String>) -> Self {
        self.demand.ignored.push(code.into().trim().to_lowercase());
        self
    }

    /// Where sysfs is mounted: `/sys` by default.
    pub fn sysfs(self, root: impl Into<PathBuf>) -> Self {
        Self { sysfs: root.into(), ..self }
    }

    /// The flag that ends the wait of an [interval](Self::interval).
    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    fn validate(&self) -> Result<()> {
        if self.demand.gbps.is_some_and(|gbps| !(gbps.is_finite() && gbps > 0.0)) {
            return Err(Error::Invalid("the rate must be a number of Gb/s above 0".into()));
        }
        match self.demand.ignored.iter().find(|code| !CODES.contains(&code.as_str())) {
            Some(code) => Err(Error::Invalid(format!(
                "no finding of a health check has the code {code:?}. The codes are {}",
                CODES.join(", ")
            ))),
            None => Ok(()),
        }
    }
}

impl Health {
    /// Judges this host's ports by what sysfs says of them. It needs no root, and sends nothing.
    ///
    /// ```no_run
    /// use ibfabric::{Health, HealthOptions};
    ///
    /// let health = Health::check(&HealthOptions::default().ports(8).rate(400.0))?;
    /// if health.has_faults() {
    ///     println!("{}", health.headline());
    /// }
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn check(options: &HealthOptions) -> Result<Self> {
        options.validate()?;
        let read = || this_host::read(&options.sysfs, &options.excluded);
        let mut host = read()?;
        let mut last = last_run(options, &host)?;
        if let (None, Some(interval)) = (&last, options.interval) {
            last = Some(Self::judge(host, None, &options.demand).as_last_run(None));
            wait(interval, &options.cancel)?;
            host = read()?;
        }
        let health = Self::judge(host, last.as_ref(), &options.demand);
        if let Some(path) = &options.state {
            state::save(path, &health.as_last_run(last.as_ref()))?;
        }
        Ok(health)
    }
}

impl Simulator {
    /// Judges the port that it is attached to, which has no counters in sysfs and no PCIe link.
    pub fn health(&self, options: &HealthOptions) -> Result<Health> {
        options.validate()?;
        if options.interval.is_some() || options.state.is_some() {
            return Err(Error::Invalid("a simulated host has no counters to compare".into()));
        }
        let mut host = ThisHost::simulated(self.stat().devices());
        host.ports.retain(|it| !options.excluded.contains(&it.port.device));
        Ok(Health::judge(host, None, &options.demand))
    }
}

fn last_run(options: &HealthOptions, host: &ThisHost) -> Result<Option<LastRun>> {
    let Some(path) = &options.state else { return Ok(None) };
    // After a reboot, or on another host, the counters are not the same ones.
    let Some(mut last) = state::load(path)?.filter(|last| last.boot_id == host.boot_id) else {
        return Ok(None);
    };
    last.ports.retain(|port| !options.excluded.contains(&port.device));
    Ok(Some(last))
}

fn wait(interval: Duration, cancel: &Cancel) -> Result<()> {
    let start = Instant::now();
    while let Some(left) = interval.checked_sub(start.elapsed()) {
        if cancel.is_cancelled() {
            return Err(ibmad::Error::Cancelled.into());
        }
        thread::sleep(left.min(CANCEL_POLL));
    }
    Ok(())
}
