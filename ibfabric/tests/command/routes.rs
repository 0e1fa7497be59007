//! `routes`, and the commands that use the tables.

use std::fs;

use serde_json::Value;

use super::{assert_cannot_run, command, finish, run, run_on};

/// A ring of five switches that OpenSM has routed with minhop, saved under ibsim.
const RING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/cases/ring-minhop.json.gz");

fn on_ring(args: &str) -> (i32, String, String) {
    finish(command(args).arg("--load").arg(RING))
}

#[test]
fn a_saved_credit_loop_is_a_fault_that_can_be_accepted_or_ignored() {
    let findings = |args: &str| {
        let (status, stdout, _) = on_ring(&format!("{args} --json"));
        let report: Value = serde_json::from_str(&stdout).unwrap();
        assert_eq!((status, &report["routes"]["credit_loop"]), (1, &"proved".into()));
        report["findings"][0].clone()
    };
    assert_eq!(findings("routes"), findings("check"));
    assert_eq!(findings("routes")["key"], "credit-loop");

    let folder = tempfile::tempdir().unwrap();
    let known = folder.path().join("known").display().to_string();
    assert_eq!(on_ring(&format!("check --write-known {known}")).0, 1);
    assert!(fs::read_to_string(&known).unwrap().contains("\ncredit-loop proved=1 since="));
    assert_eq!(on_ring(&format!("check --known {known}")).0, 0);
    assert!(!on_ring("check --ignore credit-loop").1.contains("deadlock"));
}

#[test]
fn a_snapshot_with_routes_stands_in_for_the_fabric() {
    let folder = tempfile::tempdir().unwrap();
    let run_there = |args: &str| finish(command(args).current_dir(&folder));
    assert_eq!(run_there("snapshot --routes saved.gz --sim demo").0, 0);
    for args in ["routes --dump", "routes leaf2 -n", "routes --through node04 1", "trace 4 23"] {
        let live = run(&format!("{args} --sim demo"));
        for source in ["--load", "--sim"] {
            let saved = run_there(&format!("{args} {source} saved.gz"));
            assert_eq!((saved.0, &saved.1), (0, &live.1), "{args} {source}");
            assert!(!saved.2.contains("makes them up"));
        }
    }
    let (status, stdout, _) = run_there("why node04 --load saved.gz");
    assert!(status == 1 && stdout.contains("First broken layer: errors"), "{stdout}");
    assert_eq!(run_there("diff saved.gz --no-counters --sim demo").0, 0);
}

#[test]
fn routes_that_the_simulator_makes_up_are_said_to_be() {
    for args in ["routes", "routes --dump", "check --routes", "snapshot --routes new"] {
        let (_, _, stderr) = run_on(|text| text, &format!("{args} --sim file"));
        assert!(stderr.contains("no forwarding tables, so the simulator makes them up"), "{args}");
    }
}

#[test]
fn a_check_that_was_asked_for_routes_is_not_whole_without_them() {
    let healthy = |text: String| text.replace("1xHDR", "4xHDR");
    assert_eq!(run_on(healthy, "check --load file").0, 0);
    let (status, stdout, _) = run_on(healthy, "check --routes --load file");
    assert!(status == 3 && stdout.contains("no forwarding tables were collected"), "{stdout}");
}

#[test]
fn a_fault_beside_the_routes_of_a_job_is_only_a_remark() {
    // The routes of node01 and node21 take the cable whose counter is stuck; those of node02 and
    // node20 do not.
    let check = |hosts: &str| run(&format!("check --routes -w {hosts} --sim demo"));
    assert_eq!(check("node[01,21]").0, 1);
    assert_eq!(run("check -w node[02,20] --sim demo").0, 1);

    let (status, stdout, _) = check("node[02,20]");
    assert!(status == 0 && stdout.starts_with("info     counter-saturated"), "{stdout}");
    assert!(stdout.contains("adaptive routing may send"), "{stdout}");
    assert!(stdout.contains("No fault on 2 hosts and the 6 links that their routes use"));
}

#[test]
fn what_cannot_run_exits_2_and_names_the_cause() {
    assert_cannot_run(&[
        ("routes --load file", "`ibfabric snapshot --routes` saves them"),
        ("routes node01 --sim demo", "node01 mlx5_0 is not a switch"),
        ("routes leaf9 --sim demo", "no node has the name"),
        ("routes leaf1 --dump --sim demo", "cannot be used with"),
        ("routes -n --sim demo", "required"),
        ("routes --through leaf1 --sim demo", "2 values required"),
        ("routes --through leaf1 x --sim demo", "the port must be a number"),
        ("routes --through leaf1 99 --sim demo", "leaf1 has no port 99"),
        ("routes --through leaf1 19 --sim demo", "leaf1 port 19 has no cable"),
        ("snapshot --routes --load file new", "cannot be used with"),
    ]);
}

#[test]
fn a_description_cannot_command_the_terminal() {
    let hostile = |text: String| text.replace("node07", "\x1b[2J\x07").replace("leaf2", "\x1b[2J");
    for args in ["--dump", "leaf1", "--through spine1 5"] {
        let (status, stdout, _) = run_on(hostile, &format!("routes {args} --sim file"));
        assert!(status == 0 && stdout.contains("[2J"), "{args}: {stdout}");
        assert!(!stdout.contains(['\x1b', '\x07']), "{args}");
    }
}
