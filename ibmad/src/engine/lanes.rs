//! The line of tasks, which lets only two at a time go to one device.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

/// A device's management processor is slow and has small buffers.
const PER_LANE: u8 = 2;

/// Stands for one device. Tasks with equal lanes share its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane(pub u64);

struct InUse<T> {
    places: u8,
    parked: VecDeque<T>,
}

/// Tasks waiting to be sent, first in, first out.
pub struct Queue<T> {
    waiting: VecDeque<(Lane, T)>,
    /// Tasks that have inherited a place in their lane.
    unparked: VecDeque<(Lane, T)>,
    lanes: FxHashMap<Lane, InUse<T>>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { waiting: VecDeque::new(), unparked: VecDeque::new(), lanes: FxHashMap::default() }
    }
}

impl<T> FromIterator<(Lane, T)> for Queue<T> {
    fn from_iter<I: IntoIterator<Item = (Lane, T)>>(tasks: I) -> Self {
        Self { waiting: tasks.into_iter().collect(), ..Self::default() }
    }
}

impl<T> Queue<T> {
    /// Adds a task at the back.
    #[inline]
    pub fn push(&mut self, lane: Lane, task: T) {
        self.waiting.push_back((lane, task));
    }

    /// Adds a task at the front, to finish with one device before starting on others.
    #[inline]
    pub fn push_front(&mut self, lane: Lane, task: T) {
        self.waiting.push_front((lane, task));
    }

    /// Whether no task waits.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.unparked.is_empty() && self.lanes.is_empty()
    }

    /// The first task whose lane has room. It holds a place there until [`release`](Self::release).
    pub(super) fn take(&mut self) -> Option<(Lane, T)> {
        if let Some(unparked) = self.unparked.pop_front() {
            return Some(unparked);
        }
        while let Some((lane, task)) = self.waiting.pop_front() {
            let in_use = self.lanes.entry(lane);
            let in_use = in_use.or_insert_with(|| InUse { places: 0, parked: VecDeque::new() });
            if in_use.places < PER_LANE {
                in_use.places += 1;
                return Some((lane, task));
            }
            in_use.parked.push_back(task);
        }
        None
    }

    pub(super) fn release(&mut self, lane: Lane) {
        let Entry::Occupied(mut entry) = self.lanes.entry(lane) else { return };
        let in_use = entry.get_mut();
        match in_use.parked.pop_front() {
            Some(task) => self.unparked.push_back((lane, task)),
            None if in_use.places > 1 => in_use.places -= 1,
            None => drop(entry.remove()),
        }
    }
}
