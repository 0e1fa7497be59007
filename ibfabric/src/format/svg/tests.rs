use std::time::Duration;

use super::*;
use crate::model::{Node, UnknownGap};
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, demo, random_fabric};
use crate::{CounterOptions, DiscoverOptions, Options, Scanner};

/// Switches by tier and group, as names.
fn tiers_of(fabric: &Fabric) -> Vec<Vec<String>> {
    let mut tiers = Vec::new();
    for groups in tiers::tiers(fabric, &labels::short_names(fabric)) {
        let mut tier = Vec::new();
        for group in groups {
            let names: Vec<_> = group.iter().map(Node::to_string).collect();
            tier.push(names.join(" "));
        }
        tiers.push(tier);
    }
    tiers
}

/// A fat tree of three tiers, whose switches have `2 * half` ports.
fn fat_tree(half: u8, pods: u8, spine: impl Fn(u8, u8) -> String) -> FabricBuilder {
    let mut builder = FabricBuilder::new();
    let cores = 0..usize::from(half).pow(2);
    let cores: Vec<_> = cores.map(|n| builder.switch(&format!("c{n}"), pods + 1)).collect();
    for pod in 0..pods {
        let spines: Vec<_> = (0..half).map(|n| builder.switch(&spine(pod, n), 2 * half)).collect();
        for (&spine, cores) in spines.iter().zip(cores.chunks(half.into())) {
            for (n, &core) in (1..).zip(cores) {
                builder.cable((spine, half + n), (core, pod + 1));
            }
        }
        for n in 1..=half {
            let leaf = builder.switch(&format!("l{pod}.{n}"), 2 * half);
            for (port, &spine) in (1..).zip(&spines) {
                builder.cable((leaf, half + port), (spine, n));
                builder.host(&format!("h{pod}.{n}.{port}"), leaf, port);
            }
        }
    }
    builder
}

#[test]
fn a_fat_tree_falls_into_pods_and_planes() {
    let fabric = fat_tree(2, 2, |pod, n| format!("s{pod}.{n}")).topology();
    let expected = [["l0.1 l0.2", "l1.1 l1.2"], ["s0.0 s0.1", "s1.0 s1.1"], ["c0 c1", "c2 c3"]];
    assert_eq!(tiers_of(&fabric), expected);
}

#[test]
fn many_pods_are_joined_by_the_names_of_their_spines() {
    let fabric = fat_tree(2, 16, |pod, n| format!("hall{}-{pod}{n}", pod / 8)).topology();
    assert_eq!(tiers_of(&fabric).iter().map(Vec::len).collect::<Vec<_>>(), [2, 2, 2]);
}

#[test]
fn a_pod_without_hosts_hangs_below_the_cores() {
    let mut builder = fat_tree(4, 2, |pod, n| format!("s{pod}.{n}"));
    let [spine, leaf] = ["new spine", "new leaf"].map(|name| builder.switch(name, 2));
    builder.cable((builder.nth(0), 3), (spine, 1)).cable((spine, 2), (leaf, 1));
    let tiers = tiers_of(&builder.topology());
    assert_eq!((tiers.len(), &tiers[1][2][..], &tiers[0][2][..]), (3, "new spine", "new leaf"));
}

#[test]
fn a_spine_may_have_a_host_and_a_leaf_none() {
    let mut builder = FabricBuilder::new();
    let spine = builder.switch("spine", 8);
    builder.host("manager", spine, 7);
    for (n, hosts) in (1..).zip([2, 2, 0]) {
        let leaf = builder.switch(&format!("leaf{n}"), 8);
        builder.cable((leaf, 7), (spine, n)).host(
            "Mellanox Technologies Aggregation Node",
            leaf,
            8,
        );
        for port in 1..=hosts {
            builder.host("host", leaf, port);
        }
    }
    assert_eq!(tiers_of(&builder.topology()), [["leaf1 leaf2 leaf3"], ["spine"]]);
}

#[test]
fn a_small_fabric_shows_every_host_and_cable() {
    let image = svg(&demo()).to_string();
    assert_eq!(image.matches("<path ").count(), 44);
    assert!(image.contains(">node07</text>") && image.contains(">spine1</text>"));
    assert!(image.contains("<title>leaf1 port 7 &lt;-&gt; node07 mlx5_0 port 1, 4xHDR</title>"));
}

#[test]
fn hosts_fold_into_their_leaf() {
    let image = svg(&fat_tree(4, 5, |pod, n| format!("s{pod}.{n}")).topology()).to_string();
    assert_eq!(image.matches("<path ").count(), 160);
    assert!(
        !image.contains(">h0.1.1</text>") && image.contains("h0.1.1 port 1, 4xHDR</title></rect>")
    );
}

#[test]
fn forty_thousand_hosts_make_a_small_image() {
    let image = svg(&fat_tree(32, 40, |pod, n| format!("s{pod}x{n}")).topology()).to_string();
    assert_eq!(image.matches(">1024 CA ports<").count(), 40);
    assert!(image.len() < 64_000, "{} bytes", image.len());
}

#[test]
fn no_two_boxes_overlap_or_leave_the_page() {
    let trees = [3, 5, 9].map(|half| fat_tree(half, 4, |pod, n| format!("s{pod}.{n}")).topology());
    for fabric in (0..200).map(random_fabric).chain(trees).chain([Fabric::empty()]) {
        let layout = Layout::new(&fabric, &Marks::default());
        assert!(fabric.switches().all(|it| layout.block_of[it.id().index()].is_some()));
        let rects: Vec<_> = layout.blocks.iter().map(|block| block.rect).collect();
        for (index, a) in rects.iter().enumerate() {
            assert!(a.x >= 0 && a.x + a.width <= layout.width && a.y + a.height <= layout.height);
            for b in &rects[..index] {
                let beside = a.x >= b.x + b.width || b.x >= a.x + a.width;
                assert!(beside || a.y >= b.y + b.height, "{fabric}: {a:?} is on {b:?}");
            }
        }
        assert!(svg(&fabric).to_string().ends_with("</svg>\n"));
    }
}

#[test]
fn a_name_stays_text() {
    let mut builder = FabricBuilder::new();
    let switch = builder.switch("<script>&\x01\u{ffff}", 2);
    builder.host("</text>", switch, 2);
    let image = svg(&builder.topology()).to_string();
    assert!(image.contains(">&lt;script&gt;&amp; \u{fffd}</text>") && !image.contains("<script"));
    assert!(image.contains(">&lt;/text&gt;</text>"), "{image}");
}

#[test]
fn load_colours_the_cables_that_carry_it() {
    let mut scanner = Scanner::simulate(Simulator::demo(), Options::default()).unwrap();
    let fabric = scanner.discover().unwrap();
    let before = scanner.counters(&fabric).unwrap();
    scanner.client().sleep(Duration::from_secs(60)).unwrap();
    let leaf1 = fabric.find("leaf1").unwrap().ports();
    let after = scanner.counters_with(&fabric, &CounterOptions::default().ports(leaf1)).unwrap();

    let image = svg(&fabric).load(Rates::between(&fabric, &before, &after)).to_string();
    let cables = |meaning| image.matches(&format!("HDR: {meaning}</title>")).count();
    let meanings = ["75% or more", "25 to 50%", "1 to 25%", "load under 1%", "load not known"];
    assert_eq!(meanings.map(cables), [2, 2, 2, 16, 22]);
    assert!(image.contains(">80%: leaf1 port 7 &lt;-&gt; node07 mlx5_0 port 1</text>"));
}

#[test]
fn findings_colour_their_cables_also_in_another_discovery() {
    let mut scanner = Scanner::simulate(Simulator::demo(), Options::default()).unwrap();
    let report = scanner.check().unwrap();
    let near = scanner.discover_with(&DiscoverOptions::default().max_hops(2)).unwrap();
    for (fabric, warnings) in [(&**report.fabric(), 2), (&near, 0)] {
        let image = svg(fabric).findings(&report).to_string();
        assert!(image.contains("node04 mlx5_0 port 1, 4xHDR: error</title>"));
        assert_eq!(image.matches(": warning</title>").count(), warnings);
        assert!(image.contains(">link-degraded: "));
    }
}

#[test]
fn an_unknown_gap_is_noted_below_the_picture() {
    let mut fabric = demo();
    fabric.sections.unknown.gaps.push(UnknownGap { message: "no <tables>".into(), record: None });
    let image = svg(&fabric).to_string();
    assert!(image.contains("44 cables, 1 gap</text>"), "{image}");
    assert!(image.contains(">could not be read</text>"), "{image}");
    assert!(image.contains(">no &lt;tables&gt;</text>"), "{image}");
}
