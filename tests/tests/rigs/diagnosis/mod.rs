//! `stat`, `sm`, `check`, `why`, `trace` and `ping` under ibsim and OpenSM.

mod codes;
mod healthy;
mod production;
mod stock;
mod stories;
mod walks;

use std::path::Path;

use rigs::{Output, Sim, Topology};
use serde_json::Value;

/// Runs the command on `host1`, and reads its JSON.
#[track_caller]
fn json(sim: &Sim, args: &str, status: i32) -> Value {
    let output = sim.ibfabric(&format!("{args} --json")).host("host1").run().exits(status);
    serde_json::from_str(&output.stdout).unwrap()
}

#[track_caller]
pub(crate) fn check(sim: &Sim, flags: &str, status: i32) -> Value {
    json(sim, &format!("check --interval 0.01 {flags}"), status)
}

#[track_caller]
fn why(sim: &Sim, args: &str, status: i32) -> String {
    let output = sim.ibfabric(&format!("why --interval 0.01 {args}")).host("host1").run();
    words(&output.exits(status))
}

/// The standard output, as if no line had been broken.
fn words(output: &Output) -> String {
    output.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn findings(report: &Value) -> impl Iterator<Item = &Value> {
    report["findings"].as_array().unwrap().iter()
}

/// The code and summary of each error and warning.
pub(crate) fn faults(report: &Value) -> Vec<String> {
    let faults = findings(report).filter(|finding| finding["severity"] != "info");
    faults.map(|it| format!("{}: {}", text(&it["code"]), text(&it["summary"]))).collect()
}

fn stage<'a>(report: &'a Value, name: &str) -> &'a str {
    let stage = report["stages"].as_array().unwrap().iter().find(|stage| stage["name"] == name);
    text(&stage.unwrap()["status"])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
pub(crate) fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

/// Of a node in [`Topology::small`].
fn lid(name: &str) -> u16 {
    let fabric = Topology::small();
    fabric.lid(fabric.node(name), 1)
}

/// Of a host in [`Topology::small`].
fn port_guid(name: &str) -> String {
    let fabric = Topology::small();
    format!("{:#018x}", fabric.guid(fabric.node(name)) + 1)
}

/// [`Topology::small`], with `host13` on port 7 of `leaf3`.
fn with_host_at(rate: &'static str) -> Topology {
    let mut fabric = Topology::small();
    let (leaf, host) = (fabric.node("leaf3"), fabric.ca("host13", 1));
    fabric.cable((leaf, 7), (host, 1), rate);
    fabric
}

fn set_counter(sim: &Sim, node: &str, port: u8, counter: &str, value: u32) {
    sim.console(&format!(r#"PerformanceSet "{node}"[{port}] PortCounters.{counter}={value}"#));
}

/// A report without the time at which its simulation ran.
fn timeless(text: &str) -> String {
    match text.split_once("Simulated at ") {
        Some((before, after)) => format!("{before}{}", after.split_once(' ').unwrap().1),
        None => text.into(),
    }
}

#[test]
fn the_manual_shows_real_output() {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    for page in [
        "README",
        "docs/command",
        "docs/diagnosis",
        "docs/shape",
        "docs/cabling",
        "docs/slurm",
        "docs/jobs",
        "docs/known",
        "docs/routes",
        "docs/physical",
    ] {
        let manual = std::fs::read_to_string(root.join(page).with_extension("md")).unwrap();
        let examples: Vec<_> = manual.split("```console\n$ ibfabric ").skip(1).collect();
        assert!(!examples.is_empty());
        for example in examples {
            let (args, shown) = example.split("```").next().unwrap().split_once('\n').unwrap();
            let program = rigs::Program::new(rigs::ibfabric()).args(&args.replace('\'', ""));
            let printed = program.dir(root.join("ibfabric/tests/command/cases")).run().stdout;
            let (shown, printed) = (timeless(shown), timeless(&printed));
            match shown.strip_suffix("...\n") {
                Some(start) => assert!(printed.starts_with(start), "{args}: {printed}"),
                None => assert_eq!(printed, shown, "{args}"),
            }
        }
    }
}
