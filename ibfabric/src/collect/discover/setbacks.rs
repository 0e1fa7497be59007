//! When to try again, and the gaps that remain.

use ibmad::Failure;
use ibmad::engine::Lane;
use ibmad::wire::DrPath;
use rustc_hash::FxHashMap;

use super::Discovery;
use super::plan::Want;
use crate::collect::ask::{DirectedRoute, Patience, Target};
use crate::model::{Cause, Gap, Port, PortId, Unread};

/// The most attempts in one later wave, after which the route may change.
const ATTEMPTS_PER_WAVE: u8 = 8;
/// After losing this many attempts in a row, a device is left alone until the next wave.
const SILENT_ATTEMPTS: u32 = 12;

/// How asking for a fact last failed.
struct Setback {
    cause: Cause,
    last_good: Option<PortId>,
    route: DrPath,
    /// The attempts so far, and those that it may have in all.
    spent: u8,
    allowed: u8,
}

pub(super) struct Setbacks {
    usual_attempts: u8,
    wants: FxHashMap<Want, Setback>,
    /// The attempts that each device has lost in a row, in this wave.
    silence: FxHashMap<Lane, u32>,
}

impl Setbacks {
    pub(super) fn new(usual_attempts: u8) -> Self {
        Self { usual_attempts, wants: FxHashMap::default(), silence: FxHashMap::default() }
    }

    /// The attempts for the next request: 0 once patience has run out.
    #[inline]
    pub(super) fn next_attempts(&self, want: Want) -> u8 {
        match self.wants.get(&want) {
            Some(setback) => setback.allowed.saturating_sub(setback.spent).min(ATTEMPTS_PER_WAVE),
            None => self.usual_attempts,
        }
    }

    #[inline]
    pub(super) fn last_cause(&self, want: Want) -> Option<Cause> {
        Some(self.wants.get(&want)?.cause)
    }

    pub(super) fn begin_wave(&mut self) {
        self.silence.clear();
    }

    #[inline]
    pub(super) fn note_answer(&mut self, device: Lane) {
        // On a healthy fabric this spares a hash for each reply.
        if !self.silence.is_empty() {
            self.silence.remove(&device);
        }
    }

    pub(super) fn note_silence(&mut self, device: Lane, attempts: u8) {
        *self.silence.entry(device).or_default() += u32::from(attempts);
    }

    #[inline]
    pub(super) fn is_silent(&self, device: Lane) -> bool {
        self.silence.get(&device).is_some_and(|&lost| lost >= SILENT_ATTEMPTS)
    }
}

impl Discovery<'_> {
    /// The attempts of the first request for a fact. A request's last attempt is always waited for
    /// in full, so its attempts are better spent in few waves.
    #[inline]
    pub(super) fn first_attempts(&self, want: Want, route: &DirectedRoute) -> u8 {
        let usual = self.setbacks.usual_attempts;
        if !route.is_lossy {
            1
        } else if self.may_lack_key(want) {
            usual
        } else {
            Patience::Expected.attempts(usual).min(ATTEMPTS_PER_WAVE)
        }
    }

    /// Records that something was not obtained, at the price of `spent` attempts.
    pub(super) fn fail(&mut self, want: Want, cause: Cause, spent: u8) {
        let last_exit = self.last_exit(want);
        let route = self.as_much_route_as_fits(last_exit);
        let mut setback = Setback {
            cause,
            last_good: last_exit.map(Port::id),
            route,
            spent: spent.max(1),
            allowed: 0,
        };
        if let Some(patience) = self.patience_after(want, &setback) {
            setback.allowed = patience.attempts(self.setbacks.usual_attempts);
        }
        if let Some(earlier) = self.setbacks.wants.get(&want) {
            setback.spent = setback.spent.saturating_add(earlier.spent);
            setback.allowed = setback.allowed.max(earlier.allowed);
        }
        self.setbacks.wants.insert(want, setback);
    }

    /// Records that something is not to be asked for.
    pub(super) fn give_up(&mut self, want: Want, cause: Cause) {
        self.fail(want, cause, u8::MAX);
    }

    fn as_much_route_as_fits(&self, last_exit: Option<Port<'_>>) -> DrPath {
        let Some(exit) = last_exit else { return DrPath::LOCAL };
        let whole = self.planner.route(Target::Beyond(exit));
        let route = whole.or_else(|| self.planner.route(Target::Node(exit.node())));
        route.unwrap_or_default().path
    }

    /// `None` if it is no use asking again.
    fn patience_after(&self, want: Want, setback: &Setback) -> Option<Patience> {
        match setback.cause {
            Cause::TooLarge => return None,
            // The next wave may have a shorter route.
            Cause::TooFar => return Some(Patience::SecondTry),
            // The first request may have been corrupted or misunderstood.
            Cause::Failed(Failure::Status(_) | Failure::Unsendable) => {
                return Some(Patience::SecondTry);
            }
            // These come from a device that answers, so more attempts cost no waiting.
            Cause::Nonsense | Cause::Failed(Failure::Garbled) => return Some(Patience::Utmost),
            _ => {}
        }

        // A neighbour may be hung, and what is optional may be ignored. All else is asked of a
        // device that has answered before.
        let may_never_answer = matches!(want, Want::Neighbor(_)) || want.is_optional();
        // The whole fabric lies behind a CA's own cable.
        let is_first_hop = setback.last_good.is_none_or(|exit| exit == self.local);
        let is_lossy = self.losses.is_lossy(&self.fabric, self.local, &setback.route);
        // On the first hop, only the local port has answered so far, which proves no loss.
        let is_silent = setback.cause == Failure::Timeout.into() && (is_first_hop || !is_lossy);
        if is_silent && self.may_lack_key(want) {
            Some(if is_first_hop { Patience::SecondTry } else { Patience::Usual })
        } else if may_never_answer && !is_first_hop && !is_lossy {
            Some(Patience::Expected)
        } else {
            Some(Patience::Utmost)
        }
    }

    /// Whether a neighbour's silence looks like a wrong M_Key. Each attempt then counts as a
    /// violation there, and sends a trap.
    fn may_lack_key(&self, want: Want) -> bool {
        let Want::Neighbor(id) = want else { return false };
        let near = self.fabric.port(id);
        // A second device that takes the same key shows it to be the whole fabric's.
        let is_shared = !self.has_m_key_per_port && near.end_port().id() != self.local;
        near.needs_m_key() && !is_shared
    }

    pub(super) fn gaps(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (&want, setback) in &self.setbacks.wants {
            // A later attempt succeeded, or the cable was found from its other end.
            if self.has(want) {
                continue;
            }
            let what = match want {
                Want::Neighbor(port) => Unread::Neighbor(port),
                Want::Port(port) => Unread::Port(port),
                Want::Description(node) => Unread::Description(node),
                Want::SwitchInfo(node) => Unread::SwitchInfo(node),
                // Without these, a link has the speed that the stock tools would show.
                Want::Speeds(_) | Want::Fdr10(_) => continue,
            };
            let Setback { cause, last_good, route, .. } = *setback;
            gaps.push(Gap { what, last_good, route, cause });
        }
        gaps
    }
}
