//! A made-up, healthy physical layer, for the demo and for tests.

use ibmad::wire::Capabilities;

use super::Simulator;
use crate::model::{BitErrors, DownReason, Fec, Firmware, LastDown, Limits, Module, Version};
use crate::model::{Node, Physical, Port};

const DAY: u32 = 86_400;
const PEER_WAS_RESET: DownReason = DownReason(37);

#[doc(hidden)]
impl Simulator {
    /// Gives each device firmware, each host a copper cable, and the switches optical ones.
    pub fn equip(&mut self) -> &mut Self {
        let mut physical = Physical::default();
        for node in self.fabric.nodes().filter(|node| !node.is_aggregator()) {
            physical.firmware.insert(node.id(), Ok(firmware(node)));
            physical.temperatures.insert(node.id(), Ok(48.0 + (node.id().index() % 9) as f64));
        }
        let mut cables = 0;
        for port in self.fabric.ports().filter(|port| port.has_physical_layer()) {
            let Some(peer) = port.peer() else {
                physical.modules.insert(port.id(), Ok(None));
                physical.last_downs.insert(port.id(), Ok(LastDown::default()));
                continue;
            };
            if port.first_end() != port {
                continue;
            }
            cables += 1;
            physical.fec.insert(port.id(), Ok(Fec(4)));
            for end in [port, peer] {
                physical.modules.insert(end.id(), Ok(Some(module(end, cables))));
                physical.bit_errors.insert(end.id(), Ok(bit_errors(end)));
                physical.last_downs.insert(end.id(), Ok(last_down(end)));
            }
        }

        let ends = self.fabric.end_ports().filter(|port| !port.node().is_aggregator());
        let has = (Capabilities::VENDOR_CLASS | Capabilities::PORT_INFO_EXTENDED).bits();
        for end in Vec::from_iter(ends.map(Port::id)) {
            if let Some(info) = &mut self.fabric.port_mut(end).info {
                info.set_capability_mask(info.capability_mask() | has as u32);
                info.set_capability_mask2(info.capability_mask2() | (has >> 32) as u16);
            }
        }
        self.fabric.sections.physical = Some(physical);
        self
    }

    /// What the devices answer, to stage a fault in.
    pub(crate) fn physical(&mut self) -> &mut Physical {
        self.fabric.sections.physical.get_or_insert_default()
    }
}

fn firmware(node: Node<'_>) -> Firmware {
    let (version, psid, days) = if node.is_switch() {
        (Version(27, 2012, 1010), "MT_0000000063", 90)
    } else {
        (Version(20, 39, 1002), "MT_0000000223", 12)
    };
    Firmware { version: Some(version), psid: Some(psid.into()), uptime_seconds: Some(days * DAY) }
}

fn module(port: Port<'_>, cable: usize) -> Module {
    let copper = Module {
        vendor: Some("Example".into()),
        part_number: Some("EX-DAC-2M".into()),
        serial_number: Some(format!("EX{cable:06}")),
        cable_type: Some("passive copper".into()),
        form_factor: Some("QSFP28".into()),
        length_metres: Some(2.0),
        ..Module::default()
    };
    if !port.with_peer().all(|end| end.node().is_switch()) {
        return copper;
    }
    Module {
        part_number: Some("EX-AOC-10M".into()),
        cable_type: Some("active cable".into()),
        length_metres: Some(10.0),
        celsius: Some(41.0 + f64::from(port.number() % 7)),
        celsius_limits: Some(Limits { low: -10.0, high: 80.0 }),
        rx_dbm: vec![-0.5, -0.8, -0.4, -1.1],
        rx_limits: Some(Limits { low: -10.0, high: 5.0 }),
        tx_dbm: vec![0.9, 0.7, 1.0, 0.8],
        tx_limits: Some(Limits { low: -7.0, high: 5.0 }),
        ..copper
    }
}

fn bit_errors(port: Port<'_>) -> BitErrors {
    BitErrors {
        seconds: (12 * DAY).into(),
        raw_ber: Some(f64::from(1 + port.number() % 9) / 1e8),
        effective_ber: Some(0.0),
        symbol_ber: Some(0.0),
        effective_errors: Some(0),
        symbol_errors: Some(0),
    }
}

/// A switch remembers that its host was rebooted.
fn last_down(port: Port<'_>) -> LastDown {
    let has_host = port.node().is_switch() && port.peer().is_some_and(|peer| peer.node().is_host());
    LastDown { local: has_host.then_some(PEER_WAS_RESET), remote: None }
}
