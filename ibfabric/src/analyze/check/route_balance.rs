//! `route-imbalance`: links that carry far more or fewer destinations than their peers, and routes
//! that are longer than the shortest path.

use std::collections::BTreeMap;

use super::draft::Reach;
use super::keys::place;
use super::{Checker, Code, Draft, Severity};
use crate::analyze::Shape;
use crate::analyze::routes::{Census, Detours};
use crate::analyze::wording::{end, list};
use crate::model::{Node, Port, count};

/// A port is uneven if it carries this many times its share, or its share is this many times that.
const FACTOR: f32 = 2.0;
/// It must also be this many destinations off, as a few cannot be spread evenly.
const FEWEST_OFF: f32 = 3.0;

const ROUTE_AFRESH: &str = "Unless adaptive routing spreads the traffic, have the subnet manager \
    route from scratch, as by a restart. On a fat tree, ftree balances better than minhop or updn.";
const BY_DESIGN: &str = "Engines that avoid credit loops, such as updn, do this on purpose where \
    the cables leave no other choice. Otherwise have the subnet manager route from scratch.";

/// A port, and the destinations that it does and should carry.
struct Burden<'a> {
    port: Port<'a>,
    destinations: u32,
    share: f32,
}

pub(super) fn report(checker: &mut Checker<'_>, census: &Census) {
    // A switch carries what others send it, so with one table unread any other may look uneven.
    if census.counts.unknown == 0 {
        report_uneven(checker, census);
    }
    if let Some(detours) = &census.detours {
        checker.add(of_detours(checker, census, detours));
    }
}

/// A crowded link slows its routes. One that is little used only adds a little to each of the others.
fn report_uneven(checker: &mut Checker<'_>, census: &Census) {
    let crowded = checker.list_of_lines(|number| {
        let summary = format!("{number} switches send far too many destinations over some links");
        Draft::new(Code::RouteImbalance, summary).action(ROUTE_AFRESH)
    });
    let idle = checker.list_of_lines(|number| {
        let summary = format!("{number} switches make little use of some links");
        Draft::new(Code::RouteImbalance, summary).severity(Severity::Info).action(ROUTE_AFRESH)
    });

    let mut uneven = Vec::new();
    for switch in checker.fabric.switches() {
        uneven.extend(of_switch(checker.shape, census, switch));
    }
    // The first few of a list are all that is shown.
    uneven.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, draft) in uneven {
        let list = if draft.severity == Severity::Info { idle } else { crowded };
        checker.add(draft.in_list(list));
    }
}

/// The finding on a switch, with how many destinations its worst port is off.
fn of_switch(shape: &Shape<'_>, census: &Census, switch: Node<'_>) -> Option<(f32, Draft)> {
    let mut uneven = Vec::new();
    for peers in peer_ports(shape, switch) {
        uneven.extend(burdens(census, &peers).into_iter().filter(Burden::is_uneven));
    }
    uneven.sort_by(|a, b| b.off().total_cmp(&a.off()));
    let (crowded, idle): (Vec<_>, Vec<_>) = uneven.iter().partition(|it| it.is_crowded());
    let worst = crowded.first().or(idle.first())?;

    let links = if shape.is_tree() { "uplinks" } else { "parallel cables" };
    let summary = format!("the {links} of {} carry uneven loads", switch.unique_name());
    let mut draft = Draft::new(Code::RouteImbalance, summary).action(ROUTE_AFRESH);
    if crowded.is_empty() {
        draft.severity = Severity::Info;
    }
    let port0 = switch.port(0)?;
    draft.add_port(port0);
    add_burdens(&mut draft, &crowded, "many");
    add_burdens(&mut draft, &idle, "few");
    let reach = if shape.is_tree() { Reach::Uplinks } else { Reach::PortsBlameless };
    Some((worst.off(), draft.subject(place(port0)).figure("ports", crowded.len()).reach(reach)))
}

/// Describes the first of some ports that are off in the same way, and counts the rest.
fn add_burdens(draft: &mut Draft, burdens: &[&Burden<'_>], too: &str) {
    let [Burden { port, destinations, share }, rest @ ..] = burdens else { return };
    let destinations = count(*destinations as usize, "destination");
    let number = port.number_and_label();
    let mut line = format!("port {number} has {destinations}, for a share of {share:.0}");
    if !rest.is_empty() {
        line += &format!(", and {} far too {too}", count(rest.len(), "other port"));
    }
    draft.add_evidence_on(*port, line);
    draft.add_ports(burdens.iter().flat_map(|burden| burden.port.with_peer()));
}

/// The sets of ports that should share a switch's traffic: in a tree its uplinks, and elsewhere its
/// cables to one neighbour. An engine for a mesh may well favour one direction.
fn peer_ports<'a>(shape: &Shape<'_>, switch: Node<'a>) -> Vec<Vec<Port<'a>>> {
    if shape.is_tree() {
        return vec![shape.active_uplinks(switch).collect()];
    }
    let mut by_neighbor: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for port in switch.ports() {
        if let Ok(peer) = port.cross()
            && peer.node().is_switch()
        {
            by_neighbor.entry(peer.node().id()).or_default().push(port);
        }
    }
    by_neighbor.into_values().collect()
}

/// Peers need not lead to the same places, so each one's share goes by the shortest paths on it.
fn burdens<'a>(census: &Census, peers: &[Port<'a>]) -> Vec<Burden<'a>> {
    let mut burdens = Vec::new();
    for &port in peers {
        let index = port.id().index();
        let (destinations, share) = (census.loads[index].destinations, census.even_shares[index]);
        burdens.push(Burden { port, destinations, share });
    }
    let total: u32 = burdens.iter().map(|burden| burden.destinations).sum();
    let shares: f32 = burdens.iter().map(|burden| burden.share).sum();
    for burden in &mut burdens {
        // With no shortest path among them, all carry detours, and are alike.
        let part = if shares > 0.0 { burden.share / shares } else { 1.0 / peers.len() as f32 };
        burden.share = part * total as f32;
    }
    burdens
}

impl Burden<'_> {
    fn off(&self) -> f32 {
        (self.destinations as f32 - self.share).abs()
    }

    fn is_crowded(&self) -> bool {
        self.destinations as f32 > self.share
    }

    fn is_uneven(&self) -> bool {
        let (load, share) = (self.destinations as f32, self.share);
        // Shares are sums of fractions, so one that is exactly on a limit may be a hair under it.
        self.off() + 0.01 >= FEWEST_OFF && load.max(share) + 0.01 >= FACTOR * load.min(share)
    }
}

fn of_detours(checker: &Checker<'_>, census: &Census, detours: &Detours) -> Draft {
    let (fabric, worst) = (checker.fabric, detours.worst);
    let (routes, all) = (detours.routes, census.counts.total());
    let verb = if routes == 1 { "is" } else { "are" };
    let summary = format!("{routes} of {all} routes {verb} longer than the shortest path");
    let mut draft = Draft::new(Code::RouteImbalance, summary).severity(Severity::Info);
    draft.add_evidence(format!(
        "from the hosts on {} to {} (LID {}) is {} hops, where {} would do",
        fabric.node(worst.from).unique_name(),
        end(fabric.port(worst.to)),
        worst.lid,
        worst.cables,
        worst.fewest_cables
    ));
    let starts: Vec<_> = fabric.switches().filter(|it| detours.starts[it.id().index()]).collect();
    draft.add_evidence(format!("they start at {}", list(starts.iter().map(|it| it.unique_name()))));
    draft.add_ports(starts.iter().filter_map(|switch| switch.port(0)));
    draft.subject("detours").action(BY_DESIGN)
}
