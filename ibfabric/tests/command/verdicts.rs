//! False alarms and false all-clears, known faults, and `-w`.

use std::fs;

use serde_json::{Value, json};

use super::{command, finish, run, run_on};

/// Runs among the files of `cases`. The output is as if no line had been broken.
fn case(args: &str) -> (i32, String) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/cases");
    let (status, stdout, stderr) = finish(command(args).current_dir(folder));
    (status, (stdout + &stderr).split_whitespace().collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_case(args: &str, status: i32, words: &str) {
    let (actual, text) = case(args);
    assert!(actual == status && text.contains(words), "{args}: {actual}: {text}");
}

fn parsed(args: &str) -> Value {
    serde_json::from_str(&run(&format!("{args} --json")).1).unwrap()
}

#[test]
fn errors_that_only_the_16_bit_counter_shows_are_found() {
    for source in ["--load", "--sim"] {
        for subcommand in ["check", "errors"] {
            assert_case(
                &format!("{subcommand} {source} symbol-errors-16-bit-only.json.gz"),
                1,
                "44375",
            );
        }
    }
}

#[test]
fn an_aged_fabric_passes_check_and_fails_the_classic_thresholds() {
    assert_case("check --load aged-but-healthy.json.gz", 0, "info errors-old: 16 ports with old");
    assert_case("errors --load aged-but-healthy.json.gz", 1, "48 ports checked, 16 ports have");
}

#[test]
fn counters_that_were_unread_before_leave_a_diff_incomplete() {
    let words = "were not read before, so any errors may be new: node00009 mlx5_0 port 1 has \
        SymbolErrorCounter 3500";
    assert_case("diff unread-before.json.gz unread-after.json.gz", 3, words);
}

#[test]
fn two_lanes_are_info_where_the_masks_explain_them() {
    assert_case("check --sim narrow-by-design.topo", 0, "info link-degraded: 2 links on two lanes");
    assert_case("check --load narrow-by-design.topo", 1, "runs at only 2xNDR");
}

#[test]
fn a_host_may_be_among_the_adapters_without_a_name() {
    assert_case("why birch --sim localhost-adapters.topo", 3, "among 2 adapters without a host");
    for name in ["localhost.localdomain mlx5_0", "(none) HCA-1", "mlx5_0", ""] {
        let unnamed = |text: String| text.replace("node07 mlx5_0", name);
        assert_eq!(run_on(unnamed, "why node07 --sim file").0, 3, "{name}");
    }
}

#[test]
fn a_shared_name_comes_with_its_guid_and_lid() {
    let place = "Unmanaged Switch Chip (0x0200cc0000000200, LID 2) port 5";
    for (args, status) in
        [("check", 1), ("why oak2 oak0", 1), ("trace oak2 oak0", 0), ("counters", 0)]
    {
        assert_case(&format!("{args} --sim same-switch-names.topo"), status, place);
    }
}

#[test]
fn a_report_says_when_and_from_where() {
    let line = "Read at 2026-12-27T00:07:44Z on node00000, from node00000 mlx5_0 port 1 (ibsim0), \
        in subnet 0xfe80000000000000, whose master is on node00000 mlx5_0 port 1.";
    assert_case("check --load aged-but-healthy.json.gz", 0, line);
    for args in ["check", "why node05", "trace node01 node02", "errors", "counters", "links"] {
        let origin = parsed(&format!("{args} --sim demo"))["origin"].take();
        assert_eq!(
            (&origin["host"], &origin["port"]["lid"]),
            (&json!("node01"), &json!(4)),
            "{args}"
        );
        assert!(origin["time"].is_string() && origin["subnet_prefix"] == "0xfe80000000000000");
    }
}

#[test]
fn why_on_a_simulated_file_does_not_vouch_for_what_was_made_up() {
    assert_case("why node00009 --sim aged-but-healthy.json.gz", 3, "unknown route made up by");
    assert_case("why gpu001 gpu033 --sim rails.topo", 0, "note errors made up by");
}

#[test]
fn why_and_trace_send_a_list_to_check() {
    for args in ["why node[01-04]", "why node01,node02", "why node01 @hosts", "trace node01 n[1-2]"]
    {
        assert_case(&format!("{args} --sim demo"), 2, "run: ibfabric check -w '");
    }
}

#[test]
fn a_hosts_counters_have_the_far_ends_errors_beside_them() {
    let rows = parsed("counters node04 --sim demo")["ports"].take();
    let [row] = &rows.as_array().unwrap()[..] else { panic!("{rows}") };
    let errors = ["counters", "peer_errors"].map(|field| &row[field]["SymbolErrorCounter"]);
    assert_eq!(errors, [0, 35]);
    assert_case("counters node04 --sim demo -i 1", 0, "PEER'S NEW ERRORS");

    let csv = run("counters node04 --sim demo --csv").1;
    let [names, values] = [0, 1].map(|line| csv.lines().nth(line).unwrap().split(','));
    assert!(names.zip(values).any(|cell| cell == ("peer_SymbolErrorCounter", "35")), "{csv}");
}

#[test]
fn clearing_all_the_adapters_of_a_host_takes_a_list() {
    assert_case("counters gpu002 --clear --sim rails.topo", 2, "name it with -w");
    assert_case("counters -w gpu002 --clear --sim rails.topo", 0, "gpu002 mlx5_3");
}

#[test]
fn a_list_restricts_each_listing_to_the_jobs_links() {
    for args in ["counters", "links"] {
        let count = |hosts| {
            let report = parsed(&format!("{args} --sim demo -w {hosts}"));
            report["ports"].as_array().unwrap().len()
        };
        assert_eq!(["node[01-03]", "node01,node20"].map(count), [6, 20], "{args}");
    }
    assert_case(
        "errors --sim demo -w node[01-03]",
        0,
        "4 nodes checked, 0 bad nodes found ## 6 ports",
    );
    assert_case("errors --sim demo -w node[01-04]", 1, "lid 1 (leaf1) port 4: FAILED");
    for args in ["errors", "counters", "links"] {
        assert_case(&format!("{args} --sim demo -w node01,node99"), 3, "left out: node99");
        assert_case(&format!("{args} --sim demo -w node99"), 2, "no host of the list");
    }
    assert_case("check --sim demo -w node[01-", 2, "has no closing bracket");
    assert_case("counters node01 --sim demo -w node02", 2, "cannot be used with");

    let (status, stdout, _) =
        run_on(|_| "node04\r\nnode29 # slow\n".into(), "check --sim demo -w @file --json");
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!((status, &report["drain"]), (1, &json!("node[04,29]")));
}

#[test]
fn known_faults_are_written_and_then_do_not_count() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args| finish(command(args).current_dir(&folder));
    assert_eq!(run("check --sim demo --write-known known").0, 1);
    let (status, stdout, _) = run("check --sim demo --known known --json");
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!((status, &report["findings"][0]["known"]), (0, &json!(true)));

    let text = fs::read_to_string(folder.path().join("known")).unwrap();
    let expired = text.replace("Gbps=50", "Gbps=50 until=2020-01-01");
    fs::write(folder.path().join("known"), expired).unwrap();
    let (status, stdout, _) = run("check --sim demo --known known");
    assert!(status == 1 && stdout.contains("it was known until 2020-01-01"), "{stdout}");
    assert_eq!(run("check --sim demo --known missing").0, 2);
}
