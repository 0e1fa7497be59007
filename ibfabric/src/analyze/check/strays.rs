//! `stray-cable`: a switch that is cabled to itself, or a leaf to another leaf of its tree.

use super::{Checker, Code, Draft};
use crate::analyze::Shape;
use crate::analyze::shape::{LEAVES, Sets, parts_up_to};
use crate::analyze::wording::two_ports;
use crate::model::{Port, count};

/// A switch with more leaves than this beside it, and as many cables to them as uplinks, was meant
/// to join them.
const MAX_STRAYS: usize = 2;

const ACTION: &str = "Unplug the cable, or move it to where it belongs. Routes over it bypass the \
    tree, and may form credit loops.";
const UNPLUG: &str = "Unless it is there for a test, unplug the cable.";

/// A stray cable, and the switches at its ends.
pub(super) struct Stray {
    pub(super) draft: Draft,
    pub(super) switches: [usize; 2],
}

pub(super) fn find(checker: &Checker<'_>) -> Vec<Stray> {
    let shape = checker.shape;
    let mut parts = parts_up_to(&shape.graph, &shape.levels, usize::MAX);

    let mut strays = Vec::new();
    for near in 0..shape.graph.len() {
        for port in shape.planes.cables(near) {
            let Some(link) = port.link().filter(|link| link.ends()[0] == port) else { continue };
            let [a, b] = link.ends().map(Port::node);
            let Some(far) = shape.planes.switch_of(b) else { continue };

            let mut draft = if a == b {
                let summary = format!("{} are cabled to each other", two_ports(link.ends()));
                Draft::new(Code::StrayCable, summary).action(UNPLUG)
            } else if !a.shares_chassis_with(b) && is_shortcut(shape, &mut parts, [near, far]) {
                let [a, b] = link.ends();
                Draft::new(Code::StrayCable, format!("{a} <-> {b} joins two leaves")).action(ACTION)
            } else {
                continue;
            };
            draft.add_ports(link.ends());
            strays.push(Stray { draft, switches: [near, far] });
        }
    }
    strays
}

/// Whether a cable joins two leaves that the tree joins already.
fn is_shortcut(shape: &Shape<'_>, parts: &mut Sets, [near, far]: [usize; 2]) -> bool {
    // Some sites join their spines, so that the hosts on those can reach each other.
    let is_leaf = |switch: usize| shape.levels[switch] == LEAVES;
    if !shape.is_tree() || near == far || !is_leaf(near) || !is_leaf(far) {
        return false;
    }
    // A switch that is chained to a leaf has no other way in.
    if parts.find(near) != parts.find(far) {
        return false;
    }
    [near, far].iter().all(|&leaf| {
        let beside = shape.graph.count(leaf, is_leaf);
        beside.switches <= MAX_STRAYS || beside.cables < shape.switches()[leaf].uplinks
    })
}

pub(super) fn report(checker: &mut Checker<'_>, strays: Vec<Stray>) {
    let drafts = strays.into_iter().map(|stray| stray.draft).collect();
    checker.add_alike(drafts, |cables| {
        let summary = format!("{} join leaves, or a switch to itself", count(cables, "cable"));
        Draft::new(Code::StrayCable, summary).action(ACTION)
    });
}
