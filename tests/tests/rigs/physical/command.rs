//! The command under ibsim: as it is, and with firmware whose replies are laid out by mstflint.

use rigs::{Firmware, Sim, Topology};
use serde_json::{Value, json};

const GET: u8 = 0x01;
const VENDOR_CLASS: u8 = 0x0a;

fn json(output: &str) -> Value {
    serde_json::from_str(output).unwrap()
}

#[test]
fn where_no_device_answers_it_finds_no_fault_asks_only_a_few_and_sends_only_gets() {
    let sim = Sim::start(Topology::two_level(2, 4, 8));
    let _opensm = sim.opensm().master();
    let silent = Firmware::new(&sim);

    silent.ibfabric("check").host("host1").run().ok();
    assert!(silent.take_sent().iter().all(|mad| mad[1] != VENDOR_CLASS));

    let report = json(&silent.ibfabric("check --physical --json").host("host1").run().ok());
    let stages = report["stages"].as_array().unwrap();
    for code in ["modules", "bit-errors", "firmware"] {
        let stage = stages.iter().find(|stage| stage["code"] == code).unwrap();
        assert_eq!(stage["status"], "skipped");
        assert!(stage["reason"].as_str().unwrap().starts_with("unsupported"), "{stage}");
    }
    let sent = silent.take_sent();
    assert!(sent.iter().all(|mad| mad[3] == GET));
    // Three attempts at the local adapter, and at four others. ibsim's switches advertise nothing.
    assert_eq!(sent.iter().filter(|mad| mad[1] == VENDOR_CLASS).count(), 15);

    let output = silent.ibfabric("inventory").host("host1").run().exits(0);
    let remark = "firmware of 32 devices, such as host1: unsupported, or a vendor key is missing";
    assert!(output.stderr.contains(remark), "{output}");
}

#[test]
fn it_reads_a_cable_through_the_switch_s_own_port_numbers() {
    let topology = Topology::small();
    let sim = Sim::start(&topology);
    let _opensm = sim.opensm().master();
    let firmware = Firmware::new(&sim);
    firmware.stage_optical_link(&topology, "host1", "leaf1");

    let report = json(&firmware.ibfabric("inventory host1 --json").host("host2").run().ok());
    let device = &report["devices"][0];
    assert_eq!((&device["firmware"], &device["celsius"]), (&json!("20.39.1002"), &json!(61.375)));

    let cable = &report["cables"][0];
    let in_microwatts = json!({
        "vendor": "Example",
        "part_number": "EX-SR4",
        "serial_number": "EX-leaf1",
        "cable_type": "optical module",
        "form_factor": "QSFP (CMIS)",
        "length_metres": 3.0,
        "celsius": 45.5,
        "celsius_limits": {"low": -10.0, "high": 80.0},
        "rx_dbm": [0.0, -3.01, -20.0, 1.0],
        "rx_limits": {"low": -10.0, "high": 5.0},
        "tx_dbm": [0.0, 0.0, 0.0, 0.0],
        "tx_limits": {"low": -10.0, "high": 5.0},
    });
    assert_eq!(cable["module"], in_microwatts);
    assert_eq!(cable["peer_module"]["rx_dbm"], json!([0.0, -3.0, -2.0, 1.0]));
    assert_eq!(cable["peer_module"]["rx_limits"], in_microwatts["rx_limits"]);

    let link = &report["links"][0];
    let errors = &link["bit_errors"];
    assert_eq!(
        json!([errors["raw_ber"], errors["effective_ber"], errors["symbol_ber"]]),
        json!([3e-7, 2e-13, 0.0])
    );
    assert_eq!((&errors["seconds"], &link["last_down"]["code"]), (&json!(9000.0), &json!(23)));

    let output = firmware.ibfabric("check --physical").host("host2").run().exits(1);
    assert!(output.stdout.contains("lane 3 receives -20 dBm, under its limit of -10"), "{output}");
    assert!(firmware.take_sent().iter().all(|mad| mad[3] == GET));
}
