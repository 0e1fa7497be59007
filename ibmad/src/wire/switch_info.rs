//! SwitchInfo.

use zerocopy::big_endian::U16;

use super::Lid;

layout! {
    /// A switch's table sizes and settings.
    pub struct SwitchInfo[20] {
        linear_cap: U16,
        random_cap: U16,
        multicast_cap: U16,
        linear_top: U16,
        default_port: u8,
        multicast_primary: u8,
        multicast_not_primary: u8,
        life: u8,
        lids_per_port: U16,
        partition_cap: U16,
        flags: u8,
        reserved: u8,
        multicast_top: U16,
    }
}

fields! {
    SwitchInfo {
        /// How many LIDs, from 0 up, the linear forwarding table holds.
        linear_cap / set_linear_cap: u16 = linear_cap,
        /// The size of the random forwarding table.
        random_cap / set_random_cap: u16 = random_cap,
        /// The size of the multicast forwarding table.
        multicast_cap / set_multicast_cap: u16 = multicast_cap,
        /// The highest LID that the linear table forwards.
        linear_top / set_linear_top: Lid = linear_top,
        /// Where packets go that the random table lacks.
        default_port / set_default_port: u8 = default_port,
        /// Where multicast goes that the table lacks.
        default_multicast_primary_port / set_default_multicast_primary_port: u8 = multicast_primary,
        /// Where such multicast goes when it came from the primary port.
        default_multicast_not_primary_port / set_default_multicast_not_primary_port: u8 = multicast_not_primary,
        /// How long a packet may stay in the switch: 4.096 µs × 2 to this power.
        life_time / set_life_time: u8 = life[3; 5],
        /// Whether a port has gone up or down since the subnet manager last looked.
        port_state_change / set_port_state_change: bool = life[2; 1],
        /// Support for programming SL-to-VL tables in bulk.
        optimized_sl_to_vl / set_optimized_sl_to_vl: u8 = life[0; 2],
        /// The LIDs that each port may have in the random table.
        lids_per_port / set_lids_per_port: u16 = lids_per_port,
        /// The size of the P_Key table of each external port.
        partition_enforcement_cap / set_partition_enforcement_cap: u16 = partition_cap,
        /// Whether P_Keys can be checked on arrival.
        inbound_enforcement_cap / set_inbound_enforcement_cap: bool = flags[7; 1],
        /// Whether P_Keys can be checked on departure.
        outbound_enforcement_cap / set_outbound_enforcement_cap: bool = flags[6; 1],
        /// Whether raw packets can be filtered on arrival.
        filter_raw_inbound_cap / set_filter_raw_inbound_cap: bool = flags[5; 1],
        /// Whether raw packets can be filtered on departure.
        filter_raw_outbound_cap / set_filter_raw_outbound_cap: bool = flags[4; 1],
        /// Whether port 0 is a full end port, with a state and counters.
        enhanced_port0 / set_enhanced_port0: bool = flags[3; 1],
        /// The highest multicast LID that is forwarded.
        multicast_top / set_multicast_top: Lid = multicast_top,
    }
}
