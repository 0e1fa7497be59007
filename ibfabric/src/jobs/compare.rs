//! Collecting for a diff.

use super::Scanner;
use crate::Result;
use crate::collect::{CounterOptions, DiscoverOptions};
use crate::model::{Fabric, Sweep};

impl Scanner {
    /// Collects what [`Fabric::diff`] needs to compare the live fabric with an `old` one: the
    /// topology with each cable probed from both ends, and the forwarding tables and the counters
    /// if `old` has any. It reads the physical layer if that was asked for when `old` was
    /// collected, which it never was for another tool's file.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let old = scanner.discover()?;
    /// assert!(scanner.rediscover(&old)?.diff(&old).is_empty());
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn rediscover(&mut self, old: &Fabric) -> Result<Fabric> {
        // Nodes that share a GUID would otherwise look like cables that have moved.
        let mut fabric = self.discover_with(&DiscoverOptions::default().both_ends(true))?;
        if old.has_tables() {
            self.add_tables(&mut fabric, None)?;
        }
        if old.has_own_physical_layer() {
            self.add_physical_for(&mut fabric, None)?;
        }
        if !old.sweeps().last().is_some_and(Sweep::is_routed) {
            return Ok(fabric);
        }
        let sweep = self.counters_with(&fabric, &CounterOptions::default().and_down_ports())?;
        Ok(fabric.with_sweep(sweep))
    }
}
