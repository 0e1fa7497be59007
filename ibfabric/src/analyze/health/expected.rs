//! Which ports are meant, when a host is expected to have a number of them.

use std::cmp::Reverse;

use super::{Demand, was_in_use};
use crate::model::{HostPort, LastRun};

/// The choice of `number` ports. They go by their places in `ports`.
pub(super) struct Expected<'a> {
    pub(super) number: usize,
    pub(super) ports: &'a [HostPort],
    pub(super) last: Option<&'a LastRun>,
    pub(super) demand: &'a Demand,
}

/// Why a port that does not work may be one of the expected, surest first.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    HasWorked,
    IsLikeOneThatWorks,
    IsCabled,
    NoneWorks,
}

impl Expected<'_> {
    /// The ports that are as expected, and if those are too few, the likeliest to be the others.
    pub(super) fn choose(&self, candidates: &[usize]) -> Vec<usize> {
        let rails = self.rails(self.remembered(candidates));
        let (good, bad): (Vec<usize>, Vec<usize>) = rails.iter().partition(|&&it| self.works(it));
        if good.len() >= self.number {
            return self.commonest(&good);
        }

        let mut chosen = good.clone();
        for sign in [Sign::HasWorked, Sign::IsLikeOneThatWorks, Sign::IsCabled, Sign::NoneWorks] {
            if chosen.len() >= self.number {
                break;
            }
            for &index in &bad {
                if self.sign_of(&self.ports[index], &good) == Some(sign) {
                    chosen.push(index);
                }
            }
        }
        chosen
    }

    fn works(&self, index: usize) -> bool {
        self.demand.is_met_by(&self.ports[index])
    }

    fn count_working(&self, some: &[usize]) -> usize {
        some.iter().filter(|&&index| self.works(index)).count()
    }

    /// Once enough ports have been seen to work, they are the ones.
    fn remembered(&self, candidates: &[usize]) -> Vec<usize> {
        let mut remembered = candidates.to_vec();
        if self.last.is_some_and(|last| last.ports_in_use().count() >= self.number) {
            remembered.retain(|&index| was_in_use(&self.ports[index], self.last));
        }
        remembered
    }

    /// The ports that the host is built around, so that no storage port makes up for one of them.
    /// This goes by the cards, as far as it can: an outage can take any number of links.
    fn rails(&self, candidates: Vec<usize>) -> Vec<usize> {
        let kinds = self.group(&candidates, is_same_kind);
        if let Some(rails) = self.whole_set(&kinds, &candidates) {
            return rails;
        }
        self.nearly_whole_set(kinds).unwrap_or(candidates)
    }

    /// The one kind or model that has enough ports, of which most work.
    fn whole_set(&self, kinds: &[Vec<usize>], candidates: &[usize]) -> Option<Vec<usize>> {
        let mostly_works = |ports: &[usize]| 2 * self.count_working(ports) > ports.len();
        let mut sets = kinds.to_vec();
        sets.retain(|kind| kind.len() >= self.number && mostly_works(kind));
        if sets.is_empty() {
            // Both ports of each card may be rails.
            sets = self.group(candidates, HostPort::is_same_model);
            sets.retain(|model| model.len() == self.number && mostly_works(model));
        }
        if sets.len() == 1 { sets.pop() } else { None }
    }

    /// The kinds with three quarters of the number or more, with the cards that may have replaced
    /// some of theirs.
    fn nearly_whole_set(&self, kinds: Vec<Vec<usize>>) -> Option<Vec<usize>> {
        let (large, small): (Vec<_>, Vec<_>) =
            kinds.into_iter().partition(|it| 4 * it.len() >= 3 * self.number);
        let largest = large.iter().map(Vec::len).max()?;
        let (mut rails, others) = (large.concat(), small.concat());

        // They may instead be for storage, or unused, beside rails that are of several kinds.
        let are_cabled = rails.iter().any(|&index| self.ports[index].has_signal());
        let other_rails = if are_cabled { self.count_working(&others) } else { others.len() };
        if other_rails >= self.number {
            return None;
        }

        // A kind with more ports than are lacking is there for something else.
        for kind in small {
            if largest + kind.len() <= self.number {
                rails.extend(kind);
            }
        }
        Some(rails)
    }

    fn sign_of(&self, it: &HostPort, good: &[usize]) -> Option<Sign> {
        let (mut has_kind, mut has_model) = (false, false);
        for &index in good {
            has_kind |= is_same_kind(it, &self.ports[index]);
            has_model |= it.is_same_model(&self.ports[index]);
        }
        if was_in_use(it, self.last) {
            Some(Sign::HasWorked)
        } else if has_kind {
            Some(Sign::IsLikeOneThatWorks)
        } else if it.has_signal() && (has_model || good.is_empty()) {
            Some(Sign::IsCabled)
        } else if good.is_empty() {
            Some(Sign::NoneWorks)
        } else {
            None
        }
    }

    /// Of more ports than are expected, the fabric's are those of the commonest model and rate.
    fn commonest(&self, good: &[usize]) -> Vec<usize> {
        let mut groups = self.group(good, has_same_model_and_rate);
        groups.sort_by_key(|it| Reverse((it.len(), self.ports[it[0]].port.rate_gbps as u64)));
        let mut chosen = Vec::new();
        for group in groups {
            if chosen.len() < self.number {
                chosen.extend(group);
            }
        }
        chosen
    }

    fn group(&self, some: &[usize], is_alike: fn(&HostPort, &HostPort) -> bool) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for &index in some {
            match groups.iter_mut().find(|it| is_alike(&self.ports[it[0]], &self.ports[index])) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        groups
    }
}

/// Another model is often for storage, and a card's second port is often unused.
fn is_same_kind(a: &HostPort, b: &HostPort) -> bool {
    a.is_same_model(b) && a.port.number == b.port.number && a.card.function() == b.card.function()
}

fn has_same_model_and_rate(a: &HostPort, b: &HostPort) -> bool {
    a.is_same_model(b) && a.port.rate_gbps == b.port.rate_gbps
}
