//! Sweeps of the simulator, with every MAD watched.

mod agents;
mod clearing;
mod keys;
mod levels;
mod lids;
mod rates;

use std::sync::MutexGuard;
use std::time::Duration;

use ibmad::Options;
use ibmad::wire::{Class, Mad};

use crate::sim::Simulator;
use crate::testing::{self, Tap};
use crate::{Count, Counter, CounterOptions, Fabric, NoReading, NodeId, PortId, Scanner, Sweep};

/// A node's name, and a port's number.
type At<'a> = (&'a str, u8);

/// A simulated fabric, and a scanner that has just discovered it.
struct Rig {
    tap: Tap,
    scanner: Scanner,
    fabric: Fabric,
}

impl Rig {
    /// The demo's topology, with all counters zero.
    fn new() -> Self {
        Self::of(Simulator::new(testing::demo()).unwrap())
    }

    fn of(simulator: Simulator) -> Self {
        Self::with(simulator, Options::default())
    }

    fn with(simulator: Simulator, options: Options) -> Self {
        let tap = Tap::new(simulator);
        let mut scanner = tap.scanner_with(options);
        let fabric = scanner.discover().unwrap();
        tap.take_sent();
        Self { tap, scanner, fabric }
    }

    fn sim(&self) -> MutexGuard<'_, Simulator> {
        self.tap.simulator()
    }

    /// A port's ID in the simulator.
    fn port(&self, (node, number): At) -> PortId {
        testing::port(&self.sim().fabric, node, number)
    }

    fn node(&self, name: &str) -> NodeId {
        self.sim().fabric.find(name).unwrap().id()
    }

    fn set(&self, at: At, counter: Counter, value: u64) {
        let port = self.port(at);
        self.sim().set_counter(port, counter, value);
    }

    fn grow(&self, at: At, counter: Counter, per_second: f64) {
        let port = self.port(at);
        self.sim().grow_counter(port, counter, per_second);
    }

    fn quirks(&self, node: &str, quirks: &[crate::sim::Quirk]) {
        let node = self.node(node);
        self.sim().perf_quirks(node, quirks);
    }

    fn capabilities(&self, node: &str, has: ibmad::wire::PerfCapabilities) {
        let node = self.node(node);
        self.sim().perf_capabilities(node, has);
    }

    fn swap_lids(&self, a: At, b: At) {
        let ports = [a, b].map(|at| self.port(at));
        let lids = ports.map(|id| self.sim().fabric.port(id).lid().unwrap());
        self.sim().set_lid(ports[0], lids[1]).set_lid(ports[1], lids[0]);
    }

    fn wait(&mut self, seconds: u64) {
        self.scanner.client().sleep(Duration::from_secs(seconds)).unwrap();
    }

    fn sweep(&mut self) -> Sweep {
        self.sweep_with(CounterOptions::default())
    }

    fn sweep_with(&mut self, options: CounterOptions) -> Sweep {
        self.scanner.counters_with(&self.fabric, &options).unwrap()
    }

    fn count(&self, sweep: &Sweep, (node, number): At, it: Counter) -> Result<Count, NoReading> {
        Ok(sweep.get(self.fabric.port(testing::port(&self.fabric, node, number)))?.count(it))
    }

    /// The ports without a reading, such as `leaf1 port 4: no-lid`.
    fn unread(&self, sweep: &Sweep) -> Vec<String> {
        let ports = sweep.ports(&self.fabric);
        ports.filter_map(|(port, it)| Some(format!("{port}: {}", it.err()?.code()))).collect()
    }

    /// The SMPs and the PerfMgt MADs that were sent since the last call.
    fn sent(&self) -> (Vec<Mad>, Vec<Mad>) {
        let sent = self.tap.take_sent().into_iter().map(|(_, mad)| mad);
        sent.partition(|mad| mad.header().class() != Class::PERF)
    }
}
