mod physical;
mod seeded;
mod sentences;
mod unknowns;

use crate::sim::Simulator;
use crate::testing::{port, scanner};
use crate::{DiscoverOptions, Fabric, PortId, format};

/// What discovery finds of a fabric.
fn seen(truth: &Fabric) -> Fabric {
    seen_with(truth, |_| {})
}

fn seen_with(truth: &Fabric, stage: impl FnOnce(&mut Simulator)) -> Fabric {
    let mut simulator = Simulator::new(truth.clone().finish()).unwrap();
    stage(&mut simulator);
    scanner(simulator).discover_with(&DiscoverOptions::default().both_ends(true)).unwrap()
}

/// As much as a topology file keeps.
fn as_text(fabric: &Fabric) -> Fabric {
    Fabric::from_bytes(format::topology(fabric).to_string().as_bytes()).unwrap()
}

fn lines(old: &Fabric, new: &Fabric) -> Vec<String> {
    new.diff(old).to_string().lines().map(String::from).collect()
}

/// Plugs a port into another, at the rate that it last had. Their old cables are pulled.
fn replug(fabric: &mut Fabric, a: PortId, b: PortId) {
    fabric.disconnect(a);
    fabric.disconnect(b);
    fabric.connect(a, b);
    let (width, speed) = (fabric.port(a).width(), fabric.port(a).speed());
    (fabric.port_mut(b).width, fabric.port_mut(b).speed) = (width, speed);
}

fn plug(fabric: &mut Fabric, a: (&str, u8), b: (&str, u8)) {
    let [a, b] = [a, b].map(|(node, number)| port(fabric, node, number));
    replug(fabric, a, b);
}

/// Pulls all of a node's cables.
fn unplug(fabric: &mut Fabric, node: &str) {
    let ports: Vec<_> = fabric.find(node).unwrap().ports().map(|port| port.id()).collect();
    ports.into_iter().for_each(|port| fabric.disconnect(port));
}
