//! PortInfo, and Mellanox's extension of it.

use zerocopy::big_endian::{U16, U32, U64};

use super::{Lid, Mtu, NodeInfo, PhysState, PortState, Speed, Speeds, Width, Widths};

bitflags::bitflags! {
    /// What an end port can do: CapabilityMask, with CapabilityMask2 above it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Capabilities: u64 {
        /// A subnet manager runs here.
        const IS_SM = 0x0002;
        /// The port has no QP0, so it cannot send SMPs.
        const SMI_DISABLED = 0x0400;
        /// The extended speed fields are valid.
        const EXTENDED_SPEEDS = 0x4000;
        /// CapabilityMask2 is valid.
        const MASK2 = 0x8000;
        /// The port has an agent for a vendor's class.
        const VENDOR_CLASS = 0x0010_0000;
        /// The port answers for PortInfoExtended.
        const PORT_INFO_EXTENDED = 0x0002 << 32;
        /// Links may have two lanes.
        const WIDTH_2X = 0x0010 << 32;
        /// Links may run at HDR.
        const HDR = 0x0020 << 32;
        /// Links may run at NDR.
        const NDR = 0x0400 << 32;
        /// The second extended speed fields are valid.
        const EXTENDED_SPEEDS2 = 0x0800 << 32;
        const _ = !0;
    }
}

layout! {
    /// A port's addresses, state and link. The modifier is the port's number.
    ///
    /// On a switch, the addresses and capabilities are valid only on port 0. On a port that is
    /// down, only the two states are valid.
    pub struct PortInfo[64] {
        m_key: U64,
        gid_prefix: U64,
        lid: U16,
        sm_lid: U16,
        capability_mask: U32,
        diag_code: U16,
        m_key_lease: U16,
        local_port: u8,
        width_enabled: u8,
        width_supported: u8,
        width_active: u8,
        speed_state: u8,
        phys_state: u8,
        protect_lmc: u8,
        speeds: u8,
        mtu_sl: u8,
        vl_cap_init: u8,
        vl_high_limit: u8,
        vl_arb_high_cap: u8,
        vl_arb_low_cap: u8,
        init_mtu_cap: u8,
        stall_hoq: u8,
        vls_enforce: u8,
        m_key_violations: U16,
        p_key_violations: U16,
        q_key_violations: U16,
        guid_cap: u8,
        subnet_timeout: u8,
        resp_time: u8,
        error_limits: u8,
        max_credit_hint: U16,
        ext2_latency: U32,
        capability_mask2: U16,
        ext_speeds: u8,
        ext_enabled: u8,
    }
}

fields! {
    PortInfo {
        /// The subnet prefix.
        gid_prefix / set_gid_prefix: u64 = gid_prefix,
        /// The first of the port's LIDs.
        lid / set_lid: Lid = lid,
        /// The LID of the master subnet manager.
        sm_lid / set_sm_lid: Lid = sm_lid,
        /// CapabilityMask. See [`capabilities`](Self::capabilities).
        capability_mask / set_capability_mask: u32 = capability_mask,
        /// The result of the port's self test; 0 is good.
        diag_code / set_diag_code: u16 = diag_code,
        /// Seconds for which an M_Key outlives its subnet manager.
        m_key_lease_period / set_m_key_lease_period: u16 = m_key_lease,
        /// The port at which the request arrived, not the one described.
        local_port / set_local_port: u8 = local_port,
        /// The widths that the link may train to.
        widths_enabled / set_widths_enabled: Widths = width_enabled,
        /// The widths that the port supports.
        widths_supported / set_widths_supported: Widths = width_supported,
        /// The link's width.
        width / set_width: Width = width_active,
        /// LinkSpeedSupported. See [`speeds_supported`](Self::speeds_supported).
        link_speed_supported / set_link_speed_supported: u8 = speed_state[4; 4],
        /// The logical state.
        state / set_state: PortState = speed_state[0; 4],
        /// The physical state.
        phys_state / set_phys_state: PhysState = phys_state[4; 4],
        /// The physical state that the port takes when its link drops.
        link_down_default / set_link_down_default: PhysState = phys_state[0; 4],
        /// From 2 up, Gets need the M_Key.
        m_key_protection / set_m_key_protection: u8 = protect_lmc[6; 2],
        /// The port has 2 to this power LIDs.
        lmc / set_lmc: u8 = protect_lmc[0; 3],
        /// LinkSpeedActive. See [`speed`](Self::speed).
        link_speed_active / set_link_speed_active: u8 = speeds[4; 4],
        /// LinkSpeedEnabled.
        link_speed_enabled / set_link_speed_enabled: u8 = speeds[0; 4],
        /// The MTU in use on the link.
        neighbor_mtu / set_neighbor_mtu: Mtu = mtu_sl[4; 4],
        /// The service level of the master subnet manager.
        sm_sl / set_sm_sl: u8 = mtu_sl[0; 4],
        /// The code for the virtual lanes supported.
        vl_cap / set_vl_cap: u8 = vl_cap_init[4; 4],
        /// How the port wants to be initialised.
        init_type / set_init_type: u8 = vl_cap_init[0; 4],
        /// How much high-priority traffic may pass before low-priority traffic.
        vl_high_limit / set_vl_high_limit: u8 = vl_high_limit,
        /// The size of the high-priority arbitration table.
        vl_arbitration_high_cap / set_vl_arbitration_high_cap: u8 = vl_arb_high_cap,
        /// The size of the low-priority arbitration table.
        vl_arbitration_low_cap / set_vl_arbitration_low_cap: u8 = vl_arb_low_cap,
        /// How the subnet manager initialised the port.
        init_type_reply / set_init_type_reply: u8 = init_mtu_cap[4; 4],
        /// The largest MTU that the port supports.
        mtu_cap / set_mtu_cap: Mtu = init_mtu_cap[0; 4],
        /// How many discards in a row stall a virtual lane.
        vl_stall_count / set_vl_stall_count: u8 = stall_hoq[5; 3],
        /// How long a packet may wait at the head of a queue: 4.096 µs × 2 to this power.
        hoq_life / set_hoq_life: u8 = stall_hoq[0; 5],
        /// The code for the virtual lanes in use.
        operational_vls / set_operational_vls: u8 = vls_enforce[4; 4],
        /// Whether P_Keys are checked on arrival.
        partition_enforcement_inbound / set_partition_enforcement_inbound: bool = vls_enforce[3; 1],
        /// Whether P_Keys are checked on departure.
        partition_enforcement_outbound / set_partition_enforcement_outbound: bool = vls_enforce[2; 1],
        /// Whether raw packets are dropped on arrival.
        filter_raw_inbound / set_filter_raw_inbound: bool = vls_enforce[1; 1],
        /// Whether raw packets are dropped on departure.
        filter_raw_outbound / set_filter_raw_outbound: bool = vls_enforce[0; 1],
        /// SMPs refused for their M_Key.
        m_key_violations / set_m_key_violations: u16 = m_key_violations,
        /// Packets dropped for their P_Key.
        p_key_violations / set_p_key_violations: u16 = p_key_violations,
        /// Packets dropped for their Q_Key.
        q_key_violations / set_q_key_violations: u16 = q_key_violations,
        /// The size of the port's GUID table.
        guid_cap / set_guid_cap: u8 = guid_cap,
        /// Whether clients are asked to register with the SA again.
        client_reregister / set_client_reregister: bool = subnet_timeout[7; 1],
        /// Whether traps for multicast P_Key violations are suppressed.
        multicast_pkey_trap_suppression / set_multicast_pkey_trap_suppression: u8 = subnet_timeout[5; 2],
        /// The longest trip across the subnet: 4.096 µs × 2 to this power.
        subnet_timeout / set_subnet_timeout: u8 = subnet_timeout[0; 5],
        /// The longest time to answer an SMP: 4.096 µs × 2 to this power.
        response_time / set_response_time: u8 = resp_time[0; 5],
        /// The physical errors at which the port reports a link integrity error.
        local_phy_errors / set_local_phy_errors: u8 = error_limits[4; 4],
        /// The overruns at which the port reports an excessive buffer overrun.
        overrun_errors / set_overrun_errors: u8 = error_limits[0; 4],
        /// The credits worth giving to the other end.
        max_credit_hint / set_max_credit_hint: u16 = max_credit_hint,
        /// LinkSpeedExtActive2.
        link_speed_ext2_active / set_link_speed_ext2_active: u8 = ext2_latency[29; 2],
        /// LinkSpeedExtSupported2.
        link_speed_ext2_supported / set_link_speed_ext2_supported: u8 = ext2_latency[27; 2],
        /// LinkSpeedExtEnabled2.
        link_speed_ext2_enabled / set_link_speed_ext2_enabled: u8 = ext2_latency[24; 3],
        /// The link's round trip, in units of 4 ns.
        link_round_trip_latency / set_link_round_trip_latency: u32 = ext2_latency[0; 24],
        /// CapabilityMask2. See [`capabilities`](Self::capabilities).
        capability_mask2 / set_capability_mask2: u16 = capability_mask2,
        /// LinkSpeedExtActive.
        link_speed_ext_active / set_link_speed_ext_active: u8 = ext_speeds[4; 4],
        /// LinkSpeedExtSupported.
        link_speed_ext_supported / set_link_speed_ext_supported: u8 = ext_speeds[0; 4],
        /// LinkSpeedExtEnabled.
        link_speed_ext_enabled / set_link_speed_ext_enabled: u8 = ext_enabled[0; 5],
    }
}

impl PortInfo {
    /// Set in the modifier, this tells a switch that the asker understands extended speeds.
    /// Send it only to a switch whose port 0 has [`Capabilities::EXTENDED_SPEEDS`].
    pub const EXTENDED_SPEEDS_MODIFIER: u32 = 1 << 31;

    /// The M_Key, which a port without protection shows to anyone. `Debug` leaves it out.
    #[inline]
    pub fn m_key(&self) -> u64 {
        self.m_key.get()
    }

    /// A copy with another M_Key. Use 0 before storing the attribute.
    pub fn with_m_key(self, key: u64) -> Self {
        Self { m_key: key.into(), ..self }
    }

    /// Both capability masks, the second only if the first vouches for it.
    #[inline]
    pub fn capabilities(&self) -> Capabilities {
        let first = Capabilities::from_bits_retain(self.capability_mask().into());
        let second = Capabilities::from_bits_retain(u64::from(self.capability_mask2()) << 32);
        if first.contains(Capabilities::MASK2) { first | second } else { first }
    }

    /// The link's speed, given the capabilities of this port or, on a switch, of port 0.
    ///
    /// FDR10 looks like QDR here; [`MlnxExtPortInfo`] tells them apart.
    #[inline]
    pub fn speed(&self, capabilities: Capabilities) -> Speed {
        let (extended, second) = (self.link_speed_ext_active(), self.link_speed_ext2_active());
        let all = join(capabilities, self.link_speed_active(), extended, second).bits();
        let highest_field = [0xf000, 0x0f00].into_iter().find(|field| all & field != 0);
        Speed::from(all & highest_field.unwrap_or(0x000f))
    }

    /// The speeds that the port supports, FDR10 aside. See [`speed`](Self::speed).
    pub fn speeds_supported(&self, capabilities: Capabilities) -> Speeds {
        let (extended, second) =
            (self.link_speed_ext_supported(), self.link_speed_ext2_supported());
        join(capabilities, self.link_speed_supported(), extended, second)
    }
}

#[inline]
fn join(capabilities: Capabilities, base: u8, extended: u8, second: u8) -> Speeds {
    let valid = |field: u8, needs| if capabilities.contains(needs) { field.into() } else { 0u16 };
    let extended = valid(extended, Capabilities::EXTENDED_SPEEDS);
    let second = valid(second, Capabilities::MASK2 | Capabilities::EXTENDED_SPEEDS2);
    Speeds::from_bits_retain(u16::from(base) | extended << 8 | second << 12)
}

layout! {
    /// Mellanox's ExtendedPortInfo, which tells FDR10 from QDR. The modifier is the port's number.
    pub struct MlnxExtPortInfo[16] {
        state_change_enable: U32,
        supported: U32,
        enabled: U32,
        active: U32,
    }
}

fields! {
    MlnxExtPortInfo {
        /// Which changes of state raise a trap.
        state_change_enable: u8 = state_change_enable[0; 8],
        /// LinkSpeedSupported, of which FDR10 is bit 0.
        link_speed_supported: u8 = supported[0; 8],
        /// LinkSpeedEnabled.
        link_speed_enabled: u8 = enabled[0; 8],
        /// LinkSpeedActive.
        link_speed_active: u8 = active[0; 8],
        /// Whether the port supports FDR10.
        fdr10_supported / set_fdr10_supported: bool = supported[0; 1],
        /// Whether the link may train to FDR10.
        fdr10_enabled / set_fdr10_enabled: bool = enabled[0; 1],
        /// Whether the link runs at FDR10.
        fdr10_active / set_fdr10_active: bool = active[0; 1],
    }
}

impl MlnxExtPortInfo {
    /// Whether a node is a model known to have this attribute. Ask no other.
    pub fn is_supported_by(node: &NodeInfo) -> bool {
        const BULL: u32 = 0x119f;
        match node.device_id() {
            0xc738..=0xc73b | 0xc839 | 0xcb20 | 0xcf08 | 0xcf09 | 0xd2f0 => true,
            0x1003..=0x101b | 0xa2d2 => true,
            0x1b02 | 0x1b50 | 0x1ba0 | 0x1bd0..=0x1bd5 | 0x1bf0 => node.vendor_id() == BULL,
            0x1b33 | 0x1b73 | 0x1b40 | 0x1b41 | 0x1b60 | 0x1b61 => node.vendor_id() == BULL,
            0x1b83 | 0x1b93 | 0x1b94 | 0x1bb4 | 0x1bb5 | 0x1bc4..=0x1bc6 => {
                node.vendor_id() == BULL
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Attribute;

    /// A port that reports QDR, NDR and XDR in its three active fields.
    fn port(mask: u32, mask2: u16) -> PortInfo {
        let mut bytes = [0; 64];
        bytes[20..24].copy_from_slice(&mask.to_be_bytes());
        bytes[35] = 0x40;
        bytes[56] = 0x20;
        bytes[60..62].copy_from_slice(&mask2.to_be_bytes());
        bytes[62] = 0x80;
        PortInfo::decode(&bytes).unwrap()
    }

    #[test]
    fn a_speed_field_counts_only_with_its_capability() {
        for (mask, mask2, speed) in [
            (0x0000, 0x0000, Speed::Qdr),
            (0x4000, 0x0000, Speed::Ndr),
            (0x4000, 0x0800, Speed::Ndr),
            (0xc000, 0x0000, Speed::Ndr),
            (0xc000, 0x0800, Speed::Xdr),
        ] {
            let port = port(mask, mask2);
            assert_eq!(port.speed(port.capabilities()), speed, "{mask:#x} {mask2:#x}");
        }
    }

    #[test]
    fn debug_hides_the_m_key() {
        let port = PortInfo::default().with_m_key(987_654_321);
        assert_eq!(port.m_key(), 987_654_321);
        assert_eq!(format!("{port:?}"), format!("{:?}", PortInfo::default()));
    }
}
