//! The section PORTS, which has each port's PortInfo. Some releases leave out the ports that are
//! down, so one without a row is not known to be.

use ibmad::wire::{
    Capabilities, Guid, Lid, MlnxExtPortInfo, PhysState, PortInfo, PortState, Speed, Width,
};

use super::fields::{self, Columns};
use super::nodes::{Draft, Place};
use super::table::{Column, Row, Table};
use crate::error::Result;
use crate::model::{Fabric, ListedState, PortId};

/// A cell of speeds, which joins four fields of the wire, a byte for each.
#[derive(Clone, Copy, Default)]
struct SpeedCell {
    base: u8,
    extended: u8,
    /// Mellanox's own.
    vendor: u8,
    extended2: u8,
}

impl SpeedCell {
    fn read(row: &Row<'_, '_>, column: Column) -> Result<Self, String> {
        let number = row.number::<u32>(column)?.unwrap_or(0);
        let [base, extended, vendor, extended2] = number.to_le_bytes();
        Ok(Self { base, extended, vendor, extended2 })
    }

    fn has_fdr10(self) -> bool {
        self.vendor & 1 != 0
    }

    /// The speed that an active cell names. The fastest field wins: NDR is both 0x800 and 0x804.
    fn speed(self) -> Option<Speed> {
        let speed = match self {
            Self { extended2: 1, .. } => Speed::Xdr,
            Self { extended2: 2.., .. } | Self { extended: 16.., .. } => return None,
            Self { extended: 1.., .. } => Speed::from(u16::from(self.extended) << 8),
            Self { vendor: 1, .. } => Speed::Fdr10,
            Self { vendor: 2.., .. } | Self { base: 16.., .. } => return None,
            _ => Speed::from(u16::from(self.base)),
        };
        if speed.data_gbps().is_some() { Some(speed) } else { None }
    }
}

struct PortColumns {
    place: Place,
    guid: Column,
    lid: Column,
    lmc: Column,
    state: Column,
    phys_state: Column,
    width: Column,
    active: Column,
    supported: Column,
    enabled: Column,
    info: Columns<PortInfo>,
}

pub(super) fn read(table: &Table<'_>, draft: &mut Draft) -> Result<()> {
    let columns = PortColumns {
        place: Place::of(table)?,
        guid: table.column(&["PortGUID"]),
        lid: table.column(&["LID"]),
        lmc: table.column(&["LMC"]),
        state: table.column(&["PortState"]),
        phys_state: table.column(&["PortPhyState"]),
        width: table.column(&["LinkWidthActv"]),
        active: table.column(&["LinkSpeedActv"]),
        supported: table.column(&["LinkSpeedSup"]),
        enabled: table.column(&["LinkSpeedEn"]),
        info: Columns::of(table, fields::PORT_INFO),
    };
    let mut has_row = vec![false; draft.fabric.ports.len()];
    table.each_row(|row| {
        let port = draft.port(&row, columns.place)?.id();
        if std::mem::replace(&mut has_row[port.index()], true) {
            return Err("an earlier row is about this port".into());
        }
        columns.read(&row, &mut draft.fabric, port)
    })?;

    for id in (0..draft.fabric.ports.len()).map(PortId::new) {
        vouch_for_speed(&mut draft.fabric, id);
    }
    Ok(())
}

impl PortColumns {
    fn read(&self, row: &Row<'_, '_>, fabric: &mut Fabric, id: PortId) -> Result<(), String> {
        let port = fabric.port(id);
        let (has_addresses, is_external) = (port.end_port() == port, port.number() != 0);
        let state = row.number::<u8>(self.state)?.map(PortState::from);
        let phys_state = row.number::<u8>(self.phys_state)?.map(PhysState::from);
        let active = SpeedCell::read(row, self.active)?;

        let data = fabric.port_mut(id);
        let mut is_whole = state.is_some() && phys_state.is_some();
        if has_addresses {
            data.guid = row.number(self.guid)?.map_or(data.guid, Guid);
            data.lid = row.number(self.lid)?.map(Lid);
            data.lmc = row.number::<u8>(self.lmc)?;
            if data.lmc > Some(7) {
                return Err(self.lmc.is_wrong());
            }
            is_whole &= data.lid.is_some() && data.lmc.is_some();
        }
        if is_external && state != Some(PortState::Down) {
            data.width = row.number::<u8>(self.width)?.filter(|&it| it != 0).map(Width::from);
            data.speed = active.speed();
            is_whole &= data.width.is_some() && data.speed.is_some();
        }
        // In an attribute, a value that is missing would be a zero, and pass for a fact.
        if !is_whole {
            fabric
                .sections
                .states
                .insert(id, ListedState { state, phys_state, ..Default::default() });
            return Ok(());
        }

        let supported = SpeedCell::read(row, self.supported)?;
        let enabled = SpeedCell::read(row, self.enabled)?;
        let mut info = self.info.read(row)?;
        // On the wire, FDR10 reads as QDR.
        info.set_link_speed_active(if active.has_fdr10() { 4 } else { active.base })
            .set_link_speed_supported(supported.base)
            .set_link_speed_enabled(enabled.base)
            .set_link_speed_ext_active(active.extended)
            .set_link_speed_ext_supported(supported.extended)
            .set_link_speed_ext_enabled(enabled.extended)
            .set_link_speed_ext2_active(active.extended2)
            .set_link_speed_ext2_supported(supported.extended2 & 1)
            .set_link_speed_ext2_enabled(enabled.extended2);
        data.info = Some(info);
        if active.has_fdr10() || supported.has_fdr10() {
            let mut info = MlnxExtPortInfo::default();
            info.set_fdr10_active(active.has_fdr10())
                .set_fdr10_supported(supported.has_fdr10())
                .set_fdr10_enabled(enabled.has_fdr10());
            data.mlnx_info = Some(info);
        }
        Ok(())
    }
}

/// A PortInfo's extended speeds count only if its end port has the capability. The file's speed
/// stands whatever it says of that.
fn vouch_for_speed(fabric: &mut Fabric, id: PortId) {
    let port = fabric.port(id);
    let (Some(_), Some(speed)) = (port.info(), port.speed()) else { return };
    let end_port = port.end_port().id();
    let listed =
        ListedState { state: port.state(), phys_state: port.phys_state(), ..Default::default() };

    let Some(info) = &mut fabric.port_mut(end_port).info else {
        let data = fabric.port_mut(id);
        (data.info, data.mlnx_info) = (None, None);
        fabric.sections.states.insert(id, listed);
        return;
    };
    let needed = match speed {
        Speed::Xdr => Capabilities::MASK2 | Capabilities::EXTENDED_SPEEDS2,
        Speed::Fdr | Speed::Edr | Speed::Hdr | Speed::Ndr => Capabilities::EXTENDED_SPEEDS,
        _ => return,
    };
    let (first, second) = (needed.bits() as u32, (needed.bits() >> 32) as u16);
    info.set_capability_mask(info.capability_mask() | first);
    info.set_capability_mask2(info.capability_mask2() | second);
}
