//! Whether a cycle of the tables is a credit loop.

use ibmad::wire::Class;

use super::Routes;
use crate::model::{RouteKey, SlToVl, Turn};
use crate::sim::Simulator;
use crate::testing::{Tap, ring_of_shortest_routes};
use crate::{Fabric, Options, Scanner};

/// Gives each route the SL that a function of its two switches' numbers does.
fn set_sls(simulator: &mut Simulator, sl: fn(u8, u8) -> u8) {
    let fabric = &simulator.fabric;
    let number = |port: crate::Port| port.node().name().as_bytes()[1] - b'0';
    let hosts: Vec<_> = fabric.end_ports().filter(|port| port.node().is_host()).collect();
    let mut sls = crate::model::PathSls::new();
    for &from in &hosts {
        for &to in &hosts {
            let route = RouteKey { source: from.id(), lid: to.lid().unwrap() };
            sls.insert(route, Ok(Some(sl(number(from), number(to)))));
        }
    }
    simulator.fabric.sections.path_sls = Some(sls);
}

/// As under LASH or with a dateline: the routes that cross from the last switch to the first, or
/// back, have an SL of their own.
fn apart(from: u8, to: u8) -> u8 {
    u8::from(from.abs_diff(to) > 2)
}

fn set_lanes(simulator: &mut Simulator, table: Result<SlToVl, crate::Cause>) {
    let mut tables = crate::model::SlToVlTables::new();
    for switch in simulator.fabric.switches() {
        for entry in switch.ports() {
            for exit in switch.ports() {
                tables.insert(Turn { entry: entry.id(), exit: exit.id() }, table);
            }
        }
    }
    simulator.fabric.sections.sl_to_vl = Some(tables);
}

fn verdict(routes: &Routes) -> (&'static str, bool, bool) {
    (routes.summary().credit_loop, routes.has_faults(), routes.is_complete())
}

#[test]
fn a_few_routes_on_one_lane_prove_a_loop() {
    let tap = Tap::new(ring_of_shortest_routes(5, 8));
    let routes = tap.scanner().routes().unwrap();
    assert_eq!(
        routes.faults(),
        ["error credit-loop: the routes on a cycle of 5 cables can deadlock"]
    );
    assert_eq!(verdict(&routes), ("proved", true, true));
    let cables: Vec<_> = routes.findings()[0].evidence().collect();
    assert!(cables[0].starts_with("s0 port 1 -> s1 port 2 on VL 0, from h0-"), "{cables:?}");
    assert_eq!(cables.len(), 5);

    let sent = tap.take_sent();
    assert_eq!(sent.iter().filter(|(_, mad)| mad.header().class() == Class::SA).count(), 5);
}

#[test]
fn separate_lanes_break_the_cycle_and_separate_sls_on_one_lane_do_not() {
    let ring = || {
        let mut simulator = ring_of_shortest_routes(5, 2);
        set_sls(&mut simulator, apart);
        simulator
    };
    let routes = ring().routes();
    assert_eq!(verdict(&routes), ("separated", false, true));
    assert!(routes.summary().proved[1].contains("all 40 routes"), "{routes}");

    let mut one_lane = ring();
    set_lanes(&mut one_lane, Ok(SlToVl([0; 8])));
    assert_eq!(verdict(&one_lane.routes()), ("proved", true, true));
}

#[test]
fn one_route_on_the_wrong_sl_among_many_is_found() {
    let mut simulator = ring_of_shortest_routes(5, 4);
    set_sls(&mut simulator, apart);
    for (from, to) in [("h3-2", "h0-3"), ("h4-1", "h1-2")] {
        let route = RouteKey { source: simulator.at(from, 1), lid: simulator.lid(to) };
        simulator.fabric.sections.path_sls.as_mut().unwrap().insert(route, Ok(Some(0)));
    }
    let routes = simulator.routes();
    assert_eq!(verdict(&routes), ("proved", true, true));
    assert!(routes.findings()[0].to_string().contains("from h3-2 port 1 to h0-3"), "{routes}");
}

#[test]
fn where_ports_have_one_lane_no_sl_is_needed() {
    let mut fabric = Fabric::clone(ring_of_shortest_routes(5, 1).routes().fabric());
    (fabric.sections.path_sls, fabric.sections.sl_to_vl) = (None, None);
    assert_eq!(verdict(&fabric.routes().unwrap()), ("suspected", true, false));

    for port in Vec::from_iter(fabric.ports().map(|port| port.id())) {
        fabric.port_mut(port).info.iter_mut().for_each(|info| _ = info.set_operational_vls(1));
    }
    assert_eq!(verdict(&fabric.routes().unwrap()), ("proved", true, true));
}

#[test]
fn a_cycle_whose_lanes_cannot_be_read_is_a_warning_with_the_reason() {
    let start = "warning credit-loop: the routes on a cycle of 5 cables can deadlock if they share \
        a VL, which is not known: ";
    let reason = |simulator: Simulator| {
        let routes = simulator.routes();
        assert_eq!(verdict(&routes), ("suspected", true, false));
        routes.faults().concat().strip_prefix(start).unwrap().to_string()
    };
    let silence = crate::Cause::from(ibmad::Failure::Timeout);

    let mut silent_sa = ring_of_shortest_routes(5, 2);
    set_sls(&mut silent_sa, apart);
    let sls = silent_sa.fabric.sections.path_sls.as_mut().unwrap();
    sls.values_mut().for_each(|sl| *sl = Err(silence));
    assert_eq!(reason(silent_sa), "the subnet administrator gave no SL: no answer");

    let mut silent_switches = ring_of_shortest_routes(5, 2);
    set_lanes(&mut silent_switches, Err(silence));
    assert_eq!(reason(silent_switches), "an SL-to-VL table of s0 was not read: no answer");

    let mut dropping = ring_of_shortest_routes(5, 2);
    set_lanes(&mut dropping, Ok(SlToVl([0xff; 8])));
    assert_eq!(reason(dropping), "s0 port 1 drops SL 0, as it maps it to VL 15");
}

#[test]
fn a_route_without_a_path_is_unused_unless_the_sa_may_be_hiding_it() {
    let ring = || {
        let mut simulator = ring_of_shortest_routes(5, 1);
        set_sls(&mut simulator, apart);
        let sls = simulator.fabric.sections.path_sls.as_mut().unwrap();
        sls.values_mut().filter(|sl| **sl == Ok(Some(1))).for_each(|sl| *sl = Ok(None));
        simulator
    };
    let routes = ring().routes();
    assert_eq!(verdict(&routes), ("separated", false, true));
    assert!(routes.summary().not_proved[0].contains("no path for 4 routes"), "{routes}");
    let saved = Fabric::from_bytes(routes.fabric().to_json().unwrap().as_bytes()).unwrap();
    assert!(saved == **routes.fabric());

    let mut limited = ring();
    limited.set_pkeys("h0-0", &[0x7fff]);
    let routes = limited.routes();
    assert_eq!(verdict(&routes), ("suspected", true, false));
    assert!(routes.faults()[0].contains("only to a full member"), "{routes}");

    // To be a full member of another partition shows no more.
    let mut elsewhere = ring();
    elsewhere.set_pkeys("h0-0", &[0x7fff, 0x8010]);
    let mut scanner = Scanner::simulate(elsewhere, Options::default().pkey_index(1)).unwrap();
    assert_eq!(verdict(&scanner.routes().unwrap()), ("suspected", true, false));
}

#[test]
fn too_many_routes_are_sampled_and_nothing_is_called_proved() {
    // 10 pairs of switches are two apart, which makes 51,840 routes.
    let mut simulator = ring_of_shortest_routes(5, 72);
    set_sls(&mut simulator, apart);
    let routes = simulator.routes();
    assert_eq!(verdict(&routes), ("unknown", false, false));
    assert!(routes.fabric().sections.path_sls.as_ref().unwrap().len() <= 50_000 + 5);
    assert!(routes.summary().proved.iter().all(|line| !line.contains("credit loop")), "{routes}");
}
