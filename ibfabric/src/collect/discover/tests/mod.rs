mod duplicates;
mod healthy;
mod keys;
mod seeded;
mod sick;

use crate::sim::Simulator;
use crate::testing::{FabricBuilder, scanner};
use crate::{DiscoverOptions, Fabric};

fn discover(fabric: &Fabric, both_ends: bool, stage: impl FnOnce(&mut Simulator)) -> Fabric {
    let mut simulator = Simulator::new(fabric.clone()).unwrap();
    stage(&mut simulator);
    scanner(simulator).discover_with(&DiscoverOptions::default().both_ends(both_ends)).unwrap()
}

fn gaps(fabric: &Fabric) -> Vec<String> {
    fabric.gaps().iter().map(|gap| gap.describe(fabric)).collect()
}

/// A leaf has its hosts from port 1 up, and then the spines. It is seen from `host1`.
fn two_levels(spines: u8, leaves: u8, hosts_per_leaf: u8) -> FabricBuilder {
    let mut builder = FabricBuilder::new();
    let spines: Vec<_> =
        (1..=spines).map(|n| builder.switch(&format!("spine{n}"), leaves)).collect();
    for n in 1..=leaves {
        let leaf = builder.switch(&format!("leaf{n}"), hosts_per_leaf + spines.len() as u8 + 1);
        for port in 1..=hosts_per_leaf {
            builder.host(&format!("host{}", (n - 1) * hosts_per_leaf + port), leaf, port);
        }
        for (port, &spine) in (hosts_per_leaf + 1..).zip(&spines) {
            builder.cable((leaf, port), (spine, n));
        }
    }
    builder
}

/// Switches in a row, seen from the first.
fn chain(switches: u8) -> FabricBuilder {
    let mut builder = FabricBuilder::new();
    let row: Vec<_> = (0..switches).map(|n| builder.switch(&format!("switch{n}"), 2)).collect();
    for pair in row.windows(2) {
        builder.cable((pair[0], 2), (pair[1], 1));
    }
    builder.local_port((row[0], 0));
    builder
}
