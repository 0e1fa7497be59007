//! This host's own devices, as its kernel sees them.

use ibmad::umad::{LocalDevice, LocalPort, UnreadableDevice};
use ibmad::wire::PKey;

use crate::{Error, Guid, Result};

/// This host's RDMA devices and IPoIB interfaces. Reading them needs no root and no MADs.
///
/// `Display` gives `ibstat`'s layout; [`format::StatLayout`](crate::format::StatLayout) has others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stat {
    pub(crate) devices: Vec<LocalDevice>,
    pub(crate) unreadable: Vec<UnreadableDevice>,
    /// Each with its port's GUID.
    pub(crate) interfaces: Vec<(Guid, Interface)>,
    /// The GUIDs of the ports that run at FDR10, which has the nominal rate of QDR.
    pub(crate) fdr10: Vec<Guid>,
    /// Whether one port was asked for, which `ibstat` lays out differently.
    pub(crate) is_one_port: bool,
}

/// An IPoIB network interface.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    /// Its name, such as `ib0`.
    pub name: String,
    /// Its partition.
    pub pkey: Option<PKey>,
    /// Whether it has joined its broadcast group. `None` until it has been brought up.
    pub carrier: Option<bool>,
}

impl Stat {
    /// The devices that could be read, by name.
    pub fn devices(&self) -> &[LocalDevice] {
        &self.devices
    }

    /// The others.
    pub fn unreadable(&self) -> &[UnreadableDevice] {
        &self.unreadable
    }

    /// Whether each device could be read.
    pub fn is_complete(&self) -> bool {
        self.unreadable.is_empty()
    }

    /// A port's IPoIB interfaces, by name.
    pub fn interfaces(&self, port: &LocalPort) -> Vec<&Interface> {
        let mut own = Vec::new();
        for (guid, interface) in &self.interfaces {
            if port.is_infiniband() && *guid == port.gid.guid() {
                own.push(interface);
            }
        }
        own
    }

    /// Only this device, or this port, or this port of each device. It is an error if none is left.
    pub fn only(mut self, device: Option<&str>, port: Option<u8>) -> Result<Self> {
        if self.is_empty() {
            return Err(ibmad::Error::NoPort(Default::default()).into());
        }
        let ports = self.devices.iter().flat_map(|it| &it.ports);
        let mut present: Vec<_> = ports.map(LocalPort::to_string).collect();
        present.extend(self.unreadable.iter().map(|it| it.name.clone()));

        let mut wanted = Vec::new();
        if let Some(name) = device {
            wanted.push(name.to_owned());
            self.devices.retain(|it| it.name == name);
            self.unreadable.retain(|it| it.name == name);
        }
        if let Some(number) = port {
            wanted.push(format!("port {number}"));
            for device in &mut self.devices {
                device.ports.retain(|it| it.number == number);
            }
            self.devices.retain(|it| !it.ports.is_empty());
        }
        if self.is_empty() {
            let (wanted, present) = (wanted.join(" "), present.join(", "));
            return Err(Error::Invalid(format!("this host has no {wanted}; it has {present}")));
        }
        Ok(Self { is_one_port: port.is_some(), ..self })
    }

    fn is_empty(&self) -> bool {
        self.devices.is_empty() && self.unreadable.is_empty()
    }
}
