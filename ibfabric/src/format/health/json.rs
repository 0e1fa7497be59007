//! A host's health in JSON. Its findings have the fields of a check's.

use ibmad::wire::Guid;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::health::{Health, HealthFinding, HealthPort};
use crate::format::json::{Text, object};
use crate::format::origin::timestamp;
use crate::model::{HostPort, Pcie};

impl Serialize for Health {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let findings = self.findings().iter().map(|finding| FindingJson { health: self, finding });
        object!(serializer, {
            "complete": self.is_complete(),
            "healthy": !self.has_faults(),
            "headline": self.headline(),
            "expected": self.expected,
            "active": self.active,
            "findings": Vec::from_iter(findings),
            "ports": self.ports(),
            "unreadable": self.unreadable,
            "not_checked": self.not_checked(),
            "host": self.host,
            "time": timestamp(self.time),
            "since": self.since.and_then(timestamp),
            "simulated": self.simulated,
        })
    }
}

struct FindingJson<'a> {
    health: &'a Health,
    finding: &'a HealthFinding,
}

impl Serialize for FindingJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { health, finding } = *self;
        let mut ports = Vec::new();
        let mut key = finding.code.to_owned();
        for it in health.ports().iter().filter(|it| finding.ports.contains(it.port())) {
            ports.push(PortJson::of(&it.seen));
            let separator = if ports.len() == 1 { ':' } else { ',' };
            key += &format!("{separator}{}/{}", it.port().device, it.port().number);
        }
        object!(serializer, {
            "code": finding.code,
            "severity": Text(finding.severity),
            "summary": finding.summary,
            "ports": ports,
            "hosts": health.host.as_slice(),
            "evidence": finding.evidence,
            "action": finding.action,
            "key": key,
            "known": false,
            "note": (),
            "until": (),
        })
    }
}

/// A port as each report has it, with its device for the node.
#[derive(serde::Serialize)]
struct PortJson<'a> {
    node: &'a str,
    node_guid: Option<Text<Guid>>,
    port: u8,
    guid: Option<Text<Guid>>,
    lid: Option<u16>,
    state: String,
    phys_state: String,
    width: Option<&'a str>,
    speed: Option<&'a str>,
}

impl<'a> PortJson<'a> {
    fn of(it: &'a HostPort) -> Self {
        let known = |guid: Guid| (guid != Guid(0)).then_some(Text(guid));
        Self {
            node: &it.port.device,
            node_guid: known(it.card.guid),
            port: it.port.number,
            guid: known(it.port.gid.guid()),
            lid: (it.has_lids && it.port.is_infiniband()).then_some(it.port.lid.0),
            state: it.port.state.to_string(),
            phys_state: it.port.phys_state.to_string(),
            width: it.width.as_deref(),
            speed: it.speed.as_deref(),
        }
    }
}

impl Serialize for HealthPort {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let HostPort { port, card, interfaces, .. } = &self.seen;
        let known = |text: &'_ str| (!text.is_empty()).then(|| text.to_owned());
        object!(serializer, {
            "port": PortJson::of(&self.seen),
            "role": self.role(),
            "link_layer": port.link_layer,
            "rate_gbps": (port.rate_gbps > 0.0).then_some(port.rate_gbps),
            "model": known(&card.model),
            "board": known(&card.board),
            "firmware": known(&card.firmware),
            "pci_address": card.pci_address.as_ref().map(Text),
            "pcie": card.pcie,
            "interfaces": interfaces,
            "counters": self.counters(),
            "rises": self.rises(),
        })
    }
}

impl Serialize for Pcie {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "lanes": self.lanes,
            "max_lanes": self.max_lanes,
            "speed_gts": self.speed,
            "max_speed_gts": self.max_speed,
        })
    }
}
