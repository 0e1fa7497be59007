//! The section `states`: what a listing said of the ports that have no PortInfo.

use ibmad::wire::{PhysState, PortState, Speed, Width};
use serde::{Deserialize, Serialize};

use super::ids::{Loading, PortRef, Saving};
use super::part::Part;
use super::values::{List, Text};
use crate::Result;
use crate::model::ListedState;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a port and its states")]
struct Record {
    port: PortRef,
    state: Option<Text<PortState>>,
    phys_state: Option<Text<PhysState>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_width: Option<Text<Width>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_speed: Option<Text<Speed>>,
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let states = &saving.fabric.sections.states;
    if states.is_empty() {
        return None;
    }
    Some(List(states.iter().map(|(&port, listed)| Record {
        port: saving.port(port),
        state: listed.state.map(Text),
        phys_state: listed.phys_state.map(Text),
        best_width: listed.best_width.map(Text),
        best_speed: listed.best_speed.map(Text),
    })))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    section.each(|record: Record| {
        let listed = ListedState {
            state: record.state.map(|it| it.0),
            phys_state: record.phys_state.map(|it| it.0),
            best_width: record.best_width.map(|it| it.0),
            best_speed: record.best_speed.map(|it| it.0),
        };
        let port = loading.port(record.port)?;
        loading.fabric.sections.states.insert(port, listed);
        Ok(())
    })
}
