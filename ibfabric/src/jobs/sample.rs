//! Reading the counters at intervals.

use std::time::{Duration, SystemTime};

use crate::{CounterOptions, Fabric, Result, Scanner, Sweep};

impl Scanner {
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

    /// Waits until `interval` has passed since `start`, by the transport's clock.
    pub(super) fn wait(&mut self, start: SystemTime, interval: Duration) -> Result<()> {
        let client = self.client();
        let passed = client.time().duration_since(start).unwrap_or_default();
        Ok(client.sleep(interval.saturating_sub(passed))?)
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
