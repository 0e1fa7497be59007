//! Any bytes, as a cabling plan for the demo, and as a list of hosts.

#![no_main]

use std::sync::LazyLock;

use ibfabric::sim::Simulator;
use ibfabric::{Fabric, HostList, Options, Plan, Scanner, SlurmOptions};

static DEMO: LazyLock<Fabric> = LazyLock::new(|| {
    Scanner::simulate(Simulator::demo(), Options::default()).unwrap().discover().unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Plan::from_bytes(bytes, "plan").and_then(|plan| DEMO.cabling(&plan)) {
        Ok(cabling) => {
            assert!(cabling.matched() <= cabling.planned());
            fuzz::assert_is_text(&cabling.to_string());
        }
        Err(error) => fuzz::assert_is_text(&error.to_string()),
    }
    if let Ok(hosts) = String::from_utf8_lossy(bytes).parse::<HostList>()
        && let Ok(topology) = DEMO.slurm(&SlurmOptions::default().hosts(hosts))
    {
        fuzz::assert_is_text(&topology.to_string());
    }
});
