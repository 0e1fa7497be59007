//! The files that a release wrote stay as they are, and open whole.

use std::fs;
use std::path::PathBuf;

use ibfabric::Fabric;
use rigs::Program;
use serde_json::Value;

use crate::{releases, workspace};

/// It has every section and field of version 1.
pub(crate) const V1: &str = "ibfabric/src/format/snapshot/tests/v1.json";

#[test]
fn no_released_file_has_been_written_again() {
    for release in releases() {
        let sums = release.join("SHA256SUMS");
        Program::new("sha256sum").args("--check --strict").arg(&sums).dir(&release).run().ok();
        let listed = fs::read_to_string(sums).unwrap();
        for entry in fs::read_dir(&release).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(name == "SHA256SUMS" || listed.contains(&name), "{name} has no checksum");
        }
    }
}

#[test]
fn released_snapshots_lose_nothing_when_they_are_loaded_and_saved() {
    let mut paths: Vec<PathBuf> = vec![workspace().join(V1)];
    paths.extend(releases().iter().map(|release| release.join("demo.json.gz")));
    for path in paths {
        let text = Program::new("gzip").args("--decompress --stdout --force").arg(&path).run().ok();
        let saved = Fabric::load(&path).unwrap().to_json().unwrap();
        let [old, new] = [text, saved].map(|text| serde_json::from_str::<Value>(&text).unwrap());
        assert_within(&old, &new, &path.display().to_string());
    }
}

/// Asserts that all of `old` is in `new`.
fn assert_within(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), _) => {
            for (key, old) in old {
                assert_within(old, &new[key], &format!("{path}.{key}"));
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                assert_within(old, new, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}
