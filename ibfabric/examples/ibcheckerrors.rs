//! Checks error counters as `ibcheckerrors` did. Give a snapshot, or nothing for the real fabric.

use std::process::ExitCode;

use ibfabric::format::ErrorReport;
use ibfabric::{CounterOptions, Error, ErrorCheck, Fabric, Options, Result, Scanner, Thresholds};

fn scan() -> Result<Fabric> {
    let mut scanner = Scanner::open(Options::default())?;
    let fabric = scanner.discover()?;
    let sweep = scanner.counters_with(&fabric, &CounterOptions::default().traffic(false))?;
    Ok(fabric.with_sweep(sweep))
}

fn run() -> Result<u8> {
    let fabric = std::env::args_os().nth(1).map_or_else(scan, Fabric::load)?;
    let sweep =
        fabric.sweeps().last().ok_or(Error::Invalid("counters were not collected".into()))?;
    let check = ErrorCheck::new(&fabric, sweep, &Thresholds::default());
    print!("{}", ErrorReport::default().of(&check));
    fabric.gaps().iter().for_each(|gap| eprintln!("{}", gap.describe(&fabric)));
    Ok(match (check.failed_ports(), check.is_complete()) {
        (1.., _) => 1,
        (0, false) => 3,
        (0, true) => 0,
    })
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("ibcheckerrors: {error}")).unwrap_or(2).into()
}
