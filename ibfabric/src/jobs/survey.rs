//! A discovery, then all else that the checks read, and the checks.

use std::time::Duration;

use super::Scanner;
use crate::Result;
use crate::analyze::{CheckOptions, Report};
use crate::collect::{CounterOptions, DiscoverOptions, Planner};
use crate::collect::{groups, managers, partitions, probes};
use crate::model::{Fabric, HostList, Sweep};

/// How to survey.
#[derive(Clone, Debug)]
#[must_use]
pub struct SurveyOptions {
    pub(super) interval: Duration,
    probes: u32,
    counters: bool,
    traffic: bool,
    routes: bool,
    physical: bool,
    /// The job whose physical layer is all that is wanted of it.
    hosts: Option<HostList>,
}

impl Default for SurveyOptions {
    fn default() -> Self {
        Self {
            interval: Duration::from_secs(1),
            probes: 0,
            counters: true,
            traffic: true,
            routes: false,
            physical: false,
            hosts: None,
        }
    }
}

impl SurveyOptions {
    pub(super) fn for_check(check: &CheckOptions) -> Self {
        let default = Self::default();
        Self {
            interval: check.interval.unwrap_or(default.interval),
            probes: check.probes.unwrap_or(default.probes),
            traffic: check.traffic.unwrap_or(default.traffic),
            routes: check.routes,
            physical: check.physical,
            hosts: check.hosts.clone(),
            ..default
        }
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

    /// With `true`, also reads what [`Scanner::routes`] does.
    pub fn routes(self, routes: bool) -> Self {
        Self { routes, ..self }
    }

    /// With `true`, also reads what [`Scanner::inventory`] does.
    pub fn physical(self, physical: bool) -> Self {
        Self { physical, ..self }
    }
}

impl Scanner {
    /// Collects all that [`Fabric::check`] reads: the topology with each cable probed from both
    /// ends, the subnet managers, the P_Key tables, IPoIB's broadcast groups, and two sweeps of the
    /// counters, with the errors of the switches' ports that are down.
    pub fn survey(&mut self) -> Result<Fabric> {
        self.survey_with(&SurveyOptions::default())
    }

    /// Like [`survey`](Self::survey), with options.
    pub fn survey_with(&mut self, options: &SurveyOptions) -> Result<Fabric> {
        let both_ends = DiscoverOptions::default().both_ends(true);
        let mut fabric = self.discover_and_probe(&both_ends, options.probes)?;
        if !options.counters {
            self.read_subnet(&mut fabric, options)?;
            return Ok(fabric);
        }
        // The rest is read in the time that must pass between the sweeps anyway.
        let counters = CounterOptions::default().traffic(options.traffic);
        let first = self.counters_with(&fabric, &counters)?;
        self.read_subnet(&mut fabric, options)?;
        // A port that is down counts nothing new, so one reading of it is enough.
        self.add_two_sweeps(fabric, first, &counters.and_down_ports(), options.interval)
    }

    /// [Surveys](Self::survey) the fabric, and [checks](Fabric::check) it.
    ///
    /// ```
    /// # use ibfabric::{Code, Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let report = scanner.check()?;
    /// let worst = &report.findings()[0];
    /// assert_eq!((worst.code(), worst.hosts()), (Code::ErrorsRising, vec!["node04".into()]));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn check(&mut self) -> Result<Report> {
        self.check_with(&CheckOptions::default())
    }

    /// Like [`check`](Self::check), with options.
    pub fn check_with(&mut self, options: &CheckOptions) -> Result<Report> {
        let fabric = match options.hosts {
            Some(_) => self.survey_for_job(options)?,
            None => self.survey_with(&SurveyOptions::for_check(options))?,
        };
        Ok(Report::of(fabric.into(), options))
    }

    /// A survey with only the counters that the check of a job judges.
    fn survey_for_job(&mut self, check: &CheckOptions) -> Result<Fabric> {
        let options = SurveyOptions::for_check(check).counters(false);
        let fabric = self.survey_with(&options)?;
        let all = CounterOptions::default().traffic(options.traffic).and_down_ports();
        let ports = check.judged_ports(&fabric).into_iter().map(|id| fabric.port(id));
        let judged = all.clone().ports(ports);

        let first = self.counters_with(&fabric, &judged)?;
        let second = if check.needs_peers(&fabric, &first) { all } else { judged };
        self.add_two_sweeps(fabric, first, &second, options.interval)
    }

    /// Discovers the fabric, and asks for its [subnet managers](Fabric::managers).
    pub fn find_managers(&mut self) -> Result<Fabric> {
        let mut fabric = self.discover_and_probe(&DiscoverOptions::default(), 0)?;
        let planner = Planner::for_fabric(&fabric);
        fabric.sections.managers = Some(managers::read(self.client(), &fabric, &planner)?);
        Ok(fabric)
    }

    /// Adds the subnet managers, the P_Key tables, the broadcast groups and, if wanted, the routes
    /// and the physical layer.
    fn read_subnet(&mut self, fabric: &mut Fabric, options: &SurveyOptions) -> Result<()> {
        let planner = Planner::for_fabric(fabric);
        fabric.sections.managers = Some(managers::read(self.client(), fabric, &planner)?);
        fabric.sections.pkeys = Some(partitions::read(&mut self.sender, fabric, &planner)?);
        fabric.sections.groups = groups::read(self.client(), fabric)?;
        if options.routes {
            self.add_routes(fabric)?;
        }
        if options.physical {
            self.add_physical_for(fabric, options.hosts.as_ref())?;
        }
        Ok(())
    }

    /// Adds a sweep that was taken, and a second that begins at least `interval` after it.
    pub(super) fn add_two_sweeps(
        &mut self,
        fabric: Fabric,
        first: Sweep,
        counters: &CounterOptions,
        interval: Duration,
    ) -> Result<Fabric> {
        // With no reading to compare with, waiting would show nothing.
        if first.records().any(|(_, record)| record.is_ok()) {
            self.wait(first.time(), interval)?;
        }
        let second = self.counters_with(&fabric, &counters.clone().second())?;
        Ok(fabric.with_sweep(first).with_sweep(second))
    }

    /// Discovers the fabric, and finds the cables that later requests should avoid.
    pub(super) fn discover_and_probe(
        &mut self,
        options: &DiscoverOptions,
        probes_per_cable: u32,
    ) -> Result<Fabric> {
        let mut fabric = self.discover_with(options)?;
        if probes_per_cable > 0 {
            probes::probe_all(&mut self.sender, &mut fabric, probes_per_cable)?;
        }
        // A loss that took so many probes to show must have time to show again.
        let probes_per_test = probes_per_cable.saturating_mul(2);
        fabric.sections.probes = Some(probes::locate(&mut self.sender, &fabric, probes_per_test)?);
        Ok(fabric)
    }
}
