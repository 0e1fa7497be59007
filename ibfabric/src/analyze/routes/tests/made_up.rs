//! The simulator's own routes.

use super::NO_ROUTE;
use crate::sim::Simulator;
use crate::testing::{Design, FIRST_UPLINK, Site, random_fabric, ring, scanner, small};
use crate::{Fabric, NoReading};

fn routes_of(fabric: Fabric) -> super::Routes {
    Simulator::new(fabric).unwrap().routes()
}

#[test]
fn on_a_fat_tree_they_are_shortest_and_even() {
    let planes = Site { planes: 4, ..Design::RAILS.site() };
    for site in [Design::RAILS.site(), Design::PODS.site(), planes] {
        let routes = routes_of(site.build());
        assert!(routes.is_complete() && routes.findings().is_empty(), "{routes}");
        assert_eq!(routes.summary().credit_loop, "none");
        assert!(routes.summary().uplinks.iter().all(|it| it.fewest == it.most), "{routes}");
    }
    // 72 hosts, of which 8 are a leaf's own, over 4 uplinks.
    assert_eq!(routes_of(Design::PODS.site().build()).summary().uplinks[0].most, 16);
}

#[test]
fn hosts_on_spines_and_missing_cables_close_no_credit_loop() {
    let mut site = Design::PODS.site();
    for pod in 1..=3 {
        for spine in 1..=2 {
            site.add_hosts("storage", 2, &format!("spine-p{pod}-{spine}"));
        }
    }
    site.add_hosts("ufm", 1, "core-1-1").add_hosts("ufm", 1, "core-2-2");
    site.unplug("leaf-g5-r0", FIRST_UPLINK);
    site.unplug("spine-p2-1", FIRST_UPLINK);
    let routes = routes_of(site.build());
    assert_eq!(routes.summary().credit_loop, "none", "{routes}");
    assert_eq!(routes.summary().counts.broken, 0, "{routes}");
}

#[test]
fn on_a_ring_or_any_mesh_they_all_arrive() {
    assert_eq!(routes_of(ring(7, 2)).summary().credit_loop, "none");
    for seed in 0..100 {
        let routes = routes_of(random_fabric(seed));
        let counts = &routes.summary().counts;
        assert_eq!((counts.broken, counts.unknown, counts.left_out), (0, 0, 0), "{routes}");
    }
}

#[test]
fn a_hole_or_a_loop_loses_packets_on_the_way_there_and_on_the_way_back() {
    let unread = |plant: fn(&mut Simulator)| {
        let mut simulator = small();
        plant(&mut simulator);
        let mut scanner = scanner(simulator);
        let fabric = scanner.discover().unwrap();
        let sweep = scanner.counters(&fabric).unwrap();
        let is_lost = |port| matches!(sweep.get(port), Err(NoReading::Failed(_)));
        let mut lost = Vec::from_iter(fabric.ports().filter(|&port| is_lost(port)));
        lost.dedup_by_key(|port| port.node().id());
        Vec::from_iter(lost.iter().map(|port| port.node().name().to_string()))
    };
    assert_eq!(unread(|_| {}), [""; 0]);
    assert_eq!(unread(|it| _ = it.send_by("leaf1", "host9", NO_ROUTE)), ["host9"]);
    assert_eq!(unread(|it| _ = it.send_by("leaf3", "host9", 5)), ["host9"]);
    assert_eq!(
        unread(|it| _ = it.send_by("leaf2", "host1", NO_ROUTE)),
        ["leaf2", "host5", "host6", "host7", "host8"]
    );
}
