//! The schedule, what is sent, and what a monitor must live through.

use std::time::Duration;

use ibmad::wire::{Lid, Method};

use super::{Watch, kinds};
use crate::CheckOptions;
use crate::sim::Incident::*;
use crate::sim::{Quirk, Simulator};
use crate::testing::{Design, small, tree};

fn every(millis: u64) -> CheckOptions {
    CheckOptions::default().interval(Duration::from_millis(millis))
}

#[test]
fn a_quiet_fabric_gives_no_event_and_gets_only_gets_that_leave_no_marks() {
    let mut site = Design::RAILS.site();
    site.planes = 4;
    for fabric in [tree(3, 4, &[("host3", "1xHDR")]), Design::PODS.site().build(), site.build()] {
        let mut watch = Watch::new(Simulator::new(fabric).unwrap(), every(60_000));
        watch.told(20);
        assert_eq!(watch.events, []);
        assert!(watch.last.is_complete());
        assert!(watch.tap.take_sent().iter().all(|(_, mad)| mad.header().method() == Method::GET));
        assert_eq!(watch.tap.simulator().marks(), 0);
    }
}

#[test]
fn a_lost_host_costs_few_smps_on_a_large_fabric() {
    let mut watch = Watch::new(Simulator::new(tree(40, 40, &[])).unwrap(), every(1000));
    let smps = |watch: &Watch| {
        watch.tap.take_sent().iter().filter(|(_, mad)| mad.header().class().is_smp()).count()
    };
    let discovery = smps(&watch);
    watch.assert_quiet(1);
    let quiet = smps(&watch);
    assert_eq!(kinds(watch.unplug("host1234", [1]).told(2)), ["node-missing start"]);
    let with_loss = smps(&watch);
    assert!(discovery > 8000 && quiet <= 1024, "{discovery} and {quiet}");
    assert!(with_loss <= 2 * 1024 + 20, "{with_loss}");
}

#[test]
fn sweeps_keep_their_schedule_and_skip_what_has_passed() {
    let mut watch = Watch::new(small(), every(700));
    let first = watch.last.sweep().unwrap().time();
    let start = |watch: &Watch| watch.last.sweep().unwrap().time().duration_since(first).unwrap();
    let turn = |watch: &Watch| (start(watch).as_secs_f64() / 0.7).round();
    watch.told(100);
    assert_eq!((turn(&watch), watch.last.skipped()), (100.0, 0));

    // Two timeouts of half a second, and a short one between them.
    watch.tap.simulator().perf_quirks(watch.node("host7"), &[Quirk::Silent]);
    watch.told(2);
    assert_eq!((turn(&watch), watch.last.skipped()), (103.0, 1));

    // From then on it gets one, and the schedule holds.
    watch.told(100);
    assert_eq!(turn(&watch), 203.0);
    assert_eq!(watch.sample("ibfabric_sweeps_skipped_total", &[]), Some(1.0));
}

#[test]
fn a_device_that_stays_silent_does_not_slow_the_sweeps() {
    let mut watch = Watch::new(small(), every(1000));
    assert_eq!(kinds(watch.happen([Lose(watch.node("leaf3"), 1.0)]).told(5)), ["fault start"]);
    let skipped = watch.sample("ibfabric_sweeps_skipped_total", &[]);
    watch.assert_quiet(100);
    assert_eq!(watch.sample("ibfabric_sweeps_skipped_total", &[]), skipped);
}

#[test]
fn a_switch_that_loses_requests_is_not_taken_for_dead() {
    for seed in 0..5 {
        let mut watch = Watch::small();
        watch.tap.simulator().seed(seed);
        watch.happen([Lose(watch.node("leaf3"), 0.3)]).assert_quiet(200);
    }
}

#[test]
fn a_master_dies_and_another_takes_over_with_other_lids() {
    let mut watch = Watch::small();
    for host in ["host5", "host9"] {
        watch.tap.simulator().send_traffic(watch.port(host, 1), 1e9);
    }
    let told = watch.happen([Manager(watch.port("host1", 1), false)]).told(2);
    assert_eq!(
        told,
        ["no-master start: the subnet manager has died, and the ports are still Active"]
    );
    assert_eq!(watch.events[0].key, "no-sm");
    watch.assert_quiet(20);

    let lid = |watch: &Watch, node| watch.built.find(node).unwrap().lid().unwrap();
    let readdress = [
        Readdress(watch.port("host5", 1), lid(&watch, "host6")),
        Readdress(watch.port("host6", 1), lid(&watch, "host5")),
        Readdress(watch.port("leaf3", 0), Lid(99)),
    ];
    watch.happen([Manager(watch.port("host12", 1), true)]).happen(readdress);
    assert_eq!(
        kinds(watch.told(1)),
        ["addresses-changed once", "no-master end", "new-master once"]
    );
    assert!(watch.last.is_complete());
    watch.assert_quiet(30);
}

#[test]
fn a_master_that_starts_again_in_its_place_is_found_at_once_on_a_large_fabric() {
    let mut simulator = Simulator::new(tree(20, 40, &[])).unwrap();
    let [local, master] = ["host1", "host700"].map(|host| simulator.at(host, 1));
    simulator.schedule(Duration::ZERO, Manager(local, false));
    simulator.schedule(Duration::ZERO, Manager(master, true));
    let mut watch = Watch::new(simulator, CheckOptions::default());
    for _ in 0..4 {
        assert_eq!(kinds(watch.happen([Manager(master, false)]).told(2)), ["no-master start"]);
        assert_eq!(kinds(watch.happen([Manager(master, true)]).told(1)), ["no-master end"]);
    }
}

#[test]
fn a_master_that_hangs_is_waited_for_only_once() {
    let mut watch = Watch::small();
    let silence = Err(crate::Cause::Failed(ibmad::Failure::Timeout));
    let managers = [(watch.port("host1", 1), silence)].into();
    watch.tap.simulator().fabric.sections.managers = Some(managers);
    assert_eq!(watch.told(2), ["no-master start: the subnet manager does not answer"]);

    assert_eq!(kinds(watch.unplug("host7", [1]).told(1)), ["node-missing start"]);
    assert!(watch.last.duration() < Duration::from_secs(3));
    watch.tap.simulator().fabric.sections.managers = None;
    assert_eq!(kinds(watch.told(3)), ["no-master end"]);
}

#[test]
fn lids_that_change_unannounced_give_no_port_the_counters_of_another() {
    let mut watch = Watch::small();
    watch.tap.simulator().set_counter(watch.port("host5", 1), crate::Counter::SymbolErrors, 9);
    watch.told(20);
    let lid = |watch: &Watch, node| watch.built.find(node).unwrap().lid().unwrap();
    let (five, six) = (watch.port("host5", 1), watch.port("host6", 1));
    watch.happen([Readdress(five, lid(&watch, "host6")), Readdress(six, lid(&watch, "host5"))]);
    assert_eq!(kinds(watch.told(30)), ["addresses-changed once"]);
}

#[test]
fn a_host_that_comes_back_gets_its_lid_and_then_becomes_active_with_no_further_event() {
    let mut watch = Watch::small();
    let (leaf, host) = (watch.port("leaf2", 3), watch.port("host7", 1));
    let lid = watch.built.port(host).lid().unwrap();
    watch.unplug("host7", [1]).told(1);
    let told = watch.happen([Readdress(host, Lid(0)), Plug(leaf, host)]).told(1);
    assert_eq!(kinds(told), ["node-missing end"]);
    watch.happen([Readdress(host, lid)]).assert_quiet(1);
    watch.happen([Activate]).assert_quiet(30);
    assert!(watch.last.is_complete());
}

#[test]
fn a_link_that_stays_in_init_is_told_after_a_minute() {
    let mut watch = Watch::small();
    watch.unplug("host7", [1]).told(1);
    let plug = Plug(watch.port("leaf2", 3), watch.port("host7", 1));
    assert_eq!(kinds(watch.happen([plug]).told(11)), ["node-missing end"]);
    assert_eq!(watch.told(30), ["fault start: leaf2 port 3 <-> host7 port 1 is in Initialize"]);
    assert_eq!(kinds(watch.happen([Activate]).told(30)), ["fault end"]);
}

#[test]
fn without_its_own_link_it_is_blind_and_then_tells_what_it_has_missed() {
    let mut watch = Watch::small();
    let told = watch.unplug("host1", [1]).told(30);
    assert!(told.len() == 1 && told[0].contains("blind start") && told[0].contains("has no link"));
    assert_eq!(watch.sample("ibfabric_up", &[]), Some(0.0));
    assert!(!watch.metrics().contains("guid="));

    watch.unplug("host7", [1]).assert_quiet(1);
    let told = kinds(watch.replug("host1", [1]).told(30));
    assert_eq!(told, ["blind end", "node-missing start"]);
}

#[test]
fn it_opens_its_port_again_when_the_driver_has_been_reloaded() {
    let mut watch = Watch::small();
    watch.tap.simulator().send_traffic(watch.port("host1", 1), 1e9);
    watch.told(30);
    let told = watch.happen([Device(false)]).unplug("host1", [1]).told(30);
    assert!(told.len() == 1 && told[0].ends_with("the device was removed or reset"), "{told:?}");
    watch.happen([Reset(watch.node("host1")), Device(true)]).assert_quiet(2);
    assert_eq!(kinds(watch.replug("host1", [1]).told(30)), ["blind end"]);
    assert!(watch.last.is_complete());
}

#[test]
fn a_cancelled_monitor_can_go_on() {
    let mut watch = Watch::small();
    watch.scanner.cancel_handle().cancel();
    assert!(watch.monitor.update(&mut watch.scanner).unwrap_err().is_cancelled());
    watch.scanner.cancel_handle().reset();
    assert_eq!(kinds(watch.unplug("host7", [1]).told(3)), ["node-missing start"]);
}

#[test]
fn ports_that_withhold_their_speeds_are_not_taken_to_have_changed() {
    let mut simulator = small();
    simulator.hide_speeds();
    let mut watch = Watch::new(simulator, CheckOptions::default());
    watch.assert_quiet(20);
    assert_eq!(watch.sample("ibfabric_discoveries_total", &[]), Some(1.0));
}
