//! The counters of a fabric that has worked for a year. This is for tests, and may change.

use ibmad::wire::PerfCapabilities;
use rustc_hash::FxHashMap;

use super::meters::IMPOSSIBLE;
use super::{Quirk, Simulator};
use crate::model::{Counter, Node, Port, PortId};

/// How often links had gone down on a working cluster of 542 ports: the median, the 90th percentile
/// and the most. The rest of the curve is drawn through those, each point with its share of ports.
const DOWNS: [(f64, f64); 4] = [(0.0, 0.0), (0.5, 16.0), (0.9, 52.0), (1.0, 102.0)];

#[doc(hidden)]
impl Simulator {
    /// Gives each port the counts that reboots leave, and no fault. As on that cluster, the 64-bit
    /// SymbolErrorCounter stays zero, and one 64-bit PortRcvErrors is impossible.
    pub fn age(&mut self, seed: u64) -> &mut Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut reboots = FxHashMap::default();
        let mut downs: Vec<(PortId, u64)> = Vec::new();
        for link in self.fabric.links() {
            let [near, far] = link.ends();
            if far.node().is_switch() {
                let times = draw_downs(&mut random);
                downs.extend([(near.id(), times), (far.id(), times)]);
            } else if near.node().is_switch() && far.node().is_host() {
                // A host takes all its links down, and forgets its own counts.
                let host = far.node().machine();
                downs.push((
                    near.id(),
                    *reboots.entry(host).or_insert_with(|| draw_downs(&mut random)),
                ));
            }
        }
        for &(port, times) in &downs {
            self.set_counter(port, Counter::LinkDowned, times);
            self.set_counter(port, Counter::XmitDiscards, times * random.u64(..2_000));
            self.set_counter(port, Counter::RcvSwitchRelayErrors, times * random.u64(..5_000));
        }

        let modern = PerfCapabilities::EXTENDED
            | PerfCapabilities::EXTENDED_ERRORS
            | PerfCapabilities::XMIT_WAIT;
        for node in self.fabric.nodes().map(Node::id).collect::<Vec<_>>() {
            self.perf_capabilities(node, modern)
                .perf_quirks(node, &[Quirk::NoExtendedSymbolErrors]);
        }
        let ports: Vec<_> = self.fabric.ports().filter(|it| it.has_link()).map(Port::id).collect();
        if let Some(port) = random.choice(ports) {
            self.set_64_bit_counter(port, Counter::RcvErrors, IMPOSSIBLE);
        }
        self
    }
}

fn draw_downs(random: &mut fastrand::Rng) -> u64 {
    let share = random.f64();
    let next = DOWNS.partition_point(|&(upto, _)| upto <= share);
    let [(from, low), (to, high)] = [DOWNS[next - 1], DOWNS[next]];
    (low + (high - low) * (share - from) / (to - from)).round() as u64
}
