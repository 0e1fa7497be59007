//! The physical layer, as it was last read.

use std::time::UNIX_EPOCH;

use rustc_hash::FxHashSet;

use super::ports::guid_of;
use super::text::{Text, labels};
use crate::analyze::watch::PhysicalLook;
use crate::model::{Fabric, Limits, Module, Node, Port};

pub(super) fn write(text: &mut Text, look: &PhysicalLook) {
    let fabric = look.report.fabric();
    let began = fabric.sections.physical.as_ref().and_then(|physical| physical.time);
    let began = began.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    text.gauge("ibfabric_physical_timestamp_seconds", "When the physical layer was last read.");
    text.sample("", began.as_secs());
    text.gauge("ibfabric_physical_duration_seconds", "How long that took.");
    text.real("", look.duration.as_secs_f64());
    text.gauge("ibfabric_physical_complete", "Whether all that is supported could be read.");
    text.sample("", u8::from(fabric.is_physical_layer_complete()));

    write_devices(text, fabric);
    // Nodes may share a GUID, and Prometheus could not tell their ports apart.
    let mut seen = FxHashSet::default();
    let mut ports: Vec<_> = fabric.ports().filter(|port| port.has_physical_layer()).collect();
    ports.retain(|&port| seen.insert((guid_of(port), port.number())));
    write_modules(text, &ports);
    write_links(text, &ports);
}

/// The labels of a port's counters, and some more.
fn of_port(port: Port<'_>, more: &[(&str, &dyn std::fmt::Display)]) -> String {
    let (guid, number, name) = (guid_of(port), port.number(), port.node().name());
    labels(&[&[("guid", &guid as _), ("port", &number as _), ("node", &name as _)], more].concat())
}

fn write_devices(text: &mut Text, fabric: &Fabric) {
    let mut seen = FxHashSet::default();
    let nodes: Vec<Node> = fabric.nodes().filter(|node| seen.insert(node.guid())).collect();
    let of_node = |node: Node<'_>| labels(&[("guid", &node.guid()), ("node", &node.name())]);

    text.gauge("ibfabric_device_info", "Its model and firmware. It is always 1.");
    for &node in &nodes {
        let Ok(firmware) = node.firmware() else { continue };
        let labels = labels(&[
            ("guid", &node.guid()),
            ("node", &node.name()),
            ("model", &node.model_or_id().unwrap_or_default()),
            ("psid", &firmware.psid.as_deref().unwrap_or_default()),
            ("firmware", &firmware.version.map(|it| it.to_string()).unwrap_or_default()),
        ]);
        text.sample(&labels, 1);
    }
    text.gauge("ibfabric_device_uptime_seconds", "The time since it was reset.");
    for &node in &nodes {
        if let Some(seconds) = node.firmware().ok().and_then(|it| it.uptime_seconds) {
            text.sample(&of_node(node), seconds);
        }
    }
    text.gauge("ibfabric_device_temperature_celsius", "That of its chip's hottest spot.");
    for &node in &nodes {
        if let Ok(celsius) = node.temperature() {
            text.real(&of_node(node), celsius);
        }
    }
}

fn write_modules(text: &mut Text, ports: &[Port<'_>]) {
    let modules: Vec<_> = ports.iter().filter_map(|&it| Some((it, it.module().ok()??))).collect();
    text.gauge("ibfabric_module_info", "What is plugged into a port. It is always 1.");
    for &(port, module) in &modules {
        let Module { vendor, part_number, serial_number, cable_type, .. } = module;
        let [vendor, part, serial, cable_type] = [vendor, part_number, serial_number, cable_type]
            .map(|it| it.as_deref().unwrap_or_default());
        let more = [
            ("vendor", &vendor as _),
            ("part", &part as _),
            ("serial", &serial as _),
            ("cable_type", &cable_type as _),
        ];
        text.sample(&of_port(port, &more), 1);
    }

    text.gauge("ibfabric_module_temperature_celsius", "A module's temperature.");
    for &(port, module) in &modules {
        if let Some(celsius) = module.celsius {
            text.real(&of_port(port, &[]), celsius);
        }
    }
    text.gauge("ibfabric_module_temperature_limit_celsius", "Its own limits for that.");
    for &(port, module) in &modules {
        for (bound, celsius) in bounds(module.celsius_limits) {
            text.real(&of_port(port, &[("bound", &bound)]), celsius);
        }
    }

    text.gauge("ibfabric_module_power_dbm", "The optical power of each lane.");
    for &(port, module) in &modules {
        for (direction, powers) in [("rx", &module.rx_dbm), ("tx", &module.tx_dbm)] {
            for (lane, &dbm) in (1usize..).zip(powers) {
                text.real(&of_port(port, &[("direction", &direction), ("lane", &lane)]), dbm);
            }
        }
    }
    text.gauge("ibfabric_module_power_limit_dbm", "The module's own limits for that.");
    for &(port, module) in &modules {
        for (direction, limits) in [("rx", module.rx_limits), ("tx", module.tx_limits)] {
            for (bound, dbm) in bounds(limits) {
                text.real(&of_port(port, &[("direction", &direction), ("bound", &bound)]), dbm);
            }
        }
    }
}

fn bounds(limits: Option<Limits>) -> impl Iterator<Item = (&'static str, f64)> {
    limits.into_iter().flat_map(|Limits { low, high }| [("low", low), ("high", high)])
}

fn write_links(text: &mut Text, ports: &[Port<'_>]) {
    let read: Vec<_> = ports.iter().filter_map(|&it| Some((it, it.bit_errors().ok()?))).collect();
    text.gauge("ibfabric_port_bit_error_ratio", "A port's BER, since its counters were cleared.");
    for &(port, errors) in &read {
        let rates = [
            ("raw", errors.raw_ber),
            ("effective", errors.effective_ber),
            ("symbol", errors.symbol_ber),
        ];
        for (kind, ber) in rates {
            if let Some(ber) = ber {
                text.real(&of_port(port, &[("kind", &kind)]), ber);
            }
        }
    }
    text.gauge("ibfabric_port_bit_error_window_seconds", "The time since then.");
    for &(port, errors) in &read {
        text.real(&of_port(port, &[]), errors.seconds);
    }
    text.counter("ibfabric_port_bit_errors_total", "The errors in that time.");
    for &(port, errors) in &read {
        for (kind, count) in
            [("effective", errors.effective_errors), ("symbol", errors.symbol_errors)]
        {
            if let Some(count) = count {
                text.sample(&of_port(port, &[("kind", &kind)]), count);
            }
        }
    }

    text.gauge("ibfabric_port_fec_info", "Its link's FEC. It is always 1.");
    for &port in ports {
        if let Ok(fec) = port.fec() {
            text.sample(&of_port(port, &[("fec", &fec)]), 1);
        }
    }
    text.gauge("ibfabric_port_last_down_info", "Why its link last went down. It is always 1.");
    for &port in ports {
        if let Some(reason) = port.last_down().ok().and_then(|down| down.local) {
            text.sample(&of_port(port, &[("reason", &reason)]), 1);
        }
    }
}
