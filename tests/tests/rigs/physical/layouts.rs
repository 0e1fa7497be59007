//! Where each field is: by mstflint's table of registers, by libibmad and by OpenSM's headers.

use std::array;

use ibmad::wire::vendor::*;
use ibmad::wire::{Attribute, Capabilities, PortInfoExtended, Status};
use libibmad::{IB_ATTR_PORT_INFO_EXT, IB_PORT_EXT_CAPMASK_F, IB_PORT_EXT_FEC_MODE_ACTIVE_F};
use rigs::{Program, Register};

/// Where mstflint has a register in a MAD: see `framing.rs`.
pub(super) const IN_A_MAD: usize = 36;

/// Calls `compare` with registers of seeded random bytes, and with what we make of each.
fn on_random_bytes<R: Readable + Default>(mut theirs: Register, compare: fn(&mut Register, R)) {
    assert_eq!(R::MODIFIER, theirs.id);
    for seed in 0..200 {
        fastrand::Rng::with_seed(seed).fill(&mut theirs.bytes);
        let mut reply = R::default().get().reply(Status::OK);
        reply.bytes_mut()[IN_A_MAD..].copy_from_slice(&theirs.bytes);
        compare(&mut theirs, R::of(reply.bytes()).unwrap());
    }
}

macro_rules! agree {
    ($theirs:ident; $($field:literal => $ours:expr,)*) => {
        $(assert_eq!($theirs.get($field), u64::from($ours), $field);)*
    };
}

fn wide(register: &Register, name: &str) -> u64 {
    register.get(&format!("{name}_high")) << 32 | register.get(&format!("{name}_low"))
}

#[test]
fn each_request_is_the_register_with_only_its_index_set() {
    #[track_caller]
    fn same(ours: impl Readable, theirs: &mut Register) {
        assert_eq!(ours.get().bytes()[IN_A_MAD..], theirs.bytes);
    }
    // So `clr`, `mtr` and all else are zero.
    same(Temperature::default(), &mut Register::temperature());
    same(PortMapping::request(130), Register::port_mapping().set("local_port", 130));
    same(PhyStatistics::request(9), Register::statistics().set("local_port", 9).set("grp", 0x16));
    same(
        LinkDownInfo::request(9),
        Register::link_down().set("local_port", 9).set("page_select", 6),
    );
    let mut module = Register::module();
    same(
        ModuleInfo::request(9),
        module.set("local_port", 9).set("page_select", 3).set("module_info_ext", 1),
    );
}

#[test]
fn temperature_and_port_mapping() {
    on_random_bytes(Register::temperature(), |theirs, it: Temperature| {
        agree!(theirs; "sensor_index" => it.sensor(), "temperature" => it.eighths(),);
    });
    on_random_bytes(Register::port_mapping(), |theirs, it: PortMapping| {
        agree!(theirs;
            "local_port" => it.local_port(),
            "lp_msb" => it.local_port_high(),
            "ib_port" => it.ib_port(),
        );
    });
}

#[test]
fn statistics() {
    on_random_bytes(Register::statistics(), |theirs, it: PhyStatistics| {
        agree!(theirs;
            "local_port" => it.local_port(),
            "pnat" => it.numbering() >> 2,
            "lp_msb" => it.numbering() & 3,
            "grp" => it.group(),
            "raw_ber_coef" => it.raw_coefficient(),
            "raw_ber_magnitude" => it.raw_magnitude(),
            "effective_ber_coef" => it.effective_coefficient(),
            "effective_ber_magnitude" => it.effective_magnitude(),
            "symbol_fec_ber_coef" => it.symbol_coefficient(),
            "symbol_ber_magnitude" => it.symbol_magnitude(),
        );
        assert_eq!(wide(theirs, "time_since_last_clear"), it.milliseconds());
        assert_eq!(wide(theirs, "phy_symbol_errors"), it.symbol_errors());
        assert_eq!(wide(theirs, "phy_effective_errors"), it.effective_errors());
    });
}

#[test]
fn link_down() {
    on_random_bytes(Register::link_down(), |theirs, it: LinkDownInfo| {
        agree!(theirs;
            "local_port" => it.local_port(),
            "pnat" => it.numbering() >> 2,
            "lp_msb" => it.numbering() & 3,
            "page_select" => it.page(),
            "local_reason_opcode" => it.local_reason(),
            "remote_reason_opcode" => it.remote_reason(),
        );
    });
}

#[test]
fn module() {
    on_random_bytes(Register::module(), |theirs, it: ModuleInfo| {
        agree!(theirs;
            "local_port" => it.local_port(),
            "pnat" => it.numbering() >> 2,
            "lp_msb" => it.numbering() & 3,
            "page_select" => it.page(),
            "module_info_ext" => it.power_unit(),
            "cable_type" => it.cable_type(),
            "cable_length" => it.length(),
            "cable_identifier" => it.identifier(),
            "temperature" => it.temperature(),
            "temperature_high_th" => it.temperature_high(),
            "temperature_low_th" => it.temperature_low(),
            "rx_power_high_th" => it.rx_high(),
            "rx_power_low_th" => it.rx_low(),
            "tx_power_high_th" => it.tx_high(),
            "tx_power_low_th" => it.tx_low(),
            "monitor_cap_mask" => it.monitors(),
        );
        for (name, ours) in
            [("rx_power", it.rx_power()), ("tx_power", it.tx_power()), ("tx_bias", it.tx_bias())]
        {
            let lanes = array::from_fn(|lane| theirs.get(&format!("{name}_lane{lane}")) as u16);
            assert_eq!(lanes, ours, "{name}");
        }
        assert_eq!(theirs.text("vendor_name"), it.vendor());
        assert_eq!(theirs.text("vendor_pn"), it.part_number());
        assert_eq!(theirs.text("vendor_sn"), it.serial_number());
    });
}

#[test]
fn fec_is_where_libibmad_has_it() {
    assert_eq!(u32::from(PortInfoExtended::ID), IB_ATTR_PORT_INFO_EXT);
    for seed in 0..200 {
        let bytes = &mut [0; 256];
        fastrand::Rng::with_seed(seed).fill(bytes);
        let theirs = |field| {
            let value = &mut [0; 256];
            libibmad::library().decode(bytes, field, value);
            u32::from_ne_bytes(*value.first_chunk().unwrap())
        };
        let ours = PortInfoExtended::decode(bytes).unwrap();
        assert_eq!(ours.has_fec_mode(), theirs(IB_PORT_EXT_CAPMASK_F) & 1 == 1);
        assert_eq!(u32::from(ours.fec_mode()), theirs(IB_PORT_EXT_FEC_MODE_ACTIVE_F));
    }
}

#[test]
fn fec_and_the_capabilities_are_as_opensm_defines_them() {
    let folder = tempfile::tempdir().unwrap();
    let headers = rigs::unpacked().join("usr/include/infiniband");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rigs/physical/opensm_fec.c");
    Program::new("gcc").arg(source).arg("-I").arg(headers).dir(&folder).run().ok();
    let printed = Program::new(folder.path().join("a.out")).run().ok();

    let mut lines = printed.lines();
    let (vendor, extended) = (Capabilities::VENDOR_CLASS, Capabilities::PORT_INFO_EXTENDED);
    assert_eq!(lines.next().unwrap(), format!("{:x} {:x}", vendor.bits(), extended.bits() >> 32));
    let mode = |line: &str| {
        let bytes = Vec::from_iter(line.split_whitespace().map(|byte| byte.parse().unwrap()));
        let info = PortInfoExtended::decode(&bytes).unwrap();
        assert!(info.has_fec_mode());
        ibfabric::Fec(info.fec_mode()).to_string()
    };
    assert_eq!(Vec::from_iter(lines.map(mode)), ["none", "Fire-code", "RS", "LL-RS"]);
}
