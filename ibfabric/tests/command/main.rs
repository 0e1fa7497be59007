//! The command's contract, on the simulator and on files.

#![cfg(feature = "cli")]

mod counters;
mod diagnosis;
mod dumps;
mod health;
mod help;
mod physical;
mod report;
mod routes;
mod shape;
mod snapshots;
mod verdicts;
mod watch;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use serde_json::Value;

fn command(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ibfabric"));
    command.args(args.split_whitespace());
    command
}

/// The exit status, standard output and standard error.
fn finish(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn run(args: &str) -> (i32, String, String) {
    finish(&mut command(args))
}

/// Runs in a folder whose `file` is the demo's topology, changed.
fn run_on(change: impl FnOnce(String) -> String, args: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), change(run("discover --sim demo").1)).unwrap();
    finish(command(args).current_dir(&folder))
}

/// Each of these arguments, beside the demo's topology as `file`, exits 2 and names its cause.
#[track_caller]
fn assert_cannot_run(cases: &[(&str, &str)]) {
    for &(args, cause) in cases {
        let (status, stdout, stderr) = run_on(|text| text, args);
        assert_eq!((status, stdout.as_str()), (2, ""), "{args}");
        assert!(stderr.contains(cause), "{args}: {stderr}");
    }
}

fn with_gap(text: String) -> String {
    text + "# Gap: \"S-0002c90300100000\"[19] NodeInfo timeout 0,1,19\n"
}

#[test]
fn the_demo_lists_39_nodes_and_says_that_it_is_simulated() {
    let (status, stdout, stderr) = run("nodes --sim demo");
    assert_eq!((status, stdout.lines().count()), (0, 39));
    assert_eq!(stderr, "ibfabric: simulating demo; no real fabric is read\n");
}

#[test]
fn a_gap_exits_3_also_in_a_saved_file_and_shows_in_json() {
    for source in ["--load", "--sim"] {
        let (status, stdout, stderr) = run_on(with_gap, &format!("links --json {source} file"));
        let report: Value = serde_json::from_str(&stdout).unwrap();
        assert_eq!((status, &report["complete"]), (3, &Value::Bool(false)));
        assert_eq!(report["gaps"][0]["last_good"]["node"], "leaf1");
        assert_eq!(report["gaps"][0]["cause"], "timeout");
        assert!(stderr.contains("cannot see behind leaf1 port 19"), "{stderr}");
    }
    assert_eq!(run_on(with_gap, "nodes --load file --allow-partial").0, 0);
}

#[test]
fn what_cannot_run_exits_2_and_names_the_cause() {
    assert_cannot_run(&[
        ("nodes --load missing", "missing: No such file"),
        ("nodes --sim demo --load file", "cannot be used with"),
        ("nodes --sim demo -o 0", "0 is not in 1..=128"),
        ("nodes --sim demo --node-name-map missing", "missing: No such file"),
        ("links --sim demo -G 0x1", "no node has the name, GUID or LID"),
        ("links --sim demo -D 0,1,19", "the route 0,1,19 leads to no known node"),
        ("links --load file -d", "does not say which ports are down"),
    ]);
}

#[test]
fn links_shows_the_nodes_within_some_hops() {
    let headings = |flags: &str| {
        let (_, stdout, _) = run(&format!("links --sim demo {flags}"));
        assert!(!stdout.contains("Port not available"), "{stdout}");
        stdout.lines().filter(|line| !line.starts_with(' ')).count()
    };
    assert_eq!(["-n 0", "-n 1", "-n 2", "-n 9"].map(headings), [1, 2, 20, 39]);
    assert_eq!(
        ["-D 0,1,21", "-D 0,1,21 -n 1", "-G 0x2c90300100100 -n 1"].map(headings),
        [1, 3, 20]
    );
}

#[test]
fn a_description_cannot_command_the_terminal() {
    let hostile = |text: String| text.replace("node07", "\x1b[2J\u{9b}\x07");
    for args in ["discover", "discover -p", "discover -l", "discover --dot", "nodes", "links"] {
        let (status, stdout, _) = run_on(hostile, &format!("{args} --sim file"));
        assert!(status == 0 && stdout.contains("[2J"), "{args}");
        assert!(!stdout.contains(['\x1b', '\u{9b}', '\x07']), "{args}");
    }
}

#[test]
fn debug_logs_retries_then_each_mad_and_never_the_m_key() {
    let (_, _, once) = run_on(with_gap, "nodes --sim file --debug");
    assert!(once.contains("(attempt 2 of 8)") && once.contains("gap: cannot see behind"), "{once}");
    assert!(!once.contains("send "), "{once}");

    let (_, _, twice) = run("nodes --sim demo --debug --debug -y 0x5ec2e75ec2e7");
    assert!(twice.contains("send Get") && twice.contains("node36 mlx5_0"), "{twice}");
    let (status, _, refused) = run("nodes --sim demo -y 0x5ec2e75ec2e7z");
    assert_eq!(status, 2);
    for key in ["5ec2e7".into(), 0x5ec2e75ec2e7_u64.to_string()] {
        assert!(!twice.contains(&key) && !refused.contains(&key));
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_a_full_disk_does_not() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let (status, _, stderr) = finish(command("links --sim demo").stdout(writer));
    assert_eq!((status, stderr.lines().count()), (0, 1), "{stderr}");

    let full = Stdio::from(File::create("/dev/full").unwrap());
    let (status, _, stderr) = finish(command("links --sim demo").stdout(full));
    assert!(status == 2 && stderr.contains("No space left"), "{stderr}");
}

#[test]
fn flags_conflict_also_across_the_subcommand() {
    for args in [
        "--load file counters leaf1 4 --clear",
        "--json discover --svg --sim demo",
        "--sim demo nodes --load file",
    ] {
        let (status, stdout, stderr) = run_on(|text| text, args);
        assert!(status == 2 && stdout.is_empty() && stderr.contains("cannot be used"), "{args}");
    }
    assert_eq!(run("--sim demo nodes --switches"), run("nodes --switches --sim demo"));
}

#[test]
fn a_file_with_a_hop_limit_says_so() {
    for source in ["--load", "--sim"] {
        let (_, _, stderr) =
            run_on(|_| run("discover -m 2 --sim demo").1, &format!("nodes {source} file"));
        assert!(stderr.contains("file holds only the nodes within a hop limit of 2"), "{stderr}");
    }
}

#[test]
fn json_escapes_what_could_command_a_terminal() {
    let name = "\u{9b}2J\u{202e}é\u{7f}";
    for args in ["nodes --json --load file", "discover --json --load file"] {
        let (_, stdout, _) = run_on(|text| text.replace("leaf1", name), args);
        assert!(stdout.contains(r"\u009b2J\u202eé\u007f"), "{stdout}");
        assert!(!stdout.contains(['\u{9b}', '\u{202e}', '\u{7f}']), "{stdout}");
    }
}

#[test]
fn an_empty_host_name_is_a_mistake_and_no_broken_cable() {
    assert_eq!(finish(command("why --sim demo").arg("")).0, 2);
}

#[test]
fn a_simulation_names_the_nodes_that_it_cannot_reach() {
    let island = |text: String| text + "\nSwitch 8 \"S-0000000000000099\" # \"island\"\n";
    let (status, stdout, stderr) = run_on(island, "nodes --sim file");
    assert_eq!((status, stdout.lines().count()), (0, 39), "{stderr}");
    assert!(stderr.contains("left out: island"), "{stderr}");
}
