//! Odd hosts, as the real libibumad sees them: a made-up tree is mounted over `/sys/class`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rigs::{Output, Program, Sim, Topology};
use serde_json::Value;
use tempfile::TempDir;

use crate::diagnosis::assert_says;

struct Host(TempDir);

impl Host {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Adds a device with an Active InfiniBand port, and returns that port's folder.
    fn add(&self, name: &str, model: &str) -> PathBuf {
        let device = self.0.path().join("infiniband").join(name);
        write_device(
            &device,
            model,
            self.0.path().join("infiniband").read_dir().map_or(0, Iterator::count),
        );
        device.join("ports/1")
    }

    fn run(&self, program: impl AsRef<Path>, args: &str) -> Output {
        let script = r#"mount --bind . /sys/class && exec "$@""#;
        let unshare = Program::new("unshare").args("--map-root-user --mount sh -c").arg(script);
        unshare.arg("sh").arg(program.as_ref()).args(args).dir(&self.0).run()
    }

    fn ibfabric(&self, args: &str) -> Output {
        self.run(rigs::ibfabric(), args)
    }

    /// What `stat` explains of a device's port, with the action.
    fn explanation(&self, device: &str) -> String {
        let stat = self.ibfabric(&format!("stat --json {device}")).ok();
        serde_json::from_str::<Value>(&stat).unwrap()["devices"][0]["ports"][0]["explanations"]
            .to_string()
    }
}

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (file, text) in files {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
    }
}

fn write_device(device: &Path, model: &str, number: usize) {
    let guid = format!("0200:0000:0000:{:04x}", number + 1);
    let identity = [
        ("node_type", "1: CA"),
        ("node_guid", &guid),
        ("sys_image_guid", &guid),
        ("hca_type", model),
    ];
    write(device, &identity);
    write(device, &[("fw_ver", "28.41.1000"), ("hw_rev", "0x0")]);
    let port = [
        ("state", "4: ACTIVE"),
        ("phys_state", "5: LinkUp"),
        ("link_layer", "InfiniBand"),
        ("rate", "100 Gb/sec (4X EDR)"),
        ("lid", "0x1a"),
        ("lid_mask_count", "2"),
        ("sm_lid", "0x1"),
        ("sm_sl", "3"),
        ("cap_mask", "0xa751e848"),
        ("gids/0", &format!("fe80:0000:0000:0000:{guid}")),
        ("pkeys/0", "0xffff"),
    ];
    write(&device.join("ports/1"), &port);
}

#[test]
fn a_device_whose_rate_cannot_be_read_is_shown_as_ibstat_shows_the_rest() {
    let host = Host::new();
    let port = host.add("mlx5_0", "MT4119");
    let whole = host.run("ibstat", "").ok();
    // A read of it fails, as the kernel has it do for a port without a width.
    fs::remove_file(port.join("rate")).unwrap();
    fs::create_dir(port.join("rate")).unwrap();
    assert_ne!(host.run("ibstat", "").status, Some(0));
    assert_eq!(host.ibfabric("stat").ok(), whole.replace("Rate: 100", "Rate: 0"));
}

#[test]
fn azures_ethernet_device_without_a_gid_is_read() {
    let host = Host::new();
    host.add("mlx5_ib0", "MT4124");
    let port = host.add("mlx5_an0", "MT4118");
    write(&port, &[("link_layer", "Ethernet")]);
    fs::remove_file(port.join("gids/0")).unwrap();
    assert_says(host.run("ibstat", "").stderr, &["stat of IB device 'mlx5_an0' failed"]);
    assert_says(host.ibfabric("stat").ok(), &["'mlx5_an0'", "Link layer: Ethernet", "'mlx5_ib0'"]);
    assert!(host.ibfabric("health").ok().starts_with("OK: 1 InfiniBand port is Active\n"));
}

#[test]
fn an_ethernet_port_and_another_makers_card_get_their_own_advice() {
    let host = Host::new();
    let down = [("state", "1: DOWN"), ("phys_state", "3: Disabled")];
    for (name, model) in [("mlx5_0", "MT4125"), ("mlx5_1", "MT4125"), ("bnxt_re0", "0x1750")] {
        write(&host.add(name, model), &[("link_layer", "Ethernet")]);
    }
    write(&host.0.path().join("infiniband/mlx5_1/ports/1"), &down);
    write(&host.add("qib0", "InfiniPath_QLE7340"), &down);

    assert_says(host.explanation("mlx5_0"), &["mlxconfig"]);
    let advice = host.explanation("mlx5_1");
    assert!(advice.contains("ip link") && !advice.contains("InfiniBand"), "{advice}");
    for device in ["bnxt_re0", "qib0"] {
        assert!(!host.explanation(device).contains("mlx"), "{}", host.explanation(device));
    }
}

#[test]
fn omni_path_and_the_nvswitch_bridge_are_passed_over() {
    let host = Host::new();
    host.add("hfi1_0", "");
    for function in 0..4 {
        let port = host.add(&format!("mlx5_{function}"), "MT4129");
        symlink(format!("../0000:05:00.{function}"), port.join("../../device")).unwrap();
    }
    let refusal = host.ibfabric("nodes").exits(2).stderr;
    assert_says(
        refusal,
        &["hfi1_0 port 1: it is an Omni-Path port", "mlx5_3 port 1: it is an NVSwitch"],
    );
    assert_says(host.explanation("hfi1_0"), &["omni-path"]);
    assert_says(host.explanation("mlx5_0"), &["nvswitch-bridge"]);
    // One who names the bridge gets as far as opening it.
    assert_says(host.ibfabric("nodes -C mlx5_0").exits(2).stderr, &["ib_umad is not loaded"]);
    assert_says(host.ibfabric("nodes -C hfi1_0").exits(2).stderr, &["Omni-Path"]);
}

#[test]
fn promtool_takes_the_metrics_of_a_health_check() {
    let host = Host::new();
    write(&host.add("mlx5_0", "MT4129"), &[("hw_counters/out_of_buffer", "7")]);
    let metrics = host.0.path().join("health.prom");
    fs::write(&metrics, host.ibfabric("health --ports 2 --textfile -").exits(1).stdout).unwrap();
    Program::new("sh").arg("-c").arg(r#"promtool check metrics < "$0""#).arg(metrics).run().ok();
}

#[test]
fn each_report_names_its_port_and_a_port_that_leads_to_another_subnet() {
    let sim = Sim::start(Topology::small());
    let _master = sim.opensm().master();
    let other = sim.dir().join("other");
    write_device(&other, "MT4129", 0);
    // ibsim's shim takes sysfs from a folder that is named after the process.
    let script = r#"mkdir -p sys-$$/sys/class/infiniband; cp -r other sys-$$/sys/class/infiniband/storage0; exec "$@""#;
    let run = |args: &str| {
        let shell = Program::new("sh").arg("-c").arg(script).arg("sh").arg(rigs::ibfabric());
        sim.attach(shell.args(args)).host("host1").run().exits(0)
    };
    let note = "another subnet, behind storage0 port 1";
    for args in
        ["discover", "nodes", "links", "errors", "counters", "sm", "shape", "trace host1 host9"]
    {
        assert_says(run(args).stderr, &["ibfabric: using ibsim0 port 1\n", note]);
    }
    assert_says(run("watch -c 1").stderr, &["from host1 port 1", note]);

    let check = run("check --interval 0.01");
    assert_says(check.stdout.replace('\n', " "), &["(ibsim0)", note]);
    assert!(!check.stderr.contains("ibfabric:"), "{check}");
    let origin = &serde_json::from_str::<Value>(&run("nodes --json").stdout).unwrap()["origin"];
    assert_eq!(
        (&origin["device"], &origin["other_subnets"][0]),
        (&"ibsim0".into(), &"storage0 port 1".into())
    );
    assert!(!run("nodes -C ibsim0").stderr.contains("ibfabric:"));
}
