//! `ibfabric watch` in the background, and its metrics.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::{Background, Program};

/// A running `ibfabric watch --listen`, killed on drop.
#[derive(Debug)]
pub struct Watcher {
    /// Its process.
    pub process: Background,
    /// Where it listens.
    pub address: String,
}

impl Watcher {
    /// Starts an `ibfabric watch` on a free port, and waits until it has swept twice.
    pub fn start(watch: Program) -> Self {
        let mut process = watch.args("--listen 0").spawn();
        process.wait_for("it listens", |output| output.stderr.contains("/metrics\n"));
        let stderr = process.output().stderr;
        let (_, rest) = stderr.split_once("serving http://").unwrap();
        let address = rest.split('/').next().unwrap().to_owned();
        process.wait_for("it has swept", |_| {
            sample(&request(&address, "GET /metrics"), "ibfabric_sweeps_total") >= Some(2.0)
        });
        Self { process, address }
    }

    /// The text of its metrics.
    pub fn scrape(&self) -> String {
        let mut response = request(&self.address, "GET /metrics");
        assert!(response.starts_with("HTTP/1.0 200"), "{response}");
        response.drain(..response.find("\r\n\r\n").unwrap() + 4);
        response
    }
}

/// The whole response to a request, such as `GET /metrics`.
pub fn request(address: &str, line: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(format!("{line} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

/// The value of a series, which is given with all its labels.
pub fn sample(metrics: &str, series: &str) -> Option<f64> {
    metrics.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}
