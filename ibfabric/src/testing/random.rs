//! Random fabrics.

use fastrand::Rng;

use super::FabricBuilder;
use crate::{Fabric, NewNode, NodeKind, Rate};

const WIDTHS: [&str; 5] = ["1x", "2x", "4x", "8x", "12x"];
const SPEEDS: [&str; 9] = ["SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"];

/// A connected fabric with every oddity of a healthy one: all rates, routers, CAs with two ports,
/// parallel cables, cables from a switch to itself, and high port numbers. It is seen from a CA or
/// from a switch.
pub(crate) fn random_fabric(seed: u64) -> Fabric {
    let mut drawing =
        Drawing { builder: FabricBuilder::new(), random: Rng::with_seed(seed), has_host: false };
    let mut switches = Vec::new();
    for index in 0..drawing.random.u8(1..8) {
        let ports = *drawing.random.choice(&[8, 8, 12, 36, 150]).unwrap();
        let switch = drawing.builder.switch(&format!("switch{index}"), ports);
        if let Some(&other) = drawing.random.choice(&switches) {
            drawing.join(switch, other);
        }
        switches.push(switch);
    }
    let any_switch = |drawing: &mut Drawing| *drawing.random.choice(&switches).unwrap();

    for _ in 0..drawing.random.usize(..2 * switches.len()) {
        let (a, b) = (any_switch(&mut drawing), any_switch(&mut drawing));
        drawing.join(a, b);
    }
    for index in 0..drawing.random.u8(..24) {
        let switch = any_switch(&mut drawing);
        if drawing.free_port(switch, 0).is_some() {
            let kind = if drawing.random.u8(..8) == 0 { NodeKind::Router } else { NodeKind::Ca };
            let node =
                drawing.builder.node(kind, &format!("host{index} hca"), drawing.random.u8(1..3));
            drawing.join(switch, node);
            drawing.has_host = true;
            if drawing.random.bool() {
                let second = any_switch(&mut drawing);
                drawing.join(second, node);
            }
        }
    }
    if drawing.random.u8(..3) == 0 || !drawing.has_host {
        let start = any_switch(&mut drawing);
        drawing.builder.local_port((start, 0));
    }
    drawing.builder.topology()
}

struct Drawing {
    builder: FabricBuilder,
    random: Rng,
    has_host: bool,
}

impl Drawing {
    fn free_port(&mut self, node: NewNode, except: u8) -> Option<u8> {
        let free = self.builder.draft(node).ports().filter(|port| port.peer().is_none());
        let numbers: Vec<_> = free.map(|port| port.number()).filter(|&n| n != except).collect();
        self.random.choice(numbers)
    }

    /// Adds a cable, if both nodes have room.
    fn join(&mut self, a: NewNode, b: NewNode) -> Option<()> {
        let first = self.free_port(a, 0)?;
        let second = self.free_port(b, if a == b { first } else { 0 })?;
        let (width, speed) = (self.random.choice(WIDTHS)?, self.random.choice(SPEEDS)?);
        self.builder.rate(Rate { width: width.parse().unwrap(), speed: speed.parse().unwrap() });
        self.builder.cable((a, first), (b, second));
        Some(())
    }
}
