//! What can happen while a client waits for a reply.

use std::os::unix::thread::JoinHandleExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ibmad::wire::Mad;
use ibmad::{Error, Options, Result, Transport};

use super::{FOR_EVER, Server, client, get, open, own_address, request, shell};

const REMOVED: &str = "rxe0 port 1: the device was removed or reset";

/// A thread that asks once, and waits for the reply.
fn waiter(options: Options) -> JoinHandle<Result<Vec<u8>>> {
    thread::spawn(|| client(options.timeout(FOR_EVER).attempts(1)).call(request()))
}

fn handle_sigint() -> Arc<AtomicBool> {
    let flag = Arc::default();
    signal_hook::flag::register(libc::SIGINT, Arc::clone(&flag)).unwrap();
    flag
}

/// Signals that very thread: a signal to the process could land on any.
#[allow(unsafe_code)]
fn interrupt<T>(thread: &JoinHandle<T>) {
    // SAFETY: the thread has not been joined.
    assert_eq!(unsafe { libc::pthread_kill(thread.as_pthread_t(), libc::SIGINT) }, 0);
}

pub(super) fn a_signal_does_not_disturb_a_wait() {
    let (signalled, mut server) = (handle_sigint(), Server::of(&get(0)));
    let waiter = waiter(Options::default());
    let asked = server.next();
    for _ in 0..20 {
        interrupt(&waiter);
        thread::sleep(Duration::from_millis(15));
    }
    server.answer(asked, 7);
    assert_eq!(Mad::from_bytes(&waiter.join().unwrap().unwrap()).data()[0], 7);
    assert!(signalled.load(Ordering::SeqCst));
}

pub(super) fn a_signal_can_cancel_a_wait() {
    let mut server = Server::of(&get(0));
    let waiter = waiter(Options::default().cancel(handle_sigint().into()));
    server.next();
    interrupt(&waiter);
    assert!(matches!(waiter.join().unwrap(), Err(Error::Cancelled)));
}

pub(super) fn removing_the_device_ends_a_wait() {
    let mut server = Server::of(&get(0));
    let waiter = waiter(Options::default());
    server.next();
    // One wait is the engine's, in short steps. The other is a single long one.
    let server = thread::spawn(move || server.0.recv(FOR_EVER).map(drop));
    shell("rdma link delete rxe0");
    assert_eq!(waiter.join().unwrap().unwrap_err().to_string(), REMOVED);
    assert!(REMOVED.ends_with(&server.join().unwrap().unwrap_err().to_string()));
}

pub(super) fn removing_the_device_fails_the_next_send() {
    let (mut used, mut unused) = (client(Options::default()), client(Options::default()));
    let (mut port, request, to) = (open(), request(), own_address(0));
    // Nobody serves it, but now these two have their agents.
    assert!(used.call(request).unwrap_err().failure().is_some());
    port.send(&to, get(0).bytes(), FOR_EVER).unwrap();
    let mut fresh = open();

    shell("rdma link delete rxe0");
    for client in [&mut used, &mut unused] {
        assert_eq!(client.call(request).unwrap_err().to_string(), REMOVED);
        assert_eq!(client.local_port().unwrap_err().to_string(), REMOVED);
    }
    for port in [&mut port, &mut fresh] {
        let error = port.send(&to, get(0).bytes(), FOR_EVER).unwrap_err().to_string();
        assert!(REMOVED.ends_with(&error), "{error}");
    }
}

pub(super) fn a_client_outlives_a_reload_of_the_driver() {
    let mut client = client(Options::default().timeout(FOR_EVER).attempts(1));
    shell("rdma link delete rxe0");
    assert_eq!(client.sleep(FOR_EVER).unwrap_err().to_string(), REMOVED);

    // The module is in use until the port is given back.
    shell("! rmmod ib_umad");
    client.close();
    shell("rmmod ib_umad");
    let before = client.time();
    client.sleep(Duration::from_millis(50)).unwrap();
    assert!(client.time() >= before + Duration::from_millis(50));
    assert_eq!(client.reopen().unwrap_err().to_string(), REMOVED);

    shell("insmod /modules/ib_umad.ko && rdma link add rxe0 type rxe netdev dummy0");
    client.reopen().unwrap();
    let mut server = Server::of(&get(0));
    let waiter = thread::spawn(move || client.call(request()));
    let asked = server.next();
    server.answer(asked, 7);
    assert_eq!(Mad::from_bytes(&waiter.join().unwrap().unwrap()).data()[0], 7);
}
