//! What was never asked for is unknown, and only what was asked for can be unread.

use ibmad::Failure;
use ibmad::wire::{Attribute, PortRcvErrorDetails};
use serde_json::Value;

use super::CounterTable;
use crate::analyze::Rates;
use crate::model::{Fabric, NoReading};
use crate::sim::{Quirk, Simulator};
use crate::{CounterOptions, testing};

/// A fabric with a sweep for each of the options, as it comes back from a snapshot.
fn saved(simulator: Simulator, sweeps: &[CounterOptions]) -> Fabric {
    let mut scanner = testing::scanner(simulator);
    let mut fabric = scanner.discover().unwrap();
    for options in sweeps {
        let sweep = scanner.counters_with(&fabric, options).unwrap();
        fabric = fabric.with_sweep(sweep);
    }
    Fabric::from_bytes(fabric.to_json().unwrap().as_bytes()).unwrap()
}

fn with_details() -> CounterOptions {
    CounterOptions::default().details(true)
}

fn values(fabric: &Fabric) -> CounterTable<'_> {
    CounterTable::values(fabric, &fabric.sweeps()[0])
}

fn first_row(table: &CounterTable<'_>) -> Value {
    serde_json::to_value(table).unwrap()["ports"][0].take()
}

#[test]
fn details_that_were_never_asked_for_are_unknown_but_not_unread() {
    let fabric = saved(testing::small(), &[CounterOptions::default()]);
    assert!(!values(&fabric).lacks_details());

    let table = values(&fabric).details(true);
    assert!(table.lacks_details());
    assert_eq!(table.unread(), []);
    let row = first_row(&table);
    assert_eq!(row["counters"].get("PortLoopingErrors"), Some(&Value::Null));
    assert_eq!(row["unread"], Value::Null);
}

#[test]
fn so_is_the_traffic_of_a_sweep_of_errors() {
    let fabric = saved(testing::small(), &[CounterOptions::default().traffic(false)]);
    let table = values(&fabric);
    assert_eq!(table.unread(), []);
    let row = first_row(&table);
    assert_eq!(row["counters"].get("PortXmitData"), Some(&Value::Null));
    assert_eq!(row["counters"]["SymbolErrorCounter"], 0);
    assert!(table.to_string().lines().nth(1).unwrap().contains(" ? "));
}

#[test]
fn rates_lack_details_if_either_sweep_does() {
    let fabric = saved(testing::small(), &[CounterOptions::default(), with_details()]);
    let table = CounterTable::rates(Rates::of(&fabric).unwrap()).details(true);
    assert!(table.lacks_details());
    assert_eq!(table.unread(), []);
}

#[test]
fn details_that_were_asked_for_and_did_not_come_are_unread() {
    let mut simulator = testing::small();
    let host = simulator.node("host2");
    simulator.perf_quirks(host, &[Quirk::Ignores(PortRcvErrorDetails::ID)]);
    let fabric = saved(simulator, &[with_details()]);

    let table = values(&fabric).details(true);
    let port = fabric.port(testing::port(&fabric, "host2", 1));
    assert_eq!(table.unread(), [(port, NoReading::Failed(Failure::Timeout))]);
    assert!(!table.lacks_details());
}

#[test]
fn details_that_a_device_does_not_have_are_neither() {
    let mut simulator = testing::small();
    let host = simulator.node("host2");
    simulator.perf_quirks(host, &[Quirk::Mlx5]);
    let fabric = saved(simulator, &[with_details()]);

    let table = values(&fabric).details(true);
    assert_eq!(table.unread(), []);
    assert!(!table.lacks_details());
}
