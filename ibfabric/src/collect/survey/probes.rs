//! Finding where requests get lost.
//!
//! A request that is lost says only that something on its route is at fault. So the cables in doubt
//! are tested from the local port outwards, each over a route that has already proved sound.

use ibmad::engine::{Outcome, Queue, Traffic, Workload};
use ibmad::wire::NodeInfo;
use ibmad::{Client, Request};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::{Reach, lane};
use crate::collect::scanner::Reporter;
use crate::{Fabric, Link, Node, NodeId, Port, PortId, Result, Retries};

/// A cable in doubt is sound once it has carried this many requests in a row.
const CLEAN_RUN: u32 = 64;
/// A test ends after this many losses, as each costs a timeout.
const ENOUGH_LOSSES: u32 = 3;
/// A switch that loses requests over this many of its cables is not tested over more.
const ENOUGH_CABLES: usize = 3;

/// Sends `count` probes over each cable, and adds the losses to the fabric's retries.
pub(super) fn probe_all(
    client: &mut Client,
    progress: &mut Reporter,
    fabric: &mut Fabric,
    count: u32,
) -> Result<()> {
    let reach = Reach::new(fabric);
    let nearer = |link: Link| {
        let tests = link.ends().into_iter().filter_map(|exit| untried(&reach, exit));
        tests.min_by_key(|test| test.route.ports().len())
    };
    let tests = run(client, progress, fabric, fabric.links().filter_map(nearer).collect(), count)?;
    for test in tests.into_iter().filter(|test| test.lost > 0) {
        match fabric.retries.binary_search_by_key(&test.port, |known| known.port) {
            Ok(place) => {
                fabric.retries[place].answered += test.answered;
                fabric.retries[place].lost += test.lost;
            }
            Err(place) => fabric.retries.insert(place, test),
        }
    }
    Ok(())
}

/// Tests what lies on the routes that lost requests, with at least `count` probes each.
pub(super) fn locate(
    client: &mut Client,
    progress: &mut Reporter,
    fabric: &Fabric,
    count: u32,
) -> Result<Vec<Retries>> {
    let mut doubts = Doubts::new(fabric);
    let mut probes = Vec::new();
    while let tests @ [_, ..] = &doubts.next_tests(fabric)[..] {
        for test in run(client, progress, fabric, tests.to_vec(), count.max(CLEAN_RUN))? {
            doubts.settle(fabric.port(test.port), test.is_lossy());
            probes.push(test);
        }
    }
    probes.sort_by_key(|probe| probe.port);
    Ok(probes)
}

fn untried(reach: &Reach, exit: Port<'_>) -> Option<Retries> {
    Some(Retries { port: exit.id(), route: reach.beyond(exit)?.path, answered: 0, lost: 0 })
}

fn cable(port: Port<'_>) -> PortId {
    port.first_end().id()
}

#[derive(Default)]
struct Doubts {
    cables: FxHashSet<PortId>,
    /// With the number of lossy cables that were found to lead to each.
    switches: FxHashMap<NodeId, usize>,
    /// Whether each cable that was tested is lossy.
    verdicts: FxHashMap<PortId, bool>,
}

impl Doubts {
    fn new(fabric: &Fabric) -> Self {
        let mut doubts = Self::default();
        for exit in fabric.retries().iter().flat_map(|retries| fabric.exits(&retries.route)) {
            doubts.cables.insert(cable(exit));
            let far = exit.peer().map(Port::node).filter(|far| far.is_switch());
            doubts.switches.extend(far.map(|far| (far.id(), 0)));
        }
        doubts
    }

    fn trusts(&self, exit: Port<'_>, far: Node<'_>) -> bool {
        match self.verdicts.get(&cable(exit)) {
            Some(is_lossy) => !is_lossy,
            None => !self.cables.contains(&cable(exit)) && !self.switches.contains_key(&far.id()),
        }
    }

    /// The cables in doubt that sound routes now lead to: at most one into each device.
    fn next_tests(&self, fabric: &Fabric) -> Vec<Retries> {
        if self.cables.is_empty() {
            return Vec::new();
        }
        let reach = Reach::over(fabric, |exit, far| self.trusts(exit, far));
        let (mut cables, mut devices) = (FxHashSet::default(), FxHashSet::default());
        let test = |exit: Port| {
            let far = exit.peer()?.node();
            let is_cut_off = far.port(0).is_some_and(|port| reach.to(port).is_none());
            let is_wanted = match self.switches.get(&far.id()) {
                Some(&lossy) if is_cut_off => lossy < ENOUGH_CABLES,
                _ => self.cables.contains(&cable(exit)),
            };
            let is_new = is_wanted && !self.verdicts.contains_key(&cable(exit));
            let test = is_new.then(|| untried(&reach, exit))??;
            (!cables.contains(&cable(exit)) && devices.insert(far.id())).then(|| {
                cables.insert(cable(exit));
                test
            })
        };
        fabric.ports().filter_map(test).collect()
    }

    fn settle(&mut self, exit: Port<'_>, is_lossy: bool) {
        self.verdicts.insert(cable(exit), is_lossy);
        if let Some(lossy) = exit.peer().and_then(|far| self.switches.get_mut(&far.node().id())) {
            *lossy += usize::from(is_lossy);
        }
    }
}

/// Probes each cable until it has carried `clean_run` requests in a row, or lost enough.
fn run(
    client: &mut Client,
    progress: &mut Reporter,
    fabric: &Fabric,
    tests: Vec<Retries>,
    clean_run: u32,
) -> Result<Vec<Retries>> {
    let mut prober = Prober { fabric, progress, tests, clean_run, done: 0 };
    let mut queue = Queue::default();
    (0..prober.tests.len()).for_each(|index| prober.enqueue((index, 0), &mut queue));
    client.run(&mut prober, queue)?;
    Ok(prober.tests)
}

struct Prober<'a> {
    fabric: &'a Fabric,
    progress: &'a mut Reporter,
    tests: Vec<Retries>,
    clean_run: u32,
    done: usize,
}

impl Prober<'_> {
    fn enqueue(&self, task: (usize, u32), queue: &mut Queue<(usize, u32)>) {
        let exit = self.fabric.port(self.tests[task.0].port);
        queue.push_front(lane(exit.peer().unwrap_or(exit).node()), task);
    }
}

impl Workload for Prober<'_> {
    /// A test, and its answers since the last loss.
    type Task = (usize, u32);

    fn traffic(&self) -> Traffic {
        Traffic::Smp
    }

    fn request(&mut self, &(index, _): &Self::Task) -> Option<Request> {
        Some(Request::get::<NodeInfo>(self.tests[index].route, 0).attempts(1))
    }

    fn complete(&mut self, task: Self::Task, outcome: Outcome<'_>, queue: &mut Queue<Self::Task>) {
        let (test, is_lost) = (&mut self.tests[task.0], outcome.lost > 0);
        *if is_lost { &mut test.lost } else { &mut test.answered } += 1;
        let in_a_row = if is_lost { 0 } else { task.1 + 1 };
        if in_a_row < self.clean_run && test.lost < ENOUGH_LOSSES {
            self.enqueue((task.0, in_a_row), queue);
        } else {
            self.done += 1;
            self.progress.report("cables probed", self.done, Some(self.tests.len()));
        }
    }
}
