//! No false alarms.

use super::*;

#[test]
fn a_routed_fabric_passes_each_stage_from_a_host_and_from_a_switch_and_keeps_no_marks() {
    let sim = Sim::start(Topology::small());
    let _master = sim.opensm().args("--lmc 2 --reassign_lids").master();
    for node in ["host1", "spine1", "leaf3"] {
        let output = sim.ibfabric("check --interval 0.01 -c 3 --json").host(node).run().ok();
        let report: Value = serde_json::from_str(&output).unwrap();
        assert!(report["stages"].as_array().unwrap().iter().all(|it| it["status"] == "ran"));
        let codes = Vec::from_iter(findings(&report).map(|finding| text(&finding["code"])));
        // ibsim's ports all claim to support 12 lanes.
        assert_eq!(codes, ["link-degraded", "partition", "ipoib"], "{report:#}");
    }
    why(&sim, "host5 host9", 0);
    sim.command("ibqueryerrors").host("host1").run().exits(0);
}

#[test]
fn aggregation_nodes_are_no_hosts() {
    let mut fabric = Topology::small();
    for (leaf, rate) in [("leaf1", "1xSDR"), ("leaf2", "1xSDR")] {
        let (leaf, node) =
            (fabric.node(leaf), fabric.ca("Mellanox Technologies Aggregation Node", 1));
        fabric.device_id(node, 0xcf09).cable((leaf, 8), (node, 1), rate);
    }
    let sim = Sim::start(fabric);
    let hosts: Vec<_> = (1..=12).map(|n| port_guid(&format!("host{n}")) + "=full").collect();
    let partitions = format!("Default=0x7fff,ipoib: ALL, SELF=full, {};", hosts.join(", "));
    let _master = sim.opensm().partitions(&partitions).master();
    let report = check(&sim, "", 0);
    assert_says(report, &["has every host port as a full member, 12 in all"]);
}

#[test]
fn topology_files_give_no_error_and_no_warning_but_of_their_cabling() {
    let scratch = tempfile::tempdir().unwrap();
    for file in crate::stock_layouts::files(scratch.path()) {
        let sim = Sim::load(&file);
        let _master = sim.opensm().master();
        // Real fabrics do lack cables.
        let cabling = "uneven-uplinks,wrong-rail,missing-adapter,missing-switch,stray-cable";
        let output = sim.ibfabric(&format!("check --interval 0.01 --ignore {cabling}")).run();
        assert_eq!(output.status, Some(0), "{}: {output}", file.display());
    }
}
