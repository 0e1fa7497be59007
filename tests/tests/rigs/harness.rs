//! The rig stages what it says, as the stock tools see it.

use rigs::{Sim, Topology};

fn count(text: &str, start: &str) -> usize {
    text.lines().filter(|line| line.starts_with(start)).count()
}

#[test]
fn ibnetdiscover_prints_the_lines_that_were_generated() {
    let mut tree = Topology::three_level(4, 3);
    let (core, extra) = (tree.node("core1"), tree.ca("extra", 2));
    tree.cable((core, 4), (extra, 2), "1xEDR");
    let lines = |text: &str| {
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut lines: Vec<_> = lines.map(str::to_owned).collect();
        lines.sort();
        lines
    };
    let sim = Sim::start(&tree);
    assert_eq!(lines(&sim.route().command("ibnetdiscover").run().ok()), lines(&tree.to_string()));
}

#[test]
fn fat_trees_have_their_sizes() {
    let text = Topology::three_level(36, 36).to_string();
    assert_eq!((count(&text, "Ca\t"), count(&text, "Switch\t")), (11_664, 1_620));
    assert_eq!(count(&text, "["), 2 * 3 * 11_664);
    assert_eq!(count(&Topology::three_level(64, 40).to_string(), "Ca\t"), 40_960);
}

#[test]
fn a_console_command_has_taken_effect_when_it_returns() {
    let sim = Sim::start(Topology::small());
    let hosts = || count(&sim.command("ibhosts").run().ok(), "Ca");
    sim.console(r#"Unlink "leaf3""#);
    assert_eq!(hosts(), 8);
    sim.console(r#"ReLink "leaf3""#);
    assert_eq!(hosts(), 12);
}

#[test]
#[should_panic = "not found"]
fn a_refused_console_command_fails_the_test() {
    Sim::start(Topology::small()).console(r#"Unlink "leaf9""#);
}

#[test]
fn a_master_a_standby_and_a_partition_can_be_staged() {
    let tree = Topology::small();
    let sim = Sim::start(&tree);
    let partitions = "Default=0x7fff : ALL=full;\nBlue=0x0123 : ALL_CAS=full;\n";
    let _master = sim.opensm().host("host1").args("--priority 9").partitions(partitions).master();
    let _standby = sim.opensm().host("host5").standby();
    let lid = tree.lid(tree.node("host5"), 1);
    assert!(sim.command("sminfo").run().ok().contains("priority 9 state 3"));
    assert!(sim.command(&format!("sminfo {lid}")).run().ok().contains("state 2"));
    assert!(sim.command(&format!("smpquery pkeys {lid}")).run().ok().contains("0x8123"));
}
