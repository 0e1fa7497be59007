//! `link-degraded`: links that are narrower or slower than their peers.
//!
//! What a port says it supports is a poor guide, as cables, splitters and settings allow less.
//! So a link is compared with the others between the same kinds of device, in the same tiers, and
//! with the floor below which no link is meant to run.

use std::collections::{BTreeMap, BTreeSet};

use ibmad::wire::{Rate, Width};

use super::floor::Floor;
use super::lists::MANY;
use super::peers::LinkClass;
use super::{Checker, Code, Coverage, Draft, Severity, missing_planes};
use crate::analyze::Shape;
use crate::analyze::wording::cable;
use crate::model::{Fabric, Level, Link, Node, Port, count};

/// If at least this many peers are slow alike, and a quarter of all, they were meant to be.
const BY_DESIGN: usize = 8;

pub(in crate::analyze) const ACTION: &str =
    "Reseat or swap the cable. If that fails, see which rates both ports have enabled.";
const RETRAIN: &str = "The link may have trained again between the two readings. If the next check \
    shows the same, reset one of its ports, and then swap the cable.";
const COMMON_CAUSE: &str =
    "Look for what they share: a batch of cables, port settings, or firmware.";

/// The links of one class that run at one rate.
struct RateGroup<'a> {
    rate: Rate,
    gbps: f64,
    links: Vec<Link<'a>>,
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let shape = checker.shape;
    missing_planes::report(checker);
    report_disagreements(checker);

    let mut rated: BTreeMap<LinkClass, Vec<RateGroup>> = BTreeMap::new();
    let mut unrated = Vec::new();
    for link in fabric.links() {
        let Some(link) = slowest_plane(link, shape) else { continue };
        if let Some(rate) = link.rate()
            && let Some(gbps) = rate.data_gbps()
        {
            let groups = rated.entry(LinkClass::of(link, shape)).or_default();
            match groups.iter_mut().find(|group| group.rate == rate) {
                Some(group) => group.links.push(link),
                None => groups.push(RateGroup { rate, gbps, links: vec![link] }),
            }
        } else {
            unrated.push(link);
        }
    }
    if rated.is_empty() && unrated.iter().all(|&link| known_width(link).is_none()) {
        return Coverage::not_collected("link rates were");
    }

    check_widths(checker, &unrated);

    let floor = Floor::of(shape);
    let mut below_advertised = BelowAdvertised::default();
    for mut peers in rated.into_values() {
        // The slowest are reported first.
        peers.sort_by(|a, b| a.gbps.total_cmp(&b.gbps));
        for group in &peers {
            // Links of one class and rate are alike in all that the floor looks at.
            match why_too_slow(group, &peers).or_else(|| floor.why_below(group.links[0], shape)) {
                Some(reason) => {
                    let (built_so, degraded) = split_off_narrow_by_design(group, &peers);
                    report(checker, &degraded, group.rate, &reason);
                    report_narrow_by_design(checker, &built_so, &reason);
                }
                None => below_advertised.count(group, shape),
            }
        }
    }
    below_advertised.report(checker);

    unrated.retain(|link| checker.is_in_scope(link.ends()[0]));
    if !unrated.is_empty() {
        let links = count(unrated.len(), "link");
        return Coverage::Partial(format!("the rate of {links} is not known"));
    }
    Coverage::Whole
}

/// The link that a cable is judged by, or `None` for a plane that an earlier one stands for.
fn slowest_plane<'a>(link: Link<'a>, shape: &Shape<'a>) -> Option<Link<'a>> {
    let [port, _] = link.ends();
    if shape.planes.expected(port) == 1 {
        return Some(link);
    }
    let planes = shape.planes.all(port);
    if planes[0] != port {
        return None;
    }
    let gbps = |link: &Link| link.rate().and_then(Rate::data_gbps).unwrap_or(f64::INFINITY);
    planes.into_iter().filter_map(Port::link).min_by(|a, b| gbps(a).total_cmp(&gbps(b)))
}

/// Why a group's links should be faster, if they should. `peers` includes the group itself.
fn why_too_slow(group: &RateGroup<'_>, peers: &[RateGroup<'_>]) -> Option<String> {
    let total: usize = peers.iter().map(|other| other.links.len()).sum();
    let usual = usual_faster(group, peers)?;
    // A link that fails to train falls back to SDR, however many others do.
    let is_crawling = group.gbps * 4.0 < usual.gbps;
    // Many links at one lower rate are a class of hosts that was bought so.
    let is_by_design = group.links.len() >= BY_DESIGN && group.links.len() * 4 >= total;
    let is_odd = is_outnumbered(group, usual) && !is_by_design;

    if is_odd || is_crawling || has_fallen_back(group.rate.width, usual.rate.width) {
        return Some(format!("{} of {total} such links run at {}", usual.links.len(), usual.rate));
    }
    None
}

/// The largest of the faster groups. Of equal ones it is the fastest, and then the widest.
fn usual_faster<'g, 'a>(
    group: &RateGroup<'_>,
    peers: &'g [RateGroup<'a>],
) -> Option<&'g RateGroup<'a>> {
    let faster = peers.iter().filter(|other| other.gbps > group.gbps);
    faster.max_by_key(|other| (other.links.len(), other.gbps as u64, u8::from(other.rate.width)))
}

fn is_outnumbered(slow: &RateGroup<'_>, fast: &RateGroup<'_>) -> bool {
    // In a tie, a small difference such as FDR10 beside FDR is more likely two kinds of cable.
    if slow.links.len() == fast.links.len() {
        return slow.gbps * 2.0 <= fast.gbps;
    }
    slow.links.len() < fast.links.len()
}

/// One lane is what a link falls back to when another fails, and is rarely chosen.
fn has_fallen_back(width: Width, expected: Width) -> bool {
    width == Width::X1 && expected != Width::X1
}

/// Each end reports the link's rate, and they cannot both be right.
fn report_disagreements(checker: &mut Checker<'_>) {
    let all = checker.list_of_lines(|links| {
        let summary = format!("the ends of {links} links disagree on their rates");
        Draft::new(Code::LinkDegraded, summary).action(RETRAIN)
    });
    for link in checker.fabric.links() {
        let Some([near_rate, far_rate]) = link.disagreement() else { continue };
        let [near, far] = link.ends();
        // An aggregation node shows any rate, and a plane may show that of its whole port.
        if far.node().is_aggregator() || checker.shape.planes.is_on_a_plane(link) {
            continue;
        }
        let line = format!("{near} says {near_rate}, and {far} says {far_rate}");
        if let Some(cause) = checker.cause_of(near) {
            cause.add_effect(near, line);
            continue;
        }
        let summary = format!("the ends of {} disagree on its rate", cable(near));
        let mut draft = Draft::new(Code::LinkDegraded, summary).action(RETRAIN);
        draft.observe(near, line);
        add_to_level(&mut draft, link.rate().unwrap_or(near_rate));
        checker.explain(draft.in_list(all), link.ends());
    }
}

/// The links of a slow group that have two lanes as an end supports no more, and the others.
fn split_off_narrow_by_design<'a>(
    group: &RateGroup<'a>,
    peers: &[RateGroup<'a>],
) -> (Vec<Link<'a>>, Vec<Link<'a>>) {
    // The masks explain the width, and not a lower speed as well.
    let lane = |group: &RateGroup| group.rate.speed.data_gbps();
    let is_only_narrow = group.rate.width == Width::X2
        && usual_faster(group, peers).is_some_and(|usual| lane(group) >= lane(usual));
    group.links.iter().partition(|link| is_only_narrow && link.best_width() == Some(Width::X2))
}

fn report_narrow_by_design(checker: &mut Checker<'_>, links: &[Link<'_>], reason: &str) {
    let reason = reason.to_owned();
    let all = checker.list(1, move |members| {
        let links = count(members.len(), "link");
        let summary = format!("{links} on two lanes, as an end supports no more");
        let mut whole = Draft::new(Code::LinkDegraded, summary).severity(Severity::Info);
        whole.add_evidence(&reason);
        whole.with_summaries(members)
    });
    for link in links {
        let mut draft = Draft::new(Code::LinkDegraded, cable(link.ends()[0]));
        draft.add_ports(link.ends());
        checker.add(draft.severity(Severity::Info).in_list(all));
    }
}

fn report<'a>(checker: &mut Checker<'a>, links: &[Link<'a>], rate: Rate, reason: &str) {
    let (fabric, shared_reason) = (checker.fabric, reason.to_owned());
    let all = checker.list(MANY, move |members| of_many(fabric, members, rate, &shared_reason));
    for &link in links {
        let [port, _] = link.ends();
        if let Some(cause) = checker.cause_of(port) {
            cause.add_effect(port, format!("{} runs at only {rate}: {reason}", cable(port)));
            add_to_level(cause, rate);
        } else {
            checker.explain(of_one(checker.shape, link, rate, reason).in_list(all), link.ends());
        }
    }
}

fn add_to_level(draft: &mut Draft, rate: Rate) {
    draft.level.set(Level::GBPS, rate.data_gbps().unwrap_or(0.0) as u64);
}

fn of_one<'a>(shape: &Shape<'a>, link: Link<'a>, rate: Rate, reason: &str) -> Draft {
    let [port, _] = link.ends();
    let summary = format!("{} runs at only {rate}", cable(port));
    let mut draft = Draft::new(Code::LinkDegraded, summary).action(ACTION);
    draft.observe(port, reason);
    add_to_level(&mut draft, rate);
    if shape.planes.expected(port) > 1
        && let Some(gbps) = shape.planes.gbps(port)
    {
        draft.add_evidence_on(port, format!("its planes carry {gbps:.0} Gb/s together"));
    }
    if advertised(link) == Some(rate) {
        draft.add_evidence("it advertises no more: is the card or the cable a slower model?");
    }
    draft
}

fn of_many(fabric: &Fabric, members: &[Draft], rate: Rate, reason: &str) -> Draft {
    let links: Vec<_> = members.iter().filter_map(|it| fabric.port(it.ports[0]).link()).collect();
    let number = count(links.len(), "link");
    let summary = match common_node(&links) {
        Some(node) => format!("{number} of {} run at only {rate}", node.unique_name()),
        None => format!("{number} run at only {rate}"),
    };
    let mut draft = Draft::new(Code::LinkDegraded, summary).action(COMMON_CAUSE);
    draft.add_evidence(reason);
    for (member, link) in members.iter().zip(links) {
        draft.add_evidence(cable(link.ends()[0]));
        draft.evidence.extend_from_slice(&member.effects);
    }
    draft
}

/// A node that is at an end of each link.
fn common_node<'a>(links: &[Link<'a>]) -> Option<Node<'a>> {
    for end in links[0].ends() {
        let node = end.node();
        if links.iter().all(|link| link.ends().map(Port::node).contains(&node)) {
            return Some(node);
        }
    }
    None
}

/// Older stock tools print a speed that they do not know as `???`, but the width still tells.
fn check_widths(checker: &mut Checker<'_>, unrated: &[Link<'_>]) {
    let mut one_lane = unrated.to_vec();
    one_lane.retain(|&link| known_width(link) == Some(Width::X1));
    if one_lane.is_empty() {
        return; // Nearly always, which saves a pass over all links.
    }

    let mut classes_with_wider = BTreeSet::new();
    for link in checker.fabric.links() {
        if let Some(width) = known_width(link)
            && width != Width::X1
        {
            classes_with_wider.insert(LinkClass::of(link, checker.shape));
        }
    }

    for link in one_lane {
        if !classes_with_wider.contains(&LinkClass::of(link, checker.shape)) {
            continue;
        }
        let [port, _] = link.ends();
        let summary = format!("{link} runs on one lane");
        if let Some(cause) = checker.cause_of(port) {
            cause.add_effect(port, summary);
        } else {
            let mut draft = Draft::new(Code::LinkDegraded, summary).action(ACTION);
            draft.observe(port, "others like it are wider");
            checker.explain(draft, link.ends());
        }
    }
}

fn known_width(link: Link<'_>) -> Option<Width> {
    match link.ends().into_iter().find_map(Port::width)? {
        Width::Unknown(_) => None,
        width => Some(width),
    }
}

/// The best that both ends say they support.
fn advertised(link: Link<'_>) -> Option<Rate> {
    Some(Rate { width: link.best_width()?, speed: link.best_speed()? })
}

/// The links that are as fast as their peers, and slower than they advertise. That is no fault, but
/// it is the only sign of a day when all are slow.
#[derive(Default)]
struct BelowAdvertised {
    /// By the names of the rate and of the advertised rate.
    links: BTreeMap<(String, String), usize>,
}

impl BelowAdvertised {
    fn count(&mut self, group: &RateGroup<'_>, shape: &Shape<'_>) {
        for &link in &group.links {
            // A plane, or a link between the planes of a switch, may advertise a whole port's
            // width.
            if !shape.planes.is_on_a_plane(link)
                && let Some(best) = advertised(link)
                && let Some(gbps) = best.data_gbps()
                && gbps > group.gbps
            {
                *self.links.entry((group.rate.to_string(), best.to_string())).or_default() += 1;
            }
        }
    }

    fn report(self, checker: &mut Checker<'_>) {
        if self.links.is_empty() {
            return;
        }
        let total = count(self.links.values().sum(), "link");
        let summary = format!("{total} below the advertised maximum, like their peers");
        let mut draft = Draft::new(Code::LinkDegraded, summary).severity(Severity::Info);
        draft.subject = Some("below-advertised".into());
        for ((rate, best), links) in self.links {
            let links = count(links, "link");
            draft.add_evidence(format!("{links} at {rate}, with {best} advertised"));
        }
        checker.add(draft);
    }
}
