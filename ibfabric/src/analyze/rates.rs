//! What changed between two sweeps, and how fast.

use std::cmp::Reverse;
use std::time::Duration;

use crate::model::{Count, Counter, Fabric, Growth, NoReading, Port, Reading, ReadingPair, Sweep};

/// Data counters count words of four octets, at every width.
const OCTETS_PER_WORD: f64 = 4.0;

/// What changed between two sweeps, and how fast.
///
/// ```
/// # use std::time::Duration;
/// # use ibfabric::{Options, Rates, Scanner, sim::Simulator};
/// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
/// let fabric = scanner.discover()?;
/// let before = scanner.counters(&fabric)?;
/// scanner.client().sleep(Duration::from_secs(10))?;
/// let after = scanner.counters(&fabric)?;
///
/// let worst = Rates::between(&fabric, &before, &after).worst_first()[0];
/// assert_eq!(worst.port().to_string(), "leaf1 port 4");
/// assert_eq!(worst.errors_per_minute().unwrap().round(), 120.0);
/// # Ok::<(), ibfabric::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rates<'a> {
    pub(crate) fabric: &'a Fabric,
    before: &'a Sweep,
    after: &'a Sweep,
}

impl<'a> Rates<'a> {
    /// Compares two sweeps, in either order, on the ports of a fabric. They need not have been
    /// taken of the same discovery.
    pub fn between(fabric: &'a Fabric, a: &'a Sweep, b: &'a Sweep) -> Self {
        let (before, after) = if a.time() <= b.time() { (a, b) } else { (b, a) };
        Self::in_order(fabric, before, after)
    }

    pub(crate) fn in_order(fabric: &'a Fabric, before: &'a Sweep, after: &'a Sweep) -> Self {
        Self { fabric, before, after }
    }

    /// Compares the last two sweeps that a fabric holds, if it has two.
    pub fn of(fabric: &'a Fabric) -> Option<Self> {
        let [before, after] = fabric.sweeps().last_chunk()?;
        Some(Self { fabric, before, after })
    }

    /// The two sweeps, the earlier first.
    pub fn sweeps(&self) -> [&'a Sweep; 2] {
        [self.before, self.after]
    }

    /// A port's rates, or why one of the sweeps has no reading of it.
    pub fn get(&self, port: Port<'a>) -> Result<PortRates<'a>, NoReading> {
        self.with_earlier(port, self.after.get(port))
    }

    /// Pairs what the later sweep has for a port with its earlier reading.
    fn with_earlier(
        &self,
        port: Port<'a>,
        after: Result<Reading<'a>, NoReading>,
    ) -> Result<PortRates<'a>, NoReading> {
        // If both are missing, the later reason is the one to give.
        let after = after?;
        let before = self.before.get(port)?;
        Ok(PortRates { port, readings: ReadingPair::new(before, after) })
    }

    /// The ports that the later sweep covered, in the fabric's order.
    pub fn ports(
        self,
    ) -> impl Iterator<Item = (Port<'a>, Result<PortRates<'a>, NoReading>)> + Clone {
        let later = self.after.ports(self.fabric);
        later.map(move |(port, after)| (port, self.with_earlier(port, after)))
    }

    /// The ports that both sweeps read, by new link errors, then other new errors, then errors
    /// that cannot be known, then PortXmitWait, then traffic.
    pub fn worst_first(&self) -> Vec<PortRates<'a>> {
        let mut ports: Vec<_> = self.ports().filter_map(|(_, rates)| rates.ok()).collect();
        ports.sort_by_cached_key(|rates| Reverse(Badness::of(rates)));
        ports
    }
}

/// What changed on one port. A rate is `None` unless its counter's [`Growth`] is exact.
#[derive(Clone, Copy, Debug)]
pub struct PortRates<'a> {
    port: Port<'a>,
    readings: ReadingPair<'a>,
}

impl<'a> PortRates<'a> {
    /// The port.
    pub fn port(&self) -> Port<'a> {
        self.port
    }

    /// The two readings, the earlier first.
    pub fn readings(&self) -> [Reading<'a>; 2] {
        [self.readings.before, self.readings.after]
    }

    /// The time between the two readings. It is zero if their file does not say, as ibdiagnet's
    /// does not. Then growths are known, and rates are not.
    pub fn interval(&self) -> Duration {
        self.readings.interval()
    }

    /// The interval, if it is known.
    pub(crate) fn seconds(&self) -> Option<f64> {
        let interval = self.interval();
        if interval.is_zero() { None } else { Some(interval.as_secs_f64()) }
    }

    /// How much a counter grew.
    pub fn growth(&self, counter: Counter) -> Growth {
        self.readings.growth(counter)
    }

    /// The growth of all [error counters](Counter::is_error) together: exact if each is, and
    /// otherwise what is certain.
    pub fn errors(&self) -> Growth {
        self.sum(Counter::errors())
    }

    /// The same for the counters that [point to the cable](Counter::is_link_error).
    pub fn link_errors(&self) -> Growth {
        self.sum(Counter::link_errors())
    }

    /// Whether any counter is lower than it was.
    pub(crate) fn was_cleared(&self) -> bool {
        self.readings.has_fallen()
    }

    /// Whether a counter that points to the cable was stuck at its maximum, or held nonsense.
    pub(crate) fn hides_link_errors(&self) -> bool {
        Counter::link_errors().any(|counter| {
            self.growth(counter) == Growth::Saturated
                || self.readings.after.count(counter) == Count::Impossible
        })
    }

    fn sum(&self, counters: impl Iterator<Item = Counter>) -> Growth {
        let mut total: u64 = 0;
        let mut is_exact = true;
        for counter in counters {
            match self.growth(counter) {
                // A counter that the device does not have hides nothing.
                Growth::Unsupported => {}
                Growth::Exact(growth) => total = total.saturating_add(growth),
                inexact => {
                    total = total.saturating_add(inexact.at_least());
                    is_exact = false;
                }
            }
        }
        if is_exact { Growth::Exact(total) } else { Growth::AtLeast(total) }
    }

    /// A growth divided by the interval in seconds.
    pub(crate) fn spread(&self, growth: u64) -> Option<f64> {
        self.readings.per_second(growth)
    }

    /// A counter's growth in a second: packets for a packet counter, ticks for PortXmitWait.
    pub fn per_second(&self, counter: Counter) -> Option<f64> {
        self.spread(self.growth(counter).exact()?)
    }

    /// The [errors](Self::errors) in a minute.
    pub fn errors_per_minute(&self) -> Option<f64> {
        Some(self.spread(self.errors().exact()?)? * 60.0)
    }

    /// The bytes sent in a second.
    pub fn xmit_bytes_per_second(&self) -> Option<f64> {
        Some(self.per_second(Counter::XmitData)? * OCTETS_PER_WORD)
    }

    /// The bytes received in a second.
    pub fn rcv_bytes_per_second(&self) -> Option<f64> {
        Some(self.per_second(Counter::RcvData)? * OCTETS_PER_WORD)
    }

    /// The share of the link's capacity that sending took, where 1 is all of it.
    pub fn xmit_utilization(&self) -> Option<f64> {
        Some(self.xmit_bytes_per_second()? / self.capacity()?)
    }

    /// The share of the link's capacity that receiving took, where 1 is all of it.
    pub fn rcv_utilization(&self) -> Option<f64> {
        Some(self.rcv_bytes_per_second()? / self.capacity()?)
    }

    /// In bytes a second, in each direction.
    fn capacity(&self) -> Option<f64> {
        let rate = match self.port.rate() {
            Some(rate) => rate,
            // The other end of the cable may have been read, if this one was not.
            None => self.port.peer()?.rate()?,
        };
        Some(rate.data_gbps()? * 1e9 / 8.0)
    }
}

/// How bad a port is, the weightiest field first. These are growths and not rates, so that ports
/// that counted the same stay in the fabric's order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Badness {
    link_errors: u64,
    errors: u64,
    may_hide_errors: bool,
    wait: u64,
    traffic: u64,
}

impl Badness {
    fn of(rates: &PortRates<'_>) -> Self {
        let errors = rates.errors();
        let sent = rates.growth(Counter::XmitData).at_least();
        let received = rates.growth(Counter::RcvData).at_least();
        Self {
            link_errors: rates.link_errors().at_least(),
            errors: errors.at_least(),
            may_hide_errors: errors.exact().is_none(),
            wait: rates.growth(Counter::XmitWait).at_least(),
            traffic: sent.max(received),
        }
    }
}
