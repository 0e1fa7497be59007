//! The tables that the stock tools and OpenSM write are those that we read from the switches.

use std::fs;
use std::path::Path;

use ibfabric::{Fabric, Lid};
use rigs::{Sim, Topology};

use super::load;

fn entries(fabric: &Fabric) -> Vec<String> {
    let mut lines = Vec::new();
    for switch in fabric.switches() {
        let table = switch.forwarding_table().unwrap();
        let ports = (1..=table.top().0).map(|lid| table.port(Lid(lid)));
        lines.push(format!("{switch}: {:?}", Vec::from_iter(ports)));
    }
    lines
}

#[test]
fn every_form_holds_the_switches_own_tables() {
    for flags in ["", "--lmc 1"] {
        // It has more LIDs than a block holds.
        let sim = Sim::start(Topology::two_level(4, 2, 20));
        let opensm = sim.opensm().args("-D 0x43").args(flags);
        let computed = opensm.dir().join("opensm-lfts.dump");
        opensm.args("--dump_files_dir").args(computed.parent().unwrap().to_str().unwrap()).once();
        let ours = load(&sim.ibfabric("snapshot --routes --no-counters -").run().ok());
        let topology = load(&sim.command("ibnetdiscover").run().ok());
        let assert_same = |path: &Path| {
            let fabric = topology.clone().load_routes(path).unwrap();
            assert_eq!(entries(&fabric), entries(&ours), "{} {flags}", path.display());
            assert!(fabric.routes().unwrap().is_complete());
        };

        assert_same(&computed);
        for option in ["", "-n", "-a"] {
            let (file, folder) = (sim.dir().join("all"), sim.dir().join("each"));
            fs::write(&file, sim.command(&format!("dump_fts {option}")).run().ok()).unwrap();
            assert_same(&file);

            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("README"), "0x1 is not a row").unwrap();
            for lid in topology.switches().map(|switch| switch.lid().unwrap()) {
                let table = sim.command(&format!("ibroute {option} {lid}")).run().ok();
                fs::write(folder.join(format!("ibroute-{lid}.txt")), table).unwrap();
            }
            assert_same(&folder);
        }
    }
}

/// What a shell saves of a command with `2>&1`.
fn with_stderr(sim: &Sim, command: &str) -> Vec<u8> {
    sim.command("sh -c").arg(format!("{command} >both 2>&1")).run();
    fs::read(sim.dir().join("both")).unwrap()
}

#[test]
fn a_block_that_the_tool_could_not_read_is_unread_and_breaks_no_route() {
    let sim = Sim::start(Topology::two_level(4, 2, 20));
    sim.route();
    let topology = load(&sim.command("ibnetdiscover -p").run().ok());
    sim.console(r#"Error "spine1" 100 25"#);

    // dump_fts goes on with zeros for the block, which would be routes to the switch itself.
    let spine = topology.find("spine1").unwrap().lid().unwrap();
    for command in ["dump_fts".into(), format!("ibroute {spine}")] {
        let fabric = topology.clone().routes_from_bytes(&with_stderr(&sim, &command)).unwrap();
        let table = fabric.find("spine1").unwrap().forwarding_table().unwrap();
        assert!((1..=table.top().0).all(|lid| table.port(Lid(lid)).is_err()), "{command}");
        let routes = fabric.routes().unwrap();
        assert!(!routes.has_faults() && !routes.is_complete(), "{command}: {routes}");
    }
}

#[test]
fn the_top_lid_that_the_tools_miss_is_unread_and_not_a_hole() {
    let sim = Sim::start(Topology::two_level(2, 2, 30));
    sim.route();
    let topology = load(&sim.command("ibnetdiscover").run().ok());
    let tables = sim.command("dump_fts").run().ok();
    assert!(tables.contains("[0x0-0x40]") && !tables.contains("\n0x0040"), "{tables}");

    let routes = topology.routes_from_bytes(tables.as_bytes()).unwrap().routes().unwrap();
    assert!(!routes.has_faults() && !routes.is_complete(), "{routes}");
}
