//! Any bytes, as a snapshot.

#![no_main]

use ibfabric::sim::Simulator;
use ibfabric::{Fabric, Options, Scanner, SurveyOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(fabric) = Fabric::from_bytes(bytes) else { return };
    fuzz::exercise(&fabric);

    let Ok(simulator) = Simulator::new(fabric) else { return };
    let _ = Scanner::simulate(simulator, Options::default())
        .unwrap()
        .survey_with(&SurveyOptions::default().routes(true));
});
