//! All shortest paths between some hosts. Adaptive routing may use any of them, and a subnet
//! manager chooses among them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Shape;
use crate::model::{Port, PortId};

/// Which hosts a switch is cabled to, as far as it takes to tell whether two switches need a path.
#[derive(Clone, Copy, PartialEq)]
enum Tenants {
    One(usize),
    Several,
}

impl<'a> Shape<'a> {
    /// The switch that an end port is cabled to, or is part of.
    pub(crate) fn switch_at(&self, end: Port<'_>) -> Option<usize> {
        self.planes.switch_of(end.peer().unwrap_or(end).node())
    }

    /// Both ends of each cable between switches that is on a shortest path from an end port of one
    /// host to one of another, in all planes.
    pub(crate) fn ports_between<'h>(
        &self,
        hosts: impl Iterator<Item = &'h [Port<'a>]>,
    ) -> Vec<PortId>
    where
        'a: 'h,
    {
        let mut tenants: BTreeMap<usize, Tenants> = BTreeMap::new();
        for (host, ends) in hosts.enumerate() {
            for switch in ends.iter().filter_map(|&end| self.switch_at(end)) {
                let tenants = tenants.entry(switch).or_insert(Tenants::One(host));
                if *tenants != Tenants::One(host) {
                    *tenants = Tenants::Several;
                }
            }
        }

        // For each switch, whether the cables to each of its neighbours are used.
        let mut used: Vec<_> =
            self.graph.neighbors.iter().map(|it| vec![false; it.len()]).collect();
        for (&source, &own) in &tenants {
            let mut leads_on = vec![false; self.graph.len()];
            for (&target, &other) in &tenants {
                // What a host sends to itself does not cross the fabric.
                leads_on[target] = own == Tenants::Several || other != own;
            }
            self.mark_paths(source, leads_on, &mut used);
        }

        let mut pairs = FxHashSet::default();
        for (near, neighbors) in self.graph.neighbors.iter().enumerate() {
            for (neighbor, _) in neighbors.iter().zip(&used[near]).filter(|(_, used)| **used) {
                pairs.insert([near, neighbor.switch]);
            }
        }
        let mut ports = Vec::new();
        for (near, chips) in self.planes.chips.iter().enumerate() {
            for port in chips.iter().flat_map(|chip| chip.ports()) {
                if self.switch_at(port).is_some_and(|far| pairs.contains(&[near, far])) {
                    ports.push(port.id());
                }
            }
        }
        ports
    }

    /// Marks each hop of the shortest paths from a switch to those for which `leads_on` starts true.
    fn mark_paths(&self, source: usize, mut leads_on: Vec<bool>, used: &mut [Vec<bool>]) {
        let (distances, nearest_first) = self.graph.distances(&[source]);
        for &switch in nearest_first.iter().rev() {
            for (index, next) in self.graph.neighbors[switch].iter().enumerate() {
                if leads_on[next.switch] && distances[next.switch] == distances[switch] + 1 {
                    used[switch][index] = true;
                    leads_on[switch] = true;
                }
            }
        }
    }
}
