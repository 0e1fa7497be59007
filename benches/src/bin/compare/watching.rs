//! A sweep of `watch` beside a loop of `perfquery`, and a scrape beside a sweep.

use std::fmt::{self, Write};
use std::time::{Duration, Instant};
use std::{fs, thread};

use benches::median;
use ibfabric::Fabric;
use rigs::{Program, Sim, Watcher, sample};

use crate::runs::{PATIENCE, alternate};

const LOOPS: usize = 3;
/// On a large fabric they take over a minute, and so one of them confirms all LIDs.
const SWEEPS: usize = 25;

pub(crate) const HEADING: &str = "\
| Fabric | Ports | `perfquery` loop | Sweep | Loop / sweep | Slowest sweep | Scrape | Scrape / sweep \
| Metrics | Peak of `watch` |
|---|---|---|---|---|---|---|---|---|---|";

/// In seconds and megabytes.
pub(crate) struct Watching {
    fabric: String,
    ports: usize,
    stock: f64,
    sweeps: Vec<f64>,
    scrape: f64,
    size: f64,
    peak: f64,
}

/// A script that reads the 64-bit counters of each node's ports, and how many ports those are.
fn perfquery_loop(fabric: &Fabric) -> (String, usize) {
    let (mut script, mut ports) = (String::from("set -e\n"), 0);
    for end in fabric.nodes().flat_map(|node| node.end_ports()) {
        let own = end.node().ports().filter(|port| port.has_link() && port.end_port() == end);
        let numbers: Vec<_> = own.map(|port| port.number().to_string()).collect();
        writeln!(script, "perfquery -x {} {}", end.lid().unwrap(), numbers.join(",")).unwrap();
        ports += numbers.len();
    }
    (script, ports)
}

impl Watching {
    pub(crate) fn measure(name: &str, sim: &Sim, ours: &str) -> Self {
        let ours = |args| sim.attach(Program::new(ours).args(args)).timeout(PATIENCE);
        let fabric = Fabric::from_bytes(ours("discover").run().ok().as_bytes()).unwrap();
        let (script, ports) = perfquery_loop(&fabric);
        fs::write(sim.dir().join("loop"), script).unwrap();
        let [stock] = alternate(sim, LOOPS, [&["sh", "loop"]]);
        assert_eq!(stock.stdout.matches("# Port extended counters").count(), ports);

        // There is time for a scrape between two sweeps, so that neither slows the other.
        let interval = if ports > 1000 { 3.0 } else { 0.1 };
        let watcher = Watcher::start(ours("watch -i").arg(interval.to_string()));
        let (mut sweeps, mut scrapes, mut size) = (Vec::new(), Vec::new(), 0.0);
        // The first two came as it was being waited for.
        for turn in 0..SWEEPS + 2 {
            let start = Instant::now();
            let metrics = watcher.scrape();
            let scrape = start.elapsed().as_secs_f64();
            let value = |name| sample(&metrics, name).unwrap();
            assert_eq!(
                (value("ibfabric_ports"), value("ibfabric_unread_ports")),
                (ports as f64, 0.0)
            );
            let (sweep, age) =
                (value("ibfabric_sweep_duration_seconds"), value("ibfabric_sweep_age_seconds"));
            if turn >= 2 {
                sweeps.push(sweep);
                scrapes.push(scrape);
            }
            size = metrics.len() as f64 * 1e-6;
            // Until two thirds of the next interval have passed.
            let pause = interval * 5.0 / 3.0 - sweep - age - start.elapsed().as_secs_f64();
            thread::sleep(Duration::from_secs_f64(pause.max(0.0)));
        }

        let status = fs::read_to_string(format!("/proc/{}/status", watcher.process.pid())).unwrap();
        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        let peak = peak.parse::<f64>().unwrap() * 1024e-6;
        watcher.process.signal("TERM");
        assert_eq!(watcher.process.wait().ok(), "", "the fabric was quiet");
        let (fabric, scrape) = (name.into(), median(scrapes));
        Self { fabric, ports, stock: stock.seconds, sweeps, scrape, size, peak }
    }
}

impl fmt::Display for Watching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fabric, ports, stock, sweeps, scrape, size, peak } = self;
        let (sweep, slowest) = (median(sweeps.clone()), sweeps.iter().copied().fold(0.0, f64::max));
        write!(f, "| {fabric} | {ports} | {stock:.1} s | {sweep:.2} s | {:.0} ", stock / sweep)?;
        write!(f, "| {slowest:.2} s | {scrape:.2} s | {:.2} ", scrape / sweep)?;
        write!(f, "| {size:.0} MB | {peak:.0} MB |")
    }
}
