//! Random fabrics under random faults. `IBFABRIC_FAULT_RUNS` sets the number of runs.

use std::time::Duration;

use fastrand::Rng;
use ibmad::Client;

use super::gaps;
use crate::sim::{Faults, Faulty, Simulator};
use crate::testing::{facts, random_fabric};
use crate::{DiscoverOptions, Error, Fabric, Node, Options, Port, Scanner, Unread};

/// Noise that loses or spoils up to a fifth of all replies.
fn noise(random: &mut Rng) -> Faults {
    let mut share = |most: f64| if random.bool() { random.f64() * most } else { 0.0 };
    Faults {
        lost: share(0.1),
        delayed: share(0.5),
        late: share(0.04),
        repeated: share(0.3),
        short: share(0.03),
        misdirected: share(0.03),
        busy: share(0.2),
        nonsense: share(0.1),
    }
}

/// Breaks some things for good, or in ways that retries need not cure.
fn damage(simulator: &mut Simulator, fabric: &Fabric, random: &mut Rng) {
    let local = fabric.local_port().unwrap().node();
    let nodes: Vec<_> = fabric.nodes().filter(|&node| node != local).collect();
    let ports: Vec<_> = fabric.links().map(|link| link.ends()[0].id()).collect();
    for _ in 0..random.u8(1..4) {
        let (Some(node), Some(&port)) = (random.choice(&nodes), random.choice(&ports)) else {
            return;
        };
        match random.u8(..7) {
            0 => simulator.lose_at(node.id(), 1.0),
            1 => simulator.lose_on(port, 1.0),
            2 => simulator.lose_at(node.id(), random.f64()),
            3 => simulator.lose_on(port, random.f64()),
            4 => simulator.limit_vl15(1),
            5 if node.is_switch() => simulator.invent_guids(node.id()),
            _ => simulator.flap(port, Duration::from_micros(1 << random.u8(6..22))),
        };
    }
}

/// Asserts that all that was found is true, and that a gap accounts for all that was not.
fn assert_honest(found: &Fabric, truth: &Fabric, seed: u64) {
    let has_gap = |what| found.gaps().iter().any(|gap| gap.what == what);
    let place = |port: Port| (port.node().guid(), port.number());
    assert_eq!(found.duplicate_guids(), [[]; 0].map(Vec::<Node>::from), "seed {seed}");

    for node in found.nodes() {
        let real = truth.nodes_by_guid(node.guid()).next();
        let real = real.unwrap_or_else(|| panic!("seed {seed}: {node:?} is invented"));
        let is_named = node.description() == real.description();
        assert!(is_named || has_gap(Unread::Description(node.id())), "seed {seed}: {node:?}");

        for (port, real) in node.ports().zip(real.ports()) {
            let is_unread = [port, port.end_port()].iter().any(|it| has_gap(Unread::Port(it.id())));
            if let Some(peer) = port.peer() {
                assert_eq!(Some(place(peer)), real.peer().map(place), "seed {seed}: {port}");
                assert!(port.lid() == real.lid() || is_unread, "seed {seed}: {port}");
            } else if real.peer().is_some()
                && (node.is_switch() || Some(port) == found.local_port())
            {
                // A link that flaps may truly have been down.
                let was_down = port.info().is_some() && !port.has_link();
                let is_excused = was_down || is_unread || has_gap(Unread::Neighbor(port.id()));
                assert!(is_excused, "seed {seed}: nothing accounts for {port}");
            }
        }
    }
}

#[test]
fn under_any_faults_discovery_ends_invents_nothing_and_accounts_for_everything() {
    let runs = std::env::var("IBFABRIC_FAULT_RUNS").map_or(600, |runs| runs.parse().unwrap());
    let mut partial = 0;
    for seed in 0..runs {
        let (truth, mut random) = (random_fabric(seed), Rng::with_seed(!seed));
        let mut simulator = Simulator::new(truth.clone()).unwrap();
        let is_recoverable = random.bool();
        if !is_recoverable {
            damage(simulator.seed(seed), &truth, &mut random);
        }
        let transport = Faulty::new(simulator, noise(&mut random), seed);
        let client = Client::new(transport, Options::default().smp_window(random.usize(1..32)));
        let options = DiscoverOptions::default().both_ends(random.bool());
        let found = match Scanner::from(client.unwrap()).discover_with(&options) {
            Err(Error::NoLink(_)) if !is_recoverable => continue,
            found => found.unwrap_or_else(|error| panic!("seed {seed}: {error}")),
        };

        assert_honest(&found, &truth, seed);
        if is_recoverable {
            assert_eq!((gaps(&found), facts(&found)), (vec![], facts(&truth)), "seed {seed}");
        }
        partial += u64::from(!found.is_complete());
    }
    assert!(partial > runs / 10, "the damage is too mild to test gaps");
}

#[test]
fn a_check_under_the_same_faults_invents_none_and_survives_a_snapshot() {
    use crate::Code::*;
    for seed in 0..100 {
        let (truth, mut random) = (random_fabric(seed), Rng::with_seed(seed));
        let mut simulator = Simulator::new(truth.clone()).unwrap();
        damage(simulator.seed(seed), &truth, &mut random);
        let transport = Faulty::new(simulator, noise(&mut random), seed);
        let mut scanner = Scanner::from(Client::new(transport, Options::default()).unwrap());
        let report = match scanner.check() {
            Err(Error::NoLink(_)) => continue,
            report => report.unwrap(),
        };
        // The random rates may be degraded, or too slow for IPoIB. Random cables fit no shape.
        let mut possible = vec![Unresponsive, LossyPath, LinkDegraded, Ipoib];
        possible.extend([StrayCable, UnevenUplinks, MissingAdapter]);
        let mut faults =
            report.findings().iter().filter(|it| it.severity() > crate::Severity::Info);
        assert!(faults.all(|fault| possible.contains(&fault.code())), "seed {seed}:\n{report}");

        let saved = Fabric::from_bytes(report.fabric().to_json().unwrap().as_bytes()).unwrap();
        assert_eq!(saved.check(&Default::default()).to_string(), report.to_string(), "seed {seed}");

        let last = truth.nodes().last().unwrap().guid().to_string();
        let diagnosis = scanner.why(&last);
        assert!(matches!(diagnosis, Ok(_) | Err(Error::NoLink(_))), "seed {seed}: {diagnosis:?}");
    }
}
