//! Credit loops are those that `ibdmchk` finds, and what OpenSM routes is not called broken.

use std::path::Path;
use std::time::Duration;

use rigs::{OpenSm, Program, Sim, Topology};
use serde_json::Value;

use super::{FIRST_SWITCH, RING4, RING5, TREE, report};
use crate::diagnosis::faults;

/// On more nodes than this, `ibdmchk` can take minutes.
const LARGE: usize = 1000;

/// Whether `ibdmchk` finds a credit loop in what OpenSM has dumped. It knows nothing of SLs.
fn ibdmchk_finds_a_loop(dumps: &Path) -> bool {
    let files = "-s opensm-subnet.lst -f opensm.fdbs -m opensm.mcfdbs";
    let program = Program::new("ibdmchk").args(files).dir(dumps);
    // It crashes after its verdict.
    let output = program.timeout(Duration::from_secs(900)).run();
    match output.stdout.lines().rfind(|line| line.contains("credit loops")) {
        Some("-E- credit loops in routing") => true,
        Some("-I- no credit loops found") => false,
        _ => panic!("{output}"),
    }
}

/// Our report, in which no route may be broken.
#[track_caller]
fn unbroken(sim: &Sim) -> Value {
    let output = sim.ibfabric("routes --json").run();
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    assert!(report["complete"] == true && report["routes"]["total"] != 0, "{output}");
    assert_eq!(report["routes"]["arrive"], report["routes"]["total"]);
    assert!(!faults(&report).concat().contains("route-broken"), "{output}");
    report
}

/// That report, and whether `ibdmchk` finds a credit loop.
#[track_caller]
fn verdicts(sim: &Sim, opensm: OpenSm, engine: &str) -> (Value, bool) {
    let dumps = opensm.dir().to_owned();
    let _master = opensm.engine(engine).args("-D 0x43").master();
    (unbroken(sim), ibdmchk_finds_a_loop(&dumps))
}

#[test]
fn small_rings_and_a_tree() {
    for (fabric, engine, has_loop) in [
        (RING5, "minhop", true),
        (RING5, "updn", false),
        (RING4, "minhop", false),
        (TREE, "ftree", false),
    ] {
        let sim = Sim::start(fabric);
        let roots = if engine == "updn" { &[FIRST_SWITCH][..] } else { &[] };
        let (ours, stock) = verdicts(&sim, sim.opensm().roots(roots), engine);
        assert_eq!(stock, has_loop, "{engine}");
        assert_eq!(ours["routes"]["credit_loop"], if has_loop { "proved" } else { "none" });
        assert_eq!(faults(&ours).len(), usize::from(has_loop), "{ours}");
    }
}

#[test]
fn the_paths_and_loads_of_a_tree_are_those_that_ibdmchk_counts() {
    let sim = Sim::start(TREE);
    sim.opensm().engine("ftree").once();
    let routes = &report(&sim, 0)["routes"];
    assert_eq!(routes["total"], 56);
    let uplinks = serde_json::json!([{"tier": "leaf", "ports": 8, "fewest": 3, "most": 3}]);
    assert_eq!(routes["uplinks"], uplinks);
}

#[test]
fn engines_that_separate_routes_by_vl_have_no_loop_though_their_tables_suggest_one() {
    for engine in ["lash", "dfsssp"] {
        let sim = Sim::start(RING5);
        let (ours, by_tables_alone) = verdicts(&sim, sim.opensm().args("-Q"), engine);
        assert!(by_tables_alone, "{engine}");
        assert_eq!(ours["routes"]["credit_loop"], "separated");
        assert_eq!(faults(&ours), [""; 0]);
    }
}

#[test]
fn nor_has_a_torus_under_torus_2qos() {
    let mut torus = Topology::default();
    let switches = Vec::from_iter((0..25).map(|n| torus.switch(&format!("s{n}"), 8)));
    for (n, &switch) in switches.iter().enumerate() {
        let host = torus.ca(&format!("h{n}"), 1);
        torus.cable((switch, 1), (switches[(n + 5) % 25], 2), "4xEDR");
        torus.cable((switch, 3), (switches[n / 5 * 5 + (n + 1) % 5], 4), "4xEDR");
        torus.cable((switch, 5), (host, 1), "4xEDR");
    }
    let sim = Sim::start(&torus);
    let [origin, x, y] = [0, 5, 1].map(|n| format!("{:#x}", torus.guid(switches[n])));
    let config = format!("torus 5 5 1\nxp_link {origin} {x}\nyp_link {origin} {y}\n");
    std::fs::write(sim.dir().join("torus.conf"), config).unwrap();

    let _master = sim.opensm().engine("torus-2QoS").args("-Q --torus_config torus.conf").master();
    assert_eq!(report(&sim, 0)["routes"]["credit_loop"], "separated");
}

#[test]
fn hosts_that_partitions_keep_apart_have_no_path_and_so_close_no_loop() {
    let sim = Sim::start(RING5);
    let guid = |host: u64| format!("{:#x}=full", 0x10_0001 + 2 * host);
    let [a, b] = [&[0, 1, 2][..], &[3, 4]].map(|it| Vec::from_iter(it.iter().copied().map(guid)));
    let (a, b) = (a.join(","), b.join(","));
    let partitions = format!("Default=0x7fff: ALL=limited, SELF=full;\nA=1: {a};\nB=2: {b};\n");
    let _master = sim.opensm().engine("minhop").partitions(&partitions).master();

    let routes = &report(&sim, 0)["routes"];
    assert_eq!(routes["credit_loop"], "separated");
    assert!(routes["not_proved"].to_string().contains("no path for 8 routes"), "{routes}");
}

#[test]
fn with_no_sa_to_ask_a_cycle_is_a_warning() {
    let sim = Sim::start(RING5);
    sim.route();
    let output = sim.ibfabric("routes --json").run();
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    assert!(report["complete"] == false && report["routes"]["credit_loop"] == "suspected");
    assert_eq!(report["findings"][0]["severity"], "warning");
}

#[test]
fn what_updn_and_ftree_leave_out_between_switches_is_no_fault() {
    let fabric = Topology::three_level(4, 4);
    let cores = ["core1", "core2", "core3", "core4"].map(|name| fabric.guid(fabric.node(name)));
    for engine in ["updn", "ftree"] {
        let sim = Sim::start(&fabric);
        let (ours, stock) = verdicts(&sim, sim.opensm().roots(&cores), engine);
        assert!(!stock && ours["routes"]["credit_loop"] == "none");
        // Under updn, the leaves of a pod all send a LID to the same spine, and so crowd its links.
        let crowded = "route-imbalance: 8 switches send far too many destinations over some links";
        assert_eq!(faults(&ours).concat(), if engine == "updn" { crowded } else { "" });
        assert!(sim.ibfabric("routes").run().stdout.contains("are left out"), "{engine}");
    }
}

#[test]
fn a_cable_that_is_pulled_breaks_the_routes_that_went_through_it_until_the_next_sweep() {
    let sim = Sim::start(TREE);
    sim.opensm().engine("ftree").once();
    let through = sim.ibfabric("routes --through l3 6 --json").run().ok();
    let through: Value = serde_json::from_str(&through).unwrap();
    let routes = [0, 1].map(|flow| through["flows"][flow]["routes"].as_u64().unwrap());
    assert_eq!(routes, [6, 6]);

    sim.console(r#"Unlink "l3"[6]"#);
    let broken = report(&sim, 1);
    assert_eq!(broken["routes"]["broken"], 12);
    let faults = faults(&broken);
    assert!(faults.len() == 2 && faults.iter().all(|it| it.ends_with("is Down")), "{faults:?}");

    sim.route();
    assert_eq!(report(&sim, 0)["routes"]["broken"], 0);
}

/// Under minhop, which is OpenSM's default, on each file that has or has not many nodes.
fn compare_on_topology_files(large: bool) -> usize {
    let scratch = tempfile::tempdir().unwrap();
    let mut files = crate::stock_layouts::files(scratch.path());
    files.retain(|file| (ibfabric::Fabric::load(file).unwrap().nodes().len() > LARGE) == large);
    for file in &files {
        let sim = Sim::load(file);
        let master = sim.opensm().master();
        let whole = unbroken(&sim);
        let tables = [sim.command("dump_fts -n"), sim.ibfabric("routes --dump -n")];
        let [stock, ours] = tables.map(|program| program.run().ok());
        assert!(stock == ours, "the tables of {} differ", file.display());
        drop(master);

        // ibdmchk would take the SHARP aggregation nodes within switches for hosts.
        let fabric = ibfabric::Fabric::load(file).unwrap();
        for node in fabric.nodes().filter(|node| node.name().contains("Aggregation Node")) {
            sim.console(&format!(r#"Unlink "H-{:016x}""#, node.guid().0));
        }
        let (ours, stock) = verdicts(&sim, sim.opensm(), "minhop");
        println!("{}: {}", file.display(), ours["routes"]["credit_loop"]);
        for report in [whole, ours] {
            assert_eq!(report["routes"]["credit_loop"], if stock { "proved" } else { "none" });
        }
    }
    files.len()
}

#[test]
fn small_topology_files() {
    assert!(compare_on_topology_files(false) > 0);
}

#[test]
#[ignore = "it needs IBFABRIC_FABRICS, and ibdmchk takes minutes"]
fn large_topology_files() {
    assert!(compare_on_topology_files(true) > 0, "IBFABRIC_FABRICS has no large fabric");
}
