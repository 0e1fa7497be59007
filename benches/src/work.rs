//! The library's main jobs, on a simulated fat tree.

use std::hint::black_box;

use ibfabric::sim::Simulator;
use ibfabric::{CheckOptions, Fabric, Options, Scanner};
use rigs::Topology;

/// A fabric, in each form that a job starts from.
#[derive(Debug)]
pub struct Subject {
    scanner: Scanner,
    /// With all that a snapshot holds.
    surveyed: Fabric,
    /// Discovered again after that.
    discovered: Fabric,
    /// The same, with a sweep of the counters.
    swept: Fabric,
    topology: String,
    snapshot: String,
}

impl Subject {
    /// A full fat tree of three levels: radix³/4 hosts, and 5 radix²/4 switches.
    pub fn fat_tree(radix: u8) -> Self {
        let topology = Topology::three_level(radix, radix).to_string();
        let simulator = Simulator::new(Fabric::from_bytes(topology.as_bytes()).unwrap()).unwrap();
        let mut scanner = Scanner::simulate(simulator, Options::default()).unwrap();
        let surveyed = scanner.survey().unwrap();
        let discovered = scanner.discover().unwrap();
        let swept = discovered.clone().with_sweep(scanner.counters(&discovered).unwrap());
        assert!(surveyed.is_survey_complete());
        let snapshot = surveyed.to_json().unwrap();
        Self { scanner, surveyed, discovered, swept, topology, snapshot }
    }

    /// How many nodes it has.
    pub fn nodes(&self) -> usize {
        self.discovered.nodes().len()
    }
}

fn consume<T>(result: ibfabric::Result<T>) {
    black_box(result.unwrap());
}

type Job = fn(&mut Subject);

/// Each job, by name. Those that send MADs include the simulator's work of answering.
pub const WORK: &[(&str, Job)] = &[
    ("discover", |it| consume(it.scanner.discover())),
    ("sweep counters", |it| consume(it.scanner.counters(&it.discovered))),
    ("check", |it| drop(black_box(it.surveyed.check(&CheckOptions::default())))),
    ("diff", |it| drop(black_box(it.discovered.diff(&it.surveyed)))),
    ("diff with counters", |it| drop(black_box(it.swept.diff(&it.surveyed)))),
    ("write a snapshot", |it| consume(it.surveyed.to_json())),
    ("read a snapshot", |it| consume(Fabric::from_bytes(it.snapshot.as_bytes()))),
    ("read a topology file", |it| consume(Fabric::from_bytes(it.topology.as_bytes()))),
];
