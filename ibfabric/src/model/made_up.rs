//! Making up the attributes that a fabric does not record, as a healthy one would have them.

use ibmad::wire::{
    Capabilities, Guid, Lid, MlnxExtPortInfo, Mtu, NodeDescription, NodeInfo, PhysState, PortInfo,
    PortState, Speed, SwitchInfo, Width, Widths,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fabric, ListedState, Node, NodeId, Port, PortId, Unread};

const SUBNET_PREFIX: u64 = 0xfe80 << 48;

/// Which of a saved fabric's facts are its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recorded {
    pub(crate) states: bool,
    pub(crate) managers: bool,
    pub(crate) partitions: bool,
    pub(crate) tables: bool,
    /// Two sweeps of the counters.
    pub(crate) rates: bool,
}

impl Fabric {
    /// What it records, unless it was made with a builder, and so speaks of no real fabric.
    pub(crate) fn recorded(&self) -> Option<Recorded> {
        if !self.is_from_file && self.origin.time.is_none() {
            return None;
        }
        // A simulation cannot go on at a pace that is not known.
        let has_pace =
            matches!(self.sweeps(), [.., before, after] if before.time() != after.time());
        Some(Recorded { rates: has_pace, ..self.holdings() })
    }

    pub(crate) fn holdings(&self) -> Recorded {
        Recorded {
            states: self.ports().any(|port| port.state().is_some()),
            managers: self.sections.managers.is_some(),
            partitions: self.sections.pkeys.is_some(),
            tables: self.has_tables(),
            rates: self.sweeps().len() >= 2,
        }
    }

    /// Gives each node and port its attributes, except where they were a gap.
    ///
    /// If `local` has a LID, a subnet manager there has activated every link between ports with one.
    pub(crate) fn make_up_attributes(&mut self, local: PortId) {
        let gaps: FxHashSet<_> = self.gaps().iter().map(|gap| gap.what).collect();
        self.make_up_lids();
        let top_lid = self.highest_lid();

        self.make_up_speeds();
        for id in (0..self.nodes.len()).map(NodeId::new) {
            self.make_up_node(id, top_lid, &gaps);
        }
        for id in (0..self.ports.len()).map(PortId::new) {
            self.make_up_port(id, local, &gaps);
        }
        self.decode();
    }

    /// A netlist has no LIDs, and stands for a fabric that a subnet manager has brought up.
    fn make_up_lids(&mut self) {
        if !self.is_from_file || self.end_ports().any(|port| port.lid().is_some()) {
            return;
        }
        let ports: Vec<_> = self.end_ports().map(Port::id).collect();
        let mut lids = (1..=Lid::MAX_UNICAST.0).map(Lid);
        for id in ports {
            // The planes of a port share one.
            let lid = self.port(id).first_plane().lid().or_else(|| lids.next());
            self.port_mut(id).lid = lid;
        }
    }

    /// A cable whose speed is not recorded gets the most common one, and so does not look degraded.
    fn make_up_speeds(&mut self) {
        let mut counts = FxHashMap::<Speed, usize>::default();
        for speed in self.ports().filter_map(Port::speed) {
            *counts.entry(speed).or_default() += 1;
        }
        let usual = counts.into_iter().max_by_key(|&(speed, count)| (count, u16::from(speed)));
        for id in (0..self.ports.len()).map(PortId::new) {
            let port = self.port(id);
            if let (None, None, Some(peer)) = (port.speed(), port.info(), port.peer()) {
                self.port_mut(id).speed = peer.speed().or(usual.map(|(speed, _)| speed));
            }
        }
    }

    fn make_up_node(&mut self, id: NodeId, top_lid: Lid, gaps: &FxHashSet<Unread>) {
        let node = self.node(id);
        let (info, switch_info) = (node_info(node), switch_info(node, top_lid));
        let is_switch = node.is_switch();
        let data = self.node_mut(id);
        data.info.get_or_insert(info);
        if !gaps.contains(&Unread::Description(id)) {
            data.description.get_or_insert_with(NodeDescription::default);
        }
        if is_switch && !gaps.contains(&Unread::SwitchInfo(id)) {
            data.switch_info.get_or_insert(switch_info);
        }
    }

    fn make_up_port(&mut self, id: PortId, local: PortId, gaps: &FxHashSet<Unread>) {
        let port = self.port(id);
        let has_link = port.has_link() || gaps.contains(&Unread::Neighbor(id));
        let can_be_asked = has_link || port.number() == 0 || id == local;
        if can_be_asked && port.guid().is_none() && port.end_port() == port {
            self.port_mut(id).guid = Guid(port.node().guid().0.wrapping_add(port.number().into()));
        }

        let port = self.port(id);
        if port.info().is_some() || gaps.contains(&Unread::Port(id)) {
            return;
        }
        let sm_lid = self.port(local).lids().map_or(Lid(0), |lids| Lid(*lids.start()));
        let mut info = port_info(port, has_link, sm_lid, id == local);
        if let Some(listed) = port.listed() {
            keep_listed(&mut info, listed);
        }
        let data = self.port_mut(id);
        data.info = Some(info);
        if data.speed == Some(Speed::Fdr10) {
            let mut info = MlnxExtPortInfo::default();
            info.set_fdr10_supported(true).set_fdr10_enabled(true).set_fdr10_active(true);
            data.mlnx_info = Some(info);
        }
    }
}

fn node_info(node: Node<'_>) -> NodeInfo {
    // Only some models can say that a link is FDR10.
    let has_fdr10 = node.ports().any(|port| port.speed() == Some(Speed::Fdr10));
    let model = if has_fdr10 { 0xc738 } else { 0 };
    *NodeInfo::default()
        .set_base_version(1)
        .set_class_version(1)
        .set_kind(node.kind())
        .set_num_ports(node.num_ports())
        .set_system_guid(node.system_guid().unwrap_or_default())
        .set_node_guid(node.guid())
        .set_partition_cap(if node.is_switch() { 8 } else { 128 })
        .set_device_id(node.device_id().unwrap_or(model))
        .set_vendor_id(node.vendor_id().unwrap_or(0))
}

fn switch_info(node: Node<'_>, top: Lid) -> SwitchInfo {
    *SwitchInfo::default()
        .set_linear_cap(Lid::MAX_UNICAST.0 + 1)
        .set_multicast_cap(0x3fff)
        .set_linear_top(top)
        .set_partition_enforcement_cap(32)
        .set_enhanced_port0(node.has_enhanced_port0().unwrap_or(false))
}

fn port_info(port: Port<'_>, has_link: bool, sm_lid: Lid, is_local: bool) -> PortInfo {
    let mut info = PortInfo::default();
    let has_lid = |port: Port| port.lids().is_some() && sm_lid.is_unicast();
    if port.end_port() == port {
        let mut has = Capabilities::EXTENDED_SPEEDS | Capabilities::MASK2;
        has |= Capabilities::WIDTH_2X | Capabilities::HDR | Capabilities::NDR;
        has |= Capabilities::EXTENDED_SPEEDS2;
        has.set(Capabilities::IS_SM, is_local && sm_lid.is_unicast());
        info.set_capability_mask(has.bits() as u32)
            .set_capability_mask2((has.bits() >> 32) as u16)
            .set_gid_prefix(SUBNET_PREFIX)
            .set_lid(port.lid().unwrap_or_default())
            .set_lmc(port.lmc().unwrap_or(0))
            .set_sm_lid(if has_lid(port) { sm_lid } else { Lid(0) });
    }
    if !has_link && port.number() != 0 {
        return *info.set_state(PortState::Down).set_phys_state(PhysState::Polling);
    }

    let is_active = has_lid(port) && port.peer().is_none_or(has_lid);
    info.set_state(if is_active { PortState::Active } else { PortState::Init })
        .set_phys_state(PhysState::LinkUp)
        .set_neighbor_mtu(Mtu::B4096)
        .set_mtu_cap(Mtu::B4096)
        .set_vl_cap(4)
        .set_operational_vls(4)
        .set_hoq_life(16)
        .set_vl_stall_count(7);
    let width = port.width().or_else(|| port.peer()?.width()).unwrap_or(Width::X4);
    set_rate(&mut info, width, port.speed().unwrap_or(Speed::Sdr));
    info
}

/// What a listing says takes the place of what was made up.
fn keep_listed(info: &mut PortInfo, listed: &ListedState) {
    if let Some(state) = listed.state {
        info.set_state(state);
    }
    if let Some(state) = listed.phys_state {
        info.set_phys_state(state);
    }
    let mut best = *info;
    if let (Some(width), Some(speed)) = (listed.best_width, listed.best_speed) {
        set_rate(&mut best, width, speed);
    }
    info.set_widths_supported(best.widths_supported() | info.width().into())
        .set_link_speed_supported(best.link_speed_supported())
        .set_link_speed_ext_supported(best.link_speed_ext_supported())
        .set_link_speed_ext2_supported(best.link_speed_ext2_supported());
}

/// Makes a port run at a rate, and support nothing better. No port has only one lane, though.
fn set_rate(info: &mut PortInfo, width: Width, speed: Speed) {
    let widths =
        Widths::from(if width == Width::X1 { Width::X4 } else { width }) | Width::X1.into();
    info.set_width(width).set_widths_supported(widths).set_widths_enabled(widths);

    let code = u16::from(speed);
    // Under FDR10 and the extended speeds, the base field reads as QDR.
    let base = if code < 0x10 { code as u8 } else { 4 };
    let (extended, second) = ((code >> 8 & 0xf) as u8, (code >> 12) as u8);
    let up_to = |bit: u8| bit | bit.saturating_sub(1);
    let extended_supported = if second == 0 { up_to(extended) } else { 0xf };
    info.set_link_speed_active(base)
        .set_link_speed_supported(up_to(base))
        .set_link_speed_enabled(up_to(base))
        .set_link_speed_ext_active(extended)
        .set_link_speed_ext_supported(extended_supported)
        .set_link_speed_ext_enabled(extended_supported)
        .set_link_speed_ext2_active(second)
        .set_link_speed_ext2_supported(up_to(second))
        .set_link_speed_ext2_enabled(up_to(second));
}
