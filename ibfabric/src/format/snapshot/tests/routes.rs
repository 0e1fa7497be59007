//! The sections that hold routes, and the packed counters that make room for them.

use serde_json::{Value, json};

use super::{load, tree};
use crate::format::snapshot::packed_sweeps;
use crate::format::snapshot::packing::Packer;
use crate::sim::Simulator;
use crate::testing::{ring_of_shortest_routes, scanner};
use crate::{Fabric, SurveyOptions};

/// It has a credit loop, and so SLs and lanes too.
fn fabric() -> Fabric {
    let options = SurveyOptions::default().routes(true);
    scanner(ring_of_shortest_routes(5, 1)).survey_with(&options).unwrap()
}

fn packed(bytes: &[u8]) -> Value {
    Packer::default().pack(bytes).unwrap().into()
}

#[test]
fn a_table_is_one_byte_for_each_lid_through_zlib_and_base64() {
    let mut json = tree(&fabric());
    // As Python's base64.b64encode(zlib.compress(bytes([255, 0, 3, 1, 1, 1, 1, 2, 2, 2, 255]))).
    json["forwarding"][0]["ports"] = "eJz7z8DMCARMTEz/AQxGAgw=".into();
    json["forwarding"][0]["gaps"] = json!([{"first": 8, "last": 9, "unread": "timeout"}]);
    let fabric = load(json).unwrap();
    let table = fabric.find("s0").unwrap().forwarding_table().unwrap();
    let ports = [0, 1, 2, 7, 10, 11].map(|lid| table.port(crate::Lid(lid)).unwrap());
    assert_eq!(ports, [None, Some(0), Some(3), Some(2), None, None]);
    assert!(table.port(crate::Lid(9)).is_err() && !fabric.is_survey_complete());
    assert!(load(fabric.to_json().unwrap()).unwrap() == fabric);
}

#[test]
fn a_fault_is_named() {
    let good = tree(&fabric());
    let host = good["path_sls"][0]["node"].clone();
    let gap = |first, last| json!([{"first": first, "last": last, "unread": "timeout"}]);
    for (record, field, value, expected) in [
        ("/forwarding/0", "ports", "eJw!".into(), "forwarding[0]: bad base64"),
        ("/forwarding/0", "ports", "AAAA".into(), "cannot decompress it"),
        ("/forwarding/0", "ports", packed(&[1; 3]), "it has 3 entries, for the LIDs from 0 to 10"),
        ("/forwarding/0", "top", 0xc000.into(), "above all unicast LIDs"),
        ("/forwarding/0", "gaps", gap(3, 11), "the gap from LID 3 to 11 is out of order"),
        ("/forwarding/0", "node", host, "is not a switch"),
        ("/forwarding/1", "node", good["forwarding"][0]["node"].clone(), "has an earlier table"),
        ("/path_sls/0", "sl", 16.into(), "a service level is at most 15"),
        ("/sl_to_vl/0", "in_port", 9.into(), "has no port 9"),
    ] {
        let mut json = good.clone();
        json.pointer_mut(record).unwrap()[field] = value;
        let error = load(json).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_small_string_cannot_unpack_to_much() {
    use base64::Engine;
    let mut bytes = Vec::new();
    let zeros = &vec![0; 5 << 20][..];
    let mut encoder = flate2::read::ZlibEncoder::new(zeros, flate2::Compression::fast());
    std::io::copy(&mut encoder, &mut bytes).unwrap();

    let mut json = tree(&fabric());
    json["forwarding"][0]["ports"] = base64::prelude::BASE64_STANDARD.encode(bytes).into();
    let error = load(json).unwrap_err().to_string();
    assert!(error.ends_with("over the limit of 4 MiB a string, unpacked"), "{error}");
}

#[test]
fn whatever_is_put_in_those_sections_the_routes_can_be_judged() {
    let good = tree(&fabric());
    let mut random = fastrand::Rng::with_seed(1);
    let mut judged = 0;
    for _ in 0..300 {
        let mut json = good.clone();
        let entries = Vec::from_iter((0..random.usize(1..20)).map(|_| random.u8(..5)));
        let table = &mut json["forwarding"][random.usize(..5)];
        (table["top"], table["ports"]) = ((entries.len() - 1).into(), packed(&entries));
        let route = &mut json["path_sls"][random.usize(..5)];
        route["node"] = good["nodes"][random.usize(..10)]["id"].clone();
        (route["port"], route["lid"]) = (random.u8(..2).into(), random.u16(..12).into());
        let section = random.choice(["forwarding", "sl_to_vl"]).unwrap();
        json[section].as_array_mut().unwrap().remove(random.usize(..5));

        let Ok(fabric) = load(json) else { continue };
        judged += usize::from(!fabric.routes().unwrap().to_string().is_empty());
        fabric.routes_through("s0", 1).unwrap();
        fabric.why("h0-0").unwrap();
        scanner(Simulator::new(fabric).unwrap()).check().unwrap();
    }
    assert!(judged > 150, "{judged}");
}

#[test]
fn packed_sweeps_load_as_the_sweeps_that_they_were() {
    let fabric = super::fixture::fabric();
    let mut json = tree(&fabric);
    json.as_object_mut().unwrap().remove("sweeps").unwrap();
    json["packed_sweeps"] = serde_json::to_value(packed_sweeps::Section(fabric.sweeps())).unwrap();
    assert!(load(&json).unwrap() == fabric);

    json["packed_sweeps"][0]["ports"][0] = packed(b"[{");
    let error = load(json).unwrap_err().to_string();
    assert!(error.contains("unpacked: EOF while parsing"), "{error}");
}
