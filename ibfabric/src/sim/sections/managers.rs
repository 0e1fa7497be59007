//! SMInfo. By default, each port that says that it runs a subnet manager has a master.

use ibmad::wire::{Capabilities, Mad, SmInfo, SmState, Status};

use crate::model::Port;
use crate::sim::Simulator;

pub(in crate::sim) fn answer(sim: &Simulator, arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    let info = sm_info(sim, arrival.end_port())?;
    Some(request.reply(Status::OK).with(&info))
}

/// Whether what arrives at a port reaches a master subnet manager.
pub(in crate::sim) fn is_master(sim: &Simulator, arrival: Port<'_>) -> bool {
    match sm_info(sim, arrival.end_port()) {
        Some(info) => info.state() == SmState::Master,
        None => false,
    }
}

fn sm_info(sim: &Simulator, end_port: Port<'_>) -> Option<SmInfo> {
    if let Some(managers) = &sim.fabric.sections.managers {
        return managers.get(&end_port.id())?.ok();
    }
    if !end_port.capabilities()?.contains(Capabilities::IS_SM) {
        return None;
    }
    let mut info = SmInfo::default();
    info.set_guid(end_port.guid()?).set_state(SmState::Master);
    // The count of a manager that is at work keeps rising.
    info.set_activity(sim.now.as_secs() as u32 + 1);
    Some(info)
}
