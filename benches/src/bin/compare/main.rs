//! Whole processes beside the stock tools, under ibsim.
//!
//! Each argument is a topology file, or a fat tree as RADIXxPODS, such as `36x36`.

mod runs;

use std::path::Path;

use rigs::{Program, Sim, Topology};
use runs::{Measured, alternate, compile, record};

/// Fabrics with more nodes get three rounds instead of five, and only discovery with `-o 16`.
const LARGE: usize = 20_000;

fn main() {
    let ours = std::env::current_exe().unwrap().with_file_name("ibfabric");
    println!("| Fabric | Work | Peer | Peer's | Ours | Peer's / ours |\n|---|---|---|---|---|---|");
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
        Comparison { name, sim, ours: ours.to_str().unwrap() }.run(tree.is_none());
    }
}

struct Comparison<'a> {
    name: String,
    sim: Sim,
    ours: &'a str,
}

impl Comparison<'_> {
    fn run(&self, with_routing: bool) {
        if ibfabric::Fabric::load(self.sim.topology_file()).unwrap().nodes().len() > LARGE {
            return self.discovery(3, &["-o", "16"]);
        }
        self.discovery(5, &[]);
        self.discovery(5, &["-o", "16"]);
        self.limit();
        if with_routing {
            self.sim.route();
            self.errors();
            self.diff();
        }
    }

    fn row(&self, work: &str, peer: &str, [theirs, ours]: [f64; 2], digits: usize, unit: &str) {
        let (name, ratio) = (&self.name, theirs / ours);
        println!(
            "| {name} | {work} | {peer} | {theirs:.digits$}{unit} | {ours:.digits$}{unit} | {ratio:.2} |"
        );
    }

    fn time_row(&self, work: &str, peer: &str, runs: [&Measured; 2]) {
        self.row(work, peer, runs.map(|run| run.seconds), 2, " s");
    }

    fn discovery(&self, rounds: usize, flags: &[&str]) {
        let commands =
            [&["ibnetdiscover"][..], &[self.ours, "discover"]].map(|it| [it, flags].concat());
        let [stock, ours] = alternate(&self.sim, rounds, [&commands[0], &commands[1]]);
        assert!(
            benches::same_topology(&stock.stdout, &ours.stdout),
            "they found different fabrics"
        );

        let (work, peer) =
            (format!("`{}`", commands[1][1..].join(" ")), format!("`{}`", commands[0].join(" ")));
        self.time_row(&work, &peer, [&stock, &ours]);
        if !flags.is_empty() {
            self.row("Its peak memory", &peer, [stock.megabytes, ours.megabytes], 0, " MB");
        }
    }

    /// Counts the SMPs of each, and replays ours with no work between them.
    fn limit(&self) {
        let (_, stock) = record(&self.sim, &["ibnetdiscover", "-o", "16"]);
        let (smps, ours) = record(&self.sim, &[self.ours, "discover"]);
        self.row("SMPs sent", "`ibnetdiscover`", [stock as f64, ours as f64], 0, "");

        let replay = compile(&self.sim, "replay", "-libumad");
        for window in ["8", "16"] {
            let replay = [replay.to_str().unwrap(), smps.to_str().unwrap(), window];
            let [bare, ours] =
                alternate(&self.sim, 5, [&replay, &[self.ours, "discover", "-o", window]]);
            assert_eq!(bare.stdout, "done\n");
            self.time_row(&format!("`discover -o {window}`"), "A bare loop", [&bare, &ours]);
        }
    }

    fn errors(&self) {
        let [stock, ours] =
            alternate(&self.sim, 5, [&["ibqueryerrors", "--skip-sl"], &[self.ours, "errors"]]);
        assert!(
            benches::same_nodes_checked(&stock.stdout, &ours.stdout),
            "they checked other nodes"
        );
        self.time_row("`errors`", "`ibqueryerrors --skip-sl`", [&stock, &ours]);
    }

    fn diff(&self) {
        for file in ["old.json", "new.json"] {
            self.sim.attach(Program::new(self.ours).arg("snapshot").arg(file)).run().ok();
        }
        let diff = [self.ours, "diff", "old.json", "new.json"];
        let [stock, ours] = alternate(&self.sim, 5, [&["ibnetdiscover"], &diff]);
        self.time_row("`diff` of two snapshots", "`ibnetdiscover`", [&stock, &ours]);
    }
}
