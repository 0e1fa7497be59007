//! The benchmark for real hardware, under ibsim.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rigs::{Firmware, Program, Sim, Topology};

fn hca(sim: &Sim) -> Program {
    rigs::ibfabric();
    sim.attach(Program::new(env!("CARGO_BIN_EXE_hca"))).host("host1")
}

#[test]
fn it_measures_a_routed_fabric_and_agrees_with_each_stock_tool() {
    let sim = Sim::start(Topology::small());
    sim.route();
    sim.console(r#"PerformanceSet "leaf1"[1] PortCounters.SymbolErrorCounter=35"#);
    let report = hca(&sim).run().ok();
    assert_eq!(report.matches(" µs |").count(), 10, "{report}");
    assert_eq!(report.matches("| agree |").count(), 5, "{report}");
    assert!(report.contains("\n| 16 | "), "{report}");
}

#[test]
fn without_a_subnet_manager_it_leaves_out_perfmgt() {
    let report = hca(&Sim::start(Topology::small())).run().ok();
    assert!(report.contains("PerfMgt was left out"), "{report}");
    assert_eq!(report.matches("| agree |").count(), 3, "{report}");
}

#[test]
fn a_stock_tool_that_says_otherwise_is_reported() {
    let sim = Sim::start(Topology::small());
    sim.route();
    for tool in ["ibstat", "ibnetdiscover", "iblinkinfo", "ibqueryerrors", "perfquery"] {
        let file = sim.dir().join(tool);
        fs::write(&file, "#!/bin/sh\necho other\n").unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:/usr/bin", sim.dir().display());
    let output = hca(&sim).env("PATH", path).env("TMPDIR", sim.dir()).run().exits(1);
    assert_eq!(output.stdout.matches("**differ**").count(), 5, "{output}");
}

/// What mstflint 4.31's `mstlink -m -c` prints of the staged link, less the lines that are not read.
const MLXLINK: &str = r#"#!/bin/sh
case "$*" in
*-p*) serial=EX-leaf1 rx='0,-3.010,-20,1';;
*) serial=EX-host1 rx='0,-3,-2,1';;
esac
printf 'State                           : \033[32mActive\n\033[0m'
cat <<END
Temperature [C]                 : 45 [-10..80]
Rx Power Current [dBm]          : $rx [-10..5]
Tx Power Current [dBm]          : 0,0,0,0 [-10..5]
Vendor Name                     : Example
Vendor Part Number              : EX-SR4
Vendor Serial Number            : $serial
Time Since Last Clear [Min]     : 150.0
Effective Physical BER          : 2E-13
Raw Physical BER                : 3E-7
END
"#;

#[test]
fn it_compares_the_physical_layer_with_vendstat_and_with_mlxlink_where_that_exists() {
    let mut topology = Topology::small();
    for (name, device_id) in [("host1", 0x101b), ("leaf1", 0xd2f0)] {
        topology.device_id(topology.node(name), device_id);
    }
    let sim = Sim::start(&topology);
    sim.route();
    let firmware = Firmware::new(&sim);
    let row = |status: i32, tool: &str| {
        let path = format!("{}:/usr/bin", sim.dir().display());
        let report = firmware.attach(hca(&sim)).env("PATH", path).run().exits(status).stdout;
        report.lines().find(|line| line.contains(tool)).unwrap().to_owned()
    };
    assert!(row(0, "vendstat").ends_with("| it gets no answer |"));

    firmware.stage_optical_link(&topology, "host1", "leaf1");
    assert!(row(0, "vendstat").ends_with("| agree |"));
    assert!(row(0, "mlxlink").ends_with("| not installed |"));

    let mlxlink = sim.dir().join("mlxlink");
    fs::write(&mlxlink, MLXLINK).unwrap();
    fs::set_permissions(&mlxlink, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(row(0, "mlxlink").ends_with("| agree |"));
    fs::write(&mlxlink, MLXLINK.replace("EX-leaf1", "EX-other").replace("3E-7", "3E-9")).unwrap();
    let verdict = row(1, "mlxlink");
    assert!(
        verdict.contains("leaf1 port 1: Vendor Serial Number is EX-other, and ours"),
        "{verdict}"
    );
    assert_eq!(verdict.matches("Raw Physical BER").count(), 2, "{verdict}");
}
