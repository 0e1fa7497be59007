//! Questions whose answers lead to more questions.

use ibmad::engine::{EarlyRetry, Lane, Outcome, Queue, Traffic, Workload};
use ibmad::wire::{Attribute, Class, Lid, Mad, Method, SmInfo, SmpAttribute};
use ibmad::{Address, Client, Failure, Request};

use super::{DirectedRoute, Patience};
use crate::Result;
use crate::model::{Fabric, Node, Port, PortId, Retries};

/// So many silences are not a few dead hosts, but something that any route by LID may cross.
pub(in crate::collect) const MANY_LOST: usize = 16;

/// A request, and how hard to try.
#[derive(Clone, Copy)]
pub(in crate::collect) struct Question {
    request: Request,
    patience: Patience,
    exact_attempts: Option<u8>,
    early_retry: EarlyRetry,
}

impl Question {
    #[inline]
    pub(super) fn new(request: Request) -> Self {
        let (patience, early_retry) = (Patience::Usual, EarlyRetry::Never);
        Self { request, patience, exact_attempts: None, early_retry }
    }

    /// A Get by directed route.
    #[inline]
    pub(in crate::collect) fn get<A: SmpAttribute>(route: &DirectedRoute, modifier: u32) -> Self {
        let mut question = Self::new(Request::get::<A>(route.path, modifier));
        // A process answers for SMInfo, and may be busy with a sweep for seconds.
        if A::ID != SmInfo::ID {
            question.early_retry = EarlyRetry::AfterLoss;
        }
        if route.is_lossy { question.patience(Patience::Utmost).expect_loss() } else { question }
    }

    /// A MAD that the switches route by LID.
    #[inline]
    pub(in crate::collect) fn by_lid(mad: Mad, to: Address) -> Self {
        let mut question = Self::new(Request::new(mad, to));
        // The SA may be busy too, a register may wait for a module's slow bus, and a Set writes.
        if mad.header().class() == Class::PERF && mad.header().method() == Method::GET {
            question.early_retry = EarlyRetry::AfterLoss;
        }
        question
    }

    /// A MAD for an agent of an end port, at this service level or the client's.
    #[inline]
    pub(in crate::collect) fn to_agent(mad: Mad, end: Port<'_>, lid: Lid, sl: Option<u8>) -> Self {
        let mut to = Address::gsi(lid);
        to.sl = sl;
        let mut question = Self::by_lid(mad, to);
        question.request = question.request.port_guid(end.guid());
        question
    }

    /// With at least this patience.
    #[inline]
    pub(in crate::collect) fn patience(mut self, patience: Patience) -> Self {
        self.patience = self.patience.max(patience);
        self
    }

    /// Where requests are known to get lost, not even the first attempt is waited for in full.
    #[inline]
    pub(in crate::collect) fn expect_loss(mut self) -> Self {
        if self.early_retry == EarlyRetry::AfterLoss {
            self.early_retry = EarlyRetry::AtOnce;
        }
        self
    }

    /// For a collector that counts the attempts itself.
    #[inline]
    pub(in crate::collect) fn exact_attempts(mut self, attempts: u8) -> Self {
        self.exact_attempts = Some(attempts);
        self
    }
}

/// How an inquiry's requests find their devices.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::collect) enum Routing {
    Directed,
    ByLid,
    /// By LID, in a fabric that has been seen to lose requests.
    ByLidWithLosses,
    /// By LID, and with no more than the usual attempts, as all will soon be asked again.
    ByLidInHaste,
}

impl Routing {
    pub(in crate::collect) fn by_lid(fabric: &Fabric) -> Self {
        // Probes, if there were any, have told a lossy cable from the odd SMP that was dropped.
        let has_losses = match &fabric.sections.probes {
            Some(probes) => probes.iter().any(Retries::is_lossy),
            None => !fabric.retries().is_empty(),
        };
        if has_losses { Self::ByLidWithLosses } else { Self::ByLid }
    }
}

/// A collector's side of [`ask`].
pub(in crate::collect) trait Inquiry {
    /// A small note of what to ask. The question is made from it at the last moment.
    type Task: Copy;

    /// The device that answers. At most two requests are in flight to each.
    fn lane(&self, task: Self::Task) -> Lane;

    /// The question for a task, or `None` to drop the task.
    fn question(&mut self, task: Self::Task) -> Option<Question>;

    /// Takes the answer, or the failure once patience has run out. It may queue more tasks.
    fn answer(&mut self, task: Self::Task, outcome: Outcome<'_>, queue: &mut Queue<Self::Task>);

    /// Queues a task ahead of the others, to finish with one device before starting on more.
    #[inline]
    fn ask_next(&self, task: Self::Task, queue: &mut Queue<Self::Task>) {
        queue.push_front(self.lane(task), task);
    }

    /// Queues a task behind the others.
    #[inline]
    fn ask_later(&self, task: Self::Task, queue: &mut Queue<Self::Task>) {
        queue.push(self.lane(task), task);
    }
}

#[inline]
pub(in crate::collect) fn lane(node: Node<'_>) -> Lane {
    Lane(node.id().index() as u64)
}

/// An unknown neighbour goes by the port that leads to it, above the lanes of all nodes.
#[inline]
pub(in crate::collect) fn lane_beyond(port: PortId) -> Lane {
    Lane(1 << 32 | port.index() as u64)
}

/// Asks the queued questions, many at a time, and all that they lead to.
pub(in crate::collect) fn ask<I: Inquiry>(
    client: &mut Client,
    routing: Routing,
    inquiry: &mut I,
    queue: Queue<I::Task>,
) -> Result<()> {
    let mut asker = Asker { inquiry, routing, usual_attempts: client.attempts(), lost_by_lid: 0 };
    Ok(client.run(&mut asker, queue)?)
}

/// Stands between an inquiry and the engine, and applies the rule for patience.
struct Asker<'a, I> {
    inquiry: &'a mut I,
    routing: Routing,
    usual_attempts: u8,
    /// The requests by LID that have lost an attempt.
    lost_by_lid: usize,
}

impl<I: Inquiry> Workload for Asker<'_, I> {
    type Task = I::Task;

    fn traffic(&self) -> Traffic {
        if self.routing == Routing::Directed { Traffic::Smp } else { Traffic::General }
    }

    #[inline]
    fn request(&mut self, &task: &I::Task) -> Option<Request> {
        let mut question = self.inquiry.question(task)?;
        if self.routing == Routing::ByLidWithLosses {
            question = question.patience(Patience::MaybeLossy);
        }
        if self.routing == Routing::ByLidInHaste {
            question.patience = Patience::Usual;
        }
        if self.routing == Routing::ByLidWithLosses || self.lost_by_lid >= MANY_LOST {
            question = question.expect_loss();
        }
        let by_rule = question.patience.attempts(self.usual_attempts);
        let attempts = question.exact_attempts.unwrap_or(by_rule);
        Some(question.request.attempts(attempts).early_retry(question.early_retry))
    }

    #[inline]
    fn complete(&mut self, task: I::Task, outcome: Outcome<'_>, queue: &mut Queue<I::Task>) {
        self.lost_by_lid += usize::from(outcome.lost > 0 && self.routing != Routing::Directed);
        // An answer to a second attempt is proof of loss. Silence alone is not.
        if self.routing == Routing::ByLid && outcome.reply.is_ok() && outcome.lost > 0 {
            self.routing = Routing::ByLidWithLosses;
        }
        // A request that set out before that proof has not had its due.
        if self.routing == Routing::ByLidWithLosses
            && matches!(outcome.reply, Err(Failure::Timeout | Failure::Garbled))
            && outcome.lost < Patience::MaybeLossy.attempts(self.usual_attempts)
        {
            self.inquiry.ask_next(task, queue);
            return;
        }
        self.inquiry.answer(task, outcome, queue);
    }
}
