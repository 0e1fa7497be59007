//! What a release promised, and the layer rule. `released/README.md` says how to add a release.

mod flags;
mod json;
mod layers;
mod listing;
mod rust_api;
mod snapshots;

use std::path::{Path, PathBuf};

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder under `target` that outlives the run.
fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// The folder of each release.
fn releases() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for entry in std::fs::read_dir(workspace().join("released")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            folders.push(path);
        }
    }
    assert!(!folders.is_empty(), "released/ has no release");
    folders
}
