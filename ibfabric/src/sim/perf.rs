//! A simulated node's performance agent.

use std::ops::Range;

use ibmad::Address;
use ibmad::wire::{
    Attribute, ClassPortInfo, Mad, Method, PKey, PerfCapabilities, PortCounters,
    PortCountersExtended, PortRcvErrorDetails, PortXmitDiscardDetails, Status,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulator;
use super::sections::counters::Answerer;
use crate::model::{Fabric, NodeId, Port, PortId, Reading};

/// The byte that names the port, in each attribute that is about one.
const PORT_SELECT: usize = 1;
/// The bytes of PortCounters that hold its four traffic counters.
const BASIC_TRAFFIC: Range<usize> = 24..40;
/// The queue pair at which an agent listens, unless it redirects.
const GSI_QP: u32 = 1;
/// An ID that no attribute has.
const NO_ATTRIBUTE: u16 = 0;

/// How a performance agent departs from the usual. These are for tests, and may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quirk {
    /// It answers nothing.
    Silent,
    /// It does not answer for this attribute.
    Ignores(u16),
    /// It says that it lacks this attribute.
    Refuses(u16),
    /// It redirects what comes to QP 1 to this queue pair. With 1, that is a loop.
    Redirects(u32),
    /// It answers for this port, whichever was asked about.
    StuckOn(u8),
    /// As Linux's mlx5 driver, it leaves the 32-bit traffic counters zero, echoes no port, and
    /// answers attributes that it lacks with PortCounters.
    Mlx5,
    /// Its 64-bit SymbolErrorCounter stays zero, while the 16-bit one counts.
    NoExtendedSymbolErrors,
}

/// How the nodes' agents differ from the usual one.
#[derive(Default)]
pub(super) struct PerfAgents {
    capabilities: FxHashMap<NodeId, PerfCapabilities>,
    quirks: FxHashMap<NodeId, Vec<Quirk>>,
    /// The ports about which they say nothing.
    silent_ports: FxHashSet<PortId>,
}

impl PerfAgents {
    /// As they were in the fabric's last sweep. What was not read then does not answer now.
    pub(super) fn of(fabric: &Fabric) -> Self {
        let mut agents = Self::default();
        let Some(sweep) = fabric.sweeps().last() else { return agents };
        for (port, record) in sweep.ports(fabric) {
            let Ok(reading) = record else {
                agents.silent_ports.insert(port.id());
                continue;
            };
            let node = port.node().id();
            agents.capabilities.insert(node, reading.capabilities());
            agents.quirks.entry(node).or_insert_with(|| refusals(reading));
        }
        agents
    }

    fn capabilities(&self, node: NodeId) -> PerfCapabilities {
        let usual = PerfCapabilities::EXTENDED | PerfCapabilities::XMIT_WAIT;
        self.capabilities.get(&node).copied().unwrap_or(usual)
    }

    fn quirks(&self, node: NodeId) -> &[Quirk] {
        match self.quirks.get(&node) {
            Some(quirks) => quirks,
            None => &[],
        }
    }
}

/// An agent refuses the details that a stored reading lacks, as zeros would pass for its own.
fn refusals(reading: Reading<'_>) -> Vec<Quirk> {
    let details = reading.details.copied().unwrap_or_default();
    let mut quirks = Vec::new();
    if details.rcv.is_none() {
        quirks.push(Quirk::Refuses(PortRcvErrorDetails::ID));
    }
    if details.xmit.is_none() {
        quirks.push(Quirk::Refuses(PortXmitDiscardDetails::ID));
    }
    quirks
}

#[doc(hidden)]
impl Simulator {
    /// Gives a node's performance agent these capabilities.
    pub fn perf_capabilities(&mut self, node: NodeId, has: PerfCapabilities) -> &mut Self {
        self.perf_agents.capabilities.insert(node, has);
        self
    }

    /// Gives a node's performance agent these quirks, and no others.
    pub fn perf_quirks(&mut self, node: NodeId, quirks: &[Quirk]) -> &mut Self {
        self.perf_agents.quirks.insert(node, quirks.to_vec());
        self
    }
}

/// The reply to a PerfMgt MAD that arrives at a port. `None` is silence.
pub(super) fn answer(
    sim: &mut Simulator,
    arrival: PortId,
    to: &Address,
    request: &Mad,
) -> Option<Mad> {
    let header = request.header();
    let arrival = sim.fabric.port(arrival);
    if let Some(seed) = sim.defects.pm_key
        && arrival.end_port().id() != sim.local
        && request.m_key() != seed ^ arrival.guid()?.0
    {
        return None;
    }
    if sim.defects.path_sls.get(&to.lid).is_some_and(|&sl| to.sl != Some(sl)) {
        return None;
    }
    let quirks = sim.perf_agents.quirks(arrival.node().id());

    // Its quirks decide what the agent makes of the request.
    let mut attribute = header.attribute();
    let mut number = request.data()[PORT_SELECT];
    let mut listens_at = GSI_QP;
    for &quirk in quirks {
        match quirk {
            Quirk::Silent => return None,
            Quirk::Ignores(id) if id == attribute => return None,
            Quirk::Refuses(id) if id == attribute => attribute = NO_ATTRIBUTE,
            Quirk::Redirects(qp) if to.qp == GSI_QP => return Some(redirect(request, to, qp)),
            Quirk::Redirects(qp) => listens_at = qp,
            Quirk::StuckOn(port) => number = port,
            Quirk::Ignores(_) | Quirk::Refuses(_) | Quirk::Mlx5 | Quirk::NoExtendedSymbolErrors => {
            }
        }
    }
    if to.qp != listens_at {
        return None;
    }
    if header.class_version() != 1 {
        return Some(request.reply(Status::BAD_VERSION));
    }
    if header.method() != Method::GET && header.method() != Method::SET {
        return Some(request.reply(Status::UNSUPPORTED_METHOD));
    }

    let capabilities = sim.perf_agents.capabilities(arrival.node().id());
    if attribute == ClassPortInfo::ID {
        return Some(class_port_info(request, capabilities));
    }

    // All other attributes are about one port.
    let Some(port) = counted_port(arrival, number) else {
        return Some(request.reply(Status::INVALID_VALUE));
    };
    if sim.perf_agents.silent_ports.contains(&port) {
        return None;
    }
    let counters = Answerer { request, port, capabilities, meters: &mut sim.meters, now: sim.now };
    if quirks.contains(&Quirk::Mlx5) {
        // It echoes no port.
        return Some(reply_as_mlx5(attribute, counters));
    }
    let mut reply = reply_about(attribute, counters);
    reply.data_mut()[PORT_SELECT] = number;
    if attribute == PortCountersExtended::ID && quirks.contains(&Quirk::NoExtendedSymbolErrors) {
        reply = reply.with(PortCountersExtended::decode(reply.data())?.set_symbol_errors(0));
    }
    Some(reply)
}

fn reply_about(attribute: u16, counters: Answerer<'_>) -> Mad {
    match attribute {
        PortCounters::ID => counters.basic(),
        PortCountersExtended::ID => counters.extended(),
        PortRcvErrorDetails::ID => counters.rcv_details(),
        PortXmitDiscardDetails::ID => counters.xmit_details(),
        _ => counters.request.reply(Status::UNSUPPORTED_ATTRIBUTE),
    }
}

/// See [`Quirk::Mlx5`].
fn reply_as_mlx5(attribute: u16, counters: Answerer<'_>) -> Mad {
    if attribute == PortCountersExtended::ID && counters.has_extended() {
        return counters.extended();
    }
    let mut reply = counters.basic();
    reply.data_mut()[BASIC_TRAFFIC].fill(0);
    reply
}

/// The port with a number, if the agent behind another port has counters for it.
fn counted_port(arrival: Port<'_>, number: u8) -> Option<PortId> {
    let node = arrival.node();
    let port = node.port(number)?;
    let is_counted = if number == 0 {
        // A base port 0 has no counters.
        node.has_enhanced_port0() == Some(true)
    } else {
        // A CA's port answers only for its own planes.
        node.is_switch() || port.first_plane() == arrival.first_plane()
    };
    if is_counted { Some(port.id()) } else { None }
}

fn class_port_info(request: &Mad, capabilities: PerfCapabilities) -> Mad {
    let mut info = ClassPortInfo::default();
    info.set_base_version(1)
        .set_class_version(1)
        .set_capability_mask(capabilities.bits() as u16)
        .set_capability_mask2((capabilities.bits() >> 16) as u32);
    request.reply(Status::OK).with(&info)
}

fn redirect(request: &Mad, to: &Address, qp: u32) -> Mad {
    let mut info = ClassPortInfo::default();
    info.set_redirect_lid(to.lid)
        .set_redirect_qp(qp)
        .set_redirect_qkey(to.qkey)
        .set_redirect_pkey(PKey::DEFAULT);
    request.reply(Status::REDIRECT).with(&info)
}
