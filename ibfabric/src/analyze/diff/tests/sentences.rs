//! Each kind of change, on the demo's topology.

use std::time::Duration;

use ibmad::wire::NodeDescription;

use super::{lines, plug, seen, seen_with, unplug};
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, demo, port, scanner};
use crate::{Counter, Fabric, Guid, Lid, NodeId, PhysState, PortState, Speed, Width};

fn after(change: impl FnOnce(&mut Fabric)) -> Vec<String> {
    let mut truth = demo();
    change(&mut truth);
    lines(&seen(&demo()), &seen(&truth))
}

fn id(fabric: &Fabric, name: &str) -> NodeId {
    fabric.find(name).unwrap().id()
}

#[test]
fn a_host_that_goes_or_comes_is_named_with_its_place() {
    let mut truth = demo();
    unplug(&mut truth, "node20");
    let (with, without) = (seen(&demo()), seen(&truth));
    assert_eq!(lines(&with, &without), ["node20 mlx5_0 is missing; it was on leaf2 port 2"]);
    assert_eq!(lines(&without, &with), ["node20 mlx5_0 is new; it is on leaf2 port 2"]);
}

#[test]
fn a_dead_leaf_is_one_change_that_lists_its_hosts() {
    let hosts: Vec<_> = (19..36).map(|n| format!("node{n} mlx5_0")).collect();
    let expected = format!(
        "leaf2 is missing, with 18 nodes: {} and node36 mlx5_0; it was on spine1 ports 5, 6, 7 and 8",
        hosts.join(", ")
    );
    assert_eq!(after(|it| unplug(it, "leaf2")), [expected]);
    let spine = after(|it| unplug(it, "spine1"));
    assert!(spine.len() == 1 && spine[0].starts_with("spine1 is missing, with 19 nodes: leaf2, "));
}

#[test]
fn a_machine_that_is_off_is_one_change_but_two_of_its_cables_are_two() {
    let mut builder = FabricBuilder::new();
    let leaf = builder.switch("leaf", 8);
    for (number, name) in (1..).zip(["login", "gpu1 mlx5_0", "gpu1 mlx5_1", "gpu1 mlx5_2"]) {
        builder.host(name, leaf, number);
    }
    let mut truth = builder.topology();
    let old = seen(&truth);
    unplug(&mut truth, "gpu1 mlx5_0");
    unplug(&mut truth, "gpu1 mlx5_1");
    assert_eq!(lines(&old, &seen(&truth)).len(), 2);
    unplug(&mut truth, "gpu1 mlx5_2");
    assert_eq!(
        lines(&old, &seen(&truth)),
        ["gpu1 mlx5_0 is missing, with 2 nodes: gpu1 mlx5_1 and gpu1 mlx5_2; \
          they were on leaf ports 2, 3 and 4"]
    );
}

#[test]
fn cables_are_swapped_moved_lost_and_added() {
    let swap = |a, b, c, d| after(|it| (plug(it, a, b), plug(it, c, d)).0);
    assert_eq!(
        swap(("node03", 1), ("leaf2", 3), ("node21", 1), ("leaf1", 3)),
        ["the cables of node03 and node21 are swapped: leaf1 port 3 and leaf2 port 3"]
    );
    assert_eq!(
        swap(("leaf1", 21), ("spine1", 2), ("leaf1", 22), ("spine1", 1)),
        [
            "the cables of leaf1 port 21 and leaf1 port 22 are swapped: spine1 port 1 and spine1 port 2"
        ]
    );
    assert_eq!(
        after(|it| plug(it, ("node03", 1), ("leaf2", 19))),
        ["the cable of node03 moved from leaf1 port 3 to leaf2 port 19"]
    );
    assert_eq!(
        after(|it| plug(it, ("node03", 1), ("leaf1", 4))),
        [
            "node04 mlx5_0 is missing; it was on leaf1 port 4",
            "the cable of node03 moved from leaf1 port 3 to leaf1 port 4"
        ]
    );
    assert_eq!(
        after(|it| it.disconnect(port(it, "leaf1", 22))),
        ["the cable leaf1 port 22 <-> spine1 port 2 is lost"]
    );
    assert_eq!(
        after(|it| plug(it, ("leaf1", 19), ("leaf2", 19))),
        ["the cable leaf1 port 19 <-> leaf2 port 19 is new"]
    );
}

#[test]
fn a_device_is_replaced_whole_whatever_its_name_and_lid() {
    let replace = |fabric: &mut Fabric, name, guid| {
        let (node, end) = (id(fabric, name), port(fabric, name, 1));
        (fabric.node_mut(node).guid, fabric.node_mut(node).system_guid) =
            (Guid(guid), Some(Guid(1)));
        fabric.port_mut(fabric.port(end).end_port().id()).lid = Some(Lid(100 + guid as u16));
        node
    };
    assert_eq!(
        after(|it| {
            let card = replace(it, "node03", 7);
            it.node_mut(card).description = NodeDescription::new(b"MT4123");
        }),
        ["node03 mlx5_0 on leaf1 port 3 is replaced by MT4123: \
          the GUID was 0x0002c90300100500, and is 0x0000000000000007"]
    );

    // As a switch and its aggregation node do, the two share a system GUID.
    let mut truth = demo();
    truth.node_mut(id(&demo(), "node36")).system_guid = truth.find("leaf2").unwrap().system_guid();
    let old = seen(&truth);
    replace(&mut truth, "leaf2", 1);
    replace(&mut truth, "node36", 2);
    assert_eq!(
        lines(&old, &seen(&truth)),
        ["leaf2 is replaced, with node36 mlx5_0: \
          the GUID was 0x0002c90300100100, and is 0x0000000000000001"]
    );
}

#[test]
fn a_link_is_slower_or_narrower_also_after_a_move() {
    let degrade = |fabric: &mut Fabric, width, speed, to| {
        let end = fabric.port_mut(port(fabric, "node03", 1));
        (end.width, end.speed) = (Some(width), Some(speed));
        plug(fabric, ("node03", 1), ("leaf1", to));
    };
    assert_eq!(
        after(|it| degrade(it, Width::X1, Speed::Edr, 3)),
        ["the link leaf1 port 3 <-> node03 mlx5_0 port 1 is narrower and slower: \
          it was 4xHDR, and is 1xEDR"]
    );
    assert!(after(|it| degrade(it, Width::X2, Speed::Hdr, 19))[1].contains("is narrower: "));
    assert!(after(|it| degrade(it, Width::X4, Speed::Ndr, 3))[0].contains("is faster: "));
}

#[test]
fn lids_and_states_are_one_change_however_many() {
    let set_lid = |fabric: &mut Fabric, name, lid| {
        fabric.port_mut(port(fabric, name, 1)).lid = Some(Lid(lid));
    };
    assert_eq!(
        after(|it| set_lid(it, "node03", 99)),
        ["the LID of node03 mlx5_0 port 1 changed from 6 to 99"]
    );
    assert_eq!(
        after(|it| (set_lid(it, "node03", 7), set_lid(it, "node04", 6)).0),
        ["2 LIDs changed: node03 mlx5_0 port 1 from 6 to 7 and node04 mlx5_0 port 1 from 7 to 6"]
    );
    assert_eq!(
        after(|it| set_lid(it, "node03", 0)),
        ["the link leaf1 port 3 <-> node03 mlx5_0 port 1 went from Active to Initialize"]
    );
    let unmanaged = after(|it| it.ports.iter_mut().for_each(|port| port.lid = Some(Lid(0))));
    assert!(unmanaged.len() == 1 && unmanaged[0].starts_with("44 links (leaf1 port 1 <-> "));

    let disabled = seen_with(&demo(), |simulator| {
        for (number, phys) in [(19, PhysState::Disabled), (20, PhysState::Training)] {
            let data = simulator.fabric.port_mut(port(&simulator.fabric, "leaf1", number));
            data.info.as_mut().unwrap().set_state(PortState::Down).set_phys_state(phys);
        }
    });
    assert_eq!(lines(&seen(&demo()), &disabled), ["leaf1 port 19 went from Down to Disabled"]);
}

#[test]
fn errors_that_grew_come_with_their_rate() {
    let mut simulator = Simulator::demo();
    let far = port(&simulator.fabric, "node04", 1);
    simulator.set_counter(far, Counter::LinkDowned, 250).grow_counter(
        far,
        Counter::LinkDowned,
        1.0,
    );
    let mut scanner = scanner(simulator);
    let fabric = scanner.discover().unwrap();
    let old = fabric.clone().with_sweep(scanner.counters(&fabric).unwrap());
    scanner.client().sleep(Duration::from_secs(3600)).unwrap();
    let new = fabric.clone().with_sweep(scanner.counters(&fabric).unwrap());
    assert_eq!(
        lines(&old, &new),
        ["errors grew on leaf1 port 4, cabled to node04 mlx5_0: SymbolErrorCounter by 7200 \
          (120 a minute); and on node04 mlx5_0 port 1, cabled to leaf1: LinkDownedCounter by at \
          least 5 (at least 5.0 an hour)"]
    );
    let json = serde_json::to_value(new.diff(&old)).unwrap();
    let growth = &json["changes"][0]["errors"][1];
    assert_eq!((&growth["growth"], &growth["exact"]), (&5.into(), &false.into()));
    assert!(old.diff(&new).is_empty() && new.diff(&fabric).is_empty());
}

#[test]
fn errors_since_a_clearing_grew_unless_the_simulator_started_again() {
    let swept = |errors, seconds| {
        let mut simulator = Simulator::new(demo()).unwrap();
        simulator.set_counter(port(&simulator.fabric, "leaf1", 4), Counter::RcvErrors, errors);
        let mut scanner = scanner(simulator);
        let fabric = scanner.discover().unwrap();
        scanner.client().sleep(Duration::from_secs(seconds)).unwrap();
        let sweep = scanner.counters(&fabric).unwrap();
        fabric.with_sweep(sweep)
    };
    let (old, mut new) = (swept(37, 0), swept(35, 86_400));
    assert!(new.diff(&old).is_empty());
    new.origin.simulated = false;
    assert!(lines(&old, &new)[0].contains("PortRcvErrors by at least 35 (at least 1.5 an hour)"));
}

#[test]
fn two_rails_get_one_message_although_they_share_every_card() {
    let mut builder = FabricBuilder::new();
    let rails = ["rail1", "rail2"].map(|name| builder.switch(name, 4));
    for number in 1..=3 {
        let card = builder.ca(&format!("gpu{number}"), 2);
        builder.cable((card, 1), (rails[0], number)).cable((card, 2), (rails[1], number));
    }
    let mut truth = builder.topology();
    let old = seen(&truth);
    truth.origin.port = Some(port(&truth, "gpu1", 2));
    assert_eq!(
        lines(&old, &seen(&truth)),
        ["these are different subnets, with no switch in common: the old has 1 switch, 3 CAs, \
          3 cables, seen from gpu1 port 1, and the new has 1 switch, 3 CAs, 3 cables, seen from \
          gpu1 port 2"]
    );

    let mut renumbered = old.clone();
    let local = renumbered.origin.port.unwrap();
    renumbered.port_mut(local).info.as_mut().unwrap().set_gid_prefix(0xfec0 << 48);
    assert_eq!(
        lines(&old, &renumbered),
        ["the subnet prefix changed from 0xfe80000000000000 to 0xfec0000000000000"]
    );
}
