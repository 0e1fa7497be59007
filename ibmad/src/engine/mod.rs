//! Many requests in flight: window, retries and deadlines. Shared with `ibfabric`; not a public
//! interface.
//!
//! The engine does no I/O and reads no clock. [`Client::run`](crate::Client::run) moves bytes
//! between it and a transport, and a [`Workload`] supplies the requests.

mod context;
mod lanes;
mod timing;
mod verdict;
mod workload;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

pub(crate) use context::Context;
pub use lanes::{Lane, Queue};
pub use timing::EarlyRetry;
pub(crate) use workload::attribute_in;
pub use workload::{Outcome, Traffic, Workload};

use crate::wire::{self, Class, Gid, Guid, Header};
use crate::{Failure, Grh, Options, Received, Request};
use verdict::Verdict;

/// How many overdue requests may wait outside the window.
const MAX_OVERDUE: usize = 64;
const MAX_REDIRECTS: u8 = 3;
/// A busy device is asked again after this pause, which doubles each time.
const FIRST_BUSY_PAUSE: Duration = Duration::from_millis(5);
const MAX_BUSY: u8 = 8;
/// The GUID at which every subnet's SA listens.
const SA_GUID: Guid = Guid(0x0200_0000_0000_0002);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// In the line to be sent.
    Ready,
    /// Sent. The kernel should report a timeout first; `backstop` covers the cases where it won't.
    Sent { at: Duration, backstop: Duration },
    /// Waiting for a busy device.
    Paused { until: Duration },
}

/// What a flight counts against.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Window,
    Overdue,
    /// It was overdue, and now waits for room in the window to be sent again.
    None,
}

/// Attempts with short timeouts, whose transaction ID the next attempt takes over.
#[derive(Clone, Copy)]
struct Series {
    first_sent_at: Duration,
    timed_out: u8,
}

/// A request from its first attempt to its outcome.
struct Flight<T> {
    task: T,
    lane: Lane,
    request: Request,
    phase: Phase,
    place: Place,
    series: Option<Series>,
    lost: u8,
    busy: u8,
    redirects: u8,
}

/// One run of a workload.
pub(crate) struct Engine<'a, W: Workload> {
    pub(crate) context: &'a mut Context,
    workload: &'a mut W,
    queue: Queue<W::Task>,
    /// Indexed by the low byte of the transaction ID.
    flights: Vec<Option<Flight<W::Task>>>,
    free: Vec<u8>,
    ready: VecDeque<u8>,
    window: usize,
    in_window: usize,
    overdue: usize,
    /// No flight needs attention before this.
    wake_at: Duration,
}

impl<'a, W: Workload> Engine<'a, W> {
    pub(crate) fn new(
        context: &'a mut Context,
        workload: &'a mut W,
        queue: Queue<W::Task>,
    ) -> Self {
        let window = match workload.traffic() {
            Traffic::Smp => context.options.smp_window,
            Traffic::General => Options::MAX_WINDOW,
        };
        Self {
            context,
            workload,
            queue,
            flights: Vec::new(),
            free: Vec::new(),
            ready: VecDeque::new(),
            window,
            in_window: 0,
            overdue: 0,
            wake_at: Duration::MAX,
        }
    }

    /// The requests begun and not ended. With none, and no [`next`](Self::next), all is done.
    pub(crate) fn in_flight(&self) -> usize {
        self.flights.len() - self.free.len()
    }

    /// When [`on_time`](Self::on_time) next has something to do.
    pub(crate) fn wake_at(&self) -> Duration {
        self.wake_at
    }

    /// The next flight to send, if the window has room. Retries go first.
    pub(crate) fn next(&mut self) -> Option<u8> {
        let has_room = self.in_window < self.window;
        let fits = |&slot: &u8| has_room || self.flight(slot).place == Place::Window;
        if let Some(place) = self.ready.iter().position(fits) {
            return self.ready.remove(place);
        }
        while has_room && let Some((lane, task)) = self.queue.take() {
            match self.workload.request(&task) {
                Some(request) => return Some(self.admit(lane, task, request)),
                None => self.queue.release(lane),
            }
        }
        None
    }

    fn admit(&mut self, lane: Lane, task: W::Task, request: Request) -> u8 {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.flights.push(None);
            (self.flights.len() - 1) as u8
        });
        self.in_window += 1;
        self.flights[usize::from(slot)] = Some(Flight {
            task,
            lane,
            request,
            phase: Phase::Ready,
            place: Place::Window,
            series: None,
            lost: 0,
            busy: 0,
            redirects: 0,
        });
        slot
    }

    pub(crate) fn request(&self, slot: u8) -> &Request {
        &self.flight(slot).request
    }

    /// Starts an attempt: the caller must now send the request, with this timeout.
    pub(crate) fn start(&mut self, slot: u8, now: Duration) -> (&Request, Duration) {
        let short_timeout = self.short_timeout(slot);
        let context = &mut *self.context;
        let flight = self.flights[usize::from(slot)].as_mut().expect("the slot is in use");
        if flight.place == Place::None {
            flight.place = Place::Window;
            self.in_window += 1;
        }

        let request = &mut flight.request;
        if flight.series.is_none() {
            request.mad.header_mut().set_tid(context.fresh_tid(slot));
            if short_timeout.is_some() {
                flight.series = Some(Series { first_sent_at: now, timed_out: 0 });
            }
        }
        context.fill_in(request);

        let timeout = short_timeout.unwrap_or(context.timeout(request));
        let backstop = now + timeout + timeout / 2 + Duration::from_millis(50);
        flight.phase = Phase::Sent { at: now, backstop };
        self.wake_at = self.wake_at.min(backstop).min(now + context.timing.patience());
        tracing::trace!("send {request}");
        (request, timeout)
    }

    /// The timeout of a flight's next attempt, if it may be [retried early](EarlyRetry).
    #[inline]
    fn short_timeout(&self, slot: u8) -> Option<Duration> {
        let flight = self.flight(slot);
        let may_retry_early = match flight.request.early_retry {
            EarlyRetry::Never => false,
            EarlyRetry::AfterLoss => flight.lost > 0,
            EarlyRetry::AtOnce => true,
        };
        if !may_retry_early || flight.lost + 1 >= self.attempts_of(slot) {
            return None;
        }
        let windows = self.in_flight().div_ceil(self.window) as u32;
        self.context.timing.short_timeout(windows)
    }

    fn attempts_of(&self, slot: u8) -> u8 {
        self.flight(slot).request.attempts.unwrap_or(self.context.options.attempts)
    }

    /// The transport would not send this flight.
    pub(crate) fn on_unsendable(&mut self, slot: u8, now: Duration) {
        let prefix = self.context.gid.prefix();
        let request = &mut self.flight_mut(slot).request;
        let guid = if request.class() == Class::SA { Some(SA_GUID) } else { request.port_guid };
        match guid {
            // This is how Linux says that the port requires a global route header.
            Some(guid) if request.address.grh.is_none() => {
                request.address.grh = Some(Grh::new(Gid::new(prefix, guid)));
                self.retry(slot);
            }
            _ => self.finish(slot, Err(Failure::Unsendable), now),
        }
    }

    pub(crate) fn on_message(&mut self, received: Received<'_>, now: Duration) {
        let Some((slot, sent_at)) = self.attempt_answered_by(&received) else {
            return tracing::trace!("ignore {}", wire::describe(received.message));
        };
        if received.timed_out {
            if let Some(series) = &mut self.flight_mut(slot).series {
                series.timed_out += 1;
            }
            return self.on_lost(slot, Failure::Timeout, now);
        }
        tracing::trace!("recv {}", wire::describe(received.message));
        self.time_reply(slot, sent_at, now);

        match verdict::judge(&self.flight(slot).request, received.message) {
            Verdict::Answered => self.finish(slot, Ok(received.message), now),
            Verdict::Failed(failure) => self.finish(slot, Err(failure), now),
            Verdict::Garbled => self.on_lost(slot, Failure::Garbled, now),
            Verdict::Busy => self.on_busy(slot, now),
            Verdict::Redirect(_) if self.flight(slot).redirects == MAX_REDIRECTS => {
                self.finish(slot, Err(Failure::Redirect), now);
            }
            Verdict::Redirect(to) => {
                let pkey_index = self.context.pkey_index(to.redirect_pkey());
                let flight = self.flight_mut(slot);
                tracing::debug!("{}: redirected to LID {}", flight.request, to.redirect_lid());
                flight.redirects += 1;
                verdict::redirect(&mut flight.request.address, &to, pkey_index);
                self.retry(slot);
            }
        }
    }

    /// Learns from how long a reply took, and ends any series: other replies to it are ignored.
    #[inline]
    fn time_reply(&mut self, slot: u8, mut sent_at: Duration, now: Duration) {
        let timing = &mut self.context.timing;
        let flight = self.flights[usize::from(slot)].as_mut().expect("the slot is in use");
        // A reply does not say which attempt of a series it is to. Unless it follows the last at
        // once, the device is slow, and has lost nothing that we know of.
        if let Some(series) = flight.series.take()
            && !timing.is_prompt(now.saturating_sub(sent_at))
        {
            sent_at = series.first_sent_at;
            flight.lost -= series.timed_out;
        }
        timing.note_reply(flight.request.early_retry, sent_at, now);
    }

    fn attempt_answered_by(&self, received: &Received<'_>) -> Option<(u8, Duration)> {
        let header = Header::of(received.message)?;
        let slot = header.tid() as u8;
        let flight = self.flights.get(usize::from(slot))?.as_ref()?;
        let Phase::Sent { at, .. } = flight.phase else { return None };
        // Linux overwrites the upper half. Someone else's request may carry the same ID.
        let same = header.tid() as u32 == flight.request.mad.header().tid() as u32;
        (same && (received.timed_out || header.method().is_response())).then_some((slot, at))
    }

    /// Ends pauses, gives up on attempts past their backstop, and moves overdue ones aside.
    pub(crate) fn on_time(&mut self, now: Duration) {
        if now < self.wake_at {
            return;
        }
        self.wake_at = Duration::MAX;
        let patience = self.context.timing.patience();
        for slot in 0..self.flights.len() {
            let Some(flight) = &mut self.flights[slot] else { continue };
            let (overdue_at, end) = match flight.phase {
                Phase::Ready => continue,
                Phase::Sent { at, backstop } => (at + patience, backstop),
                Phase::Paused { until } => (now, until),
            };
            if end <= now {
                match flight.phase {
                    Phase::Paused { .. } => self.retry(slot as u8),
                    _ => {
                        // The kernel may still hold the transaction ID, and would refuse it.
                        flight.series = None;
                        self.on_lost(slot as u8, Failure::Timeout, now);
                    }
                }
                continue;
            }
            let is_in_window = flight.place == Place::Window;
            if is_in_window && overdue_at <= now && self.overdue < MAX_OVERDUE {
                flight.place = Place::Overdue;
                self.in_window -= 1;
                self.overdue += 1;
            } else if is_in_window {
                // With no room aside, look again when some may have been made.
                let again = if overdue_at <= now { now + patience } else { overdue_at };
                self.wake_at = self.wake_at.min(again);
            }
            self.wake_at = self.wake_at.min(end);
        }
    }

    fn on_lost(&mut self, slot: u8, failure: Failure, now: Duration) {
        let attempts = self.attempts_of(slot);
        let flight = self.flight_mut(slot);
        flight.lost += 1;
        tracing::debug!("{}: {failure} (attempt {} of {attempts})", flight.request, flight.lost);
        if flight.lost < attempts {
            self.retry(slot);
        } else {
            self.finish(slot, Err(failure), now);
        }
    }

    fn on_busy(&mut self, slot: u8, now: Duration) {
        let flight = self.flight_mut(slot);
        if flight.busy == MAX_BUSY {
            return self.finish(slot, Err(Failure::Busy), now);
        }
        tracing::debug!("{}: busy", flight.request);
        let until = now + FIRST_BUSY_PAUSE * (1 << flight.busy);
        flight.busy += 1;
        flight.phase = Phase::Paused { until };
        self.wake_at = now;
    }

    fn retry(&mut self, slot: u8) {
        let flight = self.flight_mut(slot);
        flight.phase = Phase::Ready;
        // If it kept its place, a window full of overdue attempts would hold it up until they end.
        if flight.place == Place::Overdue {
            flight.place = Place::None;
            self.overdue -= 1;
        }
        self.ready.push_back(slot);
    }

    fn finish(&mut self, slot: u8, reply: Result<&[u8], Failure>, now: Duration) {
        let flight = self.flights[usize::from(slot)].take().expect("the slot is in use");
        self.free.push(slot);
        match flight.place {
            Place::Window => self.in_window -= 1,
            Place::Overdue => self.overdue -= 1,
            Place::None => {}
        }
        self.queue.release(flight.lane);
        let sent_at = match flight.phase {
            Phase::Sent { at, .. } => at,
            _ => now,
        };
        let outcome = Outcome { reply, lost: flight.lost, sent_at, at: now };
        self.workload.complete(flight.task, outcome, &mut self.queue);
    }

    fn flight(&self, slot: u8) -> &Flight<W::Task> {
        self.flights[usize::from(slot)].as_ref().expect("the slot is in use")
    }

    fn flight_mut(&mut self, slot: u8) -> &mut Flight<W::Task> {
        self.flights[usize::from(slot)].as_mut().expect("the slot is in use")
    }
}

// A slot's number must fit the low byte of a transaction ID.
const _: () = assert!(Options::MAX_WINDOW + MAX_OVERDUE <= 256);
