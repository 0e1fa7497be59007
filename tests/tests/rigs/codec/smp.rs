//! Each field that libibmad knows of the SMP attributes decodes to the same value in both.

use ibmad::wire::*;
use libibmad::*;

use super::agree;

#[test]
fn node_info() {
    agree!(it: NodeInfo, fields("IB_NODE_").into_iter().filter(|&field| field != IB_NODE_DESC_F);
        IB_NODE_BASE_VERS_F => it.base_version(),
        IB_NODE_CLASS_VERS_F => it.class_version(),
        IB_NODE_TYPE_F => it.kind(),
        IB_NODE_NPORTS_F => it.num_ports(),
        IB_NODE_SYSTEM_GUID_F => it.system_guid(),
        IB_NODE_GUID_F => it.node_guid(),
        IB_NODE_PORT_GUID_F => it.port_guid(),
        IB_NODE_PARTITION_CAP_F => it.partition_cap(),
        IB_NODE_DEVID_F => it.device_id(),
        IB_NODE_REVISION_F => it.revision(),
        IB_NODE_LOCAL_PORT_F => it.local_port(),
        IB_NODE_VENDORID_F => it.vendor_id(),
    );
}

#[test]
fn node_description() {
    agree!(it: NodeDescription, [IB_NODE_DESC_F];
        IB_NODE_DESC_F => it.bytes(),
    );
}

#[test]
fn port_info() {
    agree!(it: PortInfo, port_info_fields();
        IB_PORT_MKEY_F => it.m_key(),
        IB_PORT_GID_PREFIX_F => it.gid_prefix(),
        IB_PORT_LID_F => it.lid(),
        IB_PORT_SMLID_F => it.sm_lid(),
        IB_PORT_CAPMASK_F => it.capability_mask(),
        IB_PORT_DIAG_F => it.diag_code(),
        IB_PORT_MKEY_LEASE_F => it.m_key_lease_period(),
        IB_PORT_LOCAL_PORT_F => it.local_port(),
        IB_PORT_LINK_WIDTH_ENABLED_F => it.widths_enabled().bits(),
        IB_PORT_LINK_WIDTH_SUPPORTED_F => it.widths_supported().bits(),
        IB_PORT_LINK_WIDTH_ACTIVE_F => it.width(),
        IB_PORT_LINK_SPEED_SUPPORTED_F => it.link_speed_supported(),
        IB_PORT_STATE_F => it.state(),
        IB_PORT_PHYS_STATE_F => it.phys_state(),
        IB_PORT_LINK_DOWN_DEF_F => it.link_down_default(),
        IB_PORT_MKEY_PROT_BITS_F => it.m_key_protection(),
        IB_PORT_LMC_F => it.lmc(),
        IB_PORT_LINK_SPEED_ACTIVE_F => it.link_speed_active(),
        IB_PORT_LINK_SPEED_ENABLED_F => it.link_speed_enabled(),
        IB_PORT_NEIGHBOR_MTU_F => it.neighbor_mtu(),
        IB_PORT_SMSL_F => it.sm_sl(),
        IB_PORT_VL_CAP_F => it.vl_cap(),
        IB_PORT_INIT_TYPE_F => it.init_type(),
        IB_PORT_VL_HIGH_LIMIT_F => it.vl_high_limit(),
        IB_PORT_VL_ARBITRATION_HIGH_CAP_F => it.vl_arbitration_high_cap(),
        IB_PORT_VL_ARBITRATION_LOW_CAP_F => it.vl_arbitration_low_cap(),
        IB_PORT_INIT_TYPE_REPLY_F => it.init_type_reply(),
        IB_PORT_MTU_CAP_F => it.mtu_cap(),
        IB_PORT_VL_STALL_COUNT_F => it.vl_stall_count(),
        IB_PORT_HOQ_LIFE_F => it.hoq_life(),
        IB_PORT_OPER_VLS_F => it.operational_vls(),
        IB_PORT_PART_EN_INB_F => it.partition_enforcement_inbound(),
        IB_PORT_PART_EN_OUTB_F => it.partition_enforcement_outbound(),
        IB_PORT_FILTER_RAW_INB_F => it.filter_raw_inbound(),
        IB_PORT_FILTER_RAW_OUTB_F => it.filter_raw_outbound(),
        IB_PORT_MKEY_VIOL_F => it.m_key_violations(),
        IB_PORT_PKEY_VIOL_F => it.p_key_violations(),
        IB_PORT_QKEY_VIOL_F => it.q_key_violations(),
        IB_PORT_GUID_CAP_F => it.guid_cap(),
        IB_PORT_CLIENT_REREG_F => it.client_reregister(),
        IB_PORT_MCAST_PKEY_SUPR_ENAB_F => it.multicast_pkey_trap_suppression(),
        IB_PORT_SUBN_TIMEOUT_F => it.subnet_timeout(),
        IB_PORT_RESP_TIME_VAL_F => it.response_time(),
        IB_PORT_LOCAL_PHYS_ERR_F => it.local_phy_errors(),
        IB_PORT_OVERRUN_ERR_F => it.overrun_errors(),
        IB_PORT_MAX_CREDIT_HINT_F => it.max_credit_hint(),
        IB_PORT_LINK_ROUND_TRIP_F => it.link_round_trip_latency(),
        IB_PORT_CAPMASK2_F => it.capability_mask2(),
        IB_PORT_LINK_SPEED_EXT_ACTIVE_F => it.link_speed_ext_active(),
        IB_PORT_LINK_SPEED_EXT_SUPPORTED_F => it.link_speed_ext_supported(),
        IB_PORT_LINK_SPEED_EXT_ENABLED_F => it.link_speed_ext_enabled(),
    );
}

#[test]
fn mlnx_ext_port_info() {
    let with_bit_0 = |speeds: u8, fdr10: bool| {
        assert_eq!(speeds & 1 == 1, fdr10);
        speeds
    };
    agree!(it: MlnxExtPortInfo, fields("IB_MLNX_EXT_PORT_");
        IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F => it.state_change_enable(),
        IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F => with_bit_0(it.link_speed_supported(), it.fdr10_supported()),
        IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F => with_bit_0(it.link_speed_enabled(), it.fdr10_enabled()),
        IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F => with_bit_0(it.link_speed_active(), it.fdr10_active()),
    );
}

#[test]
fn switch_info() {
    agree!(it: SwitchInfo, fields("IB_SW_");
        IB_SW_LINEAR_FDB_CAP_F => it.linear_cap(),
        IB_SW_RANDOM_FDB_CAP_F => it.random_cap(),
        IB_SW_MCAST_FDB_CAP_F => it.multicast_cap(),
        IB_SW_LINEAR_FDB_TOP_F => it.linear_top(),
        IB_SW_DEF_PORT_F => it.default_port(),
        IB_SW_DEF_MCAST_PRIM_F => it.default_multicast_primary_port(),
        IB_SW_DEF_MCAST_NOT_PRIM_F => it.default_multicast_not_primary_port(),
        IB_SW_LIFE_TIME_F => it.life_time(),
        IB_SW_STATE_CHANGE_F => it.port_state_change(),
        IB_SW_OPT_SLTOVL_MAPPING_F => it.optimized_sl_to_vl(),
        IB_SW_LIDS_PER_PORT_F => it.lids_per_port(),
        IB_SW_PARTITION_ENFORCE_CAP_F => it.partition_enforcement_cap(),
        IB_SW_PARTITION_ENF_INB_F => it.inbound_enforcement_cap(),
        IB_SW_PARTITION_ENF_OUTB_F => it.outbound_enforcement_cap(),
        IB_SW_FILTER_RAW_INB_F => it.filter_raw_inbound_cap(),
        IB_SW_FILTER_RAW_OUTB_F => it.filter_raw_outbound_cap(),
        IB_SW_ENHANCED_PORT0_F => it.enhanced_port0(),
        IB_SW_MCAST_FDB_TOP_F => it.multicast_top(),
    );
}

#[test]
fn sm_info() {
    agree!(it: SmInfo, fields("IB_SMINFO_");
        IB_SMINFO_GUID_F => it.guid(),
        IB_SMINFO_KEY_F => it.key(),
        IB_SMINFO_ACT_F => it.activity(),
        IB_SMINFO_PRIO_F => it.priority(),
        IB_SMINFO_STATE_F => it.state(),
    );
}

#[test]
fn forwarding_block() {
    agree!(it: ForwardingBlock, [IB_LINEAR_FORW_TBL_F];
        IB_LINEAR_FORW_TBL_F => &(0..64).map(|lid| it.port(Lid(lid)).unwrap_or(0xff)).collect::<Vec<_>>()[..],
    );
}
