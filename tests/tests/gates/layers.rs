//! Each layer of `ibfabric` must compile with only the layers that it may use.
//!
//! So the compiler is the judge, and it also sees what a search for imports would miss: a name
//! taken from the crate's root, or a method that a higher layer has added to a lower one's type.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use rigs::Program;

use crate::{scratch, workspace};

/// The first build includes the dependencies.
pub(crate) const BUILD_TIME: Duration = Duration::from_secs(900);

/// Each layer, and those that it may use.
const LAYERS: [(&str, &[&str]); 7] = [
    ("model", &[]),
    ("analyze", &["model"]),
    ("collect", &["model"]),
    ("sim", &["model"]),
    ("format", &["model", "analyze"]),
    ("jobs", &["model", "analyze", "collect", "sim", "format"]),
    ("cli", &["model", "analyze", "collect", "sim", "format", "jobs"]),
];

#[test]
fn every_module_is_in_a_layer() {
    for entry in fs::read_dir(workspace().join("ibfabric/src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_layer = LAYERS.iter().any(|(layer, _)| *layer == name);
        let is_outside = ["lib.rs", "main.rs", "error.rs", "testing"].contains(&&*name);
        assert!(is_layer || is_outside, "{name} is in no layer");
    }
}

#[test]
fn no_layer_uses_one_that_it_may_not() {
    let copy = scratch("layers");
    let source = copy.join("ibfabric/src");
    fs::remove_dir_all(&copy).unwrap();
    fs::create_dir_all(&source).unwrap();
    // The workspace as it is, but for `ibfabric`'s lib.rs.
    for name in
        ["ibmad-sys", "ibmad", "python", "packaging", "tests", "benches", "ibfabric/Cargo.toml"]
    {
        symlink(workspace().join(name), copy.join(name)).unwrap();
    }
    for name in ["Cargo.toml", "Cargo.lock"] {
        fs::copy(workspace().join(name), copy.join(name)).unwrap();
    }
    for name in LAYERS.iter().map(|(layer, _)| *layer).chain(["error.rs", "main.rs"]) {
        symlink(workspace().join("ibfabric/src").join(name), source.join(name)).unwrap();
    }

    let root = fs::read_to_string(workspace().join("ibfabric/src/lib.rs")).unwrap();
    let mut complaints = String::new();
    // The last layer may use all others, as in any build.
    for (layer, allowed) in &LAYERS[..LAYERS.len() - 1] {
        let mut banned = LAYERS.map(|(name, _)| name).to_vec();
        banned.retain(|name| name != layer && !allowed.contains(name));
        fs::write(source.join("lib.rs"), without_modules(&root, &banned)).unwrap();
        let output = Program::new(env!("CARGO"))
            .args("check --quiet --locked --lib --no-default-features --message-format short")
            .arg("--target-dir")
            .arg(scratch("gates-layers"))
            .dir(&copy)
            .timeout(BUILD_TIME)
            .run();
        if output.status != Some(0) {
            complaints += &format!("{layer} may use only {allowed:?}:\n{}\n", output.stderr);
        }
    }
    assert!(complaints.is_empty(), "{complaints}");
}

/// The crate's root without the `mod` and `use` items that name these modules.
fn without_modules(root: &str, modules: &[&str]) -> String {
    let code: Vec<_> = root.lines().filter(|line| !line.starts_with("//")).collect();
    let mut kept = String::from("#![allow(warnings)]\n");
    for item in code.join("\n").split_inclusive(';') {
        let mut words = item.split(|c: char| !c.is_alphanumeric() && c != '_');
        if !words.any(|word| modules.contains(&word)) {
            kept += item;
        }
    }
    kept
}
