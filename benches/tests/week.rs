//! A monitor lives through a week on the virtual clock, with a seeded fault every 40 minutes, and with
//! replies that are lost, late or garbled all along.

use std::time::{Duration, SystemTime};

use fastrand::Rng;
use ibfabric::sim::Incident::{self, *};
use ibfabric::sim::{Faults, Faulty, Simulator};
use ibfabric::{
    CheckOptions, Counter, Fabric, Lid, Monitor, Options, Port, PortId, Scanner, Width,
};
use ibmad::wire::PerfCapabilities;
use ibmad::{Client, Transport};
use rigs::Topology;

const SLOT: u64 = 40 * 60;
const SLOTS_A_DAY: usize = 36;
const STORIES: usize = 15;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// An event's kind and phase, and a part of its summary.
type Expected = (&'static str, String);

/// Writes each slot's story into the simulator's script.
struct Author<'a> {
    fabric: &'a Fabric,
    simulator: Simulator,
    random: Rng,
    /// The start of the story that is being written.
    start: Duration,
    /// Each host's port but the local one, and the switch's port that it is on.
    hosts: Vec<(Port<'a>, PortId)>,
    master: Port<'a>,
    free_lid: u16,
    last_errors: PortId,
}

impl Author<'_> {
    fn at(&mut self, seconds: u64, incidents: impl IntoIterator<Item = Incident>) {
        for incident in incidents {
            self.simulator.schedule(self.start + Duration::from_secs(seconds), incident);
        }
    }

    /// The cable is out from one time to another, and is routed two seconds after each.
    fn pull(&mut self, (a, b): (PortId, PortId), from: u64, to: u64) {
        self.at(from, [Unplug(a)]);
        self.at(to, [Plug(a, b)]);
        self.at(from + 2, [Activate]);
        self.at(to + 2, [Activate]);
    }

    fn story(&mut self, kind: usize) -> Vec<Expected> {
        self.random.shuffle(&mut self.hosts);
        let (host, on) = self.hosts[0];
        let (name, cable) = (format!("{} ", host.node()), (on, host.id()));
        let long = self.random.u64(150..600);
        let lasting = |start, end, name: &str| vec![(start, name.into()), (end, name.into())];
        let switch =
            self.fabric.find(["leaf2", "leaf3", "spine2"][self.random.usize(..3)]).unwrap();

        match kind {
            0 => Vec::new(),
            1 => {
                self.pull(cable, 0, long);
                self.at(long - 1, [Reset(host.node().id())]);
                lasting("node-missing start", "node-missing end", &name)
            }
            2 => {
                let uplink = switch
                    .ports()
                    .find(|it| it.peer().is_some_and(|peer| peer.node().is_switch()))
                    .unwrap();
                self.pull((uplink.id(), uplink.peer().unwrap().id()), 0, long);
                lasting("link-down start", "link-down end", &uplink.to_string())
            }
            3 => {
                // Its links come back one by one.
                for port in switch.ports().filter(|port| port.has_link()) {
                    let host = self.hosts.iter().find(|(_, on)| *on == port.id());
                    let peer = host.map_or(port.peer().unwrap().id(), |(host, _)| host.id());
                    let back = long + self.random.u64(..40);
                    self.pull((port.id(), peer), 0, back);
                }
                self.at(1, [Reset(switch.id())]);
                lasting("node-missing start", "node-missing end", &format!("{switch} is "))
            }
            4 => {
                self.at(0, [Unplug(on), Plug(on, host.id()), Activate]);
                vec![("link-flap once", name)]
            }
            5 => {
                for second in (0..long).step_by(20) {
                    self.at(second, [[Unplug(on), Plug(on, host.id()), Activate]; 3].concat());
                }
                lasting("flapping start", "flapping end", &name)
            }
            6 => {
                self.at(0, [Retrain(on, Width::X1)]);
                self.at(long, [Retrain(on, Width::X4)]);
                lasting("rate-changed start", "rate-changed end", &name)
            }
            7 => {
                // Errors that came back to a cable within the hour would not stop within the slot.
                let (host, on) = self.hosts[usize::from(on == self.last_errors)];
                let name = format!("{} ", host.node());
                self.last_errors = on;
                let counter = [Counter::SymbolErrors, Counter::RcvErrors][self.random.usize(..2)];
                self.at(0, [Grow(on, counter, 0.5)]);
                self.at(long, [Grow(on, counter, 0.0)]);
                lasting("errors start", "errors end", &name)
            }
            8 => {
                self.at(0, [Grow(on, Counter::XmitDiscards, 1.0)]);
                self.at(long, [Grow(on, Counter::XmitDiscards, 0.0)]);
                lasting("congestion start", "congestion end", &self.fabric.port(on).to_string())
            }
            9 => {
                let (other, other_on) = self.hosts[1];
                let plugs = [Plug(on, other.id()), Plug(other_on, host.id()), Activate];
                self.at(0, [Unplug(on), Unplug(other_on)].into_iter().chain(plugs));
                (self.hosts[0].1, self.hosts[1].1) = (other_on, on);
                vec![("node-moved once", name)]
            }
            10 => {
                // It always runs on a switch that stays up, or on the local host.
                let leaf = self.fabric.find("leaf1").unwrap().port(0).unwrap();
                let next =
                    if self.master == leaf { self.fabric.local_port().unwrap() } else { leaf };
                self.at(0, [Manager(self.master.id(), false)]);
                self.at(long, [Manager(next.id(), true)]);
                self.master = next;
                let mut events = lasting("no-master start", "no-master end", "");
                events.push(("new-master once", next.node().to_string()));
                events
            }
            11 => {
                self.free_lid += 1;
                self.at(0, [Readdress(host.id(), Lid(self.free_lid))]);
                vec![("addresses-changed once", name)]
            }
            12 => {
                self.at(0, [Reset(host.node().id())]);
                vec![("counters-cleared once", name)]
            }
            13 => {
                self.at(0, [Lose(host.node().id(), 1.0)]);
                self.at(long, [Lose(host.node().id(), 0.0)]);
                lasting("fault start", "fault end", &name)
            }
            _ => {
                let local = self.fabric.local_port().unwrap();
                self.at(0, [Device(false)]);
                self.pull((local.peer().unwrap().id(), local.id()), 0, long);
                self.at(long - 40, [Reset(local.node().id()), Device(true)]);
                lasting("blind start", "blind end", "")
            }
        }
    }
}

struct Week {
    scanner: Scanner,
    monitor: Monitor,
    epoch: SystemTime,
    /// For each slot.
    expected: Vec<Vec<Expected>>,
}

impl Week {
    fn new(seed: u64, interval: Duration) -> Self {
        let topology = Topology::two_level(2, 3, 3).to_string();
        let topology = Fabric::from_bytes(topology.as_bytes()).unwrap();
        let local = topology.find("host1").unwrap().port(1).unwrap().id();
        let attached = Simulator::attached(topology, local);
        let fabric = Scanner::simulate(attached, Options::default()).unwrap().discover().unwrap();

        let master = fabric.local_port().unwrap();
        let mut simulator = Simulator::new(fabric.clone()).unwrap();
        let mut hosts = Vec::new();
        for port in fabric.cas().flat_map(|host| host.ports()) {
            simulator.send_traffic(port.id(), 1e9);
            hosts.extend((port != master).then(|| (port, port.peer().unwrap().id())));
        }
        // With 8 bits, LinkDowned would fill up, and flaps between two sweeps would not show.
        for node in fabric.nodes() {
            simulator.perf_capabilities(node.id(), PerfCapabilities::all());
        }
        // Counters that are there from the start cost the simulator no memory later.
        for port in fabric.ports() {
            for &counter in Counter::ALL.iter().filter(|counter| counter.is_error()) {
                simulator.set_counter(port.id(), counter, 0);
            }
        }
        let (random, start) = (Rng::with_seed(seed), Duration::ZERO);
        let mut author = Author {
            fabric: &fabric,
            simulator,
            random,
            start,
            hosts,
            master,
            free_lid: 100,
            last_errors: master.id(),
        };

        let mut expected = Vec::new();
        while expected.len() < 7 * SLOTS_A_DAY {
            let mut kinds = Vec::from_iter(0..STORIES);
            author.random.shuffle(&mut kinds);
            for kind in kinds {
                // Half of them begin in the midst of a sweep.
                let within = if author.random.bool() { 3_000 } else { interval.as_micros() as u64 };
                let slot = Duration::from_secs(SLOT * expected.len() as u64 + 120);
                author.start = slot + Duration::from_micros(author.random.u64(..within));
                expected.push(author.story(kind));
            }
        }

        let epoch = author.simulator.epoch();
        let share = 0.001;
        let faults = Faults {
            lost: share,
            delayed: share,
            late: share,
            repeated: share,
            short: share,
            misdirected: share,
            busy: share,
            nonsense: 0.0,
        };
        let client = Client::new(Faulty::new(author.simulator, faults, seed), Options::default());
        let monitor = Monitor::new(CheckOptions::default().interval(interval));
        Self { scanner: client.unwrap().into(), monitor, epoch, expected }
    }

    fn live_through(&mut self, slot: usize, seed: u64) {
        let end = self.epoch + Duration::from_secs(SLOT * (slot as u64 + 1));
        let mut events = Vec::new();
        while self.scanner.client().time() < end {
            events.extend_from_slice(self.monitor.update(&mut self.scanner).unwrap().events());
        }
        let expected = &self.expected[slot];
        let is_as_planted = events.len() == expected.len()
            && events.iter().zip(expected).all(|(event, (kind, part))| {
                format!("{} {}", event.kind, event.phase) == *kind && event.summary.contains(part)
            });
        let told = Vec::from_iter(events.iter().map(ToString::to_string));
        assert!(
            is_as_planted,
            "seed {seed}, slot {slot}: expected {expected:?}, and got {told:#?}"
        );
    }
}

#[test]
fn each_fault_is_told_once_none_is_invented_and_memory_is_flat() {
    let interval = Duration::from_secs(setting("IBFABRIC_WEEK_INTERVAL", 30));
    for seed in 0..setting("IBFABRIC_WEEKS", 1) {
        let mut week = Week::new(seed, interval);
        let mut growth = Vec::with_capacity(7);
        for day in 0..7 {
            let slots = day * SLOTS_A_DAY..(day + 1) * SLOTS_A_DAY;
            let heap =
                allocation_counter::measure(|| slots.for_each(|it| week.live_through(it, seed)));
            growth.push(heap.bytes_current);
        }
        println!("seed {seed}: the heap grew by {growth:?} bytes on its days");
        // That is less than two bytes for each sweep. The first day has built all that is kept.
        assert!(growth[0] > 50_000 && growth[1..].iter().sum::<i64>() < 32_000, "{growth:?}");
    }
}
