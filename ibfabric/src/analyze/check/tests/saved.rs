//! Topology files, snapshots and baselines.

use super::*;

#[test]
fn a_topology_file_skips_the_stages_that_it_has_no_facts_for() {
    let report = tree(3, 4, &[("host6", "1xHDR")]).check(&CheckOptions::default());
    let ran = report.stages().iter().filter(|stage| stage.coverage == Coverage::Whole);
    assert_eq!(
        Vec::from_iter(ran.map(|stage| stage.name)),
        ["LIDs", "link rates", "tree", "adapters"]
    );
    assert_eq!(
        faults(&report),
        ["link-degraded: leaf2 port 2 <-> host6 port 1 runs at only 1xHDR"]
    );
    assert!(report.is_complete());
}

#[test]
fn a_snapshot_gives_the_same_report_as_the_live_fabric() {
    let mut simulator = Simulator::demo();
    let (leaf, host) = (simulator.node("leaf2"), simulator.node("node09"));
    simulator.lose_at(leaf, 0.3).lose_at(host, 1.0);
    simulator.set_pkeys("node05", &[0x8010]);
    let live = check(simulator);
    let loaded = Fabric::from_bytes(live.fabric().to_json().unwrap().as_bytes()).unwrap();
    assert_eq!(loaded, **live.fabric());
    let json = |report: &Report| serde_json::to_string(report).unwrap();
    assert_eq!(json(&loaded.check(&CheckOptions::default())), json(&live));
    assert!(faults(&live).len() >= 4, "{live}");
}

#[test]
fn a_baseline_shows_links_that_all_slowed_down_and_adds_to_other_findings() {
    let mut simulator = small();
    for host in 1..=12 {
        simulator.alter_link(&format!("host{host}"), |info| _ = info.set_link_speed_ext_active(2));
    }
    simulator.grow_counter(simulator.at("host6", 1), Counter::SymbolErrors, 5.0);
    let options = CheckOptions::default().baseline(small().survey());
    let report = scanner(simulator).check_with(&options).unwrap();
    assert_eq!(faults(&report).len(), 2, "{report}");
    let degraded = &report.findings()[1];
    assert_eq!((degraded.code(), degraded.hosts().len()), (Code::LinkDegraded, 11));
    let mut evidence = only(&report, Code::ErrorsRising).evidence();
    assert!(evidence.any(|line| line.contains("baseline") && line.contains("4xEDR")), "{report}");
}

#[test]
fn an_sm_key_is_neither_collected_nor_loaded() {
    use ibmad::wire::{Attribute, SmInfo};
    let mut simulator = small();
    let info = SmInfo::decode(&[&[1; 8][..], &[0xed; 8], &[0, 0, 0, 9, 3]].concat()).unwrap();
    simulator.fabric.sections.managers = Some([(simulator.at("host1", 1), Ok(info))].into());
    let with_key = simulator.fabric.to_json().unwrap();
    assert!(info.key() != 0 && with_key.contains("edededed"));
    for fabric in [simulator.survey(), Fabric::from_bytes(with_key.as_bytes()).unwrap()] {
        assert!(fabric.master().is_some() && !fabric.to_json().unwrap().contains("edededed"));
    }
}

#[test]
fn a_baseline_names_what_a_hop_limit_kept_from_being_compared() {
    let options = crate::DiscoverOptions::default().max_hops(2);
    let near = scanner(small()).discover_with(&options).unwrap();
    let report = near.check(&CheckOptions::default().baseline(small().survey()));
    assert!(!report.has_faults() && report.is_complete(), "{report}");
    assert!(only(&report, Code::Changed).evidence().any(|it| it.contains("leaf2")), "{report}");
}
