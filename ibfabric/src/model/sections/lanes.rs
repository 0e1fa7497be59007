//! The sections `path_sls` and `sl_to_vl`, which together give the virtual lanes of some routes.
//!
//! They are collected only for the routes on a cycle of the forwarding tables.

use ibmad::Failure;
use ibmad::wire::{Attribute, Lid, SmpAttribute};

use super::{Answers, without_ids};
use crate::model::assemble::NewIds;
use crate::model::{Cause, Fabric, Port, PortId, Renumber};

/// The service level that the subnet administrator gives each route. `None` if it has no path for
/// it, as between partitions.
pub(crate) type PathSls = Answers<RouteKey, Option<u8>>;
/// How each switch maps service levels to lanes, between two of its ports.
pub(crate) type SlToVlTables = Answers<Turn, SlToVl>;

/// The route from a host's port to a LID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RouteKey {
    pub(crate) source: PortId,
    pub(crate) lid: Lid,
}

/// The two ports by which a packet passes through a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn {
    pub(crate) entry: PortId,
    pub(crate) exit: PortId,
}

/// The virtual lane of each service level, in four bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlToVl(pub(crate) [u8; 8]);

impl SlToVl {
    /// The modifier that asks a switch for the table between two ports.
    pub(crate) fn modifier(entry: u8, exit: u8) -> u32 {
        u32::from(entry) << 8 | u32::from(exit)
    }

    pub(crate) fn vl(self, sl: u8) -> u8 {
        let pair = self.0[usize::from(sl / 2)];
        if sl.is_multiple_of(2) { pair >> 4 } else { pair & 0xf }
    }
}

impl Attribute for SlToVl {
    const ID: u16 = 0x0017;
    const NAME: &str = "SLtoVLMappingTable";

    fn decode(bytes: &[u8]) -> Option<Self> {
        Some(Self(*bytes.first_chunk()?))
    }

    fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl SmpAttribute for SlToVl {}

without_ids!(u8, SlToVl);

impl Renumber for RouteKey {
    fn renumber(&mut self, ids: &NewIds) {
        let Self { source, lid: _ } = self;
        source.renumber(ids);
    }
}

impl Renumber for Turn {
    fn renumber(&mut self, ids: &NewIds) {
        let Self { entry, exit } = self;
        entry.renumber(ids);
        exit.renumber(ids);
    }
}

impl Port<'_> {
    /// Whether all its data goes on VL 0. Such a port need not have an SL-to-VL table.
    pub(crate) fn has_one_lane(self) -> bool {
        self.info().is_some_and(|info| info.operational_vls() == 1)
    }

    /// Whether a lane carries data. A switch drops what it maps to any other, such as VL 15.
    pub(crate) fn has_lane(self, lane: u8) -> bool {
        let lanes = match self.info().map(|info| info.operational_vls()) {
            Some(code @ 1..=4) => 1 << (code - 1),
            _ => 15,
        };
        lane < lanes
    }

    /// The lane on which a switch's port sends what came in by `entry` with a service level.
    pub(crate) fn lane_from(self, entry: PortId, sl: u8) -> Result<u8, Cause> {
        if self.has_one_lane() {
            return Ok(0);
        }
        let tables = self.fabric().sections.sl_to_vl.as_ref().ok_or(Cause::NotCollected)?;
        let table = tables.get(&Turn { entry, exit: self.id() }).ok_or(Cause::NotCollected)?;
        table.map(|table| table.vl(sl))
    }
}

impl Fabric {
    /// Whether the subnet administrator was asked for service levels, and has answered for any.
    pub(crate) fn sa_has_answered(&self) -> bool {
        let silence = Err(Cause::Failed(Failure::Timeout));
        self.sections.path_sls.as_ref().is_some_and(|sls| sls.values().any(|sl| *sl != silence))
    }
}
