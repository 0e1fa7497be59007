//! Python beside Rust, under ibsim. The arguments are an interpreter and a topology file.
//!
//! Each side is a new process that times itself, from opening the port to closing it.

use std::time::{Duration, Instant};

use benches::median;
use ibfabric::{Options, Scanner};
use rigs::{Program, Sim};

const ROUNDS: usize = 9;

fn main() {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [flag] if flag == "--discover" => discover(),
        [python, fabric] => compare(python, &Sim::load(fabric)),
        _ => panic!("expected an interpreter and a topology file"),
    }
}

/// Prints the ports found, and the seconds taken.
fn discover() {
    let start = Instant::now();
    let fabric = Scanner::open(Options::default()).unwrap().discover().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    assert!(fabric.is_complete());
    println!("{} {seconds}", fabric.ports().count());
}

fn compare(python: &str, sim: &Sim) {
    let figures = |program| -> Vec<f64> {
        let output = sim.attach(program).timeout(Duration::from_secs(900)).run().ok();
        output.split_whitespace().map(|figure| figure.parse().unwrap()).collect()
    };
    let round = |_| {
        let rust = figures(Program::new(std::env::current_exe().unwrap()).arg("--discover"));
        let python = figures(Program::new(python).arg("-c").arg(include_str!("discover.py")));
        assert_eq!(rust[0], python[0], "they found different numbers of ports");
        [rust[0], rust[1], python[1], python[2]]
    };
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let [ports, rust, python, polars] =
        [0, 1, 2, 3].map(|index| median(rounds.iter().map(|it| it[index]).collect()));

    println!("| Work | Median of {ROUNDS} | Ratio |\n|---|---|---|");
    println!("| Discovery from Rust | {rust:.3} s | |");
    println!("| Discovery from Python | {python:.3} s | {:.2} of Rust's |", python / rust);
    println!("| {ports} ports to polars | {polars:.3} s | {:.3} of discovery |", polars / python);
}
