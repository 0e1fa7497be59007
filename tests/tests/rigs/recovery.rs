//! Discovery under ibsim's losses and duplicates.

use rigs::{Sim, Topology};

use crate::diagnosis::{check, faults};

#[test]
fn a_far_leaf_that_drops_30_percent_is_found_whole_in_20_runs_of_20() {
    let sim = Sim::start(Topology::two_level(2, 3, 18));
    let whole = sim.ibfabric("links").host("host1").run().ok();
    sim.console(r#"Error "leaf3" 30"#);
    for _ in 0..20 {
        assert_eq!(sim.ibfabric("links").host("host1").run().ok(), whole);
    }
    let stock = sim.command("iblinkinfo").host("host1").run();
    assert!(stock.stdout.lines().count() < whole.lines().count(), "the rig loses too little");
}

#[test]
fn check_names_that_leaf_and_nothing_else_in_20_runs_of_20() {
    let sim = Sim::start(Topology::two_level(2, 3, 18));
    let _master = sim.opensm().master();
    sim.console(r#"Error "leaf3" 30"#);
    for _ in 0..20 {
        let expected = "lossy-path: leaf3 loses requests, whichever of its cables they take";
        assert_eq!(faults(&check(&sim, "", 1)), [expected]);
    }
}

#[test]
fn a_dead_uplink_is_a_gap_and_hides_no_node() {
    let sim = Sim::start(Topology::small());
    let whole = sim.ibfabric("nodes").host("host1").run().ok();
    sim.console(r#"Error "leaf1"[5] 100"#);
    let output = sim.ibfabric("nodes").host("host1").run().exits(3);
    assert_eq!(output.stdout, whole);
    assert!(output.stderr.contains("cannot see behind leaf1 port 5"), "{output}");
}

#[test]
fn two_leaves_with_one_guid_both_keep_their_hosts() {
    let fabric = Topology::small();
    let sim = Sim::start(&fabric);
    let guid = fabric.guid(fabric.node("leaf2"));
    sim.console(&format!(r#"Guid "leaf3" {guid:#x}"#));
    let output = sim.ibfabric("nodes").host("host1").run().exits(0);
    assert_eq!(output.stdout.lines().count(), 17, "{output}");
    assert!(output.stderr.contains(&format!("2 nodes have the GUID {guid:#018x}")), "{output}");
}

#[test]
fn ctrl_c_in_mid_discovery_exits_130_and_prints_no_half_fabric() {
    let sim = Sim::start(Topology::three_level(24, 24));
    let mut discovery = sim.ibfabric("discover --debug --debug").spawn();
    discovery.wait_for("it has begun", |output| output.stderr.contains("PortInfo"));
    discovery.signal("INT");
    assert_eq!(discovery.wait().exits(130).stdout, "");
}
