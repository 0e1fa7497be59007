//! The benchmark for real hardware, under ibsim.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rigs::{Program, Sim, Topology};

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
