//! Running a fixed list of requests.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Client, grh};
use crate::engine::{Lane, Outcome, Queue, Traffic, Workload};
use crate::{Error, Failure, Request, Result};

struct Batch<'a, F> {
    requests: &'a [Request],
    each: F,
}

impl<F: FnMut(usize, Outcome<'_>)> Workload for Batch<'_, F> {
    type Task = usize;

    fn traffic(&self) -> Traffic {
        let has_smps = self.requests.iter().any(|request| request.class().is_smp());
        if has_smps { Traffic::Smp } else { Traffic::General }
    }

    fn request(&mut self, &index: &usize) -> Option<Request> {
        Some(self.requests[index])
    }

    fn complete(&mut self, index: usize, outcome: Outcome<'_>, _: &mut Queue<usize>) {
        (self.each)(index, outcome);
    }
}

impl Client {
    /// Sends many requests, several at a time, and returns the reply to each in their order.
    /// At most two are in flight to one route or LID.
    pub fn call_all(&mut self, requests: &[Request]) -> Result<Vec<Result<Vec<u8>, Failure>>> {
        let mut replies = vec![Err(Failure::Timeout); requests.len()];
        self.for_each(requests, |index, outcome| replies[index] = outcome.reply.map(Vec::from))?;
        Ok(replies)
    }

    /// Like [`call_all`](Self::call_all), handing over each outcome as it arrives.
    #[doc(hidden)]
    pub fn for_each(
        &mut self,
        requests: &[Request],
        mut each: impl FnMut(usize, Outcome<'_>),
    ) -> Result<()> {
        let mut refused = Vec::new();
        self.run_batch(requests, |index, outcome| {
            if outcome.reply == Err(Failure::Unsendable) && grh::lacks_guid(&requests[index]) {
                refused.push(index);
            } else {
                each(index, outcome);
            }
        })?;
        for index in refused {
            self.run_with_grh(requests[index], &mut |outcome| each(index, outcome))?;
        }
        Ok(())
    }

    pub(super) fn run_batch(
        &mut self,
        requests: &[Request],
        each: impl FnMut(usize, Outcome<'_>),
    ) -> Result<()> {
        let lane = |request: &Request| {
            Lane(FxBuildHasher.hash_one((request.address.lid, request.mad.path())))
        };
        let queue = requests.iter().map(lane).zip(0..).collect();
        self.run(&mut Batch { requests, each }, queue)
    }

    /// Sends one request, and reads its reply.
    pub(super) fn ask<T>(
        &mut self,
        request: Request,
        read: impl Fn(&[u8]) -> Result<T, Failure>,
    ) -> Result<T> {
        self.ask_for_outcome(request, |outcome| read(outcome.reply?))
    }

    /// The same, where the times matter too.
    pub(super) fn ask_for_outcome<T>(
        &mut self,
        request: Request,
        read: impl Fn(Outcome<'_>) -> Result<T, Failure>,
    ) -> Result<T> {
        let mut result = Err(Failure::Timeout);
        self.for_each(&[request], |_, outcome| result = read(outcome))?;
        result.map_err(|failure| Error::Failed { request: request.to_string(), failure })
    }
}
