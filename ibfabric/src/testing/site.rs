//! Fabrics as lists of named nodes and cables, which a test can recable before it builds them.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use ibmad::wire::{Guid, Rate};
use rustc_hash::FxBuildHasher;

use super::FabricBuilder;
use crate::{Fabric, NewNode};

const PORTS: u8 = 80;
/// A switch has its hosts and lower switches from port 1 up, and its uplinks from this one.
pub(crate) const FIRST_UPLINK: u8 = 41;
pub(crate) const FACTORY_NAME: &str = "MT4129 ConnectX7 Mellanox Technologies";

/// A node's name, and a port's number.
pub(crate) type End = (String, u8);

/// A name with a space is an adapter's, and any other a switch's.
#[derive(Clone, Default)]
pub(crate) struct Site {
    /// The lower end comes first.
    pub(crate) cables: Vec<[End; 2]>,
    /// Other descriptions than their names, for some nodes.
    pub(crate) descriptions: BTreeMap<String, String>,
    /// Other rates than 4xHDR, by a cable's lower end.
    pub(crate) rates: BTreeMap<End, &'static str>,
    /// With more than one, it is an XDR fabric.
    pub(crate) planes: u8,
    /// The plane that has no link, by a cable's lower end.
    pub(crate) dark: BTreeMap<End, u8>,
}

/// The size of a fat tree. With one pod, it has no cores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Design {
    pub(crate) pods: usize,
    /// In each pod. A group has a leaf for each rail, or one leaf if there are no rails.
    pub(crate) groups: usize,
    /// In each group.
    pub(crate) hosts: usize,
    /// In each host.
    pub(crate) adapters: usize,
    pub(crate) has_rails: bool,
    /// In each pod.
    pub(crate) spines: usize,
    /// Above each spine.
    pub(crate) cores: usize,
    /// From each leaf to each spine.
    pub(crate) cables: usize,
}

impl Design {
    /// Two groups of eight hosts on four rails, with two cables from each leaf to each of four
    /// spines.
    pub(crate) const RAILS: Self = Self {
        pods: 1,
        groups: 2,
        hosts: 8,
        adapters: 4,
        has_rails: true,
        spines: 4,
        cores: 0,
        cables: 2,
    };
    /// Three pods of three leaves with eight hosts each, and of two spines with two cores above
    /// each.
    pub(crate) const PODS: Self = Self {
        pods: 3,
        groups: 3,
        hosts: 8,
        adapters: 1,
        has_rails: false,
        spines: 2,
        cores: 2,
        cables: 2,
    };

    /// Switches `leaf-g1-r0`, `spine-p1-1` and `core-1-1`, and adapters `gpu001 mlx5_0`, and so on.
    pub(crate) fn site(self) -> Site {
        let mut site = Site::default();
        let mut hosts = 1..;
        for pod in 1..=self.pods {
            for group in (pod - 1) * self.groups + 1..=pod * self.groups {
                for host in hosts.by_ref().take(self.hosts) {
                    for adapter in 0..self.adapters {
                        let rail = if self.has_rails { adapter } else { 0 };
                        site.join(
                            &format!("gpu{host:03} mlx5_{adapter}"),
                            &format!("leaf-g{group}-r{rail}"),
                        );
                    }
                }
                for rail in 0..if self.has_rails { self.adapters } else { 1 } {
                    self.add_uplinks(&mut site, &format!("leaf-g{group}-r{rail}"), pod);
                }
            }
            for spine in (1..=self.spines).filter(|_| self.pods > 1) {
                for core in 1..=self.cores {
                    site.join(&format!("spine-p{pod}-{spine}"), &format!("core-{spine}-{core}"));
                }
            }
        }
        site
    }

    /// Cables a switch as the leaves of a pod are.
    pub(crate) fn add_uplinks(self, site: &mut Site, leaf: &str, pod: usize) {
        for spine in 1..=self.spines {
            for _ in 0..self.cables {
                site.join(leaf, &format!("spine-p{pod}-{spine}"));
            }
        }
    }
}

fn is_adapter(name: &str) -> bool {
    name.contains(' ')
}

impl Site {
    /// Adds a cable, on the next free ports.
    pub(crate) fn join(&mut self, lower: &str, upper: &str) -> &mut Self {
        let first = if is_adapter(lower) { 1 } else { FIRST_UPLINK };
        let ends = [
            (lower.into(), self.free_port(lower, first)),
            (upper.into(), self.free_port(upper, 1)),
        ];
        self.cables.push(ends);
        self
    }

    /// Adds hosts such as `oss1 mlx5_0` to a switch.
    pub(crate) fn add_hosts(&mut self, family: &str, hosts: usize, switch: &str) -> &mut Self {
        for _ in 0..hosts {
            self.join(&format!("{family}{} mlx5_0", self.cables.len()), switch);
        }
        self
    }

    fn free_port(&self, node: &str, first: u8) -> u8 {
        let used: Vec<_> = self.cables.iter().flatten().filter(|end| end.0 == node).collect();
        (first..).find(|&port| used.iter().all(|end| end.1 != port)).unwrap()
    }

    fn index_of(&self, lower: &str, port: u8) -> usize {
        let found = self.cables.iter().position(|[end, _]| end.0 == lower && end.1 == port);
        found.unwrap_or_else(|| panic!("{lower} has no cable on port {port}"))
    }

    /// Takes out a cable, by its lower end.
    pub(crate) fn unplug(&mut self, lower: &str, port: u8) -> [End; 2] {
        self.cables.remove(self.index_of(lower, port))
    }

    /// Takes out a node with all its cables.
    pub(crate) fn remove(&mut self, node: &str) -> &mut Self {
        let before = self.cables.len();
        self.cables.retain(|ends| ends.iter().all(|end| end.0 != node));
        assert!(self.cables.len() < before, "there is no {node}");
        self
    }

    /// Gives each of two adapters the other's cable.
    pub(crate) fn exchange(&mut self, a: &str, b: &str) -> &mut Self {
        let (first, second) = (self.index_of(a, 1), self.index_of(b, 1));
        (self.cables[first][0].0, self.cables[second][0].0) = (b.into(), a.into());
        self
    }

    pub(crate) fn describe(&mut self, node: &str, description: &str) -> &mut Self {
        self.descriptions.insert(node.into(), description.into());
        self
    }

    pub(crate) fn build(&self) -> Fabric {
        let mut builder = FabricBuilder::new();
        let planes = self.planes.max(1);
        // The chips of each switch, or an adapter alone.
        let mut nodes: BTreeMap<&str, Vec<NewNode>> = BTreeMap::new();
        for (name, _) in self.cables.iter().flatten() {
            if !nodes.contains_key(name.as_str()) {
                let chips = self.add_node(&mut builder, name, planes);
                // A node keeps its GUIDs, whichever others come and go.
                for (index, &chip) in chips.iter().enumerate() {
                    let guid = FxBuildHasher.hash_one((name, index)) << 8;
                    builder.guid(chip, Guid(guid));
                    for port in 1..=if is_adapter(name) { planes } else { 1 } {
                        builder.port_guid((chip, port), Guid(guid + u64::from(port)));
                    }
                }
                nodes.insert(name, chips);
            }
        }

        for ends in &self.cables {
            let usual = if planes > 1 { "1xXDR" } else { "4xHDR" };
            builder.rate(self.rates.get(&ends[0]).unwrap_or(&usual).parse::<Rate>().unwrap());
            for plane in (1..=planes).filter(|plane| self.dark.get(&ends[0]) != Some(plane)) {
                let [a, b] = ends.each_ref().map(|(name, port)| match &nodes[name.as_str()][..] {
                    [adapter] if planes > 1 => (*adapter, plane),
                    chips => (chips[usize::from(plane - 1)], *port),
                });
                builder.cable(a, b);
            }
        }
        for (_, adapter) in nodes.iter().filter(|(name, _)| planes > 1 && is_adapter(name)) {
            share_addresses(&mut builder, adapter[0]);
        }
        builder.topology()
    }

    fn add_node(&self, builder: &mut FabricBuilder, name: &str, planes: u8) -> Vec<NewNode> {
        let description = self.descriptions.get(name).map_or(name, String::as_str);
        if is_adapter(name) {
            return vec![builder.ca(description, planes)];
        }
        if planes == 1 {
            let switch = builder.switch(description, PORTS);
            // The chips of a director are like `director/L1`.
            if let Some((chassis, _)) = name.split_once('/') {
                builder.node_mut(switch).system_guid =
                    Some(Guid(chassis.bytes().map(u64::from).sum()));
            }
            return vec![switch];
        }

        let mut chips = Vec::new();
        for plane in 1..=planes {
            let chip = builder.switch(&format!("MF0;{description}:Q3400/U{plane}"), PORTS + 2);
            chips.push(chip);
            builder.node_mut(chip).system_guid = builder.draft(chips[0]).system_guid();
        }
        builder.rate("1xXDR".parse().unwrap());
        for pair in chips.windows(2) {
            builder.cable((pair[0], PORTS + 1), (pair[1], PORTS + 2));
        }
        chips
    }
}

fn share_addresses(builder: &mut FabricBuilder, adapter: NewNode) {
    let planes: Vec<_> = builder.draft(adapter).ports().map(|port| port.number()).collect();
    let guid = builder.port_mut(adapter, 1).guid;
    let lid = builder.draft(adapter).lid();
    for plane in planes {
        let plane = builder.port_mut(adapter, plane);
        // One without link is not seen.
        (plane.guid, plane.lid) = if plane.width.is_some() { (guid, lid) } else { (Guid(0), None) };
    }
}
