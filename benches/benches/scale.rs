//! Time and peak heap for each node, at 4,176 nodes and at 47,824, which is nearly a full subnet.
//!
//! An argument keeps only the jobs that have it in their names.

use std::time::Instant;

use benches::{Subject, WORK, median};

const ROUNDS: usize = 11;

fn main() {
    // `cargo test` only tries it.
    let is_real = std::env::args().any(|arg| arg == "--bench");
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let mut subjects = if is_real { [24, 56] } else { [4, 8] }.map(Subject::fat_tree);

    let [few, many] = subjects.each_ref().map(Subject::nodes);
    println!(
        "| For each node | Time, {few} nodes | {many} | Ratio | Heap, {few} | {many} | Ratio |"
    );
    println!("|---|---|---|---|---|---|---|");
    for &(name, job) in WORK.iter().filter(|(name, _)| name.contains(&filter)) {
        let mut microseconds = [vec![], vec![]];
        for _ in 0..ROUNDS {
            for (subject, microseconds) in subjects.iter_mut().zip(&mut microseconds) {
                let start = Instant::now();
                job(subject);
                microseconds.push(start.elapsed().as_secs_f64() * 1e6 / subject.nodes() as f64);
            }
        }
        // A shared machine changes its pace between rounds, so each has a ratio of its own.
        let [few, many] = &microseconds;
        let ratio = median(few.iter().zip(many).map(|(few, many)| many / few).collect());
        let [few, many] = microseconds.map(median);
        print!("| {name} | {few:.2} µs | {many:.2} µs | {ratio:.2} ");

        let [few, many] = subjects.each_mut().map(|subject| {
            allocation_counter::measure(|| job(subject)).bytes_max as f64 / subject.nodes() as f64
        });
        println!("| {few:.0} B | {many:.0} B | {:.2} |", many / few);
    }
}
