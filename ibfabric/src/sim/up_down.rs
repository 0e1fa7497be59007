//! The simulator's routing engine, which goes by the graph alone, as a subnet manager does.
//!
//! The switches are put in order of height. A route climbs and then descends, and never climbs
//! again, so it closes no credit loop. A switch with no such route, as from one spine to another,
//! heads for one chosen leaf, the root. On a tree, turns at or above a single leaf close none either.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::model::{Fabric, Node};

const UNREACHED: usize = usize::MAX;

/// The switches, each by its index among the nodes.
pub(super) struct UpDown {
    switches: Vec<Switch>,
    lowest_first: Vec<usize>,
}

struct Switch {
    /// Its hops from the root.
    depth: usize,
    up: Vec<Cable>,
    down: Vec<Cable>,
    /// The switches below take turns in sending destinations here, so only one in this many comes.
    stride: usize,
}

#[derive(Clone, Copy)]
struct Cable {
    far: usize,
    port: u8,
}

/// How a switch gets to a destination.
#[derive(Clone, Copy, PartialEq)]
enum Course {
    Down,
    UpAndDown,
    TowardRoot,
    /// Not even the root has a route up and down.
    Any,
}

/// How each switch gets to the switches that some destinations are on.
pub(super) struct Courses<'a> {
    engine: &'a UpDown,
    hops: Vec<usize>,
    courses: Vec<Course>,
}

impl UpDown {
    pub(super) fn new(fabric: &Fabric) -> Self {
        let cables: Vec<_> = fabric.switches().map(active_cables).collect();
        let leaves = leaves(fabric, &cables);
        let mut ranks = vec![UNREACHED; cables.len()];
        measure(&cables, &leaves, &mut ranks);
        // Each part of the fabric that is cabled apart, as a plane is, gets its first leaf as root.
        let mut depths = vec![UNREACHED; cables.len()];
        for &leaf in &leaves {
            measure(&cables, &[leaf], &mut depths);
        }
        // Where ranks are equal, as all over a mesh, those nearer to the root are higher.
        let height = |switch: usize| (ranks[switch], Reverse(depths[switch]), switch);

        let mut lowest_first: Vec<_> = (0..cables.len()).collect();
        lowest_first.sort_by_key(|&switch| height(switch));
        let mut switches = Vec::new();
        for (near, cables) in cables.into_iter().enumerate() {
            let (up, down) = cables.into_iter().partition(|it| height(it.far) > height(near));
            switches.push(Switch { depth: depths[near], up, down, stride: 1 });
        }

        for &child in &lowest_first {
            let mut parents: Vec<_> = switches[child].up.iter().map(|cable| cable.far).collect();
            parents.retain(|&parent| ranks[parent] > ranks[child]);
            parents.sort_unstable();
            parents.dedup();
            let stride = switches[child].stride.saturating_mul(parents.len());
            for parent in parents {
                switches[parent].stride = switches[parent].stride.max(stride);
            }
        }
        Self { switches, lowest_first }
    }

    pub(super) fn len(&self) -> usize {
        self.switches.len()
    }

    pub(super) fn courses_to(&self, homes: &[usize]) -> Courses<'_> {
        let mut hops = vec![UNREACHED; self.len()];
        let mut courses = vec![Course::Any; self.len()];

        // The switches above a home go straight down.
        let mut queue = VecDeque::from_iter(homes.iter().map(|&home| (home, 0)));
        while let Some((switch, distance)) = queue.pop_front() {
            if hops[switch] == UNREACHED {
                (hops[switch], courses[switch]) = (distance, Course::Down);
                queue.extend(self.switches[switch].up.iter().map(|it| (it.far, distance + 1)));
            }
        }
        // Those below them go up first.
        let mut lost = Vec::new();
        for &switch in self.lowest_first.iter().rev() {
            if hops[switch] != UNREACHED {
                continue;
            }
            match self.switches[switch].up.iter().map(|cable| hops[cable.far]).min() {
                None | Some(UNREACHED) => lost.push(switch),
                Some(least) => (hops[switch], courses[switch]) = (least + 1, Course::UpAndDown),
            }
        }
        lost.sort_by_key(|&switch| self.switches[switch].depth);
        for &switch in &lost {
            let Switch { depth, up, down, .. } = &self.switches[switch];
            let nearer = up.iter().chain(down).filter(|it| self.switches[it.far].depth < *depth);
            if let Some(least) = nearer.map(|cable| hops[cable.far]).min()
                && least != UNREACHED
            {
                (hops[switch], courses[switch]) = (least + 1, Course::TowardRoot);
            }
        }
        // The rest go to any neighbour that has a route.
        let mut queue = VecDeque::from(lost);
        while let Some(switch) = queue.pop_front() {
            if hops[switch] != UNREACHED {
                continue;
            }
            let Switch { up, down, .. } = &self.switches[switch];
            let neighbors = up.iter().chain(down).map(|cable| cable.far);
            let least = neighbors.clone().map(|far| hops[far]).min().unwrap_or(UNREACHED);
            if least != UNREACHED {
                hops[switch] = least + 1;
                queue.extend(neighbors.filter(|&far| hops[far] == UNREACHED));
            }
        }
        Courses { engine: self, hops, courses }
    }

    /// Which of a switch's equally good ports a destination gets, by its place among them all.
    pub(super) fn choose(&self, switch: usize, ports: &[u8], place: usize) -> Option<u8> {
        let turn = place / self.switches[switch].stride;
        Some(ports[turn.checked_rem(ports.len())?])
    }
}

impl Courses<'_> {
    /// The ports of a switch that are equally good. A home has none.
    pub(super) fn best_ports(&self, switch: usize) -> Vec<u8> {
        let Switch { depth, up, down, .. } = &self.engine.switches[switch];
        let course = self.courses[switch];
        let up = if course == Course::Down { &[][..] } else { up };
        let down = if course == Course::UpAndDown { &[][..] } else { down };

        let mut ports = Vec::new();
        for &Cable { far, port } in up.iter().chain(down) {
            let may_follow = match course {
                Course::Down => self.courses[far] == Course::Down,
                Course::UpAndDown => matches!(self.courses[far], Course::Down | Course::UpAndDown),
                Course::TowardRoot => self.engine.switches[far].depth < *depth,
                Course::Any => true,
            };
            if may_follow && self.hops[far].checked_add(1) == Some(self.hops[switch]) {
                ports.push(port);
            }
        }
        ports
    }
}

/// The cables to other switches: the first to each neighbour, then the second to each, and so on.
/// Destinations that follow each other then go to different neighbours.
fn active_cables(switch: Node<'_>) -> Vec<Cable> {
    let mut cables: Vec<(usize, Cable)> = Vec::new();
    for port in switch.ports() {
        let Ok(peer) = port.cross() else { continue };
        if peer.node().is_switch() && peer.node() != switch {
            let far = peer.node().id().index();
            let earlier = cables.iter().filter(|(_, cable)| cable.far == far).count();
            cables.push((earlier, Cable { far, port: port.number() }));
        }
    }
    cables.sort_by_key(|&(earlier, cable)| (earlier, cable.far));
    cables.into_iter().map(|(_, cable)| cable).collect()
}

/// The lowest switches: those that have hosts, and no neighbour with more.
fn leaves(fabric: &Fabric, cables: &[Vec<Cable>]) -> Vec<usize> {
    let count_hosts = |switch: Node| switch.peers().filter(|peer| peer.node().is_host()).count();
    let hosts: Vec<_> = fabric.switches().map(count_hosts).collect();
    let (mut leaves, mut between_hosts, mut others) = (Vec::new(), 0, 0);
    for (near, cables) in cables.iter().enumerate() {
        if hosts[near] > 0 && cables.iter().all(|cable| hosts[cable.far] <= hosts[near]) {
            leaves.push(near);
        }
        for cable in cables {
            if hosts[near] > 0 && hosts[cable.far] > 0 {
                between_hosts += 1;
            } else {
                others += 1;
            }
        }
    }
    // In a mesh, most cables join switches that have hosts, and none is lower than another.
    if leaves.is_empty() || between_hosts > others { (0..cables.len()).collect() } else { leaves }
}

/// Gives each switch that has no distance yet its hops from the nearest of some.
fn measure(cables: &[Vec<Cable>], starts: &[usize], distances: &mut [usize]) {
    let mut queue = VecDeque::from_iter(starts.iter().map(|&start| (start, 0)));
    while let Some((switch, distance)) = queue.pop_front() {
        if distances[switch] == UNREACHED {
            distances[switch] = distance;
            queue.extend(cables[switch].iter().map(|cable| (cable.far, distance + 1)));
        }
    }
}
