//! Sweeping a fabric on a schedule, for as long as it takes.

mod patrol;
#[cfg(feature = "http")]
mod server;

#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ibmad::wire::Guid;

use super::Scanner;
use crate::analyze::watch::{PhysicalLook, Sight, Totals, Tracker};
use crate::analyze::{CheckOptions, Event, Phase, Report, Update};
use crate::model::Fabric;
use crate::{Error, Result};
use patrol::Patrol;
#[cfg(feature = "http")]
pub use server::MetricsServer;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(5);
const DEFAULT_PHYSICAL_INTERVAL: Duration = Duration::from_secs(15 * 60);

/// Watches a fabric: it sweeps all counters on a steady schedule, follows the fabric's changes, and
/// tells what happens as [events](Event). It only reads.
///
/// ```
/// # use ibfabric::{CheckOptions, EventKind, Monitor, Options, Scanner, sim::Simulator};
/// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
/// let mut monitor = Monitor::new(CheckOptions::default());
/// assert!(monitor.update(&mut scanner)?.events().is_empty());
///
/// let update = monitor.update(&mut scanner)?; // Five seconds later.
/// let event = &update.events()[0];
/// assert_eq!((event.kind, &event.hosts[0][..]), (EventKind::Errors, "node04"));
/// # Ok::<(), ibfabric::Error>(())
/// ```
pub struct Monitor {
    interval: Duration,
    /// When the next sweep is to begin, by the transport's clock.
    due: Option<SystemTime>,
    /// The local port's, once it has been read.
    guid: Option<Guid>,
    patrol: Patrol,
    tracker: Tracker,
    totals: Totals,
    physical_interval: Duration,
    /// When the physical layer is next to be read, unless that is at once.
    physical_due: Option<SystemTime>,
    physical: Option<Arc<PhysicalLook>>,
}

impl Monitor {
    /// The options' [`interval`](CheckOptions::interval) is that of the sweeps, 5 s by default. It
    /// goes by all the others but `routes` and `probes`.
    pub fn new(options: CheckOptions) -> Self {
        let interval = options.interval.unwrap_or(DEFAULT_INTERVAL);
        Self {
            interval: interval.clamp(Duration::from_millis(1), Duration::from_secs(86_400)),
            due: None,
            guid: None,
            patrol: Patrol::default(),
            tracker: Tracker::new(options),
            totals: Totals::default(),
            physical_interval: DEFAULT_PHYSICAL_INTERVAL,
            physical_due: None,
            physical: None,
        }
    }

    /// How often the [physical layer](CheckOptions::physical) is read, if the options ask for it:
    /// from a minute to a day, and every 15 minutes by default. The sweeps wait meanwhile.
    #[must_use]
    pub fn physical_interval(self, interval: Duration) -> Self {
        let physical_interval =
            interval.clamp(Duration::from_secs(60), Duration::from_secs(86_400));
        Self { physical_interval, ..self }
    }

    /// Waits until the next sweep is due, and takes it. The first call discovers the fabric, and does
    /// not wait. Each call must be given the same scanner.
    ///
    /// A local port that has lost its link or its device is an event, and is tried again in each
    /// call. So an error is a cancelled call, or a first discovery that shows the options to be wrong.
    pub fn update(&mut self, scanner: &mut Scanner) -> Result<Update> {
        let (skipped, waited) = self.wait(scanner)?;
        let start = scanner.client().time();
        let (sight, mut events) = match waited.and_then(|()| self.look(scanner)) {
            Ok((sight, events)) => (Some(sight), events),
            Err(error) => (None, self.go_blind(scanner, error)?),
        };

        let client = scanner.client();
        let end = client.time();
        // The transport's clock is steady, and so does not follow when the system's is set.
        let time = if client.is_simulated() { end } else { SystemTime::now() };
        for event in &mut events {
            event.time = time;
            *self.totals.events.entry(event.kind).or_default() +=
                u64::from(event.phase != Phase::End);
        }
        self.totals.sweeps += u64::from(sight.is_some());
        self.totals.skipped += skipped;
        self.totals.discoveries = self.patrol.discoveries;
        Ok(Update {
            time,
            interval: self.interval,
            duration: end.duration_since(start).unwrap_or_default(),
            skipped,
            events: events.into(),
            open_faults: self.tracker.open_faults().into(),
            totals: self.totals.clone(),
            physical: self.physical.clone().filter(|_| sight.is_some()),
            sight,
        })
    }

    /// Waits for the next time on the schedule that has not passed. Returns how many have, and
    /// whether the device was there all along.
    fn wait(&mut self, scanner: &mut Scanner) -> Result<(u64, Result<()>)> {
        let client = scanner.client();
        let mut due = self.due.unwrap_or(client.time());
        // One that is a little late still has its turn.
        let late = client.time().duration_since(due + self.interval / 10).ok();
        let passed = late.map_or(0, |late| late.as_nanos() / self.interval.as_nanos() + 1);
        due += self.interval * u32::try_from(passed).unwrap_or(u32::MAX);

        let left = |client: &ibmad::Client| due.duration_since(client.time()).unwrap_or_default();
        let waited = client.sleep(left(client));
        if waited.as_ref().is_err_and(|error| !matches!(error, ibmad::Error::Cancelled)) {
            client.close();
        }
        client.sleep(left(client))?;
        self.due = Some(due + self.interval);
        // The first turn has a discovery in it, which is not expected to fit.
        let skipped = if self.totals.sweeps > 1 { passed as u64 } else { 0 };
        Ok((skipped, waited.map_err(Error::from)))
    }

    fn look(&mut self, scanner: &mut Scanner) -> Result<(Sight, Vec<Event>)> {
        let client = scanner.client();
        client.reopen()?;
        let port = client.local_port()?;
        // Devices may be numbered anew when their driver is loaded.
        if *self.guid.get_or_insert(port.gid.guid()) != port.gid.guid() {
            return Err(Error::Invalid(format!("{port} is now another adapter")));
        }
        let (fabric, sweep) = self.patrol.go_round(scanner, &self.tracker)?;
        let swept_at = scanner.client().time();
        // The tracker comes last: the events that it has told would be lost with an error.
        if self.tracker.options().physical && self.physical_due.is_none_or(|due| due <= swept_at) {
            self.read_physical(scanner, Fabric::clone(&fabric))?;
        }
        self.tracker.see(&fabric, &sweep, swept_at)
    }

    fn read_physical(&mut self, scanner: &mut Scanner, mut fabric: Fabric) -> Result<()> {
        let (start, options) = (scanner.client().time(), self.tracker.options());
        self.physical_due = Some(start + self.physical_interval);
        scanner.add_physical_for(&mut fabric, options.hosts.as_ref())?;
        let duration = scanner.client().time().duration_since(start).unwrap_or_default();
        let report = Report::of(fabric.into(), options);
        self.physical = Some(Arc::new(PhysicalLook { report, duration }));
        Ok(())
    }

    fn go_blind(&mut self, scanner: &mut Scanner, error: Error) -> Result<Vec<Event>> {
        let has_seen_fabric = self.totals.sweeps > 0;
        if error.is_cancelled() || (matches!(error, Error::Invalid(_)) && !has_seen_fabric) {
            return Err(error);
        }
        let client = scanner.client();
        if matches!(error, Error::Mad(ibmad::Error::Io { .. })) {
            client.close();
        }
        self.patrol.forget();
        Ok(self.tracker.see_nothing(&error, client.time()))
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Monitor(every {:?}, {} sweeps)", self.interval, self.totals.sweeps)
    }
}
