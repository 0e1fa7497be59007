//! What the benchmarks share.

mod codec;

pub use codec::{directed_smp, port_counters, port_info};

/// The middle of some figures.
pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Whether two topology files have the same block of lines for each node.
pub fn same_topology(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| {
        let mut nodes: Vec<_> = text.split("\nvendid=").skip(1).map(str::trim_end).collect();
        nodes.sort_unstable();
        nodes
    });
    !a.is_empty() && a == b
}
