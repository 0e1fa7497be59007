//! Nodes and cables that come, go and move.

use std::time::Duration;

use super::{Watch, kinds};
use crate::sim::Incident::*;
use crate::sim::Simulator;
use crate::testing::{Design, facts, random_fabric, small, tree};
use crate::{CheckOptions, Counter, Port, Width};

#[test]
fn a_host_that_is_unplugged_is_told_once_with_checks_key_and_again_when_it_is_back() {
    let mut watch = Watch::small();
    let told = watch.unplug("host7", [1]).told(1);
    assert_eq!(told, ["node-missing start: host7 is missing; it was on leaf2 port 3"]);
    let start = watch.events[0].clone();
    assert_eq!((&*start.place, &start.hosts[..]), ("host7", &["host7".to_string()][..]));
    assert!(watch.keys_of_check().contains(&start.key));

    // A whole discovery comes in between.
    watch.assert_quiet(200);
    assert_eq!(watch.sample("ibfabric_link_state", &["peer=\"host7\""]), Some(1.0));
    assert_eq!(watch.sample("ibfabric_link_rate_bytes_per_second", &["host7"]), None);
    assert_eq!(watch.sample("ibfabric_findings", &["\"changed\"", "warning"]), Some(1.0));

    let told = watch.replug("host7", [1]).told(50);
    assert_eq!(told, ["node-missing end: host7 is back, on leaf2 port 3"]);
    assert_eq!(watch.events[1].key, start.key);
    assert_eq!(watch.sample("ibfabric_link_state", &["peer=\"host7\""]), Some(4.0));
    assert_eq!(watch.sample("ibfabric_discoveries_total", &[]), Some(2.0));
}

#[test]
fn an_uplink_goes_down_and_comes_up() {
    let mut watch = Watch::small();
    let told = watch.unplug("leaf2", [5]).told(30);
    assert_eq!(told, ["link-down start: the link leaf2 port 5 <-> spine1 port 2 is down"]);
    assert_eq!(watch.events[0].hosts, ["host5", "host6", "host7", "host8"]);
    let key = watch.events[0].key.clone();
    assert!(watch.keys_of_check().contains(&key));
    let told = watch.replug("leaf2", [5]).told(30);
    assert_eq!(told, ["link-down end: the link leaf2 port 5 <-> spine1 port 2 is up"]);
}

#[test]
fn a_switch_that_dies_is_one_event_at_whatever_moment_of_a_sweep_or_a_discovery() {
    // With the longer interval, each turn has a whole discovery.
    for (switch, ports, seconds) in
        [("leaf3", 6, 5), ("spine1", 3, 5), ("leaf3", 6, 1000), ("spine1", 3, 1000)]
    {
        let interval = Duration::from_secs(seconds);
        let new_watch = || Watch::new(small(), CheckOptions::default().interval(interval));
        let mut quiet = new_watch();
        quiet.assert_quiet(1);
        for step in 0..=40 {
            let mut watch = new_watch();
            let at = interval + quiet.last.duration() * step / 40;
            for port in 1..=ports {
                watch.tap.simulator().schedule(at, Unplug(watch.port(switch, port)));
            }
            watch.tap.simulator().schedule(at + Duration::from_secs(1), Activate);
            let told = watch.told(4);
            assert_eq!(told.len(), 1, "{switch} at {at:?}: {told:#?}");
            assert!(told[0].starts_with(&format!("node-missing start: {switch} is missing")));
        }
    }
}

#[test]
fn a_switch_that_comes_back_is_one_event_though_its_links_follow_one_by_one() {
    let mut watch = Watch::small();
    watch.unplug("leaf3", 1..=6).told(30);
    assert_eq!(watch.events[0].hosts, ["host9", "host10", "host11", "host12"]);
    assert_eq!(watch.sample("ibfabric_link_state", &["host11"]), Some(1.0));

    let reset = Reset(watch.node("leaf3"));
    let told = watch.happen([reset]).replug("leaf3", [5]).told(2);
    assert_eq!(told, ["node-missing end: leaf3 is back"]);
    for port in [6, 1, 2, 3] {
        watch.replug("leaf3", [port]).assert_quiet(2);
    }
    // The last never does.
    assert_eq!(watch.told(30), ["node-missing start: host12 is missing; it was on leaf3 port 4"]);
}

#[test]
fn a_cable_that_has_come_back_with_its_switch_is_told_at_once_if_it_fails() {
    let mut watch = Watch::small();
    watch.unplug("spine1", 1..=3).told(2);
    assert_eq!(kinds(watch.replug("spine1", 1..=3).told(2)), ["node-missing end"]);
    assert_eq!(kinds(watch.unplug("spine1", [3]).told(1)), ["link-down start"]);
}

#[test]
fn both_halves_of_a_swap_by_hand_are_told() {
    let mut watch = Watch::small();
    watch.unplug("host5", [1]).unplug("host9", [1]).told(2);
    let first = Plug(watch.port("leaf2", 1), watch.port("host9", 1));
    assert_eq!(
        kinds(watch.happen([first, Activate]).told(40)),
        ["node-missing end", "node-moved once"]
    );
    let second = Plug(watch.port("leaf3", 1), watch.port("host5", 1));
    assert_eq!(
        watch.happen([second, Activate]).told(40),
        [
            "node-missing end: host5 is back, on leaf3 port 1",
            "node-moved once: the cable of host5 port 1 moved from leaf2 port 1 to leaf3 port 1"
        ]
    );
}

#[test]
fn a_fault_has_not_ended_because_another_hides_it() {
    let mut watch = Watch::small();
    let (host, leaf) = (watch.node("host12"), watch.node("leaf3"));
    for incident in [Lose(host, 1.0), Lose(leaf, 1.0)] {
        assert_eq!(kinds(watch.happen([incident]).told(5)), ["fault start"]);
    }
    let told = watch.happen([Lose(leaf, 0.0)]).told(10);
    assert!(told.len() == 1 && told[0].starts_with("fault end: no longer so: leaf3"), "{told:?}");
}

#[test]
fn a_host_that_is_down_has_not_come_back_because_its_switch_has_died() {
    let mut watch = Watch::small();
    watch.unplug("leaf3", [1]).unplug("leaf3", [5]).told(1);
    assert_eq!(kinds(watch.unplug("leaf3", 1..=6).told(5)), ["node-missing start"]);
    let told = watch.replug("leaf3", [2, 3, 4, 6]).told(50);
    assert_eq!(told, ["node-missing end: leaf3 is back"]);
    assert_eq!(watch.last.open_faults.len(), 2);
}

#[test]
fn a_host_with_many_adapters_is_one_event() {
    let simulator = Simulator::new(Design::RAILS.site().build()).unwrap();
    let mut watch = Watch::new(simulator, CheckOptions::default());
    let adapters = (0..4).map(|it| format!("gpu011 mlx5_{it}"));
    adapters.clone().for_each(|adapter| _ = watch.unplug(&adapter, [1]));
    assert_eq!(kinds(watch.told(3)), ["node-missing start"]);
    assert_eq!(watch.events[0].hosts, ["gpu011"]);
    let mut told = Vec::new();
    for adapter in adapters {
        told.extend(watch.replug(&adapter, [1]).told(1));
    }
    assert_eq!(kinds(told), ["node-missing end"]);
}

#[test]
fn cables_that_are_swapped_between_two_sweeps_are_one_event() {
    let mut watch = Watch::small();
    let [a, b] = [watch.port("host5", 1), watch.port("host9", 1)];
    let [a_leaf, b_leaf] = [watch.port("leaf2", 1), watch.port("leaf3", 1)];
    let told =
        watch.happen([Unplug(a), Unplug(b), Plug(a_leaf, b), Plug(b_leaf, a), Activate]).told(30);
    let swapped = "the cables of host5 and host9 are swapped: leaf2 port 1 and leaf3 port 1";
    assert_eq!(told, [format!("node-moved once: {swapped}")]);
    let key = watch.events[0].key.clone();
    assert!(watch.keys_of_check().contains(&key));
    // It is expected there from now on.
    let told = watch.unplug("host5", [1]).told(1);
    assert_eq!(told, ["node-missing start: host5 is missing; it was on leaf3 port 1"]);
}

#[test]
fn uplinks_that_are_swapped_are_one_event() {
    let mut watch = Watch::small();
    let [a, b] = [watch.port("leaf2", 5), watch.port("leaf3", 5)];
    let [a_spine, b_spine] = [watch.port("spine1", 2), watch.port("spine1", 3)];
    watch.happen([Unplug(a), Unplug(b), Plug(a, b_spine), Plug(b, a_spine), Activate]);
    assert_eq!(kinds(watch.told(30)), ["node-moved once"]);
}

#[test]
fn a_host_that_comes_back_on_another_port_has_moved() {
    let mut watch = Watch::small();
    watch.unplug("host5", [1]).told(3);
    let plug = Plug(watch.port("leaf3", 7), watch.port("host5", 1));
    assert_eq!(
        watch.happen([plug, Activate]).told(50),
        [
            "node-missing end: host5 is back, on leaf3 port 7",
            "node-moved once: the cable of host5 moved from leaf2 port 1 to leaf3 port 7"
        ]
    );
}

#[test]
fn a_host_that_was_not_there_is_new_and_may_take_the_place_of_another() {
    let mut simulator = small();
    for host in ["host11", "host12"] {
        simulator.schedule(Duration::ZERO, Unplug(simulator.at(host, 1)));
    }
    let mut watch = Watch::new(simulator, CheckOptions::default());
    let told = watch.replug("host12", [1]).told(3);
    assert_eq!(told, ["node-added once: host12 is new; it is on leaf3 port 4"]);

    watch.unplug("host5", [1]).told(1);
    let plug = Plug(watch.port("leaf2", 1), watch.port("host11", 1));
    let told = watch.happen([plug, Activate]).told(50);
    assert_eq!(told[0], "node-missing end: host5 has been replaced");
    assert_eq!(kinds(told), ["node-missing end", "node-replaced once"]);
}

#[test]
fn a_link_that_retrains_narrower_is_a_fault_until_it_is_as_wide_as_it_was() {
    let mut watch = Watch::small();
    let port = watch.port("host7", 1);
    let link = "the link leaf2 port 3 <-> host7 port 1";
    let told = watch.happen([Retrain(port, Width::X1)]).told(200);
    assert_eq!(
        told,
        [format!("rate-changed start: {link} is narrower: it was 4xHDR, and is 1xHDR")]
    );
    let key = watch.events[0].key.clone();
    assert!(key.starts_with("link-degraded:") && watch.keys_of_check().contains(&key));
    assert_eq!(watch.sample("ibfabric_link_rate_bytes_per_second", &["host7"]), Some(6.25e9));
    assert_eq!(
        watch.sample("ibfabric_link_expected_rate_bytes_per_second", &["host7"]),
        Some(25e9)
    );

    // To go down is not to recover.
    assert_eq!(kinds(watch.unplug("host7", [1]).told(2)), ["node-missing start"]);
    assert_eq!(kinds(watch.replug("host7", [1]).told(2)), ["node-missing end"]);
    assert_eq!(kinds(watch.happen([Retrain(port, Width::X2)]).told(5)), ["rate-changed once"]);
    let told = watch.happen([Retrain(port, Width::X4)]).told(5);
    assert_eq!(told, [format!("rate-changed end: {link} runs at 4xHDR")]);
}

#[test]
fn a_link_that_keeps_going_down_is_one_fault_until_it_has_stopped() {
    let mut watch = Watch::small();
    let cable = "leaf2 port 3 <-> host7 port 1";
    for _ in 0..2 {
        let told = watch.unplug("host7", [1]).replug("host7", [1]).told(4);
        assert_eq!(told, [format!("link-flap once: {cable} went down and came back")]);
    }
    let told = watch.unplug("host7", [1]).told(2);
    assert_eq!(
        told,
        [format!("flapping start: {cable} is flapping: it went down 3 times within 10 minutes")]
    );
    for _ in 0..20 {
        watch.replug("host7", [1]).assert_quiet(3);
        watch.unplug("host7", [1]).replug("host7", [1]).assert_quiet(1);
        watch.unplug("host7", [1]).assert_quiet(2);
    }
    assert_eq!(kinds(watch.told(12)), ["node-missing start"]);
    assert_eq!(kinds(watch.replug("host7", [1]).told(115)), ["node-missing end"]);
    assert_eq!(watch.told(10), [format!("flapping end: {cable} has stopped flapping")]);
}

#[test]
fn a_loss_that_the_two_ends_show_in_different_sweeps_is_one_flap() {
    let mut watch = Watch::small();
    for (sweeps, (node, number)) in [(1, ("host7", 1)), (5, ("leaf2", 3))] {
        watch.tap.simulator().set_counter(watch.port(node, number), Counter::LinkDowned, 1);
        watch.told(sweeps);
    }
    assert_eq!(watch.events.len(), 1, "{:?}", watch.events);
}

#[test]
fn a_loss_that_the_two_forms_of_a_counter_show_in_different_sweeps_is_one_flap() {
    let mut watch = Watch::small();
    let (leaf, port) = (watch.node("leaf2"), watch.port("leaf2", 3));
    watch.tap.simulator().perf_capabilities(leaf, ibmad::wire::PerfCapabilities::all());
    watch.assert_quiet(1);
    watch.tap.simulator().set_64_bit_counter(port, Counter::LinkDowned, 1);
    assert_eq!(kinds(watch.told(1)), ["link-flap once"]);
    watch.tap.simulator().set_counter(port, Counter::LinkDowned, 1);
    watch.assert_quiet(5);
}

#[test]
fn a_host_that_reboots_does_not_flap_and_keeps_its_name() {
    let mut watch = Watch::small();
    let host = watch.node("host7");
    let factory = Describe(host, "MT4123 ConnectX6 Mellanox Technologies");
    watch.tap.simulator().send_traffic(watch.port("host7", 1), 1e9);
    watch.assert_quiet(100);
    watch.unplug("host7", [1]).told(6);
    // Its firmware brings the link up, then a boot loader, and then its driver.
    watch.happen([Reset(host), factory]).replug("host7", [1]).told(6);
    for _ in 0..2 {
        watch.unplug("host7", [1]).told(2);
        watch.replug("host7", [1]).told(4);
    }
    watch.happen([Describe(host, "host7")]).assert_quiet(2);
    assert!(watch.last.fabric().unwrap().find("host7").is_ok());
    assert_eq!(watch.events.len(), 6, "{:#?}", watch.events);
    assert!(
        watch
            .events
            .iter()
            .all(|it| it.kind.to_string() == "node-missing" && it.hosts == ["host7"])
    );
}

#[test]
fn a_switch_that_hangs_is_one_fault_and_its_links_are_unknown() {
    let mut watch = Watch::small();
    let leaf = watch.node("leaf3");
    let told = watch.happen([Lose(leaf, 1.0)]).told(200);
    let silent = "leaf3 has link on spine1 port 3 and spine2 port 3, but does not answer";
    assert_eq!(told, [format!("fault start: {silent}")]);
    assert_eq!(watch.sample("ibfabric_link_state", &["host11"]), None);
    assert_eq!(kinds(watch.happen([Lose(leaf, 0.0)]).told(50)), ["fault end"]);
}

#[test]
fn a_change_with_no_sign_in_the_counters_is_found_in_turn() {
    let simulator = Simulator::new(tree(20, 40, &[])).unwrap();
    let mut watch = Watch::new(simulator, CheckOptions::default());
    let narrow = Retrain(watch.port("host777", 1), Width::X1);
    // 920 ports, and 256 in each turn.
    assert_eq!(kinds(watch.happen([narrow]).told(4)), ["rate-changed start"]);
    assert_eq!(watch.sample("ibfabric_discoveries_total", &[]), Some(1.0));
}

#[test]
fn what_is_explored_in_parts_is_what_a_whole_discovery_finds() {
    for seed in 0..60 {
        let mut watch =
            Watch::new(Simulator::new(random_fabric(seed)).unwrap(), CheckOptions::default());
        let mut random = fastrand::Rng::with_seed(seed);
        let local = watch.built.local_port().unwrap();
        let links = watch.built.links().filter(|link| !link.ends().contains(&local));
        let cables: Vec<_> = links.map(|link| link.ends().map(Port::id)).collect();
        let mut is_in = vec![true; cables.len()];
        for _ in 0..if cables.is_empty() { 0 } else { 8 } {
            for _ in 0..random.usize(1..4) {
                let index = random.usize(..cables.len());
                let [a, b] = cables[index];
                watch.happen([if is_in[index] { Unplug(a) } else { Plug(a, b) }, Activate]);
                is_in[index] ^= true;
            }
            watch.told(1);
            let whole = watch.scanner.discover().unwrap();
            assert_eq!(facts(watch.last.fabric().unwrap()), facts(&whole), "seed {seed}");
        }
        assert_eq!(watch.sample("ibfabric_discoveries_total", &[]), Some(1.0), "seed {seed}");
    }
}
