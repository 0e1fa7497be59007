//! `errors` and `counters`.

use std::fs;
use std::time::Duration;

use ibfabric::ibmad::wire::{Attribute, PortRcvErrorDetails};
use ibfabric::sim::{Quirk, Simulator};
use ibfabric::{CounterOptions, Options, Scanner};
use serde_json::{Value, json};

use super::{command, finish, run, run_on};

/// Runs in a folder whose `file` has these bytes.
fn run_with(file: impl AsRef<[u8]>, args: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), file).unwrap();
    finish(command(args).current_dir(&folder))
}

/// A snapshot with this many sweeps, ten seconds apart.
fn snapshot(simulator: Simulator, sweeps: usize) -> String {
    let mut scanner = Scanner::simulate(simulator, Options::default()).unwrap();
    let mut fabric = scanner.discover().unwrap();
    for _ in 0..sweeps {
        let sweep = scanner.counters(&fabric).unwrap();
        fabric = fabric.with_sweep(sweep);
        scanner.client().sleep(Duration::from_secs(10)).unwrap();
    }
    fabric.to_json().unwrap()
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn errors_has_the_classic_layout_and_its_flags() {
    let (status, stdout, _) = run("errors --sim demo -N -s XmtDiscards");
    let expected = "\
        #warn: counter SymbolErrorCounter = 35 \t(threshold 10) lid 1 port 255\n\
        Error check on lid 1 (leaf1) port all:  FAILED\n\
        #warn: counter SymbolErrorCounter = 35 \t(threshold 10) lid 1 port 4\n\
        Error check on lid 1 (leaf1) port 4:  FAILED\n\n\
        ## Summary: 39 nodes checked, 0 bad nodes found\n\
        ##          88 ports checked, 1 ports have errors beyond threshold\n";
    assert_eq!((status, stdout.as_str()), (1, expected));

    let brief = run("errors --sim demo -b").1;
    assert!(!brief.contains("#warn") && brief.contains("(leaf2) port 21:  FAILED"), "{brief}");
    let verbose = run("errors --sim demo -v").1;
    assert_eq!(verbose.matches("# Checking ").count(), 39);
    assert!(verbose.contains("(leaf1) port 5:  OK") && verbose.contains("(spine1) port all:  OK"));
}

#[test]
fn a_threshold_is_reached_at_its_value_and_saturation_passes_any() {
    let status = |file, flags| run_with(file, &format!("errors --sim demo -T file {flags}")).0;
    assert_eq!(status("SymbolErrors=35", "-s PortXmitDiscards"), 1);
    assert_eq!(status("SymbolErrors=36", "-s PortXmitDiscards"), 0);
    assert_eq!(status("SymbolErrors=36\nXmtDiscards=99999", ""), 1);

    let report = parse(&run("errors --sim demo --json").1);
    let stuck =
        json!({"counter": "PortXmitDiscards", "value": 65535, "saturated": true, "threshold": 100});
    assert_eq!(report["ports"][1]["exceeded"], json!([stuck]));
    assert_eq!(report["ports"][1]["peer"]["node"], "spine1");
}

#[test]
fn a_node_that_cannot_be_read_is_bad_named_and_a_gap() {
    let mut simulator = Simulator::demo();
    let fabric = Scanner::simulate(Simulator::demo(), Options::default()).unwrap().discover();
    simulator.perf_quirks(fabric.unwrap().find("spine1").unwrap().id(), &[Quirk::Silent]);
    let file = snapshot(simulator, 1);
    for source in ["--load", "--sim"] {
        let errors = format!("errors {source} file -v -s SymbolErrors,XmtDiscards");
        let (status, stdout, _) = run_with(&file, &errors);
        assert_eq!(status, 3);
        assert!(stdout.contains("cannot read 8 ports of spine1: no answer"), "{stdout}");
        assert!(stdout.contains("1 bad nodes") && stdout.contains("80 ports checked"), "{stdout}");
        assert!(!stdout.contains("(spine1) port all"), "{stdout}");

        let (status, stdout, _) =
            run_with(&file, &format!("counters spine1 1 {source} file --json"));
        let report = parse(&stdout);
        assert_eq!((status, &report["complete"]), (3, &json!(false)));
        assert_eq!(report["ports"][0]["unread"]["cause"], "timeout");
        assert_eq!(report["ports"][0]["counters"]["PortRcvErrors"], Value::Null);
    }
}

#[test]
fn rates_come_worst_first_and_a_saturated_counter_is_unknown() {
    let (status, stdout, _) = run("counters --sim demo --interval 10 --count 3 --json");
    let report = parse(&stdout);
    assert_eq!((status, report["intervals"].as_array().unwrap().len()), (0, 3));
    let [failing, stuck, busy] = [0, 1, 2].map(|row| &report["intervals"][2]["ports"][row]);
    assert_eq!(failing["peer"]["node"], "node04 mlx5_0");
    assert_eq!(failing["errors_per_minute"].as_f64().unwrap().round(), 120.0);
    assert_eq!(stuck["errors_per_minute"], Value::Null);
    assert_eq!(stuck["saturated"], json!(["PortXmitDiscards"]));
    let used = ["xmit", "rcv"].map(|way| busy[format!("{way}_utilization")].as_f64().unwrap());
    assert_eq!(((used[0] + used[1]) * 100.0).round(), 80.0);

    let table = run("counters --sim demo --interval 10 --details").1;
    let rows: Vec<_> = table.lines().collect();
    assert!(rows[1].starts_with("leaf1 port 4 ") && rows[1].ends_with("SymbolErrorCounter +20"));
    assert!(rows[2].ends_with("?  PortXmitDiscards saturated, PortInactiveDiscards saturated"));
}

#[test]
fn csv_has_one_header_and_a_field_for_each_column() {
    for (flags, rows) in [("", 88), ("leaf1 --details", 22), ("node07 1 -i 1 -c 4", 4)] {
        let csv = run(&format!("counters --sim demo --csv {flags}")).1;
        let widths: Vec<_> = csv.lines().map(|line| line.split(',').count()).collect();
        assert_eq!(widths, vec![widths[0]; 1 + rows], "{flags}");
    }
    let csv = run("counters leaf1 4 --sim demo --csv").1;
    let [names, values] = [0, 1].map(|line| csv.lines().nth(line).unwrap().split(','));
    let row: std::collections::HashMap<_, _> = names.zip(values).collect();
    let fields = ["peer_node", "SymbolErrorCounter", "PortRcvErrors", "QP1Dropped", "unsupported"];
    assert_eq!(fields.map(|name| row[name]), ["node04 mlx5_0", "35", "0", "", "QP1Dropped"]);
}

#[test]
fn a_snapshot_gives_its_stored_sweeps() {
    let file = snapshot(Simulator::demo(), 2);
    for source in ["--load", "--sim"] {
        let (status, stdout, _) = run_with(&file, &format!("errors {source} file"));
        assert!(status == 1 && stdout.contains("SymbolErrorCounter = 55 "), "{stdout}");
        let (status, stdout, _) = run_with(&file, &format!("counters {source} file -i 10.1"));
        assert!(status == 0 && stdout.contains("SymbolErrorCounter +20"), "{stdout}");
    }
}

#[test]
fn details_that_a_snapshot_never_asked_for_are_unknown_and_no_gap() {
    let file = snapshot(Simulator::demo(), 2);
    for flags in ["", "--csv", "-i 1"] {
        let (status, stdout, stderr) =
            run_with(&file, &format!("counters --load file --details {flags}"));
        assert!(stderr.contains("the reasons for drops were not collected"), "{stderr}");
        assert_eq!(status, 0, "{flags}");
        assert!(!stdout.contains("collected"), "{stdout}");
    }
    let report = parse(&run_with(&file, "counters --load file --details --json").1);
    assert_eq!(report["complete"], true);
    assert_eq!(report["ports"][0]["counters"].get("PortLoopingErrors"), Some(&Value::Null));
}

#[test]
fn details_that_were_asked_for_and_failed_exit_3() {
    let mut simulator = Simulator::demo();
    let demo = Scanner::simulate(Simulator::demo(), Options::default()).unwrap().discover();
    let host = demo.unwrap().find("node07").unwrap().id();
    simulator.perf_quirks(host, &[Quirk::Ignores(PortRcvErrorDetails::ID)]);

    let mut scanner = Scanner::simulate(simulator, Options::default()).unwrap();
    let fabric = scanner.discover().unwrap();
    let sweep = scanner.counters_with(&fabric, &CounterOptions::default().details(true)).unwrap();
    let file = fabric.with_sweep(sweep).to_json().unwrap();

    let (status, stdout, _) = run_with(file, "counters --load file --details");
    assert_eq!((status, stdout.matches("not all read: no answer").count()), (3, 1));
}

#[test]
fn what_cannot_run_exits_2_and_names_the_cause() {
    let [none, one] = [0, 1].map(|sweeps| snapshot(Simulator::demo(), sweeps));
    for (file, args, cause) in [
        (&*none, "errors --load file", "file: counters were not collected"),
        (&one, "counters --load file -i 1", "a second sweep of the counters was not collected"),
        (&one, "counters --load file --all --clear", "cannot be used with"),
        ("\nSymbols=1", "errors --sim demo -T file", "file:2: no counter is named \"Symbols\""),
        ("", "errors --sim demo -s Symbols", "no counter is named"),
        ("", "counters --sim demo --clear", "--all"),
        ("", "counters --sim demo node99", "no node has the name"),
        ("", "counters --sim demo leaf1 255", "leaf1 has no port 255"),
        ("", "counters --sim demo -i nan", "expected seconds"),
        ("", "counters --sim demo -c 2", "--interval"),
    ] {
        let (status, stdout, stderr) = run_with(file, args);
        assert_eq!((status, stdout.as_str()), (2, ""), "{args}");
        assert!(stderr.contains(cause), "{args}: {stderr}");
    }
}

/// Each MAD is logged as it is handed to the transport.
#[test]
fn nothing_but_clear_sends_a_set() {
    let file = snapshot(Simulator::demo(), 2);
    let sent = |args: &str| {
        let log = run_with(&file, &format!("{args} --sim demo --debug --debug")).2;
        ["send Get", "send Set"].map(|method| log.matches(method).count())
    };
    for subcommand in ibfabric::cli::command().get_subcommands().map(|it| it.get_name()) {
        let subcommand = if subcommand == "watch" { "watch -c 3" } else { subcommand };
        for operands in ["", "file", "page.html", "node07", "node07 node30"] {
            assert_eq!(sent(&format!("{subcommand} {operands}"))[1], 0, "{subcommand} {operands}");
        }
    }
    for args in
        ["errors -v", "counters --all --details", "counters leaf1 -i 100 -c 2", "watch -c 2"]
    {
        assert!(matches!(sent(args), [(1..), 0]), "{args}");
    }
    assert_eq!(sent("counters leaf1 4 --clear")[1], 2);
    assert_eq!(sent("counters --all --clear --keep-traffic")[1], 88);
}

#[test]
fn nothing_is_cleared_if_its_values_cannot_be_printed_or_its_name_is_ambiguous() {
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    let clear = "counters --all --clear --sim demo --debug --debug";
    let full = fs::File::create("/dev/full").unwrap();
    let twice = |text: String| text.replace("node08 mlx5_0", "node07 mlx5_1");
    for (status, _, stderr) in [
        finish(command(clear).stdout(closed)),
        finish(command(clear).stdout(full)),
        run_on(twice, "counters node07 --clear --sim file --debug --debug"),
    ] {
        assert!(status == 2 && stderr.contains("send Get") && !stderr.contains("send Set"));
    }
}

#[test]
fn a_description_stays_text() {
    let hostile = |text: String| text.replace("node07", "\x1b[2J\u{9b}\x07");
    for args in ["errors -v", "counters", "counters --csv", "counters -i 1"] {
        let (status, stdout, _) = run_on(hostile, &format!("{args} --sim file"));
        assert!(status == 0 && stdout.contains("[2J"), "{args}");
        assert!(!stdout.contains(['\x1b', '\u{9b}', '\x07']), "{args}");
    }
}

#[test]
fn silence_of_most_ports_points_at_the_sending_flags() {
    for subcommand in ["errors", "counters --all"] {
        let hints = |flags| run(&format!("{subcommand} --sim demo {flags}")).2.contains("--sl and");
        assert_eq!((hints("--pkey-index 99"), hints("")), (true, false), "{subcommand}");
    }
}
