//! A discovery, and then all else that the checks read.

mod groups;
mod managers;
mod partitions;
mod probes;
mod reach;

use std::time::Duration;

pub(super) use groups::has_joined;
pub(super) use reach::Reach;

use super::Scanner;
use crate::{CounterOptions, DiscoverOptions, Fabric, Result};

/// How to survey.
#[derive(Clone, Debug)]
#[must_use]
pub struct SurveyOptions {
    pub(super) interval: Duration,
    probes: u32,
    counters: bool,
}

impl Default for SurveyOptions {
    fn default() -> Self {
        Self { interval: Duration::from_secs(1), probes: 0, counters: true }
    }
}

impl SurveyOptions {
    pub(super) fn of(c: &crate::CheckOptions) -> Self {
        let d = Self::default();
        Self { interval: c.interval.unwrap_or(d.interval), probes: c.probes.unwrap_or(0), ..d }
    }

    /// Starts the two sweeps of the counters at least this far apart: 1 s by default.
    pub fn interval(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// Sends this many probes over each cable, to show rare losses. By default only the cables on
    /// which discovery lost a request are probed.
    pub fn probes(self, probes: u32) -> Self {
        Self { probes, ..self }
    }

    /// With `false`, reads no counters.
    pub fn counters(self, counters: bool) -> Self {
        Self { counters, ..self }
    }
}

impl Scanner {
    /// Collects all that [`Fabric::check`] reads: the topology with each cable probed from both
    /// ends, the subnet managers, the P_Key tables, IPoIB's broadcast groups, and two sweeps of the
    /// counters.
    pub fn survey(&mut self) -> Result<Fabric> {
        self.survey_with(&SurveyOptions::default())
    }

    /// Like [`survey`](Self::survey), with options.
    pub fn survey_with(&mut self, options: &SurveyOptions) -> Result<Fabric> {
        let mut fabric =
            self.explore(&DiscoverOptions::default().both_ends(true), options.probes)?;
        if !options.counters {
            self.read_subnet(&mut fabric)?;
            return Ok(fabric);
        }
        self.sweep_twice(fabric, &CounterOptions::default(), options.interval, Self::read_subnet)
    }

    /// Discovers the fabric, and asks for its [subnet managers](Fabric::managers).
    pub fn find_managers(&mut self) -> Result<Fabric> {
        let mut fabric = self.explore(&DiscoverOptions::default(), 0)?;
        let managers = managers::read(&mut self.client, &fabric, &Reach::new(&fabric))?;
        fabric.sections.managers = Some(managers);
        Ok(fabric)
    }

    /// Adds the subnet managers, the P_Key tables and the broadcast groups.
    fn read_subnet(&mut self, fabric: &mut Fabric) -> Result<()> {
        let reach = Reach::new(fabric);
        let managers = managers::read(&mut self.client, fabric, &reach)?;
        let pkeys = partitions::read(&mut self.client, &mut self.progress, fabric, &reach)?;
        (fabric.sections.managers, fabric.sections.pkeys) = (Some(managers), Some(pkeys));
        fabric.sections.groups = groups::read(&mut self.client, fabric)?;
        Ok(())
    }

    /// Adds two sweeps that begin at least `interval` apart, and does other work between them.
    pub(super) fn sweep_twice(
        &mut self,
        mut fabric: Fabric,
        counters: &CounterOptions,
        interval: Duration,
        between: impl FnOnce(&mut Self, &mut Fabric) -> Result<()>,
    ) -> Result<Fabric> {
        let first = self.counters_with(&fabric, counters)?;
        between(self, &mut fabric)?;
        let taken = self.client.time().duration_since(first.time()).unwrap_or_default();
        if first.records().any(|(_, record)| record.is_ok()) {
            self.client.sleep(interval.saturating_sub(taken))?;
        }
        let second = self.counters_with(&fabric, counters)?;
        Ok(fabric.with_sweep(first).with_sweep(second))
    }

    /// Discovers the fabric, and finds the cables that later requests should avoid.
    pub(super) fn explore(&mut self, options: &DiscoverOptions, probes: u32) -> Result<Fabric> {
        let mut fabric = self.discover_with(options)?;
        let (client, progress) = (&mut self.client, &mut self.progress);
        if probes > 0 {
            probes::probe_all(client, progress, &mut fabric, probes)?;
        }
        let located = probes::locate(client, progress, &fabric, probes.saturating_mul(2))?;
        fabric.sections.probes = Some(located);
        Ok(fabric)
    }
}
