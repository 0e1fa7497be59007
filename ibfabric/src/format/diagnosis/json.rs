//! The same as JSON. A report, a trace, a diagnosis, pings and a host's devices are each the whole
//! object that the command prints.

use ibmad::umad::{LocalDevice, LocalPort};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use super::milliseconds;
use crate::format::json::{Text, Why, gaps, object};
use crate::{
    Break, Climb, Diagnosis, Explanation, Finding, Hop, Interface, Manager, Pings, Report, Stage,
    Stat, Step, Trace,
};

/// Implements `Serialize` by an object's fields.
macro_rules! objects {
    ($($type:ty => |$it:ident| $fields:tt)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let $it = self;
                object!(serializer, $fields)
            }
        }
    )*};
}

/// For each end, its error counters that are not zero, or why they were not read.
fn errors(hop: &Hop<'_>) -> [Value; 2] {
    hop.errors().map(|errors| match errors {
        Ok(errors) => {
            let values = errors.iter().map(|(counter, count)| (counter.name(), count.value()));
            let saturated = errors.iter().filter(|(_, count)| count.is_saturated());
            json!({
                "errors": Value::from_iter(values),
                "saturated": Vec::from_iter(saturated.map(|(counter, _)| counter.name())),
                "unread": null,
            })
        }
        Err(reason) => json!({ "errors": null, "saturated": null, "unread": Why::from(reason) }),
    })
}

struct Device<'a>(&'a Stat, &'a LocalDevice);
struct DevicePort<'a>(&'a Stat, &'a LocalPort);

objects! {
    Report => |it| {
        "complete": it.is_complete(),
        "findings": it.findings(),
        "stages": it.stages(),
        "gaps": gaps(it.fabric()),
    }
    Finding => |it| {
        "code": it.code().name(),
        "severity": Text(it.severity()),
        "summary": it.summary(),
        "ports": Vec::from_iter(it.ports()),
        "hosts": it.hosts(),
        "evidence": Vec::from_iter(it.evidence()),
        "action": it.action(),
    }
    Stage => |it| {
        "code": it.code,
        "name": it.name,
        "status": it.coverage.status(),
        "reason": it.coverage.reason(),
        "errors": it.errors,
        "warnings": it.warnings,
    }
    Trace => |it| {
        "complete": it.is_complete(),
        "source": it.source(),
        "destination": it.destination(),
        "lid": it.lid().0,
        "hops": it.hops(),
        "reached": match it.broken() {
            Some(Break::Unread(..)) => None,
            broken => Some(broken.is_none()),
        },
        "break": it.broken().map(|broken| {
            json!({ "cause": broken.code(), "message": it.describe_break() })
        }),
        "gaps": gaps(it.fabric()),
    }
    Hop<'_> => |it| {
        "from": it.from,
        "to": it.to,
        "rate": it.rate().map(Text),
        "readings": errors(it),
    }
    Diagnosis => |it| {
        "complete": it.is_complete(),
        "climbs": it.climbs(),
        "gaps": gaps(it.fabric()),
    }
    Climb => |it| {
        "name": it.name(),
        "port": it.port(),
        "peer": it.peer(),
        "broken": it.broken().map(|step| step.layer.code()),
        "steps": it.steps(),
        "best_gbps": it.best_gbps(),
        "conclusion": it.conclusion(),
    }
    Step => |it| {
        "layer": it.layer.code(),
        "outcome": Text(it.outcome),
        "summary": it.summary,
        "evidence": it.evidence,
        "action": it.action,
    }
    Manager<'_> => |it| {
        "port": it.port,
        "state": it.info.ok().map(|info| Text(info.state())),
        "priority": it.info.ok().map(|info| info.priority()),
        "activity": it.info.ok().map(|info| info.activity()),
        "unread": it.info.err().map(Why::from),
    }
    Pings => |it| {
        "complete": it.is_complete(),
        "lid": it.lid.0,
        "host": it.host,
        "sent": it.sent,
        "received": it.received,
        "min_ms": it.min.map(milliseconds),
        "mean_ms": it.mean.map(milliseconds),
        "max_ms": it.max.map(milliseconds),
    }
    Stat => |it| {
        "complete": it.is_complete(),
        "devices": Vec::from_iter(it.devices().iter().map(|device| Device(it, device))),
        "unreadable": Vec::from_iter(it.unreadable().iter().map(|device| {
            json!({ "name": device.name, "message": device.cause })
        })),
    }
    Device<'_> => |it| {
        "name": it.1.name,
        "kind": it.1.kind.to_string().to_lowercase(),
        "model": it.1.model,
        "firmware": it.1.firmware,
        "hardware": it.1.hardware,
        "node_guid": Text(it.1.node_guid),
        "system_guid": Text(it.1.system_guid),
        "ports": Vec::from_iter(it.1.ports.iter().map(|port| DevicePort(it.0, port))),
    }
    DevicePort<'_> => |it| {
        "port": it.1.number,
        "guid": Text(it.1.gid.guid()),
        "link_layer": it.1.link_layer,
        "state": Text(it.1.state),
        "phys_state": Text(it.1.phys_state),
        "rate_gbps": it.1.rate_gbps,
        "lid": it.1.lid.0,
        "lmc": it.1.lmc,
        "sm_lid": it.1.sm_lid.0,
        "capability_mask": it.1.capabilities.bits() as u32,
        "interfaces": it.0.interfaces(it.1),
        "explanations": it.0.explain(it.1),
    }
    Interface => |it| {
        "name": it.name,
        "pkey": it.pkey.map(Text),
        "carrier": it.carrier,
    }
    Explanation => |it| {
        "code": it.code,
        "meaning": it.meaning,
        "action": it.action,
    }
}
