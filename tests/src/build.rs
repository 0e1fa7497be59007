//! Building the programs under test.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The `ibfabric` command, built once by each test process, in that process's own profile.
pub fn ibfabric() -> &'static Path {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(build);
    &BUILT
}

fn build() -> PathBuf {
    // A test is TARGET/PROFILE/deps/NAME.
    let test = env::current_exe().unwrap();
    let folder = test.ancestors().nth(2).unwrap();
    let profile = folder.file_name().unwrap();
    let built = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--package", "ibfabric", "--bin", "ibfabric", "--profile"])
        .arg(if profile == "debug" { "dev".as_ref() } else { profile })
        .arg("--target-dir")
        .arg(folder.parent().unwrap())
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    folder.join("ibfabric")
}
