//! A fabric that is written as ibdiagnet's dump is judged as its snapshot is.

use std::collections::BTreeSet;

use ibfabric::sim::Simulator;
use ibfabric::{CheckOptions, Code, Counter, ErrorCheck, Fabric, Options, Scanner, Thresholds};
use rigs::{KEYS, Sim, Topology, db_csv};

use super::{assert_same_cables, load};
use crate::stock_layouts::oddities;

/// A tree that has worked for a year, with a bad cable of each kind, and names that are hard on CSV.
fn aged(seed: u64) -> Fabric {
    let mut tree = Topology::two_level(2, 4, 10);
    let (leaf, slow) = (tree.node("leaf1"), tree.ca("slow mlx5_0", 1));
    tree.cable((leaf, 14), (slow, 1), "1xHDR");
    let text = tree
        .to_string()
        .replace("4xHDR", "4xNDR")
        .replace("\"spine1\" enhanced", "\"spine1\" base")
        .replace("\"leaf2\"", "\"rack 2, 19\" \"\"\"")
        .replace("\"leaf3\"", "\"Quantum-2 Mellanox Technologies\"")
        .replace("\"leaf4\"", "\"Quantum-2 Mellanox Technologies\"");
    let built = load(&text);
    let [symbols, rising, stuck, flapping, busy] =
        ["host3", "host12", "host25", "host33", "host40"]
            .map(|host| built.find(host).unwrap().port(1).unwrap().peer().unwrap().id());

    let mut simulator = Simulator::new(built).unwrap();
    simulator
        .age(seed)
        .set_counter(symbols, Counter::SymbolErrors, 4_000)
        .grow_counter(rising, Counter::SymbolErrors, 3.0)
        .set_counter(stuck, Counter::SymbolErrors, 70_000)
        .set_counter(flapping, Counter::LinkDowned, 800)
        .set_counter(busy, Counter::XmitData, 1 << 40)
        .grow_counter(busy, Counter::XmitWait, 1e6);
    Scanner::simulate(simulator, Options::default()).unwrap().survey().unwrap()
}

/// All of each finding, but for those of the stages that the dump has nothing for.
fn findings(fabric: &Fabric) -> Vec<String> {
    let options = CheckOptions::default().ignore(Code::Partition).ignore(Code::Ipoib);
    let report = fabric.check(&options);
    assert!(report.is_complete(), "{report}");
    let text = |finding| serde_json::to_string(finding).unwrap();
    // The dump does not say how far apart its two readings are.
    let timeless = |text: String| text.replace("in 1.0 s", "between two readings");
    report.findings().iter().map(text).map(timeless).collect()
}

fn errors(fabric: &Fabric) -> Vec<String> {
    let check = ErrorCheck::new(fabric, fabric.sweeps().last().unwrap(), &Thresholds::default());
    assert!(check.is_complete());
    check.exceeded().iter().map(|excess| format!("{excess:?}")).collect()
}

#[test]
fn an_aged_fabric_has_the_cables_rates_and_findings_of_its_snapshot() {
    for seed in 0..12 {
        let snapshot = load(&aged(seed).to_json().unwrap());
        let dump = load(&db_csv(&snapshot, seed, seed % 3 == 0));
        assert_same_cables(&dump, &snapshot, &format!("seed {seed}"));
        assert_eq!(findings(&dump), findings(&snapshot), "seed {seed}");
        assert_eq!(errors(&dump), errors(&snapshot), "seed {seed}");

        let report = dump.check(&CheckOptions::default());
        let codes = BTreeSet::from_iter(report.findings().iter().map(|it| it.code().to_string()));
        let planted = "congestion counter-impossible counter-saturated errors-old errors-rising \
                       link-degraded";
        assert_eq!(Vec::from_iter(codes).join(" "), planted, "seed {seed}");

        for port in snapshot.ports().filter(|port| port.has_link()) {
            let same = dump.ports().find(|it| it.to_string() == port.to_string()).unwrap();
            let [got, expected] = [(&dump, same), (&snapshot, port)]
                .map(|(it, port)| Vec::from_iter(it.sweeps()[1].get(port).unwrap().counts()));
            assert_eq!(got, expected, "{port}");
        }
        let diff = dump.clone().without_sweeps();
        let diff = diff.diff(&snapshot);
        assert!(diff.is_empty() && diff.unseen().is_empty(), "{diff}");
        assert_eq!(load(&dump.to_json().unwrap()), dump);
    }
}

#[test]
fn every_rate_that_ibsim_has_comes_through() {
    let sim = Sim::start(oddities());
    let _master = sim.opensm().master();
    let snapshot = load(&sim.ibfabric("snapshot --interval 0.01 -").run().ok());
    let dump = load(&db_csv(&snapshot, 1, false));
    assert_same_cables(&dump, &load(&sim.command("ibnetdiscover").run().ok()), "the odd fabric");
    let master = |it: &Fabric| it.managers().unwrap()[0].to_string();
    assert_eq!(master(&dump), master(&snapshot));
}

#[test]
fn no_key_is_stored_or_shown() {
    let text = db_csv(&aged(0), 0, false);
    let assert_has_no_key = |output: String| {
        for key in KEYS {
            assert!(!output.contains(&format!("{key:x}")) && !output.contains(&key.to_string()));
        }
    };
    assert!(KEYS.iter().all(|key| text.contains(&format!("{key:x}"))));
    let fabric = load(&text);
    assert!(fabric.ports().filter_map(|port| port.info()).all(|info| info.m_key() == 0));
    assert_eq!(fabric.managers().unwrap()[0].info.unwrap().key(), 0);
    assert_has_no_key(fabric.to_json().unwrap());

    // Each cell of a row with a key in turn is damaged, is lost, or is the key.
    let mut refused = 0;
    for key in KEYS.map(|key| format!("{key:#018x}")) {
        let row = text.lines().rfind(|line| line.contains(&key)).unwrap();
        for index in 0..row.split(',').count() {
            for wrong in [format!("{key}z,"), String::new(), format!("{key},")] {
                let mut cells = Vec::from_iter(row.split(',').map(|cell| format!("{cell},")));
                cells[index] = wrong;
                let damaged = text.replace(row, cells.concat().trim_end_matches(','));
                if let Err(error) = Fabric::from_bytes(damaged.as_bytes()) {
                    assert_has_no_key(error.to_string());
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 60, "{refused}");
}
