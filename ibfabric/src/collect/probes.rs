//! Finding where requests get lost.
//!
//! A request that is lost says only that something on its route is at fault. So the cables in doubt
//! are tested from the local port outwards, each over a route that has already proved healthy.

use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::NodeInfo;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ask::{DirectedRoute, Inquiry, Planner, Question, Routing, Target, ask, lane};
use super::{Reporter, Sender};
use crate::Result;
use crate::model::{Fabric, Node, NodeId, Port, PortId, Probes, Retries};

/// A cable in doubt is healthy once it has carried this many requests in a row.
const CLEAN_RUN: u32 = 64;
/// A test ends after this many losses, as each costs a wait.
const ENOUGH_LOSSES: u8 = 3;
/// A switch that loses requests over this many of its cables is not tested over more.
const ENOUGH_CABLES: usize = 3;

/// Sends `count` probes over each cable, and adds the losses to the fabric's retries.
pub(crate) fn probe_all(sender: &mut Sender, fabric: &mut Fabric, count: u32) -> Result<()> {
    let planner = Planner::for_fabric(fabric);
    let mut tests = Vec::new();
    for link in fabric.links() {
        // From the end that is nearer to the local port.
        let from_each_end = link.ends().into_iter().filter_map(|exit| new_test(&planner, exit));
        tests.extend(from_each_end.min_by_key(|test| test.route.ports().len()));
    }

    for test in run_tests(sender, fabric, tests, count)? {
        if test.lost == 0 {
            continue;
        }
        match fabric.retries.binary_search_by_key(&test.port, |known| known.port) {
            Ok(index) => {
                fabric.retries[index].answered += test.answered;
                fabric.retries[index].lost += test.lost;
            }
            Err(index) => fabric.retries.insert(index, test),
        }
    }
    Ok(())
}

/// Tests what lies on the routes that lost requests, with at least `count` probes each.
pub(crate) fn locate(sender: &mut Sender, fabric: &Fabric, count: u32) -> Result<Probes> {
    let mut doubts = Doubts::new(fabric);
    let mut probes = Probes::new();
    loop {
        let tests = doubts.next_tests(fabric);
        if tests.is_empty() {
            break;
        }
        for test in run_tests(sender, fabric, tests, count.max(CLEAN_RUN))? {
            doubts.settle(fabric.port(test.port), test.is_lossy());
            probes.push(test);
        }
    }
    probes.sort_by_key(|probe| probe.port);
    Ok(probes)
}

/// A test of the cable at `exit`, if a route leads there.
fn new_test(planner: &Planner, exit: Port<'_>) -> Option<Retries> {
    let route = planner.route(Target::Beyond(exit))?;
    Some(Retries { port: exit.id(), route: route.path, answered: 0, lost: 0 })
}

/// The same for both ends of a cable.
fn cable(port: Port<'_>) -> PortId {
    port.first_end().id()
}

/// What lies on the routes that lost requests.
#[derive(Default)]
struct Doubts {
    cables: FxHashSet<PortId>,
    /// With the number of lossy cables that were found to lead to each.
    switches: FxHashMap<NodeId, usize>,
    /// Whether each cable that was tested is lossy.
    tested: FxHashMap<PortId, bool>,
}

impl Doubts {
    fn new(fabric: &Fabric) -> Self {
        let mut doubts = Self::default();
        for retries in fabric.retries() {
            for exit in fabric.exits(&retries.route) {
                doubts.cables.insert(cable(exit));
                if let Some(far) = exit.peer()
                    && far.node().is_switch()
                {
                    doubts.switches.insert(far.node().id(), 0);
                }
            }
        }
        doubts
    }

    /// The cables in doubt that healthy routes now lead to.
    fn next_tests(&self, fabric: &Fabric) -> Vec<Retries> {
        let mut tests = Vec::new();
        if self.cables.is_empty() {
            return tests;
        }
        let planner = self.healthy_routes(fabric);
        let mut cables = FxHashSet::default();
        let mut devices = FxHashSet::default();
        for exit in fabric.ports() {
            let Some(peer) = exit.peer() else { continue };
            let far = peer.node();
            // One cable into each device at a time: if it is healthy, the others may need no test.
            if cables.contains(&cable(exit)) || devices.contains(&far.id()) {
                continue;
            }
            if self.needs_test(&planner, exit, far)
                && let Some(test) = new_test(&planner, exit)
            {
                cables.insert(cable(exit));
                devices.insert(far.id());
                tests.push(test);
            }
        }
        tests
    }

    fn healthy_routes(&self, fabric: &Fabric) -> Planner {
        let mut planner = Planner::for_fabric(fabric);
        for exit in fabric.ports() {
            let Some(far) = exit.peer() else { continue };
            let is_healthy = match self.tested.get(&cable(exit)) {
                Some(is_lossy) => !is_lossy,
                None => {
                    !self.cables.contains(&cable(exit))
                        && !self.switches.contains_key(&far.node().id())
                }
            };
            if !is_healthy {
                planner.close(exit.id());
            }
        }
        planner.replan(fabric);
        planner
    }

    fn needs_test(&self, planner: &Planner, exit: Port<'_>, far: Node<'_>) -> bool {
        if self.tested.contains_key(&cable(exit)) {
            return false;
        }
        // Any cable into a switch in doubt may clear it, until so many have lost requests that the
        // fault must be the switch's.
        if let Some(&lossy_cables) = self.switches.get(&far.id())
            && planner.route(Target::Node(far)).is_none()
        {
            return lossy_cables < ENOUGH_CABLES;
        }
        self.cables.contains(&cable(exit))
    }

    fn settle(&mut self, exit: Port<'_>, is_lossy: bool) {
        self.tested.insert(cable(exit), is_lossy);
        if is_lossy
            && let Some(far) = exit.peer()
            && let Some(lossy_cables) = self.switches.get_mut(&far.node().id())
        {
            *lossy_cables += 1;
        }
    }
}

/// Probes each cable until it has carried `clean_run` requests in a row, or lost enough.
fn run_tests(
    sender: &mut Sender,
    fabric: &Fabric,
    tests: Vec<Retries>,
    clean_run: u32,
) -> Result<Vec<Retries>> {
    let Sender { client, progress } = sender;
    let mut prober = Prober { fabric, progress, tests, clean_run, done: 0 };
    let mut queue = Queue::default();
    for test in 0..prober.tests.len() {
        prober.ask_next(Probe { test, in_a_row: 0 }, &mut queue);
    }
    ask(client, Routing::Directed, &mut prober, queue)?;
    Ok(prober.tests)
}

struct Prober<'a> {
    fabric: &'a Fabric,
    progress: &'a mut Reporter,
    tests: Vec<Retries>,
    clean_run: u32,
    done: usize,
}

#[derive(Clone, Copy)]
struct Probe {
    /// An index into the tests.
    test: usize,
    /// The answers since the last loss.
    in_a_row: u32,
}

impl Inquiry for Prober<'_> {
    type Task = Probe;

    fn lane(&self, probe: Probe) -> Lane {
        let exit = self.fabric.port(self.tests[probe.test].port);
        lane(exit.peer().unwrap_or(exit).node())
    }

    fn question(&mut self, probe: Probe) -> Option<Question> {
        let test = &self.tests[probe.test];
        let route = DirectedRoute { path: test.route, is_lossy: test.lost > 0 };
        // Each attempt is a probe. After the first loss, the others need not be waited for in full.
        Some(Question::get::<NodeInfo>(&route, 0).exact_attempts(ENOUGH_LOSSES))
    }

    fn answer(&mut self, mut probe: Probe, outcome: Outcome<'_>, queue: &mut Queue<Probe>) {
        let test = &mut self.tests[probe.test];
        if outcome.lost > 0 {
            test.lost += u32::from(outcome.lost);
            probe.in_a_row = 0;
        }
        if outcome.lost < ENOUGH_LOSSES {
            test.answered += 1;
            probe.in_a_row += 1;
        }
        if probe.in_a_row < self.clean_run && test.lost < ENOUGH_LOSSES.into() {
            self.ask_next(probe, queue);
        } else {
            self.done += 1;
            self.progress.report("cables probed", self.done, Some(self.tests.len()));
        }
    }
}
