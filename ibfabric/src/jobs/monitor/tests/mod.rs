//! Stories on the simulator: what happens and when, and the events that it must give.

mod cables;
mod counters;
mod physical;
mod rules;
mod running;

use std::time::Duration;

use ibmad::Transport;

use crate::sim::{Incident, Simulator};
use crate::testing::{Tap, small};
use crate::{CheckOptions, Event, Fabric, Monitor, NodeId, Port, PortId, Scanner, Update};

/// A monitor that has taken its first sweep, and goes on every five seconds.
struct Watch {
    tap: Tap,
    scanner: Scanner,
    monitor: Monitor,
    /// The simulated fabric before anything happened, which has the simulator's IDs.
    built: Fabric,
    last: Update,
    /// All that has been told.
    events: Vec<Event>,
}

impl Watch {
    fn new(simulator: Simulator, options: CheckOptions) -> Self {
        let built = simulator.fabric.clone();
        let tap = Tap::new(simulator);
        let (mut scanner, mut monitor) = (tap.scanner(), Monitor::new(options));
        let last = monitor.update(&mut scanner).unwrap();
        Self { tap, scanner, monitor, built, events: last.events().into(), last }
    }

    fn small() -> Self {
        Self::new(small(), CheckOptions::default())
    }

    fn port(&self, node: &str, number: u8) -> PortId {
        crate::testing::port(&self.built, node, number)
    }

    fn node(&self, name: &str) -> NodeId {
        self.built.find(name).unwrap().id()
    }

    /// Has things happen a second from now.
    fn happen(&mut self, incidents: impl IntoIterator<Item = Incident>) -> &mut Self {
        self.happen_after(Duration::from_secs(1), incidents)
    }

    fn happen_after(
        &mut self,
        delay: Duration,
        incidents: impl IntoIterator<Item = Incident>,
    ) -> &mut Self {
        let mut simulator = self.tap.simulator();
        let at = simulator.now() + delay;
        for incident in incidents {
            simulator.schedule(at, incident);
        }
        drop(simulator);
        self
    }

    /// Pulls these cables of a node, and has the fabric routed around them.
    fn unplug(&mut self, node: &str, numbers: impl IntoIterator<Item = u8>) -> &mut Self {
        let ports: Vec<_> = numbers.into_iter().map(|number| self.port(node, number)).collect();
        self.happen(ports.into_iter().map(Incident::Unplug).chain([Incident::Activate]))
    }

    /// Puts them back as they were built.
    fn replug(&mut self, node: &str, numbers: impl IntoIterator<Item = u8>) -> &mut Self {
        let mut incidents = Vec::new();
        for number in numbers {
            if let Some(link) = self.built.port(self.port(node, number)).link() {
                let [a, b] = link.ends().map(Port::id);
                incidents.push(Incident::Plug(a, b));
            }
        }
        self.happen(incidents).happen([Incident::Activate])
    }

    /// The events of so many more sweeps, as `kind phase: summary`.
    fn told(&mut self, sweeps: usize) -> Vec<String> {
        let from = self.events.len();
        for _ in 0..sweeps {
            self.last = self.monitor.update(&mut self.scanner).unwrap();
            self.events.extend_from_slice(self.last.events());
        }
        self.events[from..].iter().map(line).collect()
    }

    #[track_caller]
    fn assert_quiet(&mut self, sweeps: usize) {
        assert_eq!(self.told(sweeps), [""; 0]);
    }

    /// The keys of the faults that a check finds against the fabric as it was built.
    fn keys_of_check(&mut self) -> Vec<String> {
        let options = CheckOptions::default().baseline(self.built.clone());
        let report = self.scanner.check_with(&options).unwrap();
        report.findings().iter().map(|finding| finding.key().into()).collect()
    }

    fn metrics(&self) -> String {
        crate::format::metrics(&self.last).to_string()
    }

    /// The value of the one sample of a family that has all these parts in its labels.
    #[track_caller]
    fn sample(&self, name: &str, parts: &[&str]) -> Option<f64> {
        let text = self.metrics();
        let lines = text.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
        let lines: Vec<_> = lines.filter(|line| parts.iter().all(|it| line.contains(it))).collect();
        assert!(lines.len() <= 1, "{lines:?}");
        Some(lines.first()?.rsplit(' ').next()?.parse().unwrap())
    }
}

fn line(event: &Event) -> String {
    format!("{} {}: {}", event.kind, event.phase, event.summary)
}

/// Each line up to its summary.
fn kinds(lines: Vec<String>) -> Vec<String> {
    lines.iter().map(|line| line.split(':').next().unwrap().into()).collect()
}
