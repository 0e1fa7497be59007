//! How many switches are behind some silent ports.

use super::*;
use crate::testing::Design;

/// For each `unresponsive` finding, the switches that its ports really lead to.
fn sorted(design: Design, silent: &[&str], dead_cables: &[(&str, u8)]) -> Vec<String> {
    let built = design.site().build();
    let mut simulator = Simulator::new(built.clone()).unwrap();
    for name in silent {
        simulator.lose_at(simulator.node(name), 1.0);
    }
    for &(node, number) in dead_cables {
        simulator.lose_on(simulator.at(node, number), 1.0);
    }
    let report = check(simulator);
    let mut found = Vec::new();
    for finding in report.findings().iter().filter(|it| it.code() == Code::Unresponsive) {
        let behind = finding.ports().map(|it| built.same_port(it).unwrap().peer().unwrap().node());
        let names = std::collections::BTreeSet::from_iter(behind.map(|node| node.to_string()));
        found.push(Vec::from_iter(names).join(" "));
    }
    found.sort();
    found
}

#[test]
fn each_silent_switch_is_a_finding() {
    let single = Design { cables: 1, ..Design::RAILS };
    for (design, silent) in [
        (Design::RAILS, &["leaf-g1-r2", "leaf-g1-r3"][..]),
        (Design::RAILS, &["spine-p1-2", "spine-p1-4"]),
        (Design::RAILS, &["leaf-g2-r0", "spine-p1-3"]),
        (single, &["leaf-g1-r1", "leaf-g2-r1", "leaf-g2-r2"]),
        (Design::PODS, &["leaf-g4-r0", "leaf-g8-r0"]),
        (Design { spines: 4, ..Design::PODS }, &["spine-p2-1", "spine-p3-3"]),
    ] {
        assert_eq!(sorted(design, silent, &[]), silent);
    }
}

#[test]
fn dead_cables_are_not_taken_for_switches() {
    let found = sorted(Design::RAILS, &[], &[("leaf-g1-r1", 41), ("leaf-g2-r1", 43)]);
    assert_eq!(found.len(), 1, "{found:?}");
    let found = sorted(Design::RAILS, &["leaf-g2-r3"], &[("leaf-g1-r1", 41)]);
    assert_eq!(found, ["leaf-g1-r1 spine-p1-1", "leaf-g2-r3"]);
}
