//! One port's counters never land on another.

use std::time::Duration;

use super::Rig;
use crate::collect::counters::{owners, plan::Plan};
use crate::sim::Simulator;
use crate::testing::{self, FabricBuilder};
use crate::{Count, Counter, CounterOptions, Lid, NoReading};

const A: (&str, u8) = ("node05", 1);
const B: (&str, u8) = ("node30", 1);
const BOTH_MOVED: [&str; 2] = ["node05 mlx5_0 port 1: moved", "node30 mlx5_0 port 1: moved"];

/// The demo's topology, discovered after these ports were given these LIDs.
fn with_lids(lids: &[((&str, u8), u16)]) -> Rig {
    let (fabric, mut simulator) = (testing::demo(), Simulator::new(testing::demo()).unwrap());
    for &((node, number), lid) in lids {
        simulator.set_lid(testing::port(&fabric, node, number), Lid(lid));
    }
    Rig::of(simulator)
}

#[test]
fn lids_0_and_65535_are_never_asked() {
    let mut rig = with_lids(&[(A, 0), (B, 65535)]);
    let sweep = rig.sweep();
    assert_eq!(
        rig.unread(&sweep),
        ["node05 mlx5_0 port 1: no-lid", "node30 mlx5_0 port 1: no-lid"]
    );
    assert!(rig.tap.take_sent().iter().all(|(to, _)| to.lid.is_unicast()));
    assert_eq!(rig.sim().marks(), 0);
}

#[test]
fn neither_port_of_a_shared_lid_gets_counters() {
    let mut rig = with_lids(&[(A, 500), (B, 500)]);
    rig.set(A, Counter::SymbolErrors, 35);
    let sweep = rig.sweep();
    for at in [A, B] {
        assert_eq!(rig.count(&sweep, at, Counter::SymbolErrors), Err(NoReading::SharedLid));
    }
    assert_eq!(rig.unread(&sweep).len(), 2);
}

#[test]
fn a_lid_within_anothers_range_is_shared() {
    let mut builder = FabricBuilder::new();
    let leaf = builder.switch("leaf", 4);
    let [_, range, inside] = [1, 2, 3].map(|n| builder.host(&format!("host{n}"), leaf, n));
    (builder.port_mut(range, 1).lid, builder.port_mut(range, 1).lmc) = (Some(Lid(64)), Some(2));
    builder.port_mut(inside, 1).lid = Some(Lid(66));
    let mut rig = Rig::of(Simulator::new(builder.topology()).unwrap());
    let sweep = rig.sweep();
    assert_eq!(rig.unread(&sweep), ["host3 port 1: shared-lid"]);
}

#[test]
fn nothing_is_sent_on_a_fabric_that_was_never_routed() {
    let mut rig = with_lids(&[(("node01", 1), 0)]);
    let sweep = rig.sweep();
    assert!(!sweep.is_routed() && rig.tap.take_sent().is_empty());
    assert_eq!(rig.unread(&sweep).iter().filter(|it| it.ends_with("not-routed")).count(), 88);
}

#[test]
fn errors_are_not_blamed_on_the_former_owner_of_a_lid() {
    for earlier_sweeps in 0..2 {
        let mut rig = Rig::new();
        let options = CounterOptions::default().traffic(false);
        (0..earlier_sweeps).for_each(|_| drop(rig.sweep_with(options.clone())));
        rig.swap_lids(A, B);
        rig.set(A, Counter::SymbolErrors, 35);
        for _ in 0..2 {
            let sweep = rig.sweep_with(options.clone());
            assert_eq!(rig.unread(&sweep), BOTH_MOVED);
        }
        rig.fabric = rig.scanner.discover().unwrap();
        let sweep = rig.sweep();
        assert_eq!(rig.count(&sweep, A, Counter::SymbolErrors), Ok(Count::Exact(35)));
        assert!(sweep.is_complete());
    }
}

#[test]
fn traffic_alone_exposes_both_ports_of_a_trade() {
    for earlier_sweeps in 0..2 {
        let mut rig = Rig::new();
        rig.set(A, Counter::XmitData, 1 << 50);
        (0..earlier_sweeps).for_each(|_| drop(rig.sweep()));
        rig.swap_lids(A, B);
        let sweep = rig.sweep();
        assert_eq!(rig.unread(&sweep), BOTH_MOVED);
    }
}

#[test]
fn lids_are_trusted_for_a_minute_and_then_confirmed() {
    let mut rig = Rig::new();
    rig.grow(A, Counter::XmitData, 1e9);
    rig.sweep();
    rig.sent();
    let mut has_confirmed = |seconds| {
        rig.wait(seconds);
        assert!(rig.sweep().is_complete());
        !rig.sent().0.is_empty()
    };
    assert_eq!([0, 50, 20, 50, 20].map(&mut has_confirmed), [false, false, true, false, true]);
    rig.swap_lids(A, B);
    rig.wait(60);
    let sweep = rig.sweep();
    assert_eq!(rig.unread(&sweep), BOTH_MOVED);
}

#[test]
fn a_fabric_from_a_file_is_confirmed_at_once() {
    let mut rig = Rig { fabric: testing::demo(), ..Rig::new() };
    rig.swap_lids(A, B);
    let sweep = rig.sweep();
    assert_eq!(rig.unread(&sweep), BOTH_MOVED);
}

#[test]
fn a_fabric_of_another_subnet_gets_none_of_this_ones_counters() {
    let mut builder = FabricBuilder::new();
    let leaf = builder.switch("other", 24);
    let hosts = [1, 2, 3, 4].map(|n| builder.host(&format!("host{n}"), leaf, n));
    for node in hosts.into_iter().chain([leaf]) {
        builder.node_mut(node).guid.0 += 1 << 32;
    }
    hosts.iter().for_each(|&host| builder.port_mut(host, 1).guid.0 += 1 << 32);
    let (mut rig, mut other) = (Rig::new(), builder.clone().topology());
    let error = rig.scanner.counters(&other).unwrap_err().to_string();
    assert!(error.contains("is not in this fabric") && rig.tap.take_sent().is_empty(), "{error}");

    // The local host was in that subnet once.
    let local = rig.fabric.local_port().unwrap();
    builder.port_mut(hosts[0], 1).guid = local.guid().unwrap();
    other = builder.topology();
    let sweep = rig.scanner.counters(&other).unwrap();
    assert_eq!(sweep.ports(&other).filter(|(_, reading)| reading.is_err()).count(), 8);
}

#[test]
fn a_lid_is_confirmed_around_a_pulled_cable_and_leaves_no_marks() {
    let mut rig = Rig::new();
    for at in [("leaf1", 21), ("spine1", 5), ("leaf2", 1)] {
        let port = rig.port(at);
        rig.sim().flap(port, Duration::from_secs(100));
    }
    rig.wait(101);
    let client = rig.scanner.client();
    let plan = Plan::new(&rig.fabric, &client.local_port().unwrap(), Vec::new()).unwrap();
    let ends = rig.fabric.nodes().flat_map(|node| node.end_ports()).map(|end| end.id());
    let denied = owners::confirm(client, &plan, ends).unwrap();
    let unplugged = testing::port(&rig.fabric, "node19", 1);
    assert_eq!(Vec::from_iter(denied), [(unplugged, NoReading::Moved)]);
    assert_eq!(rig.sim().marks(), 0);
}

#[test]
fn without_confirmation_new_errors_stand_and_a_fall_does_not() {
    let mut rig = Rig::new();
    rig.set(B, Counter::XmitData, 1000);
    rig.sweep();
    rig.sim().protect(0x5ec2e7);
    rig.set(A, Counter::SymbolErrors, 35);
    rig.set(B, Counter::XmitData, 0);
    for _ in 0..2 {
        let sweep = rig.sweep();
        assert_eq!(rig.count(&sweep, A, Counter::SymbolErrors), Ok(Count::Exact(35)));
        assert_eq!(rig.unread(&sweep), ["node30 mlx5_0 port 1: unconfirmed"]);
    }
}

#[test]
fn nodes_that_share_a_guid_keep_their_own_counters() {
    let mut builder = FabricBuilder::new();
    let leaf = builder.switch("leaf", 4);
    let [_, one, two] = [1, 2, 3].map(|n| builder.host(&format!("host{n}"), leaf, n));
    builder.node_mut(two).guid = builder.node_mut(one).guid;
    let mut rig = Rig::of(Simulator::new(builder.topology()).unwrap());
    rig.set(("host3", 1), Counter::RcvErrors, 9);
    let sweep = rig.sweep();
    let counts = ["host2", "host3"].map(|host| rig.count(&sweep, (host, 1), Counter::RcvErrors));
    assert_eq!(counts, [Ok(Count::Exact(0)), Ok(Count::Exact(9))]);
}

#[test]
fn a_limited_member_reads_the_others_keys_once_a_minute() {
    use ibmad::wire::{Attribute, PKeyBlock};
    let mut simulator = crate::testing::small();
    ["host1", "host7"].iter().for_each(|host| simulator.set_pkeys(host, &[0x7fff]));
    let mut rig = Rig::of(simulator);
    let sweep = |rig: &mut Rig| {
        let sweep = rig.sweep();
        let asks = rig.sent().0.iter().any(|mad| mad.header().attribute() == PKeyBlock::ID);
        (asks, rig.unread(&sweep).concat())
    };
    assert_eq!(sweep(&mut rig), (true, "host7 port 1: limited-member".into()));
    rig.sim().set_pkeys("host7", &[0xffff]);
    assert_eq!(sweep(&mut rig), (false, "host7 port 1: limited-member".into()));
    rig.wait(60);
    assert_eq!(sweep(&mut rig), (true, String::new()));
    assert_eq!(rig.sim().marks(), 0);
}
