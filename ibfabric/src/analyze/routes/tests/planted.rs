//! One fault at a time, and what is said of it.

use ibmad::wire::{Attribute, ForwardingBlock, Lid, Method};

use super::{NO_ROUTE, Routes};
use crate::sim::Simulator;
use crate::testing::{Design, FIRST_UPLINK, Tap, scanner, small, tree};
use crate::{CheckOptions, Code, Severity};

/// The lines of the findings, without their advice.
fn findings(routes: &Routes) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in routes.findings() {
        lines.push(format!("{} {}", finding.severity(), finding.key()));
        lines.push(finding.summary().into());
        lines.extend(finding.evidence().map(|line| format!("- {line}")));
    }
    lines
}

#[test]
fn sound_routes_take_one_get_for_each_block_and_nothing_of_the_sa() {
    let tap = Tap::new(Simulator::new(tree(4, 20, &[])).unwrap());
    let routes = tap.scanner().routes().unwrap();
    assert!(routes.findings().is_empty() && routes.is_complete(), "{routes}");
    assert_eq!(tap.simulator().marks(), 0);

    let sent = tap.take_sent();
    assert!(sent.iter().all(|(to, _)| to.lid == Lid::PERMISSIVE));
    assert!(sent.iter().all(|(_, mad)| mad.header().method() == Method::GET));
    let blocks = sent.iter().filter(|(_, mad)| mad.header().attribute() == ForwardingBlock::ID);
    // 86 LIDs take two blocks on each of six switches.
    assert_eq!(blocks.count(), 12);
}

#[test]
fn a_lid_that_many_tables_lack_is_one_finding() {
    let mut simulator = small();
    for switch in ["leaf1", "leaf2", "spine1", "spine2"] {
        simulator.send_by(switch, "host9", NO_ROUTE);
    }
    let routes = simulator.routes();
    assert_eq!(
        findings(&routes),
        [
            "error route-broken:no-entry/0x0002c90300100c00/1",
            "4 switches have no route to LID 14 of host9 port 1",
            "- they are leaf1, leaf2, spine1 and spine2",
            "- cut off: host9 port 1, from host[1-8] (8 routes)",
            "- management traffic is lost on the way from spine1 and spine2 to host9 port 1"
        ]
    );
    assert!(routes.is_complete() && routes.summary().proved.len() == 1, "{routes}");
}

#[test]
fn a_table_that_is_empty_is_one_finding() {
    let mut simulator = small();
    for lid in 1..=17 {
        simulator.misroute(simulator.node("leaf3"), Lid(lid), NO_ROUTE);
    }
    simulator.send_by("leaf1", "host5", NO_ROUTE);
    assert_eq!(
        findings(&simulator.routes()),
        [
            "error route-broken:no-entry/0x0002c90300100000/in/0x0002c90300100c00",
            "leaf3 has no route to 17 LIDs",
            "- cut off: 76 routes, with some from and some to each host",
            "- management traffic is lost on the way from leaf1, leaf2, leaf3, spine1 and spine2 \
             to leaf1, leaf2, leaf3, host9 port 1, host10 port 1 and 4 more",
            "error route-broken:no-entry/0x0002c90300100700/1/in/0x0002c90300100200",
            "leaf1 has no route to LID 9 of host5 port 1",
            "- cut off: host5 port 1, from host[1-4] (4 routes)"
        ]
    );
}

#[test]
fn a_down_port_a_loop_and_a_wrong_end_are_told_apart() {
    let mut simulator = small();
    simulator.send_by("leaf2", "host9", 7).send_by("leaf2", "host10", 7);
    simulator.send_by("leaf3", "host11", 5).send_by("spine1", "host11", 3);
    simulator.send_by("leaf2", "host6", 1);
    assert_eq!(
        findings(&simulator.routes()),
        [
            "error route-broken:astray/0x0002c90300100700/1",
            "LID 10 of host6 port 1 is delivered to host5 port 1 instead",
            "- cut off: host6 port 1, from any other host (11 routes)",
            "- management traffic is lost on the way from spine1 and spine2 to host6 port 1",
            "error route-broken:loop/0x0002c90300100000/3",
            "LID 16 of host11 port 1 is sent in a loop, out of leaf3 port 5 and spine1 port 3",
            "- cut off: host11 port 1, from any other host (11 routes)",
            "- management traffic is lost on the way from spine1 and spine2 to host11 port 1",
            "error route-broken:not-active/0x0002c90300100700/7",
            "2 LIDs are sent to leaf2 port 7, whose state is Down",
            "- cut off: host[9-10], from host[5-8] (8 routes)"
        ]
    );
}

#[test]
fn each_lid_of_a_range_counts() {
    let mut truth = tree(3, 4, &[]);
    let host = truth.port_mut(crate::testing::port(&truth, "host9", 1));
    (host.lid, host.lmc) = (Some(Lid(64)), Some(2));
    let mut simulator = Simulator::new(truth.finish()).unwrap();
    simulator.misroute(simulator.node("leaf2"), Lid(67), NO_ROUTE);
    let routes = simulator.routes();
    assert_eq!(
        routes.faults(),
        ["error route-broken: leaf2 has no route to LID 67 of host9 port 1"]
    );
    assert_eq!((routes.summary().counts.total(), routes.summary().counts.broken), (11 * 15, 4));
}

#[test]
fn routes_between_spines_may_be_left_out_but_not_those_of_the_subnet_manager() {
    let mut simulator = small();
    simulator.send_by("spine1", "spine2", NO_ROUTE).send_by("spine2", "spine1", NO_ROUTE);
    let routes = simulator.routes();
    assert!(routes.findings().is_empty() && routes.summary().counts.left_out == 2, "{routes}");

    let mut simulator = small();
    simulator.send_by("leaf1", "spine2", NO_ROUTE);
    assert_eq!(
        simulator.routes().faults(),
        ["warning route-broken: leaf1 has no route to LID 2 of spine2"]
    );
}

#[test]
fn nothing_is_left_out_between_neighbours_or_between_hosts_and_a_manager_on_a_switch() {
    let holes = |master: &str, a: &str, b: &str| {
        let fabric = Design::PODS.site().build();
        let local = crate::testing::port(&fabric, master, 1);
        let mut simulator = Simulator::attached(fabric, local);
        simulator.send_by(a, b, NO_ROUTE).send_by(b, a, NO_ROUTE);
        simulator.routes().faults()
    };
    assert_eq!(holes("gpu001", "leaf-g4-r0", "core-1-1"), [""; 0]);
    assert_eq!(holes("gpu001", "core-1-1", "spine-p2-1").len(), 2);
    assert_eq!(
        holes("core-1-1", "leaf-g4-r0", "core-1-1"),
        ["warning route-broken: leaf-g4-r0 has no route to LID 6 of core-1-1"]
    );
}

#[test]
fn a_cable_that_is_not_active_is_one_finding_for_both_directions() {
    let mut simulator = small();
    let mut scanner = scanner(small());
    simulator.fabric.sections.forwarding = scanner.read_tables(None).unwrap().sections.forwarding;
    let cable = simulator.fabric.port(simulator.at("leaf3", 6));
    for end in Vec::from_iter(cable.with_peer().map(|end| end.id())) {
        let info = simulator.fabric.port_mut(end).info.as_mut().unwrap();
        info.set_state(crate::PortState::Init);
    }
    let faults = simulator.routes().faults();
    assert!(
        faults.len() == 1 && faults[0].contains("over the cable of leaf3 port 6"),
        "{faults:?}"
    );
}

#[test]
fn two_hosts_back_to_back_use_their_cable() {
    let mut builder = crate::FabricBuilder::new();
    let [a, b] = ["a", "b"].map(|name| builder.ca(name, 1));
    builder.cable((a, 1), (b, 1));
    let routes = Simulator::new(builder.topology()).unwrap().routes();
    assert!(routes.is_complete() && routes.findings().is_empty(), "{routes}");
    assert_eq!(routes.fabric().routes_through("a", 1).unwrap().flows.map(|it| it.routes), [1, 1]);
}

#[test]
fn a_block_that_was_not_read_is_a_gap_and_no_hole() {
    let mut saved = scanner(Simulator::new(tree(4, 20, &[])).unwrap()).read_tables(None).unwrap();
    let leaf = saved.find("leaf2").unwrap().id();
    let table = saved.sections.forwarding.as_mut().unwrap().get_mut(&leaf).unwrap();
    let mut entries = table.entries.to_vec();
    entries[64..].fill(NO_ROUTE);
    table.entries = entries.into();
    let (first, last, cause) = (Lid(64), table.top(), ibmad::Failure::Timeout.into());
    table.unread.push(crate::model::UnreadLids { first, last, cause });

    // The simulator does not answer for what was a gap.
    let routes = Simulator::new(saved.clone()).unwrap().routes();
    assert_eq!(routes.fabric().sections.forwarding, saved.sections.forwarding);
    assert!(routes.findings().is_empty() && !routes.is_complete(), "{routes}");
    let summary = routes.summary();
    assert!(summary.counts.unknown > 0 && summary.counts.broken == 0);
    assert!(summary.proved.is_empty() && summary.credit_loop == "unknown", "{routes}");
    assert!(routes.to_string().contains("1 table not read in full, such as that of leaf2"));
    assert!(!routes.fabric().routes_through("leaf1", 21).unwrap().is_complete());
}

#[test]
fn routes_into_a_silent_switch_are_not_called_broken() {
    let mut simulator = small();
    simulator.lose_at(simulator.node("spine2"), 1.0);
    let routes = simulator.routes();
    assert!(routes.findings().is_empty() && !routes.is_complete(), "{routes}");
    assert!(routes.summary().counts.unknown > 0 && routes.summary().proved.is_empty());
}

#[test]
fn an_uplink_that_carries_all_is_uneven_and_one_that_carries_a_few_more_is_not() {
    let with_moved = |hosts: std::ops::RangeInclusive<u8>| {
        let mut simulator = Simulator::new(tree(4, 8, &[])).unwrap();
        for host in hosts {
            simulator.send_by("leaf1", &format!("host{host}"), 9);
        }
        simulator.routes()
    };
    assert!(with_moved(9..=16).findings().is_empty());
    assert_eq!(
        findings(&with_moved(9..=32)),
        [
            "warning route-imbalance:0x0002c90300100200",
            "the uplinks of leaf1 carry uneven loads",
            "- port 9 has 24 destinations, for a share of 12",
            "- port 10 has 0 destinations, for a share of 12"
        ]
    );
}

#[test]
fn one_uplink_of_many_that_carries_nothing_is_only_noted() {
    let mut simulator = Simulator::new(Design::RAILS.site().build()).unwrap();
    let leaf = simulator.node("leaf-g1-r0");
    let hosts = simulator.fabric.nodes().filter(|node| node.is_host());
    for lid in Vec::from_iter(hosts.filter_map(|host| host.lid())) {
        if simulator.entry(simulator.fabric.node(leaf), lid) == FIRST_UPLINK {
            simulator.misroute(leaf, lid, FIRST_UPLINK + 1 + (lid.0 % 7) as u8);
        }
    }
    let routes = simulator.routes();
    assert!(!routes.has_faults(), "{routes}");
    assert_eq!(findings(&routes)[2..], ["- port 41 has 0 destinations, for a share of 7"]);
}

#[test]
fn a_route_that_is_longer_than_it_need_be_is_noted() {
    let mut simulator = small();
    simulator.send_by("leaf1", "host9", 5).send_by("spine1", "host9", 2);
    simulator.send_by("leaf2", "host9", 6);
    let routes = simulator.routes();
    assert_eq!(
        findings(&routes),
        [
            "info route-imbalance:detours",
            "4 of 132 routes are longer than the shortest path",
            "- from the hosts on leaf1 to host9 port 1 (LID 14) is 6 hops, where 4 would do",
            "- they start at leaf1"
        ]
    );
    assert!(!routes.has_faults());
}

#[test]
fn a_check_has_the_stage_only_if_asked_and_gives_the_same_findings() {
    let planted = || {
        let mut simulator = small();
        simulator.send_by("leaf2", "host9", NO_ROUTE);
        simulator
    };
    let plain = scanner(planted()).check().unwrap();
    assert!(!plain.has_faults() && plain.stages().iter().all(|it| it.name != "routes"), "{plain}");

    let report = scanner(planted()).check_with(&CheckOptions::default().routes(true)).unwrap();
    assert_eq!(report.stages().last().unwrap().name, "routes");
    let worst = &report.findings()[0];
    assert_eq!((worst.code(), worst.severity()), (Code::RouteBroken, Severity::Error));
    assert_eq!(worst.to_string(), planted().routes().findings()[0].to_string());

    let without_tables = plain.fabric().check(&CheckOptions::default().routes(true));
    assert!(!without_tables.is_complete(), "{without_tables}");
}

#[test]
fn a_job_is_judged_by_the_routes_between_its_own_hosts() {
    let check = |hosts: &str| {
        let mut simulator = Simulator::new(Design::PODS.site().build()).unwrap();
        simulator.send_by("leaf-g2-r0", "gpu020", NO_ROUTE);
        let options = CheckOptions::default().routes(true).hosts(hosts.parse().unwrap());
        scanner(simulator).check_with(&options).unwrap()
    };
    assert!(check("gpu[009,020]").has_faults());
    let elsewhere = check("gpu[001,020]");
    assert!(!elsewhere.has_faults() && elsewhere.is_complete(), "{elsewhere}");
}

#[test]
fn a_job_also_needs_its_routes_to_and_from_the_subnet_manager() {
    for master in ["gpu001", "core-1-1"] {
        let affected = |switch: &str, lid_of: &str| {
            let fabric = Design::PODS.site().build();
            let local = crate::testing::port(&fabric, master, 1);
            let mut simulator = Simulator::attached(fabric, local);
            simulator.send_by(switch, lid_of, NO_ROUTE);
            let survey = crate::SurveyOptions::default().routes(true).counters(false);
            let fabric = scanner(simulator).survey_with(&survey).unwrap();
            let report =
                fabric.check(&CheckOptions::default().hosts("gpu[030,060]".parse().unwrap()));
            let broken = report.findings().iter().filter(|it| it.code() == Code::RouteBroken);
            Vec::from_iter(broken.flat_map(|finding| finding.hosts()))
        };
        assert_eq!(affected("leaf-g4-r0", master), ["gpu030"]);
        assert_eq!(affected("leaf-g5-r0", master), [""; 0]);
        let beside_master = if master == "gpu001" { "leaf-g1-r0" } else { master };
        assert_eq!(affected(beside_master, "gpu060"), ["gpu060"]);
    }
}
