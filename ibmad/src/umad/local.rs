//! The devices of this host, as the kernel describes them. Reading them needs no privilege.

use std::path::Path;
use std::{fmt, io};

use super::ffi::Library;
use super::sysfs::{self, Foreign};
use crate::Result;
use crate::wire::{Capabilities, Gid, Guid, Lid, NodeKind, PKey, PhysState, PortState};

/// An RDMA device of this host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocalDevice {
    /// The kernel's name for it, such as `mlx5_0`.
    pub name: String,
    /// CA, switch or router.
    pub kind: NodeKind,
    /// The model, such as `MT4123`.
    pub model: String,
    /// The firmware's version.
    pub firmware: String,
    /// The hardware's revision.
    pub hardware: String,
    /// The node's GUID.
    pub node_guid: Guid,
    /// The GUID shared by the devices of one card.
    pub system_guid: Guid,
    /// The number of ports that the kernel reports.
    pub num_ports: u8,
    /// Its ports. A switch has only port 0.
    pub ports: Vec<LocalPort>,
}

/// A port of this host. `Display` gives its name, such as `mlx5_0 port 1`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocalPort {
    /// The name of its device.
    pub device: String,
    /// Its number: from 1, or 0 on a switch.
    pub number: u8,
    /// `InfiniBand`, or `Ethernet` for RoCE.
    pub link_layer: String,
    /// The logical state.
    pub state: PortState,
    /// The physical state.
    pub phys_state: PhysState,
    /// The nominal rate in Gb/s: 40 for 4xQDR, or 0 if the kernel gives none.
    pub rate_gbps: f64,
    /// Its first LID.
    pub lid: Lid,
    /// It has 2 to this power LIDs.
    pub lmc: u8,
    /// The master subnet manager's LID, or 0 if there has been none.
    pub sm_lid: Lid,
    /// The master subnet manager's service level.
    pub sm_sl: u8,
    /// CapabilityMask.
    pub capabilities: Capabilities,
    /// Its subnet prefix and GUID.
    pub gid: Gid,
    /// Its P_Key table.
    pub pkeys: Vec<PKey>,
    #[doc(hidden)]
    pub foreign: Option<Foreign>,
}

impl LocalDevice {
    /// A CA with no ports.
    #[doc(hidden)]
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: NodeKind::Ca,
            model: String::new(),
            firmware: String::new(),
            hardware: String::new(),
            node_guid: Guid(0),
            system_guid: Guid(0),
            num_ports: 0,
            ports: Vec::new(),
        }
    }
}

impl LocalPort {
    /// An InfiniBand port that is down.
    #[doc(hidden)]
    pub fn new(device: &str, number: u8) -> Self {
        Self {
            device: device.into(),
            number,
            link_layer: "InfiniBand".into(),
            state: PortState::Down,
            phys_state: PhysState::Polling,
            rate_gbps: 0.0,
            lid: Lid(0),
            lmc: 0,
            sm_lid: Lid(0),
            sm_sl: 0,
            capabilities: Capabilities::empty(),
            gid: Gid::default(),
            pkeys: Vec::new(),
            foreign: None,
        }
    }

    /// Whether the port is InfiniBand, and not RoCE or Omni-Path.
    pub fn is_infiniband(&self) -> bool {
        // Kernels too old to say, and ibsim, get "IB" from libibumad.
        matches!(self.link_layer.as_str(), "InfiniBand" | "IB")
            && self.foreign != Some(Foreign::OmniPath)
    }

    /// Whether a subnet manager has made the port ready to send to LIDs.
    pub fn is_routed(&self) -> bool {
        // The state of a switch's base port 0 means nothing.
        let active = self.state == PortState::Active || self.number == 0;
        active && self.lid.is_unicast() && self.sm_lid.is_unicast()
    }
}

impl fmt::Display for LocalPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} port {}", self.device, self.number)
    }
}

/// A device that the kernel lists, but whose details could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} could not be read: {cause}")]
#[non_exhaustive]
pub struct UnreadableDevice {
    /// The kernel's name for it.
    pub name: String,
    /// What the system reported.
    pub cause: String,
}

/// All RDMA devices of this host, by name. One that cannot be read does not hide the others.
pub fn devices() -> Result<Vec<Result<LocalDevice, UnreadableDevice>>> {
    let library = Library::get()?;
    let listed = library.device_names();
    let mut names =
        listed.map_err(|cause| crate::Error::Io { port: "RDMA devices".into(), cause })?;
    names.sort();
    let mut devices = Vec::new();
    for name in names {
        let device = read_device(library, &name);
        devices.push(device.map_err(|cause| UnreadableDevice { name, cause: cause.to_string() }));
    }
    sysfs::mark_foreign(Path::new(sysfs::DEVICES), devices.iter_mut().flatten());
    Ok(devices)
}

/// libibumad gives up on a whole device if one of its ports has no rate, GID or P_Key. A port
/// without a cable may lack the first, and an Ethernet port the others.
fn read_device(library: &Library, name: &str) -> io::Result<LocalDevice> {
    library.device(name).or_else(|cause| {
        let folder = Path::new(sysfs::DEVICES).join(name);
        let mut device = sysfs::device(&folder).or(Err(cause))?;
        for port in &mut device.ports {
            port.pkeys = sysfs::pkeys(&folder, port.number);
        }
        Ok(device)
    })
}

/// The same for one port.
pub(super) fn read_port(library: &Library, device: &str, number: u8) -> io::Result<LocalPort> {
    library.port(device, number).or_else(|cause| {
        let folder = Path::new(sysfs::DEVICES).join(device);
        let port = sysfs::port(&folder, number).or(Err(cause))?;
        Ok(LocalPort { pkeys: sysfs::pkeys(&folder, number), ..port })
    })
}
