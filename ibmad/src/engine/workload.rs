//! What the engine asks of the code that uses it.

use std::fmt;
use std::time::Duration;

use super::Queue;
use crate::wire::{Attribute, Header, Mad};
use crate::{Failure, Request};

/// Which window a workload's requests share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    /// Some are SMPs, which have no flow control.
    Smp,
    /// None is an SMP.
    General,
}

/// Work whose replies can lead to more requests.
pub trait Workload {
    /// A small note of what to ask. The request is made from it at the last moment.
    type Task;

    /// Which window the requests share.
    fn traffic(&self) -> Traffic;

    /// The request for a task, or `None` to drop a task that is no longer needed.
    fn request(&mut self, task: &Self::Task) -> Option<Request>;

    /// Takes the outcome of a task's request, and may queue more tasks.
    fn complete(&mut self, task: Self::Task, outcome: Outcome<'_>, queue: &mut Queue<Self::Task>);
}

/// How a request ended.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    /// The whole reply, which has the attribute asked for and a good status.
    pub reply: Result<&'a [u8], Failure>,
    /// The attempts that got no usable reply.
    pub lost: u8,
    /// When the last attempt was sent, on the transport's clock.
    pub sent_at: Duration,
    /// When it ended, on the same clock.
    pub at: Duration,
}

impl Outcome<'_> {
    /// The attribute in the reply.
    #[inline]
    pub fn attribute<A: Attribute>(&self) -> Result<A, Failure> {
        attribute_in(self.reply?)
    }
}

/// Describes the reply, and so shows no keys.
impl fmt::Debug for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("reply", &self.reply.map(Mad::from_bytes))
            .field("lost", &self.lost)
            .finish_non_exhaustive()
    }
}

#[inline]
pub(crate) fn attribute_in<A: Attribute>(reply: &[u8]) -> Result<A, Failure> {
    let data = || reply.get(Header::of(reply)?.class().data_offset()..);
    data().and_then(A::decode).ok_or(Failure::Garbled)
}
