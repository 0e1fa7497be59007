//! Answers about a few ports, without a discovery where the forwarding tables lead to them.

use super::Scanner;
use crate::Result;
use crate::analyze::Trace;
use crate::collect::walk;
use crate::model::Fabric;

impl Scanner {
    /// Finds just enough of the fabric to read the [counters](Fabric::find_counted_ports) of a node
    /// or of one of its ports: those ports, their peers, and the route to them.
    ///
    /// That takes a few dozen MADs for a LID, and for a GUID or a whole description that the subnet
    /// administrator knows. For anything else, and at the first silence or surprise, it
    /// [discovers](Self::discover) the whole fabric.
    ///
    /// A walk cannot see another node that has the same LID, GUID or name, so
    /// [`clear_counters`](Self::clear_counters) refuses the part that it found. That part has a
    /// [hop limit](crate::Origin::max_hops) of 0.
    ///
    /// ```
    /// # use ibfabric::{CounterOptions, Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let part = scanner.walk_to("leaf1", Some(4))?;
    /// let ports = part.find_counted_ports("leaf1", Some(4))?;
    /// assert_eq!(ports[0].peer().unwrap().to_string(), "node04 mlx5_0 port 1");
    /// let sweep = scanner.counters_with(&part, &CounterOptions::default().ports(ports))?;
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn walk_to(&mut self, node: &str, port: Option<u8>) -> Result<Fabric> {
        let part = walk::to_ports(&mut self.sender.client, &self.names, node, port)?;
        match self.part_with(part, &[node]) {
            Some(part) => Ok(part),
            None => self.discover(),
        }
    }

    /// Like [`trace_rails`](Self::trace_rails), but it discovers the fabric only where
    /// [`walk_to`](Self::walk_to) would, or if the route is broken. Otherwise the trace's fabric
    /// holds little more than the route.
    pub fn walk_route(&mut self, from: &str, to: &str) -> Result<Vec<Trace>> {
        let part = walk::along_route(&mut self.sender.client, &self.names, from, to)?;
        match self.part_with(part, &[from, to]) {
            Some(part) => Ok(vec![self.trace_in(part, from, to)?]),
            None => self.trace_rails(from, to),
        }
    }

    /// Finds the master that the local port names, as the only one of its fabric's
    /// [managers](Fabric::managers). If none answers there, it [finds all](Self::find_managers).
    pub fn find_master(&mut self) -> Result<Fabric> {
        match walk::to_master(self.client())? {
            Some(part) => Ok(self.named(part)),
            None => self.find_managers(),
        }
    }

    /// What a walk found, if each query stands for one port there. The subnet administrator's
    /// record may be out of date.
    fn part_with(&self, part: Option<Fabric>, queries: &[&str]) -> Option<Fabric> {
        let part = self.named(part?);
        queries.iter().all(|query| part.find_port(query).is_ok()).then_some(part)
    }
}
