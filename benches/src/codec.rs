//! The encoding and decoding that is timed, and whose allocations are counted.

use ibmad::wire::*;

/// A field's value as a number.
trait Number {
    fn number(self) -> u64;
}

macro_rules! numbers {
    ($($($type:ty),* => |$it:ident| $number:expr;)*) => {$($(
        impl Number for $type {
            #[inline]
            fn number(self) -> u64 {
                let $it = self;
                $number.into()
            }
        }
    )*)*};
}

numbers! {
    bool, u8, u16, u32, u64 => |it| it;
    Mtu, PhysState, PortState, Width => |it| u8::from(it);
    Lid => |it| it.0;
    Widths => |it| it.bits();
}

macro_rules! read {
    ($attribute:expr => $($getter:ident),*) => {{
        let attribute = $attribute;
        [$(attribute.$getter().number()),*]
    }};
}

/// Decodes each field of PortInfo that libibmad 44 knows.
#[inline]
pub fn port_info(bytes: &[u8]) -> Option<[u64; 51]> {
    Some(read!(PortInfo::decode(bytes)? =>
        m_key, gid_prefix, lid, sm_lid, capability_mask, diag_code, m_key_lease_period,
        local_port, widths_enabled, widths_supported, width, link_speed_supported, state,
        phys_state, link_down_default, m_key_protection, lmc, link_speed_active,
        link_speed_enabled, neighbor_mtu, sm_sl, vl_cap, init_type, vl_high_limit,
        vl_arbitration_high_cap, vl_arbitration_low_cap, init_type_reply, mtu_cap,
        vl_stall_count, hoq_life, operational_vls, partition_enforcement_inbound,
        partition_enforcement_outbound, filter_raw_inbound, filter_raw_outbound,
        m_key_violations, p_key_violations, q_key_violations, guid_cap, client_reregister,
        multicast_pkey_trap_suppression, subnet_timeout, response_time, local_phy_errors,
        overrun_errors, max_credit_hint, link_round_trip_latency, capability_mask2,
        link_speed_ext_active, link_speed_ext_supported, link_speed_ext_enabled
    ))
}

/// Decodes each field of PortCounters.
#[inline]
pub fn port_counters(bytes: &[u8]) -> Option<[u64; 21]> {
    Some(read!(PortCounters::decode(bytes)? =>
        port_select, counter_select, counter_select2, symbol_errors, link_recoveries,
        link_downed, rcv_errors, rcv_remote_physical_errors, rcv_switch_relay_errors,
        xmit_discards, xmit_constraint_errors, rcv_constraint_errors, link_integrity_errors,
        buffer_overruns, vl15_dropped, xmit_data, rcv_data, xmit_packets, rcv_packets,
        xmit_wait, qp1_dropped
    ))
}

/// Encodes a Get of PortInfo by directed route.
#[inline]
pub fn directed_smp(path: &DrPath, port: u32, tid: u64) -> Mad {
    let mut mad = Mad::directed_get(path, PortInfo::ID, port);
    mad.header_mut().set_tid(tid);
    mad
}
