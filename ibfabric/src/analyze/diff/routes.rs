//! Entries of the forwarding tables that name another port.

use ibmad::wire::Lid;

use super::side::Side;
use super::{Change, Diff, Unseen};

pub(super) fn compare<'a>(after: &Side<'a>, diff: &mut Diff<'a>) {
    if !after.own.has_tables() || !after.other.has_tables() {
        return;
    }
    let lids = lids_in_both(after);
    let (mut compared, mut moved, mut lost) = (0, 0, 0);
    let (mut switches, mut unread) = (Vec::new(), Vec::new());
    for switch in after.own.switches() {
        let Some(old) = after.other_node(switch) else { continue };
        let (Some(old), Some(new)) = (old.forwarding_table(), switch.forwarding_table()) else {
            unread.push(switch);
            continue;
        };
        if !old.is_complete() || !new.is_complete() {
            unread.push(switch);
        }

        let moved_before = moved;
        for &[old_lid, new_lid] in &lids {
            let (Ok(old), Ok(new)) = (old.port(old_lid), new.port(new_lid)) else { continue };
            compared += u64::from(old.is_some() || new.is_some());
            moved += u64::from(old != new);
            lost += u64::from(old.is_some() && new.is_none());
        }
        if moved > moved_before {
            switches.push(switch);
        }
    }

    if moved > 0 {
        diff.changes.push(Change::RoutesMoved { moved, lost, compared, switches });
    }
    if !unread.is_empty() {
        diff.is_complete = false;
        diff.unseen.push(Unseen::unread_tables(unread));
    }
}

/// Each LID of each port that both fabrics have, as it was and as it is. A port that has new LIDs
/// is the same destination, and one that came or went has not moved.
fn lids_in_both(after: &Side<'_>) -> Vec<[Lid; 2]> {
    let mut lids = Vec::new();
    for new in after.own.end_ports().filter(|it| it.uses_its_lid() && !it.is_extra_plane()) {
        if let Some(old) = after.other_node(new.node()).and_then(|node| node.port(new.number()))
            && old.uses_its_lid()
            && let (Some(old), Some(new)) = (old.lids(), new.lids())
        {
            lids.extend(old.zip(new).map(|(old, new)| [Lid(old), Lid(new)]));
        }
    }
    lids
}
