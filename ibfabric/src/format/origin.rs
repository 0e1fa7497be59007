//! When a report's facts were read, and from where.

use std::time::SystemTime;

use ibmad::wire::Guid;
use serde::Serialize;

use super::json::Text;
use crate::analyze::wording::{end, list};
use crate::model::{Fabric, Port, Printable};

/// A report's `origin`. What the source does not say is null.
#[derive(Serialize)]
pub(crate) struct OriginJson<'a> {
    time: Option<String>,
    host: Option<String>,
    device: Option<&'a str>,
    port: Option<Port<'a>>,
    subnet_prefix: Option<Text<Guid>>,
    /// Most subnets have the default prefix, so it takes this to tell two apart.
    master: Option<Port<'a>>,
    simulated: bool,
    other_subnets: &'a [String],
}

pub(crate) fn origin(fabric: &Fabric) -> OriginJson<'_> {
    let origin = fabric.origin();
    let described_host = fabric.local_port().and_then(|port| port.node().host_name());
    OriginJson {
        time: origin.time.and_then(timestamp),
        host: origin.host.clone().or(described_host),
        device: origin.device.as_deref(),
        port: fabric.local_port(),
        subnet_prefix: fabric.subnet_prefix().map(|prefix| Text(Guid(prefix))),
        master: fabric.master(),
        simulated: origin.simulated,
        other_subnets: &origin.other_subnets,
    }
}

/// A report's time: in UTC, to the second.
pub(super) fn timestamp(time: SystemTime) -> Option<String> {
    Some(format!("{:.0}", jiff::Timestamp::try_from(time).ok()?))
}

/// A report's origin in a sentence.
pub(super) fn origin_line(fabric: &Fabric) -> String {
    let OriginJson { time, host, device, port, subnet_prefix, master, simulated, .. } =
        origin(fabric);
    let verb = if simulated { "Simulated" } else { "Read" };
    let mut line = match time {
        Some(time) => format!("{verb} at {time}"),
        None => format!("{verb} at an unknown time"),
    };
    if let Some(host) = host {
        line += &format!(" on {}", Printable(&host));
    }
    match (port, device) {
        (Some(port), Some(device)) => {
            line += &format!(", from {} ({})", end(port), Printable(device));
        }
        (Some(port), None) => line += &format!(", from {}", end(port)),
        (None, _) => line += ", from an unknown port",
    }
    if let Some(Text(prefix)) = subnet_prefix {
        line += &format!(", in subnet {prefix}");
    }
    if let Some(master) = master {
        line += &format!(", whose master is on {}", end(master));
    }
    match fabric.other_subnets_note() {
        Some(note) => format!("{line}. Not read: {note}."),
        None => line + ".",
    }
}

impl Fabric {
    /// Says which other ports of the scanning host lead to other subnets, if any do.
    pub(crate) fn other_subnets_note(&self) -> Option<String> {
        let ports = &self.origin().other_subnets;
        let names = list(ports.iter().map(|port| Printable(port)));
        match ports.len() {
            0 => None,
            1 => Some(format!("another subnet, behind {names}")),
            _ => Some(format!("other subnets, behind {names}")),
        }
    }
}
