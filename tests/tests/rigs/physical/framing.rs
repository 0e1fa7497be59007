//! Our requests beside those of vendstat and of mstflint, and what each makes of one reply.

use std::fs;

use ibmad::wire::vendor::{ACCESS_REGISTER, CLASS, GeneralInfo, PhyStatistics, Readable};
use rigs::{Firmware, Program, Register, Sim, Topology};
use serde_json::Value;

use super::layouts::IN_A_MAD;

const KEY: u64 = 0x1122_3344_5566_7788;

/// A routed fabric of one model, and the LID of `host2`.
fn fabric(device_id: u16) -> (Sim, u16) {
    let mut topology = Topology::small();
    let host = topology.node("host2");
    topology.device_id(host, device_id);
    let sim = Sim::start(&topology);
    sim.route();
    (sim, topology.lid(host, 1))
}

/// The first MAD with an attribute of the vendor class, without its transaction ID.
fn first(sent: &[[u8; 256]], attribute: u16, modifier: u32) -> [u8; 256] {
    let is_it = |mad: &&[u8; 256]| {
        mad[1] == CLASS.0
            && mad[16..18] == attribute.to_be_bytes()
            && mad[20..24] == modifier.to_be_bytes()
    };
    let mut mad = *sent.iter().find(is_it).unwrap();
    mad[8..16].fill(0);
    mad
}

#[test]
fn general_info_is_asked_and_read_as_by_vendstat() {
    // vendstat reads the wide version for the first, and the narrow one for the second.
    for device_id in [0x101b_u16, 0x673c] {
        let (sim, lid) = fabric(device_id);
        let firmware = Firmware::new(&sim);
        for seed in 0..3 {
            let mut random = fastrand::Rng::with_seed(seed);
            // Any of these bytes is a letter, and any version that they make is a number.
            let mut bytes: [u8; 224] = std::array::from_fn(|_| random.u8(b'A'..=b'Z'));
            bytes[2..4].copy_from_slice(&device_id.to_be_bytes());
            if device_id == 0x673c {
                bytes[0x44..0x50].fill(0);
            }
            firmware.general_info(lid, &bytes);

            let vendstat = Program::new("vendstat").args(&format!("-N {lid}"));
            let printed = firmware.attach(vendstat).host("host1").run().ok();
            let theirs = |name: &str| {
                let value = printed.lines().find_map(|line| line.strip_prefix(name)).unwrap();
                value.trim().trim_matches('\'')
            };
            let request = first(&firmware.take_sent(), GeneralInfo::ATTRIBUTE, 0);

            let report =
                firmware.ibfabric("inventory host2 --devices --json").host("host1").run().ok();
            assert_eq!(first(&firmware.take_sent(), GeneralInfo::ATTRIBUTE, 0), request);
            let ours = &serde_json::from_str::<Value>(&report).unwrap()["devices"][0];
            let numbers = |version: &str| {
                Vec::from_iter(version.split('.').map(|it| it.parse::<u32>().unwrap()))
            };
            assert_eq!(numbers(ours["firmware"].as_str().unwrap()), numbers(theirs("fw_version:")));
            // vendstat takes the PSID to end in a NUL, and so runs on.
            assert_eq!(ours["psid"], theirs("fw_psid:")[..16]);
            assert_eq!(
                format!("{:#010x}", ours["uptime_seconds"].as_u64().unwrap()),
                theirs("hw_uptime:")
            );
        }
    }
}

#[test]
fn a_register_is_framed_as_by_mstflint_with_its_key_and_only_where_mstflint_would_ask() {
    let (sim, lid) = fabric(0x101b);
    let firmware = Firmware::new(&sim);
    let library = rigs::unpacked().join("usr/lib/x86_64-linux-gnu/mstflint/python_tools/cmtcr.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rigs/physical/mstflint_get.c");
    Program::new("gcc").arg(source).arg(library).dir(sim.dir()).run().ok();
    // Both read the same files of keys.
    let guid = Topology::small().guid(Topology::small().node("host2")) + 1;
    for (name, text) in [
        ("mft.conf", "vskey_enable=yes\nsm_config_dir=./\n".into()),
        ("guid2lid", format!("{guid:#018x} {lid:#06x} {lid:#06x}\n")),
        ("guid2vskey", format!("0x0000000000000001 0x5\n{guid:#018x} {KEY:#018x}\n")),
    ] {
        fs::write(sim.dir().join(name), text).unwrap();
    }

    let mut reply = Register::statistics();
    reply.set("local_port", 1).set("grp", 0x16).set("phy_symbol_errors_low", 0x0102_0304);
    reply.set("time_since_last_clear_low", 60_000);
    firmware.register(lid, reply.id, [1, 0x16], &reply.bytes);
    let mstflint = || {
        let request = Register::statistics().set("local_port", 1).set("grp", 0x16).bytes;
        fs::write(sim.dir().join("register"), request).unwrap();
        let get =
            Program::new(sim.dir().join("a.out")).args(&format!("lid-{lid} {} register", reply.id));
        firmware.attach(get).host("host1").run()
    };
    let ours = || {
        let args = "inventory host2 --links --json --vs-key-file guid2vskey";
        let report: Value =
            serde_json::from_str(&firmware.ibfabric(args).host("host1").run().ok()).unwrap();
        report["links"][1].clone()
    };

    // Of the bits of the capability mask, both go by the same one.
    let mut general = [0; 132];
    general[2..4].copy_from_slice(&[0x10, 0x1b]);
    general[128..].copy_from_slice(&(!(1u32 << 20)).to_be_bytes());
    firmware.general_info(lid, &general);
    mstflint().exits(1);
    assert_eq!(ours()["bit_errors_unavailable"], "unsupported");
    assert!(firmware.take_sent().iter().all(|mad| mad[16..18] != ACCESS_REGISTER.to_be_bytes()));

    general[128..].copy_from_slice(&(1u32 << 20).to_be_bytes());
    firmware.general_info(lid, &general);
    mstflint().ok();
    let request = first(&firmware.take_sent(), ACCESS_REGISTER, PhyStatistics::MODIFIER);
    assert_eq!(fs::read(sim.dir().join("register")).unwrap()[..220], reply.bytes);
    assert_eq!(request[24..32], KEY.to_be_bytes());
    assert_eq!(request[IN_A_MAD..][..4], [0, 1, 0, 0x16]);

    assert_eq!(ours()["bit_errors"]["symbol_errors"], 0x0102_0304);
    assert_eq!(first(&firmware.take_sent(), ACCESS_REGISTER, PhyStatistics::MODIFIER), request);
}
