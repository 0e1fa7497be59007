//! The local devices, as `ibstat` prints them.

mod json;

use std::fmt::{self, Display, Formatter};

use ibmad::umad::{LocalDevice, LocalPort};
use ibmad::wire::{Guid, NodeKind, PhysState, PortState};

use crate::format::paragraph::paragraph;
use crate::model::{Printable, Stat};

/// The columns of a tab.
const TAB: usize = 8;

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
        Page { stat: self, layout }
    }
}

impl Display for Stat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display(StatLayout::Full).fmt(f)
    }
}

struct Page<'a> {
    stat: &'a Stat,
    layout: StatLayout,
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.layout == StatLayout::Names {
            return names(f, self.stat);
        }
        for device in &self.stat.devices {
            match self.layout {
                StatLayout::PortGuids => port_guids(f, device)?,
                StatLayout::Short => device_lines(f, device)?,
                _ if self.stat.is_one_port => self.ports_alone(f, device)?,
                _ => self.device_and_ports(f, device)?,
            }
        }
        Ok(())
    }
}

impl Page<'_> {
    fn device_and_ports(&self, f: &mut Formatter<'_>, device: &LocalDevice) -> fmt::Result {
        device_lines(f, device)?;
        for port in &device.ports {
            writeln!(f, "\tPort {}:", port.number)?;
            self.port_lines(f, port, "\t\t")?;
        }
        Ok(())
    }

    /// Asked for one port, `ibstat` only names the device, and indents nothing.
    fn ports_alone(&self, f: &mut Formatter<'_>, device: &LocalDevice) -> fmt::Result {
        writeln!(f, "{}: '{}'", kind_text(device.kind), Printable(&device.name))?;
        for port in &device.ports {
            writeln!(f, "Port {}:", port.number)?;
            self.port_lines(f, port, "")?;
        }
        Ok(())
    }

    fn port_lines(&self, f: &mut Formatter<'_>, port: &LocalPort, tabs: &str) -> fmt::Result {
        let guid = port.gid.guid();
        let fdr10 = if self.stat.fdr10.contains(&guid) { " (FDR10)" } else { "" };
        writeln!(f, "{tabs}State: {}", state_text(port.state))?;
        writeln!(f, "{tabs}Physical state: {}", phys_state_text(port.phys_state))?;
        writeln!(f, "{tabs}Rate: {}{fdr10}", port.rate_gbps)?;
        writeln!(f, "{tabs}Base lid: {}", port.lid)?;
        writeln!(f, "{tabs}LMC: {}", port.lmc)?;
        writeln!(f, "{tabs}SM lid: {}", port.sm_lid)?;
        writeln!(f, "{tabs}Capability mask: {:#010x}", port.capabilities.bits() as u32)?;
        writeln!(f, "{tabs}Port GUID: {guid}")?;
        writeln!(f, "{tabs}Link layer: {}", Printable(&port.link_layer))?;
        if self.layout == StatLayout::Explained {
            // In spaces, since a paragraph counts a tab as one column.
            self.explanations(f, port, &" ".repeat(tabs.len() * TAB))?;
        }
        Ok(())
    }

    fn explanations(&self, f: &mut Formatter<'_>, port: &LocalPort, margin: &str) -> fmt::Result {
        for explanation in self.stat.explain(port) {
            let meaning = Printable(&explanation.meaning).to_string();
            paragraph(f, &format!("{margin}=> "), &meaning)?;
            if let Some(action) = &explanation.action {
                paragraph(f, &format!("{margin}   Next: "), &Printable(action).to_string())?;
            }
        }
        Ok(())
    }
}

/// A device has a name even if nothing else of it could be read.
fn names(f: &mut Formatter<'_>, stat: &Stat) -> fmt::Result {
    let mut names = Vec::new();
    for device in &stat.devices {
        names.push(&device.name);
    }
    for device in &stat.unreadable {
        names.push(&device.name);
    }
    names.sort();
    for name in names {
        writeln!(f, "{}", Printable(name))?;
    }
    Ok(())
}

fn port_guids(f: &mut Formatter<'_>, device: &LocalDevice) -> fmt::Result {
    for port in &device.ports {
        if port.gid.guid() != Guid(0) {
            writeln!(f, "{}", port.gid.guid())?;
        }
    }
    Ok(())
}

fn device_lines(f: &mut Formatter<'_>, device: &LocalDevice) -> fmt::Result {
    let kind = kind_text(device.kind);
    writeln!(f, "{kind} '{}'", Printable(&device.name))?;
    writeln!(f, "\t{kind} type: {}", Printable(&device.model))?;
    writeln!(f, "\tNumber of ports: {}", device.num_ports)?;
    writeln!(f, "\tFirmware version: {}", Printable(&device.firmware))?;
    writeln!(f, "\tHardware version: {}", Printable(&device.hardware))?;
    writeln!(f, "\tNode GUID: {}", device.node_guid)?;
    writeln!(f, "\tSystem image GUID: {}", device.system_guid)
}

fn kind_text(kind: NodeKind) -> String {
    match kind {
        // Linux has this kind, and InfiniBand does not.
        NodeKind::Unknown(4) => "iWARP RNIC".into(),
        NodeKind::Unknown(_) => "???".into(),
        kind => kind.to_string(),
    }
}

fn state_text(state: PortState) -> String {
    match state {
        PortState::Init => "Initializing".into(),
        PortState::Unknown(_) => "???".into(),
        state => state.to_string(),
    }
}

fn phys_state_text(state: PhysState) -> String {
    match state {
        PhysState::Unknown(0) => "No state change".into(),
        PhysState::Unknown(_) => "???".into(),
        state => state.to_string(),
    }
}
