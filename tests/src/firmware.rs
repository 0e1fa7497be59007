//! Firmware for ibsim's devices, whose answers a test gives as bytes. See `firmware.c`.

use std::fs;
use std::path::PathBuf;

use crate::{Program, Register, Sim, Topology};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/firmware.c");

/// At first, no device answers.
#[derive(Debug)]
pub struct Firmware<'a> {
    sim: &'a Sim,
    folder: PathBuf,
}

impl<'a> Firmware<'a> {
    /// Compiles the library that answers.
    pub fn new(sim: &'a Sim) -> Self {
        let folder = sim.dir().join("firmware");
        fs::create_dir(&folder).unwrap();
        let gcc = Program::new("gcc").args("-shared -fPIC -Wall -Werror").arg(SOURCE);
        gcc.arg("-o").arg(folder.join("firmware.so")).run().ok();
        Self { sim, folder }
    }

    /// Gives the device at a LID its GeneralInfo.
    pub fn general_info(&self, lid: u16, bytes: &[u8]) {
        fs::write(self.folder.join(format!("{lid:x}-general")), bytes).unwrap();
    }

    /// Gives it a register, for a local port and a page or a group. Each is 0 if there is none.
    pub fn register(&self, lid: u16, id: u32, [local_port, selector]: [u8; 2], bytes: &[u8]) {
        let name = format!("{lid:x}-{id:x}-{local_port:x}-{selector:x}");
        fs::write(self.folder.join(name), bytes).unwrap();
    }

    /// Gives a host and its switch all their registers, for an optical link on port 1 of both.
    ///
    /// The switch has that port as its local port 5, and gives powers in µW, of which one is low.
    /// The host gives whole dBm.
    pub fn stage_optical_link(&self, topology: &Topology, host: &str, switch: &str) {
        let ends = [
            (host, 1, 1, [0, -3, -2, 1], 0, [-10, 5]),
            (switch, 0, 5, [1000, 500, 10, 1259], 1000, [100, 3162]),
        ];
        for (name, port, local_port, rx, tx, [low, high]) in ends {
            let lid = topology.lid(topology.node(name), port);
            let mut general = [0; 132];
            general[0x02..0x04].copy_from_slice(&[0x10, 0x1b]);
            general[0x30..0x3d].copy_from_slice(b"MT_0000000223");
            general[0x44..0x50]
                .copy_from_slice([20u32, 39, 1002].map(u32::to_be_bytes).as_flattened());
            general[0x81] = 0x10;
            self.general_info(lid, &general);
            let give = |register: &mut Register, selector| {
                register.set("local_port", local_port.into());
                self.register(lid, register.id, [local_port, selector], &register.bytes);
            };

            let mut temperature = Register::temperature();
            self.register(lid, temperature.id, [0, 0], &temperature.set("temperature", 491).bytes);
            give(Register::port_mapping().set("ib_port", 1), 0);
            give(Register::link_down().set("page_select", 6).set("local_reason_opcode", 23), 6);

            let mut errors = Register::statistics();
            errors.set("grp", 0x16).set("time_since_last_clear_low", 9_000_000);
            errors.set("raw_ber_coef", 3).set("raw_ber_magnitude", 7);
            errors.set("effective_ber_coef", 2).set("effective_ber_magnitude", 13);
            give(errors.set("symbol_fec_ber_coef", 15).set("symbol_ber_magnitude", 255), 0x16);

            let mut module = Register::module();
            module.set("page_select", 3).set("cable_type", 2).set("cable_identifier", 7);
            module.set("cable_length", 0x43).set("temperature", 45 * 256 + 128);
            module.set("temperature_low_th", -10 * 256).set("temperature_high_th", 80 * 256);
            let serial = format!("EX-{name}");
            for (field, text) in
                [("vendor_name", "Example"), ("vendor_pn", "EX-SR4"), ("vendor_sn", &serial)]
            {
                module.text(field).copy_from_slice(format!("{text:16}").as_bytes());
            }
            for (lane, rx) in rx.into_iter().enumerate() {
                module
                    .set(&format!("rx_power_lane{lane}"), rx)
                    .set(&format!("tx_power_lane{lane}"), tx);
                module.set(&format!("tx_bias_lane{lane}"), 3500);
            }
            module.set("rx_power_low_th", low).set("rx_power_high_th", high);
            give(module.set("tx_power_low_th", low).set("tx_power_high_th", high), 3);
        }
    }

    /// Puts a program on the fabric, with this firmware.
    pub fn attach(&self, program: Program) -> Program {
        let libraries = format!("{}:{}", self.folder.join("firmware.so").display(), Sim::library());
        self.sim.attach(program).env("LD_PRELOAD", libraries).env("FIRMWARE", &self.folder)
    }

    /// The `ibfabric` command with these arguments.
    pub fn ibfabric(&self, args: &str) -> Program {
        self.attach(Program::new(crate::ibfabric()).args(args))
    }

    /// Every MAD, of any class, that those programs have sent since the last call.
    pub fn take_sent(&self) -> Vec<[u8; 256]> {
        let file = self.folder.join("sent");
        let sent = fs::read(&file).unwrap();
        fs::remove_file(file).unwrap();
        sent.as_chunks().0.to_vec()
    }
}
