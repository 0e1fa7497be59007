//! Planes: an XDR port shows itself as several ports, and an XDR switch as several chips.
//!
//! The planes of an adapter's port share a GUID and a LID. The chips that they lead to are one
//! switch, and so are the chips that one of its port numbers leads to in another chassis.

use ibmad::wire::{Rate, Width};
use rustc_hash::FxHashMap;

use super::sets::Sets;
use super::tally::usual;
use crate::model::{Fabric, Link, Node, Port};

/// Up a tree of four tiers, and down again to a leaf without hosts.
const MAX_ROUNDS: usize = 8;

/// An adapter's device ID and number of ports.
type Model = (Option<u16>, u8);

#[derive(Clone, Debug)]
pub(crate) struct Planes<'a> {
    /// The chips of each switch. Nearly all switches have one.
    pub(crate) chips: Vec<Vec<Node<'a>>>,
    /// The switch of each chip. The fabric's nodes start with the chips.
    switch_of: Vec<usize>,
    /// How many planes a port should have, for each model of adapter that has several.
    expected: FxHashMap<Model, usize>,
}

impl<'a> Planes<'a> {
    pub(crate) fn of(fabric: &'a Fabric) -> Self {
        let chips: Vec<_> = fabric.switches().collect();
        let mut sets = Sets::new(chips.len());
        let mut counts: FxHashMap<Model, Vec<usize>> = FxHashMap::default();
        for adapter in fabric.cas() {
            if !adapter.end_ports().any(Port::is_extra_plane) {
                continue;
            }
            counts.entry(model(adapter)).or_default().push(cabled_planes(adapter).len());
            let far: Vec<_> = adapter.peers().map(Port::node).filter(|it| it.is_switch()).collect();
            for chip in &far {
                sets.join(far[0].id().index(), chip.id().index());
            }
        }

        let mut expected = FxHashMap::default();
        for (model, counts) in counts {
            // Four may be run as two, but three are always four that lack one.
            let planes = usual(counts).unwrap_or(1).next_power_of_two();
            expected.insert(model, planes.min(model.1.into()));
        }

        let mut planes = Self { chips: Vec::new(), switch_of: Vec::new(), expected };
        planes.sort_chips(&chips, &mut sets);
        // Each round finds the switches one cable further from the hosts.
        for _ in 0..MAX_ROUNDS {
            if !planes.join_far_chips(&mut sets) {
                break;
            }
            planes.sort_chips(&chips, &mut sets);
        }
        planes
    }

    fn sort_chips(&mut self, chips: &[Node<'a>], sets: &mut Sets) {
        self.chips.clear();
        self.switch_of.clear();
        for (index, &chip) in chips.iter().enumerate() {
            let first = sets.find(index);
            if first == index {
                self.switch_of.push(self.chips.len());
                self.chips.push(vec![chip]);
            } else {
                self.switch_of.push(self.switch_of[first]);
                self.chips[self.switch_of[first]].push(chip);
            }
        }
    }

    /// Returns whether it joined any.
    fn join_far_chips(&self, sets: &mut Sets) -> bool {
        let mut has_joined = false;
        for chips in self.chips.iter().filter(|chips| chips.len() > 1) {
            for number in 1..=chips[0].num_ports() {
                let far: Vec<_> = chips.iter().filter_map(|it| it.port(number)?.peer()).collect();
                for port in &far {
                    let (first, chip) = (far[0].node(), port.node());
                    let is_mirrored = port.number() == far[0].number();
                    if is_mirrored && first.shares_chassis_with(chip) {
                        has_joined |= sets.join(first.id().index(), chip.id().index());
                    }
                }
            }
        }
        has_joined
    }

    /// The index of the switch that a node is a chip of.
    pub(crate) fn switch_of(&self, node: Node<'_>) -> Option<usize> {
        self.switch_of.get(node.id().index()).copied()
    }

    /// The ports of a switch that have a cable, each by its first plane.
    pub(crate) fn cables(&self, switch: usize) -> impl Iterator<Item = Port<'a>> {
        let ports = self.chips[switch].iter().copied().flat_map(Node::ports);
        ports.filter(|&port| port.peer().is_some() && !self.is_extra(port))
    }

    /// The most planes that a port should have: 1 in a fabric without planes.
    pub(super) fn most(&self) -> usize {
        self.expected.values().copied().max().unwrap_or(1)
    }

    /// How many planes a port's cable should have.
    pub(crate) fn expected(&self, port: Port<'_>) -> usize {
        if self.expected.is_empty() {
            return 1;
        }
        let Some(peer) = port.peer() else { return 1 };
        match (self.switch_of(port.node()), self.switch_of(peer.node())) {
            (Some(near), Some(far)) => {
                let chips = [near, far].map(|switch| self.chips[switch].len());
                // The chips of one switch are joined by plain links, and so is an older switch.
                if near == far || chips.contains(&1) { 1 } else { chips[0].max(chips[1]) }
            }
            (Some(_), None) => self.expected.get(&model(peer.node())).copied().unwrap_or(1),
            (None, _) => self.expected.get(&model(port.node())).copied().unwrap_or(1),
        }
    }

    /// The planes of a port that have link, in order. Any other port is its own one plane.
    pub(crate) fn all(&self, port: Port<'a>) -> Vec<Port<'a>> {
        let Some(peer) = port.peer().filter(|_| self.expected(port) > 1) else { return vec![port] };
        let Some(switch) = self.switch_of(port.node()) else { return cabled_planes(port.node()) };
        let Some(far_switch) = self.switch_of(peer.node()) else {
            return peer.node().peers().collect();
        };

        let mut planes = Vec::new();
        for chip in &self.chips[switch] {
            if let Some(plane) = chip.port(port.number())
                && let Some(far) = plane.peer()
                && self.switch_of(far.node()) == Some(far_switch)
            {
                planes.push(plane);
            }
        }
        planes
    }

    /// Whether a link is a plane of a cable, or joins two planes of one switch.
    pub(crate) fn is_on_a_plane(&self, link: Link<'_>) -> bool {
        self.expected(link.ends()[0]) > 1 || self.joins_planes(link)
    }

    /// Whether a link joins two planes of one switch, and so carries only management.
    pub(crate) fn joins_planes(&self, link: Link<'_>) -> bool {
        let [a, b] = link.ends().map(Port::node);
        a != b && a.is_switch() && self.switch_of(a) == self.switch_of(b)
    }

    /// Whether a port is a plane that an earlier one stands for.
    pub(crate) fn is_extra(&self, port: Port<'a>) -> bool {
        self.expected(port) > 1 && self.all(port)[0] != port
    }

    /// The port by which all planes of a port are known, whichever of them have link.
    pub(crate) fn named(&self, port: Port<'a>) -> Port<'a> {
        let first = self.all(port)[0];
        let named = match self.switch_of(first.node()) {
            // A cable with one plane, as to an older adapter, is on the chip that it is on.
            Some(_) if port.peer().is_some() && self.expected(port) == 1 => None,
            Some(switch) => self.chips[switch][0].port(first.number()),
            None if self.expected.contains_key(&model(port.node())) => port.node().port(1),
            None => None,
        };
        named.unwrap_or(port)
    }

    /// A port's rate, with the lanes of all its planes, if there is such a rate.
    pub(crate) fn rate(&self, port: Port<'a>) -> Option<Rate> {
        let Rate { speed, .. } = port.link()?.rate()?;
        let mut lanes = 0;
        for plane in self.all(port) {
            let rate = plane.link()?.rate().filter(|rate| rate.speed == speed)?;
            lanes += usize::from(rate.width.lanes()?);
        }
        let widths = [Width::X1, Width::X2, Width::X4, Width::X8, Width::X12];
        let width = widths.into_iter().find(|it| it.lanes().map(usize::from) == Some(lanes))?;
        Some(Rate { width, speed })
    }

    /// What a port's planes carry together.
    pub(crate) fn gbps(&self, port: Port<'a>) -> Option<f64> {
        if self.expected(port) == 1 {
            return port.link()?.rate()?.data_gbps();
        }
        self.all(port).into_iter().map(|plane| plane.link()?.rate()?.data_gbps()).sum()
    }
}

fn model(adapter: Node<'_>) -> Model {
    (adapter.device_id(), adapter.num_ports())
}

fn cabled_planes(adapter: Node<'_>) -> Vec<Port<'_>> {
    adapter.ports().filter(|port| port.peer().is_some()).collect()
}
