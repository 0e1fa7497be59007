//! Each layer, broken in turn.

use super::*;
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, Tap, scanner, small, tree};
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
