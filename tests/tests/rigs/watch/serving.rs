//! The HTTP server, the text file, and signals.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use rigs::{Program, Topology, request};
use serde_json::Value;

use super::*;

fn ibfabric(args: &str) -> Program {
    Program::new(rigs::ibfabric()).args(args)
}

#[test]
fn a_bare_port_is_on_loopback_and_only_metrics_are_served() {
    let watcher = Watcher::start(ibfabric("watch --sim demo -i 0.1"));
    assert!(watcher.address.starts_with("127.0.0.1:"));
    let status = |line| request(&watcher.address, line)[9..12].to_owned();
    assert_eq!(
        ["GET /metrics?x=1", "HEAD /metrics", "GET /", "POST /metrics", "?"].map(status),
        ["200", "200", "404", "405", "400"]
    );
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let output = ibfabric(&format!("watch --sim demo --listen {address}")).run().exits(2);
    assert!(output.stderr.contains(&format!("cannot listen at {address}: Address already in use")));
}

#[test]
fn a_scrape_sends_no_mad() {
    let mut process =
        ibfabric("watch --sim demo -i 3600 --listen 127.0.0.1:0 --debug --debug").spawn();
    process.wait_for("it has swept", |output| output.stderr.contains("watching"));
    let log = process.output().stderr;
    let address = log.split_once("http://").unwrap().1.split('/').next().unwrap();
    assert_eq!(sweeps(&request(address, "GET /metrics")), 1.0);
    assert!(log.contains(" send Get") && process.output().stderr == log);
}

#[test]
fn clients_that_are_stuck_hold_up_neither_sweeps_nor_scrapes_nor_the_end() {
    // Its metrics are more than a socket holds.
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tree"), Topology::two_level(8, 40, 32).to_string()).unwrap();
    let watcher = Watcher::start(ibfabric("watch --sim tree -i 0.1").dir(&folder));
    let mut stuck = Vec::new();
    for start in ["", "GET /met", "GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n"].repeat(7) {
        let mut stream = TcpStream::connect(&watcher.address).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        stuck.push(stream);
    }
    await_sweeps(&watcher, 2.0);
    assert!(watcher.scrape().len() > 7_000_000);
    watcher.process.signal("TERM");
    watcher.process.wait().exits(0);
}

#[test]
fn a_text_file_is_always_whole_and_keeps_no_values_after_a_signal() {
    for (signal, status) in [("TERM", 0), ("INT", 130)] {
        let folder = tempfile::tempdir().unwrap();
        let read = || std::fs::read_to_string(folder.path().join("ib.prom"));
        let mut process =
            ibfabric("watch --sim demo -i 0.01 --textfile ib.prom").dir(&folder).spawn();
        process.wait_for("it has written a few", |_| {
            let Ok(text) = read() else { return false };
            assert!(text.ends_with(" 0\n") && text.contains("hca_port_transmit_wait_total"));
            sweeps(&text) >= 5.0
        });
        process.signal(signal);
        process.wait().exits(status);
        assert_eq!(sample(&read().unwrap(), "ibfabric_up"), Some(0.0));
        assert!(!read().unwrap().contains("guid="));
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn counters_keeps_its_intervals_after_sigterm() {
    let sim = Sim::start(Topology::small());
    for flags in ["-c 100000 --json", "--stream"] {
        let mut process = sim.route().ibfabric(&format!("counters leaf2 -i 0.05 {flags}")).spawn();
        process.wait_for("three have come", |it| it.stdout.matches("\"ports\"").count() >= 3);
        process.signal("TERM");
        let stdout = process.wait().exits(143).stdout;
        let intervals: Vec<Value> = if flags == "--stream" {
            stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        } else {
            let report: Value = serde_json::from_str(&stdout).unwrap();
            assert_eq!(report["complete"], false);
            report["intervals"].as_array().unwrap().clone()
        };
        assert!(intervals.len() >= 3);
        assert!(intervals.iter().all(|it| it["ports"].as_array().unwrap().len() == 6));
    }
}
