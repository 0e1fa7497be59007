//! How often to try again, and the gaps that remain.

use ibmad::Failure;
use ibmad::engine::Lane;
use ibmad::wire::DrPath;
use rustc_hash::FxHashMap;

use super::Discovery;
use super::wave::Want;
use crate::{Cause, Gap, PortId, Unread};

/// Multiples of the client's attempts, which are 3 by default. A route that answers half the time
/// fails 27 attempts once in 10^8; a device that has never answered is not worth that wait.
const PATIENT: u8 = 9;
const BRIEF: u8 = 3;
/// The most attempts in one later wave, after which the route may change.
const PER_WAVE: u8 = 8;
/// After losing this many attempts in a row, a device is left alone until the next wave.
const SILENCE: u32 = 12;

#[derive(Clone, Copy)]
struct Setback {
    cause: Cause,
    last_good: Option<PortId>,
    route: DrPath,
    spent: u8,
    allowed: u8,
}

pub(super) struct Setbacks {
    default: u8,
    wants: FxHashMap<Want, Setback>,
    /// The attempts that each device has lost in a row, in this wave.
    silence: FxHashMap<Lane, u32>,
}

impl Setbacks {
    pub(super) fn new(default: u8) -> Self {
        Self { default, wants: FxHashMap::default(), silence: FxHashMap::default() }
    }

    /// The attempts for a device that is known to be there.
    pub(super) fn patience(&self) -> u8 {
        self.default.saturating_mul(PATIENT)
    }

    /// The attempts for the next request. None is left after 0.
    #[inline]
    pub(super) fn attempts(&self, want: Want) -> u8 {
        let left = |setback: &Setback| setback.allowed.saturating_sub(setback.spent).min(PER_WAVE);
        self.wants.get(&want).map_or(self.default, left)
    }

    #[inline]
    pub(super) fn cause(&self, want: Want) -> Option<Cause> {
        Some(self.wants.get(&want)?.cause)
    }

    pub(super) fn begin_wave(&mut self) {
        self.silence.clear();
    }

    #[inline]
    pub(super) fn note_device(&mut self, device: Lane, answered: bool, lost: u8) {
        if !answered {
            *self.silence.entry(device).or_default() += u32::from(lost);
        } else if !self.silence.is_empty() {
            self.silence.remove(&device);
        }
    }

    #[inline]
    pub(super) fn is_silent(&self, device: Lane) -> bool {
        self.silence.get(&device).is_some_and(|&lost| lost >= SILENCE)
    }
}

impl Discovery<'_> {
    /// SweepBuilder that something was not obtained, at the price of `spent` attempts.
    pub(super) fn fail(&mut self, want: Want, cause: Cause, spent: u8) {
        let last_good = self.last_exit(want);
        let route = self.routes.path(&self.fabric, last_good).or_else(|| {
            let before = self.routes.via(self.fabric.port(last_good?).node().id());
            self.routes.path(&self.fabric, before)
        });
        let route = route.unwrap_or_default();
        let allowed = self.setbacks.default.saturating_mul(match (cause, want) {
            (Cause::TooLarge, _) => 0,
            // The next wave may have a shorter route.
            (Cause::TooFar, _) => 2,
            // A refusal is worth a second try, in case the first was corrupted or misunderstood.
            (Cause::Failed(Failure::Status(_) | Failure::Unsendable), _) => 2,
            // These come from a device that answers, so more attempts cost no waiting.
            (Cause::Nonsense | Cause::Failed(Failure::Garbled), _) => PATIENT,
            (_, Want::Neighbor(_) | Want::Fdr10(_)) if !self.deserves_patience(last_good) => BRIEF,
            _ => PATIENT,
        });
        let new = Setback { cause, last_good, route, spent: 0, allowed };
        let setback = self.setbacks.wants.entry(want).or_insert(new);
        *setback = Setback {
            spent: setback.spent.saturating_add(spent.max(1)),
            allowed: setback.allowed.max(allowed),
            ..new
        };
    }

    /// The whole fabric lies behind a CA's own cable.
    fn deserves_patience(&self, last: Option<PortId>) -> bool {
        last.is_none_or(|last| last == self.local || self.routes.is_lossy(&self.fabric, last))
    }

    pub(super) fn gaps(&self) -> Vec<Gap> {
        let gap = |(&want, setback): (&Want, &Setback)| {
            let what = match want {
                // The cable may have been found from its other end.
                Want::Neighbor(port) if self.fabric.port(port).peer().is_some() => return None,
                Want::Neighbor(port) => Unread::Neighbor(port),
                _ if self.has(want) => return None,
                Want::Port(port) => Unread::Port(port),
                Want::Description(node) => Unread::Description(node),
                Want::SwitchInfo(node) => Unread::SwitchInfo(node),
                // The attribute is a vendor's, and optional. Without it, a link counts as QDR.
                Want::Fdr10(_) => return None,
            };
            let &Setback { cause, last_good, route, .. } = setback;
            Some(Gap { what, last_good, route, cause })
        };
        self.setbacks.wants.iter().filter_map(gap).collect()
    }
}
