//! Random fat trees, each with one planted fault or none.

use fastrand::Rng;

use super::*;
use crate::testing::{Design, FACTORY_NAME, FIRST_UPLINK, Site};

/// A healthy tree, and its parts that a fault can be planted in.
#[derive(Clone)]
struct Planting {
    design: Design,
    site: Site,
    random: Rng,
}

/// The one finding that a fault should give, and what it must name.
struct Expected {
    code: Code,
    words: String,
    /// All its hosts, where that is a short list.
    hosts: Option<Vec<String>>,
}

impl Planting {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let has_rails = seed.is_multiple_of(2);
        let design = Design {
            pods: if seed % 4 < 2 { 1 } else { random.usize(2..=3) },
            groups: if has_rails { random.usize(2..=3) } else { random.usize(3..=5) },
            hosts: if has_rails { random.usize(5..=8) } else { random.usize(4..=6) },
            adapters: *random.choice(if has_rails { &[2, 3, 4][..] } else { &[1, 2, 4] }).unwrap(),
            has_rails,
            spines: random.usize(2..=4),
            cores: random.usize(2..=3),
            cables: random.usize(1..=2),
        };
        let site = Site { planes: if seed % 5 == 4 { 4 } else { 1 }, ..design.site() };
        let mut planting = Self { design, site, random };
        planting.furnish();
        planting
    }

    /// Adds some of what real sites have, and what is no fault.
    fn furnish(&mut self) {
        let Self { design, site, random } = self;
        if random.bool() {
            site.add_hosts("ufm", 1, "spine-p1-1");
        }
        if random.bool() && design.pods > 1 {
            site.add_hosts("ufm", 1, "core-1-1");
        }
        if random.bool() {
            design.add_uplinks(site, "spare", 1);
        }
        if random.bool() {
            site.add_hosts("login", 2, "management").join("management", "spine-p1-2");
        }
        if random.bool() {
            site.add_hosts("oss", design.hosts, "storage");
            (1..=design.spines).for_each(|n| _ = site.join("storage", &format!("spine-p1-{n}")));
        }
        if random.bool() && site.planes == 1 {
            for switch in ["leaf-g1-r0", "leaf-g2-r0", "spine-p1-1"] {
                let name = format!("{switch} sharp");
                site.cables.push([(name.clone(), 1), (switch.into(), 80)]);
                site.describe(&name, "Mellanox Technologies Aggregation Node");
            }
        }
    }

    fn group(&mut self) -> usize {
        self.random.usize(1..=self.design.pods * self.design.groups)
    }

    fn rail(&mut self) -> usize {
        if self.design.has_rails { self.random.usize(..self.design.adapters) } else { 0 }
    }

    fn leaf(&mut self) -> String {
        format!("leaf-g{}-r{}", self.group(), self.rail())
    }

    fn hosts_of(&self, group: usize) -> Vec<String> {
        let first = (group - 1) * self.design.hosts + 1;
        (first..first + self.design.hosts).map(|n| format!("gpu{n:03}")).collect()
    }

    /// A host, and one of its adapters.
    fn adapter(&mut self) -> (String, String) {
        let group = self.group();
        let host = self.hosts_of(group).swap_remove(self.random.usize(..self.design.hosts));
        (host, format!("mlx5_{}", self.random.usize(..self.design.adapters)))
    }
}

fn expect(code: Code, words: String, hosts: Option<Vec<String>>) -> Option<Expected> {
    Some(Expected { code, words, hosts })
}

fn lost_uplinks(it: &mut Planting) -> Option<Expected> {
    let (leaf, all) = (it.leaf(), it.design.spines * it.design.cables);
    let mut ports: Vec<_> = (FIRST_UPLINK..).take(all).collect();
    it.random.shuffle(&mut ports);
    let left = it.random.usize(1..all);
    ports[left..].iter().for_each(|&port| _ = it.site.unplug(&leaf, port));
    expect(Code::UnevenUplinks, format!("{leaf}|has {left} of {all} uplinks"), None)
}

fn lost_uplink_of_a_spine(it: &mut Planting) -> Option<Expected> {
    let spine = format!("spine-p{}-2", it.random.usize(1..=it.design.pods));
    (it.design.pods > 1).then(|| it.site.unplug(&spine, FIRST_UPLINK))?;
    expect(Code::UnevenUplinks, format!("{spine}|of {} uplinks", it.design.cores), Some(vec![]))
}

fn exchanged_rails(it: &mut Planting) -> Option<Expected> {
    let group = it.group();
    let mut hosts = it.hosts_of(group);
    it.random.shuffle(&mut hosts);
    hosts.truncate(it.random.usize(1..=2));
    let (a, b) = (format!("{} mlx5_0", hosts[0]), format!("{} mlx5_1", hosts.last()?));
    it.design.has_rails.then(|| it.site.exchange(&a, &b))?;
    hosts.sort();
    expect(Code::WrongRail, format!("{a}|{b}|Exchange the cables"), Some(hosts))
}

fn lost_adapter(it: &mut Planting) -> Option<Expected> {
    let (host, adapter) = it.adapter();
    let [_, (_, port)] =
        (it.design.adapters > 1).then(|| it.site.unplug(&format!("{host} {adapter}"), 1))?;
    let words = format!("{host} lacks {adapter}|port {port}, which has no link");
    expect(Code::MissingAdapter, words, Some(vec![host]))
}

fn unnamed_adapter(it: &mut Planting) -> Option<Expected> {
    let (host, adapter) = it.adapter();
    let name = format!("{host} {adapter}");
    it.site.describe(&name, FACTORY_NAME);
    let words =
        if it.design.adapters > 1 { format!("most likely {name}") } else { "1 adapter".into() };
    expect(Code::UnnamedAdapter, words, None)
}

fn lost_leaf(it: &mut Planting) -> Option<Expected> {
    let (group, rail) = (it.group(), it.rail());
    let leaf = format!("leaf-g{group}-r{rail}");
    it.design.has_rails.then(|| it.site.remove(&leaf))?;
    expect(
        Code::MissingSwitch,
        format!("most likely {leaf}:|lack mlx5_{rail}"),
        Some(it.hosts_of(group)),
    )
}

fn lost_spine(it: &mut Planting) -> Option<Expected> {
    // The first pod may have other switches on its spines.
    let pod = it.design.pods;
    (pod > 1).then(|| it.site.remove(&format!("spine-p{pod}-1")))?;
    let leaf = format!("leaf-g{}-r0", (pod - 1) * it.design.groups + 1);
    expect(Code::MissingSwitch, format!("a spine is missing above|{leaf}"), None)
}

fn lost_core(it: &mut Planting) -> Option<Expected> {
    (it.design.pods > 1).then(|| it.site.remove("core-2-1"))?;
    expect(
        Code::MissingSwitch,
        "a core is missing above|spine-p1-2|spine-p2-2".into(),
        Some(vec![]),
    )
}

fn lost_plane(it: &mut Planting) -> Option<Expected> {
    let (host, adapter) = it.adapter();
    let (end, hosts) = match it.random.bool() {
        true => ((format!("{host} {adapter}"), 1), vec![host]),
        false => ((it.leaf(), FIRST_UPLINK), vec![]),
    };
    let words = format!("{}|has 3 of 4 planes|600 of 800 Gb/s", end.0);
    (it.site.planes > 1).then(|| it.site.dark.insert(end, it.random.u8(1..=4)))?;
    expect(Code::MissingPlane, words, Some(hosts))
}

fn cable_to_itself(it: &mut Planting) -> Option<Expected> {
    let leaf = it.leaf();
    (it.site.planes == 1).then(|| it.site.cables.push([(leaf.clone(), 70), (leaf.clone(), 71)]))?;
    expect(Code::StrayCable, format!("{leaf} ports 70 and 71"), Some(vec![]))
}

/// It is a spare cable, or an uplink that has gone astray.
fn cable_between_leaves(it: &mut Planting) -> Option<Expected> {
    let (from, to) = (it.leaf(), it.leaf());
    let near = if it.random.bool() { it.site.unplug(&from, FIRST_UPLINK)[0].1 } else { 70 };
    (from != to).then(|| it.site.cables.push([(from.clone(), near), (to.clone(), 71)]))?;
    expect(Code::StrayCable, format!("{from}|{to}|joins two leaves"), Some(vec![]))
}

fn slow_uplink(it: &mut Planting) -> Option<Expected> {
    let leaf = it.leaf();
    it.site.rates.insert((leaf.clone(), FIRST_UPLINK), "1xEDR");
    expect(Code::LinkDegraded, format!("{leaf}|runs at only 1xEDR"), Some(vec![]))
}

type Plant = fn(&mut Planting) -> Option<Expected>;

const FAULTS: [Plant; 12] = [
    lost_uplinks,
    lost_uplink_of_a_spine,
    exchanged_rails,
    lost_adapter,
    unnamed_adapter,
    lost_leaf,
    lost_spine,
    lost_core,
    lost_plane,
    cable_to_itself,
    cable_between_leaves,
    slow_uplink,
];

#[test]
fn each_planted_fault_is_found_and_nothing_else_is() {
    let seeds = std::env::var("IBFABRIC_TREES").map_or(50, |seeds| seeds.parse().unwrap());
    let mut planted = [0; FAULTS.len()];
    for seed in 0..seeds {
        let healthy = Planting::new(seed);
        let context = format!("seed {seed}, {:?}", healthy.design);
        let fabric = healthy.site.build();
        let report = fabric.check(&CheckOptions::default());
        assert!(report.findings().is_empty(), "{context}:\n{report}");
        assert_eq!(
            fabric.shape().tiers().len(),
            if healthy.design.pods > 1 { 3 } else { 2 },
            "{context}"
        );
        assert_eq!(fabric.shape().rails() > 0, healthy.design.has_rails, "{context}");

        for (index, plant) in FAULTS.into_iter().enumerate() {
            let mut sick = healthy.clone();
            let Some(expected) = plant(&mut sick) else { continue };
            planted[index] += 1;
            let report = sick.site.build().check(&CheckOptions::default());
            assert_found(&report, &expected, &format!("{context}, fault {index}"));
        }
    }
    assert!(planted.iter().all(|&times| times >= 10), "{planted:?}");
}

fn assert_found(report: &Report, expected: &Expected, context: &str) {
    let findings = report.findings();
    let is_fault = expected.code != Code::UnnamedAdapter;
    assert!(findings.iter().all(|it| it.code() == expected.code), "{context}:\n{report}");
    assert_eq!(faults(report).len(), usize::from(is_fault), "{context}:\n{report}");

    let Some(finding) = findings.last() else { panic!("{context}: nothing was found") };
    let mut text = vec![finding.summary(), finding.action().unwrap()];
    text.extend(finding.evidence());
    for words in expected.words.split('|') {
        assert!(text.join("\n").contains(words), "{context}: no {words:?} in\n{report}");
    }
    if let Some(hosts) = &expected.hosts {
        let mut found = finding.hosts();
        found.sort();
        assert_eq!(&found, hosts, "{context}:\n{report}");
    }
}
