//! Reading this host's devices through libibumad, and from sysfs what that lacks.

use std::fs;
use std::path::Path;

use ibmad::umad::{self, LocalDevice, LocalPort, UnreadableDevice};
use ibmad::wire::PKey;

use crate::model::natural_order;
use crate::{Guid, Interface, Result, Stat};

impl Stat {
    /// Reads this host's devices. One that cannot be read does not hide the others.
    pub fn read() -> Result<Self> {
        Ok(Self::of(umad::devices()?, Path::new("/sys/class")))
    }

    pub(crate) fn of(devices: Vec<Result<LocalDevice, UnreadableDevice>>, sysfs: &Path) -> Self {
        let mut stat = Self::default();
        for device in devices {
            match device {
                Ok(device) => stat.devices.push(device),
                Err(device) => stat.unreadable.push(device),
            }
        }
        let is_fdr10 = |LocalPort { device, number, .. }: &&LocalPort| {
            let rate = sysfs.join(format!("infiniband/{device}/ports/{number}/rate"));
            fs::read_to_string(rate).is_ok_and(|rate| rate.contains("FDR10"))
        };
        let ports = stat.devices.iter().flat_map(|device| &device.ports);
        stat.fdr10 = ports.filter(is_fdr10).map(|port| port.gid.guid()).collect();

        let folders = fs::read_dir(sysfs.join("net")).into_iter().flatten().flatten();
        stat.interfaces = folders.filter_map(|folder| interface(&folder.path())).collect();
        stat.interfaces.sort_by(|a, b| natural_order(a.1.name.as_bytes(), b.1.name.as_bytes()));
        stat
    }
}

/// An IPoIB address has 20 bytes: a queue pair, a subnet prefix, and the port's GUID.
fn interface(folder: &Path) -> Option<(Guid, Interface)> {
    let read = |file| Some(fs::read_to_string(folder.join(file)).ok()?.trim().to_owned());
    let digits = read("address")?.replace(':', "");
    let guid = digits.get(24..).filter(|guid| guid.len() == 16)?.parse().ok()?;
    let pkey = read("pkey").and_then(|key| u16::from_str_radix(key.strip_prefix("0x")?, 16).ok());
    // Linux refuses to give the carrier of an interface that is down.
    let carrier = read("carrier").map(|carrier| carrier == "1");
    let name = folder.file_name()?.to_string_lossy().into();
    Some((guid, Interface { name, pkey: pkey.map(PKey), carrier }))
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
