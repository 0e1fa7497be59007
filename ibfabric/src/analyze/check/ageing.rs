//! Which old counts a healthy fabric gathers, and which point to a cable.
//!
//! Each time that a host reboots, its switch counts a LinkDowned, discards what was on its way to
//! the host, and cannot relay what follows. So those counts are judged beside their peers'.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::analyze::{Excess, Thresholds};
use crate::model::{Counter, Fabric, Port, Sweep};

/// Fewer peers than this set no standard.
const MIN_PEERS: usize = 3;
/// A link that has gone down this often did not do so for reboots alone, unless its peers did too.
const TOO_MANY_DOWNS: u64 = 128;
/// No link is blamed for going down this often, whatever its peers have.
const FEW_DOWNS: u64 = 20;

/// Ports that age alike. A host's own counters start again with each reboot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    SwitchToSwitch,
    SwitchToHost,
    Host,
    Aggregation,
}

impl Class {
    fn of(port: Port<'_>) -> Self {
        if port.with_peer().any(|end| end.node().is_aggregator()) {
            Self::Aggregation
        } else if !port.node().is_switch() {
            Self::Host
        } else if port.peer().is_some_and(|peer| peer.node().is_switch()) {
            Self::SwitchToSwitch
        } else {
            Self::SwitchToHost
        }
    }
}

/// The counters that are compared with their peers'.
const COMPARED: [Counter; 3] =
    [Counter::LinkDowned, Counter::BufferOverruns, Counter::XmitDiscards];

/// Whether the verdict on a count may depend on the counts of other cables.
pub(super) fn needs_peers(excess: Excess) -> bool {
    match excess.counter {
        Counter::LinkDowned => excess.value > FEW_DOWNS,
        Counter::XmitDiscards => excess.saturated,
        counter => COMPARED.contains(&counter),
    }
}

pub(super) struct Ageing<'a> {
    fabric: &'a Fabric,
    sweep: &'a Sweep,
    defaults: Thresholds,
    /// The counts of all ports with link, in ascending order. A young fabric never needs them.
    counts: OnceCell<FxHashMap<(Class, Counter), Vec<u64>>>,
}

/// What a count that has reached its threshold means.
pub(super) enum Verdict {
    /// A healthy fabric gathers it.
    Ordinary,
    /// It points to the cable, perhaps with a remark on how its peers stand.
    Fault(Option<String>),
    /// It is stuck, and nothing explains that or shows whether it goes on.
    Blind,
    Congestion,
}

impl<'a> Ageing<'a> {
    pub(super) fn new(fabric: &'a Fabric, sweep: &'a Sweep) -> Self {
        Self { fabric, sweep, defaults: Thresholds::default(), counts: OnceCell::new() }
    }

    pub(super) fn judge(&self, port: Port<'_>, excess: Excess) -> Verdict {
        let Excess { counter, value, saturated, threshold } = excess;
        let plain_fault = if saturated { Verdict::Blind } else { Verdict::Fault(None) };
        // Whoever lowers a threshold, or adds one, wants to hear of it.
        let is_strict = self.defaults.get(counter).is_none_or(|default| threshold < default);

        match counter {
            // A busy port has these on the best of cables, so they are no warning.
            Counter::XmitDiscards | Counter::XmitWait => {
                let has_been_down =
                    port.with_peer().any(|end| self.count(end, Counter::LinkDowned) > Some(0));
                let is_like_peers = saturated && self.is_common(port, counter, value);
                if !is_strict && (has_been_down || is_like_peers) {
                    Verdict::Ordinary
                } else if saturated {
                    Verdict::Blind
                } else {
                    Verdict::Congestion
                }
            }
            _ if is_strict => plain_fault,
            Counter::LinkDowned => self.judge_downs(port, value),
            Counter::BufferOverruns if self.is_common(port, counter, value) => Verdict::Ordinary,
            _ if counter.is_link_error() => plain_fault,
            // These count what happened elsewhere on the fabric.
            _ => Verdict::Ordinary,
        }
    }

    fn judge_downs(&self, port: Port<'_>, downs: u64) -> Verdict {
        let counts = self.counts_of_class(port, Counter::LinkDowned);
        if counts.len() <= MIN_PEERS {
            return if downs < TOO_MANY_DOWNS { Verdict::Ordinary } else { Verdict::Fault(None) };
        }
        // All the cables of one switch may flap, and be more than a tenth of their class. No restart
        // accounts for that, as the device would have forgotten its own count.
        let median = counts[counts.len() / 2];
        if downs >= TOO_MANY_DOWNS
            && downs > median.saturating_mul(8)
            && port.peer().is_some_and(|far| self.shares_downs(far, downs))
        {
            return Verdict::Fault(Some(format!("where most of its peers have {median} or less")));
        }
        // Healthy peers differ widely: on a working cluster, the most is twice what nine in ten
        // stay within, and six times the median.
        let index = (counts.len() - 2) * 9 / 10;
        let high = if counts[index] < downs { counts[index] } else { counts[index + 1] };
        if downs <= high.saturating_mul(3).saturating_add(FEW_DOWNS)
            || self.is_from_restarts(port, downs)
        {
            return Verdict::Ordinary;
        }
        Verdict::Fault(Some(format!("where most of its peers have {high} or less")))
    }

    /// Whether the device at the far end has been restarted that often. That takes all its links
    /// down together, and clears its own counters.
    fn is_from_restarts(&self, port: Port<'_>, downs: u64) -> bool {
        let Some(far) = port.peer() else { return false };
        if self.shares_downs(far, downs) {
            return false;
        }
        let mut device = vec![far.node()];
        if far.node().is_host()
            && let Some(name) = far.node().host_name()
        {
            device = self.fabric.nodes_by_name(&name).collect();
        }
        let (mut alike, mut all) = (0, 0);
        for other in device.into_iter().flat_map(|node| node.peers()) {
            let is_same_cable =
                other.peer().is_some_and(|it| it.first_plane() == far.first_plane());
            let is_other_cable = other != port && (far.node().is_switch() || !is_same_cable);
            if is_other_cable && Class::of(other) == Class::of(port) {
                all += 1;
                alike += usize::from(self.shares_downs(other, downs));
            }
        }
        alike * 2 > all
    }

    /// Whether a port has gone down over half as often as another, which did `downs` times.
    fn shares_downs(&self, port: Port<'_>, downs: u64) -> bool {
        self.count(port, Counter::LinkDowned) > Some(downs / 2)
    }

    /// Whether a quarter of a port's peers, and several, have counted half as much or more.
    fn is_common(&self, port: Port<'_>, counter: Counter, value: u64) -> bool {
        let counts = self.counts_of_class(port, counter);
        let alike = counts.len() - counts.partition_point(|&count| count < value / 2);
        alike > MIN_PEERS && alike * 4 >= counts.len()
    }

    fn count(&self, port: Port<'_>, counter: Counter) -> Option<u64> {
        self.sweep.get(port).ok()?.count(counter).value()
    }

    /// With the port's own.
    fn counts_of_class(&self, port: Port<'_>, counter: Counter) -> &[u64] {
        let counts = self.counts.get_or_init(|| self.all_counts());
        counts.get(&(Class::of(port), counter)).map_or(&[], Vec::as_slice)
    }

    fn all_counts(&self) -> FxHashMap<(Class, Counter), Vec<u64>> {
        let mut all: FxHashMap<_, Vec<u64>> = FxHashMap::default();
        for (port, reading) in self.sweep.ports(self.fabric) {
            if port.has_link()
                && let Ok(reading) = reading
            {
                let class = Class::of(port);
                for counter in COMPARED {
                    all.entry((class, counter)).or_default().extend(reading.count(counter).value());
                }
            }
        }
        for counts in all.values_mut() {
            counts.sort_unstable();
        }
        all
    }
}
