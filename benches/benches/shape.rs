//! The shape of 40,960 adapters beside their simulated discovery, in alternating rounds.

use std::hint::black_box;
use std::time::Instant;

use benches::median;
use ibfabric::sim::Simulator;
use ibfabric::{Fabric, NameMap, Options, Scanner};
use rigs::Topology;

const ROUNDS: usize = 9;

fn main() {
    // `cargo test` only tries it.
    let is_real = std::env::args().any(|arg| arg == "--bench");
    let topology =
        if is_real { Topology::three_level(64, 40) } else { Topology::three_level(16, 2) };
    let fabric = Fabric::from_bytes(topology.to_string().as_bytes()).unwrap();

    println!("| Hosts | Rails | Discovery | Shape | Shape / discovery |");
    println!("|---|---|---|---|---|");
    for names in [NameMap::default(), names_in_rails(&fabric, 8)] {
        let simulator = Simulator::new(fabric.clone()).unwrap();
        let mut scanner =
            Scanner::simulate(simulator, Options::default()).unwrap().with_names(names);
        let (mut discovery, mut shape, mut ratios) = (vec![], vec![], vec![]);
        let mut sizes = (0, 0);
        for round in 0..ROUNDS {
            let start = Instant::now();
            let found = scanner.discover().unwrap();
            discovery.push(start.elapsed().as_secs_f64());

            let start = Instant::now();
            let inferred = black_box(found.shape());
            shape.push(start.elapsed().as_secs_f64());
            ratios.push(shape[round] / discovery[round]);
            assert_eq!(inferred.tiers().len(), 3);
            sizes = (inferred.hosts().len(), inferred.rails());
        }
        let ((hosts, rails), [discovery, shape, ratio]) =
            (sizes, [discovery, shape, ratios].map(median));
        println!("| {hosts} | {rails} | {discovery:.3} s | {shape:.3} s | {ratio:.2} |");
    }
}

/// Names that make one host of the adapters on the same port of so many leaves in a row.
fn names_in_rails(fabric: &Fabric, rails: usize) -> NameMap {
    let mut names = Vec::new();
    let leaves = fabric.switches().filter(|switch| switch.name().starts_with("leaf"));
    for (index, leaf) in leaves.enumerate() {
        for port in leaf.ports() {
            if let Some(peer) = port.peer().filter(|peer| !peer.node().is_switch()) {
                let name = format!("gpu{}-{} mlx5_{}", index / rails, port.number(), index % rails);
                names.push((peer.node().guid(), name));
            }
        }
    }
    NameMap::from_iter(names)
}
