//! The comparison with the stock tools, on a fabric too small to time.

use rigs::{Program, Topology};

#[test]
fn it_runs_each_race_and_counts_the_mads_of_both_sides() {
    rigs::ibfabric();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("small.topo");
    std::fs::write(&file, Topology::small().to_string()).unwrap();
    let table = Program::new(env!("CARGO_BIN_EXE_compare")).arg(file).run().ok();

    let rows = table.lines().take_while(|row| !row.is_empty());
    let rows = rows.map(|row| row.split('|').map(str::trim).collect::<Vec<_>>());
    let mads: Vec<[u32; 2]> = rows
        .filter(|row| row[2] == "Their MADs")
        .map(|row| [row[3], row[4]].map(|count| count.parse().unwrap()))
        .collect();
    let [[stock, ours], _, [clean, with_counters], [_, with_tables], [aged, _]] = mads[..] else {
        panic!("{table}")
    };
    // 49 for the switches and their ports, 36 for the hosts, 8 between switches, and 3 to start.
    assert_eq!(stock, 96, "{table}");
    // We have 10 between switches and 2 to start. As the replies fall, the second spine may be
    // confirmed over two more cables, and those may be probed from both ends.
    let discovery = 97..=101;
    assert!(discovery.contains(&ours), "{table}");
    // One request for each of 17 agents, and one for each end of 18 cables.
    assert!(with_counters >= discovery.start() + 17 + 36, "{table}");
    // The stock tool reads the ports of a switch one by one only if their sum shows an error.
    assert!(aged > clean, "{table}");
    // One block for each of five switches.
    assert!(discovery.contains(&(with_tables - 5)), "{table}");
    assert_eq!(table.lines().filter(|row| row.ends_with(" MB |")).count(), 1, "{table}");
    assert!(table.lines().last().unwrap().starts_with("| small | 36 | "), "{table}");
    let judging = table.split("\n\n").find(|part| part.contains("| Judging / reading |"));
    assert!(judging.unwrap().lines().last().unwrap().contains(" MB | "), "{table}");
    assert_eq!(table.lines().filter(|row| row.starts_with("| small | `counters ")).count(), 3);
    assert!(table.contains("`diff` of two snapshots"), "{table}");
}
