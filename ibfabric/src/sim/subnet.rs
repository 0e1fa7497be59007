//! The simulated subnet manager: its state, its administrator, and the tables that it has set.
//!
//! What the fabric's survey holds is given back. Without one, there is a master with OpenSM's
//! defaults: one partition with all as full members, and a broadcast group at 10 Gb/s.

use ibmad::wire::{
    Attribute, Capabilities, ForwardingBlock, Gid, Lid, Mad, McMemberRecord, Method, Mtu,
    NodeRecord, PKey, PKeyBlock, PortState, SaRate, SmInfo, SmState, Status,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulator;
use crate::model::{Paths, broadcast_gid};
use crate::{Node, NodeId, Port, PortId};

const NO_ROUTE: u8 = 0xff;
/// Bits of an SA query's component mask.
const FIRST_COMPONENT: u64 = 1 << 0;
const MEMBER_GID: u64 = 1 << 1;
const NODE_PORT_GUID: u64 = 1 << 8;

/// How the subnet differs from what a subnet manager would make of it.
#[derive(Default)]
pub(super) struct Quirks {
    entries: FxHashMap<(NodeId, Lid), u8>,
    unjoined: FxHashSet<PortId>,
}

#[doc(hidden)]
impl Simulator {
    /// Has a switch's forwarding table name this port for a LID. 255 is no route.
    pub fn misroute(&mut self, switch: NodeId, lid: Lid, port: u8) -> &mut Self {
        self.quirks.entries.insert((switch, lid), port);
        self
    }

    /// Keeps a port out of the broadcast groups, which each host otherwise joins if it can.
    pub fn without_ipoib(&mut self, port: PortId) -> &mut Self {
        self.quirks.unjoined.insert(port);
        self
    }
}

impl Simulator {
    pub(super) fn sm_info(&self, port: Port<'_>) -> Option<SmInfo> {
        let port = port.end_port();
        if let Some(managers) = &self.fabric.sections.managers {
            return managers.get(&port.id())?.ok();
        }
        let mut info = SmInfo::default();
        info.set_guid(port.guid()?).set_state(SmState::Master);
        info.set_activity(self.now.as_secs() as u32 + 1);
        port.capabilities()?.contains(Capabilities::IS_SM).then_some(info)
    }

    pub(super) fn pkeys(&self, port: Port<'_>) -> Option<&[PKey]> {
        let tables = self.fabric.sections.pkeys.as_ref();
        match tables.and_then(|tables| tables.get(&port.end_port().id())) {
            Some(table) => table.as_deref().ok(),
            None => Some(&[PKey::DEFAULT]),
        }
    }

    pub(super) fn pkey_block(&self, port: Port<'_>, request: &Mad) -> Option<Mad> {
        let first = usize::from(request.header().modifier() as u16) * usize::from(PKeyBlock::LEN);
        if first >= port.node().info()?.partition_cap().max(1).into() {
            return Some(request.reply(Status::INVALID_VALUE));
        }
        let table = self.pkeys(port)?;
        let keys =
            std::array::from_fn(|index| table.get(first + index).copied().unwrap_or(PKey(0)));
        Some(request.reply(Status::OK).with(&PKeyBlock::from(keys)))
    }

    /// Each LID goes by a shortest way.
    pub(super) fn forwarding_block(&self, switch: Node<'_>, request: &Mad) -> Option<Mad> {
        let block = request.header().modifier();
        if block > ForwardingBlock::modifier(Lid::MAX_UNICAST) {
            return Some(request.reply(Status::INVALID_VALUE));
        }
        let paths = Paths::from_port(switch.port(0)?);
        let shortest = |lid| {
            let end = self.fabric.ports_by_lid(lid).next()?;
            Some(paths.to_port(end)?.first().map_or(0, |exit| exit.number()))
        };
        let ports: [u8; 64] = std::array::from_fn(|index| {
            let lid = Lid(block as u16 * 64 + index as u16);
            let staged = self.quirks.entries.get(&(switch.id(), lid)).copied();
            staged.or_else(|| shortest(lid)).unwrap_or(NO_ROUTE)
        });
        Some(request.reply(Status::OK).with(&ForwardingBlock::decode(&ports)?))
    }

    /// Only a master answers.
    pub(super) fn answer_sa(&self, arrival: PortId, request: &Mad) -> Option<Vec<u8>> {
        self.sm_info(self.fabric.port(arrival)).filter(|info| info.state() == SmState::Master)?;
        let (header, mask) = (request.header(), request.component_mask());
        Some(match (header.method(), header.attribute()) {
            (Method::GET_TABLE, NodeRecord::ID) => {
                request.table_reply(&self.node_records(NodeRecord::decode(request.data())?, mask))
            }
            (Method::GET_TABLE, McMemberRecord::ID) => {
                request.table_reply(&self.groups(McMemberRecord::decode(request.data())?, mask)?)
            }
            (Method::GET, McMemberRecord::ID) => {
                let reply = match self.groups(McMemberRecord::decode(request.data())?, mask)?[..] {
                    [] => request.reply(Status::NO_RECORDS),
                    [record] => request.reply(Status::OK).with(&record),
                    _ => request.reply(Status::TOO_MANY_RECORDS),
                };
                reply.bytes().to_vec()
            }
            _ => request.reply(Status::UNSUPPORTED_ATTRIBUTE).bytes().to_vec(),
        })
    }

    fn node_records(&self, like: NodeRecord, mask: u64) -> Vec<NodeRecord> {
        let record = |port: Port| {
            let mut info = *port.node().info()?;
            info.set_port_guid(port.guid()?).set_local_port(port.number());
            let lid = Lid(*port.lids()?.start());
            Some(NodeRecord::new(lid, info, port.node().data().description?))
        };
        let matches = |record: &NodeRecord| {
            (mask & FIRST_COMPONENT == 0 || record.lid() == like.lid())
                && (mask & NODE_PORT_GUID == 0
                    || record.info().port_guid() == like.info().port_guid())
        };
        self.fabric.nodes().flat_map(Node::end_ports).filter_map(record).filter(matches).collect()
    }

    fn groups(&self, like: McMemberRecord, mask: u64) -> Option<Vec<McMemberRecord>> {
        let mut groups = match self.fabric.sections.groups {
            Some(_) => self.fabric.broadcast_groups()?,
            None => vec![default_group()],
        };
        groups.retain(|group| mask & FIRST_COMPONENT == 0 || group.mgid() == like.mgid());
        if mask & MEMBER_GID != 0 {
            groups.retain(|group| self.has_joined(like.port_gid(), group));
            groups.iter_mut().for_each(|it| _ = it.set_port_gid(like.port_gid()).set_join_state(1));
        }
        Some(groups)
    }

    fn has_joined(&self, gid: Gid, group: &McMemberRecord) -> bool {
        let is_member =
            |keys: &[PKey]| keys.iter().any(|it| it.partition() == group.pkey().partition());
        self.fabric.nodes_by_guid(gid.guid()).flat_map(Node::end_ports).any(|port| {
            port.guid() == Some(gid.guid())
                && port.node().is_host()
                && port.state() == Some(PortState::Active)
                && self.pkeys(port).is_some_and(is_member)
                && port.unfit_for(group).is_none()
                && !self.quirks.unjoined.contains(&port.id())
        })
    }

    /// Each host runs a ping server.
    pub(super) fn answer_ping(&self, arrival: PortId, request: &Mad) -> Option<Mad> {
        let node = self.fabric.port(arrival).node();
        let name = node.host_name().unwrap_or_else(|| "localhost".into());
        request.pong(name.as_bytes()).filter(|_| node.is_host())
    }
}

pub(crate) fn default_group() -> McMemberRecord {
    *McMemberRecord::default()
        .set_mgid(broadcast_gid(PKey::DEFAULT.partition()))
        .set_qkey(0x0b1b)
        .set_mlid(Lid(0xc000))
        .set_mtu(Mtu::B2048)
        .set_pkey(PKey::DEFAULT)
        .set_rate(SaRate(3))
        .set_scope(2)
}
