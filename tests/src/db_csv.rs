//! A surveyed fabric as an `ibdiagnet2.db_csv`, with every trap that real ones are known to have.
//!
//! ibdiagnet needs hardware, so this stands in for it. It shares no code with the reader.

use std::fmt::{Display, Write};

use ibfabric::ibmad::wire::{PerfCapabilities, PortCounters, PortCountersExtended, PortInfo};
use ibfabric::{Fabric, Node, Port, PortState, Reading, Speed};

/// What the keys in the file are. They must never come out again.
pub const KEYS: [u64; 2] = [0x5ec2_e75e_c2e7_0001, 0x5ec2_e75e_c2e7_0002];

const NO_VALUES: [&str; 3] = ["N/A", "-1", "0xfffffffffffffffe"];

type Row = Vec<(&'static str, String)>;

macro_rules! row {
    ($($column:literal: $value:expr,)*) => { vec![$(($column, $value.to_string())),*] };
}

/// The seed shuffles each section's columns. With `has_down_ports`, those ports have rows too.
pub fn db_csv(fabric: &Fabric, seed: u64, has_down_ports: bool) -> String {
    let mut file = Writer { text: String::new(), random: fastrand::Rng::with_seed(seed) };
    let all_ports = fabric.nodes().flat_map(|node| node.port(0).into_iter().chain(node.ports()));
    let is_listed = |port: &Port| has_down_ports || port.number() == 0 || port.has_link();
    let ports = all_ports.filter(|port| port.info().is_some()).filter(is_listed);

    file.section("RUN_INFO", [run_info()]);
    file.section("NODES", fabric.nodes().map(node));
    file.section("PORTS", ports.clone().map(port));
    file.text += "START_AR_INFO\nNodeGUID,e,is_arn_sup\nEND_AR_INFO\n";
    file.section("SWITCHES", fabric.switches().map(switch));
    file.section("LINKS", fabric.links().map(|link| cable(link.ends())));
    file.section("SM_INFO", managers(fabric));
    if let [before, after] = fabric.sweeps() {
        let read = ports.filter_map(|it| Some((it, before.get(it).ok()?, after.get(it).ok()?)));
        let read = read.zip(NO_VALUES.into_iter().cycle());
        file.section(
            "PM_INFO",
            read.clone().map(|((it, _, now), none)| counters(it, None, now, none)),
        );
        file.section(
            "PM_DELTA",
            read.map(|((it, then, now), none)| counters(it, Some(then), now, none)),
        );
    }
    file.text += "START_PHY_DB1\nwho,knows\n\"what, this\n1,2,3\nEND_PHY_DB1\n";
    file.section("INDEX_TABLE", [row! { "Name": "NODES", "Offset": 1, "Line": 99999, }]);
    file.text
}

struct Writer {
    text: String,
    random: fastrand::Rng,
}

impl Writer {
    fn section(&mut self, name: &str, rows: impl IntoIterator<Item = Row>) {
        writeln!(self.text, "\n\n# A remark\nSTART_{name}").unwrap();
        let mut order = Vec::new();
        for row in rows {
            if order.is_empty() {
                order.extend(0..row.len());
                self.random.shuffle(&mut order);
                self.line(order.iter().map(|&index| row[index].0));
            }
            self.line(order.iter().map(|&index| &*row[index].1));
        }
        writeln!(self.text, "END_{name}").unwrap();
    }

    fn line<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        self.text += &Vec::from_iter(cells).join(",");
        self.text.push('\n');
    }
}

fn run_info() -> Row {
    row! {
        "IBDIAGNET_Version": "\"IBDIAGNET 2.10.0\"",
        "Date": "\"2026-03-02 10:15:00 CET +0100\"",
        "Args": format!("\"--m_key {:#x} --skip pkey,vs_cap_smp\"", KEYS[0]),
    }
}

fn node(node: Node<'_>) -> Row {
    let info = node.info().unwrap();
    row! {
        // Nothing in it is escaped.
        "NodeDesc": format!("\"{}\"", String::from_utf8_lossy(node.description().unwrap())),
        "NumPorts": info.num_ports(),
        "NodeType": u8::from(info.kind()),
        "ClassVersion": info.class_version(),
        "BaseVersion": info.base_version(),
        "SystemImageGUID": info.system_guid(),
        "NodeGUID": info.node_guid(),
        "PortGUID": info.port_guid(),
        "DeviceID": info.device_id(),
        "PartitionCap": info.partition_cap(),
        "revision": info.revision(),
        "VendorID": info.vendor_id(),
        "LocalPortNum": info.local_port(),
    }
}

fn port(port: Port<'_>) -> Row {
    let mut info = *port.info().unwrap();
    let is_end_port = port.end_port() == port;
    if port.number() == 0 && port.node().has_enhanced_port0() == Some(false) {
        info.set_state(0.into()).set_phys_state(0.into()).set_width(0.into());
    }
    let [active, supported, enabled] = speeds(port, &info);
    row! {
        "NodeGuid": port.node().guid(),
        "PortGuid": port.guid().unwrap_or_default(),
        "PortNum": port.number(),
        "MKey": format!("{:#018x}", KEYS[0]),
        "GIDPrfx": format!("{:#018x}", info.gid_prefix()),
        "MSMLID": info.sm_lid(),
        "LID": if is_end_port { info.lid().0 } else { 0 },
        "LMC": info.lmc(),
        "CapMsk": info.capability_mask(),
        "CapMsk2": or_none(is_end_port, info.capability_mask2(), "N/A"),
        "LinkWidthActv": u8::from(info.width()),
        "LinkWidthSup": info.widths_supported().bits(),
        "LinkWidthEn": info.widths_enabled().bits(),
        "LinkSpeedActv": active,
        "LinkSpeedSup": supported,
        "LinkSpeedEn": enabled,
        "PortState": u8::from(info.state()),
        "PortPhyState": u8::from(info.phys_state()),
        "NMTU": u8::from(info.neighbor_mtu()),
        "MTUCap": u8::from(info.mtu_cap()),
        "OpVLs": info.operational_vls(),
        "HoQLife": info.hoq_life(),
        "VLStallCnt": info.vl_stall_count(),
        "OOOSLMask": "N/A",
        "FECActv": "N/A",
    }
}

/// The active, supported and enabled speeds.
fn speeds(port: Port<'_>, info: &PortInfo) -> [u32; 3] {
    let join = |base: u8, extended: u8, second: u8| u32::from_le_bytes([base, extended, 0, second]);
    let mut active =
        join(info.link_speed_active(), info.link_speed_ext_active(), info.link_speed_ext2_active());
    let mut supported = join(
        info.link_speed_supported(),
        info.link_speed_ext_supported(),
        info.link_speed_ext2_supported(),
    );
    if port.speed() == Some(Speed::Fdr10) {
        (active, supported) = (1 << 16, supported | 1 << 16);
    }
    // An adapter has 2048 for NDR, where a switch has 2052.
    if active > 0xff && !port.node().is_switch() {
        active &= !0xff;
    }
    if u8::from(info.state()) == 0 || info.state() == PortState::Down {
        active = 0;
    }
    [active, supported, supported]
}

fn switch(switch: Node<'_>) -> Row {
    let info = switch.switch_info().unwrap();
    row! {
        "NodeGUID": switch.guid(),
        "LinearFDBCap": info.linear_cap(),
        "LinearFDBTop": info.linear_top(),
        "ENP0": u8::from(info.enhanced_port0()),
        "MCastFDBTop": "N/A",
    }
}

fn cable([a, b]: [Port<'_>; 2]) -> Row {
    row! {
        "NodeGuid1": a.node().guid(),
        "PortNum1": a.number(),
        "NodeGuid2": b.node().guid(),
        "PortNum2": b.number(),
    }
}

fn managers(fabric: &Fabric) -> Vec<Row> {
    let mut rows = Vec::new();
    for manager in fabric.managers().unwrap_or_default() {
        let Ok(info) = manager.info else { continue };
        rows.push(row! {
            "NodeGUID": manager.port.node().guid(),
            "PortGUID": info.guid(),
            "PortNumber": manager.port.number(),
            "Sm_Key": format!("{:#018x}", KEYS[1]),
            "ActCount": info.activity(),
            "SmState": u8::from(info.state()),
            "Priority": info.priority(),
        });
    }
    rows
}

fn or_none(has_value: bool, value: impl Display, none: &str) -> String {
    if has_value { value.to_string() } else { none.into() }
}

/// A row of PM_INFO or, with an earlier reading, of PM_DELTA.
fn counters(port: Port<'_>, then: Option<Reading<'_>>, now: Reading<'_>, none: &str) -> Row {
    let mut row = row! {
        "NodeGUID": port.node().guid(),
        "PortGUID": port.guid().unwrap_or_default(),
        "PortNumber": port.number(),
        " max_retransmission_rate": "0x0000",
        "retransmission_per_sec": none,
        "PortLoopingErrors": none,
    };
    let basic = |it: Reading<'_>| it.port_counters().copied().unwrap_or_default();
    let extended = |it: Reading<'_>| it.port_counters_extended().copied().unwrap_or_default();
    let has = |capability| now.capabilities().contains(capability);
    let has_extended = |it| now.port_counters_extended().is_some() && has(it);

    macro_rules! add {
        ($type:ty, $attribute:ident, $has_value:expr; $($column:literal $get:ident,)*) => {$(
            let value = |reading| u64::from(<$type>::$get(&$attribute(reading)));
            let value = value(now).wrapping_sub(then.map_or(0, value));
            row.push(($column, or_none($has_value, value, none)));
        )*};
    }
    add! { PortCounters, basic, now.port_counters().is_some();
        "LinkDownedCounter" link_downed,
        "LinkErrorRecoveryCounter" link_recoveries,
        "SymbolErrorCounter" symbol_errors,
        "PortRcvRemotePhysicalErrors" rcv_remote_physical_errors,
        "PortRcvErrors" rcv_errors,
        "PortXmitDiscards" xmit_discards,
        "PortRcvSwitchRelayErrors" rcv_switch_relay_errors,
        "ExcessiveBufferOverrunErrors" buffer_overruns,
        "LocalLinkIntegrityErrors" link_integrity_errors,
        "PortRcvConstraintErrors" rcv_constraint_errors,
        "PortXmitConstraintErrors" xmit_constraint_errors,
        "VL15Dropped" vl15_dropped,
        "PortXmitData" xmit_data,
        "PortRcvData" rcv_data,
        "PortXmitPkts" xmit_packets,
        "PortRcvPkts" rcv_packets,
    }
    add! { PortCounters, basic, has(PerfCapabilities::XMIT_WAIT); "PortXmitWait" xmit_wait, }
    add! { PortCountersExtended, extended, has_extended(PerfCapabilities::EXTENDED);
        "PortXmitDataExtended" xmit_data,
        "PortRcvDataExtended" rcv_data,
        "PortXmitPktsExtended" xmit_packets,
        "PortRcvPktsExtended" rcv_packets,
        "PortUniCastXmitPkts" unicast_xmit_packets,
        "PortUniCastRcvPkts" unicast_rcv_packets,
        "PortMultiCastXmitPkts" multicast_xmit_packets,
        "PortMultiCastRcvPkts" multicast_rcv_packets,
    }
    let errors = PerfCapabilities::EXTENDED_ERRORS;
    add! { PortCountersExtended, extended, has_extended(errors);
        "SymbolErrorCounterExt" symbol_errors,
        "LinkErrorRecoveryCounterExt" link_recoveries,
        "LinkDownedCounterExt" link_downed,
        "PortRcvErrorsExt" rcv_errors,
        "PortRcvRemotePhysicalErrorsExt" rcv_remote_physical_errors,
        "PortRcvSwitchRelayErrorsExt" rcv_switch_relay_errors,
        "PortXmitDiscardsExt" xmit_discards,
        "PortXmitConstraintErrorsExt" xmit_constraint_errors,
        "PortRcvConstraintErrorsExt" rcv_constraint_errors,
        "LocalLinkIntegrityErrorsExt" link_integrity_errors,
        "ExcessiveBufferOverrunErrorsExt" buffer_overruns,
        "VL15DroppedExt" vl15_dropped,
    }
    add! { PortCountersExtended, extended, has_extended(errors | PerfCapabilities::XMIT_WAIT);
        "PortXmitWaitExt" xmit_wait,
    }
    add! { PortCountersExtended, extended, has_extended(errors | PerfCapabilities::QP1_DROPPED);
        "QP1DroppedExt" qp1_dropped,
    }
    row
}
