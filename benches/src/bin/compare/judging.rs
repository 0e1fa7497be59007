//! What it takes to judge the routes, beside what it takes to read the tables.

use std::fmt;
use std::time::Instant;

use benches::median;
use ibfabric::{Options, Scanner};
use rigs::{Program, Sim};

use crate::runs::{PATIENCE, alternate};

/// The argument with which this program runs itself on the fabric.
pub(crate) const TIME_STEPS: &str = "--time-steps";
const ROUNDS: usize = 5;

pub(crate) const HEADING: &str = "\
| Fabric | Reading the tables | Judging | Judging / reading | Tables | Peak of `discover` \
| Peak of `routes` | Peak / (2 tables + `discover`) |
|---|---|---|---|---|---|---|---|";

/// Medians, in seconds and megabytes.
pub(crate) struct Judging {
    fabric: String,
    reading: f64,
    judging: f64,
    tables: f64,
    graph: f64,
    peak: f64,
}

/// Prints the seconds of reading, less the discovery before it, those of judging, and the
/// megabytes in the tables.
pub(crate) fn time_steps() -> ibfabric::Result<()> {
    let mut scanner = Scanner::open(Options::default())?;
    let start = Instant::now();
    scanner.discover()?;
    let discovered = Instant::now();
    let fabric = scanner.read_tables(None)?;
    let read = Instant::now();
    let routes = fabric.routes()?;
    let judging = read.elapsed().as_secs_f64();
    assert!(routes.to_string().contains("from each Active host to every LID"), "{routes}");

    let reading = (read - discovered).as_secs_f64() - (discovered - start).as_secs_f64();
    let tables = fabric.switches().filter_map(|switch| switch.forwarding_table());
    let bytes: usize = tables.map(|table| usize::from(table.top().0) + 1).sum();
    println!("{reading} {judging} {}", bytes as f64 * 1e-6);
    Ok(())
}

impl Judging {
    pub(crate) fn measure(fabric: &str, sim: &Sim, ours: &str) -> Self {
        let mut figures = [vec![], vec![], vec![]];
        for _ in 0..ROUNDS {
            let program = Program::new(std::env::current_exe().unwrap()).arg(TIME_STEPS);
            let line = sim.attach(program).timeout(PATIENCE).run().ok();
            for (figures, word) in figures.iter_mut().zip(line.split_whitespace()) {
                figures.push(word.parse().unwrap());
            }
        }
        let [reading, judging, tables] = figures.map(median);
        let runs = alternate(sim, ROUNDS, [&[ours, "discover", "-l"], &[ours, "routes"]]);
        let [graph, peak] = runs.map(|run| run.megabytes);
        Self { fabric: fabric.into(), reading, judging, tables, graph, peak }
    }
}

impl fmt::Display for Judging {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fabric, reading, judging, tables, graph, peak } = self;
        write!(f, "| {fabric} | {reading:.2} s | {judging:.2} s | {:.2} ", judging / reading)?;
        let allowed = 2.0 * tables + graph;
        write!(f, "| {tables:.1} MB | {graph:.1} MB | {peak:.1} MB | {:.2} |", peak / allowed)
    }
}
