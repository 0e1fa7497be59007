//! `watch`, and `counters --stream`.

use super::*;

#[test]
fn it_prints_the_line_of_the_manual_and_exits_1() {
    let (status, stdout, stderr) = run("watch --sim demo -c 3");
    let (_time, line) = stdout.split_once(' ').unwrap();
    assert!(include_str!("../../../docs/watch.md").contains(&format!("Z {line}```")), "{stdout}");
    assert!(stderr.contains("watching 3 switches, 36 CAs, 44 cables from node01"), "{stderr}");
    assert_eq!(status, 1);
}

#[test]
fn json_has_an_object_on_each_line() {
    let moved = |text: String| text.replace("4xHDR", "4xNDR");
    let (_, stdout, _) = run_on(moved, "watch --sim demo -c 2 --json --baseline file -w node04");
    let events: Vec<Value> = stdout.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!(Vec::from_iter(events.iter().map(|it| &it["kind"])), ["rate-changed", "errors"]);
    assert_eq!(events[1]["key"], "errors-rising:0x0002c90300100000/4");
    assert_eq!((&events[1]["phase"], &events[1]["hosts"][0]), (&"start".into(), &"node04".into()));
}

#[test]
fn it_exits_0_on_a_quiet_fabric_and_3_if_it_cannot_see_all() {
    assert_eq!(run_on(|text| text, "watch --sim file -c 5").0, 0);
    let (status, stdout, _) = run_on(with_gap, "watch --sim file -c 5 --ignore unresponsive");
    assert_eq!((status, stdout.as_str()), (3, ""));
}

#[test]
fn it_says_once_that_it_cannot_keep_up() {
    let (_, _, stderr) = run("watch --sim demo -i 0.001 -c 20");
    assert_eq!(stderr.matches("to keep the schedule").count(), 1, "{stderr}");
}

#[test]
fn a_name_cannot_command_the_terminal() {
    let hostile = |text: String| text.replace("node07", "\x1b[2J\u{9b}").replace("4xHDR", "4xNDR");
    let folder = tempfile::tempdir().unwrap();
    let old = hostile(run("discover --sim demo").1);
    fs::write(folder.path().join("old"), &old).unwrap();
    fs::write(folder.path().join("new"), old.replace("4xNDR", "4xHDR")).unwrap();
    for flags in ["", "--json", "--textfile -"] {
        let args = format!("watch --sim new --baseline old -c 1 {flags}");
        let (_, stdout, _) = finish(command(&args).current_dir(&folder));
        assert!(stdout.contains("[2J") && !stdout.contains(['\x1b', '\u{9b}']), "{flags}");
    }
}

#[test]
fn a_full_disk_ends_it_only_if_it_has_nothing_else_to_do() {
    let folder = tempfile::tempdir().unwrap();
    let onto_full_disk = |args| {
        let full = File::create("/dev/full").unwrap();
        finish(command(args).current_dir(&folder).stdout(full))
    };
    assert_eq!(onto_full_disk("watch --sim demo -c 1000000000").0, 2);
    assert!(onto_full_disk("watch --sim demo -c 5 --textfile ib.prom").2.contains("No space left"));
    let metrics = fs::read_to_string(folder.path().join("ib.prom")).unwrap();
    assert!(metrics.contains("\nibfabric_sweeps_total 5\n"));
}

#[test]
fn what_cannot_be_watched_exits_2() {
    assert_cannot_run(&[
        ("watch --load file", "Try --sim"),
        ("watch --sim demo --top", "--top needs a terminal"),
        ("watch --sim demo -c 0", "0 is not in 1.."),
        ("watch --sim demo --listen 70000", "expected PORT, or HOST:PORT"),
        ("watch --sim demo --textfile missing/ib.prom", "there is no such folder"),
        ("watch --sim demo --known missing", "missing: No such file"),
        ("counters --sim demo --stream", "--interval"),
    ]);
}

#[test]
fn a_stream_of_counters_has_the_intervals_of_the_json() {
    let report = run("counters node04 --sim demo -i 10 -c 3 --json").1;
    let report: Value = serde_json::from_str(&report).unwrap();
    let stream = run("counters node04 --sim demo -i 10 -c 3 --stream").1;
    assert_eq!(stream.lines().count(), 3);
    for (line, interval) in stream.lines().zip(report["intervals"].as_array().unwrap()) {
        let line: Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["complete"], true);
        assert_eq!(line["ports"][0]["peer_errors"], interval["ports"][0]["peer_errors"]);
        assert_ne!(line["ports"][0]["peer_errors"]["SymbolErrorCounter"], 0);
    }
}
