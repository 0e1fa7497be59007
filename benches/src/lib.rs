//! What the benchmarks share.

mod agree;
mod codec;
mod mirror;
mod work;

pub use agree::{same_lines, same_nodes_checked, same_tables_read, same_topology};
pub use codec::{directed_smp, port_counters, port_info};
pub use mirror::Mirror;
pub use work::{Subject, WORK};

/// The middle of some figures.
pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
