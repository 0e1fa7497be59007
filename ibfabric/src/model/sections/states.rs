//! The section `states`: what a listing says of a port, where that falls short of its PortInfo.
//! Only files have it.

use std::collections::BTreeMap;

use ibmad::wire::{PhysState, PortState, Speed, Width};

use super::{Section, renumber_keys};
use crate::model::assemble::{NewIds, Renumber};
use crate::model::{Port, PortId};

pub(crate) type States = BTreeMap<PortId, ListedState>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ListedState {
    pub(crate) state: Option<PortState>,
    pub(crate) phys_state: Option<PhysState>,
    /// The most that both ends of its cable support.
    pub(crate) best_width: Option<Width>,
    pub(crate) best_speed: Option<Speed>,
}

impl Renumber for States {
    fn renumber(&mut self, ids: &NewIds) {
        renumber_keys(self, ids);
    }
}

impl Section for States {
    /// Nothing is asked.
    fn is_complete(&self) -> bool {
        true
    }
}

impl<'a> Port<'a> {
    pub(in crate::model) fn listed(self) -> Option<&'a ListedState> {
        self.fabric().sections.states.get(&self.id())
    }
}
