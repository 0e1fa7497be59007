//! The limit on size against the largest subnet.

use crate::format::MAX_FILE_SIZE;
use crate::format::snapshot::packed_sweeps;
use crate::format::snapshot::packing::Packer;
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

/// A survey of a slice, and how many slices a full subnet has.
fn busy_slice() -> (Fabric, usize) {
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
    (fabric, slices)
}

#[test]
fn two_sweeps_of_a_full_and_busy_subnet_fit_in_a_file() {
    let (fabric, slices) = busy_slice();
    let size = (fabric.to_json().unwrap().len() * slices) as u64;
    assert!(size < MAX_FILE_SIZE, "{} MiB", size >> 20);
}

#[test]
fn once_they_are_packed_so_do_tables_without_any_pattern() {
    let (fabric, slices) = busy_slice();
    let readings: usize = fabric.sweeps().iter().map(|sweep| sweep.records().count()).sum();
    assert!(readings * slices > packed_sweeps::MOST_SPELT_OUT);
    let sweeps = serde_json::to_string(&packed_sweeps::Section(fabric.sweeps())).unwrap();

    let mut random = fastrand::Rng::with_seed(1);
    let entries = Vec::from_iter((0..=Lid::MAX_UNICAST.0).map(|_| random.u8(1..=64)));
    let tables = Packer::default().pack(&entries).unwrap().len() * fabric.switches().count();

    let rest = fabric.without_sweeps().to_json().unwrap();
    let size = ((rest.len() + sweeps.len() + tables) * slices) as u64;
    assert!(size < MAX_FILE_SIZE, "{} MiB", size >> 20);
}
