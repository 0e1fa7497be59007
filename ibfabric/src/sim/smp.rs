//! A simulated node's subnet management agent.

use ibmad::wire::{
    Attribute, ForwardingBlock, Mad, Method, MlnxExtPortInfo, NodeDescription, NodeInfo, PKeyBlock,
    PhysState, PortInfo, PortState, SmInfo, Status, SwitchInfo,
};

use super::Simulator;
use crate::{Port, PortId};

impl Simulator {
    /// The reply to an SMP that arrives at a port, unless the node stays silent.
    pub(super) fn answer_smp(&mut self, arrival: PortId, request: &Mad) -> Option<Mad> {
        let header = request.header();
        let arrival = self.fabric.port(arrival);
        let node = arrival.node();
        if self.defects.m_key.is_some_and(|key| key != request.m_key()) {
            return None;
        }
        if header.class_version() != 1 {
            return Some(request.reply(Status::BAD_VERSION));
        }
        if header.method() != Method::GET {
            return Some(request.reply(Status::UNSUPPORTED_METHOD));
        }

        let modifier = header.modifier();
        let number = u8::try_from(modifier & !PortInfo::EXTENDED_SPEEDS_MODIFIER).ok();
        // To a CA, port 0 is the one that was asked.
        let port = number.and_then(|number| node.port(number).or((number == 0).then_some(arrival)));
        let reply = request.reply(Status::OK);
        Some(match (header.attribute(), port) {
            (NodeInfo::ID, _) => {
                let mut info = *node.info()?;
                info.set_local_port(arrival.number()).set_port_guid(arrival.guid()?);
                if let Some(guid) = self.defects.invented_guid(node.id()) {
                    info.set_node_guid(guid);
                }
                reply.with(&info)
            }
            (NodeDescription::ID, _) => reply.with(node.data().description.as_ref()?),
            (SwitchInfo::ID, _) if node.is_switch() => reply.with(node.switch_info()?),
            (PortInfo::ID, Some(port)) => {
                let mut info = self.port_info(port, modifier)?;
                reply.with(info.set_local_port(arrival.number()))
            }
            (MlnxExtPortInfo::ID, Some(port)) if MlnxExtPortInfo::is_supported_by(node.info()?) => {
                reply.with(&port.data().mlnx_info.unwrap_or_default())
            }
            (SmInfo::ID, _) => reply.with(&self.sm_info(arrival)?),
            (PKeyBlock::ID, _) => self.pkey_block(arrival, request)?,
            (ForwardingBlock::ID, _) if node.is_switch() => self.forwarding_block(node, request)?,
            (PortInfo::ID, None) => request.reply(Status::INVALID_VALUE),
            _ => request.reply(Status::UNSUPPORTED_ATTRIBUTE),
        })
    }

    fn port_info(&self, port: Port<'_>, modifier: u32) -> Option<PortInfo> {
        let mut info = port.info()?.with_m_key(self.defects.m_key.unwrap_or(0));
        if self.defects.is_down(port, self.now) {
            info.set_state(PortState::Down).set_phys_state(PhysState::Polling);
        }
        // A switch may keep its extended speeds from an asker that does not say it knows them.
        if port.end_port() != port && modifier & PortInfo::EXTENDED_SPEEDS_MODIFIER == 0 {
            info.set_link_speed_ext_active(0).set_link_speed_ext2_active(0);
        }
        Some(info)
    }
}
