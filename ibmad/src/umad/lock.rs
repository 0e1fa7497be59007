//! A lock that a forked child can take, even if another thread of its parent held it.
//!
//! A fork copies only one thread, so a `Mutex` would stay locked in the child for ever.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{process, thread};

const NOBODY: u32 = 0;
/// It is held for a few system calls, and seldom wanted by two threads.
const RETRY: Duration = Duration::from_micros(100);

#[derive(Default)]
pub(super) struct Lock {
    /// The ID of the process whose thread holds it.
    holder: AtomicU32,
}

pub(super) struct Guard<'a>(&'a Lock);

impl Lock {
    pub(super) fn lock(&self) -> Guard<'_> {
        let own = process::id();
        loop {
            // Any other holder is nobody, or a thread that the fork left behind.
            let holder = self.holder.swap(own, Ordering::Acquire);
            if holder != own {
                return Guard(self);
            }
            thread::sleep(RETRY);
        }
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.holder.store(NOBODY, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_the_parent_held_is_free() {
        let lock = Lock { holder: std::os::unix::process::parent_id().into() };
        let _guard = lock.lock();
        assert_eq!(lock.holder.load(Ordering::Relaxed), process::id());
    }

    #[test]
    fn threads_take_turns() {
        let (lock, count) = (Lock::default(), AtomicU32::new(0));
        let add_slowly = || {
            let _guard = lock.lock();
            let before = count.load(Ordering::Relaxed);
            thread::sleep(Duration::from_millis(2));
            count.store(before + 1, Ordering::Relaxed);
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(add_slowly);
            }
        });
        assert_eq!(count.into_inner(), 8);
    }
}
