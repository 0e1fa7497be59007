//! `link-degraded`: links that are narrower or slower than their like.
//!
//! What a port says it supports is a poor guide, as cables, splitters and settings allow less.
//! So a link is compared with the others between the same kinds of device, in the same roles.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Checker, Code, Coverage, Draft, Severity};
use crate::analyze::wording::count;
use crate::{Link, Node, Port, Rate, Width};

/// This many links that are alike, and slow alike, are one finding.
const MANY: usize = 4;
/// If at least this many are, and a quarter of their like, they were meant to be.
const BY_DESIGN: usize = 8;

pub(super) const ACTION: &str =
    "Reseat or swap the cable. If that fails, see which rates both ports have enabled.";

/// A device's role and model: whether it is a switch, whether a leaf, its vendor, ID and ports.
type Kind = (bool, bool, Option<u32>, Option<u16>, u8);
/// The links that are alike, by their rate.
type Like<'a> = FxHashMap<Rate, Vec<Link<'a>>>;

fn gbps(rate: Rate) -> f64 {
    rate.data_gbps().unwrap_or(0.0)
}

fn width(link: Link<'_>) -> Option<Width> {
    link.ends().into_iter().find_map(Port::width).filter(|it| !matches!(it, Width::Unknown(_)))
}

/// The best that both ends say they support.
fn best(link: Link<'_>) -> Option<Rate> {
    Some(Rate { width: link.best_width()?, speed: link.best_speed()? })
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let is_leaf: Vec<_> = fabric.nodes().map(Node::is_leaf).collect();
    let kind = |node: Node| -> Kind {
        let ports = if node.is_switch() { node.num_ports() } else { 0 };
        (node.is_switch(), is_leaf[node.id().index()], node.vendor_id(), node.device_id(), ports)
    };
    let like_of = |link: Link| {
        let [a, b] = link.ends().map(|end| end.node());
        let is_in_chassis = a.system_guid().is_some() && a.system_guid() == b.system_guid();
        (kind(a).min(kind(b)), kind(a).max(kind(b)), is_in_chassis)
    };
    let (mut likes, mut unrated) = (BTreeMap::<_, Like>::new(), Vec::new());
    for link in fabric.links() {
        match link.rate().filter(|rate| rate.data_gbps().is_some()) {
            Some(rate) => {
                likes.entry(like_of(link)).or_default().entry(rate).or_default().push(link)
            }
            None => unrated.push(link),
        }
    }
    if likes.is_empty() && unrated.iter().all(|&link| width(link).is_none()) {
        return Coverage::not_collected("link rates were");
    }
    let is_wide = |link: &Link| width(*link).is_some_and(|width| width != Width::X1);
    let wide = LazyCell::new(|| BTreeSet::from_iter(fabric.links().filter(is_wide).map(like_of)));
    for &link in &unrated {
        if width(link) == Some(Width::X1) && wide.contains(&like_of(link)) {
            report_one_lane(checker, link);
        }
    }

    let mut below_best = BTreeMap::<_, usize>::new();
    for like in likes.values() {
        let mut rates: Vec<_> = like.iter().collect();
        rates.sort_by(|a, b| {
            gbps(*a.0)
                .total_cmp(&gbps(*b.0))
                .then(a.1[0].ends()[0].id().cmp(&b.1[0].ends()[0].id()))
        });
        for (&rate, links) in rates {
            if let Some(expectation) = expectation(like, rate) {
                report(checker, rate, links, &expectation);
                continue;
            }
            for best in links.iter().filter_map(|&it| best(it)).filter(|&it| gbps(it) > gbps(rate))
            {
                *below_best.entry((rate.to_string(), best.to_string())).or_default() += 1;
            }
        }
    }

    if !below_best.is_empty() {
        let links = count(below_best.values().sum(), "link");
        let line = |((rate, best), links)| {
            format!("{} at {rate}, with {best} advertised", count(links, "link"))
        };
        checker.add(
            Draft::new(
                Code::LinkDegraded,
                format!("{links} below the advertised maximum, like their peers"),
            )
            .severity(Severity::Info)
            .evidence(below_best.into_iter().map(line)),
        );
    }
    match unrated.len() {
        0 => Coverage::Whole,
        links => Coverage::Partial(format!("the rate of {} is not known", count(links, "link"))),
    }
}

/// Older stock tools print a speed that they do not know as `???`, but the width still tells.
fn report_one_lane(checker: &mut Checker<'_>, link: Link<'_>) {
    let summary = format!("{link} runs on one lane");
    if let Some((_, summary)) = checker.unexplained(link.ends()[0], summary) {
        let draft =
            Draft::new(Code::LinkDegraded, summary).evidence(["others like it are wider".into()]);
        checker.explain(draft.action(ACTION), link.ends());
    }
}

/// Why the links at a rate should be faster, if they should.
fn expectation(like: &Like<'_>, rate: Rate) -> Option<String> {
    let slow = &like[&rate][..];
    let total: usize = like.values().map(Vec::len).sum();
    let faster = like.iter().filter(|(other, _)| gbps(**other) > gbps(rate));
    let usual = faster
        .max_by_key(|(other, links)| (links.len(), gbps(**other) as u64, u8::from(other.width)));
    // One lane is what a link falls back to when another fails, and is rarely chosen.
    let is_fallback = |better: Width| rate.width == Width::X1 && better != Width::X1;
    match (usual, slow) {
        (Some((usual, links)), _) => {
            let is_outnumbered = links.len() > slow.len()
                || (links.len() == slow.len() && gbps(rate) * 2.0 <= gbps(*usual));
            let is_odd = is_outnumbered && (slow.len() < BY_DESIGN || slow.len() * 4 < total);
            let expectation = format!("{} of {total} such links run at {usual}", links.len());
            // A link that fails to train falls back to SDR, however many others do.
            let is_crawling = gbps(rate) * 4.0 < gbps(*usual);
            (is_odd || is_crawling || is_fallback(usual.width)).then_some(expectation)
        }
        (None, &[link]) if total == 1 => {
            let width = link.best_width().filter(|&best| is_fallback(best))?;
            Some(format!("both ends support {width}"))
        }
        (None, _) => None,
    }
}

fn report(checker: &mut Checker<'_>, rate: Rate, slow: &[Link<'_>], expectation: &str) {
    let line = |link: &Link| format!("{link} runs at only {rate}: {expectation}");
    let is_new = |link: &Link| checker.unexplained(link.ends()[0], line(link)).is_some();
    let slow: Vec<_> = slow.iter().copied().filter(is_new).collect();
    if slow.len() < MANY {
        for link in slow {
            let hint = "it advertises no more: is the card or the cable a slower model?";
            let draft = Draft::new(Code::LinkDegraded, format!("{link} runs at only {rate}"))
                .observed([(link.ends()[0], expectation.into())])
                .evidence((best(link) == Some(rate)).then(|| hint.into()));
            checker.explain(draft.action(ACTION), link.ends());
        }
        return;
    }
    let is_on_all =
        |node: &Node| slow.iter().all(|it| it.ends().iter().any(|end| end.node() == *node));
    let common = slow[0].ends().map(|end| end.node()).into_iter().find(is_on_all);
    let place = common.map_or(String::new(), |node| format!(" of {node}"));
    let summary = format!("{}{place} run at only {rate}", count(slow.len(), "link"));
    let draft = Draft::new(Code::LinkDegraded, summary)
        .evidence([expectation.into()])
        .observed(slow.iter().map(|link| (link.ends()[0], link.to_string())))
        .action("Look for what they share: a batch of cables, port settings, or firmware.");
    checker.explain(draft, slow.iter().map(|link| link.ends()[0]));
}
