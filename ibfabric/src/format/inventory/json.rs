//! An inventory in JSON. Beside each fact is why it is null, if it is.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::Inventory;
use crate::format::json::{Text, gaps, object};
use crate::format::origin::origin;
use crate::model::{DownReason, Node, Port, Unavailable};

struct Device<'a>(Node<'a>);
struct Cable<'a>(Port<'a>);
struct Link<'a>(Port<'a>);
struct Reason(DownReason);

impl Serialize for Inventory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "devices": Vec::from_iter(self.devices().map(Device)),
            "cables": Vec::from_iter(self.cables().map(Cable)),
            "links": Vec::from_iter(self.links().map(Link)),
            "remarks": self.remarks(),
            "origin": origin(self.fabric()),
            "gaps": gaps(self.fabric()),
        })
    }
}

pub(super) fn why<T>(fact: Result<T, Unavailable>) -> Option<String> {
    fact.err().map(Unavailable::code)
}

impl Serialize for Device<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(node) = *self;
        let firmware = node.firmware().ok();
        object!(serializer, {
            "node": node,
            "model": node.model(),
            "psid": firmware.and_then(|it| it.psid.as_ref()),
            "firmware": firmware.and_then(|it| it.version).map(Text),
            "uptime_seconds": firmware.and_then(|it| it.uptime_seconds),
            "firmware_unavailable": why(node.firmware()),
            "celsius": node.temperature().ok(),
            "celsius_unavailable": why(node.temperature()),
        })
    }
}

impl Serialize for Cable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(port) = *self;
        let peer_module = port.peer().map(Port::module);
        object!(serializer, {
            "port": port,
            "peer": port.peer(),
            "module": port.module().ok(),
            "module_unavailable": why(port.module()),
            "peer_module": peer_module.and_then(Result::ok),
            "peer_module_unavailable": peer_module.and_then(why),
        })
    }
}

impl Serialize for Link<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(port) = *self;
        let down = port.last_down().unwrap_or_default();
        object!(serializer, {
            "port": port,
            "peer": port.peer(),
            "fec": port.fec().ok().map(Text),
            "fec_unavailable": why(port.fec()),
            "bit_errors": port.bit_errors().ok(),
            "bit_errors_unavailable": why(port.bit_errors()),
            "last_down": down.local.map(Reason),
            "remote_last_down": down.remote.map(Reason),
            "last_down_unavailable": why(port.last_down()),
        })
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, { "code": self.0.0, "reason": Text(self.0), })
    }
}
