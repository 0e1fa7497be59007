//! What the stock tools print under ibsim holds the same fabric as `ibnetdiscover`'s file.

use ibfabric::{CheckOptions, Code, Fabric, Port};
use rigs::{Sim, Topology};

use super::{assert_same_cables, load};
use crate::stock_layouts::{files, first_id, oddities};

const LISTINGS: [&str; 5] = [
    "ibnetdiscover -o 16 -p",
    "iblinkinfo -o 16",
    "iblinkinfo -o 16 -l",
    "iblinkinfo -o 16 -p",
    "iblinkinfo -o 16 -l -p",
];

/// Before the subnet manager has run, LIDs are missing or repeat.
fn compare(sim: &Sim, host: &str, what: &str) {
    for is_routed in [false, true] {
        if is_routed {
            sim.route();
        }
        let run = |command| load(&sim.command(command).host(host).run().ok());
        let topology = run("ibnetdiscover -o 16");
        for command in LISTINGS {
            let (listed, what) = (run(command), format!("{command} of {what}"));
            assert_same_cables(&listed, &topology, &what);
            let sizes = |it: &Fabric| (it.nodes().len(), it.switches().count(), it.is_complete());
            assert_eq!(sizes(&listed), sizes(&topology), "{what}");

            // `iblinkinfo -l` does not tell a router from an adapter.
            if topology.cas().count() == listed.cas().count() {
                for diff in [listed.diff(&topology), topology.diff(&listed)] {
                    assert!(diff.is_empty() && diff.unseen().is_empty(), "{what}: {diff}");
                }
            }
        }
    }
}

#[test]
fn generated_fabrics() {
    compare(&Sim::start(oddities()), "both", "the odd fabric");
    compare(&Sim::start(Topology::small()), "leaf2", "the small tree");
}

#[test]
fn topology_files() {
    let scratch = tempfile::tempdir().unwrap();
    for file in files(scratch.path()) {
        let text = std::fs::read_to_string(&file).unwrap();
        compare(&Sim::load(&file), first_id(&text, "Ca"), &file.display().to_string());
        println!("{}: the same", file.display());
    }
}

#[test]
fn iblinkinfo_gives_the_states_and_the_best_rates_that_we_read_ourselves() {
    let sim = Sim::start(oddities());
    sim.route();
    sim.console(r#"Unlink "host3""#);
    let ours = load(&sim.ibfabric("discover --json").run().ok());
    let facts = |port: Port| {
        let best = port.link().map(|link| (link.best_width(), link.best_speed()));
        (port.node().to_string(), port.number(), port.state(), port.phys_state(), best)
    };
    for command in ["iblinkinfo", "iblinkinfo -l"] {
        let listed = load(&sim.command(command).run().ok());
        let [listed, ours] = [&listed, &ours]
            .map(|fabric| Vec::from_iter(fabric.switches().flat_map(|it| it.ports()).map(facts)));
        assert_eq!(listed, ours, "{command}");
    }
}

#[test]
fn a_silent_host_is_a_gap_in_iblinkinfo() {
    let sim = Sim::start(Topology::small());
    sim.route();
    sim.console(r#"Error "host2" 100"#);
    let output = sim.command("iblinkinfo").run();
    let fabric = load(&(output.stderr + &output.stdout));
    let gaps = Vec::from_iter(fabric.gaps().iter().map(|gap| gap.describe(&fabric)));
    assert_eq!(gaps, ["cannot see behind leaf1 port 2: it is not in the file"]);
    let report = fabric.check(&CheckOptions::default());
    assert_eq!(report.findings()[0].code(), Code::Unresponsive, "{report}");
}
