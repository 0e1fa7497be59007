//! The forwarding tables that the simulator makes up.
//!
//! Those of a full subnet take 200 MB, and most simulations use a few entries. So the entries for
//! the LIDs on a switch are worked out when the first of them is needed, and then kept.

use std::collections::BTreeMap;

use ibmad::wire::Lid;

use super::up_down::UpDown;
use crate::model::{Fabric, ForwardingTable, Paths, Port};

pub(super) struct MadeUpTables {
    engine: UpDown,
    homes: Vec<Home>,
    /// For each LID in use, its home and its index among that home's destinations.
    by_lid: Vec<Option<(usize, usize)>>,
}

/// The destinations on one switch, or on the chips that are its planes.
struct Home {
    switches: Vec<usize>,
    destinations: Vec<Destination>,
    /// For each switch in turn, an entry for each destination. Empty until it is needed.
    entries: Vec<u8>,
}

struct Destination {
    lid: u16,
    is_host: bool,
    /// The port by which each of the home's switches delivers it.
    last_exits: Vec<u8>,
    /// Its place among all destinations, which decides between equally good ports.
    place: usize,
}

impl MadeUpTables {
    /// `paths` are those from the subnet manager, which routes only what it reaches.
    pub(super) fn new(fabric: &Fabric, paths: &Paths) -> Self {
        let top = fabric.highest_lid().0;
        let mut by_home: BTreeMap<Vec<usize>, Vec<Destination>> = BTreeMap::new();
        for lid in 1..=top {
            // Of the ports with a duplicate LID, the first that can be reached gets its packets.
            let mut owners = fabric.ports_by_lid(Lid(lid)).filter(|&it| is_reached(it, paths));
            let Some(first) = owners.next() else { continue };
            let planes = [first].into_iter().chain(owners.filter(|it| it.node() == first.node()));

            let (mut switches, mut last_exits) = (Vec::new(), Vec::new());
            for plane in planes.filter(|&it| it == first || it.is_plane_with(first)) {
                let exit = plane.peer().unwrap_or(plane);
                switches.push(exit.node().id().index());
                last_exits.push(exit.number());
            }
            let destination =
                Destination { lid, is_host: first.node().is_host(), last_exits, place: 0 };
            by_home.entry(switches).or_default().push(destination);
        }

        let mut homes = Vec::new();
        let mut by_lid = vec![None; usize::from(top) + 1];
        // Hosts are counted apart, as it is their traffic that must be even.
        let (mut hosts, mut others) = (0, 0);
        for (switches, mut destinations) in by_home {
            for (index, destination) in destinations.iter_mut().enumerate() {
                let count = if destination.is_host { &mut hosts } else { &mut others };
                destination.place = *count;
                *count += 1;
                by_lid[usize::from(destination.lid)] = Some((homes.len(), index));
            }
            homes.push(Home { switches, destinations, entries: Vec::new() });
        }
        Self { engine: UpDown::new(fabric), homes, by_lid }
    }

    /// The entry of a switch, which is given by its index among the nodes.
    pub(super) fn entry(&mut self, switch: usize, lid: Lid) -> u8 {
        let Some(&Some((home, index))) = self.by_lid.get(usize::from(lid.0)) else {
            return ForwardingTable::NO_ROUTE;
        };
        let home = &mut self.homes[home];
        if home.entries.is_empty() {
            home.route(&self.engine);
        }
        home.entries[switch * home.destinations.len() + index]
    }
}

impl Home {
    fn route(&mut self, engine: &UpDown) {
        let courses = engine.courses_to(&self.switches);
        self.entries.reserve_exact(engine.len() * self.destinations.len());
        for switch in 0..engine.len() {
            let own = self.switches.iter().position(|&home| home == switch);
            let ports = courses.best_ports(switch);
            for destination in &self.destinations {
                let exit = match own {
                    Some(plane) => Some(destination.last_exits[plane]),
                    None => engine.choose(switch, &ports, destination.place),
                };
                self.entries.push(exit.unwrap_or(ForwardingTable::NO_ROUTE));
            }
        }
    }
}

/// Whether an end port is a switch's own, or has an Active link to one, on the manager's side.
fn is_reached(end: Port<'_>, paths: &Paths) -> bool {
    if end.number() == 0 {
        return paths.reaches(end.node());
    }
    end.cross().is_ok_and(|peer| peer.node().is_switch() && paths.reaches(peer.node()))
}
