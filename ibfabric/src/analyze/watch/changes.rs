//! Nodes and cables that came, went or moved, and rates that changed.
//!
//! Each state is compared with the fabric as it is expected to be. That takes on whatever is new or
//! has moved, and keeps whatever is lost. So a host that comes back on another port has moved, and
//! one that comes back narrower has another rate.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use ibmad::wire::{Guid, Rate};

use super::flaps::Flaps;
use super::notice::{Agenda, Notice, Spot};
use super::{EventKind, Scene, since};
use crate::analyze::check::{Rating, place};
use crate::analyze::wording::{cable, host, list};
use crate::analyze::{Change, Code, Diff, Severity};
use crate::model::{Fabric, Known, Link, Node, Port};

/// When a switch or a host is back, the rest of what went with it has this long to follow.
const TIME_TO_FOLLOW: Duration = Duration::from_secs(120);

/// What is expected of a fabric from now on. `diff` is against what was expected before.
pub(super) fn expected(fabric: &Fabric, before: &Fabric, diff: &Diff<'_>) -> Fabric {
    let mut replaced = BTreeSet::new();
    for change in diff.changes() {
        if let Change::Replaced { old, .. } = change {
            replaced.extend(old.iter().map(|node| node.id()));
        }
    }
    let mut expected = fabric.with_all_of(before, &replaced);

    for change in diff.changes() {
        if let Change::RateChanged { old, new } = *change
            && is_degraded(old, new)
            && let Some(Rate { width, speed }) = old.rate()
        {
            let ends = new.ends().map(|end| expected.same_port(end).map(Port::id));
            for end in ends.into_iter().flatten() {
                let port = expected.port_mut(end);
                (port.width, port.speed) = (Some(width), Some(speed));
            }
        }
    }
    expected
}

/// Whether a link is slower than it was between the same two ports.
fn is_degraded(old: Link<'_>, new: Link<'_>) -> bool {
    let fabric = new.ends()[0].fabric();
    let is_same_cable =
        old.ends().iter().all(|&end| fabric.same_port(end).and_then(Port::link) == Some(new));
    is_same_cable && gbps(new) < gbps(old)
}

fn gbps(link: Link<'_>) -> Option<f64> {
    link.rate()?.data_gbps()
}

#[derive(Default)]
pub(super) struct Changes {
    absences: Vec<Absence>,
    /// The cables that have lost their links, with their keys.
    lost: BTreeMap<Spot, String>,
    degraded: BTreeMap<Spot, Degraded>,
    /// The ports of missing nodes that have no cable to come back to.
    displaced: BTreeMap<Spot, Former>,
    /// Whether something is lost that is not to be told yet.
    is_waiting: bool,
}

/// Nodes that went for one cause.
struct Absence {
    key: String,
    /// The likeliest cause, and its name.
    head: Guid,
    name: String,
    /// Those that are still away.
    nodes: BTreeSet<Guid>,
    /// The head's cables that have not been up since.
    cables: BTreeSet<Spot>,
    /// When the head came back.
    ended_at: Option<SystemTime>,
}

/// Where a port was cabled, in words and as in a key.
struct Former {
    peer: String,
    place: String,
}

struct Degraded {
    key: String,
    rate: Option<Rate>,
}

impl Changes {
    /// Whether the passing of time alone may give an event.
    pub(super) fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub(super) fn judge<'a>(
        &mut self,
        diff: &Diff<'a>,
        flaps: &Flaps,
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        self.end_absences(diff, scene, agenda);
        self.end_faults_of_cables(scene, agenda);
        self.is_waiting = false;
        for change in diff.changes() {
            let kind = match change {
                Change::Missing { nodes, ports } => {
                    self.note_displaced(nodes, scene);
                    self.add_absence(nodes, ports, flaps, scene, agenda);
                    continue;
                }
                &Change::CableLost { link } => {
                    self.add_lost_cable(link, flaps, scene, agenda);
                    continue;
                }
                &Change::RateChanged { old, new } if is_degraded(old, new) => {
                    self.add_degraded(change, new, scene, agenda);
                    continue;
                }
                &Change::CableAdded { link } => {
                    self.add_cable(link, scene, agenda);
                    continue;
                }
                Change::RateChanged { .. } => EventKind::RateChanged,
                Change::Added { .. } => EventKind::NodeAdded,
                Change::Moved { .. } | Change::Swapped { .. } => EventKind::NodeMoved,
                Change::Replaced { .. } => EventKind::NodeReplaced,
                Change::LidChanged { old, new } => {
                    if let Some(change) = reassigned(old, new) {
                        agenda.once(notice_of(EventKind::AddressesChanged, &change, scene));
                    }
                    continue;
                }
                Change::PrefixChanged { .. } => EventKind::AddressesChanged,
                _ => continue,
            };
            agenda.once(notice_of(kind, change, scene));
        }
    }

    fn end_absences(&mut self, diff: &Diff<'_>, scene: Scene<'_>, agenda: &mut Agenda<'_>) {
        let mut away = BTreeSet::new();
        for change in diff.changes() {
            if let Change::Missing { nodes, .. } = change {
                away.extend(nodes.iter().map(|node| node.guid()));
            }
        }
        // One that is behind a silent port is not back either.
        for unseen in diff.unseen().iter().filter(|unseen| unseen.is_old()) {
            away.extend(unseen.nodes().iter().map(|node| node.guid()));
        }

        for absence in &mut self.absences {
            absence.nodes.retain(|guid| away.contains(guid));
            absence.cables.retain(|cable| cable.find(scene.fabric).and_then(Port::peer).is_none());
            if absence.ended_at.is_none() && !away.contains(&absence.head) {
                absence.ended_at = Some(scene.now);
                agenda.end(EventKind::NodeMissing, &absence.key, absence.ending(scene.fabric));
            }
        }
        self.absences
            .retain(|it| it.ended_at.is_none_or(|at| since(at, scene.now) < TIME_TO_FOLLOW));
    }

    fn end_faults_of_cables(&mut self, scene: Scene<'_>, agenda: &mut Agenda<'_>) {
        self.lost.retain(|spot, key| {
            let port = spot.find(scene.fabric);
            let summary = match port.filter(|port| port.peer().is_some()) {
                Some(port) => format!("the link {} is up", cable(port)),
                None if spot.find(scene.expected).and_then(Port::peer).is_some() => return true,
                None => "the cable has been moved, or its device replaced".into(),
            };
            agenda.end(EventKind::LinkDown, key, summary);
            false
        });
        self.degraded.retain(|spot, Degraded { key, .. }| {
            let should_be = spot.find(scene.expected).and_then(Port::link);
            let summary = match (spot.find(scene.fabric).and_then(Port::link), should_be) {
                (Some(link), Some(should_be)) if gbps(link) < gbps(should_be) => return true,
                (None, Some(_)) => return true,
                (Some(link), _) => format!("the link {link} runs at {}", Known(link.rate())),
                (None, None) => "the cable has been moved, or its device replaced".into(),
            };
            agenda.end(EventKind::RateChanged, key, summary);
            false
        });
    }

    fn add_absence<'a>(
        &mut self,
        nodes: &[Node<'a>],
        ports: &[Port<'a>],
        flaps: &Flaps,
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        let went_with = |node: &Node, has_ended: bool| {
            let mut absences = self.absences.iter().filter(|it| it.ended_at.is_some() == has_ended);
            absences.any(|absence| absence.nodes.contains(&node.guid()))
        };
        let nodes: Vec<_> = nodes.iter().copied().filter(|node| !went_with(node, false)).collect();
        let Some(&head) = nodes.first() else { return };
        let leads_to_them = |port: &Port| port.peer().is_some_and(|it| nodes.contains(&it.node()));
        let ports: Vec<_> = ports.iter().copied().filter(leads_to_them).collect();

        let flaps = !ports.is_empty() && ports.iter().all(|&it| flaps.may_come_back(it, scene));
        if flaps || nodes.iter().all(|node| went_with(node, true)) {
            self.is_waiting = true;
            return;
        }
        let guids = nodes.iter().map(|node| node.guid()).collect();
        let notice = notice_of(EventKind::NodeMissing, &Change::Missing { nodes, ports }, scene);
        self.absences.push(Absence {
            key: notice.key.clone(),
            head: head.guid(),
            name: head.unique_name(),
            nodes: guids,
            cables: head.ports().map(|port| Spot::of_cable(port, scene.expected)).collect(),
            ended_at: None,
        });
        agenda.start(notice);
    }

    fn add_lost_cable<'a>(
        &mut self,
        link: Link<'a>,
        flaps: &Flaps,
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        let end = link.ends()[0];
        let spot = Spot::of_cable(end, scene.expected);
        if self.lost.contains_key(&spot) {
            return;
        }
        let may_follow = self.absences.iter().any(|absence| absence.cables.contains(&spot));
        if may_follow || flaps.may_come_back(end, scene) {
            self.is_waiting = true;
            return;
        }
        let mut notice = notice_of(EventKind::LinkDown, &Change::CableLost { link }, scene);
        notice.summary = format!("the link {link} is down");
        self.lost.insert(spot, notice.key.clone());
        agenda.start(notice);
    }

    fn add_degraded<'a>(
        &mut self,
        change: &Change<'a>,
        link: Link<'a>,
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        let notice = notice_of(EventKind::RateChanged, change, scene);
        let degraded = Degraded { key: notice.key.clone(), rate: link.rate() };
        match self.degraded.insert(Spot::of_cable(link.ends()[0], scene.expected), degraded) {
            None => agenda.start(notice),
            Some(earlier) if earlier.rate != link.rate() => agenda.once(notice),
            Some(_) => {}
        }
    }

    /// Notes where those of some missing nodes were whose places others have taken.
    fn note_displaced(&mut self, nodes: &[Node<'_>], scene: Scene<'_>) {
        for port in nodes.iter().flat_map(|node| node.ports()) {
            if let Some(peer) = port.peer()
                && scene.expected.same_port(port).is_some_and(|now| now.peer().is_none())
            {
                let former = Former { peer: peer.to_string(), place: place(port) };
                self.displaced.insert(Spot::of(port), former);
            }
        }
    }

    /// A new cable, or the second half of a swap that was made by hand.
    fn add_cable<'a>(&mut self, link: Link<'a>, scene: Scene<'a>, agenda: &mut Agenda<'a>) {
        let mut notice = notice_of(EventKind::LinkAdded, &Change::CableAdded { link }, scene);
        let [a, b] = link.ends();
        for (port, peer) in [(a, b), (b, a)] {
            let Some(former) = self.displaced.remove(&Spot::of(port)) else { continue };
            if former.place == place(port) {
                return; // It has its own place back.
            }
            notice.summary = format!("the cable of {port} moved from {} to {peer}", former.peer);
            notice.key = format!("{}:moved/{}", Code::Changed, former.place.min(place(port)));
            notice.place = port.to_string();
            (notice.kind, notice.severity) = (EventKind::NodeMoved, Severity::Warning);
        }
        agenda.once(notice);
    }
}

impl Absence {
    fn ending(&self, fabric: &Fabric) -> String {
        let name = &self.name;
        match fabric.nodes_by_guid(self.head).next() {
            Some(node) if node.is_switch() => format!("{name} is back"),
            Some(node) => format!("{name} is back, on {}", list(node.peers())),
            None => format!("{name} has been replaced"),
        }
    }
}

/// Leaves out the ports that have only lost their LIDs or got their first, as in each reboot.
fn reassigned<'a>(old: &[Port<'a>], new: &[Port<'a>]) -> Option<Change<'a>> {
    let pairs = old.iter().zip(new).filter(|(old, new)| old.lids().and(new.lids()).is_some());
    let (old, new): (Vec<_>, Vec<_>) = pairs.map(|(&old, &new)| (old, new)).unzip();
    if old.is_empty() { None } else { Some(Change::LidChanged { old, new }) }
}

fn notice_of<'a>(kind: EventKind, change: &Change<'a>, scene: Scene<'a>) -> Notice<'a> {
    let Rating { code, severity, key, level } = Rating::of(scene.fabric, change);
    let nodes = change.old_nodes().iter().chain(change.new_nodes());
    let mut ports = change.old_ports();
    ports.extend(change.new_ports());
    if let Change::Replaced { new, .. } = change {
        ports.extend(new.iter().flat_map(|node| node.end_ports()));
    }

    let place = match (nodes.clone().next(), change) {
        (Some(node), _) => node.unique_name(),
        (_, Change::Swapped { new, .. }) => list(new),
        (_, Change::Moved { new, .. }) => new.to_string(),
        (_, Change::LidChanged { new, .. }) => list(new.iter().map(|it| it.node().unique_name())),
        _ => ports.last().map_or("the subnet".into(), |&port| cable(port)),
    };
    let hosts = nodes.copied().filter(|node| node.is_host()).map(host).collect();
    let notice = Notice::new(kind, code, key, place, change.to_string());
    Notice { severity, level, ports, hosts, ..notice }
}
