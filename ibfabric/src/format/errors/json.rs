//! The verdict on the error counters, in JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::{ErrorCheck, Excess};
use crate::format::json::{Why, gaps, object};
use crate::format::origin::origin;
use crate::model::{Counter, Port};

#[derive(serde::Serialize)]
struct FailedPort<'a> {
    #[serde(flatten)]
    port: Port<'a>,
    peer: Option<Port<'a>>,
    exceeded: Vec<Excess>,
}

#[derive(serde::Serialize)]
struct UnreadPort<'a> {
    #[serde(flatten)]
    port: Port<'a>,
    peer: Option<Port<'a>>,
    #[serde(flatten)]
    why: Why,
}

#[derive(serde::Serialize)]
struct ImpossibleCounter<'a> {
    #[serde(flatten)]
    port: Port<'a>,
    counter: Counter,
}

impl Serialize for ErrorCheck<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "routed": self.is_routed,
            "nodes_checked": self.nodes().count(),
            "bad_nodes": self.bad_nodes(),
            "ports_checked": self.ports_checked(),
            "failed_ports": self.failed_ports(),
            "ports": failed_ports(self),
            "unread": unread_ports(self),
            "impossible": impossible(self),
            "origin": origin(self.fabric),
            "gaps": gaps(self.fabric),
        })
    }
}

impl Serialize for Excess {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "counter": self.counter,
            "value": self.value,
            "saturated": self.saturated,
            "threshold": self.threshold,
        })
    }
}

fn failed_ports<'a>(check: &ErrorCheck<'a>) -> Vec<FailedPort<'a>> {
    let mut ports: Vec<FailedPort> = Vec::new();
    for &(port, excess) in check.exceeded() {
        // The counters of one port are together in the list.
        match ports.last_mut() {
            Some(last) if last.port == port => last.exceeded.push(excess),
            _ => ports.push(FailedPort { port, peer: port.peer(), exceeded: vec![excess] }),
        }
    }
    ports
}

fn unread_ports<'a>(check: &ErrorCheck<'a>) -> Vec<UnreadPort<'a>> {
    let mut ports = Vec::new();
    for &(port, reason) in check.unread() {
        ports.push(UnreadPort { port, peer: port.peer(), why: reason.into() });
    }
    ports
}

fn impossible<'a>(check: &ErrorCheck<'a>) -> Vec<ImpossibleCounter<'a>> {
    check.impossible.iter().map(|&(port, counter)| ImpossibleCounter { port, counter }).collect()
}
