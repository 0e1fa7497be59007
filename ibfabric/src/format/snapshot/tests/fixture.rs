//! `v1.json` is a file of version 1 that every later release must open.
//!
//! A release wrote it from [`fabric`], so it never changes: `released/` has its checksum.

use std::time::{Duration, UNIX_EPOCH};

use ibmad::wire::{Attribute, NodeDescription, PerfCapabilities, PortCountersExtended};
use serde_json::Value;

use super::{load, tree};
use crate::model::SweepBuilder;
use crate::sim::{Quirk, Simulator};
use crate::testing::{FabricBuilder, port, scanner};
use crate::{
    Count, Counter, CounterOptions, Fabric, Guid, Lid, NameMap, NoReading, NodeKind, PortState,
    Rates, Reading, SurveyOptions, Sweep,
};

const V1: &str = include_str!("v1.json");

/// A small fabric that fills every section and field.
pub(super) fn fabric() -> Fabric {
    let mut builder = FabricBuilder::new();
    let [leaf, spine] = [("leaf1", 7), ("spine1", 3)].map(|(name, n)| builder.switch(name, n));
    let hosts = [1, 2, 3, 4].map(|n| builder.host(&format!("node0{n} mlx5_0"), leaf, n));
    let router = builder.node(NodeKind::Router, "", 1);
    builder.cable((leaf, 6), (spine, 1));
    builder.rate("4xFDR10".parse().unwrap());
    builder.cable((spine, 2), (router, 1));
    builder.node_mut(router).description = NodeDescription::new(b"caf\xe9 router");
    builder.node_mut(hosts[2]).guid = builder.node_mut(hosts[1]).guid;
    let truth = builder.topology();

    let id = |name| truth.find(name).unwrap().id();
    let mut simulator = Simulator::new(truth.clone()).unwrap();
    simulator.lose_at(id("node04"), 1.0).lose_at(id("spine1"), 0.2);
    let failing = port(&truth, "leaf1", 1);
    simulator
        .set_counter(failing, Counter::XmitData, u64::MAX - 1)
        .set_counter(failing, Counter::LinkDowned, 255)
        .grow_counter(failing, Counter::SymbolErrors, 2.0)
        .perf_capabilities(id("node01"), PerfCapabilities::EXTENDED_ERRORS)
        .perf_quirks(id("node02"), &[Quirk::Ignores(PortCountersExtended::ID)])
        .perf_quirks(id("node03"), &[Quirk::Silent]);
    let names = NameMap::from_iter([(truth.node(id("spine1")).guid(), "top")]);
    let mut scanner = scanner(simulator).with_names(names);
    let mut fabric = scanner.survey_with(&SurveyOptions::default().counters(false)).unwrap();
    fabric.origin.max_hops = Some(9);
    let first = scanner.counters(&fabric).unwrap();
    scanner.client().sleep(Duration::from_secs(60)).unwrap();
    let second = scanner.counters_with(&fabric, &CounterOptions::default().details(true)).unwrap();

    let start = UNIX_EPOCH + Duration::new(1_767_225_600, 123_456_789);
    let early = fabric.origin.time.replace(start).unwrap().duration_since(start).unwrap();
    fabric.with_sweep(backdated(&first, early)).with_sweep(backdated(&second, early))
}

fn backdated(sweep: &Sweep, by: Duration) -> Sweep {
    let mut records = SweepBuilder::new(sweep.time() - by, 0);
    for (&key, record) in sweep.records() {
        records.push(key, record.map(|reading| Reading { time: reading.time - by, ..reading }));
    }
    records.finish()
}

#[test]
fn this_release_writes_the_fixtures_sections() {
    let fixture: Value = serde_json::from_str(V1).unwrap();
    for (name, section) in tree(&fabric()).as_object().unwrap() {
        assert!(fixture.get(name).is_some(), "v1.json lacks {name}");
        assert_ne!(*section, Value::Array(vec![]), "{name} is empty");
    }
}

/// Asserts that all of `old` is in `new`.
fn assert_within(old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), _) => old.iter().for_each(|(key, old)| assert_within(old, &new[key])),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_within(old, new));
        }
        _ => assert_eq!(old, new),
    }
}

#[test]
fn version_1_loses_nothing_when_it_is_loaded_and_saved() {
    assert_within(&serde_json::from_str(V1).unwrap(), &tree(&load(V1).unwrap()));
}

#[test]
fn version_1_means_what_it_meant() {
    let fabric = load(V1).unwrap();
    assert_eq!(fabric.to_string(), "2 switches, 3 CAs, 1 router, 5 cables, 1 gap");
    assert_eq!(fabric.local_port().unwrap().to_string(), "node01 mlx5_0 port 1");
    assert_eq!(fabric.subnet_prefix(), Some(0xfe80 << 48));
    assert_eq!(fabric.origin().time, Some(UNIX_EPOCH + Duration::new(1_767_225_600, 123_456_789)));
    assert_eq!(
        fabric.gaps()[0].describe(&fabric),
        "cannot see behind leaf1 port 4: no answer (NodeInfo by route 0,1,4)"
    );
    assert!(fabric.retries().iter().any(|it| it.port == port(&fabric, "leaf1", 6) && it.lost > 0));

    let behind = |node, number| fabric.port(port(&fabric, node, number)).peer().unwrap();
    let duplicates = [behind("leaf1", 2), behind("leaf1", 3)];
    assert_eq!(duplicates.map(|port| port.node().guid()), [Guid(0x0002_c903_0010_0300); 2]);
    assert_eq!(duplicates.map(|port| port.lid()), [Some(Lid(4)), Some(Lid(5))]);
    let router = behind("top", 2);
    assert_eq!(router.node().description().unwrap(), b"caf\xe9 router");
    assert_eq!((router.rate(), router.state()), ("4xFDR10".parse().ok(), Some(PortState::Active)));

    assert_eq!(fabric.master(), fabric.local_port());
    assert_eq!(router.pkeys().unwrap(), [ibmad::wire::PKey::DEFAULT]);
    assert_eq!(fabric.broadcast_groups().unwrap()[0].rate().gbps(), Some(10.0));
    assert!(fabric.sections.probes.as_ref().unwrap().iter().any(|probe| probe.is_lossy()));

    let (failing, last) = (fabric.port(port(&fabric, "leaf1", 1)), &fabric.sweeps()[1]);
    let reading = last.get(failing).unwrap();
    assert_eq!(reading.count(Counter::XmitData), Count::Exact(u64::MAX - 1));
    assert_eq!(reading.count(Counter::LinkDowned), Count::Saturated(255));
    assert_eq!(reading.count(Counter::LoopingErrors), Count::Exact(0));
    let rates = Rates::of(&fabric).unwrap().get(failing).unwrap();
    assert_eq!(rates.per_second(Counter::SymbolErrors).unwrap().round(), 2.0);
    assert_eq!(last.get(duplicates[0]).unwrap().count(Counter::XmitData), Count::NotRead);
    assert_eq!(last.get(duplicates[1]), Err(NoReading::Failed(ibmad::Failure::Timeout)));
}
