//! JSON, metrics, errors, and the manual's own lines.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use super::{EIGHT, Host};
use crate::{assert_cannot_run, finish, run};

const MANUAL: &str = include_str!("../../../../docs/health.md");

/// The first block of the manual that has this text.
fn block(text: &str) -> &'static str {
    let block = MANUAL.split("```").skip(1).step_by(2).find(|block| block.contains(text));
    block.unwrap().split_once('\n').unwrap().1
}

#[test]
fn a_finding_has_the_fields_of_a_checks() {
    let host = Host::gpu();
    host.device("rail3").rate("200 Gb/sec (2X NDR)");
    let ours = &host.json(EIGHT)["findings"][0];
    let check: Value = serde_json::from_str(&run("check --sim demo --json").1).unwrap();
    let keys = |it: &Value| Vec::from_iter(it.as_object().unwrap().keys().cloned());
    assert_eq!(keys(ours), keys(&check["findings"][0]));
    assert_eq!(keys(&ours["ports"][0]), keys(&check["findings"][0]["ports"][0]));
    assert_eq!(
        (&ours["key"], &ours["ports"][0]["width"]),
        (&"link-degraded:rail3/1".into(), &"2x".into())
    );
}

#[test]
fn metrics_go_to_a_file_or_take_the_place_of_the_report() {
    let host = Host::gpu();
    host.device("rail3").unplug().count("hw_counters/out_of_buffer", 5);
    let (status, text, _) = host.run(&format!("{EIGHT} --textfile -"));
    assert_eq!(status, 1);
    for line in [
        "ibfabric_health_ok 0",
        "ibfabric_health_ports_active 7",
        r#"ibfabric_health_findings{code="link-down",severity="error"} 1"#,
        r#"ibfabric_health_port_active{device="rail3",port="1"} 0"#,
        r#"ibfabric_health_port_rate_bytes_per_second{device="rail0",port="1"} 50000000000"#,
        r#"ibfabric_health_port_events_total{device="rail3",port="1",counter="out_of_buffer"} 5"#,
    ] {
        assert!(text.lines().any(|it| it == line), "no {line} in {text}");
    }
    assert!(host.verdict(&format!("{EIGHT} --textfile ib.prom")).starts_with("1 7 of 8"));
    assert_eq!(fs::read_to_string(host.0.path().join("ib.prom")).unwrap().len(), text.len());
}

#[test]
fn text_from_sysfs_stays_text() {
    let host = Host::gpu();
    host.device("rail3").set("fw_ver", "1'$(reboot)`\"\x1b[2J\nOK");
    assert_eq!(
        host.verdict(""),
        "1 firmware 1??(reboot)?? ?2J OK instead of 28.41.1000 on rail3 port 1"
    );
    for flags in ["", "--json", "--textfile -"] {
        let text = host.run(flags).1;
        assert!(!text.contains('\x1b') && !text.contains("\nOK"), "{text}");
    }
}

#[test]
fn what_cannot_be_judged_exits_2() {
    assert_cannot_run(&[
        ("health --load file", "no file holds"),
        ("health -C mlx5_0", "Use --exclude"),
        ("health --sysfs nowhere", "nowhere/class/infiniband: No such file"),
        ("health --ports 0", "0 is not in 1.."),
        ("health --rate nan", "a number of Gb/s above 0"),
        ("health --ignore pcie", "The codes are missing-adapter"),
        ("health --state nowhere/state", "there is no such folder"),
        ("health --sim demo --interval 1", "no counters to compare"),
    ]);
}

#[test]
fn the_manual_shows_real_output() {
    let host = Host::gpu();
    host.device("rail3").rate("200 Gb/sec (2X NDR)");
    let shown = block("$ ibfabric health").split_once('\n').unwrap().1;
    let printed = host.run(EIGHT).1;
    for part in shown.split("...\n") {
        assert!(printed.contains(part), "{printed}");
    }
}

#[test]
fn the_manuals_prolog_and_nhc_line_drain_with_the_first_line() {
    let host = Host::gpu();
    let root = host.0.path();
    let ours = env!("CARGO_BIN_EXE_ibfabric");
    for (name, script) in [
        ("ibfabric", format!(r#"exec {ours} "$@" --sysfs ."#)),
        ("scontrol", r#"printf '%s\n' "$@""#.into()),
        ("die", r#"echo "$2""#.into()),
    ] {
        fs::write(root.join(name), format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(root.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let prolog = block("scontrol").replace("/run/", "./");
    let nhc = block("die 1").trim().strip_prefix("* || ").unwrap().replace("/run/", "./");
    assert!(!nhc.contains(['\\', '#']), "NHC drops these as it reads its file");
    let shell = |script: &str| {
        let mut bash = Command::new("bash");
        bash.args(["-c", script]).current_dir(root).env("SLURMD_NODENAME", "gpu01");
        finish(bash.env("PATH", format!("{}:/usr/bin:/bin", root.display())))
    };
    assert_eq!(
        [shell(&prolog), shell(&nhc)],
        [(0, "".into(), "".into()), (0, "".into(), "".into())]
    );

    host.device("rail3").unplug();
    let reason =
        "7 of 8 InfiniBand ports are Active at 400 Gb/s: link Down (Polling) on rail3 port 1";
    let drain = format!("update\nNodeName=gpu01\nState=DRAIN\nReason={reason}\n");
    assert_eq!(shell(&prolog), (1, drain, "".into()));
    assert_eq!(shell(&nhc).1, format!("{reason}\n"));
}
