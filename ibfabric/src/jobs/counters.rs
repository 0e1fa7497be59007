//! Reading the counters, once or at intervals, and clearing them.

use std::time::{Duration, SystemTime};

use ibmad::wire::Clear;

use super::Scanner;
use crate::Result;
use crate::collect::CounterOptions;
use crate::model::{Fabric, NoReading, PortId, Sweep};

impl Scanner {
    /// Reads the errors and traffic of every port that has link. It needs no subnet manager, once
    /// one has routed the fabric, and can be repeated without discovering again.
    ///
    /// A PerfMgt reply does not say who sent it. So a LID's owner is confirmed by directed route
    /// when its traffic is first read, when it shows new errors, when one of its counters has gone
    /// down, and when this scanner has not discovered or confirmed it within a minute. It is an
    /// error if the fabric lacks the local port.
    ///
    /// ```
    /// # use ibfabric::{Count, Counter, Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let fabric = scanner.discover()?;
    /// let sweep = scanner.counters(&fabric)?;
    /// let reading = sweep.get(fabric.find("leaf1")?.port(4).unwrap()).unwrap();
    /// assert_eq!(reading.count(Counter::SymbolErrors), Count::Exact(35));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn counters(&mut self, fabric: &Fabric) -> Result<Sweep> {
        self.counters_with(fabric, &CounterOptions::default())
    }

    /// Like [`counters`](Self::counters), with options.
    pub fn counters_with(&mut self, fabric: &Fabric, options: &CounterOptions) -> Result<Sweep> {
        self.sweeper.sweep(&mut self.sender, fabric, options)
    }

    /// Reads the counters again and again: at once, and then `interval` after the last sweep began.
    /// It waits only when it is asked for the next sweep, and it never ends.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use ibfabric::{CounterOptions, Options, Rates, Result, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let fabric = scanner.discover()?;
    /// let options = CounterOptions::default();
    /// let samples = scanner.sample(&fabric, &options, Duration::from_secs(10));
    /// let sweeps: Vec<_> = samples.take(2).collect::<Result<_>>()?;
    ///
    /// let worst = Rates::between(&fabric, &sweeps[0], &sweeps[1]).worst_first()[0];
    /// assert_eq!(worst.errors_per_minute().unwrap().round(), 120.0);
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn sample<'a>(
        &'a mut self,
        fabric: &'a Fabric,
        options: &'a CounterOptions,
        interval: Duration,
    ) -> impl Iterator<Item = Result<Sweep>> {
        Samples { scanner: self, fabric, options, interval, last_start: None }
    }

    /// Clears the counters of the ports that a sweep covers, so that the sweep is the record of
    /// what they held. The details are cleared only if it has them. Returns the ports that were not
    /// cleared, or not wholly, each with the reason.
    ///
    /// This is the only call that writes. Every tool that watches these counters will see them
    /// fall. A port is left alone if the sweep could not read all of it, or if its LID cannot first
    /// be confirmed by directed route. It is an error if the fabric is only what a
    /// [walk](Self::walk_to) found.
    pub fn clear_counters(
        &mut self,
        fabric: &Fabric,
        sweep: &Sweep,
        what: Clear,
    ) -> Result<Vec<(PortId, NoReading)>> {
        self.sweeper.clear(&mut self.sender.client, fabric, sweep, what)
    }
}

struct Samples<'a> {
    scanner: &'a mut Scanner,
    fabric: &'a Fabric,
    options: &'a CounterOptions,
    interval: Duration,
    last_start: Option<SystemTime>,
}

impl Samples<'_> {
    fn next_sweep(&mut self) -> Result<Sweep> {
        if let Some(start) = self.last_start {
            self.scanner.wait(start, self.interval)?;
        }
        let sweep = self.scanner.counters_with(self.fabric, self.options)?;
        self.last_start = Some(sweep.time());
        Ok(sweep)
    }
}

impl Iterator for Samples<'_> {
    type Item = Result<Sweep>;

    fn next(&mut self) -> Option<Result<Sweep>> {
        Some(self.next_sweep())
    }
}
