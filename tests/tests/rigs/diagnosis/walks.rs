//! The commands that need no discovery, on a fat tree of three levels that OpenSM has routed.

use std::time::Duration;

use rigs::{Firmware, Sim, Topology};
use serde_json::Value;

use crate::stock_layouts::{files, first_id};

const PERF_CLASS: u8 = 0x04;
const PORT_COUNTERS: [u8; 2] = [0x00, 0x12];

/// Each pod has 16 hosts, so `host1`, `host20` and `host64` are five switches from each other.
fn topology() -> Topology {
    Topology::three_level(8, 4)
}

/// The JSON of a command on `host1`, without what differs from run to run, and the MADs that it sent.
fn run(firmware: &Firmware<'_>, args: &str) -> (Value, Vec<[u8; 256]>) {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                // Under ibsim, each MAD counts as traffic.
                let is_traffic = |key: &str| key.ends_with("Data") || key.ends_with("Pkts");
                fields.retain(|key, _| key != "time" && key != "activity" && !is_traffic(key));
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let output = firmware.ibfabric(&format!("{args} --json")).host("host1").run().ok();
    let mut report = serde_json::from_str(&output).unwrap();
    strip(&mut report);
    (report, firmware.take_sent())
}

#[test]
fn one_port_one_route_and_the_master_take_few_mads_and_say_what_a_discovery_would() {
    let topology = topology();
    let sim = Sim::start(&topology);
    let _opensm = sim.opensm().host("host64").master();
    sim.console(r#"PerformanceSet "leaf16"[4] PortCounters.SymbolErrorCounter=3"#);
    let firmware = Firmware::new(&sim);
    let assert_same = |short: &str, long: &str, most: usize| {
        let ((found, sent), (expected, all)) = (run(&firmware, short), run(&firmware, long));
        assert_eq!(found, expected, "{short}");
        assert!(sent.len() <= most && all.len() > 700, "{short}: {}", sent.len());
    };

    // A LID, a node's GUID, a port's GUID and a description. OpenSM's SA resolves the last three.
    let addresses = |name: &str, port: u8| {
        let node = topology.node(name);
        let (lid, guid) = (topology.lid(node, port), topology.guid(node));
        [
            lid.to_string(),
            format!("{guid:#x}"),
            format!("{:#x}", guid + u64::from(port)),
            name.into(),
        ]
    };
    for (node, port) in [(addresses("host64", 1), 1), (addresses("leaf16", 0), 4)] {
        for node in node {
            let args = format!("counters {node} {port}");
            assert_same(&args, &format!("{args} --discover"), 40);
        }
    }
    for (from, to) in addresses("host20", 1).iter().zip(addresses("host64", 1)) {
        let args = format!("trace {from} {to}");
        assert_same(&args, &format!("{args} --discover"), 130);
    }
    assert_same("sm --master", "sm", 20);
}

#[test]
fn without_a_subnet_administrator_a_lid_is_still_walked_to_and_a_name_is_discovered() {
    let topology = topology();
    let sim = Sim::start(&topology);
    sim.route();
    let firmware = Firmware::new(&sim);
    let lid = topology.lid(topology.node("host64"), 1);
    let (by_lid, few) = run(&firmware, &format!("counters {lid} 1"));
    let (by_name, many) = run(&firmware, "counters host64 1");
    assert_eq!(by_lid, by_name);
    sim.ibfabric("sm --master").host("host1").run().exits(1);
    assert!(few.len() <= 40 && many.len() > 700, "{} and {}", few.len(), many.len());
}

#[test]
fn a_check_reads_each_port_once_a_sweep_and_a_job_s_check_only_its_own() {
    let sim = Sim::start(topology());
    let _opensm = sim.opensm().master();
    let firmware = Firmware::new(&sim);
    let counter_reads = |args: &str| {
        let (_, sent) = run(&firmware, &format!("check --interval 0.01 {args}"));
        let perf = sent.iter().filter(|mad| mad[1] == PERF_CLASS && mad[16..18] != [0, 1]);
        let attributes: Vec<_> = perf.map(|mad| [mad[16], mad[17]]).collect();
        assert!(attributes.iter().all(|&attribute| attribute == PORT_COUNTERS));
        attributes.len()
    };
    // Both ends of 192 cables twice, and the 4 free ports of each of 16 core switches once.
    assert_eq!(counter_reads(""), 2 * 2 * 192 + 4 * 16);
    // The cables of two hosts, and the four uplinks of each of their leaves.
    assert_eq!(counter_reads("-w host[1,5]"), 2 * 2 * (2 + 2 * 4));
}

/// On Selene, a discovery takes 51,684 MADs, and this share of that is 165,000.
#[test]
fn on_topology_files_a_check_takes_at_most_3_19_times_the_mads_of_a_discovery() {
    let scratch = tempfile::tempdir().unwrap();
    for file in files(scratch.path()) {
        let sim = Sim::load(&file);
        // The master is on a switch, which under ibsim gives port 0 as the one that it was reached at.
        let _opensm = sim.opensm().args("--sweep 0").timeout(Duration::from_secs(900)).master();
        let firmware = Firmware::new(&sim);
        let text = std::fs::read_to_string(&file).unwrap();
        let mads = |args: &str| {
            let output = firmware.ibfabric(args).host(first_id(&text, "Ca")).run();
            assert!(matches!(output.status, Some(0 | 1)), "{output}");
            firmware.take_sent().len() as f64
        };
        let [discovery, check, master] =
            ["nodes", "check --interval 0.01", "sm --master"].map(mads);
        let name = file.display();
        assert!(check <= 3.19 * discovery, "{name}: {check} against {discovery}");
        assert!(master <= 20.0, "{name}: {master}");
    }
}
