//! What looks like a fault of the shape and is none, and faults that are seen twice.

use super::*;
use crate::testing::{Design, FACTORY_NAME, FIRST_UPLINK, Site};
use crate::{Plan, WhyOptions, format};

fn judge(site: &Site) -> Report {
    site.build().check(&CheckOptions::default())
}

#[track_caller]
fn assert_healthy(site: &Site) {
    let report = judge(site);
    assert!(!report.has_faults(), "{report}");
}

const PLAIN: Design = Design { pods: 1, groups: 6, ..Design::PODS };

#[test]
fn many_short_leaves_are_one_finding_with_the_worst_first() {
    let mut site = Design::RAILS.site();
    for (rail, lost) in [(0, 1), (1, 7), (2, 1), (3, 2)] {
        (0..lost).for_each(|n| _ = site.unplug(&format!("leaf-g1-r{rail}"), FIRST_UPLINK + n));
    }
    let report = judge(&site);
    assert_eq!(faults(&report), ["uneven-uplinks: 4 leaves have fewer uplinks than their peers"]);
    let worst = report.findings()[0].evidence().next().unwrap();
    assert!(
        worst.starts_with("leaf-g1-r1 has 1 of 8 uplinks: 1400 of 1600 Gb/s are lost"),
        "{worst}"
    );
    assert_eq!(report.findings()[0].hosts().len(), 8);
}

#[test]
fn leaves_are_short_even_if_most_are() {
    let mut site = Design::RAILS.site();
    for (leaf, lost) in
        [("g1-r0", 1), ("g1-r1", 1), ("g1-r2", 1), ("g1-r3", 2), ("g2-r0", 2), ("g2-r1", 3)]
    {
        (0..lost).for_each(|n| _ = site.unplug(&format!("leaf-{leaf}"), FIRST_UPLINK + n));
    }
    assert_eq!(
        faults(&judge(&site)),
        ["uneven-uplinks: 6 leaves have fewer uplinks than their peers"]
    );
}

#[test]
fn the_ports_of_a_switch_without_a_guid_are_no_planes() {
    let text = "Switch 2 \"S-0000000000000001\"\n[2] \"H-0000000000000002\"[1] # 1xHDR\n\
        Ca 1 \"H-0000000000000002\" # \"host\"\n";
    let report = Fabric::from_bytes(text.as_bytes()).unwrap().check(&CheckOptions::default());
    assert!(
        faults(&report)[0].ends_with("1 port 2 <-> host port 1 runs at only 1xHDR"),
        "{report}"
    );
}

#[test]
fn leaves_that_were_built_with_fewer_uplinks_are_no_fault() {
    let half = Design { cables: 1, ..PLAIN };
    let with = |leaves: usize, family: &str, hosts: usize| {
        let mut site = PLAIN.site();
        for leaf in (0..leaves).map(|n| format!("other{n}")) {
            half.add_uplinks(site.add_hosts(family, hosts, &leaf), &leaf, 1);
        }
        site
    };
    // Storage, a leaf that is half full, and a second phase with less bandwidth.
    assert_healthy(&with(1, "oss", 8));
    assert_healthy(&with(1, "gpu", 4));
    assert_healthy(&with(3, "gpu", 8));
    assert_eq!(faults(&judge(&with(1, "gpu", 8))), ["uneven-uplinks: other0 has 2 of 4 uplinks"]);

    let mut faster = with(1, "gpu", 8);
    faster.rates.extend((FIRST_UPLINK..).take(2).map(|port| (("other0".into(), port), "4xNDR")));
    assert_healthy(&faster);
}

#[test]
fn an_empty_leaf_that_lacks_one_uplink_is_still_short() {
    let mut site = PLAIN.site();
    PLAIN.add_uplinks(&mut site, "spare", 1);
    site.unplug("spare", FIRST_UPLINK);
    assert_eq!(faults(&judge(&site)), ["uneven-uplinks: spare has 3 of 4 uplinks"]);
}

#[test]
fn a_leaf_that_is_half_full_or_alone_of_its_kind_is_still_short_of_seven_uplinks() {
    let design = Design { spines: 4, ..PLAIN };
    let with = |family: &str, hosts: usize, uplinks: u8| {
        let mut site = design.site();
        design.add_uplinks(site.add_hosts(family, hosts, "other"), "other", 1);
        (uplinks..8).for_each(|n| _ = site.unplug("other", FIRST_UPLINK + n));
        faults(&judge(&site)).len()
    };
    assert_eq!(
        [with("gpu", 4, 1), with("gpu", 4, 3), with("oss", 8, 1), with("oss", 8, 7)],
        [1; 4]
    );
    assert_eq!([with("gpu", 2, 1), with("oss", 8, 2), with("oss", 8, 6)], [0; 3]);

    // The last leaf has three quarters of the hosts, and of the uplinks.
    let mut site = design.site();
    site.remove("gpu047 mlx5_0").remove("gpu048 mlx5_0");
    site.unplug("leaf-g6-r0", FIRST_UPLINK + 7);
    assert_eq!(faults(&judge(&site)).len(), 1);
    site.unplug("leaf-g6-r0", FIRST_UPLINK + 5);
    assert_healthy(&site);

    // The last group is not yet full.
    let mut site = Design { groups: 3, ..Design::RAILS }.site();
    (19..=24)
        .for_each(|host| (0..4).for_each(|n| _ = site.remove(&format!("gpu{host:03} mlx5_{n}"))));
    (3..8).for_each(|n| _ = site.unplug("leaf-g3-r1", FIRST_UPLINK + n));
    assert_eq!(faults(&judge(&site)), ["uneven-uplinks: leaf-g3-r1 has 3 of 8 uplinks"]);
}

#[test]
fn a_stray_cable_does_not_make_a_core_of_a_leaf_with_few_hosts() {
    let mut site = Design::PODS.site();
    (1..=5).chain(25..=29).for_each(|host| _ = site.remove(&format!("gpu{host:03} mlx5_0")));
    site.join("leaf-g1-r0", "leaf-g4-r0");
    assert_eq!(
        faults(&judge(&site)),
        ["stray-cable: leaf-g1-r0 port 45 <-> leaf-g4-r0 port 1 joins two leaves"]
    );
}

#[test]
fn each_lost_leaf_is_found_however_many_are_and_whatever_its_adapters_are_called() {
    let mut site = Design { groups: 3, ..Design::RAILS }.site();
    let mut renamed = site.clone();
    site.remove("leaf-g1-r2").remove("leaf-g3-r2");
    assert_eq!(faults(&judge(&site)).len(), 2);

    for (host, rail) in (9..=16).flat_map(|host| (0..4).map(move |rail| (host, rail))) {
        renamed.describe(&format!("gpu{host:03} mlx5_{rail}"), &format!("gpu{host:03} ib{rail}"));
    }
    let expected = "missing-switch: a leaf is missing, most likely leaf-g2-r0: 8 hosts lack a rail";
    assert_eq!(faults(&judge(renamed.remove("leaf-g2-r0"))), [expected]);
}

#[test]
fn many_hosts_on_the_wrong_rails_are_blamed_unless_they_are_half() {
    let mut site = Design { groups: 3, ..Design::RAILS }.site();
    (1..=3)
        .for_each(|n| _ = site.exchange(&format!("gpu00{n} mlx5_1"), &format!("gpu00{n} mlx5_2")));
    assert_eq!(faults(&judge(&site)).len(), 3);
    let report = judge(site.exchange("gpu004 mlx5_1", "gpu004 mlx5_2"));
    assert_eq!(only(&report, Code::WrongRail).severity(), Severity::Info);
}

#[test]
fn a_switch_whose_name_others_have_is_told_by_its_guid() {
    let mut site = PLAIN.site();
    site.describe("leaf-g1-r0", "Quantum")
        .describe("leaf-g2-r0", "Quantum")
        .unplug("leaf-g2-r0", FIRST_UPLINK);
    let fabric = site.build();
    let leaf = fabric.find("gpu009").unwrap().neighbors()[0];
    let expected = format!(
        "uneven-uplinks: Quantum ({}, LID {}) has 3 of 4 uplinks",
        leaf.guid(),
        leaf.lid().unwrap()
    );
    assert_eq!(faults(&judge(&site)), [expected]);
}

#[test]
fn a_dead_chip_is_one_finding() {
    let mut fabric = Site { planes: 4, ..PLAIN.site() }.build();
    let chip = fabric.find("MF0;leaf-g2-r0:Q3400/U4").unwrap();
    for port in Vec::from_iter(chip.ports().map(|port| port.id())) {
        fabric.disconnect(port);
    }
    let found = scanner(Simulator::new(fabric).unwrap()).discover().unwrap();
    let report = found.check(&CheckOptions::default());
    assert!(
        only(&report, Code::MissingPlane).summary().ends_with("a plane of 12 ports"),
        "{report}"
    );
    assert_eq!(faults(&report).len(), 1, "{report}");
}

#[test]
fn a_smaller_pod_lacks_no_spine() {
    let mut site = Design { spines: 4, ..Design::PODS }.site();
    site.remove("spine-p3-3").remove("spine-p3-4");
    assert_eq!(faults(&judge(&site)).len(), 1);
    // With half the hosts, half the spines will do.
    for host in (49..=72).filter(|host| host % 2 == 0) {
        site.remove(&format!("gpu{host:03} mlx5_0"));
    }
    assert_healthy(&site);
}

#[test]
fn a_switch_that_is_chained_to_a_leaf_and_a_cable_between_spines_are_not_stray() {
    let mut site = PLAIN.site();
    site.add_hosts("gpu", 8, "chained")
        .join("chained", "leaf-g1-r0")
        .join("spine-p1-1", "spine-p1-2");
    assert_healthy(&site);
}

#[test]
fn other_kinds_of_host_lack_nothing() {
    let mut site = Design::RAILS.site();
    // Their adapters are named as the first of the GPU nodes' are, and are on other rails.
    site.join("ufm1 mlx5_0", "leaf-g1-r2").join("ufm1 mlx5_1", "leaf-g1-r3");
    for n in 901..=904 {
        site.join(&format!("gpu{n} mlx5_0"), "leaf-g2-r1");
    }
    site.join("gpu001 mlx5_4", "leaf-g1-r0").join("gpu002 mlx5_4", "leaf-g1-r0");
    assert_healthy(&site);

    // Another group is named by another version of the driver.
    for (host, rail) in (9..=16).flat_map(|host| (0..4).map(move |rail| (host, rail))) {
        site.describe(
            &format!("gpu{host:03} mlx5_{rail}"),
            &format!("gpu{host:03} HCA-{}", rail + 1),
        );
    }
    assert_healthy(&site);
    site.exchange("gpu009 mlx5_2", "gpu009 mlx5_3");
    assert_eq!(only(&judge(&site), Code::WrongRail).hosts(), ["gpu009"]);
}

#[test]
fn a_group_with_half_the_rails_lacks_no_leaf() {
    let mut site = Design { groups: 3, ..Design::RAILS }.site();
    site.remove("leaf-g3-r2").remove("leaf-g3-r3");
    assert_healthy(&site);
    assert_eq!(only(&judge(&site), Code::MissingSwitch).hosts().len(), 8);
}

#[test]
fn two_cables_of_each_host_in_any_order_are_no_rails() {
    let mut site = Design { adapters: 2, groups: 4, ..Design::RAILS }.site();
    for host in [1, 3, 4, 6, 9, 17, 18, 19, 20, 21, 25, 27, 30] {
        site.exchange(&format!("gpu{host:03} mlx5_0"), &format!("gpu{host:03} mlx5_1"));
    }
    assert_healthy(&site);
    assert_eq!(site.build().shape().rails(), 0);
}

#[test]
fn an_adapter_on_another_leaf_is_wrong_only_if_that_is_of_another_rail() {
    let mut site = Design::RAILS.site();
    assert_healthy(site.exchange("gpu001 mlx5_1", "gpu009 mlx5_1"));
    site.remove("gpu002 mlx5_1").join("gpu002 mlx5_1", "leaf-g1-r3");
    let report = judge(&site);
    let action = only(&report, Code::WrongRail).action();
    assert_eq!(action, Some("Move the cable at leaf-g1-r3 port 9 to leaf-g1-r1."));
}

#[test]
fn a_host_without_any_names_does_not_excuse_a_missing_adapter() {
    let mut site = Design::RAILS.site();
    (0..4).for_each(|rail| _ = site.describe(&format!("gpu002 mlx5_{rail}"), FACTORY_NAME));
    site.remove("gpu003 mlx5_1");
    assert_eq!(faults(&judge(&site)), ["missing-adapter: gpu003 lacks mlx5_1"]);
}

#[test]
fn a_leaf_that_is_there_is_not_missing_whatever_its_adapters_do() {
    let (mut unnamed, mut unplugged) = (Design::RAILS.site(), Design::RAILS.site());
    for adapter in (1..=8).map(|host| format!("gpu{host:03} mlx5_2")) {
        unnamed.describe(&adapter, FACTORY_NAME);
        unplugged.remove(&adapter);
    }
    assert_healthy(&unnamed);
    assert_eq!(
        faults(&judge(&unplugged)),
        ["missing-adapter: 8 hosts lack adapters that their peers have"]
    );
}

#[test]
fn what_is_silent_is_unresponsive_and_not_missing_too() {
    for (design, node) in [
        (Design::RAILS, "gpu005 mlx5_2"),
        (Design::RAILS, "leaf-g2-r1"),
        (Design::RAILS, "spine-p1-2"),
        (Design::PODS, "spine-p2-1"),
        (Design::PODS, "core-1-2"),
    ] {
        let mut simulator = Simulator::new(design.site().build()).unwrap();
        simulator.lose_at(simulator.node(node), 1.0);
        let found = scanner(simulator).discover().unwrap();
        // A topology file has the gaps, but not the ports' states.
        let saved = Fabric::from_bytes(format::topology(&found).to_string().as_bytes()).unwrap();
        for fabric in [found, saved] {
            let report = fabric.check(&CheckOptions::default());
            only(&report, Code::Unresponsive);
            assert_eq!(faults(&report).len(), 1, "{node}: {report}");
        }
    }
}

#[test]
fn a_baseline_or_a_plan_takes_what_the_shape_shows_as_evidence() {
    let mut site = Design { groups: 3, ..Design::RAILS }.site();
    let before = site.build();
    site.exchange("gpu001 mlx5_0", "gpu001 mlx5_1").remove("gpu002 mlx5_3").remove("leaf-g3-r1");
    site.unplug("leaf-g2-r0", FIRST_UPLINK);
    assert_eq!(faults(&judge(&site)).len(), 4);

    let plan = Plan::from_bytes(format::plan(&before).to_string().as_bytes(), "plan.csv").unwrap();
    for (options, code) in [
        (CheckOptions::default().baseline(before), Code::Changed),
        (CheckOptions::default().plan(plan), Code::Miscabled),
    ] {
        let report = site.build().check(&options);
        assert!(report.findings().iter().all(|it| it.code() == code), "{report}");
        let evidence =
            Vec::from_iter(report.findings().iter().flat_map(Finding::evidence)).join("\n");
        for words in ["each other's rails", "lacks mlx5_3", "7 of 8 uplinks", "a leaf is missing"] {
            assert!(evidence.contains(words), "{words}: {evidence}");
        }
        assert_eq!(faults(&site.build().check(&options.ignore(code))).len(), 4);
    }
}

#[test]
fn links_are_degraded_below_the_floor_though_all_their_peers_are_as_slow() {
    let at = |uplinks: &'static str, hosts: &'static str| {
        let mut site = PLAIN.site();
        for [end, _] in site.cables.clone() {
            let rate = if end.0.starts_with("leaf") { uplinks } else { hosts };
            site.rates.insert(end, rate);
        }
        faults(&judge(&site))
    };
    assert_eq!(at("1xHDR", "4xHDR"), ["link-degraded: 24 links run at only 1xHDR"]);
    assert_eq!(at("4xQDR", "4xHDR"), ["link-degraded: 24 links run at only 4xQDR"]);
    assert_eq!(at("4xSDR", "4xSDR").len(), 2);
    assert_eq!([at("4xEDR", "4xHDR"), at("4xQDR", "4xQDR"), at("4xHDR", "2xHDR")], [[""; 0]; 3]);
}

#[test]
fn the_planes_of_a_port_are_one_port_in_verdicts() {
    let design = Design { groups: 2, hosts: 2, ..PLAIN };
    let healthy = Site { planes: 4, ..design.site() };
    let mut scanner = scanner(Simulator::new(healthy.build()).unwrap());
    let report = scanner.check().unwrap();
    assert!(only(&report, Code::Partition).summary().ends_with("4 in all"), "{report}");
    assert!(only(&report, Code::Ipoib).summary().ends_with("has 800 Gb/s"), "{report}");
    assert_eq!(report.findings().len(), 2, "{report}");

    let diagnosis = scanner.why_with("gpu001", &WhyOptions::default().peer("gpu003")).unwrap();
    let [climb] = diagnosis.climbs() else { panic!("{diagnosis}") };
    assert_eq!(climb.best_gbps().unwrap().round(), 795.0);

    // Errors on two planes are one cable's.
    let mut simulator = Simulator::new(healthy.build()).unwrap();
    for plane in [3, 4] {
        simulator.grow_counter(simulator.at("gpu002", plane), Counter::SymbolErrors, 5.0);
    }
    let mut scanner = super::scanner(simulator);
    let report = scanner.check().unwrap();
    assert!(only(&report, Code::ErrorsRising).summary().contains("gpu002 mlx5_0 port 1 (plane 3)"));
    assert!(scanner.why("gpu002").unwrap().has_faults());

    let mut sick = healthy.clone();
    sick.dark.insert(("gpu002 mlx5_0".into(), 1), 1);
    let options = WhyOptions::default().baseline(healthy.build());
    let diagnosis =
        super::scanner(Simulator::new(sick.build()).unwrap()).why_with("gpu002", &options).unwrap();
    let [climb] = diagnosis.climbs() else { panic!("{diagnosis}") };
    assert_eq!(climb.broken().unwrap().summary, "gpu002 mlx5_0 port 1 has 3 of 4 planes");

    let plan =
        Plan::from_bytes(format::plan(&healthy.build()).to_string().as_bytes(), "plan").unwrap();
    assert_eq!(faults(&sick.build().check(&CheckOptions::default().plan(plan))).len(), 1);
}
