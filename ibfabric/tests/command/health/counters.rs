//! Errors, flaps and the driver's counters, from one run to the next.

use std::fs;

use serde_json::Value;

use super::{ALL_WELL, Device, Host};

const STATE: &str = "--ports 8 --rate 400 --state state";

fn edit_state(host: &Host, edit: impl FnOnce(&mut Value)) {
    let path = host.0.path().join("state");
    let mut state = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut state);
    fs::write(path, state.to_string()).unwrap();
}

/// The findings once a counter of `rail3` has gone from one value to another, in so many hours.
fn after(file: &str, [before, now]: [u64; 2], hours: u64) -> Vec<String> {
    let host = Host::gpu();
    host.device("rail3").count(file, before);
    assert_eq!(host.verdict(STATE), ALL_WELL);
    edit_state(&host, |state| {
        state["unix_millis"] = (state["unix_millis"].as_u64().unwrap() - hours * 3_600_000).into();
    });
    host.device("rail3").count(file, now);
    let findings = host.findings(STATE);
    assert_eq!(host.verdict(STATE), ALL_WELL, "the next run starts from there");
    findings.iter().map(|it| it.strip_suffix(" on rail3 port 1").unwrap().into()).collect()
}

#[test]
fn a_flap_is_a_fault_and_so_are_errors_that_come_fast() {
    assert_eq!(after("counters/link_downed", [3, 4], 100), ["error link-flap: link flapped"]);
    let errors = ["error errors-rising: link errors"];
    assert_eq!(after("counters/symbol_error", [14, 16], 0), errors);
    assert_eq!(after("counters/symbol_error", [14, 9000], 24), errors);
    assert_eq!(after("counters/local_link_integrity_errors", [14, 15], 24), errors);
    assert_eq!(after("hw_counters/rx_icrc_encapsulated", [0, 500], 1), errors);
    let few = ["info errors-rising: a few link errors"];
    assert_eq!(after("counters/symbol_error", [14, 200], 24), few);
    for file in ["counters/symbol_error", "counters/link_error_recovery"] {
        assert_eq!(after(file, [14, 15], 0), few);
    }
}

#[test]
fn old_counts_are_no_fault_nor_is_their_clearing() {
    for values in [[200, 200], [255, 255], [255, 0]] {
        assert_eq!(after("counters/link_downed", values, 1), [""; 0]);
    }
    assert_eq!(after("counters/link_downed", [200, 1], 1), ["error link-flap: link flapped"]);

    let host = Host::gpu();
    host.device("rail3").count("counters/link_downed", 255);
    let report = host.json("--interval 0.001");
    assert!(
        report["not_checked"]["saturated"]
            .as_str()
            .unwrap()
            .ends_with("link_downed of rail3 port 1")
    );
    assert_eq!(
        report["ports"][4]["rises"],
        serde_json::json!({"out_of_buffer": 0, "symbol_error": 0})
    );
}

#[test]
fn the_drivers_counters_say_why_traffic_is_dropped_or_slowed() {
    for (name, finding) in [
        ("out_of_buffer", "info out-of-buffer"),
        ("rnr_nak_retry_err", "info peer-not-ready"),
        ("local_ack_timeout_err", "info retransmissions"),
        ("roce_adp_retrans", "info retransmissions"),
        ("packet_seq_err", "info sequence-errors"),
        ("np_cnp_sent", "info congestion"),
        ("rp_cnp_ignored", "info congestion-ignored"),
        ("req_transport_retries_exceeded", "warning retries-exceeded"),
    ] {
        let found = after(&format!("hw_counters/{name}"), [u32::MAX.into(), 7], 1);
        assert_eq!(found[0].split(':').next(), Some(finding));
    }
    assert_eq!(after("hw_counters/rx_write_requests", [0, 9], 1), [""; 0]);
    assert_eq!(after("hw_counters/lifespan", [0, 9], 1), [""; 0]);

    let host = Host::gpu();
    host.run(STATE);
    host.device("rail3").count("hw_counters/out_of_buffer", 40);
    let (status, text, _) = host.run(STATE);
    for part in ["had posted no buffer", "rail3 port 1: out_of_buffer +40 in", "Next: Give the"] {
        assert!(status == 0 && text.contains(part), "{text}");
    }
}

#[test]
fn a_roce_ports_flaps_are_counted_by_its_interface() {
    let host = Host::empty();
    host.add("roce", "10:00.0").ethernet().set("ports/1/gid_attrs/ndevs/0", "eth2");
    assert!(host.json("--interval 0.001")["not_checked"]["flaps"].is_string());
    let interface = Device(host.0.path().join("class/net/eth2"));
    interface.set("carrier_down_count", "1");
    assert!(host.verdict("--state state").starts_with("0 OK"));
    interface.set("carrier_down_count", "2");
    assert_eq!(host.verdict("--state state"), "1 link flapped on roce port 1");
}

#[test]
fn a_port_that_worked_at_the_last_run_is_missed_without_flags() {
    let host = Host::gpu();
    host.run("--state state");
    host.device("rail3").unplug().count("counters/link_downed", 1);
    host.device("rail5").remove("");
    let expected = "1 link Down (Polling) on rail3 port 1; rail5 port 1 gone since an earlier run";
    // NHC would put the node back in service if the next run passed.
    assert_eq!([(); 2].map(|()| host.verdict("--state state")), [expected; 2]);
    host.add("rail5", "15:00.0");

    // What a link counts while it is being repaired is not held against it.
    let rail = host.device("rail3");
    rail.state("4: ACTIVE", "5: LinkUp")
        .rate("400 Gb/sec (4X NDR)")
        .count("counters/link_downed", 3);
    assert!(host.verdict("--state state").starts_with("0 OK"));
}

#[test]
fn the_state_of_another_boot_is_not_compared_with() {
    let host = Host::gpu();
    host.run(STATE);
    edit_state(&host, |state| state["boot_id"] = "another".into());
    host.device("rail3").count("counters/link_downed", 1);
    let report = host.json(STATE);
    assert_eq!((&report["healthy"], &report["since"]), (&true.into(), &Value::Null));
}

#[test]
fn a_file_that_is_no_state_is_refused_and_kept() {
    let host = Host::gpu();
    let path = host.0.path().join("state");
    fs::write(&path, "").unwrap();
    assert_eq!(host.verdict(STATE), ALL_WELL);
    let whole = fs::read_to_string(&path).unwrap();
    for (text, cause) in [
        ("root:x:0:0\n".into(), "is not the state of a health check"),
        (whole[..whole.len() / 2].into(), "is cut short"),
        (whole.replace("\"version\": 1", "\"version\": 2"), "of a later release"),
        (whole.replace("\"active\": true", "\"active\": 3"), "is damaged"),
    ] {
        let text: String = text;
        fs::write(&path, &text).unwrap();
        let verdict = host.verdict(STATE);
        assert!(verdict.starts_with("2 ibfabric: state: ") && verdict.contains(cause), "{verdict}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn a_state_of_version_1_is_read() {
    let host = Host::gpu();
    let boot_id = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap();
    let state = format!(
        r#"{{"format": "ibfabric-health-state", "version": 1, "unix_millis": 1700000000000,
            "boot_id": "{}", "ports": [{{"device": "rail3", "port": 1, "infiniband": true,
            "active": true, "in_use": true, "counters": {{"link_downed": 0}}}}]}}"#,
        boot_id.trim()
    );
    fs::write(host.0.path().join("state"), state).unwrap();
    host.device("rail3").count("counters/link_downed", 1);
    assert_eq!(host.verdict(STATE), "1 link flapped on rail3 port 1");
}
