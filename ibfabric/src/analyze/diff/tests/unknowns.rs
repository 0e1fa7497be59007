//! What one side could not see, or does not record.

use ibmad::wire::NodeDescription;

use super::{as_text, lines, seen, seen_with, unplug};
use crate::sim::{Quirk, Simulator};
use crate::testing::{FabricBuilder, demo, port, scanner};
use crate::{Counter, DiscoverOptions, Fabric, NameMap};

fn with_silent(truth: &Fabric, name: &str) -> Fabric {
    seen_with(truth, |it| _ = it.lose_at(it.fabric.find(name).unwrap().id(), 1.0))
}

#[test]
fn what_lies_behind_a_gap_is_neither_missing_nor_new() {
    let (whole, partial) = (seen(&demo()), with_silent(&demo(), "node20"));
    assert_eq!(
        lines(&whole, &partial),
        ["node20 mlx5_0 could not be seen; it was on leaf2 port 2"]
    );
    assert_eq!(
        lines(&partial, &whole),
        ["node20 mlx5_0 could not be seen before; it is on leaf2 port 2"]
    );
    for diff in [whole.diff(&partial), partial.diff(&whole)] {
        assert!(diff.is_empty() && !diff.is_complete());
    }
}

#[test]
fn a_gap_hides_only_what_is_behind_it() {
    let mut truth = demo();
    unplug(&mut truth, "node02");
    truth.disconnect(port(&truth, "spine1", 5));
    let lines = lines(&seen(&demo()), &with_silent(&truth, "leaf2"));
    assert_eq!(lines[0], "node02 mlx5_0 is missing; it was on leaf1 port 2");
    assert_eq!(lines[1], "the cable leaf2 port 21 <-> spine1 port 5 is lost");
    assert!(lines[2].starts_with("leaf2 could not be seen, with 18 nodes: node19 mlx5_0, "));
    assert!(lines.len() == 3 && lines[2].ends_with("it was on spine1 ports 6, 7 and 8"));
}

#[test]
fn a_cable_that_drops_everything_is_not_lost() {
    let new = seen_with(&demo(), |it| _ = it.lose_on(port(&it.fabric, "leaf1", 22), 1.0));
    assert_eq!(
        lines(&seen(&demo()), &new),
        ["the cable leaf1 port 22 <-> spine1 port 2 could not be seen"]
    );
}

#[test]
fn a_hop_limit_hides_without_being_a_gap() {
    let whole = seen(&demo());
    for hops in 0..4 {
        let options = DiscoverOptions::default().max_hops(hops);
        let near = scanner(Simulator::demo()).discover_with(&options).unwrap();
        for near in [as_text(&near), near] {
            for diff in [near.diff(&whole), whole.diff(&near)] {
                assert!(diff.is_empty() && diff.is_complete(), "{hops}: {diff}");
                assert!(!diff.unseen().is_empty());
            }
        }
    }
}

#[test]
fn a_topology_file_that_spoils_a_description_renames_nothing() {
    let mut truth = demo();
    let node = truth.find("node07").unwrap().id();
    truth.node_mut(node).description = NodeDescription::new(b" caf\xe9\tbar ");
    let fabric = seen(&truth);
    let names = NameMap::from_iter([(fabric.find("spine1").unwrap().guid(), "top")]);
    let fabric = fabric.with_names(names);
    assert_eq!(lines(&as_text(&fabric), &fabric), [""; 0]);
    assert_eq!(lines(&fabric, &as_text(&fabric)), [""; 0]);
}

#[test]
fn a_file_of_nothing_but_guids_and_cables_gives_no_change() {
    let mut bare = demo();
    bare.nodes.iter_mut().for_each(|node| (node.description, node.system_guid) = (None, None));
    for port in &mut bare.ports {
        (port.lid, port.lmc, port.width, port.speed) = (None, None, None, None);
    }
    assert_eq!(lines(&bare, &seen(&demo())), [""; 0]);
    assert_eq!(lines(&seen(&demo()), &bare), [""; 0]);
}

#[test]
fn fdr10_that_could_not_be_told_from_qdr_is_not_slower() {
    let mut builder = FabricBuilder::new();
    builder.rate("4xFDR10".parse().unwrap());
    let leaf = builder.switch("leaf", 2);
    builder.host("host", leaf, 1);
    let old = seen(&builder.topology());
    let with_vendor_info = |info| {
        let mut new = old.clone();
        new.ports.iter_mut().for_each(|port| port.mlnx_info = info);
        new.finish()
    };
    assert!(with_vendor_info(None).diff(&old).is_empty());
    assert!(lines(&old, &with_vendor_info(Some(Default::default())))[0].contains("slower"));
}

#[test]
fn counters_that_went_unread_make_the_diff_incomplete() {
    let swept = |quirks| {
        let mut simulator = Simulator::new(demo()).unwrap();
        simulator.perf_quirks(simulator.fabric.find("node07").unwrap().id(), quirks);
        let mut scanner = scanner(simulator);
        let fabric = scanner.discover().unwrap();
        let sweep = scanner.counters(&fabric).unwrap();
        fabric.with_sweep(sweep)
    };
    let (old, new) = (swept(&[]), swept(&[Quirk::Silent]));
    assert_eq!(lines(&old, &new), ["the counters of node07 mlx5_0 port 1 could not be read"]);
    assert!(!new.diff(&old).is_complete());
}

#[test]
fn a_saturated_link_error_is_named_as_hiding_new_ones() {
    let mut simulator = Simulator::new(demo()).unwrap();
    simulator.set_counter(port(&simulator.fabric, "leaf1", 4), Counter::RcvErrors, u64::MAX);
    let mut scanner = scanner(simulator);
    let [old, new] = [(); 2].map(|()| scanner.survey().unwrap());
    assert_eq!(lines(&old, &new), ["saturated counters hide any new errors of leaf1 port 4"]);
    assert!(new.diff(&old).is_empty());
}

#[test]
fn counters_in_the_wrong_order_are_not_passed_over_in_silence() {
    let mut scanner = scanner(Simulator::new(demo()).unwrap());
    let [mut first, mut second] = [(); 2].map(|()| scanner.survey().unwrap());
    (first.origin.simulated, second.origin.simulated) = (false, false);
    assert_eq!(
        lines(&second, &first),
        ["no counters were compared, as the new ones were read before the old"]
    );
    assert!(!first.diff(&second).is_complete());
    assert!(second.diff(&first).is_complete() && first.diff(&first).is_complete());
}
