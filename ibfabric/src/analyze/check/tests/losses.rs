//! Requests that get lost.

use super::*;

#[test]
fn a_cable_that_is_bad_in_four_ways_is_one_finding() {
    let mut simulator = Simulator::new(tree(3, 4, &[("host6", "1xHDR")])).unwrap();
    let (near, far) = (simulator.at("leaf2", 2), simulator.at("host6", 1));
    simulator.grow_counter(near, Counter::SymbolErrors, 50.0).lose_on(near, 0.1);
    simulator.set_counter(far, Counter::LinkRecoveries, 255).grow_counter(
        far,
        Counter::RcvErrors,
        9.0,
    );
    let report = scanner(simulator).check_with(&CheckOptions::default().probes(100)).unwrap();
    assert_eq!(faults(&report), ["errors-rising: leaf2 port 2 <-> host6 port 1 is gaining errors"]);
    let text = Vec::from_iter(only(&report, Code::ErrorsRising).evidence()).join("\n");
    for sign in
        ["SymbolErrorCounter +", "PortRcvErrors +", "lost 3 of", "only 1xHDR", "stuck at 255"]
    {
        assert!(text.contains(sign), "{sign}: {text}");
    }
}

#[test]
fn the_lossy_switch_or_cable_is_named_whatever_gets_lost() {
    for seed in 0..12 {
        for switch in ["leaf1", "leaf3", "spine1"] {
            let mut simulator = small();
            let node = simulator.node(switch);
            simulator.seed(seed).lose_at(node, 0.4);
            let faults = faults(&check(simulator));
            let named = format!("lossy-path: {switch} loses requests");
            assert!(
                matches!(&faults[..], [it] if it.starts_with(&named)),
                "seed {seed}, {switch}: {faults:#?}"
            );
        }
        let mut simulator = small();
        let port = simulator.at("leaf1", 5);
        simulator.seed(seed).lose_on(port, 0.4);
        let named = "lossy-path: the cable leaf1 port 5 <-> spine1 port 1 loses requests";
        assert_eq!(faults(&check(simulator)), [named], "seed {seed}");
    }
}

#[test]
fn probes_find_a_loss_that_is_too_rare_for_discovery() {
    let found = |probes| {
        let mut simulator = small();
        let port = simulator.at("leaf3", 2);
        simulator.lose_on(port, 0.01);
        faults(&scanner(simulator).check_with(&CheckOptions::default().probes(probes)).unwrap())
    };
    assert_eq!(found(0), [""; 0]);
    assert_eq!(
        found(1000),
        ["lossy-path: the cable leaf3 port 2 <-> host10 port 1 loses requests"]
    );
}

#[test]
fn smps_that_overflow_small_buffers_are_no_fault() {
    let mut simulator = small();
    simulator.limit_vl15(1);
    let report = check(simulator);
    assert!(!report.fabric().retries().is_empty(), "nothing was lost");
    assert!(!report.has_faults(), "{report}");
}

#[test]
fn a_silent_switch_is_one_finding_and_a_baseline_names_it() {
    let silent = || {
        let mut simulator = small();
        let leaf = simulator.node("leaf3");
        simulator.lose_at(leaf, 1.0);
        scanner(simulator)
    };
    let report = silent().check().unwrap();
    assert_eq!(faults(&report).len(), 1, "{report}");
    assert!(faults(&report)[0].contains("spine1 port 3 and spine2 port 3"), "{report}");
    assert!(!report.is_complete());

    let report = silent().check_with(&CheckOptions::default().baseline(small().survey())).unwrap();
    let named =
        "unresponsive: leaf3 has link on spine1 port 3 and spine2 port 3, but does not answer";
    assert_eq!(faults(&report), [named]);
}
