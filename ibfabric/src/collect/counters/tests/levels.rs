//! Paths on which only one service level gets through.

use ibmad::wire::{Class, Mad};

use super::Rig;
use crate::Clear;
use crate::sim::Quirk;

fn sa_queries(others: &[Mad]) -> usize {
    others.iter().filter(|mad| mad.header().class() == Class::SA).count()
}

#[test]
fn the_sa_is_not_asked_while_all_agents_answer() {
    let mut rig = Rig::new();
    rig.sweep();
    assert_eq!(sa_queries(&rig.sent().0), 0);
}

#[test]
fn a_silent_agent_is_asked_at_the_sl_of_its_path_from_then_on() {
    let mut rig = Rig::new();
    let (host, switch) = (rig.port(("node20", 1)), rig.port(("spine1", 0)));
    rig.sim().require_sl(host, 3).require_sl(switch, 5);
    let sweep = rig.sweep();
    assert_eq!((rig.unread(&sweep), sa_queries(&rig.sent().0)), (vec![], 2));

    rig.wait(3600);
    let sweep = rig.sweep();
    assert_eq!(rig.scanner.clear_counters(&rig.fabric, &sweep, Clear::All).unwrap(), []);
    assert_eq!((rig.unread(&sweep), sa_queries(&rig.sent().0)), (vec![], 0));
}

#[test]
fn if_no_path_has_the_usual_sl_only_the_first_agents_wait_for_it() {
    let mut rig = Rig::new();
    let ends: Vec<_> = rig.sim().fabric.end_ports().map(|port| port.id()).collect();
    for end in ends {
        rig.sim().require_sl(end, 1);
    }
    let sweep = rig.sweep();
    assert_eq!(rig.unread(&sweep), [""; 0]);
    let sent = rig.tap.take_sent();
    let lost =
        sent.iter().filter(|(to, mad)| mad.header().class() == Class::PERF && to.sl == Some(0));
    assert!(lost.count() <= 3 * 10);
}

#[test]
fn the_path_to_a_dead_agent_is_asked_for_once_a_minute() {
    let mut rig = Rig::new();
    rig.quirks("node20", &[Quirk::Silent]);
    for (pause, queries) in [(0, 1), (5, 0), (60, 1)] {
        rig.wait(pause);
        let sweep = rig.sweep();
        assert_eq!(rig.unread(&sweep), ["node20 mlx5_0 port 1: timeout"]);
        assert_eq!(sa_queries(&rig.sent().0), queries);
    }
}
