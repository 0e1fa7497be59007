//! The section `origin`: where, when and how the fabric was seen.

use serde::{Deserialize, Serialize};

use super::part::Part;
use super::places::{Loading, Place, Saving};
use super::values::Time;
use crate::{Origin, Result};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
struct Record {
    time: Option<Time>,
    device: Option<String>,
    port: Option<Place>,
    /// For other readers: it is in the port's PortInfo.
    #[serde(skip_deserializing)]
    subnet_prefix: Option<String>,
    simulated: bool,
    both_ends: bool,
    max_hops: Option<u8>,
}

pub(super) fn write(saving: &Saving) -> impl Serialize {
    let Origin { port, device, time, simulated, both_ends, max_hops } =
        saving.fabric.origin().clone();
    Record {
        time: time.map(Time),
        device,
        port: port.map(|port| saving.place(port)),
        subnet_prefix: saving.fabric.subnet_prefix().map(|prefix| format!("{prefix:#018x}")),
        simulated,
        both_ends,
        max_hops,
    }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    loading.fabric.origin = section.take(|record: Record| {
        let Record { time, device, port, simulated, both_ends, max_hops, .. } = record;
        let port = loading.port_if_any(port)?.map(|port| loading.fabric.port(port).end_port().id());
        Ok(Origin { port, device, time: time.map(|time| time.0), simulated, both_ends, max_hops })
    })?;
    Ok(())
}
