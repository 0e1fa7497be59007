//! Fabrics that ignore an SMP without the right M_Key.

use ibmad::Keys;
use ibmad::wire::{Guid, Lid, NodeInfo};

use super::gaps;
use crate::sim::Simulator;
use crate::testing::{Tap, demo, facts};
use crate::{Fabric, Options};

const SEED: u64 = 0x5ec2_e700_0000_0000;

fn protected() -> Tap {
    let mut simulator = Simulator::new(demo()).unwrap();
    simulator.protect_each(SEED);
    Tap::new(simulator)
}

/// What the subnet manager's files would hold.
fn keys() -> Keys {
    let mut keys = Keys::default();
    for port in demo().ports() {
        let Some(peer) = port.peer() else { continue };
        let guid = port.guid().unwrap();
        keys.own.insert(guid, SEED ^ guid.0);
        keys.neighbors.insert((guid, port.number()), peer.guid().unwrap());
        keys.owners.insert(port.lid().unwrap(), guid);
    }
    keys
}

fn guid(fabric: &Fabric, name: &str) -> Guid {
    fabric.find(name).unwrap().end_ports().next().unwrap().guid().unwrap()
}

/// How many of the SMPs that were sent went so many hops.
fn sent_at(tap: &Tap, hops: usize) -> usize {
    tap.take_sent().iter().filter(|(_, mad)| mad.path().unwrap().ports().len() == hops).count()
}

#[test]
fn each_port_gets_its_own_key_from_the_first_smp_on() {
    let mut scanner = protected().scanner_with(Options::default().m_keys(keys()));
    let found = scanner.survey().unwrap();
    assert_eq!(facts(&found), facts(&demo()));
    assert!(found.is_survey_complete() && found.retries().is_empty());
    assert!(scanner.client().get::<NodeInfo>(Lid(20), 0).is_ok());
}

#[test]
fn a_key_that_only_the_local_port_takes_is_tried_six_times() {
    let tap = protected();
    let options = Options::default().m_key(SEED ^ guid(&demo(), "node01").0);
    let found = tap.scanner_with(options).discover().unwrap();
    assert!(gaps(&found)[0].ends_with("this may be for a wrong M_Key"), "{:?}", gaps(&found));
    assert_eq!((found.gaps().len(), sent_at(&tap, 1)), (1, 6));
}

#[test]
fn a_port_that_the_file_lacks_is_tried_three_times() {
    let mut keys = keys();
    keys.own.remove(&guid(&demo(), "node20"));
    let tap = protected();
    let found = tap.scanner_with(Options::default().m_keys(keys)).discover().unwrap();
    assert_eq!(found.nodes().len(), demo().nodes().len() - 1);
    assert_eq!(tap.take_sent().iter().filter(|(_, mad)| mad.m_key() == 0).count(), 3);
}

#[test]
fn a_key_that_the_whole_fabric_takes_is_not_doubted() {
    let sent = |is_protected| {
        let mut simulator = Simulator::new(demo()).unwrap();
        simulator.lose_at(demo().find("node20").unwrap().id(), 1.0);
        if is_protected {
            simulator.protect(SEED);
        }
        let tap = Tap::new(simulator);
        tap.scanner_with(Options::default().m_key(SEED)).discover().unwrap();
        tap.take_sent().len()
    };
    assert_eq!(sent(true), sent(false));
}

#[test]
fn a_local_port_that_refuses_the_key_is_soon_left_alone() {
    let tap = protected();
    assert!(tap.scanner().discover().unwrap_err().to_string().contains("M_Key"));
    assert_eq!(sent_at(&tap, 0), 6);
}
