//! The tables, and the lanes, are read and printed as the stock tools do.

use rigs::{Sim, Topology};
use serde_json::Value;

use super::{RING5, TREE};

#[track_caller]
fn assert_same(sim: &Sim, stock: &str, ours: &str) {
    let [stock, ours] = [sim.command(stock), sim.ibfabric(ours)].map(|it| it.run().ok());
    assert!(stock.contains("valid lids dumped"), "{stock}");
    stock.lines().zip(ours.lines()).for_each(|(stock, ours)| assert_eq!(stock, ours));
    assert_eq!(stock.len(), ours.len());
}

#[test]
fn they_are_printed_byte_for_byte() {
    // The last has more LIDs than a block holds, and a router.
    let mut large = Topology::two_level(4, 2, 20);
    let (router, spine) = (large.router("gateway", 1), large.node("spine1"));
    large.cable((router, 1), (spine, 3), "4xEDR");
    for (fabric, flags) in [
        (RING5.to_string(), ""),
        (TREE.to_string(), "-R ftree"),
        (TREE.to_string(), "--lmc 2"),
        (large.to_string(), ""),
    ] {
        let sim = Sim::start(fabric);
        sim.opensm().args(flags).once();
        let nodes = sim.command("ibswitches").run().ok();
        let lids = nodes.lines().map(|line| line.split(" lid ").nth(1).unwrap().split(' ').next());
        for flag in ["", "-n"] {
            assert_same(&sim, &format!("dump_fts {flag}"), &format!("routes --dump {flag}"));
            for lid in lids.clone().flatten() {
                assert_same(
                    &sim,
                    &format!("ibroute {flag} {lid}"),
                    &format!("routes {flag} {lid}"),
                );
            }
        }
    }
}

#[test]
fn a_snapshot_prints_the_same_and_traces_as_ibtracert_does() {
    let sim = Sim::start(Topology::three_level(4, 4));
    sim.route();
    sim.ibfabric("snapshot --routes --interval 0.01 saved.json").run();
    assert_same(&sim, "dump_fts", "routes --dump --load saved.json");

    let fabric = ibfabric::Fabric::load(sim.dir().join("saved.json")).unwrap();
    let hosts = fabric.nodes().filter(|node| !node.is_switch());
    let lids: Vec<_> = hosts.map(|host| host.lid().unwrap().to_string()).collect();
    for to in &lids[1..] {
        let stock = sim.command(&format!("ibtracert {} {to}", lids[0])).run().ok();
        let exits = stock.lines().filter_map(|line| line.strip_prefix('[')?.split(']').next());
        let trace = fabric.trace(&lids[0], to).unwrap();
        let ours = Vec::from_iter(trace.hops().iter().map(|hop| hop.from.number().to_string()));
        assert_eq!(ours, Vec::from_iter(exits), "{stock}");
    }
}

#[test]
fn a_switch_that_refuses_its_table_is_a_gap() {
    let sim = Sim::start(TREE);
    sim.route();
    sim.console(r#"Error "p1" 100 25"#);
    let output = sim.ibfabric("routes --dump -n").run().exits(3);
    assert_eq!(output.stdout.matches("valid lids dumped").count(), 5, "{output}");
    assert!(
        output.stderr.contains("in the table of p1, LIDs 0 to 14 could not be read"),
        "{output}"
    );

    let report = super::report(&sim, 3);
    assert_eq!(report["findings"], serde_json::json!([]));
    assert!(report["routes"]["unknown"].as_u64().unwrap() > 0, "{report}");
}

#[test]
fn sls_and_lanes_are_those_that_saquery_and_smpquery_print() {
    let sim = Sim::start(RING5);
    let _master = sim.opensm().args("-R lash -Q").master();
    sim.ibfabric("snapshot --routes --interval 0.01 saved.json").run();
    let path = sim.dir().join("saved.json");
    let saved: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let fabric = ibfabric::Fabric::load(path).unwrap();
    let lid =
        |record: &Value| fabric.find(record["node"].as_str().unwrap()).unwrap().lid().unwrap();

    let mut sls = Vec::new();
    for route in saved["path_sls"].as_array().unwrap() {
        let query = format!("saquery -p --src-to-dst {}:{}", lid(route), route["lid"]);
        let stock = sim.command(&query).run().ok();
        let line = stock.lines().find(|line| line.trim().starts_with("sl.")).unwrap();
        assert_eq!(
            line.rsplit('.').next().unwrap(),
            format!("{:#x}", route["sl"].as_u64().unwrap())
        );
        sls.push(route["sl"].clone());
    }
    assert!(sls.len() == 10 && sls.iter().any(|sl| *sl != sls[0]), "{sls:?}");

    let turns = saved["sl_to_vl"].as_array().unwrap();
    assert!(turns.len() >= 10);
    for turn in turns {
        let (entry, exit) = (turn["in_port"].as_u64().unwrap(), turn["out_port"].as_u64().unwrap());
        let stock = sim.command(&format!("smpquery sl2vl {} {exit}", lid(turn))).run().ok();
        let start = format!("ports: in {entry:2}, out {exit:2}: ");
        let lanes = stock.lines().find_map(|line| line.strip_prefix(&start)).unwrap();
        let lanes = lanes.split('|').filter_map(|lane| lane.trim().parse::<u8>().ok());
        assert_eq!(turn["table"], String::from_iter(lanes.map(|lane| format!("{lane:x}"))));
    }
}
