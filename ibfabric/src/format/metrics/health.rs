//! A host's health.

use std::fmt::Display;
use std::path::Path;
use std::time::UNIX_EPOCH;

use super::text::{Text, labels};
use crate::analyze::Severity;
use crate::analyze::health::{CODES, Health, HealthPort, Role};
use crate::error::Result;
use crate::format::file;

impl Health {
    /// The verdict and the fabric's ports, in Prometheus's text format.
    pub fn metrics(&self) -> String {
        let mut text = Text::default();
        write_verdict(&mut text, self);
        let fabric = self.ports().iter().filter(|it| it.role == Role::Fabric);
        write_ports(&mut text, &Vec::from_iter(fabric));
        text.finish()
    }

    /// Writes those to a file, which appears whole or not at all.
    pub fn save_metrics(&self, path: impl AsRef<Path>) -> Result<()> {
        file::write(path.as_ref(), |out| out.write_all(self.metrics().as_bytes()))
    }
}

fn write_verdict(text: &mut Text, health: &Health) {
    text.gauge("ibfabric_health_ok", "Whether the host's ports have no fault.");
    text.sample("", u8::from(!health.has_faults()));
    text.gauge("ibfabric_health_timestamp_seconds", "When they were read.");
    text.sample("", health.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
    text.gauge("ibfabric_health_ports_active", "Ports that are Active, at the expected rate.");
    text.sample("", health.active);
    if let Some(expected) = health.expected {
        text.gauge("ibfabric_health_ports_expected", "How many should be.").sample("", expected);
    }

    text.gauge("ibfabric_health_findings", "Findings, by their code and severity.");
    for code in CODES {
        for severity in [Severity::Error, Severity::Warning, Severity::Info] {
            let findings = health.findings().iter();
            let number = findings.filter(|it| (it.code, it.severity) == (code, severity)).count();
            if number > 0 {
                text.sample(&labels(&[("code", &code), ("severity", &severity)]), number);
            }
        }
    }
    text.gauge("ibfabric_health_not_checked", "What could not be judged.");
    for what in health.not_checked().keys() {
        text.sample(&labels(&[("what", what)]), 1);
    }
}

fn write_ports(text: &mut Text, ports: &[&HealthPort]) {
    text.gauge("ibfabric_health_port_info", "Each port of the fabric.");
    for it in ports {
        let (port, card) = (it.port(), &it.seen.card);
        let more: [(_, &dyn Display); 3] = [
            ("link_layer", &port.link_layer),
            ("board", &card.board),
            ("firmware", &card.firmware),
        ];
        text.sample(&of_port(it, &more), 1);
    }
    text.gauge("ibfabric_health_port_active", "Whether it is Active.");
    for it in ports {
        text.sample(&of_port(it, &[]), u8::from(it.seen.is_active()));
    }
    text.gauge(
        "ibfabric_health_port_rate_bytes_per_second",
        "Its nominal rate, while it is Active.",
    );
    for it in ports.iter().filter(|it| it.seen.is_active() && it.port().rate_gbps > 0.0) {
        text.real(&of_port(it, &[]), it.port().rate_gbps * 1e9 / 8.0);
    }
    text.counter("ibfabric_health_port_events_total", "Its counters, by their names in sysfs.");
    for it in ports {
        for (name, &value) in it.counters() {
            text.sample(&of_port(it, &[("counter", name)]), value);
        }
    }
}

fn of_port(it: &HealthPort, more: &[(&str, &dyn Display)]) -> String {
    let port = it.port();
    labels(&[&[("device", &port.device as &dyn Display), ("port", &port.number)], more].concat())
}
