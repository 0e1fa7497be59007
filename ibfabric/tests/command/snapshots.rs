//! `snapshot`, `diff` and `discover --json`.

use std::fs;

use serde_json::Value;

use super::{command, finish, run, run_on, with_gap};

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_snapshot_stands_in_for_the_fabric() {
    let folder = tempfile::tempdir().unwrap();
    let run_there = |args: &str| finish(command(args).current_dir(&folder));
    assert_eq!(run_there("snapshot all.gz --sim demo").0, 0);
    fs::write(folder.path().join("bare"), run("discover --json --sim demo").1).unwrap();

    let links = run("links --sim demo").1;
    for source in ["--load all.gz", "--sim all.gz", "--load bare", "--sim bare"] {
        assert_eq!(run_there(&format!("links {source}")).1, links, "{source}");
    }
    let (status, stdout, _) = run_there("errors --load all.gz");
    assert!(status == 1 && stdout.contains("SymbolError"), "{stdout}");
    assert_eq!(run_there("diff bare all.gz"), (0, String::new(), "ibfabric: no changes\n".into()));
}

#[test]
fn discover_prints_a_snapshot_without_counters() {
    let snapshot = json(&run("discover --json --sim demo").1);
    assert_eq!(
        (&snapshot["format"], &snapshot["version"]),
        (&"ibfabric-snapshot".into(), &1.into())
    );
    assert_eq!((&snapshot["complete"], snapshot.get("sweeps")), (&true.into(), None));
}

#[test]
fn a_change_exits_1_and_has_both_sides_in_json() {
    let rename = |text: String| text.replace("node07", "login");
    let (status, stdout, _) = run_on(rename, "diff file --sim demo --json");
    let report = json(&stdout);
    let [change] = &report["changes"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((status, &report["complete"]), (1, &true.into()));
    assert_eq!(change["code"], "renamed");
    assert_eq!(change["message"], "login mlx5_0 is renamed to node07 mlx5_0");
    assert_eq!(change["old"]["nodes"][0]["name"], "login mlx5_0");
    assert_eq!(change["new"]["nodes"][0]["name"], "node07 mlx5_0");
}

#[test]
fn a_gap_on_either_side_exits_3() {
    let (status, stdout, stderr) = run_on(with_gap, "diff file --sim demo --json");
    let report = json(&stdout);
    assert_eq!((status, &report["complete"]), (3, &false.into()));
    assert_eq!(
        (&report["old_gaps"][0]["cause"], &report["gaps"][0]),
        (&"timeout".into(), &Value::Null)
    );
    assert!(stderr.contains("file is incomplete"), "{stderr}");
    assert_eq!(run_on(with_gap, "diff file file --allow-partial").0, 0);
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_exits_2() {
    let snapshot = run("discover --json --sim demo").1;
    for (text, expected) in [
        (snapshot.replacen("\"num_ports\":24", "\"num_ports\":-1", 1), "file:7: nodes[0]: invalid"),
        (snapshot.replacen("\"version\": 1", "\"version\": 2", 1), "file: a snapshot of version 2"),
        (snapshot.split_inclusive('\n').take(9).collect(), "file:10: the JSON ends too soon"),
        ("a,b\n1,2\n".into(), "file: not a topology file or a snapshot"),
    ] {
        let (status, stdout, stderr) = run_on(|_| text, "diff file --sim demo");
        assert_eq!((status, &*stdout), (2, ""));
        assert!(stderr.starts_with(&format!("ibfabric: {expected}")), "{stderr}");
    }
    assert!(run_on(|text| text, "diff file file --sim demo").2.contains("leave out --load, --sim"));
}

#[test]
fn a_later_releases_incomplete_file_exits_3_also_when_saved_again() {
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/src/format/snapshot/tests");
    for name in ["later-release.json.gz", "unknown-gap.json.gz"] {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(format!("{cases}/{name}"), folder.path().join("file")).unwrap();
        let run_there = |args: &str| finish(command(args).current_dir(&folder));
        assert_eq!(run_there("snapshot --load file again").0, 3, "{name}");
        let (status, topology, _) = run_there("discover --load file");
        assert_eq!(status, 3, "{name}");
        fs::write(folder.path().join("topo"), topology).unwrap();

        for file in ["file", "again", "topo"] {
            let (status, stdout, stderr) = run_there(&format!("nodes --json --load {file}"));
            let report = json(&stdout);
            assert_eq!((status, &report["complete"]), (3, &false.into()), "{name}: {file}");
            let message = report["gaps"][0]["message"].as_str().unwrap();
            assert!(message.contains("this release does not know"), "{message}");
            assert!(stderr.contains(message), "{stderr}");
        }
        assert_eq!(run_there("diff file again").0, 3, "{name}");
        assert!(run_there("nodes --sim file").2.contains("not simulated: "), "{name}");
    }
}
