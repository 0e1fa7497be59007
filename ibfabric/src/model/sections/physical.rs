//! The section `physical`: firmware, temperatures, modules, bit errors and FEC.

use std::collections::BTreeMap;
use std::time::SystemTime;

use super::{Section, renumber_keys};
use crate::model::assemble::NewIds;
use crate::model::{BitErrors, Fec, Firmware, LastDown, Module, Unavailable};
use crate::model::{Fabric, Node, NodeId, Port, PortId, Renumber};

/// For each device or port that was asked about, its value or why there is none.
pub(crate) type Facts<K, V> = BTreeMap<K, Result<V, Unavailable>>;

/// A device that gave no firmware is asked for no register. So it has no other entry here, but for
/// FEC, which comes by SMP.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Physical {
    /// When the devices were asked. `None` if it comes from another tool's file.
    pub(crate) time: Option<SystemTime>,
    /// Why part of that file could not be read.
    pub(crate) flaw: Option<String>,
    pub(crate) firmware: Facts<NodeId, Firmware>,
    pub(crate) temperatures: Facts<NodeId, f64>,
    /// `None` if nothing is plugged in.
    pub(crate) modules: Facts<PortId, Option<Module>>,
    pub(crate) bit_errors: Facts<PortId, BitErrors>,
    pub(crate) last_downs: Facts<PortId, LastDown>,
    /// For one end of each link.
    pub(crate) fec: Facts<PortId, Fec>,
}

impl Renumber for Physical {
    fn renumber(&mut self, ids: &NewIds) {
        let Self { time: _, flaw: _, firmware, temperatures, modules, bit_errors, last_downs, fec } =
            self;
        renumber_keys(firmware, ids);
        renumber_keys(temperatures, ids);
        renumber_keys(modules, ids);
        renumber_keys(bit_errors, ids);
        renumber_keys(last_downs, ids);
        renumber_keys(fec, ids);
    }
}

impl Section for Physical {
    /// What a device does not support is no failure.
    fn is_complete(&self) -> bool {
        self.flaw.is_none()
            && !has_unread(&self.firmware)
            && !has_unread(&self.temperatures)
            && !has_unread(&self.modules)
            && !has_unread(&self.bit_errors)
            && !has_unread(&self.last_downs)
            && !has_unread(&self.fec)
    }
}

fn has_unread<K, V>(facts: &Facts<K, V>) -> bool {
    facts.values().any(|fact| fact.as_ref().is_err_and(|why| why.is_unread()))
}

impl Fabric {
    /// Whether we asked its devices for their physical layer ourselves.
    pub(crate) fn has_own_physical_layer(&self) -> bool {
        self.sections.physical.as_ref().is_some_and(|physical| physical.time.is_some())
    }

    pub(crate) fn is_physical_layer_complete(&self) -> bool {
        self.sections.physical.is_complete()
    }
}

impl<'a> Node<'a> {
    fn physical(self) -> Result<&'a Physical, Unavailable> {
        self.fabric().sections.physical.as_ref().ok_or(Unavailable::NotCollected)
    }

    /// Its firmware, as [`Scanner::inventory`](crate::Scanner::inventory) reads it.
    pub fn firmware(self) -> Result<&'a Firmware, Unavailable> {
        let fact = self.physical()?.firmware.get(&self.id()).ok_or(Unavailable::NotCollected)?;
        fact.as_ref().map_err(|&why| why)
    }

    /// The temperature of its chip's hottest spot, in °C.
    pub fn temperature(self) -> Result<f64, Unavailable> {
        self.register(self.physical()?.temperatures.get(&self.id())).copied()
    }

    /// What one of its registers gave. One that was not asked for shares the fate of its firmware.
    fn register<V>(self, fact: Option<&'a Result<V, Unavailable>>) -> Result<&'a V, Unavailable> {
        match fact {
            Some(fact) => fact.as_ref().map_err(|&why| why),
            None => self.firmware().and(Err(Unavailable::NotCollected)),
        }
    }
}

impl<'a> Port<'a> {
    /// The transceiver, or the end of a cable, that is plugged into it. `None` if there is none.
    pub fn module(self) -> Result<Option<&'a Module>, Unavailable> {
        let node = self.node();
        Ok(node.register(node.physical()?.modules.get(&self.id()))?.as_ref())
    }

    /// The errors in what it receives.
    pub fn bit_errors(self) -> Result<&'a BitErrors, Unavailable> {
        let node = self.node();
        node.register(node.physical()?.bit_errors.get(&self.id()))
    }

    /// Why its link last went down.
    pub fn last_down(self) -> Result<LastDown, Unavailable> {
        let node = self.node();
        node.register(node.physical()?.last_downs.get(&self.id())).copied()
    }

    /// The forward error correction of its link, which both ends share.
    pub fn fec(self) -> Result<Fec, Unavailable> {
        let facts = &self.node().physical()?.fec;
        let fact = self.with_peer().find_map(|end| facts.get(&end.id()));
        *fact.ok_or(Unavailable::NotCollected)?
    }

    /// The serial number of its module, if that is known.
    pub(crate) fn serial_number(self) -> Option<&'a str> {
        self.module().ok()??.serial_number.as_deref()
    }

    /// Whether a cable can be plugged into it, and it is known to be up or down. The link to a
    /// switch's aggregation node never leaves the chip.
    pub(crate) fn has_physical_layer(self) -> bool {
        let is_within_chip = self.with_peer().any(|end| end.node().is_aggregator());
        !is_within_chip && (self.has_link() || self.is_down_switch_port())
    }
}
