//! Cables that lead elsewhere, that only one fabric has, or that run at another rate.

use ibmad::wire::{Rate, Speed};
use rustc_hash::FxHashSet;

use super::side::{InOther, Side};
use super::{Change, Diff, Unseen};
use crate::model::{Link, Port, PortId};

pub(super) fn compare<'a>(before: &Side<'a>, after: &Side<'a>, diff: &mut Diff<'a>) {
    let (mut old, mut new) = (Unmatched::of(before), Unmatched::of(after));

    // People speak of a host's cable, and not of a switch's, so hosts' ports are tried first.
    let mut old_ends: Vec<_> = old.links.iter().copied().flat_map(Link::ends).collect();
    old_ends.sort_by_key(|end| (end.node().is_switch(), end.id()));

    // Swaps come first, as each would also pass for two moves.
    for &end in &old_ends {
        if let Some(swap) = find_swap(end, &old, &new) {
            for Recabled { then, now } in swap {
                old.explain(then);
                new.explain(now);
            }
            report_swap(swap, diff);
        }
    }
    for &end in &old_ends {
        if let Some(moved) = find_move(end, &old, &new) {
            old.explain(moved.then);
            new.explain(moved.now);
            report_move(moved, diff);
        }
    }
    old.report_rest(diff);
    new.report_rest(diff);
    report_rates(after, diff);
}

/// A cable, seen from one of its ends.
#[derive(Clone, Copy)]
struct Cable<'a> {
    link: Link<'a>,
    near: Port<'a>,
    far: Port<'a>,
}

/// The cable of one port in the old fabric, and its other cable in the new.
#[derive(Clone, Copy)]
struct Recabled<'a> {
    then: Cable<'a>,
    now: Cable<'a>,
}

/// The cables of one side that the other lacks.
struct Unmatched<'s, 'a> {
    side: &'s Side<'a>,
    links: Vec<Link<'a>>,
    /// Both ends of each that no change has explained yet.
    unexplained: FxHashSet<PortId>,
}

impl<'s, 'a> Unmatched<'s, 'a> {
    fn of(side: &'s Side<'a>) -> Self {
        let mut unmatched = Self { side, links: Vec::new(), unexplained: FxHashSet::default() };
        for &port in &side.changed_ports {
            if let Some(link) = port.link()
                && !side.has_same_peer(port)
            {
                unmatched.links.push(link);
                unmatched.unexplained.extend(link.ends().map(Port::id));
            }
        }
        unmatched
    }

    /// A port's cable, if it is unexplained.
    fn at(&self, port: Port<'a>) -> Option<Cable<'a>> {
        if !self.unexplained.contains(&port.id()) {
            return None;
        }
        Some(Cable { link: port.link()?, near: port, far: port.peer()? })
    }

    fn explain(&mut self, cable: Cable<'_>) {
        self.unexplained.remove(&cable.near.id());
        self.unexplained.remove(&cable.far.id());
    }

    /// Reports each that is still unexplained as lost or added, if the other side is sure to lack it.
    fn report_rest(self, diff: &mut Diff<'a>) {
        let side = self.side;
        for link in self.links {
            let [a, b] = link.ends();
            if !self.unexplained.contains(&a.id()) {
                continue;
            }
            let ends = [side.in_other(a), side.in_other(b)];
            if ends.contains(&InOther::NodeAbsent) {
                continue; // It is part of the change of its node.
            }
            if ends.contains(&InOther::Known) {
                // One end is enough to show that the cable is not there.
                if side.is_old {
                    diff.changes.push(Change::CableLost { link });
                } else {
                    diff.changes.push(Change::CableAdded { link });
                }
            } else if !ends.contains(&InOther::NodeHidden) {
                // A hidden node is reported as unseen, and its cables with it.
                diff.unseen.push(Unseen::cable(side.is_old, link));
            }
        }
    }
}

/// An old port's cables, if both are unexplained.
fn recabled<'a>(
    port: Port<'a>,
    old: &Unmatched<'_, 'a>,
    new: &Unmatched<'_, 'a>,
) -> Option<Recabled<'a>> {
    Some(Recabled { then: old.at(port)?, now: new.at(old.side.other_port(port)?)? })
}

/// An old port, and another that it has traded peers with.
fn find_swap<'a>(
    port: Port<'a>,
    old: &Unmatched<'_, 'a>,
    new: &Unmatched<'_, 'a>,
) -> Option<[Recabled<'a>; 2]> {
    let a = recabled(port, old, new)?;
    // The other port is the one that used to have a's new peer,
    let other_port = new.side.other_port(a.now.far)?.peer()?;
    let b = recabled(other_port, old, new)?;
    // and it must now have a's old peer.
    if old.side.other_port(a.then.far) != Some(b.now.far) {
        return None;
    }
    // With loopback plugs, the two ends of a single cable can pass those tests.
    if a.then.link == b.then.link || a.now.link == b.now.link {
        return None;
    }
    Some([a, b])
}

fn report_swap<'a>([a, b]: [Recabled<'a>; 2], diff: &mut Diff<'a>) {
    let (old, new) = ([a.then.near, b.then.near], [a.now.near, b.now.near]);
    diff.changes.push(Change::Swapped { old, new });
    for Recabled { then, now } in [a, b] {
        // A rate may go with either end, so it has changed only if neither cable had it.
        if is_other_rate(a.then.link, now.link) && is_other_rate(b.then.link, now.link) {
            diff.changes.push(Change::RateChanged { old: then.link, new: now.link });
        }
    }
}

/// An old port's cables, if the one cable now leads elsewhere.
fn find_move<'a>(
    port: Port<'a>,
    old: &Unmatched<'_, 'a>,
    new: &Unmatched<'_, 'a>,
) -> Option<Recabled<'a>> {
    let moved = recabled(port, old, new)?;
    // A host that came or went has its own change, and its cable is part of that.
    let host_went = is_unmatched_host(old.side, moved.then.far);
    let host_came = is_unmatched_host(new.side, moved.now.far);
    if port.node().is_switch() && (host_went || host_came) {
        return None;
    }
    Some(moved)
}

fn is_unmatched_host(side: &Side<'_>, port: Port<'_>) -> bool {
    !port.node().is_switch() && side.other_node(port.node()).is_none()
}

fn report_move<'a>(Recabled { then, now }: Recabled<'a>, diff: &mut Diff<'a>) {
    diff.changes.push(Change::Moved { old: then.near, new: now.near });
    if is_other_rate(then.link, now.link) {
        diff.changes.push(Change::RateChanged { old: then.link, new: now.link });
    }
}

/// Reports the cables that have stayed where they were, and run at another rate.
fn report_rates<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    for &port in &after.changed_ports {
        if !after.has_same_peer(port) {
            continue;
        }
        let Some(new) = port.link() else { continue };
        let Some(old) = after.other_port(port).and_then(Port::link) else { continue };
        // That a new card or switch is faster is part of its being new.
        let has_new_device = port.with_peer().any(|end| after.is_replaced(end.node()));
        let is_upgrade = has_new_device && gbps(new) > gbps(old);
        if is_other_rate(old, new) && !is_upgrade {
            diff.changes.push(Change::RateChanged { old, new });
        }
    }
}

fn is_other_rate(old: Link<'_>, new: Link<'_>) -> bool {
    let (Some(then), Some(now)) = (known_rate(old), known_rate(new)) else { return false };
    let is_same_speed = match (then.speed, now.speed) {
        (Speed::Qdr, Speed::Fdr10) => may_be_fdr10(old),
        (Speed::Fdr10, Speed::Qdr) => may_be_fdr10(new),
        (then, now) => then == now,
    };
    then.width != now.width || !is_same_speed
}

/// A code that has no name is not a rate that anybody recorded.
fn known_rate(link: Link<'_>) -> Option<Rate> {
    if gbps(link).is_some() { link.rate() } else { None }
}

/// Whether a link that reads as QDR was asked, and neither end gave the attribute that tells FDR10
/// from it.
fn may_be_fdr10(link: Link<'_>) -> bool {
    let [a, b] = link.ends();
    let was_asked = a.info().is_some() || b.info().is_some();
    was_asked && a.data().mlnx_info.is_none() && b.data().mlnx_info.is_none()
}

fn gbps(link: Link<'_>) -> Option<f64> {
    link.rate()?.data_gbps()
}
