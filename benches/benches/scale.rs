//! Time and peak heap for each node, at 4,176 nodes and at 47,824, which is nearly a full subnet.

use std::time::Instant;

use benches::{Subject, WORK, median};

const ROUNDS: usize = 7;

fn main() {
    // `cargo test` only tries it.
    let is_real = std::env::args().any(|arg| arg == "--bench");
    let mut subjects = if is_real { [24, 56] } else { [4, 8] }.map(Subject::fat_tree);

    let [few, many] = subjects.each_ref().map(Subject::nodes);
    println!(
        "| For each node | Time, {few} nodes | {many} | Ratio | Heap, {few} | {many} | Ratio |"
    );
    println!("|---|---|---|---|---|---|---|");
    for &(name, job) in WORK {
        let mut microseconds = [vec![], vec![]];
        for _ in 0..ROUNDS {
            for (subject, microseconds) in subjects.iter_mut().zip(&mut microseconds) {
                let start = Instant::now();
                job(subject);
                microseconds.push(start.elapsed().as_secs_f64() * 1e6 / subject.nodes() as f64);
            }
        }
        let [few, many] = microseconds.map(median);
        print!("| {name} | {few:.2} µs | {many:.2} µs | {:.2} ", many / few);

        let [few, many] = subjects.each_mut().map(|subject| {
            allocation_counter::measure(|| job(subject)).bytes_max as f64 / subject.nodes() as f64
        });
        println!("| {few:.0} B | {many:.0} B | {:.2} |", many / few);
    }
}
