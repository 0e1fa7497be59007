//! Random damage to random fabrics, judged again by walking from each host to each LID.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use ibmad::wire::Lid;

use super::NO_ROUTE;
use crate::analyze::routes::{Census, Flaw, Load};
use crate::sim::Simulator;
use crate::testing::{Design, random_fabric, ring};
use crate::{Code, Fabric, Port, PortId, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Arrives,
    NoEntry,
    NotActive,
    Loops,
    Astray,
}

struct Walk<'a> {
    from: Port<'a>,
    to: Port<'a>,
    lid: Lid,
    /// From the host's own port on.
    exits: Vec<Port<'a>>,
    fate: Fate,
}

fn walk<'a>(from: Port<'a>, to: Port<'a>, lid: Lid) -> Walk<'a> {
    let mut exits = vec![from];
    let fate = loop {
        let exit = exits[exits.len() - 1];
        if exit.number() == 0 {
            break Fate::Astray;
        }
        let Some(arrival) = exit.peer() else { break Fate::NotActive };
        let node = arrival.node();
        if !node.is_switch() {
            break if arrival == to { Fate::Arrives } else { Fate::Astray };
        }
        let number = node.forwarding_table().unwrap().port(lid).unwrap();
        let Some(next) = number.and_then(|it| node.port(it)) else { break Fate::NoEntry };
        if exits.contains(&next) {
            break Fate::Loops;
        }
        exits.push(next);
    };
    Walk { from, to, lid, exits, fate }
}

fn hosts(fabric: &Fabric) -> Vec<Port<'_>> {
    fabric.ports().filter(|port| !port.node().is_switch() && port.peer().is_some()).collect()
}

fn all_walks(fabric: &Fabric) -> Vec<Walk<'_>> {
    let mut walks = Vec::new();
    for from in hosts(fabric) {
        for to in hosts(fabric).into_iter().filter(|&to| to != from) {
            walks.extend(to.lids().unwrap().map(|lid| walk(from, to, Lid(lid))));
        }
    }
    walks
}

/// Whether ports between switches wait for each other in a circle.
fn has_cycle(walks: &[Walk<'_>]) -> bool {
    let mut waits = BTreeSet::new();
    for walk in walks.iter().filter(|walk| walk.fate != Fate::Loops) {
        waits.extend(walk.exits.windows(2).map(|pair| (pair[0].id(), pair[1].id())));
    }
    loop {
        let waiting: BTreeSet<_> = waits.iter().map(|&(first, _)| first).collect();
        let before = waits.len();
        waits.retain(|(_, second)| waiting.contains(second));
        if waits.len() == before {
            return before > 0;
        }
    }
}

/// A mesh, a ring or a tree, on which some hosts have several LIDs.
fn drawn(random: &mut Rng) -> Fabric {
    let mut fabric = match random.u8(..4) {
        0 => Design { hosts: 2, ..Design::PODS }.site().build(),
        1 => ring(random.usize(3..8), random.u8(1..3)),
        _ => random_fabric(random.u64(..)),
    };
    let ends: Vec<_> = fabric.end_ports().filter(|it| it.lid().is_some()).map(Port::id).collect();
    for (index, end) in (1..).zip(ends) {
        let lmc = if fabric.port(end).node().is_switch() { 0 } else { random.u8(..3) };
        let port = fabric.port_mut(end);
        (port.lid, port.lmc) = (Some(Lid(4 * index)), Some(lmc));
    }
    fabric.finish()
}

/// Routes each host along a random tree of cables. All routes arrive, and may close credit loops.
fn reroute(simulator: &mut Simulator, truth: &Fabric, random: &mut Rng) {
    for host in hosts(truth) {
        let mut routed = vec![host.peer().unwrap().node()];
        let mut cables = Vec::from_iter(routed[0].peers());
        while !cables.is_empty() {
            let exit = cables.swap_remove(random.usize(..cables.len()));
            if exit.node().is_switch() && !routed.contains(&exit.node()) {
                simulator.misroute(exit.node().id(), host.lid().unwrap(), exit.number());
                routed.push(exit.node());
                cables.extend(exit.node().peers());
            }
        }
    }
}

/// Plants holes, and entries for any port. Those make loops, dead ends, wrong ends and detours.
fn damage(simulator: &mut Simulator, truth: &Fabric, random: &mut Rng) {
    let switches: Vec<_> = truth.switches().collect();
    let lids: Vec<_> = hosts(truth).iter().flat_map(|host| host.lids().unwrap()).collect();
    for _ in 0..random.choice([0, 1, 3, 10, 40]).unwrap() {
        let Some(&lid) = random.choice(&lids) else { return };
        let switch = *random.choice(&switches).unwrap();
        let to_switches: Vec<_> =
            switch.ports().filter(|it| it.peer().is_some_and(|it| it.node().is_switch())).collect();
        let port = match (random.u8(..6), random.choice(to_switches)) {
            (0, _) | (_, None) => NO_ROUTE,
            (1, _) => random.u8(..=switch.num_ports() + 1),
            (_, Some(port)) => port.number(),
        };
        simulator.misroute(switch.id(), Lid(lid), port);
    }
}

fn compare_fates(census: &Census, walks: &[Walk<'_>]) {
    let (mut by_length, mut broken) = (Vec::new(), BTreeMap::new());
    for walk in walks {
        if walk.fate == Fate::Arrives {
            by_length.resize(by_length.len().max(walk.exits.len() + 1), 0);
            by_length[walk.exits.len()] += 1;
        } else {
            let (routes, starts, ends): &mut (u64, BTreeSet<_>, BTreeSet<_>) =
                broken.entry(walk.fate).or_default();
            *routes += 1;
            starts.insert(walk.from.peer().unwrap().node().id().index());
            ends.insert(walk.to.id());
        }
    }
    assert_eq!(census.counts.by_length, by_length);
    assert_eq!(census.counts.total(), walks.len() as u64);

    let mut found: BTreeMap<_, (u64, BTreeSet<_>, BTreeSet<_>)> = BTreeMap::new();
    for cause in census.breaks.iter().filter(|cause| cause.between_hosts.routes > 0) {
        let fate = match cause.flaw {
            Flaw::NoEntry(_) => Fate::NoEntry,
            Flaw::NotActive(_) => Fate::NotActive,
            Flaw::Loop(_) => Fate::Loops,
            Flaw::Astray(_) => Fate::Astray,
        };
        let (cut, (routes, starts, ends)) = (&cause.between_hosts, found.entry(fate).or_default());
        *routes += cut.routes;
        starts.extend((0..cut.starts.len()).filter(|&switch| cut.starts[switch]));
        ends.extend(cut.destinations.iter().copied());
    }
    assert_eq!(found, broken);
}

/// The walks that leave by a port. One that goes round for ever loads no switch.
fn leaving<'w, 'a>(exit: Port<'a>, walks: &'w [Walk<'a>]) -> Vec<&'w Walk<'a>> {
    let counts = |walk: &Walk| walk.fate != Fate::Loops || walk.from == exit;
    walks.iter().filter(|walk| walk.exits.contains(&exit) && counts(walk)).collect()
}

fn ids<'a>(ports: impl IntoIterator<Item = Port<'a>>) -> Vec<PortId> {
    ports.into_iter().map(Port::id).collect::<BTreeSet<_>>().into_iter().collect()
}

fn compare_loads(fabric: &Fabric, census: &Census, walks: &[Walk<'_>], random: &mut Rng) {
    for port in fabric.ports() {
        let walks = leaving(port, walks);
        let lids: BTreeSet<_> = walks.iter().map(|walk| walk.lid).collect();
        let load = Load { destinations: lids.len() as u32, routes: walks.len() as u64 };
        assert_eq!(census.loads[port.id().index()], load, "{port}");
    }
    let cabled: Vec<_> = fabric.ports().filter(|port| port.peer().is_some()).collect();
    for _ in 0..4 {
        let Some(port) = random.choice(&cabled) else { return };
        let node = port.node().guid().to_string();
        for flow in fabric.routes_through(&node, port.number()).unwrap().flows {
            let walks = leaving(flow.exit, walks);
            assert_eq!(flow.routes, walks.len() as u64, "{port}");
            assert_eq!(ids(flow.sources), ids(walks.iter().map(|it| it.from)), "{port}");
            assert_eq!(ids(flow.destinations), ids(walks.iter().map(|it| it.to)), "{port}");
        }
    }
}

#[test]
fn planted_holes_and_loops_are_found_as_by_a_walk_over_all_pairs() {
    let (mut fates, mut cycles, mut clean) = (BTreeMap::new(), 0, 0);
    for seed in 0..240 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let truth = drawn(&mut random);
        let mut simulator = Simulator::new(truth.clone()).unwrap();
        if seed % 3 == 0 {
            reroute(&mut simulator, &truth, &mut random);
        }
        damage(&mut simulator, &truth, &mut random);
        let routes = simulator.routes();
        let fabric = routes.fabric();
        assert!(fabric.is_complete() && fabric.has_all_tables());

        let (census, walks) = (fabric.census(), all_walks(fabric));
        compare_fates(&census, &walks);
        compare_loads(fabric, &census, &walks, &mut random);

        let is_broken = walks.iter().any(|walk| walk.fate != Fate::Arrives);
        let has = |code, least| {
            routes.findings().iter().any(|it| it.code() == code && it.severity() >= least)
        };
        assert_eq!(has(Code::RouteBroken, Severity::Error), is_broken, "{routes}");
        assert_eq!(has(Code::CreditLoop, Severity::Warning), has_cycle(&walks), "{routes}");

        for fate in BTreeSet::from_iter(walks.iter().map(|walk| walk.fate)) {
            *fates.entry(fate).or_insert(0) += 1;
        }
        cycles += usize::from(has_cycle(&walks));
        clean += usize::from(!is_broken && !has_cycle(&walks));
    }
    assert!(fates.len() == 5 && fates.values().all(|&seeds| seeds >= 20), "{fates:?}");
    assert!(cycles >= 20 && clean >= 20, "{cycles} {clean}");
}
