//! Keeping a discovery up to date, for few SMPs.
//!
//! Each round sweeps the counters, and inspects the ports where those show signs of change. It also
//! inspects a share of the others in turn, as a change may leave no sign: LinkDowned sticks at 255.
//! Only what an inspection finds changed is explored again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::Result;
use crate::analyze::watch::Tracker;
use crate::collect::inspect::{Differences, inspect, is_local_port_unchanged};
use crate::collect::{CounterOptions, DiscoverOptions, Planner, explore_again, managers};
use crate::jobs::Scanner;
use crate::model::{Cause, Fabric, Manager, Managers, Node, Port, PortId, Sweep};

/// A round inspects this many of all ports, and as many of those that are unsettled.
const SHARE: usize = 256;
/// What is known to be silent costs a timeout, and so is asked only this often.
const TRY_SILENT_EVERY: Duration = Duration::from_secs(10);
/// For what no inspection shows, such as a second node with a known GUID.
const DISCOVER_EVERY: Duration = Duration::from_secs(15 * 60);
/// A fabric that keeps changing must not keep a round from ending.
const SECOND_LOOKS: usize = 2;

#[derive(Default)]
pub(super) struct Patrol {
    /// `None` if nothing is known.
    fabric: Option<Arc<Fabric>>,
    /// What was silent for the first time, and is asked again at once in case that was loss.
    doubts: BTreeSet<PortId>,
    tried_silent_at: Option<SystemTime>,
    rounds: usize,
    pub(super) discoveries: u64,
}

fn local_port(fabric: &Fabric) -> Port<'_> {
    fabric.local_port().expect("a discovered fabric has a local port")
}

fn has_passed(time: Duration, since: Option<SystemTime>, now: SystemTime) -> bool {
    since.is_none_or(|since| now >= since + time)
}

impl Patrol {
    /// The next round starts with a discovery.
    pub(super) fn forget(&mut self) {
        self.fabric = None;
    }

    /// The fabric, which is the same `Arc` if it has not changed, and a sweep of it.
    pub(super) fn go_round(
        &mut self,
        scanner: &mut Scanner,
        tracker: &Tracker,
    ) -> Result<(Arc<Fabric>, Sweep)> {
        let options = CounterOptions::default().and_down_ports().in_haste();
        let now = scanner.client().time();
        // A round that fails leaves nothing known. A sweep from a port that is down would time out.
        let old = match self.fabric.take() {
            Some(old)
                if !has_passed(DISCOVER_EVERY, old.origin().time, now)
                    && is_local_port_unchanged(scanner.client(), local_port(&old))? =>
            {
                old
            }
            old => {
                let fabric = self.discover(scanner)?;
                self.settle(scanner, fabric, old.as_deref(), false)?
            }
        };
        let mut sweep = scanner.counters_with(&old, &options)?;

        let mut differences = self.inspect(scanner, &old, &sweep, tracker)?;
        differences.ports.append(&mut self.doubts);
        if differences.is_empty() {
            self.fabric = Some(old.clone());
            return Ok((old, sweep));
        }

        let fabric = self.explore(scanner, &old, &differences)?;
        let fabric = self.settle(scanner, fabric, Some(&old), differences.managers)?;
        if has_other_lids(&old, &fabric) {
            sweep = scanner.counters_with(&fabric, &options)?;
        }
        self.fabric = Some(fabric.clone());
        Ok((fabric, sweep))
    }

    fn discover(&mut self, scanner: &mut Scanner) -> Result<Fabric> {
        let fabric = scanner.discover_with(&DiscoverOptions::default().both_ends(true))?;
        self.discoveries += 1;
        Ok(fabric)
    }

    fn explore(
        &mut self,
        scanner: &mut Scanner,
        old: &Fabric,
        differences: &Differences,
    ) -> Result<Fabric> {
        let (local, changed) = (local_port(old), &differences.ports);
        if !differences.routes
            && let Some(new) = explore_again(&mut scanner.sender, local, changed)?
            // A subnet manager that has given one port another LID may have done so anywhere.
            && !has_other_lids(old, &new)
        {
            return Ok(scanner.named(new));
        }
        self.discover(scanner)
    }

    /// Makes sure of what has changed since `old`, adds the subnet managers, and notes what is still
    /// in doubt.
    fn settle(
        &mut self,
        scanner: &mut Scanner,
        mut fabric: Fabric,
        old: Option<&Fabric>,
        have_managers_changed: bool,
    ) -> Result<Arc<Fabric>> {
        // A switch that died as it was explored seems to have lost only some of its cables.
        for _ in 0..SECOND_LOOKS {
            let switches = old.map(|old| switches_with_losses(old, &fabric)).unwrap_or_default();
            let differences = inspect(scanner.client(), local_port(&fabric), switches, false)?;
            if differences.is_empty() {
                break;
            }
            fabric = self.explore(scanner, &fabric, &differences)?;
        }
        let silent = match old {
            Some(old) if !have_managers_changed => silent_managers(old, &fabric),
            _ => Managers::new(),
        };
        let planner = Planner::for_fabric(&fabric);
        let managers = managers::read_but(scanner.client(), &fabric, &planner, &silent)?;
        fabric.sections.managers = Some(managers);
        self.doubts = doubts(&fabric, old);
        Ok(fabric.into())
    }

    fn inspect(
        &mut self,
        scanner: &mut Scanner,
        fabric: &Fabric,
        sweep: &Sweep,
        tracker: &Tracker,
    ) -> Result<Differences> {
        self.rounds += 1;
        let mut ports = tracker.signs(fabric, sweep);
        ports.extend(self.share_of(Vec::from_iter(tracker.unsettled(fabric, sweep))));
        let of_switches = fabric.switches().flat_map(Node::all_ports);
        // Two hosts may be cabled to each other.
        let all = of_switches.chain([local_port(fabric)]).map(Port::id).collect();
        ports.extend(self.share_of(all));

        let now = scanner.client().time();
        let tries_silent = has_passed(TRY_SILENT_EVERY, self.tried_silent_at, now);
        if tries_silent {
            self.tried_silent_at = Some(now);
            ports
                .extend(fabric.gaps().iter().filter_map(|gap| gap.what.port(fabric)).map(Port::id));
        }
        inspect(scanner.client(), local_port(fabric), ports, tries_silent)
    }

    /// Those of some ports whose turn it is.
    fn share_of(&self, ports: Vec<PortId>) -> Vec<PortId> {
        let turn = self.rounds % ports.len().div_ceil(SHARE).max(1);
        ports.into_iter().skip(turn * SHARE).take(SHARE).collect()
    }
}

/// Port 0 of each switch that is still there, and has lost a cable.
fn switches_with_losses(old: &Fabric, new: &Fabric) -> BTreeSet<PortId> {
    let mut switches = BTreeSet::new();
    for switch in new.switches() {
        let Some(then) = old.same_node(switch) else { continue };
        let mut ports = then.ports().zip(switch.ports());
        if ports.any(|(then, now)| then.peer().is_some() && now.peer().is_none()) {
            switches.extend(switch.port(0).map(Port::id));
        }
    }
    switches
}

/// What is silent now and was not before, and the links that changed as they were explored.
fn doubts(fabric: &Fabric, old: Option<&Fabric>) -> BTreeSet<PortId> {
    let mut known = BTreeSet::new();
    if let Some(old) = old {
        let ports = old.gaps().iter().filter_map(|gap| gap.what.port(old));
        known.extend(ports.map(|port| (port.node().guid(), port.number())));
    }
    let mut doubts = BTreeSet::new();
    for gap in fabric.gaps() {
        if let Some(port) = gap.what.port(fabric)
            && (gap.cause == Cause::Changed
                || !known.contains(&(port.node().guid(), port.number())))
        {
            doubts.insert(port.id());
        }
    }
    doubts
}

/// Those of an earlier fabric's subnet managers that gave no state, by their ports in this one.
fn silent_managers(old: &Fabric, fabric: &Fabric) -> Managers {
    let mut silent = Managers::new();
    for Manager { port, info } in old.managers().unwrap_or_default() {
        if info.is_err()
            && let Some(port) = fabric.same_end_port(port)
        {
            silent.insert(port.id(), info);
        }
    }
    silent
}

/// Whether a port has another LID than it had, or a port that was not there has a known one's.
fn has_other_lids(old: &Fabric, new: &Fabric) -> bool {
    for port in new.end_ports() {
        let Some(lid) = port.lid().filter(|lid| lid.is_unicast()) else { continue };
        let is_other = match old.same_end_port(port).and_then(Port::lid) {
            Some(then) if then.is_unicast() => then != lid,
            _ => new.ports_by_lid(lid).len() > old.ports_by_lid(lid).len().max(1),
        };
        if is_other {
            return true;
        }
    }
    false
}
