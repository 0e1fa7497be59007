//! Any bytes, as a topology file.

#![no_main]

use ibfabric::sim::Simulator;
use ibfabric::{Fabric, Options, Scanner};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(fabric) = Fabric::from_bytes(bytes) else { return };
    fuzz::exercise(&fabric);

    let Ok(simulator) = Simulator::new(fabric) else { return };
    if let Ok(found) = Scanner::simulate(simulator, Options::default()).unwrap().discover() {
        fuzz::exercise(&found);
    }
});
