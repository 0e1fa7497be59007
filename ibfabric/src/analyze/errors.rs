//! Judging a whole sweep by thresholds, as `ibcheckerrors` did.

use crate::{Count, Excess, Fabric, NoReading, Node, Port, Reading, Sweep, Thresholds};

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
}

impl<'a> ErrorCheck<'a> {
    /// Judges every port that has link.
    pub fn new(fabric: &'a Fabric, sweep: &Sweep, thresholds: &Thresholds) -> Self {
        let mut check = Self {
            fabric,
            is_routed: sweep.is_routed(),
            exceeded: Vec::new(),
            sums: Vec::new(),
            unread: Vec::new(),
            ports_checked: 0,
        };
        let mut readings = Vec::new();
        for node in fabric.nodes() {
            readings.clear();
            for port in node.ports().filter(|port| port.has_link()) {
                match sweep.get(port).and_then(|reading| covering(reading, thresholds)) {
                    Ok(reading) => {
                        check.exceeded.extend(thresholds.exceeded(reading).map(|it| (port, it)));
                        readings.push(reading);
                    }
                    Err(reason) => check.unread.push((port, reason)),
                }
            }
            check.ports_checked += readings.len();
            if node.is_switch() {
                let sum =
                    |counter| readings.iter().map(|it| it.count(counter)).fold(Count::NotRead, add);
                check.sums.extend(thresholds.judge(sum).map(|excess| (node, excess)));
            }
        }
        check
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
        self.exceeded.chunk_by(|a, b| a.0 == b.0).count()
    }

    /// The number of nodes with a port that could not be judged.
    pub(crate) fn bad_nodes(&self) -> usize {
        self.unread.chunk_by(|a, b| a.0.node() == b.0.node()).count()
    }

    /// Whether a counter has reached its threshold.
    pub fn has_faults(&self) -> bool {
        !self.exceeded.is_empty()
    }

    /// Whether discovery left no gap, and every port was judged.
    pub fn is_complete(&self) -> bool {
        self.fabric.is_complete() && self.unread.is_empty()
    }
}

/// The reading, unless it lacks a counter that is to be judged.
fn covering<'a>(reading: Reading<'a>, thresholds: &Thresholds) -> Result<Reading<'a>, NoReading> {
    if thresholds.iter().any(|(counter, _)| reading.count(counter) == Count::NotRead) {
        return Err(reading.failure().map_or(NoReading::NotCollected, NoReading::Failed));
    }
    Ok(reading)
}

fn add(sum: Count, count: Count) -> Count {
    let Some(value) = count.value() else { return sum };
    let total = sum.value().unwrap_or(0).saturating_add(value);
    if sum.is_saturated() || count.is_saturated() {
        Count::Saturated(total)
    } else {
        Count::Exact(total)
    }
}
