use std::time::Duration;

use ibmad::Transport;

use super::{chain, discover, gaps, two_levels};
use crate::sim::Simulator;
use crate::testing::{Tap, demo, facts, port};
use crate::{Cause, Fabric, NodeId, Options, Scanner, Unread};

fn node(fabric: &Fabric, name: &str) -> NodeId {
    fabric.find(name).unwrap().id()
}

#[test]
fn a_silent_switch_is_a_gap_behind_each_cable_to_it() {
    let fabric = two_levels(2, 3, 2).topology();
    let found = discover(&fabric, false, |sim| _ = sim.lose_at(node(&fabric, "leaf3"), 1.0));
    assert_eq!(found.to_string(), "4 switches, 4 CAs, 8 cables, 2 gaps");
    assert_eq!(
        gaps(&found),
        [
            "cannot see behind spine1 port 3: no answer (NodeInfo by route 0,1,3,3)",
            "cannot see behind spine2 port 3: no answer (NodeInfo by route 0,1,4,3)",
        ]
    );
    assert_eq!(found.gaps()[0].last_good, Some(port(&found, "spine1", 3)));
}

#[test]
fn a_leaf_that_answers_half_the_time_is_found_whole_and_its_losses_are_recorded() {
    let fabric = two_levels(2, 3, 18).topology();
    for seed in 0..50 {
        let leaf = node(&fabric, "leaf3");
        let found = discover(&fabric, seed % 2 == 0, |sim| _ = sim.seed(seed).lose_at(leaf, 0.51));
        assert_eq!(facts(&found), facts(&fabric), "seed {seed}");
        assert_eq!(gaps(&found), [""; 0], "seed {seed}");
        assert!(!found.retries().is_empty());
        for retries in found.retries() {
            let ends = found.port(retries.port).link().unwrap().ends();
            assert!(ends.iter().any(|end| end.node().id() == leaf), "seed {seed}: {retries:?}");
        }
    }
}

#[test]
fn a_bad_cable_near_the_start_hides_nothing_that_can_be_reached_around_it() {
    let fabric = two_levels(2, 6, 8).topology();
    let uplink = port(&fabric, "leaf1", 9);
    for (seed, share) in (0..60).zip([0.5, 0.8, 0.95].into_iter().cycle()) {
        let found = discover(&fabric, false, |sim| _ = sim.seed(seed).lose_on(uplink, share));
        assert_eq!(found.nodes().len(), fabric.nodes().len(), "seed {seed}");
        let at_fault = |gap: &crate::Gap| matches!(gap.what, Unread::Neighbor(end) if fabric.port(end).link() == fabric.port(uplink).link());
        assert!(found.gaps().iter().all(at_fault), "seed {seed}: {:?}", gaps(&found));
    }

    let found = discover(&fabric, false, |sim| _ = sim.lose_on(uplink, 1.0));
    assert_eq!(found.to_string(), "8 switches, 48 CAs, 59 cables, 2 gaps");
}

/// The virtual time that discovery takes, and the most requests that one route got.
fn cost_of_silence(fabric: &Fabric, hosts: impl Iterator<Item = u8>) -> (Duration, usize) {
    let tap = Tap::new(Simulator::new(fabric.clone()).unwrap());
    let silent: Vec<_> = hosts.map(|host| fabric.find(&format!("host{host}")).unwrap()).collect();
    silent.iter().for_each(|host| _ = tap.simulator().lose_at(host.id(), 1.0));
    assert_eq!(tap.scanner().discover().unwrap().gaps().len(), silent.len());

    let sent = tap.take_sent();
    let reached: Vec<_> = sent.iter().filter_map(|(_, mad)| fabric.follow(&mad.path()?)).collect();
    let attempts = |&host| reached.iter().filter(|port| port.node() == host).count();
    (tap.now(), silent.iter().map(attempts).max().unwrap_or(0))
}

#[test]
fn silent_hosts_are_waited_for_side_by_side_and_briefly() {
    let fabric = two_levels(4, 10, 18).topology();
    let (healthy, _) = cost_of_silence(&fabric, [].into_iter());
    let (one, attempts) = cost_of_silence(&fabric, [30].into_iter());
    let (fifty, most) = cost_of_silence(&fabric, (19..=36).chain((40..168).step_by(4)));
    assert_eq!((attempts, most), (9, 9));
    assert!(fifty - healthy <= 3 * (one - healthy), "{fifty:?} against {one:?}");
}

#[test]
fn a_device_that_invents_guids_is_a_gap_and_not_a_loop() {
    let fabric = two_levels(2, 3, 2).topology();
    for (name, both_ends, nodes) in
        [("spine2", false, 10), ("spine2", true, 10), ("host4", true, 10)]
    {
        let found = discover(&fabric, both_ends, |sim| _ = sim.invent_guids(node(&fabric, name)));
        assert_eq!(found.nodes().len(), nodes, "{name}");
        assert!(
            !found.is_complete() && found.gaps().iter().all(|gap| gap.cause == Cause::Unstable)
        );
    }
}

#[test]
fn what_lies_past_63_hops_is_a_gap() {
    for both_ends in [false, true] {
        let found = discover(&chain(70).topology(), both_ends, |_| {});
        assert_eq!(found.nodes().len(), 64);
        let [gap] = found.gaps() else { panic!("{:?}", gaps(&found)) };
        assert_eq!(
            (gap.what, gap.cause),
            (Unread::Neighbor(port(&found, "switch63", 2)), Cause::TooFar)
        );
    }
}

#[test]
fn a_ring_of_127_is_within_reach_from_both_sides() {
    let mut builder = chain(127);
    builder.cable((builder.nth(126), 2), (builder.nth(0), 1));
    let found = discover(&builder.topology(), false, |_| {});
    assert_eq!((found.nodes().len(), found.links().count()), (127, 126));
}

#[test]
fn a_protected_fabric_needs_its_m_key_which_is_not_kept() {
    let scanner = |options| {
        let mut simulator = Simulator::new(demo()).unwrap();
        simulator.protect(0x5ec2e7);
        Scanner::simulate(simulator, options).unwrap()
    };
    let error = scanner(Options::default().m_key(1)).discover().unwrap_err();
    assert!(error.to_string().contains("M_Key"), "{error}");

    let found = scanner(Options::default().m_key(0x5ec2e7)).discover().unwrap();
    assert_eq!(facts(&found), facts(&demo()));
    assert!(found.ports.iter().filter_map(|port| port.info).all(|info| info.m_key() == 0));
}

#[test]
fn simulating_a_partial_fabric_gives_the_same_gaps() {
    let fabric = demo();
    let partial = discover(&fabric, false, |sim| _ = sim.lose_at(node(&fabric, "node20"), 1.0));
    let again = discover(&partial, false, |_| {});
    let places = |fabric: &Fabric| fabric.gaps().iter().map(|gap| gap.what).collect::<Vec<_>>();
    assert_eq!((facts(&again), places(&again)), (facts(&partial), places(&partial)));
    assert_eq!(places(&again), [Unread::Neighbor(port(&again, "leaf2", 2))]);
}
