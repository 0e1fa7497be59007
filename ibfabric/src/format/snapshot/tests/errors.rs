use serde_json::{Value, json};

use super::{demo, fixture, gzip, load, tree};
use crate::format::snapshot::layout;
use crate::sim::Simulator;
use crate::{Fabric, format};

fn message(text: impl ToString) -> String {
    load(text).unwrap_err().to_string()
}

#[test]
fn a_newer_version_is_named_whatever_its_shape() {
    assert_eq!(
        message(json!({"format": "ibfabric-snapshot", "nodes": {"a": 1}, "version": 2})),
        "a snapshot of version 2, but this release of ibfabric reads only up to version 1. \
         Upgrade ibfabric."
    );
}

#[test]
fn a_file_of_another_kind_is_named() {
    for json in [json!({}), json!({"complete": true, "nodes": []}), json!({"format": 7})] {
        assert!(message(json).starts_with("JSON, but not a snapshot"));
    }
    for bytes in [&b""[..], b"host,port\na,1\n", b"\x89PNG\r\n\x1a\n\0\0", &gzip(b"hello")] {
        let error = Fabric::from_bytes(bytes).unwrap_err().to_string();
        assert!(error.starts_with("not a topology file or a snapshot"), "{error}");
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_as_cut_short() {
    let text = fixture::fabric().to_json().unwrap();
    for bytes in [text.trim_end().as_bytes(), &gzip(text.as_bytes())] {
        for len in (2..bytes.len()).filter(|len| len % 7 == 0 || bytes.len() - len < 20) {
            let error = Fabric::from_bytes(&bytes[..len]).unwrap_err().to_string();
            assert!(error.contains("cut short"), "{len}: {error}");
        }
    }
}

#[test]
fn damaged_gzip_data_fails_its_checksum() {
    let mut bytes = gzip(demo().to_json().unwrap().as_bytes());
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert!(Fabric::from_bytes(&bytes).unwrap_err().to_string().contains("cannot decompress"));
}

#[test]
fn a_fault_is_named_with_its_line_and_record() {
    let text = fixture::fabric().to_json().unwrap();
    let line_of = |needle| 1 + text.lines().position(|line| line.contains(needle)).unwrap();
    let (leaf, gap) = (line_of(r#""name":"leaf1""#), line_of("cannot see behind"));
    let to_node01 = r#""peer":{"node":"0x0002c90300100200","port":1}"#;
    for (from, to, line, expected) in [
        ("{", "$ ibfabric snapshot -\n{", 1, "malformed JSON in column 1"),
        (r#""version": 1"#, r#""version": "1""#, 3, "version: invalid type: string"),
        (r#""num_ports":7"#, r#""num_ports":7000000"#, leaf, "nodes[0]: invalid value"),
        (r#""num_ports":7"#, r#""num_ports":6"#, leaf, "nodes[0]: leaf1 has no port 7"),
        (r#""num_ports":7"#, r#""num_ports":7 7"#, leaf, "malformed JSON in column"),
        (r#""kind":"switch""#, r#""kind":"\u001b[2J""#, leaf, r#"nodes[0]: " [2J": expected"#),
        (r#"{"port":7,"#, r#"{"port":5,"#, leaf, "nodes[0]: port 5 is listed twice"),
        (r#""port_info":"00"#, r#""port_info":"0"#, leaf + 1, "the bytes of PortInfo in hex"),
        (r#""port_info":"00"#, r#""port_info":"0g"#, leaf + 1, "the bytes of PortInfo in hex"),
        (to_node01, r#""peer":null"#, line_of(r#""name":"node01"#), "leaf1 port 1 does not lead"),
        (to_node01, r#""peer":{"node":"0x9","port":1}"#, leaf, "no node has the id 0x0000"),
        (r#"100300-2","name"#, r#"100300","name"#, line_of(r#""name":"node03"#), "an earlier node"),
        (r#""route":"0,1,4""#, r#""route":"4""#, gap, "gaps[0]: \"4\": expected a directed route"),
        (r#""port":4,"attribute""#, r#""attribute""#, gap, "\"NodeInfo\" cannot be a gap"),
        (r#""gaps":"#, r#""origin":"#, gap - 1, "duplicate field `origin`"),
        (r#""capabilities""#, r#""x""#, line_of("capabilities"), "ports[0]: expected \"unread\""),
        ("2026-01-01T", "2026-13-01T", 5, "origin: \"2026-13-01T"),
    ] {
        assert!(text.contains(from), "{from}");
        let error = message(text.replacen(from, to, 1));
        assert!(
            error.starts_with(&format!("line {line}: ")) && error.contains(expected),
            "{error}"
        );
    }
}

/// The JSON pointer of each value.
fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    let items = value.as_array().into_iter().flatten().zip((0..).map(|n: u32| n.to_string()));
    let fields = value.as_object().into_iter().flatten().map(|(key, value)| (value, key.clone()));
    items.chain(fields).for_each(|(value, key)| pointers(value, format!("{pointer}/{key}"), all));
    all.push(pointer);
}

#[test]
fn whatever_is_put_anywhere_the_file_is_refused_or_is_safe_to_use() {
    let (fabric, mut all) = (fixture::fabric(), Vec::new());
    let json = tree(&fabric);
    pointers(&json, String::new(), &mut all);
    let odd = [json!(null), json!(0), json!(255), json!(u64::MAX), json!(""), json!([]), json!({})];
    let (mut random, mut loaded) = (fastrand::Rng::with_seed(1), 0);
    for pointer in &all {
        let is_namesake = |other: &&String| other.rsplit('/').next() == pointer.rsplit('/').next();
        let other = random.choice(all.iter().filter(is_namesake).collect::<Vec<_>>()).unwrap();
        for value in [random.choice(&odd).unwrap(), json.pointer(other).unwrap()] {
            let mut json = json.clone();
            *json.pointer_mut(pointer).unwrap() = value.clone();
            let Ok(odd) = load(json) else { continue };
            loaded += 1;
            assert!(load(odd.to_json().unwrap()).unwrap() == odd, "{pointer} = {value}");
            assert!(!format::topology(&odd).to_string().is_empty());
            drop(Simulator::new(odd));
        }
    }
    assert!(loaded > all.len() / 2 && loaded < all.len() * 2, "{loaded} of {}", all.len());
}

#[test]
fn too_many_nodes_or_ports_and_too_long_a_record_are_refused() {
    let file = |nodes: Vec<String>| {
        format!(
            r#"{{"format": "ibfabric-snapshot", "version": 1, "nodes": [{}]}}"#,
            nodes.join(",")
        )
    };
    let switch =
        |n| format!(r#"{{"id": "{n}", "guid": "{n}", "kind": "switch", "num_ports": 254}}"#);
    for nodes in [(0..8000).map(switch).collect(), vec!["0".into(); 100_001]] {
        assert!(message(file(nodes)).ends_with("over the limit of 100000 nodes or 2000000 ports"));
    }
    let ports = format!(r#"{{"ports": [{}]}}"#, [r#"{"port": 1}"#].repeat(100_000).join(","));
    assert_eq!(message(file(vec![ports])), "line 1: nodes[0]: over the limit of 1 MiB a record");
    assert!(message(file(vec!["0".into(); 2_200_001])).ends_with("2200000 records a list"));
}

#[test]
fn nothing_over_the_limit_is_written() {
    let write = |limit| layout::write(&"x".repeat(97), &mut Vec::new(), limit);
    write(100).unwrap();
    assert!(write(99).unwrap_err().to_string().contains("could not be loaded"));
}

#[test]
fn a_description_cannot_make_a_topology_file_pass_for_a_snapshot() {
    let text = r#"Switch 8 "S-0000000000000001" # ""format": "ibfabric-snapshot"" base port 0 lid 1 lmc 0"#;
    assert_eq!(crate::Fabric::from_bytes(text.as_bytes()).unwrap().nodes().len(), 1);
}
