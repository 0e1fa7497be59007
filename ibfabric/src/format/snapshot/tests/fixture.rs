//! `v1.json` is a file of version 1 that every later release must open.
//!
//! `WRITE_FIXTURE=1 cargo test --package ibfabric --lib writes_the_fixture` writes it from
//! [`fabric`]. Once a release has shipped it, keep it as it is, and write a new file beside it.

use std::time::{Duration, UNIX_EPOCH};

use ibmad::wire::NodeDescription;
use serde_json::Value;

use super::{load, tree};
use crate::sim::Simulator;
use crate::testing::{Sketch, port, scanner};
use crate::{DiscoverOptions, Fabric, Guid, Lid, NameMap, NodeKind, PortState};

const V1: &str = include_str!("v1.json");

/// A small fabric that fills every section and field.
pub(super) fn fabric() -> Fabric {
    let mut sketch = Sketch::default();
    let [leaf, spine] = [("leaf1", 7), ("spine1", 3)].map(|(name, n)| sketch.switch(name, n));
    let hosts = [1, 2, 3, 4].map(|n| sketch.host(&format!("node0{n} mlx5_0"), leaf, n));
    let router = sketch.node(NodeKind::Router, "", 1);
    sketch.cable((leaf, 6), (spine, 1));
    sketch.rate = "4xFDR10".parse().unwrap();
    sketch.cable((spine, 2), (router, 1));
    sketch.fabric.node_mut(router).description = NodeDescription::new(b"caf\xe9 router");
    sketch.fabric.node_mut(hosts[2]).guid = sketch.fabric.node(hosts[1]).guid();
    let truth = sketch.finish();

    let id = |name| truth.find(name).unwrap().id();
    let mut simulator = Simulator::new(truth.clone()).unwrap();
    simulator.lose_at(id("node04"), 1.0).lose_at(id("spine1"), 0.2);
    let names = NameMap::from_iter([(truth.node(id("spine1")).guid(), "top")]);
    let mut scanner = scanner(simulator).with_names(names);
    let options = DiscoverOptions::default().both_ends(true).max_hops(9);
    let mut fabric = scanner.discover_with(options).unwrap();
    fabric.origin.time = Some(UNIX_EPOCH + Duration::new(1_767_225_600, 123_456_789));
    fabric
}

#[test]
fn this_release_writes_the_fixtures_sections() {
    if std::env::var_os("WRITE_FIXTURE").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/format/snapshot/tests/v1.json");
        return fabric().save(path).unwrap();
    }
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
    let twins = [behind("leaf1", 2), behind("leaf1", 3)];
    assert_eq!(twins.map(|port| port.node().guid()), [Guid(0x0002_c903_0010_0300); 2]);
    assert_eq!(twins.map(|port| port.lid()), [Some(Lid(4)), Some(Lid(5))]);
    let router = behind("top", 2);
    assert_eq!(router.node().description().unwrap(), b"caf\xe9 router");
    assert_eq!((router.rate(), router.state()), ("4xFDR10".parse().ok(), Some(PortState::Active)));
}
