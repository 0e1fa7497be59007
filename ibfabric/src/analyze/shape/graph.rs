//! The switches alone, and how many cables join each two.

use super::planes::Planes;
use crate::model::Port;

/// A switch is known by its index. The planes of a switch or a cable count once.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    /// For each switch, the others that it is cabled to, in ascending order.
    pub(crate) neighbors: Vec<Vec<Neighbor>>,
    /// For each switch, how many of its cables lead to hosts or routers.
    pub(crate) hosts: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbor {
    pub(crate) switch: usize,
    pub(crate) cables: usize,
    pub(crate) is_in_chassis: bool,
}

impl Graph {
    /// The distance of a switch that no path leads to.
    pub(super) const UNREACHED: usize = usize::MAX;

    pub(super) fn of(planes: &Planes<'_>) -> Self {
        let mut graph = Self { neighbors: Vec::new(), hosts: Vec::new() };
        for (switch, chips) in planes.chips.iter().enumerate() {
            let mut hosts = 0;
            let mut far_switches = Vec::new();
            for peer in planes.cables(switch).filter_map(Port::peer) {
                match planes.switch_of(peer.node()) {
                    Some(far) if far != switch => far_switches.push(far),
                    None if !peer.node().is_aggregator() => hosts += 1,
                    _ => {}
                }
            }
            far_switches.sort_unstable();

            let mut neighbors = Vec::new();
            for same in far_switches.chunk_by(usize::eq) {
                let is_in_chassis = chips[0].shares_chassis_with(planes.chips[same[0]][0]);
                neighbors.push(Neighbor { switch: same[0], cables: same.len(), is_in_chassis });
            }
            graph.neighbors.push(neighbors);
            graph.hosts.push(hosts);
        }
        graph
    }

    pub(crate) fn len(&self) -> usize {
        self.hosts.len()
    }

    /// How many cables join two switches.
    pub(crate) fn cables_between(&self, a: usize, b: usize) -> usize {
        match self.neighbors[a].binary_search_by_key(&b, |neighbor| neighbor.switch) {
            Ok(index) => self.neighbors[a][index].cables,
            Err(_) => 0,
        }
    }

    /// A switch's neighbours that pass a test: how many they are, and how many cables lead there.
    pub(crate) fn count(&self, switch: usize, is_wanted: impl Fn(usize) -> bool) -> Reach {
        let mut reach = Reach { switches: 0, cables: 0 };
        for neighbor in &self.neighbors[switch] {
            if is_wanted(neighbor.switch) {
                reach.switches += 1;
                reach.cables += neighbor.cables;
            }
        }
        reach
    }

    /// Each switch's hops from the nearest of some, and the switches that are reached in that order.
    pub(crate) fn distances(&self, sources: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let mut distances = vec![Self::UNREACHED; self.len()];
        let order = self.measure_from(sources, &mut distances);
        (distances, order)
    }

    /// Fills in the distances that are still unreached. Returns those switches, nearest first.
    pub(super) fn measure_from(&self, sources: &[usize], distances: &mut [usize]) -> Vec<usize> {
        for &source in sources {
            distances[source] = 0;
        }
        let mut order = sources.to_vec();
        let mut done = 0;
        while let Some(&switch) = order.get(done) {
            done += 1;
            for next in &self.neighbors[switch] {
                if distances[next.switch] == Self::UNREACHED {
                    distances[next.switch] = distances[switch] + 1;
                    order.push(next.switch);
                }
            }
        }
        order
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub(crate) switches: usize,
    pub(crate) cables: usize,
}
