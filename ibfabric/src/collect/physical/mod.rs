//! Reading the physical layer: FEC by SMP, and all else by Mellanox's vendor class. Only Gets.
//!
//! | File | Job |
//! |---|---|
//! | `agents` | Which devices can be asked, and sparing a model that stays silent |
//! | `turns` | One request at a time for each device |
//! | `local_ports` | The chip's own number for each port |
//! | `values` | From a reply to what it says, if that makes sense |
//! | `fec` | PortInfoExtended |

mod agents;
mod fec;
mod local_ports;
mod turns;
mod values;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use ibmad::wire::vendor::{GeneralInfo, LinkDownInfo, ModuleInfo, PhyStatistics};
use ibmad::wire::vendor::{Readable, Temperature};

use super::{Sender, Sweeper};
use crate::Result;
use crate::model::{Fabric, Facts, NodeId, Physical, Port, PortId, Unavailable};
use agents::Agents;

/// What to read. The device of each port is read too, as that says whether it has registers.
#[derive(Default)]
pub(crate) struct Wanted {
    pub(crate) devices: Vec<NodeId>,
    /// The ports whose modules are wanted.
    pub(crate) modules: Vec<PortId>,
    /// Those whose bit errors, FEC and last reason to go down are.
    pub(crate) links: Vec<PortId>,
}

impl Wanted {
    /// All that there is to know of some ports.
    pub(crate) fn ports<'a>(ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        let ports = ports.into_iter().filter(|port| port.has_physical_layer());
        let ports = Vec::from_iter(BTreeSet::from_iter(ports.map(Port::id)));
        Self { devices: Vec::new(), modules: ports.clone(), links: ports }
    }
}

pub(crate) fn read(
    sender: &mut Sender,
    sweeper: &mut Sweeper,
    fabric: &Fabric,
    wanted: &Wanted,
) -> Result<Physical> {
    let mut physical = Physical { time: Some(sender.client.time()), ..Physical::default() };
    let ports = BTreeSet::from_iter(wanted.modules.iter().chain(&wanted.links).copied());
    let mut nodes = BTreeSet::from_iter(wanted.devices.iter().copied());
    nodes.extend(ports.iter().map(|&port| fabric.port(port).node().id()));

    let mut agents = Agents::new(&mut sender.client, sweeper, fabric, &nodes)?;
    for (node, info) in agents.ask_pilots_first::<GeneralInfo>(sender, "firmware read", &nodes)? {
        let firmware = info.and_then(|info| values::firmware(&info));
        if !(firmware.is_ok() && info.is_ok_and(|info| info.has_registers())) {
            agents.give_up(node, Unavailable::Unsupported);
        }
        physical.firmware.insert(node, firmware);
    }

    nodes.retain(|node| physical.firmware[node].is_ok());
    let what = "temperatures read";
    for (node, reply) in agents.ask_pilots_first::<Temperature>(sender, what, &nodes)? {
        physical.temperatures.insert(node, reply.and_then(|it| values::temperature(&it)));
    }

    let ports = ports.into_iter().map(|port| fabric.port(port));
    let ports = ports.filter(|port| nodes.contains(&port.node().id()));
    let local_ports = local_ports::find(sender, &mut agents, ports)?;
    let mut reader = PortReader { sender, agents, local_ports };
    let mut up = wanted.links.clone();
    up.retain(|&port| fabric.port(port).has_link());

    physical.modules =
        reader.read("modules read", &wanted.modules, ModuleInfo::request, values::module)?;
    physical.bit_errors =
        reader.read("error rates read", &up, PhyStatistics::request, values::bit_errors)?;
    physical.last_downs = reader.read(
        "down reasons read",
        &wanted.links,
        LinkDownInfo::request,
        values::last_down,
    )?;
    physical.fec = fec::read(&mut sender.client, fabric, &up)?;
    Ok(physical)
}

struct PortReader<'a, 's> {
    sender: &'s mut Sender,
    agents: Agents<'a>,
    /// For each port of the devices that gave their firmware.
    local_ports: Facts<PortId, u8>,
}

impl PortReader<'_, '_> {
    /// Reads one register of some ports. Progress is reported as `what`.
    fn read<R: Readable, V>(
        &mut self,
        what: &'static str,
        ports: &[PortId],
        request: fn(u8) -> R,
        value: fn(&R) -> Result<V, Unavailable>,
    ) -> Result<Facts<PortId, V>> {
        let mut facts = Facts::new();
        let (mut asked, mut gets) = (Vec::new(), Vec::new());
        for &port in ports {
            match self.local_ports.get(&port) {
                Some(&Ok(local_port)) => {
                    asked.push(port);
                    gets.push((self.agents.fabric.port(port).node().id(), request(local_port)));
                }
                Some(&Err(why)) => {
                    facts.insert(port, Err(why));
                }
                None => {}
            }
        }
        let replies = turns::ask(self.sender, &mut self.agents, what, &gets)?;
        for (port, reply) in asked.into_iter().zip(replies) {
            facts.insert(port, reply.and_then(|reply| value(&reply)));
        }
        Ok(facts)
    }
}
