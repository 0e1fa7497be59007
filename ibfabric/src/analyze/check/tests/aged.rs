//! Fabrics that have worked for a year, with and without bad cables.

use std::collections::BTreeSet;

use ibmad::wire::{PerfCapabilities, PhysState, PortCounters, Speed, Width};

use super::*;
use crate::model::{Count, Port, PortId};
use crate::sim::Quirk;
use crate::testing::Design;
use crate::{ErrorCheck, Thresholds};

/// Each cable that a fault names, by its first end in the fabric as it was built.
fn blamed(report: &Report, built: &Fabric) -> BTreeSet<PortId> {
    let faults = report.findings().iter().filter(|it| it.severity() > Severity::Info);
    let ports = faults.flat_map(|it| it.ports()).filter(|port| port.number() != 0);
    ports.map(|port| built.same_port(port).unwrap().first_end().id()).collect()
}

fn design(random: &mut fastrand::Rng) -> Design {
    let base = if random.bool() { Design::RAILS } else { Design::PODS };
    Design { hosts: random.usize(8..=24), groups: random.usize(2..=3), ..base }
}

#[test]
fn the_bad_cables_of_an_aged_fabric_are_all_found_and_nothing_else_is_blamed() {
    let trees = std::env::var("IBFABRIC_TREES").map_or(40, |it| it.parse().unwrap());
    for seed in 0..trees {
        let mut random = fastrand::Rng::with_seed(seed);
        let built = design(&mut random).site().build();
        let local = built.local_port().unwrap();

        // No two share a node, or they could be told from a device's restarts only by luck.
        let mut cables: Vec<Port> = Vec::new();
        while cables.len() < seed as usize % 6 {
            let link = random.choice(Vec::from_iter(built.links())).unwrap();
            let nodes = link.ends().map(Port::node);
            let mut taken = cables.iter().flat_map(|it| it.with_peer()).chain([local]);
            if !taken.any(|end| nodes.contains(&end.node())) {
                cables.push(link.ends()[0]);
            }
        }
        let kinds: Vec<_> = cables.iter().map(|_| random.u8(..8)).collect();
        let mut recabled = built.clone();
        for (cable, _) in cables.iter().zip(&kinds).filter(|(_, kind)| **kind >= 6) {
            recabled.disconnect(cable.id());
        }

        let mut simulator = Simulator::new(recabled).unwrap();
        simulator.age(seed);
        for (cable, kind) in cables.iter().zip(&kinds) {
            let (near, any) =
                (cable.id(), random.choice(Vec::from_iter(cable.with_peer())).unwrap().id());
            match kind {
                0 => simulator.set_counter(any, Counter::SymbolErrors, random.u64(10..70_000)),
                1 => simulator.set_counter(any, Counter::RcvErrors, random.u64(10..900)),
                2 => simulator.set_counter(any, Counter::LinkRecoveries, random.u64(10..300)),
                3 => simulator.set_counter(any, Counter::LinkIntegrityErrors, 12),
                4 => simulator.set_counter(near, Counter::LinkDowned, random.u64(350..900)),
                5 => simulator.grow_counter(any, Counter::SymbolErrors, 3.0),
                6 => simulator.set_counter(near, Counter::SymbolErrors, 5_000),
                _ => simulator.set_counter(near, Counter::LinkDowned, 30),
            };
        }

        let report = check(simulator);
        let planted = BTreeSet::from_iter(cables.iter().map(|cable| cable.id()));
        assert_eq!(blamed(&report, &built), planted, "seed {seed}, {cables:?} {kinds:?}: {report}");
        assert!(report.is_complete(), "seed {seed}: {report}");

        // The classic thresholds would fail most of the switches' ports.
        let fabric = report.fabric();
        let classic = ErrorCheck::new(fabric, &fabric.sweeps()[1], &Thresholds::default());
        assert!(classic.failed_ports() * 2 > classic.ports_checked(), "seed {seed}");
    }
}

#[test]
fn the_simulator_ages_links_as_the_published_cluster_did() {
    let mut simulator =
        Simulator::new(Design { hosts: 36, groups: 12, ..Design::PODS }.site().build()).unwrap();
    simulator.age(1);
    let fabric = simulator.survey();
    let ports = fabric.ports().filter(|port| port.has_link() && port.node().is_switch());
    let count = |port| fabric.sweeps()[1].get(port).unwrap().count(Counter::LinkDowned);
    let mut downs: Vec<_> = ports.map(|port| count(port).value().unwrap()).collect();
    downs.sort();
    let [median, high, most] = [50, 90, 100].map(|share| downs[(downs.len() - 1) * share / 100]);
    assert!((14..=19).contains(&median) && (47..=57).contains(&high), "{median} {high}");
    assert!((95..=102).contains(&most), "{most}");
}

/// `small`, whose agents have 64-bit error counters.
fn modern() -> Simulator {
    let mut simulator = small();
    let has = PerfCapabilities::EXTENDED | PerfCapabilities::EXTENDED_ERRORS;
    simulator.perf_capabilities(simulator.node("leaf2"), has);
    simulator
}

#[test]
fn an_error_counts_in_whichever_form_shows_it() {
    let expected = ["errors-rising: leaf2 port 1 <-> host5 port 1 is gaining errors"];
    let mut only_16_bit = modern();
    only_16_bit.perf_quirks(only_16_bit.node("leaf2"), &[Quirk::NoExtendedSymbolErrors]);
    only_16_bit.grow_counter(only_16_bit.at("leaf2", 1), Counter::SymbolErrors, 5.0);
    let report = check(only_16_bit);
    assert_eq!(faults(&report), expected);
    // A simulation of its snapshot goes on in the same form.
    assert_eq!(faults(&check(Simulator::new(Fabric::clone(report.fabric())).unwrap())), expected);

    let mut only_64_bit = modern();
    let port = only_64_bit.at("leaf2", 1);
    only_64_bit.set_counter(port, Counter::SymbolErrors, 1 << 20);
    only_64_bit.grow_counter(port, Counter::SymbolErrors, 5.0);
    assert_eq!(faults(&check(only_64_bit)), expected);
}

#[test]
fn a_port_whose_16_bit_counters_do_not_come_is_not_passed() {
    use ibmad::wire::Attribute;
    let mut simulator = modern();
    simulator.perf_quirks(simulator.node("leaf2"), &[Quirk::Ignores(PortCounters::ID)]);
    let report = check(simulator);
    assert!(!report.has_faults() && !report.is_complete(), "{report}");
    let fabric = report.fabric();
    assert!(!ErrorCheck::new(fabric, &fabric.sweeps()[1], &Thresholds::default()).is_complete());
}

#[test]
fn an_impossible_value_is_no_count_and_no_rate_and_the_other_form_is_judged() {
    let mut simulator = modern();
    let port = simulator.at("leaf2", 1);
    let fabric = modern().survey();
    let before = fabric.sweeps()[0].clone();
    simulator.set_counter(port, Counter::RcvErrors, 3);
    simulator.set_64_bit_counter(port, Counter::RcvErrors, u64::MAX - 39);
    let report = check(simulator);
    assert!(!report.has_faults() && report.is_complete(), "{report}");
    let evidence = Vec::from_iter(only(&report, Code::CounterImpossible).evidence());
    let line = "leaf2 port 1 (to host5 port 1): PortRcvErrors is impossible in 64 bits, and 3 in PortCounters";
    assert_eq!(evidence, [line]);

    let (after, port) = (&report.fabric().sweeps()[1], fabric.port(port));
    assert_eq!(after.get(port).unwrap().count(Counter::RcvErrors), Count::Exact(3));
    let growth = crate::Rates::between(&fabric, &before, after).get(port).unwrap().errors();
    assert_eq!(growth.at_least(), 3);
    let json =
        serde_json::to_value(crate::format::CounterTable::values(&fabric, after).only([port]));
    let row = &json.unwrap()["ports"][0];
    assert_eq!(
        (&row["counters"]["PortRcvErrors"], &row["impossible"][0]),
        (&3.into(), &"PortRcvErrors".into())
    );
}

#[test]
fn a_device_that_restarts_often_is_no_bad_cable_but_a_lowered_threshold_is_obeyed() {
    let mut simulator =
        Simulator::new(Design { hosts: 20, ..Design::RAILS }.site().build()).unwrap();
    for rail in 0..4 {
        simulator.set_counter(
            simulator.at(&format!("leaf-g1-r{rail}"), 3),
            Counter::LinkDowned,
            90,
        );
    }
    let fabric = simulator.survey();
    assert!(!fabric.check(&CheckOptions::default()).has_faults());
    let strict = Thresholds::default().with(Counter::LinkDowned, 5);
    let report = fabric.check(&CheckOptions::default().thresholds(strict));
    assert_eq!(faults(&report), ["errors-old: 4 error counters over the threshold"]);
}

#[test]
fn a_down_port_is_judged_by_its_history_and_by_its_peers() {
    let with = |number: u8, counter: Counter, value: u64| {
        let mut fabric = tree(3, 4, &[]);
        fabric.disconnect(crate::testing::port(&fabric, "leaf2", 2));
        let mut simulator = Simulator::new(fabric).unwrap();
        simulator.set_counter(simulator.at("leaf2", number), counter, value);
        faults(&check(simulator))
    };
    let down = "link-down: leaf2 port 2 is Down (Polling), with";
    assert_eq!(with(2, Counter::SymbolErrors, 900), [format!("{down} SymbolErrorCounter 900")]);
    assert_eq!(with(2, Counter::LinkDowned, 1), [format!("{down} LinkDownedCounter 1")]);
    assert_eq!(with(2, Counter::XmitDiscards, 900), [""; 0]);
    // No leaf has a cable on port 7.
    assert_eq!(with(7, Counter::LinkDowned, 40), [""; 0]);
}

#[test]
fn a_port_in_training_is_found_wherever_it_is() {
    let mut simulator = small();
    let port = simulator.at("leaf2", 7);
    simulator.fabric.port_mut(port).info.as_mut().unwrap().set_phys_state(PhysState::Training);
    assert_eq!(faults(&check(simulator)), ["link-down: leaf2 port 7 is stuck in training"]);
}

#[test]
fn both_ends_of_a_dead_uplink_are_one_finding() {
    let mut site = Design::RAILS.site();
    let [(leaf, up), (spine, down)] = site.unplug("leaf-g1-r2", 43);
    let mut simulator = Simulator::new(site.build()).unwrap();
    simulator.set_counter(simulator.at(&leaf, up), Counter::LinkDowned, 7);
    simulator.set_counter(simulator.at(&spine, down), Counter::SymbolErrors, 500);
    let report = check(simulator);
    assert_eq!(faults(&report), ["uneven-uplinks: leaf-g1-r2 has 7 of 8 uplinks"]);
    let line = "spine-p1-2 port 5 is Down (Polling), with SymbolErrorCounter 500";
    assert!(report.findings()[0].evidence().any(|it| it == line), "{report}");
}

#[test]
fn ends_that_disagree_are_degraded_whichever_is_the_slower() {
    for node in ["leaf2", "host5"] {
        for narrow in [true, false] {
            let mut simulator = small();
            let port = simulator.at(node, 1);
            let info = simulator.fabric.port_mut(port).info.as_mut().unwrap();
            if narrow {
                info.set_width(Width::X2)
            } else {
                info.set_link_speed_ext_active(2)
            };
            simulator.fabric.decode();
            let report = check(simulator);
            let expected =
                "link-degraded: the ends of leaf2 port 1 <-> host5 port 1 disagree on its rate";
            assert_eq!(faults(&report), [expected]);
            let rate = report.fabric().port(port).link().unwrap().rate().unwrap();
            assert_eq!(
                (rate.width, rate.speed),
                if narrow { (Width::X2, Speed::Hdr) } else { (Width::X4, Speed::Edr) }
            );
        }
    }
}

#[test]
fn two_lanes_are_no_fault_only_if_an_end_supports_no_more() {
    let found = |rate, supports_four: bool| {
        let mut simulator = Simulator::new(tree(3, 4, &[("host5", rate)])).unwrap();
        if supports_four {
            let widths = ibmad::wire::Widths::from(Width::X4) | Width::X2.into();
            simulator.alter_link("host5", |info| _ = info.set_widths_supported(widths));
        }
        only(&check(simulator), Code::LinkDegraded).severity()
    };
    assert_eq!(found("2xHDR", false), Severity::Info);
    for (rate, supports_four) in
        [("2xHDR", true), ("1xHDR", false), ("2xEDR", false), ("4xEDR", false)]
    {
        assert_eq!(found(rate, supports_four), Severity::Warning, "{rate}");
    }
}

#[test]
fn a_leaf_whose_cables_all_flap_is_not_its_own_standard() {
    for to_switches in [true, false] {
        let mut simulator = Simulator::new(Design::RAILS.site().build()).unwrap();
        let mut cables = Vec::new();
        for far in simulator.fabric.find("leaf-g1-r1").unwrap().peers() {
            if far.node().is_switch() == to_switches {
                cables.push(Vec::from_iter(far.with_peer().map(Port::id)));
            }
        }
        for &end in cables.iter().flatten() {
            simulator.set_counter(end, Counter::LinkDowned, 250);
        }
        let report = check(simulator);
        assert_eq!(blamed(&report, report.fabric()).len(), cables.len(), "{report}");
    }
}

#[test]
fn link_errors_on_a_down_port_whose_peers_have_no_cable_are_a_remark() {
    let mut simulator = small();
    simulator.set_counter(simulator.at("leaf2", 7), Counter::SymbolErrors, 54_321);
    let report = check(simulator);
    let evidence = Vec::from_iter(only(&report, Code::LinkDown).evidence());
    assert_eq!(evidence, ["leaf2 port 7 is Down (Polling), with SymbolErrorCounter 54321"]);
    assert!(!report.has_faults(), "{report}");
}
