//! A check of some hosts.

use super::*;
use crate::testing::{Design, FACTORY_NAME, Site};

fn check_job(simulator: Simulator, hosts: &str) -> Report {
    scanner(simulator).check_with(&CheckOptions::default().hosts(hosts.parse().unwrap())).unwrap()
}

fn simulate(site: &Site) -> Simulator {
    Simulator::new(site.build()).unwrap()
}

#[test]
fn a_job_has_the_links_of_every_shortest_path_and_no_others() {
    let fabric = Design::PODS.site().build();
    let links = |hosts: &str| fabric.job(&hosts.parse().unwrap()).ports().len() / 2;
    // On one leaf; on two leaves with 4 uplinks; in two pods, whose spines have 2 uplinks.
    assert_eq!(
        ["gpu001", "gpu[001-008]", "gpu[001,009]", "gpu[001,025]"].map(links),
        [1, 8, 10, 18]
    );

    // The rails of one host do not talk to each other, and those of two may.
    let rails = Design::RAILS.site().build();
    let links = |hosts: &str| rails.job(&hosts.parse().unwrap()).ports().len() / 2;
    assert_eq!(["gpu001,GPU001", "gpu[001-002]"].map(links), [4, 8 + 4 * 8]);

    let mut site = Design::PODS.site();
    site.planes = 4;
    assert_eq!(site.build().job(&"gpu[001,009]".parse().unwrap()).ports().len() / 2, 4 * 10);
}

#[test]
fn a_fault_counts_only_for_the_jobs_that_can_cross_it() {
    let sick = || {
        let mut site = Design::PODS.site();
        site.unplug("leaf-g2-r0", 41);
        let mut simulator = simulate(&site);
        simulator.grow_counter(simulator.at("spine-p3-1", 41), Counter::SymbolErrors, 4.0);
        simulator.set_counter(simulator.at("leaf-g5-r0", 2), Counter::SymbolErrors, 400);
        simulator.lose_at(simulator.node("gpu003"), 1.0);
        simulator.perf_quirks(simulator.node("gpu004"), &[crate::sim::Quirk::Silent]);
        simulator
    };
    for hosts in ["gpu[001-002,017-024]", "gpu[009-016]", "gpu[049-072]", "gpu[001,025]"] {
        let report = check_job(sick(), hosts);
        assert!(report.findings().is_empty() && report.is_complete(), "{hosts}: {report}");
    }

    let report = check_job(sick(), "gpu[001,009-010,034,049,060]");
    let affected = report.findings().iter().map(|it| (it.code(), it.hosts().join(" ")));
    let expected = [
        (Code::ErrorsRising, "gpu049 gpu060"),
        (Code::ErrorsOld, "gpu034"),
        (Code::UnevenUplinks, "gpu009 gpu010"),
    ];
    assert_eq!(Vec::from_iter(affected), expected.map(|(code, hosts)| (code, hosts.to_owned())));
    assert_eq!(report.drain().unwrap(), "gpu034");
    assert!(!check_job(sick(), "gpu[001,004]").is_complete());
}

#[test]
fn a_list_keeps_only_the_jobs_members() {
    let rates = ["host2", "host3", "host4", "host5", "host6"].map(|host| (host, "4xEDR"));
    let report = check_job(Simulator::new(tree(3, 10, &rates)).unwrap(), "host[6-9]");
    assert_eq!(
        faults(&report),
        ["link-degraded: leaf1 port 6 <-> host6 port 1 runs at only 4xEDR"]
    );
    assert_eq!(report.drain().unwrap(), "host6");
}

#[test]
fn what_stops_everybody_counts_and_drains_nobody() {
    let mut simulator = small();
    simulator.fabric.sections.managers = Some(Default::default());
    let report = check_job(simulator, "host[5-6]");
    assert_eq!(only(&report, Code::NoSm).hosts(), ["host5", "host6"]);
    assert_eq!((report.has_faults(), report.drain()), (true, None));
}

#[test]
fn discards_on_a_jobs_links_are_a_fault_but_not_its_hosts() {
    let mut simulator = small();
    simulator.grow_counter(simulator.at("leaf2", 1), Counter::XmitDiscards, 50.0);
    let report = check_job(simulator, "host[5,9]");
    assert_eq!(
        (faults(&report), report.drain()),
        (vec!["congestion: 1 port dropping packets".into()], None)
    );
}

#[test]
fn a_host_that_is_not_there_is_missing_unless_it_may_be_hidden() {
    let report = check_job(small(), "host[11-14]");
    assert_eq!(faults(&report), ["missing-host: 2 hosts are not on the fabric: host[13-14]"]);
    assert_eq!(report.drain().unwrap(), "host[13-14]");

    let mut site = Design::PODS.site();
    site.describe("gpu002 mlx5_0", FACTORY_NAME);
    let report = check_job(simulate(&site), "gpu[001-002]");
    assert!(!report.has_faults() && !report.is_complete() && report.drain().is_none(), "{report}");
    let options = CheckOptions::default().hosts("gpu[001-002]".parse().unwrap());
    let report = simulate(&site).survey().check(&options.baseline(Design::PODS.site().build()));
    assert!(!report.has_faults() && report.is_complete(), "{report}");
}

#[test]
fn a_silent_adapter_or_leaf_counts_for_the_hosts_that_it_hides() {
    let silent = |node: &str, hosts: &str| {
        let mut simulator = simulate(&Design::RAILS.site());
        simulator.lose_at(simulator.node(node), 1.0);
        let report = check_job(simulator, hosts);
        (
            Vec::from_iter(report.findings().iter().flat_map(Finding::hosts)).join(" "),
            report.drain(),
        )
    };
    assert_eq!(silent("gpu003 mlx5_2", "gpu[003-004]"), ("gpu003".into(), Some("gpu003".into())));
    assert_eq!(silent("gpu003 mlx5_2", "gpu[004-005]"), ("".into(), None));
    assert_eq!(silent("leaf-g2-r1", "gpu[004,009-010]"), ("gpu009 gpu010".into(), None));
    assert_eq!(silent("leaf-g2-r1", "gpu[004-005]"), ("".into(), None));
    assert_eq!(silent("spine-p1-2", "gpu[004-005]"), ("gpu004 gpu005".into(), None));
}

#[test]
fn a_dead_spine_counts_though_every_leaf_has_lost_the_same_ports() {
    let built = Design::RAILS.site().build();
    let mut site = Design::RAILS.site();
    site.remove("spine-p1-2");
    let with_history = || {
        let mut simulator = simulate(&site);
        for port in built.find("spine-p1-2").unwrap().peers() {
            let port = simulator.fabric.same_port(port).unwrap().id();
            simulator.set_counter(port, Counter::LinkDowned, 1);
        }
        simulator
    };
    let report = check_job(with_history(), "gpu[001,009]");
    assert_eq!(only(&report, Code::LinkDown).hosts(), ["gpu001", "gpu009"]);
    assert_eq!((report.has_faults(), report.drain()), (true, None));
    assert!(!check_job(with_history(), "gpu001").has_faults());

    // With cleared counters, only a baseline knows.
    let options = CheckOptions::default().hosts("gpu[001,009]".parse().unwrap());
    let report = simulate(&site).survey().check(&options.baseline(built.clone()));
    assert_eq!(report.findings()[0].code(), Code::Changed);
    assert_eq!(report.findings()[0].hosts(), ["gpu001", "gpu009"]);
    assert_eq!((report.has_faults(), report.drain()), (true, None));
}

#[test]
fn a_jobs_hosts_need_one_partition_in_which_all_can_talk() {
    let found = |hosts: &str| {
        let mut simulator = small();
        for host in 2..=12 {
            let key = match host {
                2..=5 => 0x8010,
                6..=7 => 0x0010,
                _ => 0x8020,
            };
            simulator.set_pkeys(&format!("host{host}"), &[0x7fff, key]);
        }
        let report = check_job(simulator, hosts);
        assert_eq!(report.drain(), None);
        Vec::from_iter(report.findings().iter().flat_map(|it| it.evidence().map(String::from)))
    };
    for hosts in ["host[2-6]", "host[8-12]", "host7", "host[1,9]"] {
        assert_eq!(found(hosts), [""; 0], "{hosts}");
    }
    let expected = [
        "host5: 0x0010 (full) and 0x7fff (limited)",
        "host[8-9]: 0x0020 (full) and 0x7fff (limited)",
    ];
    assert_eq!(found("host[5,8-9]"), expected);
    assert_eq!(found("host[5-7]").len(), 2);
}

#[test]
fn a_job_is_told_where_discards_cannot_be_seen() {
    let mut simulator = small();
    let port = simulator.at("leaf2", 1);
    simulator.set_counter(port, Counter::LinkDowned, 1);
    simulator.set_counter(port, Counter::XmitDiscards, 65_535);
    let report = check_job(simulator, "host[5,9]");
    let remark = only(&report, Code::CounterSaturated);
    assert_eq!(
        (remark.summary(), report.has_faults()),
        ("new discards cannot be seen on 1 port", false)
    );
}

#[test]
fn a_reboot_a_silent_leaf_and_a_switch_in_the_list_drain_nobody() {
    let since = |simulator: Simulator| {
        let baseline = simulate(&Design::RAILS.site()).survey();
        let options = CheckOptions::default().hosts("gpu[004,009]".parse().unwrap());
        let mut scanner = scanner(simulator);
        scanner.client().sleep(std::time::Duration::from_secs(3600)).unwrap();
        let report = scanner.check_with(&options.baseline(baseline)).unwrap();
        assert!(report.has_faults(), "{report}");
        report.drain()
    };
    let with = |counter| {
        let mut simulator = simulate(&Design::RAILS.site());
        simulator.set_counter(simulator.at("leaf-g1-r1", 4), counter, 1);
        simulator
    };
    assert_eq!(since(with(Counter::LinkDowned)), None);
    assert_eq!(since(with(Counter::SymbolErrors)).unwrap(), "gpu004");
    let mut silent = simulate(&Design::RAILS.site());
    silent.lose_at(silent.node("leaf-g2-r1"), 1.0);
    assert_eq!(since(silent), None);

    let report = check_job(small(), "host5,leaf2");
    assert_eq!(faults(&report), ["missing-host: leaf2 is a switch, and not a host"]);
    assert_eq!(report.drain(), None);
}

#[test]
fn a_leaf_that_is_off_drains_the_hosts_that_have_lost_a_link_with_it() {
    let mut site = Design::RAILS.site();
    site.remove("leaf-g2-r1");
    assert_eq!(check_job(simulate(&site), "gpu[004,009]").drain().unwrap(), "gpu009");
}

/// The ports that a live check of a job read in each sweep, once it has found the same as a check
/// of a whole survey.
fn ports_read(stage: impl Fn() -> Simulator, hosts: &str) -> [usize; 2] {
    let report = check_job(stage(), hosts);
    let whole = stage().survey().check(&CheckOptions::default().hosts(hosts.parse().unwrap()));
    // The last lines have the time.
    let [found, expected] = [&report, &whole].map(Report::to_string);
    assert_eq!(found.split("Simulated at").next(), expected.split("Simulated at").next());
    assert_eq!(report.is_complete(), whole.is_complete());
    [0, 1].map(|sweep| report.fabric().sweeps()[sweep].ports(report.fabric()).count())
}

#[test]
fn a_live_check_reads_the_counters_of_the_job_and_no_others() {
    let stage = || {
        let mut simulator = simulate(&Design::PODS.site());
        simulator.grow_counter(simulator.at("leaf-g1-r0", 2), Counter::SymbolErrors, 4.0);
        simulator.set_counter(simulator.at("leaf-g1-r0", 1), Counter::LinkDowned, 15);
        simulator.set_counter(simulator.at("leaf-g5-r0", 2), Counter::LinkDowned, 200);
        simulator
    };
    assert_eq!(ports_read(stage, "gpu[001-008]"), [16, 16]);
}

#[test]
fn a_count_that_is_judged_by_its_peers_has_those_read_once() {
    // All of the job's links have flapped, so among themselves none would stand out.
    let stage = || {
        let mut simulator = simulate(&Design::PODS.site());
        for host in 1..=4 {
            simulator.set_counter(simulator.at("leaf-g1-r0", host), Counter::LinkDowned, 90);
        }
        simulator
    };
    let [first, second] = ports_read(stage, "gpu[001-004]");
    assert!(first == 8 && second > 1000, "{first} and {second}");
    assert_eq!(check_job(stage(), "gpu[001-004]").findings()[0].code(), Code::ErrorsOld);
}

#[test]
fn on_aged_fabrics_with_dead_cables_it_finds_what_a_whole_survey_would() {
    for seed in 0..40 {
        let stage = || {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut site = Design::RAILS.site();
            let mut dead = Vec::new();
            for _ in 0..random.u8(..4) {
                // The first cable is the local port's.
                dead.extend(site.cables.remove(random.usize(1..site.cables.len())));
            }
            let mut simulator = simulate(&site);
            if seed % 2 == 0 {
                simulator.age(seed);
            }
            // One end of a cable may have been cleared, or its switch restarted.
            for (node, port) in dead.iter().filter(|(node, _)| !node.contains(' ') && random.bool())
            {
                simulator.set_counter(simulator.at(node, *port), Counter::SymbolErrors, 500);
            }
            simulator
        };
        for hosts in ["gpu003", "gpu[002,005]", "gpu[007-012]"] {
            ports_read(stage, hosts);
        }
    }
}

#[test]
fn the_far_end_of_a_dead_uplink_is_read_though_no_path_of_the_job_is_left_there() {
    let stage = || {
        let mut site = Design::RAILS.site();
        site.unplug("leaf-g1-r0", 41);
        let mut simulator = simulate(&site);
        simulator.set_counter(simulator.at("spine-p1-1", 1), Counter::SymbolErrors, 500);
        simulator
    };
    ports_read(stage, "gpu[001,009]");
    let report = check_job(stage(), "gpu[001,009]").to_string();
    assert!(report.contains("spine-p1-1 port 1 is Down (Polling), with Symbol"), "{report}");
}
