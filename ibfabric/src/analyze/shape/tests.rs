use std::collections::BTreeSet;

use crate::testing::{Design, FACTORY_NAME, Site, random_fabric};
use crate::{CheckOptions, Code, Fabric};

/// For each tier, the first words of its switches' names.
fn tiers(site: &Site) -> Vec<String> {
    let fabric = site.build();
    let shape = fabric.shape();
    let mut kinds = vec![BTreeSet::new(); shape.tiers().len()];
    for switch in shape.switches().iter().filter(|_| shape.is_tree()) {
        let name = switch.node.host_name().unwrap();
        kinds[switch.tier.unwrap() - 1].insert(name.split('-').next().unwrap().to_owned());
    }
    kinds.into_iter().map(|kinds| Vec::from_iter(kinds).join(" ")).collect()
}

#[test]
fn a_tree_in_rails_has_its_groups_rails_and_oversubscription() {
    let fabric = Design { hosts: 16, ..Design::RAILS }.site().build();
    let shape = fabric.shape();
    assert_eq!((shape.pods(), shape.groups(), shape.rails(), shape.planes()), (1, 2, 4, 1));
    let ratios: Vec<_> = shape.tiers().iter().map(|tier| tier.oversubscription()).collect();
    assert_eq!(ratios, [Some(2.0), None]);

    let leaf = &shape.switches()[6];
    assert_eq!(
        (leaf.node.to_string(), leaf.group, leaf.rail),
        ("leaf-g2-r2".into(), Some(2), Some(3))
    );
    assert_eq!((leaf.adapters, leaf.uplinks, leaf.up_gbps), (16, 8, Some(1600.0)));
    let host = &shape.hosts()[16];
    assert_eq!((host.name.as_deref(), host.tier, host.group), (Some("gpu017"), Some(1), Some(2)));
    assert_eq!(Vec::from_iter(host.adapters.iter().flat_map(|it| it.rail)), [1, 2, 3, 4]);
}

#[test]
fn hosts_with_all_adapters_on_one_leaf_have_no_rails() {
    let fabric = Design { has_rails: false, ..Design::RAILS }.site().build();
    assert_eq!((fabric.shape().groups(), fabric.shape().rails()), (0, 0));
}

#[test]
fn a_leaf_may_take_two_adapters_of_each_host() {
    let mut site = Design { adapters: 2, ..Design::RAILS }.site();
    for host in 1..=16 {
        for rail in 0..2 {
            let leaf = format!("leaf-g{}-r{rail}", (host + 7) / 8);
            site.join(&format!("gpu{host:03} mlx5_{}", rail + 2), &leaf);
        }
    }
    assert_eq!(site.build().shape().rails(), 2);
}

#[test]
fn rails_with_spines_of_their_own_are_one_pod_by_their_hosts() {
    let mut site = Site::default();
    for (group, rail) in (0..4).flat_map(|group| [(group, 0), (group, 1)]) {
        let (leaf, spine) = (format!("leaf-{group}-{rail}"), format!("spine-{}-{rail}", group / 2));
        for host in 0..4 {
            site.join(&format!("gpu{group}{host} mlx5_{rail}"), &leaf);
        }
        site.join(&leaf, &spine).join(&spine, &format!("core-{}", group % 2));
    }
    assert_eq!((tiers(&site).len(), site.build().shape().pods()), (3, 2));
}

#[test]
fn management_hosts_storage_and_empty_switches_leave_the_tiers_as_they_are() {
    let design = Design::PODS;
    let mut site = design.site();
    site.add_hosts("ufm", 1, "spine-p1-1").add_hosts("ufm", 2, "core-2-1");
    site.join("Mellanox Technologies Aggregation Node", "core-1-1");
    design.add_uplinks(&mut site, "empty", 2);
    site.add_hosts("login", 2, "small").join("small", "spine-p3-2");
    assert_eq!(tiers(&site), ["empty leaf small", "spine", "core"]);
    assert_eq!(site.build().shape().pods(), 3);

    // One storage leaf hangs on the cores, and one on a spine of each pod.
    site.add_hosts("oss", 12, "high").add_hosts("oss", 12, "wide");
    for core in ["core-1-1", "core-1-2", "core-2-1", "core-2-2"] {
        site.join("high", core);
    }
    for pod in 1..=3 {
        site.join("wide", &format!("spine-p{pod}-1"));
    }
    assert_eq!(tiers(&site), ["empty high leaf small wide", "spine", "core"]);
    assert_eq!(site.build().shape().pods(), 3);
}

#[test]
fn a_pod_whose_hosts_are_all_off_is_still_a_pod() {
    let mut site = Design { pods: 2, ..Design::PODS }.site();
    for host in 25..=48 {
        site.remove(&format!("gpu{host:03} mlx5_0"));
    }
    assert_eq!(tiers(&site), ["leaf", "spine", "core"]);
}

#[test]
fn a_switch_with_many_hosts_is_a_spine_if_it_joins_the_others() {
    let mut site = Design { pods: 1, spines: 1, ..Design::PODS }.site();
    site.add_hosts("oss", 12, "spine-p1-1");
    assert_eq!(tiers(&site), ["leaf", "spine"]);
}

#[test]
fn a_director_is_two_tiers_in_one_chassis() {
    let mut site = Site::default();
    for (card, blade) in (1..=4).flat_map(|card| [(card, 1), (card, 2)]) {
        site.join(&format!("big/L-{card}"), &format!("big/S-{blade}"));
    }
    let mut with_hosts = site.clone();
    with_hosts.add_hosts("n", 4, "big/L-1").add_hosts("n", 4, "big/L-2");
    assert_eq!(tiers(&with_hosts), ["big/L", "big/S"]);

    // Each leaf is cabled to each line card, just as the spine blades are.
    for leaf in ["leaf-1", "leaf-2"] {
        site.add_hosts("n", 4, leaf);
        (1..=4).for_each(|card| _ = site.join(leaf, &format!("big/L-{card}")));
    }
    assert_eq!(tiers(&site), ["leaf", "big/L", "big/S"]);
    let fabric = site.build();
    assert_eq!(fabric.shape().switches().iter().filter(|it| it.chassis.is_some()).count(), 6);
}

#[test]
fn the_planes_of_switches_and_ports_count_once() {
    let fabric = Site { planes: 4, ..Design::PODS.site() }.build();
    let shape = fabric.shape();
    let sizes: Vec<_> = shape.tiers().iter().map(|tier| (tier.switches, tier.uplinks)).collect();
    assert_eq!((shape.planes(), sizes), (4, vec![(9, 36), (6, 12), (4, 0)]));
    assert!(shape.switches().iter().all(|switch| switch.planes == 4 && switch.chassis.is_none()));
    let adapter = &shape.hosts()[0].adapters[..];
    assert_eq!((adapter.len(), adapter[0].planes, adapter[0].gbps), (1, 4, Some(800.0)));
}

#[test]
fn adapters_are_one_host_only_if_their_names_say_so() {
    let mut site = Site::default();
    let names = [
        "a mlx5_0",
        "A.lab mlx5_1",
        "b",
        "b",
        "localhost HCA-1",
        "localhost HCA-2",
        "ubuntu mlx5_0",
        "ubuntu mlx5_0",
        FACTORY_NAME,
        "",
    ];
    for (index, name) in names.into_iter().enumerate() {
        site.join(&format!("n {index}"), "leaf").describe(&format!("n {index}"), name);
    }
    let fabric = site.build();
    let mut hosts = Vec::new();
    for host in fabric.shape().hosts() {
        hosts.push(format!("{} {}", host.name.as_deref().unwrap_or("?"), host.adapters.len()));
    }
    assert_eq!(hosts, ["A.lab 2", "b 2", "? 2", "? 1", "? 1", "? 1", "? 1"]);
}

/// Switches `s0` and so on, with these cables and so many hosts on each.
fn mesh(
    cables: impl IntoIterator<Item = (usize, usize)>,
    hosts: impl Fn(usize) -> usize,
) -> Fabric {
    let mut site = Site::default();
    let mut switches = BTreeSet::new();
    for (a, b) in cables {
        site.join(&format!("s{a}"), &format!("s{b}"));
        switches.extend([a, b]);
    }
    for switch in switches {
        site.add_hosts("n", hosts(switch), &format!("s{switch}"));
    }
    site.build()
}

fn ring(size: usize) -> Vec<(usize, usize)> {
    (0..size).map(|n| (n, (n + 1) % size)).collect()
}

fn torus(side: usize) -> Vec<(usize, usize)> {
    let mut cables = Vec::new();
    for (row, (a, b)) in (0..side).flat_map(|row| ring(side).into_iter().map(move |it| (row, it))) {
        cables.extend([(row * side + a, row * side + b), (a * side + row, b * side + row)]);
    }
    cables
}

fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|a| (0..a).map(move |b| (a, b)))
}

#[test]
fn rings_tori_cubes_and_dragonflies_are_no_trees_and_get_no_tree_findings() {
    let cube = |size| Vec::from_iter(pairs(size).filter(|(a, b)| (a ^ b).is_power_of_two()));
    let mut dragonfly = Vec::from_iter(pairs(20).filter(|(a, b)| a / 4 == b / 4));
    dragonfly.extend(pairs(5).map(|(a, b)| (a * 4 + b, b * 4 + a - 1)));
    let meshes = [ring(3), ring(4), ring(5), ring(6), ring(12), torus(3), torus(4), torus(6)];
    let meshes = meshes.into_iter().chain([cube(8), cube(32), dragonfly, pairs(5).collect()]);

    let mut fabrics = Vec::new();
    for cables in meshes {
        fabrics.push(mesh(cables.clone(), |_| 4));
        // The switches are unevenly full. A ring that has lost a cable is a chain, and so a tree.
        if cables.len() > 5 {
            fabrics.push(mesh(cables.clone(), |switch| [6, 5, 8, 1, 7][switch % 5]));
        }
        if cables.len() > 12 {
            fabrics.push(mesh(cables.into_iter().skip(1), |it| [8, 8, 0, 8, 3, 7, 8][it % 7]));
        }
    }
    // Dragonfly+: each group is a tree, and the groups are joined by their spines.
    let mut plus =
        Vec::from_iter(pairs(24).filter(|(a, b)| a / 8 == b / 8 && a % 8 >= 4 && b % 8 < 4));
    plus.extend(pairs(24).filter(|(a, b)| a % 8 == b % 8 && a % 8 >= 4));
    fabrics.push(mesh(plus, |switch| if switch % 8 < 4 { 6 } else { 0 }));

    // With many groups, a spine has more cables to other spines than to leaves.
    let mut plus =
        Vec::from_iter(pairs(36).filter(|(a, b)| a / 6 == b / 6 && a % 6 >= 3 && b % 6 < 3));
    plus.extend(pairs(36).filter(|(a, b)| a % 6 == b % 6 && a % 6 >= 3));
    fabrics.push(mesh(plus, |switch| if switch % 6 < 3 { 6 } else { 0 }));

    for fabric in fabrics {
        let (shape, report) = (fabric.shape(), fabric.check(&CheckOptions::default()));
        assert!(shape.to_string().starts_with("This is no tree"), "{fabric}: {shape}");
        assert!(shape.switches().iter().all(|it| it.tier.is_none() && it.pod.is_none()));
        assert!(report.findings().is_empty() && report.is_complete(), "{report}");
        assert!(report.to_string().contains("skipped: the switches form no tree"));
    }
}

#[test]
fn a_switch_that_is_cabled_to_itself_is_stray_in_any_shape() {
    let fabric = mesh(ring(5).into_iter().chain([(2, 2)]), |_| 2);
    let report = fabric.check(&CheckOptions::default());
    assert_eq!(Vec::from_iter(report.findings().iter().map(|it| it.code())), [Code::StrayCable]);
}

#[test]
fn any_fabric_has_a_shape_that_accounts_for_each_switch_and_adapter() {
    for fabric in (0..300).map(random_fabric).chain([Fabric::empty()]) {
        let shape = fabric.shape();
        assert_eq!(shape.switches().len(), fabric.switches().count());
        let adapters: usize = shape.hosts().iter().map(|host| host.adapters.len()).sum();
        assert_eq!(adapters, fabric.cas().flat_map(|ca| ca.peers()).count());
        assert!(shape.tiers().iter().all(|tier| tier.switches > 0));
        assert!(shape.to_string().lines().count() < 24);
    }
}
