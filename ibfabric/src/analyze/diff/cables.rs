//! Cables that lead elsewhere, that only one fabric has, or that run at another rate.

use rustc_hash::FxHashSet;

use super::side::{Fate, Side};
use super::{Change, Diff, Unseen};
use crate::{Link, Port, PortId, Speed};

/// The cables of one side that the other lacks, less those that a change has explained.
struct Loose<'s, 'a> {
    side: &'s Side<'a>,
    links: Vec<Link<'a>>,
    /// Both ends of each that is still unexplained.
    ends: FxHashSet<PortId>,
}

impl<'s, 'a> Loose<'s, 'a> {
    fn of(side: &'s Side<'a>) -> Self {
        let loose = side.touched.iter().filter(|&&end| !side.is_kept(end));
        let links: Vec<_> = loose.filter_map(|end| end.link()).collect();
        let ends = links.iter().flat_map(|link| link.ends().map(Port::id)).collect();
        Self { side, links, ends }
    }

    /// A port's cable and its far end, if it is unexplained.
    fn at(&self, port: Port<'a>) -> Option<(Link<'a>, Port<'a>)> {
        port.link().zip(port.peer()).filter(|_| self.ends.contains(&port.id()))
    }

    fn explain(&mut self, link: Link<'_>) {
        link.ends().iter().for_each(|end| _ = self.ends.remove(&end.id()));
    }

    /// Reports each that the other side is sure to lack, but for those of absent nodes.
    fn report(self, change: fn(Link<'a>) -> Change<'a>, diff: &mut Diff<'a>) {
        for &link in self.links.iter().filter(|link| self.ends.contains(&link.ends()[0].id())) {
            match link.ends().map(|end| self.side.fate(end)) {
                [Fate::Absent, _] | [_, Fate::Absent] => {}
                [Fate::Known, _] | [_, Fate::Known] => diff.changes.push(change(link)),
                [Fate::Hidden, _] | [_, Fate::Hidden] => {}
                _ => diff.unseen.push(Unseen::cable(self.side.is_old, link)),
            }
        }
    }
}

pub(super) fn compare<'a>(before: &Side<'a>, after: &Side<'a>, diff: &mut Diff<'a>) {
    let (mut old, mut new) = (Loose::of(before), Loose::of(after));
    // People speak of a host's cable, and not of a switch's.
    let mut ends: Vec<_> = old.links.iter().flat_map(|link| link.ends()).collect();
    ends.sort_by_key(|end| (end.node().is_switch(), end.id()));
    for find in [swap, shift] {
        for &end in &ends {
            find(end, &mut old, &mut new, &mut diff.changes);
        }
    }
    old.report(|link| Change::CableLost { link }, diff);
    new.report(|link| Change::CableAdded { link }, diff);

    for new in after.touched.iter().filter(|&&it| after.is_kept(it)).filter_map(|it| it.link()) {
        let old = after.port(new.ends()[0]).and_then(Port::link);
        let change = old.and_then(|old| rate_change(old, new));
        // That a new card or switch is faster is part of its being new.
        let is_upgrade = |old: Link| {
            new.ends().iter().any(|end| after.is_replaced(end.node())) && gbps(new) > gbps(old)
        };
        diff.changes.extend(change.filter(|_| !old.is_some_and(is_upgrade)));
    }
}

/// Finds that `a` has traded peers with another port.
fn swap<'a>(
    a: Port<'a>,
    old: &mut Loose<'_, 'a>,
    new: &mut Loose<'_, 'a>,
    changes: &mut Vec<Change<'a>>,
) -> Option<()> {
    let (before, after) = (old.side, new.side);
    let ((a_had, a_was_on), new_a) = (old.at(a)?, before.port(a)?);
    let (a_has, a_is_on) = new.at(new_a)?;
    let (b_had, b) = old.at(after.port(a_is_on)?)?;
    let new_b = before.port(b)?;
    let (b_has, b_is_on) = new.at(new_b)?;
    if before.port(a_was_on) != Some(b_is_on) || a_had == b_had || a_has == b_has {
        return None;
    }
    [a_had, b_had].into_iter().for_each(|link| old.explain(link));
    [a_has, b_has].into_iter().for_each(|link| new.explain(link));
    changes.push(Change::Swapped { old: [a, b], new: [new_a, new_b] });
    // A rate may go with either end.
    for (has, had, other) in [(a_has, a_had, b_had), (b_has, b_had, a_had)] {
        changes.extend(rate_change(other, has).and(rate_change(had, has)));
    }
    Some(())
}

/// Finds that the cable in a port now leads elsewhere.
fn shift<'a>(
    port: Port<'a>,
    old: &mut Loose<'_, 'a>,
    new: &mut Loose<'_, 'a>,
    changes: &mut Vec<Change<'a>>,
) -> Option<()> {
    let new_port = old.side.port(port)?;
    let ((had, from), (has, to)) = (old.at(port)?, new.at(new_port)?);
    // A host that came or went has its own change, and its cable is part of that.
    let stays = |side: &Side, end: Port| end.node().is_switch() || side.node(end.node()).is_some();
    if port.node().is_switch() && !(stays(old.side, from) && stays(new.side, to)) {
        return None;
    }
    old.explain(had);
    new.explain(has);
    changes.push(Change::Moved { old: port, new: new_port });
    changes.extend(rate_change(had, has));
    Some(())
}

fn rate_change<'a>(old: Link<'a>, new: Link<'a>) -> Option<Change<'a>> {
    // A code that has no name is not a rate that anybody recorded.
    let (then, now) = (gbps(old).and(old.rate())?, gbps(new).and(new.rate())?);
    let is_same_speed = match (then.speed, now.speed) {
        (Speed::Qdr, Speed::Fdr10) => may_be_fdr10(old),
        (Speed::Fdr10, Speed::Qdr) => may_be_fdr10(new),
        (then, now) => then == now,
    };
    (then.width != now.width || !is_same_speed).then_some(Change::RateChanged { old, new })
}

/// Whether a link reads as QDR, and neither end gave the attribute that tells FDR10 from it.
fn may_be_fdr10(link: Link<'_>) -> bool {
    let ends = link.ends();
    ends.iter().any(|end| end.info().is_some())
        && ends.iter().all(|end| end.data().mlnx_info.is_none())
}

fn gbps(link: Link<'_>) -> Option<f64> {
    link.rate()?.data_gbps()
}
