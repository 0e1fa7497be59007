//! Reading this host's devices through libibumad, and from sysfs what that lacks.

use std::fs;
use std::path::Path;

use ibmad::umad::{self, LocalDevice, LocalPort, UnreadableDevice, sysfs};
use ibmad::wire::{Guid, PKey};

use crate::Result;
use crate::model::{Interface, Stat, natural_order};

/// An IPoIB address has 20 bytes: a queue pair, a subnet prefix, and the port's GUID.
const ADDRESS_DIGITS: usize = 40;
const GUID_DIGITS: usize = 16;

impl Stat {
    /// Reads this host's devices. One that cannot be read does not hide the others.
    pub fn read() -> Result<Self> {
        Ok(Self::of(umad::devices()?, Path::new("/sys/class")))
    }

    pub(crate) fn of(devices: Vec<Result<LocalDevice, UnreadableDevice>>, class: &Path) -> Self {
        let mut stat = Self::default();
        for device in devices {
            match device {
                Ok(device) => stat.devices.push(device),
                Err(device) => stat.unreadable.push(device),
            }
        }
        let ports = stat.devices.iter().flat_map(|device| &device.ports);
        stat.fdr10 =
            ports.filter(|port| is_fdr10(port, class)).map(|port| port.gid.guid()).collect();

        stat.interfaces = ipoib_interfaces(class).unwrap_or_default();
        stat
    }
}

/// Each with its port's GUID, by name. A container may have no folder of them.
pub(super) fn ipoib_interfaces(class: &Path) -> Option<Vec<(Guid, Interface)>> {
    let mut interfaces = Vec::new();
    for folder in fs::read_dir(class.join("net")).ok()?.flatten() {
        interfaces.extend(ipoib_interface(&folder.path()));
    }
    interfaces.sort_by(|(_, a), (_, b)| natural_order(a.name.as_bytes(), b.name.as_bytes()));
    Some(interfaces)
}

/// libibumad gives only the rate's number, which is the same for QDR.
fn is_fdr10(port: &LocalPort, class: &Path) -> bool {
    let folder = sysfs::port_folder(&class.join("infiniband").join(&port.device), port.number);
    read_value(&folder, "rate").is_some_and(|rate| rate.contains("FDR10"))
}

/// An interface and its port's GUID, if it is an IPoIB one.
fn ipoib_interface(folder: &Path) -> Option<(Guid, Interface)> {
    let address = read_value(folder, "address")?.replace(':', "");
    if address.len() != ADDRESS_DIGITS {
        return None;
    }
    let guid = address.get(ADDRESS_DIGITS - GUID_DIGITS..)?.parse().ok()?;
    // Linux refuses to give the carrier of an interface that is down.
    let carrier = read_value(folder, "carrier").map(|carrier| carrier == "1");
    let name = folder.file_name()?.to_string_lossy().into();
    let pkey = sysfs::number(folder.join("pkey")).ok().map(PKey);
    Some((guid, Interface { name, pkey, carrier }))
}

fn read_value(folder: &Path, file: &str) -> Option<String> {
    sysfs::text(folder.join(file)).ok()
}

#[cfg(test)]
mod tests {
    use ibmad::wire::Gid;

    use super::*;
    use crate::{Lid, PhysState, PortState};

    /// An Active port, and these files.
    fn stat(files: &[(&str, &str)]) -> Stat {
        let sysfs = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = sysfs.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        let mut port = LocalPort::new("mlx4_0", 1);
        (port.state, port.phys_state, port.rate_gbps) =
            (PortState::Active, PhysState::LinkUp, 40.0);
        (port.lid, port.sm_lid, port.pkeys) = (Lid(7), Lid(1), vec![PKey(0x7fff)]);
        port.gid = Gid::new(0xfe80 << 48, Guid(0x0002_c903_0000_1235));
        let mut device = LocalDevice::new("mlx4_0");
        device.ports.push(port);
        Stat::of(vec![Ok(device)], sysfs.path())
    }

    #[test]
    fn interfaces_are_found_by_the_guid_in_their_address() {
        let own = "80:00:02:08:fe:80:00:00:00:00:00:00:00:02:c9:03:00:00:12:35";
        let stat = stat(&[
            ("net/eth0/address", "00:02:c9:00:12:35"),
            ("net/ib0/address", own),
            ("net/ib0/pkey", "0xffff"),
            ("net/ib0/carrier", "0"),
            ("net/ib0.8010/address", own),
            ("net/ib0.8010/pkey", "0x8010"),
            ("net/ib0.8010/carrier", "0"),
            ("net/ib1/address", &own.replace(":35", ":36")),
            ("net/ib2/address", own),
            ("net/ib10/address", own),
            ("net/ib10/carrier", "1"),
        ]);
        let explanations = stat.explain(&stat.devices()[0].ports[0]);
        let expected = [
            "ib0 has no carrier: the port has not joined IPoIB's broadcast group.",
            "ib0.8010 has no carrier, as the port is not in its partition, 0x0010.",
            "ib2 is down.",
            "ib10 has carrier.",
        ];
        assert_eq!(Vec::from_iter(explanations[1..].iter().map(|it| &it.meaning)), expected);
        assert!(explanations[1].action.as_ref().unwrap().contains("why 0x0002c90300001235"));
    }

    #[test]
    fn fdr10_is_told_from_qdr() {
        let with = |rate| stat(&[("infiniband/mlx4_0/ports/1/rate", rate)]).to_string();
        assert!(with("40 Gb/sec (4X FDR10)").contains("\tRate: 40 (FDR10)\n"));
        assert!(with("40 Gb/sec (4X QDR)").contains("\tRate: 40\n"));
    }
}
