//! What one turn of a monitor has found.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ibmad::wire::PortState;

use super::{Event, EventKind};
use crate::analyze::{CheckOptions, Code, Rates, Report, Severity};
use crate::model::{Fabric, Link, Port, PortId, Sweep};

/// These need probes, P_Keys, the subnet administrator or the forwarding tables.
const NOT_LOOKED_FOR: [Code; 6] = [
    Code::LossyPath,
    Code::Partition,
    Code::Ipoib,
    Code::RouteBroken,
    Code::CreditLoop,
    Code::RouteImbalance,
];

/// These are looked for only when the physical layer is read.
const OF_PHYSICAL_LAYER: [Code; 3] = [Code::FirmwareMismatch, Code::HighBer, Code::ModuleAlarm];

/// What one turn of a [`Monitor`](crate::Monitor) has found. Clones share their memory.
#[derive(Clone, Debug)]
pub struct Update {
    pub(crate) time: SystemTime,
    pub(crate) interval: Duration,
    pub(crate) duration: Duration,
    pub(crate) skipped: u64,
    pub(crate) events: Arc<[Event]>,
    /// The starts of the lasting faults that have not ended.
    pub(crate) open_faults: Arc<[Arc<Event>]>,
    pub(crate) totals: Totals,
    /// `None` while the monitor is blind.
    pub(crate) sight: Option<Sight>,
    /// The latest, if any was asked for.
    pub(crate) physical: Option<Arc<PhysicalLook>>,
}

/// One reading of the physical layer.
#[derive(Debug)]
pub(crate) struct PhysicalLook {
    /// Its fabric is as it was then, with that section.
    pub(crate) report: Report,
    pub(crate) duration: Duration,
}

/// Since the monitor began.
#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) sweeps: u64,
    pub(crate) skipped: u64,
    pub(crate) discoveries: u64,
    /// Without the ends of faults.
    pub(crate) events: BTreeMap<EventKind, u64>,
}

/// All that is known of the fabric.
#[derive(Clone, Debug)]
pub(crate) struct Sight {
    pub(crate) fabric: Arc<Fabric>,
    /// The same with the nodes and cables that it has lost, and with each link at its best rate.
    pub(crate) expected: Arc<Fabric>,
    pub(crate) sweep: Sweep,
    /// The latest reading of each port before that.
    pub(crate) earlier: Option<Sweep>,
    pub(crate) report: Arc<Report>,
    /// The keys of the faults that are there, and are known.
    pub(crate) known: Arc<BTreeSet<String>>,
    /// The ports of the job, if there is one.
    pub(crate) job: Option<Arc<BTreeSet<PortId>>>,
}

impl Update {
    /// When it ended.
    pub fn time(&self) -> SystemTime {
        self.time
    }

    /// How long it took, with any exploring.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// How many sweeps were left out before this one, as their time had passed.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// What has happened since the last.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The fabric as it now is, with its subnet managers. `None` while the monitor is
    /// [blind](EventKind::Blind).
    pub fn fabric(&self) -> Option<&Arc<Fabric>> {
        Some(&self.sight.as_ref()?.fabric)
    }

    /// The fabric as it was when its [physical layer](crate::CheckOptions::physical) was last
    /// read, with what that gave: see [`Fabric::inventory`].
    pub fn physical(&self) -> Option<&Arc<Fabric>> {
        Some(self.physical.as_ref()?.report.fabric())
    }

    /// The counters, with the errors of the switches' ports that are down.
    pub fn sweep(&self) -> Option<&Sweep> {
        Some(&self.sight.as_ref()?.sweep)
    }

    /// The rates of each port since it was last read. The first update has none.
    pub fn rates(&self) -> Option<Rates<'_>> {
        let Sight { fabric, sweep, earlier, .. } = self.sight.as_ref()?;
        Some(Rates::in_order(fabric, earlier.as_ref()?, sweep))
    }

    /// Whether the fabric was seen without a gap, and all counters were read.
    pub fn is_complete(&self) -> bool {
        self.sight.as_ref().is_some_and(|it| it.fabric.is_complete() && it.sweep.is_complete())
    }

    /// What still holds of it once it is out of date.
    #[cfg(any(feature = "cli", feature = "http"))]
    pub(crate) fn without_sight(&self) -> Self {
        Self { sight: None, ..self.clone() }
    }

    /// How many faults and remarks there are that are not known, with a zero for each code that is
    /// looked for.
    pub(crate) fn findings(&self) -> BTreeMap<(Code, Severity), usize> {
        let mut numbers = BTreeMap::new();
        let Some(sight) = &self.sight else { return numbers };
        for &code in Code::ALL.iter().filter(|code| !NOT_LOOKED_FOR.contains(code)) {
            if self.physical.is_some() || !OF_PHYSICAL_LAYER.contains(&code) {
                numbers.insert((code, code.usual_severity()), 0);
            }
        }
        for finding in self.physical.iter().flat_map(|look| look.report.findings()) {
            if OF_PHYSICAL_LAYER.contains(&finding.code()) && finding.known().is_none() {
                *numbers.entry((finding.code(), finding.severity())).or_default() +=
                    finding.faults.len();
            }
        }
        for finding in sight.report.findings() {
            if finding.code() != Code::Congestion {
                let faults = finding.faults.iter().filter(|it| !sight.known.contains(&it.key));
                *numbers.entry((finding.code(), finding.severity())).or_default() += faults.count();
            }
        }
        // What rises comes in bursts, which a check of two sweeps would miss between scrapes.
        let mut keys = BTreeSet::new();
        for event in self.open_faults.iter() {
            let code = match event.kind {
                EventKind::Errors | EventKind::Flapping => Code::ErrorsRising,
                EventKind::Congestion => Code::Congestion,
                _ => continue,
            };
            *numbers.entry((code, event.severity)).or_default() +=
                usize::from(keys.insert(&event.key));
        }
        numbers
    }
}

impl Sight {
    pub(super) fn ports_of_job(
        fabric: &Fabric,
        options: &CheckOptions,
    ) -> Option<Arc<BTreeSet<PortId>>> {
        let job = fabric.job(options.hosts.as_ref()?);
        Some(Arc::new(job.ports().into_iter().map(Port::id).collect()))
    }

    /// Whether a port should have a cable, whether or not it has one now.
    pub(crate) fn expects_cable(&self, port: Port<'_>) -> bool {
        self.expected.same_port(port).and_then(Port::peer).is_some()
    }

    /// Each cable that is expected, with the state of its link unless a silent device hides that.
    pub(crate) fn links(&self) -> Vec<(Link<'_>, Option<PortState>)> {
        let mut hidden = BTreeSet::new();
        if !self.fabric.is_complete() {
            for unseen in self.fabric.diff(&self.expected).unseen() {
                hidden.extend(unseen.nodes().iter().map(|node| node.guid()));
            }
        }
        let mut links = Vec::new();
        for link in self.expected.links() {
            // It went with a switch that is gone.
            let is_gone = link.ends().iter().map(|end| end.node()).all(|node| {
                self.fabric.nodes_by_guid(node.guid()).len() == 0 && !hidden.contains(&node.guid())
            });
            let state = if is_gone { Some(PortState::Down) } else { state_of(link, &self.fabric) };
            links.push((link, state));
        }
        links
    }
}

/// The state in which a fabric has a cable of another: that of its less advanced end. `None` if it
/// cannot say.
pub(super) fn state_of(link: Link<'_>, fabric: &Fabric) -> Option<PortState> {
    let ends = link.ends().map(|end| fabric.same_port(end));
    if let [Some(a), Some(b)] = ends
        && a.peer() == Some(b)
    {
        return [a.state(), b.state()].into_iter().flatten().min_by_key(|&state| u8::from(state));
    }
    let is_elsewhere = |end: Port| end.state() == Some(PortState::Down) || end.peer().is_some();
    ends.into_iter().flatten().any(is_elsewhere).then_some(PortState::Down)
}
