//! Each switch's place, and the sums for each tier.

use std::collections::BTreeMap;

use ibmad::wire::Guid;
use rustc_hash::FxHashMap;

use super::sets::{Cabled, Sets, clusters};
use super::{LEAVES, SPINES, Shape};
use crate::analyze::wording::tier_name;
use crate::model::{Node, Port};

/// A switch and its place. Each chip of a director is one, but the planes of an XDR switch are
/// one together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Switch<'a> {
    /// The switch, or its first plane.
    pub node: Node<'a>,
    /// 1 for a leaf, 2 for a spine, and so on. `None` in a fabric that is no tree.
    pub tier: Option<usize>,
    /// A leaf's or a spine's pod. One that serves several has none.
    pub pod: Option<usize>,
    /// The group of a leaf that shares its hosts with others.
    pub group: Option<usize>,
    /// The rail of a leaf that is cabled in rails.
    pub rail: Option<usize>,
    /// The system GUID of its chassis, if other switches are in that too.
    pub chassis: Option<Guid>,
    /// How many chips it has, one for each plane.
    pub planes: usize,
    /// Its cables to hosts and routers.
    pub adapters: usize,
    /// Its cables to lower tiers. In a fabric that is no tree, 0.
    pub downlinks: usize,
    /// Its cables to higher tiers. In a fabric that is no tree, 0.
    pub uplinks: usize,
    /// What its cables to hosts and lower tiers carry, in Gb/s, if all their rates are known.
    pub down_gbps: Option<f64>,
    /// The same for its uplinks.
    pub up_gbps: Option<f64>,
}

/// The switches at one height of a tree, with the sums of their figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tier {
    /// 1 for the leaves.
    pub number: usize,
    /// `leaf`, `spine`, or `core` for any tier above those.
    pub name: &'static str,
    /// How many switches it has.
    pub switches: usize,
    /// See [`Switch::adapters`].
    pub adapters: usize,
    /// See [`Switch::downlinks`].
    pub downlinks: usize,
    /// See [`Switch::uplinks`].
    pub uplinks: usize,
    /// See [`Switch::down_gbps`].
    pub down_gbps: Option<f64>,
    /// See [`Switch::up_gbps`].
    pub up_gbps: Option<f64>,
}

impl Switch<'_> {
    /// The bandwidth down for each unit up: 2.0 is 2:1. `None` without uplinks.
    pub fn oversubscription(&self) -> Option<f64> {
        ratio(self.down_gbps?, self.up_gbps?)
    }
}

impl Tier {
    /// See [`Switch::oversubscription`].
    pub fn oversubscription(&self) -> Option<f64> {
        ratio(self.down_gbps?, self.up_gbps?)
    }
}

fn ratio(down: f64, up: f64) -> Option<f64> {
    if up > 0.0 { Some(down / up) } else { None }
}

fn add(sum: Option<f64>, gbps: Option<f64>) -> Option<f64> {
    Some(sum? + gbps?)
}

impl<'a> Shape<'a> {
    /// A switch's ports that lead to a higher tier, each by its first plane.
    pub(crate) fn uplinks(&self, switch: usize) -> impl Iterator<Item = Port<'a>> {
        let level = Some(self.levels[switch]);
        let leads_up =
            move |port: &Port| port.peer().and_then(|it| self.level_of(it.node())) > level;
        self.planes.cables(switch).filter(leads_up)
    }

    pub(super) fn add_switches(&mut self, rails: &[Option<usize>]) {
        let mut in_chassis: FxHashMap<Guid, usize> = FxHashMap::default();
        for guid in self.planes.chips.iter().filter_map(|chips| chips[0].system_guid()) {
            *in_chassis.entry(guid).or_default() += 1;
        }
        for (index, &rail) in rails.iter().enumerate() {
            let mut switch = self.measure(index);
            switch.rail = rail;
            switch.chassis = switch.node.system_guid().filter(|guid| in_chassis[guid] > 1);
            self.switches.push(switch);
        }
        for (number, group) in (1..).zip(&self.groups) {
            for &leaf in &group.leaves {
                self.switches[leaf].group = Some(number);
            }
        }
    }

    fn measure(&self, index: usize) -> Switch<'a> {
        let level = self.levels[index];
        let mut switch = Switch {
            node: self.planes.chips[index][0],
            tier: if self.is_tree { Some(level + 1) } else { None },
            pod: None,
            group: None,
            rail: None,
            chassis: None,
            planes: self.planes.chips[index].len(),
            adapters: self.graph.hosts[index],
            downlinks: 0,
            uplinks: 0,
            down_gbps: Some(0.0),
            up_gbps: Some(0.0),
        };
        for port in self.planes.cables(index) {
            let Some(far) = port.peer().map(Port::node) else { continue };
            match self.level_of(far) {
                None if far.is_aggregator() => {}
                None => switch.down_gbps = add(switch.down_gbps, self.planes.gbps(port)),
                Some(other) if other == level || !self.is_tree => {}
                Some(other) if other < level => {
                    switch.downlinks += 1;
                    switch.down_gbps = add(switch.down_gbps, self.planes.gbps(port));
                }
                Some(_) => {
                    switch.uplinks += 1;
                    switch.up_gbps = add(switch.up_gbps, self.planes.gbps(port));
                }
            }
        }
        switch
    }

    pub(super) fn add_blocks(&mut self) {
        let top = self.levels.iter().copied().max().unwrap_or(LEAVES);
        let mut by_level: Vec<Vec<Cabled>> = (0..top).map(|_| Vec::new()).collect();
        for (member, neighbors) in self.graph.neighbors.iter().enumerate() {
            let level = self.levels[member];
            let mut switches: Vec<_> = neighbors.iter().map(|it| it.switch).collect();
            switches.retain(|&other| self.levels[other] == level + 1);
            if !switches.is_empty() {
                by_level[level].push(Cabled { member, switches });
            }
        }
        self.blocks = by_level.iter().map(|cabled| clusters(cabled, 1)).collect();
    }

    pub(super) fn add_pods(&mut self) {
        let Some(blocks) = self.blocks.first() else { return };
        let mut pods = Sets::new(self.switches.len());
        let mut is_in_pod = vec![false; self.switches.len()];
        for block in blocks {
            for &switch in block.members.iter().chain(&block.switches) {
                // Without cores there is one pod, however the leaves are spread over the spines.
                let first = if self.blocks.len() == 1 { &blocks[0] } else { block };
                pods.join(first.members[0], switch);
                is_in_pod[switch] = true;
            }
        }
        // Where each rail has spines of its own, only the hosts join them.
        for group in &self.groups {
            for &leaf in &group.leaves {
                pods.join(group.leaves[0], leaf);
            }
        }

        // Pods are numbered in the order of their leaves.
        let mut numbers = BTreeMap::new();
        for level in [LEAVES, SPINES] {
            for (index, switch) in self.switches.iter_mut().enumerate() {
                if is_in_pod[index] && self.levels[index] == level {
                    let next = numbers.len() + 1;
                    switch.pod = Some(*numbers.entry(pods.find(index)).or_insert(next));
                }
            }
        }
    }

    pub(super) fn add_tiers(&mut self) {
        for level in 0..=self.blocks.len() {
            let mut tier = Tier {
                number: level + 1,
                name: tier_name(level),
                switches: 0,
                adapters: 0,
                downlinks: 0,
                uplinks: 0,
                down_gbps: Some(0.0),
                up_gbps: Some(0.0),
            };
            for switch in self.switches.iter().filter(|it| it.tier == Some(tier.number)) {
                tier.switches += 1;
                tier.adapters += switch.adapters;
                tier.downlinks += switch.downlinks;
                tier.uplinks += switch.uplinks;
                tier.down_gbps = add(tier.down_gbps, switch.down_gbps);
                tier.up_gbps = add(tier.up_gbps, switch.up_gbps);
            }
            self.tiers.push(tier);
        }
    }
}
