//! Errors, congestion, and counters that are cleared.

use super::{Watch, kinds};
use crate::Counter::{SymbolErrors, XmitDiscards, XmitWait};
use crate::sim::Incident::*;
use crate::sim::Quirk;
use crate::{Clear, Severity};

const CABLE: &str = "leaf2 port 3 <-> host7 port 1";

#[test]
fn errors_are_told_when_they_start_and_when_they_stop() {
    let mut watch = Watch::small();
    let port = watch.port("leaf2", 3);
    let told = watch.happen([Grow(port, SymbolErrors, 2.1)]).told(20);
    let growth = "SymbolErrorCounter +8 in 5.0 s on leaf2 port 3";
    assert_eq!(told, [format!("errors start: {CABLE} is gaining errors: {growth}")]);
    assert_eq!(watch.sample("ibfabric_findings", &["errors-rising"]), Some(1.0));
    let key = watch.events[0].key.clone();
    assert!(watch.keys_of_check().contains(&key));

    watch.happen([Grow(port, SymbolErrors, 0.0)]).assert_quiet(11);
    assert_eq!(kinds(watch.told(5)), ["errors end"]);
    assert_eq!(watch.sample("ibfabric_findings", &["errors-rising"]), Some(0.0));
}

#[test]
fn an_error_every_five_minutes_soon_is_one_fault() {
    let mut watch = Watch::small();
    let slowly = Grow(watch.port("host7", 1), SymbolErrors, 1.0 / 300.0);
    let told = kinds(watch.happen([slowly]).told(600));
    assert_eq!(told, ["errors start", "errors end", "errors start"]);
}

#[test]
fn errors_have_not_stopped_because_their_counter_is_full() {
    let mut watch = Watch::small();
    let port = watch.port("leaf2", 3);
    assert_eq!(kinds(watch.happen([Grow(port, SymbolErrors, 1e4)]).told(100)), ["errors start"]);
    assert_eq!(watch.sample("ibfabric_port_saturated", &["SymbolErrorCounter"]), Some(1.0));
    watch.happen([Grow(port, SymbolErrors, 0.0), Reset(watch.node("leaf2"))]);
    assert_eq!(kinds(watch.told(20)), ["counters-cleared once", "errors end"]);
}

#[test]
fn errors_that_come_while_a_port_is_unread_are_told_when_it_is_read_again() {
    let mut watch = Watch::small();
    let (host, port) = (watch.node("host7"), watch.port("host7", 1));
    let guid = watch.built.port(port).guid().unwrap().to_string();
    let errors = "infiniband_hca_port_symbol_error_total";
    assert_eq!(watch.sample(errors, &[&guid]), Some(0.0));

    watch.tap.simulator().perf_quirks(host, &[Quirk::Silent]).set_counter(port, SymbolErrors, 7);
    watch.assert_quiet(5);
    assert_eq!(watch.sample(errors, &[&guid]), None);
    assert_eq!(watch.sample("ibfabric_port_unread", &[&guid, "timeout"]), Some(1.0));
    assert_eq!(watch.sample("infiniband_exporter_collect_timeouts", &["hca"]), Some(1.0));

    watch.tap.simulator().perf_quirks(host, &[]);
    assert_eq!(kinds(watch.told(1)), ["errors start"]);
    assert_eq!(watch.sample(errors, &[&guid]), Some(7.0));
}

#[test]
fn the_errors_of_pulling_a_cable_are_no_fault() {
    let mut watch = Watch::small();
    let port = watch.port("leaf2", 5);
    watch.tap.simulator().set_counter(port, SymbolErrors, 40);
    watch.unplug("leaf2", [5]).told(3);
    watch.tap.simulator().set_counter(port, SymbolErrors, 90);
    watch.replug("leaf2", [5]).told(30);
    assert_eq!(watch.events.len(), 2, "{:?}", watch.events);
}

#[test]
fn congestion_is_told_once_it_is_sustained_and_for_all_its_ports_together() {
    let mut watch = Watch::small();
    let ports = [watch.port("leaf2", 3), watch.port("spine1", 2)];
    let wait = |pace| ports.map(|port| Grow(port, XmitWait, pace));
    let has = ibmad::wire::PerfCapabilities::all();
    for switch in ["leaf2", "spine1"] {
        watch.tap.simulator().perf_capabilities(watch.node(switch), has);
    }
    // Any busy port waits a little, and a burst passes.
    watch.happen(wait(1e6)).assert_quiet(30);
    watch.happen(wait(2e8)).assert_quiet(4);
    watch.happen(wait(0.0)).assert_quiet(2);

    watch.happen(wait(2e8)).assert_quiet(5);
    let told = watch.told(30);
    assert!(told.len() == 1 && told[0].starts_with("congestion start: 2 ports stay"), "{told:?}");
    assert_eq!(watch.events[0].severity, Severity::Info);
    assert_eq!(kinds(watch.happen(wait(0.0)).told(15)), ["congestion end"]);

    watch.happen([Grow(ports[0], XmitDiscards, 3.0)]).told(10);
    assert_eq!(
        (watch.events[2].severity, &*watch.events[2].hosts[0]),
        (Severity::Warning, "host7")
    );
}

#[test]
fn clearing_all_counters_is_one_event() {
    let mut watch = Watch::small();
    for host in ["host2", "host7"] {
        watch.tap.simulator().send_traffic(watch.port(host, 1), 1e9);
    }
    watch.assert_quiet(10);
    let (fabric, sweep) = (watch.last.fabric().unwrap(), watch.last.sweep().unwrap());
    watch.scanner.clear_counters(fabric, sweep, Clear::All).unwrap();
    let ports = "leaf1 port 2, leaf2 port 3, host2 port 1 and host7 port 1";
    let cleared = format!("counters-cleared once: 4 ports had their counters cleared: {ports}");
    assert_eq!(watch.told(10), [cleared]);
}
