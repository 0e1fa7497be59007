//! Judging a whole sweep by thresholds, as `ibcheckerrors` did.

use ibmad::Failure;

use super::{Excess, Job, Thresholds};
use crate::model::{Count, Counter, Fabric, Gap, NoReading, Node, Port, Reading, Sweep};

/// Which ports have errors beyond their thresholds, and which could not be read.
///
/// [`format::ErrorReport`](crate::format::ErrorReport) shows it in the classic layout.
///
/// ```
/// # use ibfabric::{ErrorCheck, Options, Scanner, Thresholds, sim::Simulator};
/// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
/// let fabric = scanner.discover()?;
/// let sweep = scanner.counters(&fabric)?;
/// let check = ErrorCheck::new(&fabric, &sweep, &Thresholds::default());
/// let (port, excess) = check.exceeded()[0];
/// assert_eq!(format!("{port}: {}", excess.counter), "leaf1 port 4: SymbolErrorCounter");
/// # Ok::<(), ibfabric::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ErrorCheck<'a> {
    pub(crate) fabric: &'a Fabric,
    pub(crate) is_routed: bool,
    exceeded: Vec<(Port<'a>, Excess)>,
    /// For each switch, the counters whose sum over its ports has reached the threshold.
    pub(crate) sums: Vec<(Node<'a>, Excess)>,
    unread: Vec<(Port<'a>, NoReading)>,
    ports_checked: usize,
    /// The counters whose 64-bit form holds an impossible value, which is not judged.
    pub(crate) impossible: Vec<(Port<'a>, Counter)>,
    job: Option<Job<'a>>,
}

impl<'a> ErrorCheck<'a> {
    /// Judges every port that has link.
    pub fn new(fabric: &'a Fabric, sweep: &Sweep, thresholds: &Thresholds) -> Self {
        Self::judge(fabric, None, sweep, thresholds)
    }

    /// Judges only the [ports of a job](Job::ports).
    pub fn of_job(job: &Job<'a>, sweep: &Sweep, thresholds: &Thresholds) -> Self {
        Self::judge(job.fabric, Some(job.clone()), sweep, thresholds)
    }

    pub(crate) fn judge(
        fabric: &'a Fabric,
        job: Option<Job<'a>>,
        sweep: &Sweep,
        thresholds: &Thresholds,
    ) -> Self {
        let mut check = Self {
            job,
            impossible: Vec::new(),
            fabric,
            is_routed: sweep.is_routed(),
            exceeded: Vec::new(),
            sums: Vec::new(),
            unread: Vec::new(),
            ports_checked: 0,
        };
        // One buffer serves all nodes.
        let mut readings = Vec::new();
        for node in fabric.nodes() {
            readings.clear();
            for port in node.ports() {
                if !check.covers(port) {
                    continue;
                }
                let reading = sweep.get(port);
                if let Ok(reading) = reading {
                    check.note_impossible(port, reading, thresholds);
                }
                match reading.and_then(|reading| full_reading(reading, thresholds)) {
                    Ok(reading) => {
                        check.judge_port(port, reading, thresholds);
                        readings.push(reading);
                    }
                    Err(reason) => check.unread.push((port, reason)),
                }
            }
            // `ibcheckerrors` also judges each switch as a whole.
            if node.is_switch() {
                check.judge_switch(node, &readings, thresholds);
            }
        }
        check
    }

    /// Whether a port is to be judged.
    pub(crate) fn covers(&self, port: Port<'_>) -> bool {
        port.has_link() && self.job.as_ref().is_none_or(|job| job.uses(port))
    }

    /// The nodes that it is about.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.fabric.nodes().filter(|&node| self.job.as_ref().is_none_or(|job| job.uses_node(node)))
    }

    /// The gaps that may hide what it is about.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = &'a Gap> {
        let gaps = self.fabric.gaps().iter();
        gaps.filter(|gap| self.job.as_ref().is_none_or(|job| job.is_affected_by(gap)))
    }

    fn judge_port(&mut self, port: Port<'a>, reading: Reading<'_>, thresholds: &Thresholds) {
        self.ports_checked += 1;
        for excess in thresholds.exceeded(reading) {
            self.exceeded.push((port, excess));
        }
    }

    fn note_impossible(&mut self, port: Port<'a>, reading: Reading<'_>, thresholds: &Thresholds) {
        for (counter, _) in thresholds.iter() {
            if reading.is_impossible(counter) {
                self.impossible.push((port, counter));
            }
        }
    }

    fn judge_switch(&mut self, switch: Node<'a>, ports: &[Reading<'_>], thresholds: &Thresholds) {
        for (counter, threshold) in thresholds.iter() {
            if let Some(excess) = Excess::of(counter, sum(ports, counter), threshold) {
                self.sums.push((switch, excess));
            }
        }
    }

    /// Each counter that has reached its threshold, in the fabric's order.
    pub fn exceeded(&self) -> &[(Port<'a>, Excess)] {
        &self.exceeded
    }

    /// Each port that has link and could not be judged, in the fabric's order.
    pub fn unread(&self) -> &[(Port<'a>, NoReading)] {
        &self.unread
    }

    /// The number of ports that were judged.
    pub fn ports_checked(&self) -> usize {
        self.ports_checked
    }

    /// The number of ports with a counter that has reached its threshold.
    pub fn failed_ports(&self) -> usize {
        self.exceeded.chunk_by(|(a, _), (b, _)| a == b).count()
    }

    /// The number of nodes with a port that could not be judged.
    pub(crate) fn bad_nodes(&self) -> usize {
        self.unread.chunk_by(|(a, _), (b, _)| a.node() == b.node()).count()
    }

    /// Whether a counter has reached its threshold.
    pub fn has_faults(&self) -> bool {
        !self.exceeded.is_empty()
    }

    /// Whether discovery left no gap, and every port was judged.
    pub fn is_complete(&self) -> bool {
        self.unread.is_empty()
            && self.job.as_ref().map_or(self.fabric.is_complete(), Job::is_complete)
    }
}

/// A port's reading, unless it lacks a counter that is to be judged.
fn full_reading<'s>(
    reading: Reading<'s>,
    thresholds: &Thresholds,
) -> Result<Reading<'s>, NoReading> {
    for (counter, _) in thresholds.iter() {
        // A counter that the device does not have is no gap: there is nothing to read.
        if reading.count(counter) == Count::NotRead {
            return Err(match reading.failure() {
                Some(failure) => NoReading::Failed(failure),
                None => NoReading::NotCollected,
            });
        }
    }
    // What was read may be enough to fail a port, and is not enough to pass it.
    let has_impossible = thresholds.iter().any(|(it, _)| reading.count(it) == Count::Impossible);
    let failure = reading.basic_failure().or(has_impossible.then_some(Failure::Garbled));
    match failure {
        Some(failure) if thresholds.exceeded(reading).next().is_none() => {
            Err(NoReading::Failed(failure))
        }
        _ => Ok(reading),
    }
}

/// The sum of a counter over the readings that have it. It is saturated if any part is.
fn sum(readings: &[Reading<'_>], counter: Counter) -> Count {
    let mut total: u64 = 0;
    let mut is_saturated = false;
    for reading in readings {
        let count = reading.count(counter);
        total = total.saturating_add(count.value().unwrap_or(0));
        is_saturated |= count.is_saturated();
    }
    if is_saturated { Count::Saturated(total) } else { Count::Exact(total) }
}
