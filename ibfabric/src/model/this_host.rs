//! This host's RDMA ports with all that sysfs says of them, as a health check needs it.

use std::collections::BTreeMap;
use std::time::SystemTime;

use ibmad::umad::sysfs::PciAddress;
use ibmad::umad::{LocalDevice, LocalPort};
use ibmad::wire::{Guid, NodeKind, PhysState, PortState};
use serde::{Deserialize, Serialize};

use super::Interface;

/// One reading of this host.
#[derive(Clone, Debug)]
pub(crate) struct ThisHost {
    pub(crate) name: Option<String>,
    pub(crate) time: SystemTime,
    /// It changes with each boot.
    pub(crate) boot_id: Option<String>,
    pub(crate) simulated: bool,
    pub(crate) ports: Vec<HostPort>,
    /// The devices whose ports' states could not be read, and why.
    pub(crate) unreadable: BTreeMap<String, String>,
}

/// What a kernel or a container does not offer is `None`, or empty.
#[derive(Clone, Debug)]
pub(crate) struct HostPort {
    /// It has P_Keys only if an interface lacks carrier.
    pub(crate) port: LocalPort,
    pub(crate) card: Card,
    /// Such as `4x`, and `NDR`.
    pub(crate) width: Option<String>,
    pub(crate) speed: Option<String>,
    pub(crate) has_lids: bool,
    /// Its GID table has no room, as when RoCE is turned off.
    pub(crate) has_no_gids: bool,
    pub(crate) interfaces: Option<Vec<Interface>>,
    /// By the names of their files.
    pub(crate) counters: BTreeMap<String, u64>,
    pub(crate) has_pma_counters: bool,
    pub(crate) has_hw_counters: bool,
}

/// A port's device.
#[derive(Clone, Debug)]
pub(crate) struct Card {
    pub(crate) kind: NodeKind,
    pub(crate) guid: Guid,
    /// The chip, such as `MT4129`.
    pub(crate) model: String,
    /// The product, such as `MT_0000000838`. Products with one chip have firmware of their own.
    pub(crate) board: String,
    pub(crate) firmware: String,
    pub(crate) is_virtual: bool,
    pub(crate) pci_address: Option<PciAddress>,
    pub(crate) pcie: Option<Pcie>,
}

/// A card's PCIe link, and the most that the card can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pcie {
    pub(crate) lanes: u8,
    pub(crate) max_lanes: u8,
    /// In GT/s.
    pub(crate) speed: f64,
    pub(crate) max_speed: f64,
}

impl HostPort {
    /// A port of which only libibumad's part is known.
    pub(crate) fn new(card: Card, port: LocalPort) -> Self {
        Self {
            port,
            card,
            width: None,
            speed: None,
            has_lids: true,
            has_no_gids: false,
            interfaces: None,
            counters: BTreeMap::new(),
            has_pma_counters: false,
            has_hw_counters: false,
        }
    }

    /// Whether it can carry a job's traffic.
    pub(crate) fn is_active(&self) -> bool {
        let needs_lids = self.port.is_infiniband() && self.has_lids;
        self.port.state == PortState::Active && (!needs_lids || self.port.is_routed())
    }

    /// Whether something is on the other end of its cable. Otherwise it may have none.
    pub(crate) fn has_signal(&self) -> bool {
        let dark = [PhysState::Sleep, PhysState::Polling, PhysState::Disabled];
        !dark.contains(&self.port.phys_state) || self.port.state == PortState::Active
    }

    pub(crate) fn is_same_model(&self, other: &Self) -> bool {
        self.card.board == other.card.board
    }
}

impl Card {
    /// A card of which only libibumad's part is known.
    pub(crate) fn new(device: &LocalDevice) -> Self {
        Self {
            kind: device.kind,
            guid: device.node_guid,
            model: device.model.clone(),
            board: device.model.clone(),
            firmware: device.firmware.clone(),
            is_virtual: false,
            pci_address: None,
            pcie: None,
        }
    }

    /// Which of its card's PCI functions it is.
    pub(crate) fn function(&self) -> Option<&str> {
        Some(&self.pci_address.as_ref()?.function)
    }

    pub(crate) fn slot(&self) -> Option<&str> {
        Some(&self.pci_address.as_ref()?.slot)
    }
}

/// What a later reading is compared with.
#[derive(Clone, Debug)]
pub(crate) struct LastRun {
    pub(crate) time: SystemTime,
    pub(crate) boot_id: Option<String>,
    pub(crate) ports: Vec<LastPort>,
}

/// Its fields are those of a state file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LastPort {
    pub(crate) device: String,
    pub(crate) port: u8,
    pub(crate) infiniband: bool,
    pub(crate) active: bool,
    /// Whether it has worked as one of the fabric's, in that run or an earlier one.
    pub(crate) in_use: bool,
    pub(crate) counters: BTreeMap<String, u64>,
}

impl LastRun {
    pub(crate) fn port(&self, port: &LocalPort) -> Option<&LastPort> {
        self.ports.iter().find(|last| last.device == port.device && last.port == port.number)
    }

    pub(crate) fn ports_in_use(&self) -> impl Iterator<Item = &LastPort> {
        self.ports.iter().filter(|it| it.in_use)
    }
}
