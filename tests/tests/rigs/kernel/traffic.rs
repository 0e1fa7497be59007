//! Timeouts, retries, transaction IDs, long replies and ping.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::time::Duration;
use std::{iter, thread};

use ibmad::engine::EarlyRetry;
use ibmad::wire::*;
use ibmad::{Error, Failure, Options, Request, Transport};

use super::{FOR_EVER, Server, client, get, open, own_address, request};

const SHORT: Duration = Duration::from_millis(50);

fn patient() -> Options {
    Options::default().timeout(FOR_EVER).attempts(1)
}

fn with_tid(tid: u64) -> Mad {
    let mut mad = get(7);
    mad.header_mut().set_tid(tid);
    mad
}

pub(super) fn a_timeout_returns_only_the_header() {
    let (mut server, mut port) = (Server::of(&get(0)), open());
    port.send(&own_address(0), with_tid(0x1234_5678).bytes(), SHORT).unwrap();
    let on_the_wire = server.next().1.header().tid();
    assert_eq!(on_the_wire as u32, 0x1234_5678);
    assert_ne!(on_the_wire >> 32, 0, "the kernel writes its own upper half");

    let received = port.recv(FOR_EVER).unwrap().unwrap();
    assert_eq!((received.timed_out, received.message.len()), (true, 24));
    assert_eq!(Header::of(received.message).unwrap().tid() as u32, 0x1234_5678);
}

pub(super) fn a_silent_server_gets_three_attempts_with_fresh_tids() {
    let mut server = Server::of(&get(0));
    let error = client(Options::default().timeout(SHORT)).call(request()).unwrap_err();
    assert_eq!(error.failure(), Some(Failure::Timeout));
    let tids: Vec<_> =
        iter::from_fn(|| server.within(10 * SHORT)).map(|(_, mad)| mad.header().tid()).collect();
    assert_eq!((tids.len(), HashSet::<&u64>::from_iter(&tids).len()), (3, 3));
}

pub(super) fn a_retry_is_answered_and_a_late_reply_is_not_taken() {
    let mut server = Server::of(&get(0));
    thread::spawn(move || {
        let first = server.next();
        loop {
            let retry = server.next();
            server.answer(first, 1);
            server.answer(retry, 2);
        }
    });
    let reply = client(Options::default().attempts(20)).call(request()).unwrap();
    assert_eq!(Mad::from_bytes(&reply).data()[0], 2);
}

pub(super) fn an_early_retry_takes_the_late_reply_to_the_attempt_before() {
    let mut server = Server::of(&get(0));
    let server = thread::spawn(move || {
        // From these the client learns the round trip.
        for _ in 0..50 {
            let asked = server.next();
            server.answer(asked, 0);
        }
        let (first, retry) = (server.next(), server.next());
        server.answer(first, 1);
        [first, retry].map(|(_, mad)| mad.header().tid())
    });
    let mut client = client(Options::default().timeout(Duration::from_secs(20)).attempts(2));
    for _ in 0..50 {
        client.call(request()).unwrap();
    }
    let reply = client.call(request().early_retry(EarlyRetry::AtOnce)).unwrap();
    assert_eq!(Mad::from_bytes(&reply).data()[0], 1);
    let [first, retry] = server.join().unwrap();
    assert_eq!(first, retry);
}

pub(super) fn replies_in_any_order_find_their_requests() {
    let mut server = Server::of(&get(0));
    thread::spawn(move || {
        loop {
            let held: Vec<_> = (0..100).map(|_| server.next()).collect();
            for asked in held.into_iter().rev() {
                server.answer(asked, asked.1.header().modifier() as u8);
            }
        }
    });
    let mut address = own_address(0);
    let mut request = |n: u16| {
        address.lid = Lid(n);
        Request::new(get(n.into()), address)
    };
    let requests: Vec<_> = (0..500).map(&mut request).collect();
    for (n, reply) in client(patient()).call_all(&requests).unwrap().into_iter().enumerate() {
        let reply = Mad::from_bytes(&reply.unwrap());
        assert_eq!((reply.header().modifier(), reply.data()[0]), (n as u32, n as u8));
    }
}

pub(super) fn a_tid_in_flight_is_refused_and_the_port_goes_on() {
    let (mut server, mut port, to) = (Server::of(&get(0)), open(), own_address(0));
    port.send(&to, with_tid(1).bytes(), FOR_EVER).unwrap();
    let again = port.send(&to, with_tid(1).bytes(), FOR_EVER);
    assert_eq!(again.unwrap_err().kind(), ErrorKind::InvalidInput);

    let asked = server.next();
    server.answer(asked, 9);
    assert_eq!(Mad::from_bytes(port.recv(FOR_EVER).unwrap().unwrap().message).data()[0], 9);
}

pub(super) fn sa_tables_arrive_whole() {
    // Nothing, one segment, two, 14 that are exactly full, and 560.
    const SIZES: [u16; 5] = [0, 1, 2, 25, 1000];
    fn records(count: u16) -> Vec<NodeRecord> {
        let name = |lid| NodeDescription::new(format!("{lid:x>64}").as_bytes()).unwrap();
        (1..=count).map(|lid| NodeRecord::new(Lid(lid), NodeInfo::default(), name(lid))).collect()
    }

    let query = SaQuery::<NodeRecord>::default().mad(Method::GET_TABLE);
    let mut server = Server::of(&query);
    thread::spawn(move || {
        for size in SIZES.into_iter().cycle() {
            let (asker, query) = server.next();
            server.0.send(&asker, &query.table_reply(&records(size)), Duration::ZERO).unwrap();
        }
    });
    let mut client = client(patient());
    for size in SIZES {
        let reply = client.call(Request::new(query, own_address(0))).unwrap();
        let read = |reply| SaQuery::<NodeRecord>::records(reply).map(Vec::from_iter);
        assert_eq!(read(&reply), Some(records(size)));
        // The kernel's own header announces the length, so a lost record shows.
        assert!(size == 0 || read(&reply[..reply.len() - 112]).is_none(), "{size} records");
    }
}

pub(super) fn our_server_answers_pings() {
    let mut server = client(Options::default());
    let stop = server.cancel_handle();
    let server = thread::spawn(move || server.serve_pings(b"guest").unwrap_err());
    let (mut client, to) = (client(patient()), own_address(0));
    rigs::wait_until("the server has registered", || client.ping(to).is_ok());
    for _ in 0..20 {
        assert_eq!(client.ping(to).unwrap().0, b"guest");
    }
    stop.cancel();
    assert!(matches!(server.join().unwrap(), Error::Cancelled));
}

pub(super) fn a_port_has_one_ping_server() {
    let _first = Server::of(&Mad::ping());
    let message = client(Options::default()).serve_pings(b"second").unwrap_err().to_string();
    assert!(message.contains("another program may already serve it"), "{message}");
}

pub(super) fn a_ping_that_nobody_serves_is_refused() {
    let error = client(patient()).ping(own_address(0)).unwrap_err();
    assert_eq!(error.failure(), Some(Failure::Status(Status::UNSUPPORTED_ATTRIBUTE)), "{error}");
}
