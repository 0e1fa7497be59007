//! The local devices, as `ibstat` prints them.

use std::fmt::{self, Display, Formatter};

use ibmad::umad::{LocalDevice, LocalPort};

use super::wrap;
use crate::model::Printable;
use crate::{NodeKind, PhysState, PortState, Stat};

/// One of `ibstat`'s layouts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatLayout {
    /// Each device and its ports.
    #[default]
    Full,
    /// The same, with [what each port's state means](Stat::explain).
    Explained,
    /// The devices without their ports, as with `-s`.
    Short,
    /// The devices' names, as with `-l`.
    Names,
    /// The ports' GUIDs, as with `-p`.
    PortGuids,
}

impl Stat {
    /// The devices in a layout.
    pub fn display(&self, layout: StatLayout) -> impl Display + '_ {
        Page(self, layout)
    }
}

impl Display for Stat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Page(self, StatLayout::Full).fmt(f)
    }
}

struct Page<'a>(&'a Stat, StatLayout);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(stat, layout) = *self;
        match layout {
            StatLayout::Names => {
                let names = stat.devices.iter().map(|device| &device.name);
                let mut names =
                    Vec::from_iter(names.chain(stat.unreadable.iter().map(|it| &it.name)));
                names.sort();
                names.into_iter().try_for_each(|name| writeln!(f, "{}", Printable(name)))
            }
            StatLayout::PortGuids => {
                let guids = stat.devices.iter().flat_map(|it| &it.ports).map(|it| it.gid.guid());
                guids.filter(|guid| guid.0 != 0).try_for_each(|guid| writeln!(f, "{guid}"))
            }
            _ => stat.devices.iter().try_for_each(|device| self.device(f, device)),
        }
    }
}

impl Page<'_> {
    fn device(&self, f: &mut Formatter<'_>, device: &LocalDevice) -> fmt::Result {
        let kind = match device.kind {
            NodeKind::Unknown(4) => "iWARP RNIC".into(),
            NodeKind::Unknown(_) => "???".into(),
            kind => kind.to_string(),
        };
        let (name, is_short) = (Printable(&device.name), self.1 == StatLayout::Short);
        if self.0.is_one_port && !is_short {
            writeln!(f, "{kind}: '{name}'")?;
            return device.ports.iter().try_for_each(|port| self.port(f, port, ["", ""]));
        }
        writeln!(f, "{kind} '{name}'")?;
        writeln!(f, "\t{kind} type: {}", Printable(&device.model))?;
        writeln!(f, "\tNumber of ports: {}", device.num_ports)?;
        writeln!(f, "\tFirmware version: {}", Printable(&device.firmware))?;
        writeln!(f, "\tHardware version: {}", Printable(&device.hardware))?;
        writeln!(f, "\tNode GUID: {}", device.node_guid)?;
        writeln!(f, "\tSystem image GUID: {}", device.system_guid)?;
        let mut ports = device.ports.iter().filter(|_| !is_short);
        ports.try_for_each(|port| self.port(f, port, ["\t", "\t\t"]))
    }

    fn port(&self, f: &mut Formatter<'_>, port: &LocalPort, [head, tab]: [&str; 2]) -> fmt::Result {
        let state = match port.state {
            PortState::Init => "Initializing".into(),
            PortState::Unknown(_) => "???".into(),
            state => state.to_string(),
        };
        let phys_state = match port.phys_state {
            PhysState::Unknown(0) => "No state change".into(),
            PhysState::Unknown(_) => "???".into(),
            state => state.to_string(),
        };
        let rate = match port.rate_gbps {
            rate if self.0.fdr10.contains(&port.gid.guid()) => format!("{rate} (FDR10)"),
            rate => rate.to_string(),
        };
        writeln!(f, "{head}Port {}:", port.number)?;
        writeln!(f, "{tab}State: {state}\n{tab}Physical state: {phys_state}\n{tab}Rate: {rate}")?;
        writeln!(
            f,
            "{tab}Base lid: {}\n{tab}LMC: {}\n{tab}SM lid: {}",
            port.lid, port.lmc, port.sm_lid
        )?;
        writeln!(f, "{tab}Capability mask: {:#010x}", port.capabilities.bits() as u32)?;
        writeln!(f, "{tab}Port GUID: {}", port.gid.guid())?;
        writeln!(f, "{tab}Link layer: {}", Printable(&port.link_layer))?;
        if self.1 == StatLayout::Explained {
            let margin = tab.replace('\t', "        ");
            for it in self.0.explain(port) {
                wrap(f, &format!("{margin}=> "), &Printable(&it.meaning).to_string())?;
                let mut actions = it.action.iter().map(|action| Printable(action).to_string());
                actions.try_for_each(|action| wrap(f, &format!("{margin}   Next: "), &action))?;
            }
        }
        Ok(())
    }
}
