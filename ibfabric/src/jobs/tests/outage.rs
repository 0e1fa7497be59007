//! How long an operator waits on a sick fabric, by the virtual clock, and what that costs the fabric.

use std::collections::BTreeSet;
use std::time::Duration;

use ibmad::Transport;
use ibmad::wire::{Attribute, Class, PKeyBlock};

use crate::sim::{Quirk, Simulator};
use crate::testing::{FabricBuilder, Tap, facts, small, tree};
use crate::{Code, Fabric, NoReading, Report, Scanner, Sweep};

const MS: Duration = Duration::from_millis(1);

/// 18 spines, 36 leaves and 648 hosts.
fn two_tiers() -> Fabric {
    let mut builder = FabricBuilder::new();
    let spines: Vec<_> = (1..=18).map(|n| builder.switch(&format!("spine{n}"), 36)).collect();
    let mut hosts = 1..;
    for n in 1..=36 {
        let leaf = builder.switch(&format!("leaf{n}"), 36);
        for (port, host) in (1..=18).zip(&mut hosts) {
            builder.host(&format!("host{host}"), leaf, port);
        }
        for (port, &spine) in (19..).zip(&spines) {
            builder.cable((leaf, port), (spine, n));
        }
    }
    builder.topology()
}

struct Outage {
    nodes: &'static [&'static str],
    share: f64,
    seed: u64,
}

impl Outage {
    fn time<T>(&self, work: fn(&mut Scanner) -> crate::Result<T>) -> (T, f64) {
        let mut simulator = Simulator::new(two_tiers()).unwrap();
        simulator.seed(self.seed);
        for node in self.nodes {
            simulator.lose_at(simulator.node(node), self.share);
        }
        let tap = Tap::new(simulator);
        let result = work(&mut tap.scanner()).unwrap();
        assert_eq!(tap.simulator().marks(), 0);
        (result, tap.now().as_secs_f64())
    }

    /// Each of `limits` is a share of the seconds in `before`, which discovery and a check took in
    /// release d58765c.
    fn assert_within(&self, limits: [f64; 2], before: [f64; 2]) -> (Fabric, Report) {
        let (fabric, discovery) = self.time(Scanner::discover);
        let (report, check) = self.time(Scanner::check);
        let shares = [discovery / before[0], check / before[1]];
        let case = format!("{:?}, seed {}: {discovery:.2} s, {check:.2} s", self.nodes, self.seed);
        // For docs/performance.md.
        println!("{case}, {shares:.2?}");
        assert!(shares[0] <= limits[0] && shares[1] <= limits[1], "{case}");
        (fabric, report)
    }

    fn assert_whole_and_blamed(&self, before: [f64; 2]) {
        let (fabric, report) = self.assert_within([0.25, 0.25], before);
        assert_eq!(facts(&fabric), facts(&two_tiers()));
        assert!(fabric.is_complete() && report.is_complete(), "{report}");
        let mut blamed = Vec::new();
        for finding in report.findings().iter().filter(|it| it.severity() > crate::Severity::Info) {
            assert_eq!(finding.code(), Code::LossyPath, "{report}");
            blamed.push(finding.summary().split_once(" loses requests").unwrap().0);
        }
        assert_eq!(blamed, self.nodes);
    }
}

#[test]
fn one_silent_spine() {
    // Its first attempt and its last are each waited for in full, which alone is 0.22.
    let outage = Outage { nodes: &["spine1"], share: 1.0, seed: 0 };
    let (fabric, report) = outage.assert_within([0.32, 0.25], [4.60, 18.64]);
    assert_eq!(fabric.to_string(), "53 switches, 648 CAs, 1260 cables, 36 gaps");
    assert_eq!(report.findings()[0].code(), Code::Unresponsive);
}

#[test]
fn five_silent_spines() {
    let nodes = &["spine1", "spine2", "spine3", "spine4", "spine5"];
    let outage = Outage { nodes, share: 1.0, seed: 0 };
    let (fabric, report) = outage.assert_within([0.25, 0.25], [29.49, 43.49]);
    assert_eq!(fabric.to_string(), "49 switches, 648 CAs, 1116 cables, 180 gaps");
    assert_eq!(report.findings()[0].code(), Code::Unresponsive);
}

#[test]
fn a_spine_that_loses_three_in_ten() {
    let before = [[6.03, 36.07], [6.52, 38.58], [4.55, 36.10], [4.03, 37.08], [4.53, 34.57]];
    for (seed, before) in (0..).zip(before) {
        Outage { nodes: &["spine1"], share: 0.3, seed }.assert_whole_and_blamed(before);
    }
}

#[test]
fn five_leaves_that_lose_three_in_ten() {
    let nodes = &["leaf5", "leaf12", "leaf19", "leaf26", "leaf33"];
    let before = [[8.07, 42.67], [9.61, 37.70], [9.11, 40.68], [7.55, 38.66], [8.10, 36.25]];
    for (seed, before) in (0..).zip(before) {
        Outage { nodes, share: 0.3, seed }.assert_whole_and_blamed(before);
    }
}

#[test]
fn a_switch_that_is_only_slow_is_asked_nothing_twice() {
    let healthy = Tap::new(small());
    healthy.scanner().check().unwrap();
    let sent = healthy.take_sent().len();
    for time_per_request in [20 * MS, 70 * MS, 110 * MS] {
        let tap = Tap::new(small());
        let leaf = tap.simulator().node("leaf3");
        tap.simulator().slow_down(leaf, time_per_request);
        let report = tap.scanner().check().unwrap();
        assert!(report.is_complete() && report.fabric().retries().is_empty(), "{report}");
        // Its two cables are probed in another order.
        assert!(tap.take_sent().len() <= sent + 2, "{time_per_request:?}");
    }
}

#[test]
fn a_switch_that_is_slow_and_lossy_is_found_whole() {
    let truth = small().fabric;
    for seed in 0..60 {
        let mut simulator = small();
        let (leaf, time_per_request) = (simulator.node("leaf3"), (10 + 3 * seed) * MS);
        simulator.seed(seed.into()).lose_at(leaf, 0.3).slow_down(leaf, time_per_request);
        let report = Tap::new(simulator).scanner().check().unwrap();
        assert_eq!(facts(report.fabric()), facts(&truth), "seed {seed}");
        assert!(report.is_complete(), "seed {seed}: {report}");
    }
}

/// A survey in which every host but the first is silent to PerfMgt, and how many were asked in the
/// second sweep.
fn survey_with_silent_hosts(recover: bool) -> (Fabric, usize) {
    let tap = Tap::new(Simulator::new(tree(10, 20, &[])).unwrap());
    let hosts: Vec<_> = (2..=200).map(|n| tap.simulator().node(&format!("host{n}"))).collect();
    hosts.iter().for_each(|&host| _ = tap.simulator().perf_quirks(host, &[Quirk::Silent]));
    let between_sweeps = tap.clone();
    let mut scanner = tap.scanner().on_progress(move |progress| {
        if progress.what == "P_Key tables read" {
            between_sweeps.take_sent();
            for &host in hosts.iter().filter(|_| recover) {
                between_sweeps.simulator().perf_quirks(host, &[]);
            }
        }
    });
    let fabric = scanner.survey().unwrap();
    let sent = tap.take_sent().into_iter().filter(|(_, mad)| mad.header().class() == Class::PERF);
    let lids = BTreeSet::from_iter(sent.map(|(to, _)| to.lid));
    let asked = fabric.cas().filter(|host| lids.contains(&host.lid().unwrap())).count();
    (fabric, asked)
}

#[test]
fn of_many_silent_agents_only_a_sample_is_asked_again_unless_one_answers() {
    let (fabric, asked) = survey_with_silent_hosts(false);
    assert!((32..=65).contains(&asked), "{asked}");
    let unread = fabric.sweeps()[1].ports(&fabric).filter_map(|(_, record)| record.err());
    assert_eq!(Vec::from_iter(unread), [NoReading::Failed(ibmad::Failure::Timeout); 199]);

    let (fabric, asked) = survey_with_silent_hosts(true);
    assert_eq!(asked, 200);
    assert_eq!(Vec::from_iter(fabric.sweeps().iter().map(Sweep::is_complete)), [false, true]);
}

#[test]
fn a_port_that_stayed_silent_in_discovery_is_not_asked_for_its_p_keys() {
    let mut simulator = small();
    let port = simulator.at("host7", 1);
    simulator.fabric.port_mut(port).info = None;
    let truth = simulator.fabric.clone();
    let tap = Tap::new(simulator);
    let fabric = tap.scanner().survey().unwrap();
    assert_eq!(fabric.sections.incomplete(), ["pkeys", "sweeps"]);

    let mut asked = Vec::new();
    for (_, mad) in tap.take_sent() {
        if mad.header().class().is_smp() && mad.header().attribute() == PKeyBlock::ID {
            asked.push(truth.follow(&mad.path().unwrap()).unwrap().id());
        }
    }
    assert!(asked.contains(&small().at("host8", 1)) && !asked.contains(&port));
}
