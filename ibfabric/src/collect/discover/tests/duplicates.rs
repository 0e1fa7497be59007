use super::{discover, gaps, two_levels};
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, Tap, facts, random_fabric};
use crate::{DiscoverOptions, Fabric, Guid, Node, NodeId};

fn with_guid_of(mut fabric: Fabric, original: NodeId, copy: NodeId) -> Fabric {
    fabric.node_mut(copy).guid = fabric.node(original).guid();
    fabric.finish()
}

#[test]
fn nodes_that_share_a_guid_stay_apart() {
    let fabric = two_levels(3, 4, 3).topology();
    let id = |name| fabric.find(name).unwrap().id();
    for (original, copy) in [
        ("leaf2", "leaf3"),
        ("leaf1", "leaf4"),
        ("spine1", "spine3"),
        ("spine1", "leaf2"),
        ("host5", "host9"),
        ("host1", "host2"),
        ("host4", "leaf2"),
    ] {
        let fabric = with_guid_of(fabric.clone(), id(original), id(copy));
        for both_ends in [false, true] {
            let found = discover(&fabric, both_ends, |_| {});
            assert_eq!(facts(&found), facts(&fabric), "{original} and {copy}");
            assert_eq!(gaps(&found), [""; 0], "{original} and {copy}");
            assert_eq!(found.duplicate_guids().len(), 1);
        }
    }
}

#[test]
fn probing_from_both_ends_shows_any_pair_in_a_random_fabric() {
    for seed in 0..500 {
        let (fabric, mut random) = (random_fabric(seed), fastrand::Rng::with_seed(seed));
        let [a, b] = [(); 2].map(|()| NodeId::new(random.usize(..fabric.nodes().len())));
        let fabric = with_guid_of(fabric, a, b);
        assert_eq!(facts(&discover(&fabric, true, |_| {})), facts(&fabric), "seed {seed}");
    }
}

#[test]
fn two_cas_cabled_on_different_ports_are_not_one_with_two_cables() {
    let mut builder = FabricBuilder::new();
    let switch = builder.switch("switch", 4);
    builder.host("local", switch, 1);
    let (a, b) = (builder.ca("a", 2), builder.ca("b", 2));
    builder.cable((a, 1), (switch, 2)).cable((b, 2), (switch, 3));
    builder.guid(b, builder.draft(a).guid());
    let fabric = builder.topology();
    assert_eq!(facts(&discover(&fabric, true, |_| {})), facts(&fabric));
}

#[test]
fn a_whole_batch_of_adapters_with_one_guid_costs_few_requests_for_each() {
    let healthy = two_levels(2, 10, 20).topology();
    let mut sick = healthy.clone();
    for host in healthy.cas().map(Node::id) {
        sick.node_mut(host).guid = Guid(1);
    }
    let sick = sick.finish();
    let [before, after] = [&healthy, &sick].map(|fabric| {
        let tap = Tap::new(Simulator::new(fabric.clone()).unwrap());
        let found = tap.scanner().discover_with(&DiscoverOptions::default().both_ends(true));
        assert_eq!(facts(&found.unwrap()), facts(fabric));
        tap.take_sent().len()
    });
    // Each of the first 16 is compared with those before it.
    assert!(after <= before + 3 * 200 + 3 * 16 * 16 / 2, "{after} against {before}");
}
