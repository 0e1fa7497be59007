//! Files that say more than this release understands.

use serde_json::{Value, json};

use super::{demo, load, tree};
use crate::{CheckOptions, Fabric};

const LATER_RELEASE: &[u8] = include_bytes!("later-release.json.gz");
const UNKNOWN_GAP: &[u8] = include_bytes!("unknown-gap.json.gz");

/// The file's JSON after it was opened and saved twice.
fn saved_again(file: &[u8], reason: &str) -> Value {
    let mut fabric = Fabric::from_bytes(file).unwrap();
    for _ in 0..2 {
        assert_eq!(Vec::from_iter(fabric.unknown_gaps()), [reason]);
        assert_eq!((fabric.nodes().len(), fabric.sweeps().len()), (39, 2));
        assert!(!fabric.is_complete() && !fabric.is_survey_complete());
        assert!(!fabric.check(&CheckOptions::default()).is_complete());
        fabric = load(fabric.to_json().unwrap()).unwrap();
    }
    tree(&fabric)
}

#[test]
fn a_file_marked_incomplete_for_an_unknown_reason_stays_so_and_keeps_its_section() {
    let reason = "the file is marked incomplete, for a reason that this release does not know";
    let json = saved_again(LATER_RELEASE, reason);
    assert_eq!(json["complete"], false);
    assert_eq!(json["lfts"], json!([{"node": "x", "unread": "timeout"}]));
}

#[test]
fn a_gap_of_an_unknown_attribute_is_kept_as_it_is() {
    let reason = "cannot read LinearForwardingTable, which this release does not know: no answer";
    let json = saved_again(UNKNOWN_GAP, reason);
    assert_eq!(json["complete"], false);
    let gap = json!({"node": "0x0002c90300100000", "attribute": "LinearForwardingTable",
        "route": "0,1", "cause": "timeout"});
    assert_eq!(json["gaps"], json!([gap]));
}

#[test]
fn an_unknown_section_of_a_complete_file_is_no_gap() {
    let mut json = tree(&demo());
    json["cables"] = json!([{"serial": "MT\u{9b}2J", "power": 1.5}]);
    let fabric = load(&json).unwrap();
    assert!(fabric.is_complete());
    assert_eq!(tree(&fabric), json);
    assert!(!fabric.to_json().unwrap().contains('\u{9b}'));
}

#[test]
fn too_many_unknown_sections_are_refused() {
    let mut json = tree(&demo());
    for number in 0..1000 {
        json[format!("section{number}")] = json!(0);
    }
    assert!(load(&json).is_ok());
    json["another"] = json!(0);
    assert!(load(&json).unwrap_err().to_string().ends_with("limit of 1000 unknown sections"));
}

#[test]
fn what_a_topology_file_says_is_missing_survives_a_snapshot() {
    let text =
        format!("{}# Incomplete: one\n# Incomplete: two\n", crate::format::topology(&demo()));
    let fabric = load(load(text).unwrap().to_json().unwrap()).unwrap();
    assert_eq!(Vec::from_iter(fabric.unknown_gaps()), ["one", "two"]);
}

#[test]
fn a_failure_that_this_release_knows_does_not_hide_one_that_it_does_not() {
    let mut json = tree(&super::fixture::fabric());
    json["lfts"] = json!([{"node": "x", "blocks": 3}]);
    assert_eq!(load(&json).unwrap().unknown_gaps().len(), 0);

    json["lfts"] = json!([{"node": "x", "unread": "timeout"}]);
    let fabric = load(&json).unwrap();
    assert_eq!(fabric.unknown_gaps().len(), 1);
    assert_eq!(load(fabric.to_json().unwrap()).unwrap(), fabric);
}

#[test]
fn a_file_that_has_lost_its_mark_loads_the_same_once_it_is_saved() {
    let mut json = tree(&super::fixture::fabric());
    json.as_object_mut().unwrap().remove("complete");
    json["later"] = json!([{"unread": "timeout"}]);
    let fabric = load(json).unwrap();
    assert_eq!(fabric.unknown_gaps().count(), 1);
    assert!(load(fabric.to_json().unwrap()).unwrap() == fabric);
}
