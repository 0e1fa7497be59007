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
        let own = self.interfaces.iter().filter(|(guid, _)| *guid == port.gid.guid());
        own.map(|(_, interface)| interface).filter(|_| port.is_infiniband()).collect()
    }

    /// Only this device, or this port, or this port of each device. It is an error if none is left.
    pub fn only(mut self, device: Option<&str>, port: Option<u8>) -> Result<Self> {
        let present = self.devices.iter().flat_map(|it| &it.ports).map(LocalPort::to_string);
        let present: Vec<_> =
            present.chain(self.unreadable.iter().map(|it| it.name.clone())).collect();
        if present.is_empty() && self.devices.is_empty() {
            return Err(ibmad::Error::NoPort(Default::default()).into());
        }
        self.unreadable.retain(|it| device.is_none_or(|name| it.name == name));
        self.devices.retain_mut(|it| {
            it.ports.retain(|it| port.is_none_or(|number| it.number == number));
            device.is_none_or(|name| it.name == name) && (port.is_none() || !it.ports.is_empty())
        });
        if self.devices.is_empty() && self.unreadable.is_empty() {
            let wanted =
                device.map(String::from).into_iter().chain(port.map(|it| format!("port {it}")));
            let (wanted, present) = (Vec::from_iter(wanted).join(" "), present.join(", "));
            return Err(Error::Invalid(format!("this host has no {wanted}; it has {present}")));
        }
        Ok(Self { is_one_port: port.is_some(), ..self })
    }
}
