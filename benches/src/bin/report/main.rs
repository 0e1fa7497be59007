//! How large a report is, and how soon Chromium makes it usable, beside the fabric's SVG picture.
//!
//! The arguments are an interpreter that has Playwright, and any topology files. A fat tree of
//! 40,960 hosts is added to them.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use benches::median;
use ibfabric::sim::Simulator;
use ibfabric::{CheckOptions, Counter, Fabric, Options, Port, Report, Scanner, format};
use rigs::{Program, Topology};

const TRAFFIC: [Counter; 5] = [
    Counter::XmitWait,
    Counter::XmitData,
    Counter::RcvData,
    Counter::XmitPackets,
    Counter::RcvPackets,
];

fn main() -> ibfabric::Result<()> {
    let mut args = std::env::args().skip(1);
    let python = args.next().expect("name an interpreter");
    println!(
        "| Fabric | Size | Writing | Usable after | The picture | Ratio | A search | Sorting all links |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for path in args {
        let name = Path::new(&path).file_stem().unwrap().display().to_string();
        measure(&python, &name, &fullest_report(Fabric::load(&path)?)?)?;
    }
    let tree = Fabric::from_bytes(Topology::three_level(64, 40).to_string().as_bytes())?;
    measure(&python, "40960 hosts", &fullest_report(tree)?)
}

/// With routes, modules, and counters as after a year of work, which compress worst.
fn fullest_report(fabric: Fabric) -> ibfabric::Result<Report> {
    let cabled: Vec<_> = fabric.ports().filter(|port| port.has_link()).map(Port::id).collect();
    let mut simulator = Simulator::new(fabric)?;
    simulator.equip().age(1);
    let mut random = fastrand::Rng::with_seed(1);
    for port in cabled {
        for counter in TRAFFIC {
            simulator.set_counter(port, counter, random.u64(..1 << 56));
        }
        simulator.send_traffic(port, random.f64() * 1e10);
    }
    let options = CheckOptions::default().routes(true).physical(true);
    Scanner::simulate(simulator, Options::default())?.check_with(&options)
}

fn measure(python: &str, name: &str, report: &Report) -> ibfabric::Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let [page, picture] = ["report.html", "picture.svg"].map(|it| folder.path().join(it));
    let start = Instant::now();
    report.save_html(&page)?;
    let writing = start.elapsed().as_secs_f64();
    let megabytes = fs::metadata(&page).unwrap().len() as f64 * 1e-6;
    fs::write(&picture, format::svg(report.fabric()).findings(report).to_string()).unwrap();

    let script = Program::new(python).arg("-c").arg(include_str!("open.py"));
    let output = script.arg(&page).arg(&picture).timeout(Duration::from_secs(900)).run().ok();
    let mut figures = [vec![], vec![], vec![], vec![]];
    for round in output.lines() {
        for (figures, word) in figures.iter_mut().zip(round.split_whitespace()) {
            figures.push(word.parse().unwrap());
        }
    }
    let [usable, picture, search, sort] = figures.map(median);
    println!(
        "| {name} | {megabytes:.1} MB | {writing:.1} s | {usable:.2} s | {picture:.2} s | {:.1} \
         | {search:.2} s | {sort:.2} s |",
        usable / picture
    );
    Ok(())
}
