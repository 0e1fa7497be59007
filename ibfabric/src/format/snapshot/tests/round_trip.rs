use fastrand::Rng;
use ibmad::wire::{Attribute, NodeDescription, PerfCapabilities};
use serde_json::{Value, json};

use super::{demo, load, tree};
use crate::sim::{Quirk, Simulator};
use crate::testing::{port, random_fabric, scanner};
use crate::{
    Cause, Counter, CounterOptions, DiscoverOptions, Fabric, NameMap, NoReading, NodeId, Speed,
};

/// A random fabric with any bytes for descriptions, perhaps with shared GUIDs.
fn odd_fabric(random: &mut Rng) -> Fabric {
    let mut fabric = random_fabric(random.u64(..));
    for _ in 0..random.u8(..6) {
        let [a, b] = [(); 2].map(|()| NodeId::new(random.usize(..fabric.nodes().len())));
        let len = random.usize(..=64);
        let bytes: Vec<_> = match random.u8(..3) {
            0 => (0..len).map(|_| random.u8(..)).collect(),
            1 => (0..len).map(|_| random.choice(*b"a \"\\\n\t\x1b\x7f\0").unwrap()).collect(),
            _ => {
                fabric.node_mut(a).guid = fabric.node(b).guid();
                continue;
            }
        };
        fabric.node_mut(a).description = NodeDescription::new(&bytes);
    }
    fabric.finish()
}

fn discover_badly(truth: &Fabric, random: &mut Rng) -> Fabric {
    let mut simulator = Simulator::new(truth.clone()).unwrap();
    let far = truth.nodes().filter(|&node| node != truth.local_port().unwrap().node());
    for node in far {
        match random.u8(..60) {
            0 => simulator.fabric.node_mut(node.id()).description = None,
            1 => simulator.fabric.node_mut(node.id()).switch_info = None,
            2..7 => _ = simulator.lose_at(node.id(), random.choice([0.3, 0.85, 1.0]).unwrap()),
            7..14 => {
                let attribute = random.choice([0x15, 0x16, 0x1d]).unwrap();
                let quirks = [Quirk::Silent, Quirk::Ignores(attribute), Quirk::Refuses(attribute)];
                simulator.perf_quirks(node.id(), &[random.choice(quirks).unwrap()]);
            }
            14..40 => {
                let has = PerfCapabilities::from_bits_retain(random.u64(..1 << 43));
                simulator.perf_capabilities(node.id(), has);
            }
            _ => {}
        }
    }
    for port in truth.ports().filter(|port| port.has_link()) {
        let counter = *random.choice(Counter::ALL).unwrap();
        simulator.set_counter(port.id(), counter, random.u64(..) >> random.u8(..64));
    }
    let mut options = DiscoverOptions::default().both_ends(random.bool());
    if random.u8(..4) == 0 {
        options = options.max_hops(random.u8(..4));
    }
    let mut scanner = scanner(simulator);
    let mut fabric = scanner.discover_with(&options).unwrap();
    for _ in 0..random.u8(..3) {
        let options = CounterOptions::default().traffic(random.bool()).details(random.bool());
        let sweep = scanner.counters_with(&fabric, &options).unwrap();
        fabric = fabric.with_sweep(sweep);
    }
    fabric
}

#[test]
fn any_fabric_loads_as_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (mut gaps, mut retries, mut duplicates) = (std::collections::HashSet::new(), 0, 0);
    let (mut whole, mut failed, mut unread) = (0, 0, 0);
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let drawn = odd_fabric(&mut random);
        let found = discover_badly(&drawn, &mut random);
        gaps.extend(found.gaps().iter().map(|gap| gap.what.attribute()));
        retries += found.retries().len();
        duplicates += found.duplicate_guids().len();
        for (_, record) in found.sweeps().iter().flat_map(|sweep| sweep.records()) {
            match record.map(|reading| reading.failure()) {
                Ok(None) => whole += 1,
                Ok(Some(_)) => failed += 1,
                Err(_) => unread += 1,
            }
        }

        assert!(load(drawn.to_json().unwrap()).unwrap() == drawn, "seed {seed}");
        let path = folder.path().join(if seed % 4 == 0 { "a.json.gz" } else { "a.json" });
        found.save(&path).unwrap();
        assert!(Fabric::load(&path).unwrap() == found, "seed {seed}");
    }
    assert!(gaps.len() == 4 && retries > 50 && duplicates > 50, "{gaps:?} {retries} {duplicates}");
    assert!(whole > 1000 && failed > 20 && unread > 100, "{whole} {failed} {unread}");
}

#[test]
fn a_description_keeps_even_what_follows_its_end() {
    let mut fabric = demo();
    let bytes = *b"caf\xe9 \"x\"\0left over";
    fabric.node_mut(fabric.find("node07").unwrap().id()).description = NodeDescription::new(&bytes);
    let loaded = load(fabric.to_json().unwrap()).unwrap();
    let node = loaded.port(port(&loaded, "leaf1", 7)).peer().unwrap().node();
    assert_eq!(node.data().description.unwrap().bytes()[..bytes.len()], bytes);
}

fn each_value(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_value(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|item| each_value(item, visit)),
        _ => {}
    }
    visit(value);
}

#[test]
fn no_number_is_too_large_for_a_double() {
    each_value(&mut tree(&super::fixture::fabric()), &mut |value| {
        assert!(!value.is_number() || value.as_u64().unwrap() < 1 << 53, "{value}");
    });
}

#[test]
fn spacing_order_and_letter_case_do_not_matter() {
    let fabric = super::fixture::fabric();
    let mut json = tree(&fabric);
    for section in ["/nodes", "/gaps", "/retries", "/sweeps", "/sweeps/0/ports"] {
        json.pointer_mut(section).unwrap().as_array_mut().unwrap().reverse();
    }
    each_value(&mut json, &mut |value| {
        if let Some(text) = value.as_str().filter(|text| text.starts_with("0x") || *text == "ca") {
            *value = text.to_uppercase().into();
        }
    });
    // A tree holds its keys sorted, which puts the version last.
    let text = serde_json::to_string_pretty(&json).unwrap().replace('\n', "\r\n\r\n\t");
    assert_eq!(load(format!("\u{feff}\r\n {text}\r\n")).unwrap(), fabric);
    assert_eq!(load(json).unwrap(), fabric);
}

#[test]
fn what_a_later_release_adds_is_ignored() {
    let fabric = super::fixture::fabric();
    let mut json = tree(&fabric);
    each_value(&mut json, &mut |value| {
        let Some(fields) = value.as_object_mut() else { return };
        fields.insert("cables_of_tomorrow".into(), json!([{"nodes": 1.5}, null]));
        if let Some(info) = fields.get("port_info").and_then(Value::as_str) {
            fields.insert("port_info".into(), format!("{info:0<128}ffff").into());
            fields.insert("speed".into(), "GDR".into());
        }
    });
    assert_eq!(load(&json).unwrap(), fabric);

    json["gaps"][0]["cause"] = "solar-flare".into();
    assert_eq!(load(&json).unwrap().gaps()[0].cause, Cause::Other);

    json["sweeps"][0]["ports"][0]["failure"] = "solar-flare".into();
    json["sweeps"][0]["ports"][1]["unread"] = "solar-flare".into();
    let loaded = load(&json).unwrap();
    let records: Vec<_> = loaded.sweeps()[0].records().take(2).map(|it| it.1).collect();
    assert_eq!(records, [Err(NoReading::NotCollected); 2]);
}

#[test]
fn an_absent_section_or_field_was_not_collected() {
    let fabric = load(json!({"format": "ibfabric-snapshot", "version": 1, "nodes": [
        {"id": "0x1", "guid": "0x1", "kind": "switch", "num_ports": 2, "ports": [
            {"port": 2, "peer": {"node": "0x2", "port": 1}, "speed": "EDR"}]},
        {"id": "0x2", "guid": "0x2", "kind": "ca", "num_ports": 1, "ports": [
            {"port": 1, "peer": {"node": "0x1", "port": 2}}]},
    ]}));
    let fabric = fabric.unwrap();
    assert_eq!(fabric.to_string(), "1 switch, 1 CA, 1 cable");
    let end = fabric.links().next().unwrap().ends()[0];
    assert_eq!((end.speed(), end.width(), end.state()), (Some(Speed::Edr), None, None));
    assert_eq!(*fabric.origin(), Default::default());
}

#[test]
fn names_from_a_map_travel_with_the_snapshot() {
    let fabric = demo();
    let guid = fabric.find("spine1").unwrap().guid();
    let named = |name: &str| fabric.clone().with_names(NameMap::from_iter([(guid, name)]));
    let loaded = load(named("top").to_json().unwrap()).unwrap();
    assert_eq!(loaded.find("top").unwrap().description().unwrap(), b"spine1");

    load(named(&"\x01".repeat(4096)).to_json().unwrap()).unwrap();
    let error = named(&"x".repeat(4097)).to_json().unwrap_err();
    assert!(error.to_string().contains("over the limit of 4096 bytes"), "{error}");
}

#[test]
fn an_m_key_is_neither_written_nor_read() {
    let mut simulator = Simulator::demo();
    let id = port(&simulator.fabric, "node01", 1);
    let info = &mut simulator.fabric.port_mut(id).info;
    *info = info.map(|info| info.with_m_key(0x5ec2e75ec2e7));
    assert!(!simulator.fabric.to_json().unwrap().contains("5ec2e7"));

    let fabric = demo();
    let text = fabric.to_json().unwrap();
    let keyed = text.replace(r#""port_info":"000000"#, r#""port_info":"5ec2e7"#);
    assert_ne!(keyed, text);
    assert_eq!(load(keyed).unwrap(), fabric);
}
