//! The limit on size against the largest subnet.

use crate::format::MAX_FILE_SIZE;
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, scanner};
use crate::{Counter, Fabric, Lid};

/// The share of a fat tree of three levels that 64 hosts take: five full switches of 64 ports.
fn slice() -> Fabric {
    let mut builder = FabricBuilder::new();
    let core = builder.switch("MF0;core-0001:MQM9700/U1", 64);
    for half in [0, 32] {
        let [leaf, spine] = ["leaf", "spine"]
            .map(|role| builder.switch(&format!("MF0;{role}-{half:04}:MQM9700/U1"), 64));
        for port in 1..=32 {
            builder.host(&format!("compute-{:05} mlx5_0", half + port), leaf, port);
            builder.cable((leaf, 32 + port), (spine, port));
            builder.cable((spine, 32 + port), (core, half + port));
        }
    }
    builder.topology()
}

#[test]
fn two_sweeps_of_a_full_and_busy_subnet_fit_in_a_file() {
    let truth = slice();
    let mut simulator = Simulator::new(truth.clone()).unwrap();
    for port in truth.ports() {
        for &counter in Counter::ALL.iter().filter(|it| it.is_traffic()) {
            simulator.set_counter(port.id(), counter, 10u64.pow(16));
        }
    }
    let fabric = scanner(simulator).survey().unwrap();
    assert!(fabric.sweeps().len() == 2 && fabric.sweeps().iter().all(|sweep| sweep.is_complete()));

    let slices = usize::from(Lid::MAX_UNICAST.0).div_ceil(fabric.nodes().len());
    let size = (fabric.to_json().unwrap().len() * slices) as u64;
    assert!(size < MAX_FILE_SIZE, "{} MiB", size >> 20);
}
