//! Lists hosts and switches as `ibnodes` does. Give a saved fabric, or nothing for the real one.

use std::process::ExitCode;

use ibfabric::{Fabric, Options, Result, Scanner, format};

fn run() -> Result<ExitCode> {
    let fabric = match std::env::args_os().nth(1) {
        Some(file) => Fabric::load(file)?,
        None => Scanner::open(Options::default())?.discover()?,
    };
    for node in fabric.cas().chain(fabric.switches()) {
        println!("{}", format::node_line(node));
    }
    fabric.gaps().iter().for_each(|gap| eprintln!("{}", gap.describe(&fabric)));
    Ok(ExitCode::from(if fabric.is_complete() { 0 } else { 3 }))
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("ibnodes: {error}")).unwrap_or(ExitCode::from(2))
}
