//! Exploring again only where a fabric has changed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::plan::Want;
use super::{DiscoverOptions, Discovery, may_be_fdr10};
use crate::Result;
use crate::collect::Sender;
use crate::model::{Cause, Fabric, Port, PortId, Unread};

/// The fabric as it is now, if nothing but some of its ports has changed. Those are read again,
/// with all that only their cables lead to.
///
/// `None` if what was found does not fit the rest, which then needs a whole discovery.
pub(crate) fn explore_again(
    sender: &mut Sender,
    local: Port<'_>,
    changed: &BTreeSet<PortId>,
) -> Result<Option<Fabric>> {
    let old = local.fabric();
    let (part, kept) = Fabric::without(local, changed);
    let Some(&new_local) = kept.get(&local.id()) else { return Ok(None) };

    let options = DiscoverOptions::default().both_ends(true);
    let Sender { client, progress } = sender;
    let mut discovery = Discovery::resume(client, &options, progress, part, new_local);
    discovery.keep_gaps(old, &kept, changed);
    discovery.run(client)?;

    let mut origin = old.origin().clone();
    origin.port = Some(new_local);
    let fabric = discovery.into_fabric(origin);
    // A node that was found in two places has moved, and its old port has not been seen to change.
    let fits = fabric.duplicate_guids().len() <= old.duplicate_guids().len()
        && fabric.gaps().iter().all(|gap| gap.cause != Cause::Changed);
    Ok(fits.then_some(fabric))
}

impl Discovery<'_> {
    /// What did not answer elsewhere is not waited for again.
    fn keep_gaps(
        &mut self,
        old: &Fabric,
        kept: &FxHashMap<PortId, PortId>,
        changed: &BTreeSet<PortId>,
    ) {
        for gap in old.gaps() {
            let Some(port) = gap.what.port(old) else { continue };
            if changed.contains(&port.end_port().id()) {
                continue;
            }
            let Some(&port) = kept.get(&port.id()) else { continue };
            let node = self.fabric.port(port).node().id();
            let want = match gap.what {
                Unread::Neighbor(_) => Want::Neighbor(port),
                Unread::Port(_) => Want::Port(port),
                Unread::Description(_) => Want::Description(node),
                Unread::SwitchInfo(_) => Want::SwitchInfo(node),
            };
            self.give_up(want, gap.cause);
        }
        // Nor is a speed that a device did not give.
        for &port in kept.values() {
            if self.has(Want::Port(port)) {
                self.speeds_read.insert(port);
            }
            if may_be_fdr10(self.fabric.port(port)) && !self.has(Want::Fdr10(port)) {
                self.give_up(Want::Fdr10(port), Cause::NotCollected);
            }
        }
    }
}
