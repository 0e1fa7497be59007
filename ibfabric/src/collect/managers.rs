//! Asking each subnet manager for its state.

use ibmad::Client;
use ibmad::wire::{Capabilities, SmInfo};

use super::ask::{Get, Patience, Planner, get_each};
use crate::Result;
use crate::model::{Cause, Fabric, Managers, Port};

pub(crate) fn read(client: &mut Client, fabric: &Fabric, planner: &Planner) -> Result<Managers> {
    read_but(client, fabric, planner, &Managers::new())
}

/// The same, but a manager that is among the `silent` is taken to be so still.
pub(crate) fn read_but(
    client: &mut Client,
    fabric: &Fabric,
    planner: &Planner,
    silent: &Managers,
) -> Result<Managers> {
    let master_lid = fabric.last_masters_lid();
    let mut managers = Managers::new();
    let mut gets = Vec::new();
    for port in fabric.end_ports() {
        if claims_a_manager(port) {
            if let Some(&silence) = silent.get(&port.id()) {
                managers.insert(port.id(), silence);
                continue;
            }
            // A process answers, which may be busy with a sweep, and to take it for dead would be a
            // grave false alarm.
            gets.push(Get::new(port, 0).patience(Patience::Expected));
        } else if port.lids().is_some() && port.lid() == master_lid {
            // The local port names this one as its master, whatever it says of itself.
            gets.push(Get::new(port, 0));
        }
    }

    for (id, answer) in get_each::<SmInfo>(client, planner, &gets)? {
        match answer {
            Ok(info) => {
                managers.insert(id, Ok(info.without_key()));
            }
            // It was not asked, so it must not be taken for a manager that has stopped answering.
            Err(Cause::TooFar) => {}
            Err(cause) if claims_a_manager(fabric.port(id)) => {
                managers.insert(id, Err(cause));
            }
            Err(_) => {}
        }
    }
    Ok(managers)
}

fn claims_a_manager(port: Port<'_>) -> bool {
    port.capabilities().is_some_and(|has| has.contains(Capabilities::IS_SM))
}
