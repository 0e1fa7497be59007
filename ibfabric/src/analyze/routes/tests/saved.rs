//! What a snapshot with routes can answer.

use super::NO_ROUTE;
use crate::sim::Simulator;
use crate::testing::{ring_of_shortest_routes, scanner, small};
use crate::{Change, Fabric, Layer, Lid, SurveyOptions, WhyOptions};

fn saved(simulator: Simulator) -> Fabric {
    let fabric = scanner(simulator).survey_with(&SurveyOptions::default().routes(true)).unwrap();
    let loaded = Fabric::from_bytes(fabric.to_json().unwrap().as_bytes()).unwrap();
    assert!(loaded == fabric);
    loaded
}

fn with_a_hole() -> Simulator {
    let mut simulator = small();
    simulator.send_by("leaf2", "host9", NO_ROUTE);
    simulator
}

#[test]
fn its_routes_get_the_verdict_of_the_live_fabric() {
    for simulator in [with_a_hole, || ring_of_shortest_routes(5, 2)] {
        let (live, loaded) = (simulator().routes(), saved(simulator()));
        assert_eq!(live.faults().len(), 1);
        assert_eq!(loaded.routes().unwrap().faults(), live.faults());
        // A simulator of it has its tables and SLs, and makes up no others.
        assert_eq!(Simulator::new(loaded).unwrap().routes().faults(), live.faults());
    }
}

#[test]
fn a_trace_goes_as_it_did_live() {
    let loaded = saved(with_a_hole());
    for (from, to, hops) in [("host1", "host9", 4), ("host5", "host9", 1), ("host9", "spine2", 2)] {
        let (live, saved) = (scanner(with_a_hole()).trace(from, to), loaded.trace(from, to));
        let [live, saved] = [live.unwrap(), saved.unwrap()];
        assert_eq!((&saved.route, saved.hops().len()), (&live.route, hops));
    }
}

#[test]
fn why_finds_the_hole() {
    let loaded = saved(with_a_hole());
    let broken = |peer| {
        let diagnosis = loaded.why_with("host5", &WhyOptions::default().peer(peer)).unwrap();
        diagnosis.climbs()[0].broken().map(|rung| rung.layer)
    };
    assert_eq!((broken("host9"), broken("host10")), (Some(Layer::Route), None));
}

#[test]
fn without_tables_each_question_says_how_to_get_them() {
    let fabric = Fabric::from_bytes(small().survey().to_json().unwrap().as_bytes()).unwrap();
    for error in [
        fabric.routes().err(),
        fabric.routes_through("leaf1", 5).err(),
        fabric.trace("host1", "host9").err(),
        fabric.why("host1").err(),
    ] {
        assert!(error.unwrap().to_string().contains("`ibfabric snapshot --routes` saves them"));
    }
}

#[test]
fn a_diff_counts_the_entries_that_moved_in_one_change() {
    let before = saved(small());
    let mut simulator = with_a_hole();
    for host in 9..=12 {
        simulator.send_by("leaf1", &format!("host{host}"), 5);
    }
    let after = saved(simulator);
    let diff = after.diff(&before);
    let [Change::RoutesMoved { moved, lost, compared, switches }] = diff.changes() else {
        panic!("{diff}")
    };
    assert_eq!((*moved, *lost, *compared, switches.len()), (3, 1, 5 * 17, 2));
    assert_eq!(
        diff.changes()[0].to_string(),
        "3 of 85 routes moved, in the tables of leaf1 and leaf2, 1 of them to nowhere"
    );

    assert!(before.diff(&saved(small())).changes().is_empty());
    let mut lacking = before.clone();
    lacking.sections.forwarding.as_mut().unwrap().pop_first();
    assert!(!before.diff(&lacking).is_complete() && !lacking.diff(&before).is_complete());
    assert!(after.diff(&small().survey()).changes().is_empty());
}

#[test]
fn a_host_with_a_new_lid_has_not_moved() {
    let mut simulator = small();
    simulator.set_lid(simulator.at("host12", 1), Lid(200));
    let (before, after) = (saved(small()), saved(simulator));
    let diff = after.diff(&before);
    assert!(matches!(diff.changes(), [Change::LidChanged { .. }]), "{diff}");
}
