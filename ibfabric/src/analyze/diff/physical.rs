//! Cables with another serial number, and devices with another firmware.

use super::groups::Groups;
use super::side::Side;
use super::{Change, Diff, Unseen};
use crate::model::{Node, Port, Unavailable, Version};

pub(super) fn compare<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    if after.own.sections.physical.is_none() || after.other.sections.physical.is_none() {
        return;
    }
    let mut unread = compare_firmware(after, diff);
    unread.extend(compare_cables(after, diff));
    if !unread.is_empty() {
        unread.sort_by_key(|node| node.id());
        unread.dedup();
        diff.is_complete = false;
        diff.unseen.push(Unseen::unread_physical_layer(unread));
    }
}

pub(super) fn version(node: Node<'_>) -> Option<Version> {
    node.firmware().ok()?.version
}

/// Returns the devices that could not be compared.
fn compare_firmware<'a>(after: &Side<'a>, diff: &mut Diff<'a>) -> Vec<Node<'a>> {
    let (mut by_versions, mut unread) = (Groups::new(), Vec::new());
    for new in after.own.nodes() {
        // A replacement's firmware is part of its being new.
        let Some(old) = after.other_node(new).filter(|_| !after.is_replaced(new)) else { continue };
        match (version(old), version(new)) {
            (Some(then), Some(now)) if then != now => by_versions.add((then, now), (old, new)),
            _ if is_out_of_sight(old.firmware(), new.firmware()) => unread.push(new),
            _ => {}
        }
    }
    for pairs in by_versions.into_vec() {
        let (old, new) = pairs.into_iter().unzip();
        diff.changes.push(Change::FirmwareChanged { old, new });
    }
    unread
}

/// Returns the devices with ports that could not be compared.
fn compare_cables<'a>(after: &Side<'a>, diff: &mut Diff<'a>) -> Vec<Node<'a>> {
    let (mut by_serials, mut unread) = (Groups::new(), Vec::new());
    for cable in after.own.ports().filter(|&port| port.first_end() == port) {
        // The first end that has changed is a switch's, which the legs of a split cable share.
        let mut serials = None;
        for new in cable.with_peer() {
            let Some(old) = after.other_port(new).filter(|&old| !was_moved(after, old, new)) else {
                continue;
            };
            match (old.serial_number(), new.serial_number()) {
                (Some(then), Some(now)) if then != now => {
                    by_serials.add(*serials.get_or_insert((then, now)), (old, new));
                }
                _ if is_out_of_sight(old.module(), new.module()) => unread.push(new.node()),
                _ => {}
            }
        }
    }
    for pairs in by_serials.into_vec() {
        let (old, new) = pairs.into_iter().unzip();
        diff.changes.push(Change::CableReplaced { old, new });
    }
    unread
}

/// A port that leads elsewhere has another cable for that reason, which its own change gives.
fn was_moved(after: &Side<'_>, old: Port<'_>, new: Port<'_>) -> bool {
    old.peer().is_some() && new.peer().is_some() && !after.has_same_peer(new)
}

/// Whether a device gave something one time, and no answer the other.
fn is_out_of_sight<T>(old: Result<T, Unavailable>, new: Result<T, Unavailable>) -> bool {
    matches!(
        (old, new),
        (Ok(_), Err(Unavailable::Unread(_) | Unavailable::Silent))
            | (Err(Unavailable::Unread(_) | Unavailable::Silent), Ok(_))
    )
}
