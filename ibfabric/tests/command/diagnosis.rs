//! `stat`, `sm`, `check`, `why`, `trace` and `ping`.

use serde_json::{Value, json};

use super::{assert_cannot_run, run, run_on, with_gap};

fn parsed(args: &str) -> (i32, Value) {
    let (status, stdout, _) = run(&format!("{args} --json"));
    (status, serde_json::from_str(&stdout).unwrap())
}

#[test]
fn the_demo_has_a_handful_of_findings_and_fits_on_a_screen() {
    let (status, report) = parsed("check --sim demo");
    let findings = report["findings"].as_array().unwrap();
    let codes = Vec::from_iter(findings.iter().map(|finding| &finding["code"]));
    assert_eq!(
        codes,
        ["errors-rising", "link-degraded", "counter-saturated", "partition", "ipoib"]
    );
    assert_eq!((status, &report["complete"]), (1, &json!(true)));
    assert_eq!(
        (&findings[0]["severity"], &findings[0]["hosts"]),
        (&json!("error"), &json!(["node04"]))
    );
    assert_eq!(findings[0]["ports"][0]["node"], "leaf1");

    let text = run("check --sim demo").1;
    assert!(text.lines().count() <= 36 && text.lines().all(|line| line.len() <= 100), "{text}");
}

#[test]
fn ignored_codes_do_not_count() {
    let faults = "--ignore errors-rising,errors-old --ignore link-degraded";
    assert_eq!(run(&format!("check --sim demo {faults}")).0, 1);
    assert_eq!(run(&format!("check --sim demo {faults} --ignore counter-saturated")).0, 0);
    let gap =
        |flags| run_on(with_gap, &format!("check --sim file --ignore link-degraded {flags}")).0;
    assert_eq!(
        ["", "--ignore unresponsive", "--ignore unresponsive --allow-partial"].map(gap),
        [1, 3, 0]
    );
}

#[test]
fn a_snapshot_holds_all_that_check_and_sm_read() {
    let snapshot = run("snapshot - --sim demo").1;
    for command in ["check", "sm"] {
        let (status, loaded, _) = run_on(|_| snapshot.clone(), &format!("{command} --load file"));
        let live = run(&format!("{command} --sim demo"));
        // Each simulation has its own time.
        let timeless = |text: &str| text.split("Simulated at").next().unwrap().to_owned();
        assert_eq!((status, timeless(&loaded)), (live.0, timeless(&live.1)));
    }
}

#[test]
fn a_topology_file_shows_stages_as_skipped_and_exits_0() {
    let (status, stdout, _) = run_on(|text| text.replace("1xHDR", "4xHDR"), "check --load file");
    assert_eq!((status, stdout.matches("skipped: ").count()), (0, 11), "{stdout}");
}

#[test]
fn each_gives_its_status_and_one_json_object() {
    for (args, expected, pointer, value) in [
        ("stat", 0, "/devices/0/ports/0/explanations/0/code", json!("active")),
        ("sm", 0, "/managers/0/state", json!("master")),
        ("why node07 node08", 0, "/climbs/0/broken", Value::Null),
        ("why node29", 1, "/climbs/0/broken", json!("slowest-hop")),
        ("why node99", 1, "/climbs/0/broken", json!("cable")),
        ("trace node04 node20", 0, "/hops/0/readings/1/errors/SymbolErrorCounter", json!(35)),
        ("ping node05 -c 2", 0, "/received", json!(2)),
        ("ping -G 2c90300100701", 0, "/host", json!("node05")),
        ("ping leaf1", 1, "/mean_ms", Value::Null),
    ] {
        let (status, report) = parsed(&format!("{args} --sim demo"));
        assert_eq!((status, report.pointer(pointer)), (expected, Some(&value)), "{args}: {report}");
        assert_eq!(report["complete"], true, "{args}");
    }
}

#[test]
fn what_cannot_run_exits_2_and_names_the_cause() {
    assert_cannot_run(&[
        ("check --sim demo --ignore typo", "The codes are unresponsive, "),
        ("check --sim demo --interval 0", "expected seconds"),
        ("check --sim demo --baseline missing", "missing: No such file"),
        ("check --load file -c 5", "cannot be used with"),
        ("sm --load file", "does not record subnet managers"),
        ("why node01 --load file", "the file has no forwarding tables"),
        ("why node99 --sim demo --baseline file", "no node has the name"),
        ("trace node01 node99 --sim demo", "no node has the name"),
        ("ping 0 --sim demo", "0 is not the LID of a port"),
        ("ping -G node01 --sim demo", "expected a GUID"),
        ("stat mlx5_9 --sim demo", "this host has no mlx5_9; it has sim0 port 1"),
        ("stat sim0 2 --sim demo", "this host has no sim0 port 2"),
    ]);
}

#[test]
fn a_description_cannot_command_the_terminal() {
    let hostile =
        |text: String| text.replace("node29", "\x1b[2J\u{9b}\x07").replace("node01", "\x1b[2J");
    for args in ["check", "sm", "why 32", "trace 4 32", "ping 32"] {
        let (_, stdout, _) = run_on(hostile, &format!("{args} --sim file"));
        assert!(stdout.contains("[2J") && !stdout.contains(['\x1b', '\u{9b}', '\x07']), "{args}");
    }
}

#[test]
fn ping_refuses_a_name_whose_lid_another_host_would_answer_for() {
    let shared = |text: String| text.replace("lid 9 ", "lid 8 ");
    let (status, stdout, stderr) = run_on(shared, "ping node06 --sim file");
    assert_eq!((status, stdout.as_str()), (2, ""));
    assert!(stderr.contains("node06 mlx5_0 port 1 shares LID 8 with node05"), "{stderr}");
}

#[test]
fn a_link_of_unknown_speed_is_judged_by_its_width_and_leaves_the_stage_partial() {
    let unknown = |text: String| text.replace("1xHDR", "1x???");
    let (status, stdout, _) = run_on(unknown, "check --load file");
    assert!(status == 1 && stdout.contains("node29 mlx5_0 port 1 runs on one lane"), "{stdout}");

    let wide = |text: String| text.replace("1xHDR", "4x???");
    let (status, stdout, _) = run_on(wide, "check --load file");
    assert!(status == 3 && stdout.contains("the rate of 1 link is not known"), "{stdout}");
    let (status, stdout, _) = run_on(wide, "check --sim file");
    assert_eq!(status, 0, "{stdout}");
}
