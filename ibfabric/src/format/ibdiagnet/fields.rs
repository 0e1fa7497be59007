//! From a row to an attribute. A field for which the row has no value stays zero.

use ibmad::wire::{Guid, Lid, Mtu, NodeInfo, NodeKind, PhysState, PortInfo, PortState};
use ibmad::wire::{SmInfo, SmState, SwitchInfo, Width, Widths};

use super::table::{Column, Row, Table};

/// The name of a column, and what puts its number into an attribute, unless it is too large.
type Field<A> = (&'static str, fn(&mut A, u64) -> Option<()>);

macro_rules! fields {
    ($($column:literal $set:ident,)*) => {
        &[$(($column, |attribute, number| {
            attribute.$set(FromNumber::from_number(number)?);
            Some(())
        }),)*]
    };
}

pub(super) const NODE_INFO: &[Field<NodeInfo>] = fields! {
    "BaseVersion" set_base_version,
    "ClassVersion" set_class_version,
    "NodeType" set_kind,
    "NumPorts" set_num_ports,
    "SystemImageGUID" set_system_guid,
    "NodeGUID" set_node_guid,
    "PortGUID" set_port_guid,
    "PartitionCap" set_partition_cap,
    "DeviceID" set_device_id,
    "revision" set_revision,
    "LocalPortNum" set_local_port,
    "VendorID" set_vendor_id,
};

/// Without the M_Key. The speeds are not in PortInfo's codes, and are read apart.
pub(super) const PORT_INFO: &[Field<PortInfo>] = fields! {
    "GIDPrfx" set_gid_prefix,
    "LID" set_lid,
    "MSMLID" set_sm_lid,
    "CapMsk" set_capability_mask,
    "CapMsk2" set_capability_mask2,
    "DiagCode" set_diag_code,
    "M_KeyLeasePeriod" set_m_key_lease_period,
    "LocalPortNum" set_local_port,
    "LinkWidthEn" set_widths_enabled,
    "LinkWidthSup" set_widths_supported,
    "LinkWidthActv" set_width,
    "PortState" set_state,
    "PortPhyState" set_phys_state,
    "LinkDownDefState" set_link_down_default,
    "MKeyProtBits" set_m_key_protection,
    "LMC" set_lmc,
    "NMTU" set_neighbor_mtu,
    "MSMSL" set_sm_sl,
    "VLCap" set_vl_cap,
    "InitType" set_init_type,
    "VLHighLimit" set_vl_high_limit,
    "VLArbHighCap" set_vl_arbitration_high_cap,
    "VLArbLowCap" set_vl_arbitration_low_cap,
    "InitTypeReply" set_init_type_reply,
    "MTUCap" set_mtu_cap,
    "VLStallCnt" set_vl_stall_count,
    "HoQLife" set_hoq_life,
    "OpVLs" set_operational_vls,
    "PartEnfInb" set_partition_enforcement_inbound,
    "PartEnfOutb" set_partition_enforcement_outbound,
    "FilterRawInb" set_filter_raw_inbound,
    "FilterRawOutb" set_filter_raw_outbound,
    "MKeyViolations" set_m_key_violations,
    "PKeyViolations" set_p_key_violations,
    "QKeyViolations" set_q_key_violations,
    "GUIDCap" set_guid_cap,
    "ClientReregister" set_client_reregister,
    "MulticastPKeyTrapSuppressionEnabled" set_multicast_pkey_trap_suppression,
    "SubnTmo" set_subnet_timeout,
    "RespTimeValue" set_response_time,
    "LocalPhyError" set_local_phy_errors,
    "OverrunErrs" set_overrun_errors,
    "MaxCreditHint" set_max_credit_hint,
    "LinkRoundTripLatency" set_link_round_trip_latency,
};

pub(super) const SWITCH_INFO: &[Field<SwitchInfo>] = fields! {
    "LinearFDBCap" set_linear_cap,
    "RandomFDBCap" set_random_cap,
    "MCastFDBCap" set_multicast_cap,
    "LinearFDBTop" set_linear_top,
    "DefPort" set_default_port,
    "DefMCastPriPort" set_default_multicast_primary_port,
    "DefMCastNotPriPort" set_default_multicast_not_primary_port,
    "LifeTimeValue" set_life_time,
    "PortStateChange" set_port_state_change,
    "OptimizedSLVLMapping" set_optimized_sl_to_vl,
    "LidsPerPort" set_lids_per_port,
    "PartEnfCap" set_partition_enforcement_cap,
    "InbEnfCap" set_inbound_enforcement_cap,
    "OutbEnfCap" set_outbound_enforcement_cap,
    "FilterRawInbCap" set_filter_raw_inbound_cap,
    "FilterRawOutbCap" set_filter_raw_outbound_cap,
    "ENP0" set_enhanced_port0,
    "MCastFDBTop" set_multicast_top,
};

/// Without the SM_Key.
pub(super) const SM_INFO: &[Field<SmInfo>] = fields! {
    "PortGUID" set_guid,
    "ActCount" set_activity,
    "Priority" set_priority,
    "SmState" set_state,
};

/// The columns that a table has for an attribute.
pub(super) struct Columns<A: 'static>(Vec<(Column, &'static Field<A>)>);

impl<A: Default> Columns<A> {
    pub(super) fn of(table: &Table<'_>, fields: &'static [Field<A>]) -> Self {
        Self(fields.iter().map(|field| (table.column(&[field.0]), field)).collect())
    }

    pub(super) fn read(&self, row: &Row<'_, '_>) -> Result<A, String> {
        let mut attribute = A::default();
        for &(column, (_, set)) in &self.0 {
            if let Some(number) = row.number(column)? {
                set(&mut attribute, number).ok_or_else(|| column.is_wrong())?;
            }
        }
        Ok(attribute)
    }
}

trait FromNumber: Sized {
    fn from_number(number: u64) -> Option<Self>;
}

/// Each type with the integer that holds it, and the conversion from that.
macro_rules! from_number {
    ($($type:ty: $integer:ty = $convert:expr,)*) => {$(
        impl FromNumber for $type {
            fn from_number(number: u64) -> Option<Self> {
                <$integer>::try_from(number).ok().map($convert)
            }
        }
    )*};
}

from_number! {
    bool: u8 = |number| number != 0,
    u8: u8 = u8::from,
    u16: u16 = u16::from,
    u32: u32 = u32::from,
    u64: u64 = u64::from,
    Guid: u64 = Guid,
    Lid: u16 = Lid,
    Mtu: u8 = Mtu::from,
    NodeKind: u8 = NodeKind::from,
    PhysState: u8 = PhysState::from,
    PortState: u8 = PortState::from,
    SmState: u8 = SmState::from,
    Width: u8 = Width::from,
    Widths: u8 = Widths::from_bits_retain,
}
