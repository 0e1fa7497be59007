//! Whole processes under ibsim: a stock tool, our command, and a bare loop that replays our MADs.
//!
//! Each argument is a topology file, or a fat tree as RADIXxPODS, such as `36x36`.

mod judging;
mod questions;
mod runs;
mod watching;

use std::fmt::Display;
use std::path::Path;

use judging::Judging;
use questions::Question;
use rigs::{Program, Sim, Topology};
use runs::{PATIENCE, alternate, compile, record};
use watching::Watching;

/// Fabrics with more nodes get three rounds instead of nine, and only discovery with `-o 16`.
const LARGE: usize = 20_000;

/// Whether the stock tool's output and ours say the same.
type Agree = fn(&str, &str) -> bool;

fn main() {
    if std::env::args().any(|arg| arg == judging::TIME_STEPS) {
        return judging::time_steps().unwrap();
    }
    let ours = std::env::current_exe().unwrap().with_file_name("ibfabric");
    println!(
        "| Fabric | Work | Stock | Ours | Stock / ours | Bare loop | Stock / bare | Ours / bare |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let (mut questions, mut judgings, mut watchings) = (Vec::new(), Vec::new(), Vec::new());
    for fabric in std::env::args().skip(1) {
        let tree =
            fabric.split_once('x').and_then(|(a, b)| Some((a.parse().ok()?, b.parse().ok()?)));
        let (name, sim) = match tree {
            Some((radix, pods)) => {
                let hosts = usize::from(pods) * usize::from(radix).pow(2) / 4;
                (format!("{hosts} hosts"), Sim::start(Topology::three_level(radix, pods)))
            }
            None => {
                (Path::new(&fabric).file_stem().unwrap().display().to_string(), Sim::load(&fabric))
            }
        };
        let is_large = ibfabric::Fabric::load(sim.topology_file()).unwrap().nodes().len() > LARGE;
        let rounds = if is_large { 3 } else { 9 };
        let mut comparison = Comparison { name, sim, ours: ours.to_str().unwrap(), rounds };

        if !is_large {
            comparison.race("ibnetdiscover", "discover", benches::same_topology);
        }
        comparison.race("ibnetdiscover -o 16", "discover -o 16", benches::same_topology);
        if is_large {
            continue;
        }

        // It stays, as a credit loop is proved with its help. It does not sweep, and so is idle.
        let _master = comparison.sim.opensm().args("--sweep 0").timeout(PATIENCE).master();
        let Comparison { name, sim, ours, .. } = &comparison;
        judgings.push(Judging::measure(name, sim, ours));
        if tree.is_some() {
            continue;
        }
        comparison.errors();
        comparison.diff();
        comparison.race("dump_fts -n", "routes", benches::same_tables_read);
        watchings.push(Watching::measure(name, sim, ours));
        questions.extend(Question::measure_all(name, sim, ours));
        comparison.age();
        comparison.errors();
    }
    print_table(questions::HEADING, &questions);
    print_table(judging::HEADING, &judgings);
    print_table(watching::HEADING, &watchings);
}

fn print_table(heading: &str, rows: &[impl Display]) {
    if !rows.is_empty() {
        println!("\n{heading}");
    }
    for row in rows {
        println!("{row}");
    }
}

struct Comparison<'a> {
    name: String,
    sim: Sim,
    ours: &'a str,
    rounds: usize,
}

impl Comparison<'_> {
    /// Prints the rows for time, memory and MADs.
    fn race(&self, stock: &str, ours: &str, agree: Agree) {
        let work = format!("`{stock}` and `{ours}`");
        let window = ours.split_once("-o ").map_or("8", |(_, window)| window);
        let stock: Vec<_> = stock.split(' ').collect();
        let ours: Vec<_> = [self.ours].into_iter().chain(ours.split(' ')).collect();

        let (_, stock_mads) = record(&self.sim, &stock);
        let (file, our_mads) = record(&self.sim, &ours);
        let replay = compile(&self.sim, "replay", "-libumad");
        let bare = [replay.to_str().unwrap(), file.to_str().unwrap(), window];

        // With 16 in flight, ours and the bare loop differ by less than the noise of a few rounds.
        let rounds = if window == "16" { 3 * self.rounds } else { self.rounds };
        let [stock, ours, bare] = alternate(&self.sim, rounds, [&stock, &ours, &bare]);
        assert!(agree(&stock.stdout, &ours.stdout), "{work} saw different fabrics");
        assert_eq!(bare.stdout, "done\n");
        self.row(&work, [stock.seconds, ours.seconds], Some(bare.seconds), 2, " s");
        self.row("Their peak memory", [stock.megabytes, ours.megabytes], None, 0, " MB");
        self.row("Their MADs", [stock_mads as f64, our_mads as f64], None, 0, "");
    }

    /// Gives each switch a counter above zero, as any real one has. The stock tool then reads each
    /// of its ports, and not only their sum.
    fn age(&mut self) {
        for switch in ibfabric::Fabric::load(self.sim.topology_file()).unwrap().switches() {
            let Some(port) = switch.ports().find(|port| port.has_link()) else { continue };
            let port = format!("\"S-{:016x}\"[{}]", switch.guid().0, port.number());
            self.sim.console(&format!("PerformanceSet {port} PortCounters.LinkDownedCounter=3"));
        }
        self.name += ", aged";
    }

    fn errors(&self) {
        self.race("ibqueryerrors --skip-sl", "errors", benches::same_nodes_checked);
    }

    fn diff(&self) {
        for file in ["old.json", "new.json"] {
            self.sim.attach(Program::new(self.ours).arg("snapshot").arg(file)).run().ok();
        }
        let diff = [self.ours, "diff", "old.json", "new.json"];
        let runs = alternate(&self.sim, self.rounds, [&["ibnetdiscover"], &diff]);
        let work = "`ibnetdiscover` and `diff` of two snapshots";
        self.row(work, runs.map(|run| run.seconds), None, 2, " s");
    }

    fn row(
        &self,
        work: &str,
        [stock, ours]: [f64; 2],
        bare: Option<f64>,
        digits: usize,
        unit: &str,
    ) {
        let figure = |value: f64| format!("{value:.digits$}{unit}");
        print!(
            "| {} | {work} | {} | {} | {:.2} |",
            self.name,
            figure(stock),
            figure(ours),
            stock / ours
        );
        match bare {
            Some(bare) => {
                println!(" {} | {:.2} | {:.2} |", figure(bare), stock / bare, ours / bare)
            }
            None => println!(" | | |"),
        }
    }
}
