//! Devices as sysfs shows them, for what libibumad does not read or gives up on. Shared with
//! `ibfabric`; not a public interface.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::{LocalDevice, LocalPort};
use crate::wire::{Capabilities, Guid, Lid, PKey};

/// Where the kernel lists the devices.
pub const DEVICES: &str = "/sys/class/infiniband";

/// The field of a card's vital product data by which NVIDIA's fabric manager finds its bridge.
const BRIDGE_MARK: &[u8] = b"SMDL=SW_MNG";
const BRIDGE_MODEL: &str = "MT4129";
const BRIDGE_FUNCTIONS: usize = 4;
const CONNECTX_7_GBPS: f64 = 400.0;

/// What a port is, if its link layer reads InfiniBand but it leads to no such fabric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    OmniPath,
    /// The ConnectX-7 through which a GPU board's NVSwitches are managed.
    NvSwitchBridge,
}

/// Such as `0000:1a:00.1`.
#[derive(Clone, Debug)]
pub struct PciAddress {
    /// All before the dot, which the functions of one card share.
    pub slot: String,
    pub function: String,
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.slot, self.function)
    }
}

/// A file's one value.
pub fn text(path: impl AsRef<Path>) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).trim().to_owned())
}

/// The number with which a file starts, as in `4: ACTIVE` and `0x1a`.
pub fn number<T: TryFrom<u64>>(path: impl AsRef<Path>) -> io::Result<T> {
    let text = text(path)?;
    let word = text.split(':').next().unwrap_or_default();
    let number = match word.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => word.parse(),
    };
    let number = number.ok().and_then(|number| T::try_from(number).ok());
    number.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "it holds no number"))
}

/// The same for a fraction with a unit, as in `2.5 Gb/sec (1X SDR)` and `32.0 GT/s PCIe`.
pub fn quantity(path: impl AsRef<Path>) -> Option<f64> {
    let quantity: f64 = text(path).ok()?.split(' ').next()?.parse().ok()?;
    if quantity.is_finite() && quantity > 0.0 { Some(quantity) } else { None }
}

/// A device, without its P_Keys. Only its ports' states must be readable; the rest is left at zero.
pub fn device(folder: &Path) -> io::Result<LocalDevice> {
    let text = |file: &str| text(folder.join(file)).unwrap_or_default();
    let guid = |file: &str| text(file).replace(':', "").parse().unwrap_or(Guid(0));
    let mut device = LocalDevice::new(&name(folder));
    if let Ok(kind) = number::<u8>(folder.join("node_type")) {
        device.kind = kind.into();
    }
    device.model = text("hca_type");
    device.firmware = text("fw_ver");
    device.hardware = text("hw_rev");
    device.node_guid = guid("node_guid");
    device.system_guid = guid("sys_image_guid");
    for number in numbers_in(&folder.join("ports"))? {
        device.ports.push(port(folder, number)?);
        device.num_ports = number;
    }
    Ok(device)
}

/// One port of a [`device`].
pub fn port(device: &Path, port_number: u8) -> io::Result<LocalPort> {
    let folder = port_folder(device, port_number);
    let state = |file: &str| {
        number::<u8>(folder.join(file)).map_err(|cause| {
            io::Error::new(cause.kind(), format!("ports/{port_number}/{file}: {cause}"))
        })
    };
    let mut port = LocalPort::new(&name(device), port_number);
    port.state = state("state")?.into();
    port.phys_state = state("phys_state")?.into();
    if let Ok(link_layer) = text(folder.join("link_layer")) {
        port.link_layer = link_layer;
    }
    // The kernel refuses this for a port that has no width, as one without a cable may not.
    port.rate_gbps = quantity(folder.join("rate")).unwrap_or(0.0);
    port.lid = Lid(number(folder.join("lid")).unwrap_or(0));
    port.lmc = number(folder.join("lid_mask_count")).unwrap_or(0);
    port.sm_lid = Lid(number(folder.join("sm_lid")).unwrap_or(0));
    port.sm_sl = number(folder.join("sm_sl")).unwrap_or(0);
    port.capabilities =
        Capabilities::from_bits_retain(number(folder.join("cap_mask")).unwrap_or(0));
    // An Ethernet port on which RoCE is off has no GID.
    port.gid = text(folder.join("gids/0")).unwrap_or_default().parse().unwrap_or_default();
    Ok(port)
}

/// A port's P_Key table. The driver may ask the firmware for each of its entries.
pub fn pkeys(device: &Path, port_number: u8) -> Vec<PKey> {
    let folder = port_folder(device, port_number).join("pkeys");
    let mut keys = Vec::new();
    while let Ok(key) = number(folder.join(keys.len().to_string())) {
        keys.push(PKey(key));
    }
    keys
}

pub fn port_folder(device: &Path, number: u8) -> PathBuf {
    device.join(format!("ports/{number}"))
}

/// The last part of a path.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The entries of a folder that are numbers, in order.
fn numbers_in(folder: &Path) -> io::Result<Vec<u8>> {
    let mut numbers = Vec::new();
    for entry in fs::read_dir(folder)? {
        numbers.extend(name(&entry?.path()).parse::<u8>());
    }
    numbers.sort_unstable();
    Ok(numbers)
}

pub fn pci_address(device: &Path) -> Option<PciAddress> {
    let address = name(&fs::read_link(device.join("device")).ok()?);
    let (slot, function) = address.rsplit_once('.')?;
    slot.contains(':').then(|| PciAddress { slot: slot.into(), function: function.into() })
}

/// Whether a device is a virtual function or a subfunction of another of this host.
pub fn is_virtual(device: &Path) -> bool {
    let has = |file: &str| device.join(file).symlink_metadata().is_ok();
    has("device/physfn") || has("device/sfnum")
}

/// Marks the ports that are [`Foreign`]. The devices are those of the folder `class`.
pub fn mark_foreign<'a>(class: &Path, devices: impl IntoIterator<Item = &'a mut LocalDevice>) {
    // The physical InfiniBand functions, by their PCI device if that is known.
    let mut cards: Vec<(Option<String>, Vec<&mut LocalDevice>)> = Vec::new();
    for device in devices {
        let folder = class.join(&device.name);
        if is_omni_path(&folder) {
            mark(device, Foreign::OmniPath);
        } else if device.ports.iter().any(LocalPort::is_infiniband) && !is_virtual(&folder) {
            let slot = pci_address(&folder).map(|address| address.slot);
            match cards.iter_mut().find(|(other, _)| slot.is_some() && *other == slot) {
                Some((_, functions)) => functions.push(device),
                None => cards.push((slot, vec![device])),
            }
        }
    }
    for (slot, functions) in cards {
        // A card's vital product data are slow to read, so this spares those that cannot be it.
        let is_alone = slot.is_some() && functions.len() == 1;
        if !is_alone && functions[0].model == BRIDGE_MODEL && is_bridge(class, &functions) {
            for function in functions {
                mark(function, Foreign::NvSwitchBridge);
            }
        }
    }
}

fn mark(device: &mut LocalDevice, foreign: Foreign) {
    for port in &mut device.ports {
        port.foreign = Some(foreign);
    }
}

/// udev may have renamed the device, and a container may hide its driver.
fn is_omni_path(device: &Path) -> bool {
    let driver = fs::read_link(device.join("device/driver")).unwrap_or_default();
    name(&driver) == "hfi1" || name(device).starts_with("hfi1_")
}

fn is_bridge(class: &Path, functions: &[&mut LocalDevice]) -> bool {
    let mut is_all_read = true;
    // Only some of its functions have the mark.
    for function in functions {
        match fs::read(class.join(&function.name).join("device/vpd")) {
            Ok(data) if data.windows(BRIDGE_MARK.len()).any(|it| it == BRIDGE_MARK) => return true,
            Ok(_) => {}
            Err(_) => is_all_read = false,
        }
    }
    // Only root may read those. But a ConnectX-7 for cables has at most two InfiniBand ports, and
    // four cards that a hypervisor has put in one slot are faster than one chip.
    let gbps: f64 = functions.iter().flat_map(|it| &it.ports).map(|port| port.rate_gbps).sum();
    !is_all_read && functions.len() == BRIDGE_FUNCTIONS && gbps <= CONNECTX_7_GBPS
}
