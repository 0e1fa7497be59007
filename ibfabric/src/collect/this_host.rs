//! Reading this host's ports from sysfs alone, which needs no root, no MAD and no libibumad.
//!
//! The driver asks the firmware for most of these files, so only those are read that tell of
//! trouble.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use ibmad::umad::{LocalDevice, sysfs};
use ibmad::wire::{Guid, PortState};

use super::discover::host_name;
use super::stat::ipoib_interfaces;
use crate::model::{Card, HostPort, Interface, Pcie, ThisHost, natural_order};
use crate::{Error, Result};

/// Of PerfMgt's counters, those that tell of trouble.
const PMA_COUNTERS: [&str; 11] = [
    "symbol_error",
    "link_error_recovery",
    "link_downed",
    "port_rcv_errors",
    "port_rcv_remote_physical_errors",
    "port_xmit_discards",
    "port_xmit_constraint_errors",
    "port_rcv_constraint_errors",
    "local_link_integrity_errors",
    "excessive_buffer_overrun_errors",
    "port_xmit_wait",
];

/// Reads the devices under a mount of sysfs, and touches none of those that are `excluded`.
pub(crate) fn read(root: &Path, excluded: &[String]) -> Result<ThisHost> {
    let class = root.join("class");
    let folder = class.join("infiniband");
    let mut host = ThisHost {
        name: host_name(),
        time: SystemTime::now(),
        boot_id: sysfs::text("/proc/sys/kernel/random/boot_id").ok(),
        simulated: false,
        ports: Vec::new(),
        unreadable: BTreeMap::new(),
    };

    let mut devices = Vec::new();
    for name in device_names(&class)? {
        if excluded.contains(&name) {
            continue;
        }
        match sysfs::device(&folder.join(&name)) {
            Ok(device) => devices.push(device),
            Err(cause) => {
                host.unreadable.insert(name, cause.to_string());
            }
        }
    }
    sysfs::mark_foreign(&folder, &mut devices);

    let interfaces = ipoib_interfaces(&class);
    for device in &devices {
        let card = read_card(device, &folder.join(&device.name));
        for port in &device.ports {
            let mut port = HostPort::new(card.clone(), port.clone());
            complete_port(&mut port, &class, interfaces.as_deref());
            host.ports.push(port);
        }
    }
    Ok(host)
}

fn device_names(class: &Path) -> Result<Vec<String>> {
    let folder = class.join("infiniband");
    let entries = match fs::read_dir(&folder) {
        Ok(entries) => entries,
        // No RDMA driver is loaded.
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && class.is_dir() => {
            return Ok(Vec::new());
        }
        Err(cause) => return Err(Error::Io { path: folder, cause }),
    };
    let mut names = Vec::new();
    for entry in entries.flatten() {
        names.push(sysfs::name(&entry.path()));
    }
    names.sort_by(|a, b| natural_order(a.as_bytes(), b.as_bytes()));
    Ok(names)
}

fn read_card(device: &LocalDevice, folder: &Path) -> Card {
    let mut card = Card::new(device);
    if let Ok(board) = sysfs::text(folder.join("board_id")) {
        card.board = board;
    }
    card.is_virtual = sysfs::is_virtual(folder);
    card.pci_address = sysfs::pci_address(folder);
    card.pcie = read_pcie(&folder.join("device"));
    card
}

/// A virtual function has a width of 0 and a speed of `Unknown`.
fn read_pcie(function: &Path) -> Option<Pcie> {
    let value = |file: &str| sysfs::quantity(function.join(file));
    Some(Pcie {
        lanes: value("current_link_width")? as u8,
        max_lanes: value("max_link_width")? as u8,
        speed: value("current_link_speed")?,
        max_speed: value("max_link_speed")?,
    })
}

fn complete_port(it: &mut HostPort, class: &Path, interfaces: Option<&[(Guid, Interface)]>) {
    let device = class.join("infiniband").join(&it.port.device);
    let folder = sysfs::port_folder(&device, it.port.number);
    it.has_lids = folder.join("lid").exists() && folder.join("sm_lid").exists();
    it.has_no_gids = folder.join("gids").is_dir() && !folder.join("gids/0").exists();
    // Each read of a bridge's counters fails, and adds a line to the kernel's log.
    let is_idle_function = it.card.is_virtual && it.port.state != PortState::Active;
    if it.port.foreign.is_some() || is_idle_function {
        return;
    }

    let rate = sysfs::text(folder.join("rate")).unwrap_or_default();
    if let Some((_, link)) = rate.trim_end_matches(')').split_once('(') {
        let (width, speed) = link.split_once(' ').unwrap_or((link, "SDR"));
        (it.width, it.speed) = (Some(width.to_lowercase()), Some(speed.into()));
    }
    read_counters(it, &folder);

    let guid = it.port.gid.guid();
    if !it.port.is_infiniband() {
        read_carrier_losses(it, &folder, class);
    } else if let Some(interfaces) = interfaces.filter(|_| guid != Guid(0)) {
        let own = interfaces.iter().filter(|(owner, _)| *owner == guid);
        let own: Vec<_> = own.map(|(_, interface)| interface.clone()).collect();
        if own.iter().any(|interface| interface.carrier == Some(false)) {
            it.port.pkeys = sysfs::pkeys(&device, it.port.number);
        }
        it.interfaces = Some(own);
    }
}

fn read_counters(it: &mut HostPort, folder: &Path) {
    let pma = read_numbers(PMA_COUNTERS.iter().map(|name| folder.join("counters").join(name)));
    let files = fs::read_dir(folder.join("hw_counters")).into_iter().flatten().flatten();
    // `lifespan` is how long the kernel keeps the others.
    let hw = read_numbers(files.map(|file| file.path()).filter(|it| !it.ends_with("lifespan")));
    (it.has_pma_counters, it.has_hw_counters) = (!pma.is_empty(), !hw.is_empty());
    it.counters.extend(pma.into_iter().chain(hw));
}

/// Each by its file's name.
fn read_numbers(files: impl Iterator<Item = PathBuf>) -> Vec<(String, u64)> {
    let mut numbers = Vec::new();
    for file in files {
        match sysfs::number(&file) {
            Ok(number) => numbers.push((sysfs::name(&file), number)),
            // The firmware has refused, as it would each of the others, with a line in the log.
            Err(cause) if cause.kind() == io::ErrorKind::InvalidInput => break,
            Err(_) => {}
        }
    }
    numbers
}

/// An Ethernet link's flaps are counted by its network interface.
fn read_carrier_losses(it: &mut HostPort, folder: &Path, class: &Path) {
    let Ok(interface) = sysfs::text(folder.join("gid_attrs/ndevs/0")) else { return };
    let name = "carrier_down_count";
    if let Ok(count) = sysfs::number(class.join("net").join(interface).join(name)) {
        it.counters.insert(name.into(), count);
    }
}

impl ThisHost {
    /// A simulator's devices, which have no files.
    pub(crate) fn simulated(devices: &[LocalDevice]) -> Self {
        let mut ports = Vec::new();
        for device in devices {
            for port in &device.ports {
                ports.push(HostPort::new(Card::new(device), port.clone()));
            }
        }
        let (time, unreadable) = (SystemTime::now(), BTreeMap::new());
        Self { name: None, time, boot_id: None, simulated: true, ports, unreadable }
    }
}
