//! What ibsim cannot stage, or cannot stage often. `tests/` has each code that it can.

mod aged;
mod job;
mod known;
mod losses;
mod physical;
mod planted;
mod saved;
mod shape;
mod silent;

use ibmad::wire::Mtu;

use super::*;
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, Tap, scanner, small, tree};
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
        assert_eq!(mad.header().method(), Method::GET);
        assert!(!mad.header().class().is_smp() || mad.header().attribute() != ForwardingBlock::ID);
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
fn one_slow_link_is_degraded_but_a_whole_class_of_hosts_is_by_design() {
    let slow = |count| {
        let names: Vec<_> = (1..=count).map(|n| format!("host{n}")).collect();
        let rates: Vec<_> = names.iter().map(|name| (name.as_str(), "2xHDR")).collect();
        // With no masks to explain the width, as in a topology file.
        faults(&tree(3, 10, &rates).check(&CheckOptions::default()))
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
    let mut builder = FabricBuilder::new();
    let [a, b] = ["a", "b"].map(|name| builder.ca(name, 2));
    builder.cable((a, 1), (b, 2));
    let report = check(Simulator::new(builder.topology()).unwrap());
    assert!(!report.has_faults() && report.is_complete(), "{report}");
}

#[test]
fn an_sa_that_does_not_answer_is_a_skipped_stage_and_not_a_missing_group() {
    let mut simulator = small();
    simulator.fabric.sections.groups = Some([(0x7fff, Err(ibmad::Failure::Timeout.into()))].into());
    let report = check(simulator);
    let stage = report.stages().iter().find(|stage| stage.code == "ipoib").unwrap();
    assert!(report.fabric().is_complete() && !report.fabric().is_survey_complete());
    assert!(report.fabric().to_json().unwrap().contains("\n\"complete\": false,"));
    assert_eq!((stage.coverage.status(), report.is_complete()), ("skipped", false));
    assert!(report.findings().iter().all(|finding| finding.code() != Code::Ipoib), "{report}");
}

#[test]
fn two_cards_with_one_port_guid_are_found() {
    let mut simulator = small();
    let guid = simulator.fabric.port(simulator.at("host2", 1)).guid().unwrap();
    simulator.fabric.port_mut(simulator.at("host7", 1)).guid = guid;
    let expected =
        format!("duplicate-guid: 2 ports have the GUID {guid}: host2 port 1 and host7 port 1");
    assert_eq!(faults(&check(simulator)), [expected]);
}

#[test]
fn half_of_two_links_is_odd_and_sdr_among_hdr_is_never_by_design() {
    assert_eq!(faults(&check(Simulator::new(tree(1, 2, &[("host2", "4xEDR")])).unwrap())).len(), 1);
    let mixed = tree(1, 2, &[("host1", "4xFDR"), ("host2", "4xFDR10")]);
    assert!(!mixed.check(&CheckOptions::default()).has_faults());
    let names: Vec<_> = (1..=20).map(|n| format!("host{n}")).collect();
    let rates: Vec<_> = names.iter().map(|name| (name.as_str(), "4xSDR")).collect();
    let found = faults(&check(Simulator::new(tree(3, 10, &rates)).unwrap()));
    assert_eq!(found[0], "link-degraded: 20 links run at only 4xSDR");
}

#[test]
fn the_subnet_manager_is_no_partner_for_a_host_that_was_left_out() {
    let mut simulator = small();
    (2..=11).for_each(|n| simulator.set_pkeys(&format!("host{n}"), &[0x7fff, 0x8010]));
    simulator.set_pkeys("host12", &[0x7fff]);
    let isolated = "partition: host12 port 1 shares no usable partition with any other host";
    assert_eq!(faults(&check(simulator)), [isolated]);
}

#[test]
fn a_limited_member_sends_nothing_to_another() {
    let mut simulator = small();
    ["host1", "host7"].iter().for_each(|host| simulator.set_pkeys(host, &[0x7fff]));
    let tap = Tap::new(simulator);
    let fabric = tap.scanner().survey().unwrap();
    let unread = fabric.sweeps()[1].ports(&fabric).filter_map(|(port, it)| Some((port, it.err()?)));
    let unread: Vec<_> =
        unread.map(|(port, reason)| format!("{port}: {}", reason.code())).collect();
    assert_eq!(unread, ["host7 port 1: limited-member"]);
    assert_eq!(tap.simulator().marks(), 0);
}
