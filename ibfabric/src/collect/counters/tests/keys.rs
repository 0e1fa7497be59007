//! Agents that ignore a request without the right key.

use ibmad::wire::{Attribute, PerfCapabilities, PortCounters};
use ibmad::{Keys, Options};
use rustc_hash::FxHashSet;

use super::Rig;
use crate::sim::{Quirk, Simulator};
use crate::{Clear, testing};

const SEED: u64 = 0x5ec2_e700_0000_0000;

fn protected(options: Options) -> Rig {
    let mut simulator = Simulator::new(testing::demo()).unwrap();
    simulator.protect_counters(SEED);
    Rig::with(simulator, options)
}

#[test]
fn each_agent_gets_its_own_key_also_for_clearing() {
    let mut keys = Keys::default();
    for guid in testing::demo().end_ports().filter_map(|port| port.guid()) {
        keys.own.insert(guid, SEED ^ guid.0);
    }
    let mut rig = protected(Options::default().pm_keys(keys));
    let sweep = rig.sweep();
    assert_eq!(rig.unread(&sweep), [""; 0]);
    assert_eq!(rig.scanner.clear_counters(&rig.fabric, &sweep, Clear::All).unwrap(), []);
    assert!(rig.sent().0.iter().all(|smp| smp.m_key() == 0));
}

#[test]
fn without_the_keys_a_few_agents_are_asked_and_the_others_spared() {
    let mut rig = protected(Options::default());
    let sweep = rig.sweep();
    let asked = FxHashSet::from_iter(rig.tap.take_sent().into_iter().map(|(to, _)| to.lid));
    assert!((8..=11).contains(&asked.len()), "{asked:?}");

    let unread = rig.unread(&sweep);
    // The local port has its counters.
    assert_eq!(unread.len(), 2 * rig.fabric.links().count() - 1);
    assert!(unread.iter().all(|it| it.ends_with(": spared") || it.ends_with(": timeout")));
    assert!(unread.iter().filter(|it| it.ends_with(": spared")).count() >= 28, "{unread:?}");
}

#[test]
fn an_agent_that_has_keys_and_gives_only_its_capabilities_is_tried_three_times() {
    let mut rig = Rig::new();
    rig.quirks("node20", &[Quirk::Ignores(PortCounters::ID)]);
    let mut attempts = |capabilities| {
        rig.capabilities("node20", PerfCapabilities::from_bits_retain(capabilities));
        rig.sweep();
        let lid = rig.fabric.find("node20").unwrap().lid();
        let sent = rig.tap.take_sent().into_iter().filter(|(to, _)| Some(to.lid) == lid);
        sent.filter(|(_, mad)| mad.header().attribute() == PortCounters::ID).count()
    };
    assert_eq!([attempts(0), attempts(1 << 16)], [9, 3]);
}
