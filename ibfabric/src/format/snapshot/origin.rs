//! The section `origin`: where, when and how the fabric was seen.

use serde::{Deserialize, Serialize};

use super::ids::{Loading, PortRef, Saving};
use super::part::Part;
use super::values::Time;
use crate::Result;
use crate::model::Origin;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
struct Record {
    time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    device: Option<String>,
    port: Option<PortRef>,
    /// For other readers: it is in the port's PortInfo.
    #[serde(skip_deserializing)]
    subnet_prefix: Option<String>,
    simulated: bool,
    both_ends: bool,
    max_hops: Option<u8>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_subnets: Vec<String>,
}

pub(super) fn write(saving: &Saving) -> impl Serialize {
    let Origin { port, device, host, time, simulated, both_ends, max_hops, other_subnets } =
        saving.fabric.origin().clone();
    Record {
        time: time.map(Time),
        host,
        device,
        port: port.map(|port| saving.port(port)),
        subnet_prefix: saving.fabric.subnet_prefix().map(|prefix| format!("{prefix:#018x}")),
        simulated,
        both_ends,
        max_hops,
        other_subnets,
    }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let record: Record = section.parse()?;
    let port = loading.port_if_any(record.port).map_err(|message| section.error(message))?;
    loading.fabric.origin = Origin {
        // A switch is seen from its port 0, whichever port the file names.
        port: port.map(|port| loading.fabric.port(port).end_port().id()),
        device: record.device,
        host: record.host,
        time: record.time.map(|Time(time)| time),
        simulated: record.simulated,
        both_ends: record.both_ends,
        max_hops: record.max_hops,
        other_subnets: record.other_subnets,
    };
    Ok(())
}
