//! A simulated node's subnet management agent.

use ibmad::wire::{
    Attribute, ForwardingBlock, Mad, Method, MlnxExtPortInfo, NodeDescription, NodeInfo, PKeyBlock,
    PhysState, PortInfo, PortInfoExtended, PortState, SmInfo, Status, SwitchInfo,
};

use super::defects::Defects;
use super::{Simulator, sections};
use crate::model::{Port, PortId, SlToVl};

/// The reply to an SMP that arrives at a port. `None` is silence, which is also what an attribute
/// gives that was a gap.
pub(super) fn answer(sim: &mut Simulator, arrival: PortId, request: &Mad) -> Option<Mad> {
    let header = request.header();
    if let Some(m_key) = sim.defects.m_key_of(sim.fabric.port(arrival).end_port())
        && m_key != request.m_key()
    {
        return None;
    }
    if header.class_version() != 1 {
        return Some(request.reply(Status::BAD_VERSION));
    }
    if header.method() != Method::GET {
        return Some(request.reply(Status::UNSUPPORTED_METHOD));
    }

    let arrival = sim.fabric.port(arrival);
    let node = arrival.node();
    match header.attribute() {
        // The graph.
        NodeInfo::ID => node_info(&mut sim.defects, arrival, request),
        NodeDescription::ID => Some(reply(request, node.data().description.as_ref()?)),
        SwitchInfo::ID if node.is_switch() => Some(reply(request, node.switch_info()?)),
        PortInfo::ID => port_info(sim, arrival, request),
        MlnxExtPortInfo::ID => mlnx_port_info(arrival, request),
        // The sections.
        SmInfo::ID => sections::managers::answer(sim, arrival, request),
        PKeyBlock::ID => sections::partitions::answer(arrival, request),
        PortInfoExtended::ID => {
            sections::physical::answer_fec(asked_port(arrival, request)?, request)
        }
        ForwardingBlock::ID if node.is_switch() => sections::forwarding::answer(sim, node, request),
        SlToVl::ID if node.is_switch() => sections::lanes::answer_table(arrival, request),
        _ => Some(request.reply(Status::UNSUPPORTED_ATTRIBUTE)),
    }
}

fn reply(request: &Mad, attribute: &impl Attribute) -> Mad {
    request.reply(Status::OK).with(attribute)
}

fn node_info(defects: &mut Defects, arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    let mut info = *arrival.node().info()?;
    // These two depend on the cable that the request came by.
    info.set_local_port(arrival.number()).set_port_guid(arrival.guid()?);
    if let Some(guid) = defects.invent_guid(arrival.node().id()) {
        info.set_node_guid(guid);
    }
    Some(reply(request, &info))
}

fn port_info(sim: &Simulator, arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    let Some(port) = asked_port(arrival, request) else {
        return Some(request.reply(Status::INVALID_VALUE));
    };
    let m_key = sim.defects.m_key_of(arrival.end_port());
    let mut info = port.info()?.with_m_key(m_key.unwrap_or(0));
    if m_key.is_some() {
        info.set_m_key_protection(2);
    }
    info.set_local_port(arrival.number());
    if sim.defects.is_down(port, sim.now) {
        info.set_state(PortState::Down).set_phys_state(PhysState::Polling);
    }
    let has_flag = request.header().modifier() & PortInfo::EXTENDED_SPEEDS_MODIFIER != 0;
    if sim.defects.hides_speeds && !has_flag {
        info.set_link_speed_ext_active(0).set_link_speed_ext2_active(0);
    }
    Some(reply(request, &info))
}

fn mlnx_port_info(arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    match asked_port(arrival, request) {
        Some(port) if MlnxExtPortInfo::is_supported_by(arrival.node().info()?) => {
            Some(reply(request, &port.data().mlnx_info.unwrap_or_default()))
        }
        _ => Some(request.reply(Status::UNSUPPORTED_ATTRIBUTE)),
    }
}

/// The port that a request's modifier names, if the node has it.
fn asked_port<'a>(arrival: Port<'a>, request: &Mad) -> Option<Port<'a>> {
    let number = request.header().modifier() & !PortInfo::EXTENDED_SPEEDS_MODIFIER;
    // To a CA, port 0 is the one that was asked.
    if number == 0 {
        return Some(arrival.end_port());
    }
    arrival.node().port(u8::try_from(number).ok()?)
}
