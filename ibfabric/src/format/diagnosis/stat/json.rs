//! The local devices, in JSON.

use ibmad::umad::{LocalDevice, LocalPort};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::Explanation;
use crate::format::json::{Text, object};
use crate::model::{Interface, Stat};

struct DeviceJson<'a> {
    stat: &'a Stat,
    device: &'a LocalDevice,
}

struct PortJson<'a> {
    stat: &'a Stat,
    port: &'a LocalPort,
}

#[derive(serde::Serialize)]
struct UnreadableJson<'a> {
    message: &'a str,
    name: &'a str,
}

impl Serialize for Stat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut devices = Vec::new();
        for device in self.devices() {
            devices.push(DeviceJson { stat: self, device });
        }
        let mut unreadable = Vec::new();
        for device in self.unreadable() {
            unreadable.push(UnreadableJson { message: &device.cause, name: &device.name });
        }
        object!(serializer, {
            "complete": self.is_complete(),
            "devices": devices,
            "unreadable": unreadable,
        })
    }
}

impl Serialize for DeviceJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { stat, device } = *self;
        let ports: Vec<_> = device.ports.iter().map(|port| PortJson { stat, port }).collect();
        object!(serializer, {
            "name": device.name,
            "kind": device.kind.to_string().to_lowercase(),
            "model": device.model,
            "firmware": device.firmware,
            "hardware": device.hardware,
            "node_guid": Text(device.node_guid),
            "system_guid": Text(device.system_guid),
            "ports": ports,
        })
    }
}

impl Serialize for PortJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { stat, port } = *self;
        object!(serializer, {
            "port": port.number,
            "guid": Text(port.gid.guid()),
            "link_layer": port.link_layer,
            "state": Text(port.state),
            "phys_state": Text(port.phys_state),
            "rate_gbps": port.rate_gbps,
            "lid": port.lid.0,
            "lmc": port.lmc,
            "sm_lid": port.sm_lid.0,
            "capability_mask": port.capabilities.bits() as u32,
            "interfaces": stat.interfaces(port),
            "explanations": stat.explain(port),
        })
    }
}

impl Serialize for Interface {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "name": self.name,
            "pkey": self.pkey.map(Text),
            "carrier": self.carrier,
        })
    }
}

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "code": self.code,
            "meaning": self.meaning,
            "action": self.action,
        })
    }
}
