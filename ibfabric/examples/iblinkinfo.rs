//! Shows each link as `iblinkinfo` does. Give a saved fabric, or nothing for the real one.

use std::process::ExitCode;

use ibfabric::format::LinkInfo;
use ibfabric::{Fabric, Options, Result, Scanner};

fn main() -> ExitCode {
    let fabric: Result<Fabric> = match std::env::args_os().nth(1) {
        Some(file) => Fabric::load(file),
        None => Scanner::open(Options::default()).and_then(|mut scanner| scanner.discover()),
    };
    let Ok(fabric) = fabric.inspect_err(|error| eprintln!("iblinkinfo: {error}")) else {
        return ExitCode::from(2);
    };

    for node in fabric.nodes() {
        print!("{}", LinkInfo::default().node(node));
    }
    for gap in fabric.gaps() {
        eprintln!("{}", gap.describe(&fabric));
    }
    ExitCode::from(if fabric.is_complete() { 0 } else { 3 })
}
