//! What ibsim cannot stage, or cannot stage often. `tests/` has each code that it can.

use ibmad::wire::Mtu;

use super::*;
use crate::sim::Simulator;
use crate::testing::{Sketch, Tap, scanner, small, tree};
use crate::{Counter, PortState};

fn check(simulator: Simulator) -> Report {
    scanner(simulator).check().unwrap()
}

/// The code and summary of each error and warning.
fn faults(report: &Report) -> Vec<String> {
    let faults = report.findings().iter().filter(|it| it.severity() > Severity::Info);
    faults.map(|it| format!("{}: {}", it.code(), it.summary())).collect()
}

fn only(report: &Report, code: Code) -> &Finding {
    let found: Vec<_> = report.findings().iter().filter(|it| it.code() == code).collect();
    assert_eq!(found.len(), 1, "{report}");
    found[0]
}

#[test]
fn a_healthy_fabric_passes_each_stage_with_gets_alone_and_leaves_no_marks() {
    let tap = Tap::new(small());
    let report = tap.scanner().check().unwrap();
    assert!(!report.has_faults() && report.is_complete(), "{report}");
    assert!(report.stages().iter().all(|stage| stage.coverage == Coverage::Whole));
    assert_eq!(tap.simulator().marks(), 0);
    for (_, mad) in tap.take_sent() {
        use ibmad::wire::{Attribute, ForwardingBlock, Method};
        assert!(matches!(mad.header().method(), Method::GET | Method::GET_TABLE));
        assert!(!mad.header().class().is_smp() || mad.header().attribute() != ForwardingBlock::ID);
    }
}

#[test]
fn a_topology_file_skips_the_stages_that_it_has_no_facts_for() {
    let report = tree(3, 4, &[("host6", "1xHDR")]).check(&CheckOptions::default());
    let ran = report.stages().iter().filter(|stage| stage.coverage == Coverage::Whole);
    assert_eq!(Vec::from_iter(ran.map(|stage| stage.name)), ["LIDs", "link rates"]);
    assert_eq!(
        faults(&report),
        ["link-degraded: leaf2 port 2 <-> host6 port 1 runs at only 1xHDR"]
    );
    assert!(report.is_complete());
}

#[test]
fn a_cable_that_is_bad_in_four_ways_is_one_finding() {
    let mut simulator = Simulator::new(tree(3, 4, &[("host6", "1xHDR")])).unwrap();
    let (near, far) = (simulator.at("leaf2", 2), simulator.at("host6", 1));
    simulator.grow_counter(near, Counter::SymbolErrors, 50.0).lose_on(near, 0.1);
    simulator.set_counter(far, Counter::LinkRecoveries, 255).grow_counter(
        far,
        Counter::RcvErrors,
        9.0,
    );
    let report = scanner(simulator).check_with(&CheckOptions::default().probes(100)).unwrap();
    assert_eq!(faults(&report), ["errors-rising: leaf2 port 2 <-> host6 port 1 is gaining errors"]);
    let text = Vec::from_iter(only(&report, Code::ErrorsRising).evidence()).join("\n");
    for sign in
        ["SymbolErrorCounter +", "PortRcvErrors +", "lost 3 of", "only 1xHDR", "stuck at 255"]
    {
        assert!(text.contains(sign), "{sign}: {text}");
    }
}

#[test]
fn discards_and_waiting_alone_are_congestion() {
    let mut simulator = small();
    let port = simulator.at("leaf2", 1);
    simulator.set_counter(port, Counter::XmitDiscards, 500);
    simulator.grow_counter(port, Counter::XmitDiscards, 5.0).grow_counter(
        port,
        Counter::XmitWait,
        1e6,
    );
    let report = check(simulator);
    assert!(!report.has_faults(), "{report}");
    assert_eq!(only(&report, Code::Congestion).hosts(), ["host5"]);
}

#[test]
fn the_lossy_switch_or_cable_is_named_whatever_gets_lost() {
    for seed in 0..12 {
        for switch in ["leaf1", "leaf3", "spine1"] {
            let mut simulator = small();
            let node = simulator.node(switch);
            simulator.seed(seed).lose_at(node, 0.4);
            let faults = faults(&check(simulator));
            let named = format!("lossy-path: {switch} loses requests");
            assert!(
                matches!(&faults[..], [it] if it.starts_with(&named)),
                "seed {seed}, {switch}: {faults:#?}"
            );
        }
        let mut simulator = small();
        let port = simulator.at("leaf1", 5);
        simulator.seed(seed).lose_on(port, 0.4);
        let named = "lossy-path: the cable leaf1 port 5 <-> spine1 port 1 loses requests";
        assert_eq!(faults(&check(simulator)), [named], "seed {seed}");
    }
}

#[test]
fn probes_find_a_loss_that_is_too_rare_for_discovery() {
    let found = |probes| {
        let mut simulator = small();
        let port = simulator.at("leaf3", 2);
        simulator.lose_on(port, 0.01);
        faults(&scanner(simulator).check_with(&CheckOptions::default().probes(probes)).unwrap())
    };
    assert_eq!(found(0), [""; 0]);
    assert_eq!(
        found(1000),
        ["lossy-path: the cable leaf3 port 2 <-> host10 port 1 loses requests"]
    );
}

#[test]
fn smps_that_overflow_small_buffers_are_no_fault() {
    let mut simulator = small();
    simulator.limit_vl15(1);
    let report = check(simulator);
    assert!(!report.fabric().retries().is_empty(), "nothing was lost");
    assert!(!report.has_faults(), "{report}");
}

#[test]
fn a_silent_switch_is_one_finding_and_a_baseline_names_it() {
    let silent = || {
        let mut simulator = small();
        let leaf = simulator.node("leaf3");
        simulator.lose_at(leaf, 1.0);
        scanner(simulator)
    };
    let report = silent().check().unwrap();
    assert_eq!(faults(&report).len(), 1, "{report}");
    assert!(faults(&report)[0].contains("spine1 port 3 and spine2 port 3"), "{report}");
    assert!(!report.is_complete());

    let report = silent().check_with(&CheckOptions::default().baseline(small().survey())).unwrap();
    let named =
        "unresponsive: leaf3 has link on spine1 port 3 and spine2 port 3, but does not answer";
    assert_eq!(faults(&report), [named]);
}

#[test]
fn one_slow_link_is_degraded_but_a_whole_class_of_hosts_is_by_design() {
    let slow = |count| {
        let names: Vec<_> = (1..=count).map(|n| format!("host{n}")).collect();
        let rates: Vec<_> = names.iter().map(|name| (name.as_str(), "2xHDR")).collect();
        faults(&check(Simulator::new(tree(3, 10, &rates)).unwrap()))
    };
    assert_eq!(slow(1), ["link-degraded: leaf1 port 1 <-> host1 port 1 runs at only 2xHDR"]);
    assert_eq!(slow(5), ["link-degraded: 5 links of leaf1 run at only 2xHDR"]);
    assert_eq!(slow(10), [""; 0]);
}

#[test]
fn links_below_their_maximum_like_all_their_peers_are_one_info() {
    let mut simulator = small();
    for host in 1..=12 {
        simulator.alter_link(&format!("host{host}"), |info| _ = info.set_link_speed_ext_active(2));
    }
    let report = check(simulator);
    assert!(!report.has_faults(), "{report}");
    assert!(only(&report, Code::LinkDegraded).summary().starts_with("12 links"));
}

#[test]
fn an_armed_link_and_a_small_mtu_are_found() {
    let mut simulator = small();
    simulator.alter_link("host5", |info| _ = info.set_state(PortState::Armed));
    simulator.alter_link("host9", |info| _ = info.set_neighbor_mtu(Mtu::B1024));
    let report = check(simulator);
    let expected = [
        "link-not-active: leaf2 port 1 <-> host5 port 1 is in Armed",
        "ipoib: host9 port 1 cannot join the broadcast group of partition 0x7fff",
    ];
    assert_eq!(faults(&report), expected);
}

#[test]
fn a_key_in_a_late_block_counts_and_two_limited_members_cannot_talk() {
    let mut simulator = small();
    let late = [&[0; 100][..], &[0x8010]].concat();
    simulator.set_pkeys("host2", &late);
    simulator.set_pkeys("host3", &[0x0010]);
    simulator.set_pkeys("host4", &[0x0020]);
    simulator.set_pkeys("host5", &[0x0020]);
    let isolated =
        "partition: host4 port 1 and host5 port 1 share no usable partition with any other host";
    assert_eq!(faults(&check(simulator)), [isolated]);
}

#[test]
fn a_table_that_ends_just_below_the_top_lid_is_too_small() {
    let found = |capacity| {
        let mut simulator = small();
        let leaf = simulator.node("leaf2");
        simulator.fabric.node_mut(leaf).switch_info.as_mut().unwrap().set_linear_cap(capacity);
        faults(&check(simulator))
    };
    assert_eq!(found(18), [""; 0]);
    assert_eq!(
        found(17),
        ["table-capacity: LIDs up to 17 are in use, too many for the forwarding table of leaf2"]
    );
}

#[test]
fn two_hosts_back_to_back_are_healthy() {
    let mut sketch = Sketch::default();
    let [a, b] = ["a", "b"].map(|name| sketch.ca(name, 2));
    sketch.cable((a, 1), (b, 2));
    let report = check(Simulator::new(sketch.finish()).unwrap());
    assert!(!report.has_faults() && report.is_complete(), "{report}");
}

#[test]
fn a_snapshot_gives_the_same_report_as_the_live_fabric() {
    let mut simulator = Simulator::demo();
    let (leaf, host) = (simulator.node("leaf2"), simulator.node("node09"));
    simulator.lose_at(leaf, 0.3).lose_at(host, 1.0);
    simulator.set_pkeys("node05", &[0x8010]);
    let live = check(simulator);
    let loaded = Fabric::from_bytes(live.fabric().to_json().unwrap().as_bytes()).unwrap();
    assert_eq!(loaded, **live.fabric());
    let json = |report: &Report| serde_json::to_string(report).unwrap();
    assert_eq!(json(&loaded.check(&CheckOptions::default())), json(&live));
    assert!(faults(&live).len() >= 4, "{live}");
}

#[test]
fn a_baseline_shows_links_that_all_slowed_down_and_adds_to_other_findings() {
    let mut simulator = small();
    for host in 1..=12 {
        simulator.alter_link(&format!("host{host}"), |info| _ = info.set_link_speed_ext_active(2));
    }
    simulator.grow_counter(simulator.at("host6", 1), Counter::SymbolErrors, 5.0);
    let options = CheckOptions::default().baseline(small().survey());
    let report = scanner(simulator).check_with(&options).unwrap();
    assert_eq!(faults(&report).len(), 2, "{report}");
    let degraded = &report.findings()[1];
    assert_eq!((degraded.code(), degraded.hosts().len()), (Code::LinkDegraded, 11));
    let mut evidence = only(&report, Code::ErrorsRising).evidence();
    assert!(evidence.any(|line| line.contains("baseline") && line.contains("4xEDR")), "{report}");
}
