//! `watch` under ibsim and OpenSM, and scraped by Prometheus.

mod events;
mod prometheus;
mod serving;

use rigs::{Sim, Watcher, sample, wait_until};

fn watch(sim: &Sim, flags: &str) -> Watcher {
    Watcher::start(sim.ibfabric(&format!("watch -i 0.2 {flags}")).host("host1"))
}

fn sweeps(metrics: &str) -> f64 {
    sample(metrics, "ibfabric_sweeps_total").unwrap()
}

fn await_sweeps(watcher: &Watcher, more: f64) {
    let last = sweeps(&watcher.scrape()) + more;
    wait_until("it has swept", || sweeps(&watcher.scrape()) >= last);
}

fn set_counter(sim: &Sim, port: &str, counter: &str, value: u64) {
    sim.console(&format!("PerformanceSet {port} PortCounters.{counter}={value}"));
}
