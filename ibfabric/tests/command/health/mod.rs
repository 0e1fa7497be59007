//! `health`, on made-up trees of sysfs.

mod counters;
mod output;
mod ports;
mod rails;
mod roles;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::{command, finish};

/// A host's sysfs, laid out as Linux has it.
struct Host(TempDir);

/// One of its devices.
struct Device(PathBuf);

impl Host {
    fn empty() -> Self {
        let host = Self(tempfile::tempdir().unwrap());
        for folder in ["class/infiniband", "class/net"] {
            fs::create_dir_all(host.0.path().join(folder)).unwrap();
        }
        host
    }

    /// With `rail0` to `rail7` at 400 Gb/s, and a bond for management.
    fn gpu() -> Self {
        let host = Self::empty();
        for number in 0..8 {
            host.add(&format!("rail{number}"), &format!("1{number}:00.0"));
        }
        host.add("bond0", "30:00.0").ethernet().board("DPU").rate("200 Gb/sec (2X NDR)");
        host
    }

    /// Adds a healthy ConnectX-7 at a PCI address.
    fn add(&self, name: &str, address: &str) -> Device {
        let (device, function) = (self.device(name), format!("devices/0000:{address}"));
        fs::create_dir_all(&device.0).unwrap();
        fs::create_dir_all(self.0.path().join(&function)).unwrap();
        symlink(format!("../../../{function}"), device.0.join("device")).unwrap();
        let guid = format!("0200:0000:00{}{}", &address[..3], address[3..].replace('.', "0"));
        for (file, text) in [
            ("node_type", "1: CA"),
            ("hca_type", "MT4129"),
            ("board_id", "CX7"),
            ("fw_ver", "28.41.1000"),
            ("device/current_link_width", "16"),
            ("device/max_link_width", "16"),
            ("device/current_link_speed", "32.0 GT/s PCIe"),
            ("device/max_link_speed", "32.0 GT/s PCIe"),
            ("ports/1/link_layer", "InfiniBand"),
            ("ports/1/lid", "0x1a"),
            ("ports/1/sm_lid", "0x1"),
            ("ports/1/cap_mask", "0xa751e848"),
            ("ports/1/gids/0", &format!("fe80:0000:0000:0000:{guid}")),
            ("ports/1/pkeys/0", "0xffff"),
            ("ports/1/counters/symbol_error", "0"),
            ("ports/1/counters/link_downed", "0"),
            ("ports/1/hw_counters/lifespan", "12"),
            ("ports/1/hw_counters/out_of_buffer", "0"),
        ] {
            device.set(file, text);
        }
        device.state("4: ACTIVE", "5: LinkUp").rate("400 Gb/sec (4X NDR)");
        device
    }

    fn device(&self, name: &str) -> Device {
        Device(self.0.path().join("class/infiniband").join(name))
    }

    /// Gives a device's port an IPoIB interface. One that is down has no carrier to read.
    fn interface(&self, name: &str, device: &str, pkey: &str, carrier: Option<&str>) {
        let gid = fs::read_to_string(self.device(device).0.join("ports/1/gids/0")).unwrap();
        let interface = Device(self.0.path().join("class/net").join(name));
        interface.set("address", &format!("00:00:10:49:{}", gid.trim())).set("pkey", pkey);
        if let Some(carrier) = carrier {
            interface.set("carrier", carrier);
        }
    }

    fn run(&self, flags: &str) -> (i32, String, String) {
        finish(command(&format!("health --sysfs . {flags}")).current_dir(&self.0))
    }

    /// The exit status and the first line.
    fn verdict(&self, flags: &str) -> String {
        let (status, stdout, stderr) = self.run(flags);
        format!("{status} {}{stderr}", stdout.lines().next().unwrap_or_default())
    }

    fn json(&self, flags: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{flags} --json")).1).unwrap()
    }

    /// Each as `severity code: summary`.
    fn findings(&self, flags: &str) -> Vec<String> {
        let line = |it: &Value| format!("{} {}: {}", it["severity"], it["code"], it["summary"]);
        let report = self.json(flags);
        report["findings"].as_array().unwrap().iter().map(|it| line(it).replace('"', "")).collect()
    }

    fn role(&self, flags: &str, device: &str) -> String {
        let report = self.json(flags);
        let mut ports = report["ports"].as_array().unwrap().iter();
        ports.find(|it| it["port"]["node"] == device).unwrap()["role"].as_str().unwrap().into()
    }
}

impl Device {
    fn set(&self, file: &str, text: &str) -> &Self {
        let path = self.0.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
        self
    }

    fn remove(&self, file: &str) -> &Self {
        let path = self.0.join(file);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    fn state(&self, state: &str, phys_state: &str) -> &Self {
        self.set("ports/1/state", state).set("ports/1/phys_state", phys_state)
    }

    fn unplug(&self) -> &Self {
        self.state("1: DOWN", "2: Polling").rate("10 Gb/sec (4X SDR)")
    }

    fn rate(&self, rate: &str) -> &Self {
        self.set("ports/1/rate", rate)
    }

    fn board(&self, board: &str) -> &Self {
        self.set("board_id", board)
    }

    fn ethernet(&self) -> &Self {
        self.set("ports/1/link_layer", "Ethernet").set("ports/1/lid", "0x0");
        self.set("ports/1/sm_lid", "0x0")
    }

    fn count(&self, file: &str, value: u64) -> &Self {
        self.set(&format!("ports/1/{file}"), &value.to_string())
    }
}

const EIGHT: &str = "--ports 8 --rate 400";
const ALL_WELL: &str = "0 OK: 8 of 8 InfiniBand ports are Active at 400 Gb/s";
const SEVEN: &str = "1 7 of 8 InfiniBand ports are Active at 400 Gb/s";
