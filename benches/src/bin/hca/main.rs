//! Measures a real port, and compares our results with the stock tools'. It only reads.
//!
//! `hca [DEVICE [PORT]]` prints a report in Markdown, and exits 1 if a result differs.

mod mads;
mod physical;
mod stock;

use std::env;
use std::error::Error;
use std::process::ExitCode;

use ibfabric::{Options, Scanner};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    report().unwrap_or_else(|error| {
        eprintln!("hca: {error}");
        ExitCode::from(2)
    })
}

fn report() -> Result<ExitCode> {
    let options = match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => Options::default(),
        [device] => Options::default().device(device),
        [device, port] => Options::default().device(device).port(port.parse()?),
        _ => return Err("the arguments are [DEVICE [PORT]]".into()),
    };
    // One port at a time is open, here and below: ibsim allows no more.
    let mut scanner = Scanner::open(options.clone())?;
    let (local, fabric) = (scanner.client().local_port()?, scanner.discover()?);
    drop(scanner);

    let version = env!("CARGO_PKG_VERSION");
    println!("ibfabric {version} on {local}: {fabric}.");
    mads::round_trips(&fabric, &options, local.is_routed())?;
    mads::throughput(&fabric, &options)?;
    let agrees = stock::Comparison::new(&local)?.run(&fabric, &options)?;
    if !local.is_routed() {
        println!("\nPerfMgt was left out: no subnet manager has routed this port.");
    }
    Ok(ExitCode::from(u8::from(!agrees)))
}
