//! Each field that libibmad knows of the PerfMgt attributes decodes to the same value in both.

use ibmad::wire::*;
use libibmad::*;

use super::agree;

/// The detail attributes start as PortCounters does.
const SELECTS: [MAD_FIELDS; 2] = [IB_PC_PORT_SELECT_F, IB_PC_COUNTER_SELECT_F];

#[test]
fn port_counters() {
    agree!(it: PortCounters, port_counters_fields();
        IB_PC_PORT_SELECT_F => it.port_select(),
        IB_PC_COUNTER_SELECT_F => it.counter_select(),
        IB_PC_COUNTER_SELECT2_F => it.counter_select2(),
        IB_PC_ERR_SYM_F => it.symbol_errors(),
        IB_PC_LINK_RECOVERS_F => it.link_recoveries(),
        IB_PC_LINK_DOWNED_F => it.link_downed(),
        IB_PC_ERR_RCV_F => it.rcv_errors(),
        IB_PC_ERR_PHYSRCV_F => it.rcv_remote_physical_errors(),
        IB_PC_ERR_SWITCH_REL_F => it.rcv_switch_relay_errors(),
        IB_PC_XMT_DISCARDS_F => it.xmit_discards(),
        IB_PC_ERR_XMTCONSTR_F => it.xmit_constraint_errors(),
        IB_PC_ERR_RCVCONSTR_F => it.rcv_constraint_errors(),
        IB_PC_ERR_LOCALINTEG_F => it.link_integrity_errors(),
        IB_PC_ERR_EXCESS_OVR_F => it.buffer_overruns(),
        IB_PC_VL15_DROPPED_F => it.vl15_dropped(),
        // libibmad reads the wrong half of the word that these two counters share.
        IB_PC_QP1_DROP_F => it.vl15_dropped(),
        IB_PC_XMT_BYTES_F => it.xmit_data(),
        IB_PC_RCV_BYTES_F => it.rcv_data(),
        IB_PC_XMT_PKTS_F => it.xmit_packets(),
        IB_PC_RCV_PKTS_F => it.rcv_packets(),
        IB_PC_XMT_WAIT_F => it.xmit_wait(),
    );
}

/// Where OpenSM's `ib_port_counters_t` has it.
#[test]
fn qp1_dropped_comes_before_vl15_dropped() {
    let counters = PortCounters::decode(&Vec::from_iter(0..44)).unwrap();
    assert_eq!(counters.qp1_dropped().to_be_bytes(), [20, 21]);
    assert_eq!(counters.vl15_dropped().to_be_bytes(), [22, 23]);
}

#[test]
fn port_counters_extended() {
    agree!(it: PortCountersExtended, fields("IB_PC_EXT_");
        IB_PC_EXT_PORT_SELECT_F => it.port_select(),
        IB_PC_EXT_COUNTER_SELECT_F => it.counter_select(),
        IB_PC_EXT_COUNTER_SELECT2_F => it.counter_select2(),
        IB_PC_EXT_XMT_UPKTS_F => it.unicast_xmit_packets(),
        IB_PC_EXT_RCV_UPKTS_F => it.unicast_rcv_packets(),
        IB_PC_EXT_XMT_MPKTS_F => it.multicast_xmit_packets(),
        IB_PC_EXT_RCV_MPKTS_F => it.multicast_rcv_packets(),
        IB_PC_EXT_ERR_SYM_F => it.symbol_errors(),
        IB_PC_EXT_LINK_RECOVERS_F => it.link_recoveries(),
        IB_PC_EXT_LINK_DOWNED_F => it.link_downed(),
        IB_PC_EXT_ERR_RCV_F => it.rcv_errors(),
        IB_PC_EXT_ERR_PHYSRCV_F => it.rcv_remote_physical_errors(),
        IB_PC_EXT_ERR_SWITCH_REL_F => it.rcv_switch_relay_errors(),
        IB_PC_EXT_XMT_DISCARDS_F => it.xmit_discards(),
        IB_PC_EXT_ERR_XMTCONSTR_F => it.xmit_constraint_errors(),
        IB_PC_EXT_ERR_RCVCONSTR_F => it.rcv_constraint_errors(),
        IB_PC_EXT_ERR_LOCALINTEG_F => it.link_integrity_errors(),
        IB_PC_EXT_ERR_EXCESS_OVR_F => it.buffer_overruns(),
        IB_PC_EXT_VL15_DROPPED_F => it.vl15_dropped(),
        IB_PC_EXT_QP1_DROP_F => it.qp1_dropped(),
        IB_PC_EXT_XMT_BYTES_F => it.xmit_data(),
        IB_PC_EXT_RCV_BYTES_F => it.rcv_data(),
        IB_PC_EXT_XMT_PKTS_F => it.xmit_packets(),
        IB_PC_EXT_RCV_PKTS_F => it.rcv_packets(),
        IB_PC_EXT_XMT_WAIT_F => it.xmit_wait(),
    );
}

#[test]
fn port_rcv_error_details() {
    agree!(it: PortRcvErrorDetails, (IB_PC_XMT_DISC_LAST_F + 1..IB_PC_RCV_ERR_LAST_F).chain(SELECTS);
        IB_PC_PORT_SELECT_F => it.port_select(),
        IB_PC_COUNTER_SELECT_F => it.counter_select(),
        IB_PC_RCV_LOCAL_PHY_ERR_F => it.local_physical_errors(),
        IB_PC_RCV_MALFORMED_PKT_ERR_F => it.malformed_packet_errors(),
        IB_PC_RCV_BUF_OVR_ERR_F => it.buffer_overrun_errors(),
        IB_PC_RCV_DLID_MAP_ERR_F => it.dlid_mapping_errors(),
        IB_PC_RCV_VL_MAP_ERR_F => it.vl_mapping_errors(),
        IB_PC_RCV_LOOPING_ERR_F => it.looping_errors(),
    );
}

#[test]
fn port_xmit_discard_details() {
    agree!(it: PortXmitDiscardDetails, (IB_PC_RCV_DATA_SL_LAST_F + 1..IB_PC_XMT_DISC_LAST_F).chain(SELECTS);
        IB_PC_PORT_SELECT_F => it.port_select(),
        IB_PC_COUNTER_SELECT_F => it.counter_select(),
        IB_PC_XMT_INACT_DISC_F => it.inactive_discards(),
        IB_PC_XMT_NEIGH_MTU_DISC_F => it.neighbor_mtu_discards(),
        IB_PC_XMT_SW_LIFE_DISC_F => it.lifetime_discards(),
        IB_PC_XMT_SW_HOL_DISC_F => it.hoq_lifetime_discards(),
    );
}

#[test]
fn class_port_info() {
    agree!(it: ClassPortInfo, fields("IB_CPI_");
        IB_CPI_BASEVER_F => it.base_version(),
        IB_CPI_CLASSVER_F => it.class_version(),
        IB_CPI_CAPMASK_F => it.capability_mask(),
        IB_CPI_CAPMASK2_F => it.capability_mask2(),
        IB_CPI_RESP_TIME_VALUE_F => it.response_time(),
        IB_CPI_REDIRECT_GID_F => it.redirect_gid(),
        IB_CPI_REDIRECT_TC_F => it.redirect_traffic_class(),
        IB_CPI_REDIRECT_SL_F => it.redirect_sl(),
        IB_CPI_REDIRECT_FL_F => it.redirect_flow_label(),
        IB_CPI_REDIRECT_LID_F => it.redirect_lid(),
        IB_CPI_REDIRECT_PKEY_F => it.redirect_pkey(),
        IB_CPI_REDIRECT_QP_F => it.redirect_qp(),
        IB_CPI_REDIRECT_QKEY_F => it.redirect_qkey(),
        IB_CPI_TRAP_GID_F => it.trap_gid(),
        IB_CPI_TRAP_TC_F => it.trap_traffic_class(),
        IB_CPI_TRAP_SL_F => it.trap_sl(),
        IB_CPI_TRAP_FL_F => it.trap_flow_label(),
        IB_CPI_TRAP_LID_F => it.trap_lid(),
        IB_CPI_TRAP_PKEY_F => it.trap_pkey(),
        IB_CPI_TRAP_QP_F => it.trap_qp(),
        IB_CPI_TRAP_QKEY_F => it.trap_qkey(),
        IB_CPI_TRAP_HL_F => it.trap_hop_limit(),
    );
}
