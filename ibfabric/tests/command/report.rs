//! `report` as a command. `python/tests/test_report*.py` drive its page in a browser.

use std::fs;

use serde_json::Value;

use crate::{assert_cannot_run, command, finish, run, run_on, with_gap};

#[test]
fn it_writes_the_page_says_the_verdict_and_exits_as_check_does() {
    let folder = tempfile::tempdir().unwrap();
    let args = "report demo.html --sim demo --write-known known";
    let (status, stdout, stderr) = finish(command(args).current_dir(&folder));
    assert_eq!((status, stdout.as_str()), (1, "1 error and 2 warnings.\n"));
    assert!(stderr.contains("the report is in demo.html"), "{stderr}");
    let page = fs::read_to_string(folder.path().join("demo.html")).unwrap();
    assert!(page.starts_with("<!doctype html>") && page.ends_with("</html>\n"));

    let args = "report demo.html --sim demo --known known";
    let (status, stdout, _) = finish(command(args).current_dir(&folder));
    assert_eq!((status, stdout.as_str()), (0, "No new fault found.\n"));
}

#[test]
fn an_all_clear_says_that_the_check_was_partial_or_had_little_data() {
    let args = "report page.html --load file --ignore link-degraded,unresponsive";
    let (status, stdout, _) = run_on(|text| text, args);
    assert_eq!(status, 0);
    assert!(stdout.starts_with("No fault found, but ") && stdout.ends_with("had no data.\n"));
    let (status, stdout, _) = run_on(with_gap, args);
    assert_eq!((status, stdout.as_str()), (3, "No fault found, but the check is incomplete.\n"));
}

#[test]
fn json_is_that_of_check() {
    let json = |args| serde_json::from_str::<Value>(&run_on(|text| text, args).1).unwrap();
    assert_eq!(json("report page.html --load file --json"), json("check --load file --json"));
}

#[test]
fn a_dash_is_standard_output_and_the_page_has_the_text_of_check_for_where_no_script_runs() {
    let (status, page, _) = run("report - --sim demo");
    assert!(status == 1 && page.starts_with("<!doctype html>") && page.ends_with("</html>\n"));
    assert!(page.contains("errors-rising: leaf1 port 4 &lt;-&gt; node04 mlx5_0 port 1"));
}

#[test]
fn it_does_not_overwrite_a_file_that_it_was_meant_to_read() {
    let folder = tempfile::tempdir().unwrap();
    let snapshot = folder.path().join("monday.json");
    fs::write(&snapshot, "kept").unwrap();
    let (status, _, stderr) = finish(command("report monday.json --sim demo").current_dir(&folder));
    assert!(status == 2 && stderr.contains("must end in .html"), "{stderr}");
    assert_eq!(fs::read_to_string(snapshot).unwrap(), "kept");

    assert_cannot_run(&[
        ("report - --sim demo --json", "the page needs a file"),
        ("report page.html --sim demo --write-known -", "--write-known needs a file"),
        ("report nowhere/page.html --load file", "there is no such folder"),
        ("report page.html --sim demo --baseline missing", "missing: No such file"),
    ]);
}
