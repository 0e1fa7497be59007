//! Each layer, broken in turn.

use super::*;
use crate::sim::Simulator;
use crate::testing::{Design, FabricBuilder, Site, Tap, scanner, small, tree};
use crate::{Break, Counter, Error, Lid, PortState, WhyOptions};

/// The climb from host5, on leaf2, to host9, on leaf3.
fn climb(simulator: Simulator) -> Climb {
    let diagnosis = scanner(simulator).why_with("host5", &WhyOptions::default().peer("host9"));
    diagnosis.unwrap().climbs()[0].clone()
}

fn lid_of(simulator: &Simulator, host: &str) -> Lid {
    simulator.fabric.find(host).unwrap().lid().unwrap()
}

#[test]
fn it_stops_at_the_first_broken_layer() {
    type Stage = fn(&mut Simulator);
    let stages: [(Stage, Layer, &str); 7] = [
        (
            |it| it.alter_link("host9", |info| _ = info.set_state(PortState::Init)),
            Layer::LinkState,
            "host9 port 1 is in Init",
        ),
        (
            |it| it.fabric.sections.managers = Some(Default::default()),
            Layer::SubnetManager,
            "does not answer",
        ),
        (
            |it| it.alter_link("host5", |info| _ = info.set_sm_lid(Lid(99))),
            Layer::SubnetManager,
            "looks for it at LID 99",
        ),
        (|it| _ = it.set_lid(it.at("host5", 1), lid_of(it, "host2")), Layer::Lid, "share LID"),
        (|it| it.set_pkeys("host9", &[0x8010]), Layer::Partition, "no usable partition"),
        (
            |it| _ = it.misroute(it.node("leaf3"), lid_of(it, "host5"), 255),
            Layer::Route,
            "from host9 port 1 to host5 port 1: leaf3 has no route",
        ),
        (
            |it| _ = it.grow_counter(it.at("spine1", 3), Counter::RcvErrors, 3.0),
            Layer::Errors,
            "leaf3 port 5 <-> spine1 port 3",
        ),
    ];
    for (stage, layer, words) in stages {
        // The slowest hop is broken too.
        let mut simulator = Simulator::new(tree(3, 4, &[("host5", "1xHDR")])).unwrap();
        stage(&mut simulator);
        let climb = climb(simulator);
        let last = climb.steps().iter().rfind(|step| step.layer != Layer::Ipoib).unwrap();
        assert_eq!((last.layer, last.outcome), (layer, Outcome::Broken), "{climb}");
        assert!(last.summary.contains(words) && last.action.is_some(), "{climb}");
        assert_eq!(climb.best_gbps(), None);
    }
    let narrow = climb(Simulator::new(tree(3, 4, &[("host9", "1xHDR")])).unwrap());
    assert_eq!(narrow.broken().unwrap().layer, Layer::SlowestHop);
    assert_eq!(serde_json::to_value(&narrow).unwrap()["broken"], "slowest-hop");
    assert!(narrow.conclusion().ends_with("route, errors and congestion."), "{narrow}");
}

#[test]
fn faults_off_the_route_congestion_and_no_ipoib_leave_a_host_healthy() {
    let mut simulator = small();
    let [elsewhere, busy, host] =
        [("leaf1", 2), ("leaf3", 1), ("host5", 1)].map(|(node, number)| simulator.at(node, number));
    simulator.grow_counter(elsewhere, Counter::SymbolErrors, 9.0).without_ipoib(host);
    simulator.grow_counter(busy, Counter::XmitWait, 1e6);
    let climb = climb(simulator);
    let notes = climb.steps().iter().filter(|step| step.outcome != Outcome::Ok);
    let notes: Vec<_> = notes.map(|step| (step.layer, step.outcome)).collect();
    assert_eq!(notes, [(Layer::Congestion, Outcome::Note), (Layer::Ipoib, Outcome::Note)]);
    assert_eq!(format!("{:.1}", climb.best_gbps().unwrap()), "198.7");
}

#[test]
fn counters_that_cannot_be_read_rule_nothing_out() {
    let mut simulator = small();
    simulator.perf_quirks(simulator.node("leaf2"), &[crate::sim::Quirk::Silent]);
    let diagnosis = scanner(simulator).why("host5").unwrap();
    assert!(!diagnosis.has_faults() && !diagnosis.is_complete());
    assert!(diagnosis.climbs()[0].conclusion().contains("judged: errors and congestion"));
}

#[test]
fn a_host_name_covers_each_adapter_and_a_baseline_shows_the_missing_one() {
    let fabric = |rails| {
        let mut builder = FabricBuilder::new();
        let leaf = builder.switch("leaf", 8);
        let names = ["login", "gpu1 mlx5_0", "gpu1 mlx5_1", "gpu1 mlx5_2"];
        (1..).zip(&names[..=rails]).for_each(|(port, name)| _ = builder.host(name, leaf, port));
        builder.topology()
    };
    let mut scanner = scanner(Simulator::new(fabric(2)).unwrap());
    let diagnosis = scanner.why("gpu1").unwrap();
    assert_eq!((diagnosis.climbs().len(), diagnosis.has_faults()), (2, false));

    let options = WhyOptions::default().baseline(fabric(3));
    let diagnosis = scanner.why_with("gpu1", &options).unwrap();
    let broken = diagnosis.climbs()[0].broken().unwrap();
    assert_eq!(
        broken.evidence,
        ["gpu1 mlx5_2 port 1 was cabled to leaf port 4, which is now Down (Polling)"]
    );
    assert_eq!(diagnosis.climbs().len(), 3);
    assert!(matches!(scanner.why_with("gpu9", &options), Err(Error::NotFound(_))));
    assert_eq!(scanner.why("gpu9").unwrap().climbs()[0].broken().unwrap().layer, Layer::Cable);
}

#[test]
fn a_trace_shows_the_hops_up_to_each_kind_of_break() {
    // Port 4 of leaf3 leads to another host, 5 back to spine1, and 7 is down.
    for (port, hops, code) in [
        (255, 3, "no-entry"),
        (99, 3, "no-entry"),
        (7, 3, "not-active"),
        (5, 4, "loop"),
        (4, 4, "astray"),
        (0, 3, "astray"),
    ] {
        let mut simulator = small();
        simulator.misroute(simulator.node("leaf3"), lid_of(&simulator, "host9"), port);
        let trace = scanner(simulator).trace("host5", "host9").unwrap();
        assert_eq!((trace.hops().len(), trace.broken().map(Break::code)), (hops, Some(code)));
        assert!(trace.has_faults());
        assert_eq!(serde_json::to_value(trace).unwrap()["reached"], false);
    }
}

#[test]
fn a_trace_that_could_not_read_a_table_does_not_say_whether_it_arrives() {
    let mut trace = scanner(small()).trace("host5", "host9").unwrap();
    assert_eq!(serde_json::to_value(&trace).unwrap()["reached"], true);
    let switch = trace.fabric().find("leaf3").unwrap().id();
    trace.route.broken = Some(Break::Unread(switch, ibmad::Failure::Timeout.into()));
    assert!(serde_json::to_value(&trace).unwrap()["reached"].is_null());
}

#[test]
fn a_trace_reads_one_block_of_each_switch_on_its_route() {
    use ibmad::wire::{Attribute, ForwardingBlock};
    let tap = Tap::new(Simulator::new(tree(8, 30, &[])).unwrap());
    for (from, to, hops, switches) in
        [("host31", "host240", 4, 3), ("leaf1", "spine2", 1, 2), ("host2", "host2", 0, 0)]
    {
        let trace = tap.scanner().trace(from, to).unwrap();
        assert_eq!((trace.hops().len(), trace.broken(), trace.is_complete()), (hops, None, true));
        let headers = tap.take_sent().into_iter().map(|(_, mad)| *mad.header());
        let blocks =
            headers.filter(|it| it.class().is_smp() && it.attribute() == ForwardingBlock::ID);
        assert_eq!(blocks.count(), switches);
    }
}

#[test]
fn congestion_on_a_narrow_link_is_not_ruled_out() {
    let mut simulator = Simulator::new(tree(3, 4, &[("host9", "1xHDR")])).unwrap();
    simulator.grow_counter(simulator.at("leaf3", 1), Counter::XmitWait, 1e6);
    let climb = climb(simulator);
    assert!(climb.conclusion().ends_with("route and errors."), "{climb}");
}

#[test]
fn a_saturated_xmit_wait_does_not_rule_out_congestion() {
    let mut simulator = small();
    simulator.set_counter(simulator.at("leaf3", 1), Counter::XmitWait, u64::MAX);
    let climb = climb(simulator);
    let step = step(&climb, Layer::Congestion);
    assert!(step.outcome == Outcome::Note && step.summary.ends_with("leaf3 port 1"), "{climb}");
}

#[test]
fn a_count_of_discards_that_is_stuck_does_not_rule_out_congestion() {
    let mut simulator = small();
    let port = simulator.at("leaf3", 1);
    simulator.set_counter(port, Counter::LinkDowned, 1);
    simulator.set_counter(port, Counter::XmitDiscards, 65_535);
    let climb = climb(simulator);
    let step = step(&climb, Layer::Congestion);
    assert_eq!(step.outcome, Outcome::Note, "{climb}");
    assert!(step.summary.starts_with("new discards cannot be seen on leaf3 port 1"), "{climb}");
}

fn step(climb: &Climb, layer: Layer) -> &Step {
    climb.steps().iter().find(|step| step.layer == layer).unwrap()
}

#[test]
fn a_saturated_link_error_does_not_rule_out_errors() {
    let mut simulator = small();
    simulator.set_counter(simulator.at("leaf3", 1), Counter::SymbolErrors, u64::MAX);
    let climb = climb(simulator);
    assert_eq!(step(&climb, Layer::Errors).outcome, Outcome::Unknown, "{climb}");
    assert!(!climb.conclusion().contains("healthy"), "{climb}");
}

#[test]
fn refused_packets_are_a_matter_of_partitions_and_no_congestion() {
    let mut simulator = small();
    simulator.grow_counter(simulator.at("leaf2", 1), Counter::RcvConstraintErrors, 30.0);
    let climb = climb(simulator);
    let outcomes = [Layer::Partition, Layer::Congestion].map(|layer| step(&climb, layer).outcome);
    assert_eq!(outcomes, [Outcome::Note, Outcome::Ok], "{climb}");
}

#[test]
fn what_may_be_a_virtual_function_or_an_unnamed_adapter_is_not_called_broken() {
    let outcome = |adapter, query| {
        let mut builder = FabricBuilder::new();
        let leaf = builder.switch("leaf", 8);
        (1..).zip(["login", adapter]).for_each(|(port, name)| _ = builder.host(name, leaf, port));
        let diagnosis = scanner(Simulator::new(builder.topology()).unwrap()).why(query).unwrap();
        diagnosis.climbs()[0].steps()[0].outcome
    };
    assert_eq!(outcome("gpu1", "gpu2"), Outcome::Broken);
    assert_eq!(outcome("gpu1", "0x0002c90300abcdef"), Outcome::Unknown);
    assert_eq!(outcome("gpu1", "900"), Outcome::Unknown);
    assert_eq!(outcome("MT4123 ConnectX6 Mellanox Technologies", "gpu2"), Outcome::Unknown);
}

#[test]
fn the_planes_of_a_port_are_one_owner_of_its_lid() {
    let mut builder = FabricBuilder::new();
    let planes = ["plane1", "plane2"].map(|name| builder.switch(name, 8));
    builder.cable((planes[0], 8), (planes[1], 8));
    for (port, name) in (1..).zip(["a", "b", "c"]) {
        let host = builder.ca(name, 2);
        builder.cable((planes[0], port), (host, 1)).cable((planes[1], port), (host, 2));
        let first = builder.port_mut(host, 1);
        let addresses = (first.guid, first.lid);
        let second = builder.port_mut(host, 2);
        (second.guid, second.lid) = addresses;
    }
    let mut scanner = scanner(Simulator::new(builder.topology()).unwrap());
    let report = scanner.check().unwrap();
    assert!(!report.has_faults() && report.is_complete(), "{report}");
    assert_eq!(scanner.trace("b", "c").unwrap().broken(), None);
    let diagnosis = scanner.why("b").unwrap();
    assert!(!diagnosis.has_faults() && diagnosis.is_complete(), "{diagnosis}");
}

fn why_on(site: &Site, host: &str, peer: &str) -> Diagnosis {
    let mut scanner = scanner(Simulator::new(site.build()).unwrap());
    scanner.why_with(host, &WhyOptions::default().peer(peer)).unwrap()
}

fn pairs_of(diagnosis: &Diagnosis) -> Vec<String> {
    let pair = |it: &Climb| Some(format!("{} > {}", it.port()?.node(), it.peer()?.node()));
    diagnosis.climbs().iter().filter_map(pair).collect()
}

#[test]
fn a_dead_adapter_is_broken_and_the_others_keep_their_rails() {
    let mut site = Design::RAILS.site();
    site.remove("gpu009 mlx5_1");
    let expected = [0, 2, 3].map(|rail| format!("gpu002 mlx5_{rail} > gpu009 mlx5_{rail}"));
    let diagnosis = why_on(&site, "gpu002", "gpu009");
    assert_eq!(pairs_of(&diagnosis), expected);
    assert_eq!(diagnosis.climbs()[0].broken().unwrap().summary, "gpu009 lacks mlx5_1");
    assert!(scanner(Simulator::new(site.build()).unwrap()).why("gpu009").unwrap().has_faults());
    assert!(!why_on(&site, "gpu002 mlx5_0", "gpu009 mlx5_0").has_faults());

    // Two hosts alone cannot show which of them is right.
    let mut two = Design { groups: 1, hosts: 2, ..Design::RAILS }.site();
    let diagnosis = why_on(two.remove("gpu002 mlx5_1"), "gpu001", "gpu002");
    assert_eq!((pairs_of(&diagnosis).len(), diagnosis.is_complete()), (3, false), "{diagnosis}");
}

#[test]
fn hosts_of_two_kinds_are_paired_by_rail_and_each_adapter_is_tried() {
    let mut site = Design::RAILS.site();
    site.join("login ibp1", "leaf-g2-r3").join("login ibp2", "leaf-g2-r1");
    let diagnosis = why_on(&site, "login", "gpu002");
    let pairs = pairs_of(&diagnosis);
    assert!(diagnosis.is_complete() && pairs.len() == 4, "{diagnosis}");
    for pair in ["login ibp1 > gpu002 mlx5_3", "login ibp2 > gpu002 mlx5_1"] {
        assert!(pairs.contains(&pair.into()), "{pairs:?}");
    }
}

#[test]
fn discards_on_the_route_and_faults_on_another_shortest_path_are_not_healthy() {
    // The static route goes by spine1.
    for (node, port, counter, layer, is_off_route) in [
        ("leaf3", 1, Counter::XmitDiscards, Layer::Congestion, false),
        ("spine2", 3, Counter::XmitDiscards, Layer::Congestion, true),
        ("spine2", 2, Counter::SymbolErrors, Layer::Errors, true),
    ] {
        let mut simulator = small();
        simulator.grow_counter(simulator.at(node, port), counter, 20.0);
        let climb = climb(simulator);
        let step = climb.broken().unwrap();
        let says_so = step.evidence[0].contains("another shortest path");
        assert_eq!((step.layer, says_so), (layer, is_off_route), "{climb}");
    }
    let mut simulator = small();
    simulator.grow_counter(simulator.at("spine2", 1), Counter::SymbolErrors, 20.0);
    assert!(climb(simulator).conclusion().contains("healthy"));

    let mut site = Design::PODS.site();
    site.rates.insert(("leaf-g2-r0".into(), 44), "1xHDR");
    assert_eq!(
        why_on(&site, "gpu002", "gpu009").climbs()[0].broken().unwrap().layer,
        Layer::SlowestHop
    );
}

#[test]
fn a_dead_spine_is_a_note_though_the_paths_cross_only_two_of_its_leaves() {
    let built = Design::RAILS.site().build();
    let mut site = Design::RAILS.site();
    site.remove("spine-p1-2");
    let mut simulator = Simulator::new(site.build()).unwrap();
    for port in built.find("spine-p1-2").unwrap().peers() {
        let port = simulator.fabric.same_port(port).unwrap().id();
        simulator.set_counter(port, Counter::LinkDowned, 1);
    }
    let options = WhyOptions::default().peer("gpu009 mlx5_0");
    let diagnosis = scanner(simulator).why_with("gpu001 mlx5_0", &options).unwrap();
    let step = step(&diagnosis.climbs()[0], Layer::SlowestHop);
    assert_eq!((step.outcome, step.evidence.len()), (Outcome::Note, 2), "{diagnosis}");
    assert!(step.evidence[0].starts_with("leaf-g1-r0 has lost its link on port"), "{diagnosis}");
}

#[test]
fn an_aged_fabric_is_healthy() {
    let mut simulator = small();
    simulator.age(3);
    let climb = climb(simulator);
    assert_eq!(step(&climb, Layer::Errors).outcome, Outcome::Ok, "{climb}");
}

#[test]
fn a_shared_cause_is_said_once() {
    let mut simulator = Simulator::new(Design::RAILS.site().build()).unwrap();
    simulator.fabric.sections.managers = Some(Default::default());
    let diagnosis = scanner(simulator).why("gpu002").unwrap();
    let text = diagnosis.to_string();
    assert_eq!(
        (diagnosis.climbs().len(), text.matches("does not answer").count()),
        (4, 1),
        "{text}"
    );
    assert!(text.contains("The same cause stops gpu002 mlx5_1 port 1, gpu002 mlx5_2"), "{text}");
}

#[test]
fn what_the_simulator_made_up_for_a_snapshot_is_unknown() {
    let unknown = |snapshot| {
        let climb = climb(Simulator::new(snapshot).unwrap());
        let steps = climb.steps().iter().filter(|step| step.outcome == Outcome::Unknown);
        Vec::from_iter(steps.map(|step| step.layer.code())).join(" ")
    };
    assert_eq!(unknown(small().survey()), "route ipoib");
    let bare = scanner(small()).discover().unwrap();
    assert_eq!(unknown(bare), "subnet-manager partition route errors congestion ipoib");
}

#[test]
fn hosts_are_traced_a_rail_at_a_time() {
    let mut site = Design::RAILS.site();
    site.remove("gpu009 mlx5_1");
    let traces =
        scanner(Simulator::new(site.build()).unwrap()).trace_rails("gpu002", "gpu009").unwrap();
    let ends =
        traces.iter().map(|it| format!("{} > {}", it.source().node(), it.destination().node()));
    assert_eq!(
        Vec::from_iter(ends),
        [0, 2, 3].map(|it| format!("gpu002 mlx5_{it} > gpu009 mlx5_{it}"))
    );
    assert!(
        traces[2].to_string().ends_with("Not traced: gpu009 shows no mlx5_1\n")
            && !traces[2].is_complete()
    );
}
