//! The page's data. `python/tests/test_report*.py` drive the page itself, in a browser.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use super::Data;
use super::groups::MAX_ROW;
use crate::analyze::{CheckOptions, Code};
use crate::model::{Counter, Fabric, Node, PortId};
use crate::testing::{Design, random_fabric, ring, small, tree};

fn data_with(fabric: &Fabric, options: &CheckOptions) -> Value {
    serde_json::to_value(Data::of(&fabric.check(options))).unwrap()
}

fn data(fabric: &Fabric) -> Value {
    data_with(fabric, &CheckOptions::default())
}

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

fn index(value: &Value) -> Option<usize> {
    Some(value.as_u64()? as usize)
}

/// A device's groups, from the whole fabric down.
fn lineage(data: &Value, device: &Value) -> Vec<usize> {
    let mut lineage = Vec::from_iter(index(&device["group"]));
    while let Some(parent) = index(&data["groups"][lineage[0]]["parent"]) {
        lineage.insert(0, parent);
    }
    lineage
}

fn place_of(data: &Value, name: &str) -> String {
    let device = items(data, "devices").iter().find(|device| device["name"] == name).unwrap();
    let label = |&group: &usize| data["groups"][group]["label"].as_str().unwrap();
    Vec::from_iter(lineage(data, device)[1..].iter().map(label)).join(" / ")
}

/// In each group, each row fits by itself, or is all within groups that do.
#[track_caller]
fn assert_legible(fabric: &Fabric) {
    let data = data(fabric);
    // By group and row, the group within it that each device is in.
    let mut rows: BTreeMap<(usize, usize), Vec<Option<usize>>> = BTreeMap::new();
    for device in items(&data, "devices") {
        let Some(row) = index(&device["row"]) else { continue };
        assert!(row < items(&data, "rows").len());
        let lineage = lineage(&data, device);
        for (depth, &group) in lineage.iter().enumerate() {
            rows.entry((group, row)).or_default().push(lineage.get(depth + 1).copied());
        }
    }
    for (place, inner) in rows.into_iter().filter(|(_, inner)| inner.len() > MAX_ROW) {
        let boxes = BTreeSet::from_iter(inner);
        assert!(!boxes.contains(&None) && boxes.len() <= MAX_ROW, "{place:?}: {boxes:?}");
    }
}

#[test]
fn no_row_of_any_map_has_more_boxes_than_fit() {
    assert_legible(&Design { pods: 50, ..Design::PODS }.site().build());
    assert_legible(&Design { groups: 20, cables: 1, ..Design::RAILS }.site().build());
    assert_legible(&tree(100, 90, &[]));
    assert_legible(&ring(1700, 1));
}

#[test]
fn devices_are_grouped_by_pod_and_rail_and_too_many_by_name() {
    let design = Design { pods: 2, cores: 2, ..Design::RAILS };
    let railed = data(&design.site().build());
    assert_eq!(place_of(&railed, "leaf-g3-r1"), "Pod 2 / Rail 2");
    assert_eq!(place_of(&railed, "spine-p2-1"), "Pod 2");
    assert_eq!(place_of(&railed, "core-3-1"), "Cores / Core set 3");
    assert_eq!(place_of(&railed, "gpu017"), "Pod 2 / Group 3");

    let wide = data(&tree(50, 2, &[]));
    assert_eq!(place_of(&wide, "leaf30"), "leaf26 … leaf50");
    assert_eq!(place_of(&wide, "host1"), "Hosts on leaf1 … Hosts on leaf25 / Hosts on leaf1");
}

#[test]
fn each_node_is_in_one_device_and_each_port_at_its_index_in_any_fabric() {
    for seed in 0..200 {
        let fabric = random_fabric(seed);
        let data = data(&fabric);
        let devices = items(&data, "devices");
        let mut nodes = Vec::from_iter(devices.iter().flat_map(|it| items(it, "nodes")).map(index));
        nodes.sort();
        assert!(nodes.into_iter().eq((0..fabric.nodes().len()).map(Some)), "seed {seed}");
        for port in fabric.nodes().flat_map(Node::all_ports) {
            let record = &data["ports"][port.id().index()];
            assert_eq!(index(&record["node"]), Some(port.node().id().index()));
            assert_eq!(record["number"], port.number());
            assert_eq!(index(&record["peer"]), port.peer().map(|peer| peer.id().index()));
        }
    }
}

#[test]
fn zero_saturated_unsupported_and_unread_stay_four_things() {
    let mut simulator = small();
    let (full, silent) = (simulator.at("leaf1", 1), simulator.at("host2", 1));
    simulator.set_counter(full, Counter::SymbolErrors, 0xffff);
    simulator.set_counter(full, Counter::XmitData, u64::MAX - 1);
    simulator.set_lid(silent, crate::Lid(0));
    let data = data(&simulator.survey());

    let count = |name: &str| {
        let column = items(&data, "counters").iter().position(|it| it["name"] == name).unwrap();
        &data["ports"][full.index()]["counters"]["counts"][column]
    };
    assert_eq!(count("LinkDownedCounter"), "0");
    assert_eq!(count("SymbolErrorCounter"), "65535 (saturated)");
    assert_eq!(count("QP1Dropped"), "unsupported");
    assert_eq!(count("PortXmitData"), "18446744073709551614");
    let silent = &data["ports"][silent.index()];
    assert_eq!((&silent["counters"], &silent["unread"]), (&Value::Null, &json!("it has no LID")));
}

#[test]
fn a_sum_of_errors_is_unknown_if_none_was_read_and_partial_if_one_is_saturated() {
    let mut simulator = small();
    let (full, clean) = (simulator.at("leaf1", 1), simulator.at("leaf1", 2));
    simulator.set_counter(full, Counter::XmitDiscards, 0xffff);
    let fabric = simulator.survey();
    let sum = |data: &Value, port: PortId| {
        let counters = &data["ports"][port.index()]["counters"];
        (counters["errors"].as_f64(), counters["partial"] == true)
    };
    assert_eq!(sum(&data(&fabric), clean), (Some(0.0), false));
    assert_eq!(sum(&data(&fabric), full), (Some(65535.0), true));

    // Without PortCounters, only the traffic is left.
    let text = fabric.to_json().unwrap().replace("\"port_counters\"", "\"other\"");
    assert_eq!(sum(&data(&Fabric::from_bytes(text.as_bytes()).unwrap()), clean), (None, true));
}

#[test]
fn what_was_not_checked_has_what_was_skipped_ignored_and_never_asked_for() {
    let data = data_with(&tree(2, 2, &[]), &CheckOptions::default().ignore(Code::LinkDegraded));
    let verdict = &data["verdict"];
    assert_eq!(verdict["status"], "unread");
    let names = items(verdict, "unchecked").iter().flat_map(|it| items(it, "names"));
    let names = Vec::from_iter(names.map(|name| name.as_str().unwrap()));
    for name in ["new errors", "link-degraded", "routes", "firmware", "changes", "cabling"] {
        assert!(names.contains(&name), "{name} is not in {names:?}");
    }
    assert!(items(verdict, "checked").contains(&json!("link rates")));
    assert!(!names.contains(&"link rates"));

    assert_eq!(self::data(&small().survey())["verdict"]["status"], "ok");
}

#[test]
fn the_page_has_every_file_of_its_script() {
    let page = tree(1, 1, &[]).check(&CheckOptions::default()).to_html();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/format/html/web")).unwrap()
    {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let first_line = text.lines().next().unwrap();
        assert!(page.contains(first_line), "{first_line}");
    }
    assert!(!page.contains("\nimport "));
}
