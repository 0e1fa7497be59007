//! The engine, driven by the client over a scripted transport with a virtual clock.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use super::EarlyRetry;
use crate::umad::LocalPort;
use crate::wire::*;
use crate::*;

const MS: Duration = Duration::from_millis(1);

/// What becomes of one attempt.
enum Fate {
    Reply(Vec<u8>),
    /// The reply comes after this long.
    Slow(Duration),
    /// The kernel reports the timeout.
    Lost,
    /// Nothing is ever reported.
    Vanishes,
}

fn ok(mad: Mad) -> Fate {
    status(mad, Status::OK)
}

fn status(mad: Mad, status: Status) -> Fate {
    Fate::Reply(mad.reply(status).bytes().to_vec())
}

#[derive(Default)]
struct Log {
    sent: Vec<(Duration, Address, Mad)>,
    most_in_flight: usize,
}

struct Script<F> {
    fate: F,
    port: LocalPort,
    now: Duration,
    due: Vec<(Duration, Vec<u8>, bool)>,
    current: Vec<u8>,
    log: Arc<Mutex<Log>>,
}

impl<F> Sealed for Script<F> {}

impl<F: FnMut(usize, &Address, Mad) -> Fate + Send> Transport for Script<F> {
    fn local_port(&mut self) -> io::Result<LocalPort> {
        Ok(self.port.clone())
    }

    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()> {
        assert!(!timeout.is_zero());
        let mut mad = Mad::from_bytes(message);
        let mut log = self.log.lock().unwrap();
        log.sent.push((self.now, *to, mad));
        let tid = mad.header().tid();
        mad.header_mut().set_tid(tid | 0xabcd << 32);
        match (self.fate)(log.sent.len(), to, mad) {
            Fate::Reply(reply) => self.due.push((self.now + MS / 10, reply, false)),
            Fate::Slow(delay) => {
                self.due.push((self.now + delay, mad.reply(Status::OK).bytes().to_vec(), false));
            }
            Fate::Lost => self.due.push((self.now + timeout, mad.bytes()[..24].to_vec(), true)),
            Fate::Vanishes => {}
        }
        log.most_in_flight = log.most_in_flight.max(self.due.len());
        Ok(())
    }

    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        self.due.sort_by_key(|due| due.0);
        if self.due.first().is_none_or(|due| due.0 > deadline) {
            self.now = self.now.max(deadline);
            return Ok(None);
        }
        let timed_out;
        (self.now, self.current, timed_out) = self.due.remove(0);
        Ok(Some(Received::new(Address::gsi(Lid(1)), &self.current, timed_out, self.now)))
    }

    fn serve(&mut self, _: &Mad) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn epoch(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}

fn client_on(
    state: PortState,
    options: Options,
    fate: impl FnMut(usize, &Address, Mad) -> Fate + Send + 'static,
) -> (Client, Arc<Mutex<Log>>) {
    let mut port = LocalPort::new("test", 1);
    (port.state, port.lid, port.sm_lid, port.sm_sl) = (state, Lid(1), Lid(2), 5);
    port.pkeys = [0x8001, 0x7fff, 0xffff, 0x8002].map(PKey).into();
    let log = Arc::<Mutex<Log>>::default();
    let script = Script { fate, port, now: MS, due: vec![], current: vec![], log: log.clone() };
    (Client::new(script, options).unwrap(), log)
}

fn client(
    fate: impl FnMut(usize, &Address, Mad) -> Fate + Send + 'static,
) -> (Client, Arc<Mutex<Log>>) {
    client_on(PortState::Active, Options::default(), fate)
}

fn local(client: &mut Client) -> Result<NodeInfo, Option<Failure>> {
    client.get(DrPath::LOCAL, 0).map_err(|error| error.failure())
}

fn elapsed(client: &Client) -> Duration {
    client.time().duration_since(SystemTime::UNIX_EPOCH).unwrap()
}

fn probes(ports: impl Iterator<Item = u8>) -> Vec<Request> {
    ports.map(|port| Request::get::<NodeInfo>(DrPath::new(&[1, port]).unwrap(), 0)).collect()
}

#[test]
fn each_attempt_has_a_fresh_tid_and_the_third_is_the_last() {
    let (mut client, log) = client(|_, _, _| Fate::Lost);
    assert_eq!(local(&mut client), Err(Some(Failure::Timeout)));
    let log = log.lock().unwrap();
    let times: Vec<_> = log.sent.iter().map(|sent| sent.0.as_millis()).collect();
    assert_eq!(times, [1, 501, 1001]);
    let tids: std::collections::HashSet<_> = log.sent.iter().map(|s| s.2.header().tid()).collect();
    assert_eq!(tids.len(), 3);
}

#[test]
fn a_send_that_the_kernel_never_reports_meets_the_backstop() {
    let (mut client, log) = client(|n, _, mad| if n == 1 { Fate::Vanishes } else { ok(mad) });
    assert!(local(&mut client).is_ok());
    assert_eq!(log.lock().unwrap().sent[1].0.as_millis(), 801);
}

#[test]
fn a_reply_to_an_earlier_attempt_is_ignored() {
    let mut first = None;
    let (mut client, _) = client(move |n, _, mad| match n {
        1 => (first = Some(mad), Fate::Lost).1,
        2 => ok(first.unwrap().with(NodeInfo::default().set_num_ports(1))),
        _ => ok(mad.with(NodeInfo::default().set_num_ports(3))),
    });
    assert_eq!(local(&mut client).unwrap().num_ports(), 3);
}

#[test]
fn short_replies_and_replies_to_other_questions_are_retried() {
    let faults: [fn(Mad) -> Fate; 3] = [
        |mad| Fate::Reply(mad.reply(Status::OK).bytes()[..100].to_vec()),
        |mut mad| (mad.header_mut().set_attribute(0x15).tid(), ok(mad)).1,
        |mut mad| (mad.header_mut().set_modifier(4).tid(), ok(mad)).1,
    ];
    for fault in faults {
        let (mut client, log) = client(move |_, _, mad| fault(mad));
        assert_eq!(local(&mut client), Err(Some(Failure::Garbled)));
        assert_eq!(log.lock().unwrap().sent.len(), 3);
    }
}

#[test]
fn a_busy_device_is_asked_again_later_but_a_refusal_is_final() {
    let (mut busy, log) = client(|n, _, mad| status(mad, Status(u16::from(n < 5))));
    assert!(local(&mut busy).is_ok());
    assert_eq!(log.lock().unwrap().sent[4].0.as_millis(), 1 + 5 + 10 + 20 + 40);

    let (mut stuck, _) = client(|_, _, mad| status(mad, Status::BUSY));
    assert_eq!(local(&mut stuck), Err(Some(Failure::Busy)));

    let (mut refusing, log) = client(|_, _, mad| status(mad, Status::INVALID_VALUE));
    assert_eq!(local(&mut refusing), Err(Some(Failure::Status(Status::INVALID_VALUE))));
    assert_eq!(log.lock().unwrap().sent.len(), 1);
}

#[test]
fn windows_hold_for_smps_for_other_classes_and_for_one_device() {
    let perf = |lid| Request::perf::<PortCounters>(Lid(lid), 1);
    for (requests, most) in [
        (probes(1..=200), 8),
        (probes([7; 200].into_iter()), 2),
        ((1..=500).map(perf).collect(), 128),
        ([9; 500].map(perf).into(), 2),
    ] {
        let (mut client, log) = client(|_, _, mad| ok(mad));
        assert!(client.call_all(&requests).unwrap().iter().all(Result::is_ok));
        assert_eq!(log.lock().unwrap().most_in_flight, most);
    }
}

#[test]
fn silent_devices_leave_the_window_but_only_64_of_them() {
    let run = |silent: u8| {
        let (mut client, log) = client(move |_, _, mad| match mad.path().unwrap().ports()[1] {
            port if (1..=silent).contains(&port) => Fate::Lost,
            _ => ok(mad),
        });
        let replies = client.call_all(&probes(0..=250)).unwrap();
        assert_eq!(replies.iter().filter(|reply| reply.is_err()).count(), silent.into());
        (elapsed(&client), log.lock().unwrap().most_in_flight)
    };
    assert!(run(50).0 < run(1).0 + 200 * MS);
    assert_eq!(run(200).1, 8 + 64);
}

/// A client that has learned the round trip, whose attempts count from 1 after that.
fn warm_client(
    mut fate: impl FnMut(usize, Mad) -> Fate + Send + 'static,
) -> (Client, Arc<Mutex<Log>>) {
    let (mut client, log) = client(move |n, _, mad| match mad.path().unwrap().ports() {
        [] => ok(mad),
        _ => fate(n, mad),
    });
    local(&mut client).unwrap();
    log.lock().unwrap().sent.clear();
    (client, log)
}

fn retried(early_retry: EarlyRetry, ports: impl Iterator<Item = u8>) -> Vec<Request> {
    probes(ports).into_iter().map(|probe| probe.attempts(4).early_retry(early_retry)).collect()
}

/// When each attempt was sent, and whether with the transaction ID of the one before.
fn attempts(log: &Mutex<Log>) -> Vec<(u128, bool)> {
    let (mut attempts, mut last_tid) = (Vec::new(), 0);
    for (at, _, mad) in &log.lock().unwrap().sent {
        attempts.push((at.as_millis() - 1, mad.header().tid() == last_tid));
        last_tid = mad.header().tid();
    }
    attempts
}

#[test]
fn an_early_retry_keeps_the_tid_and_the_last_attempt_gets_the_whole_timeout() {
    for (early_retry, expected) in [
        (EarlyRetry::Never, [(0, false), (500, false), (1000, false), (1500, false)]),
        (EarlyRetry::AfterLoss, [(0, false), (500, false), (550, true), (600, true)]),
        (EarlyRetry::AtOnce, [(0, false), (50, true), (100, true), (150, true)]),
    ] {
        let (mut client, log) = warm_client(|_, _| Fate::Lost);
        assert_eq!(client.call_all(&retried(early_retry, 1..=1)).unwrap(), [Err(Failure::Timeout)]);
        assert_eq!(attempts(&log), expected);
        assert_eq!(elapsed(&client).as_millis() - 1, expected[3].0 + 500);
    }
}

#[test]
fn there_is_no_early_retry_until_a_round_trip_is_known() {
    let (mut client, log) = client(|_, _, _| Fate::Lost);
    client.call_all(&retried(EarlyRetry::AtOnce, 1..=1)).unwrap();
    assert_eq!(attempts(&log), [(0, false), (500, false), (1000, false), (1500, false)]);
}

#[test]
fn a_tid_that_the_kernel_has_not_given_back_is_not_used_again() {
    let (mut client, log) = warm_client(|n, mad| if n == 1 { Fate::Vanishes } else { ok(mad) });
    assert!(client.call_all(&retried(EarlyRetry::AtOnce, 1..=1)).unwrap()[0].is_ok());
    assert_eq!(attempts(&log), [(0, false), (125, false)]);
}

#[test]
fn a_prompt_reply_to_an_early_retry_shows_a_loss_and_a_late_one_does_not() {
    for (delay, expected) in [(MS / 10, 1), (20 * MS, 0)] {
        let (mut client, _) = warm_client(move |n, _| match n {
            1 => Fate::Lost,
            _ => Fate::Slow(delay),
        });
        let mut lost = None;
        client.for_each(&retried(EarlyRetry::AtOnce, 1..=1), |_, it| lost = Some(it.lost)).unwrap();
        assert_eq!(lost, Some(expected));
    }
}

#[test]
fn after_a_slow_reply_early_retries_wait_twice_as_long_as_it_took_for_a_while() {
    let (mut client, log) = warm_client(|_, mad| match mad.path().unwrap().ports()[1] {
        1 => Fate::Slow(90 * MS),
        2 => Fate::Lost,
        _ => ok(mad),
    });
    let wait_after = |client: &mut Client, pause| {
        client.sleep(pause).unwrap();
        client.call_all(&retried(EarlyRetry::AfterLoss, 3..=200)).unwrap();
        log.lock().unwrap().sent.clear();
        client.call_all(&retried(EarlyRetry::AtOnce, 2..=2)).unwrap();
        attempts(&log)[1].0 - attempts(&log)[0].0
    };
    // What is never retried early, such as a question to the SA, may be as slow as it likes.
    client.call_all(&retried(EarlyRetry::Never, 1..=1)).unwrap();
    assert_eq!(wait_after(&mut client, MS), 50);
    client.call_all(&retried(EarlyRetry::AfterLoss, 1..=1)).unwrap();
    assert_eq!(wait_after(&mut client, MS), 180);
    assert_eq!(wait_after(&mut client, 30_000 * MS), 50);
}

#[test]
fn early_retries_keep_to_the_window_and_the_64_beside_it() {
    let (mut client, log) = warm_client(|_, _| Fate::Lost);
    client.call_all(&retried(EarlyRetry::AtOnce, 1..=200)).unwrap();
    assert_eq!(log.lock().unwrap().most_in_flight, 8 + 64);
    // Each attempt holds its place in the window until it is overdue, after 10 ms.
    let log = log.lock().unwrap();
    assert_eq!(log.sent.len(), 800);
    assert!(log.sent.windows(9).all(|sent| sent[8].0 - sent[0].0 >= 10 * MS));
}

#[test]
fn redirects_are_followed_but_not_forever() {
    let redirect = |mad: Mad, lid| {
        let mut to = ClassPortInfo::default();
        to.set_redirect_lid(Lid(lid)).set_redirect_qp(77).set_redirect_qkey(5).set_redirect_sl(3);
        status(mad.with(to.set_redirect_pkey(PKey(0x0002))), Status::REDIRECT)
    };
    let (mut once, log) =
        client(move |_, to, mad| if to.qp == 1 { redirect(mad, 9) } else { ok(mad) });
    once.perf::<PortCounters>(Lid(4), 1).unwrap();
    let to = log.lock().unwrap().sent[1].1;
    assert_eq!((to.lid, to.qp, to.qkey, to.sl, to.pkey_index), (Lid(9), 77, 5, Some(3), Some(3)));

    for (lid, sends) in [(9, 4), (0, 1)] {
        let (mut client, log) = client(move |_, _, mad| redirect(mad, lid));
        let error = client.perf::<PortCounters>(Lid(4), 1).unwrap_err();
        assert_eq!(error.failure(), Some(Failure::Redirect));
        assert_eq!(log.lock().unwrap().sent.len(), sends);
    }
}

#[test]
fn each_class_gets_its_own_address_and_only_smps_get_the_m_key() {
    let options = Options::default().m_key(0x1234).sl(2);
    let (mut client, log) = client_on(PortState::Active, options, |_, _, mad| ok(mad));
    client.get::<NodeInfo>(Lid(4), 0).unwrap();
    client.perf::<PortCounters>(Lid(4), 1).unwrap();
    client.sa(SaQuery::<NodeRecord>::default()).unwrap();
    let log = log.lock().unwrap();
    let sent =
        log.sent.iter().map(|(_, to, mad)| (to.lid.0, to.qp, to.sl, to.pkey_index, mad.m_key()));
    assert_eq!(
        sent.collect::<Vec<_>>(),
        [
            (4, 0, Some(0), Some(0), 0x1234),
            (4, 1, Some(2), Some(2), 0),
            (2, 1, Some(5), Some(2), 0)
        ]
    );
}

#[test]
fn nothing_goes_to_a_lid_before_the_port_is_active() {
    let (mut client, log) = client_on(PortState::Init, Options::default(), |_, _, mad| ok(mad));
    assert!(matches!(client.get::<NodeInfo>(Lid(4), 0), Err(Error::NotActive(_))));
    assert!(matches!(client.perf::<PortCounters>(Lid(4), 1), Err(Error::NotActive(_))));
    assert_eq!(log.lock().unwrap().sent.len(), 0);
    assert!(local(&mut client).is_ok());
}

#[test]
fn cancelling_stops_a_wait_until_it_is_reset() {
    let cancel = Cancel::default();
    let options = Options::default().cancel(cancel.clone());
    let trigger = cancel.clone();
    let (mut client, _) = client_on(PortState::Active, options, move |n, _, mad| match n {
        1 => (trigger.cancel(), Fate::Lost).1,
        _ => ok(mad),
    });
    assert!(matches!(client.get::<NodeInfo>(DrPath::LOCAL, 0), Err(Error::Cancelled)));
    assert!(elapsed(&client) <= 101 * MS);
    cancel.reset();
    assert!(local(&mut client).is_ok());
}
