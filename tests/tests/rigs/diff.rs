//! `snapshot` and `diff` under ibsim.

use std::fs;

use rigs::{Output, Sim, Topology};
use serde_json::Value;

/// A routed fabric, saved as the snapshot `old.gz` and as the stock tool's `old.topo`.
fn saved(fabric: Topology) -> Sim {
    let sim = Sim::start(fabric);
    sim.route();
    sim.ibfabric("snapshot old.gz").host("host1").run().ok();
    let stock = sim.command("ibnetdiscover").host("host1").run().ok();
    fs::write(sim.dir().join("old.topo"), stock).unwrap();
    sim
}

fn diff(sim: &Sim, args: &str) -> Output {
    sim.ibfabric("diff").args(args).host("host1").run()
}

/// Asserts the one change from either file, before and after the subnet manager has seen it.
fn assert_one_change(commands: &[&str], expected: &str) {
    let sim = saved(Topology::small());
    commands.iter().for_each(|command| _ = sim.console(command));
    let assert_all = || {
        for old in ["old.gz", "old.topo"] {
            assert_eq!(diff(&sim, old).exits(1).stdout, format!("{expected}\n"));
        }
    };
    assert_all();
    sim.route();
    assert_all();
}

#[test]
fn an_unchanged_fabric_gives_no_change_from_any_file_or_node() {
    let mut fabric = Topology::small();
    let [leaf1, leaf2] = ["leaf1", "leaf2"].map(|name| fabric.node(name));
    let (both, router) = (fabric.ca("two ports ", 2), fabric.router("router", 1));
    fabric.cable((both, 1), (leaf1, 7), "1xSDR").cable((both, 2), (leaf2, 7), "4xFDR10");
    fabric.cable((router, 1), (leaf1, 8), "4xQDR");
    let sim = saved(fabric);
    for args in ["old.gz", "old.topo", "old.gz old.topo", "old.topo old.gz"] {
        assert_eq!(diff(&sim, args).ok(), "");
    }
    assert_eq!(sim.ibfabric("diff old.gz").host("host12").run().ok(), "");
    assert_eq!(sim.ibfabric("diff old.gz").host("spine2").run().ok(), "");
}

#[test]
fn an_unplugged_host_is_one_change() {
    assert_one_change(&[r#"Unlink "host6""#], "host6 is missing; it was on leaf2 port 2");
}

#[test]
fn a_swap_is_one_change() {
    assert_one_change(
        &[
            r#"Unlink "host3"[1]"#,
            r#"Unlink "host7"[1]"#,
            r#"Link "host3"[1] "leaf2"[3]"#,
            r#"Link "host7"[1] "leaf1"[3]"#,
        ],
        "the cables of host3 and host7 are swapped: leaf1 port 3 and leaf2 port 3",
    );
}

#[test]
fn a_lost_leaf_is_one_change() {
    assert_one_change(
        &[r#"Unlink "leaf2""#],
        "leaf2 is missing, with 4 nodes: host5, host6, host7 and host8; \
         it was on spine1 port 2 and spine2 port 2",
    );
}

#[test]
fn a_silent_leaf_is_no_change_and_exits_3() {
    let sim = saved(Topology::small());
    sim.console(r#"Error "leaf2" 100"#);
    let output = diff(&sim, "old.topo").exits(3);
    assert!(output.stdout.starts_with("leaf2 could not be seen, with 4 nodes"), "{output}");
    assert_eq!(output.stdout.lines().count(), 1);
}

#[test]
fn errors_that_grew_are_a_change_unless_counters_are_left_out() {
    let sim = saved(Topology::small());
    sim.console(r#"PerformanceSet "leaf2"[3] PortCounters.SymbolErrorCounter=35"#);
    let report: Value = serde_json::from_str(&diff(&sim, "old.gz --json").exits(1).stdout).unwrap();
    let [change] = &report["changes"].as_array().unwrap()[..] else { panic!("{report}") };
    let error = &change["errors"][0];
    assert_eq!([&change["code"], &error["port"]["node"]], ["errors-grew", "leaf2"]);
    assert_eq!(error["growth"], 35);
    assert_eq!(diff(&sim, "old.gz --no-counters").ok(), "");
}
