//! Running long calls without the GIL, with progress, until Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{mem, panic, process, thread};

use ibfabric::{Cancel, Progress, Scanner};
use pyo3::prelude::*;

use crate::error::{exception, invalid};

const POLL: Duration = Duration::from_millis(50);

/// A scanner whose calls run on another thread, because Python handles signals only on its own.
pub(crate) struct Worker {
    /// `None` once it is closed. The mutex is never locked: it only makes this `Sync`.
    scanner: Option<Mutex<Scanner>>,
    watcher: Watcher,
    /// The process that opened the scanner.
    pid: u32,
}

/// Carries progress from the thread of a call to Python.
struct Watcher {
    latest: Arc<Mutex<Option<Progress>>>,
    /// Is called at each poll, with the progress if there has been any. It may raise.
    callback: Py<PyAny>,
}

impl Watcher {
    fn take_progress(&self) -> Option<Progress> {
        self.latest.lock().expect("nothing panics while it is locked").take()
    }

    fn poll(&self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        let step = self.take_progress().map(|it| (it.what, it.done, it.total));
        self.callback.call1(py, (step,))?;
        Ok(())
    }
}

impl Worker {
    pub(crate) fn new(scanner: Scanner, callback: Py<PyAny>) -> Self {
        let latest = Arc::new(Mutex::new(None));
        let watcher = Watcher { latest: latest.clone(), callback };
        let scanner = scanner.on_progress(move |progress| {
            *latest.lock().expect("nothing panics while it is locked") = Some(progress);
        });
        Self { scanner: Some(scanner.into()), watcher, pid: process::id() }
    }

    pub(crate) fn close(&mut self) {
        let scanner = self.scanner.take();
        if process::id() != self.pid {
            // This is a forked child. The port is the parent's, and closing it would wait for the
            // parent's replies, or for a lock whose holder the fork did not copy.
            mem::forget(scanner);
        }
    }

    /// An exception from a signal handler or from the callback cancels the call, and is raised
    /// once the call has ended. The scanner can then be used again.
    pub(crate) fn run<T: Send>(
        &mut self,
        py: Python<'_>,
        call: impl FnOnce(&mut Scanner) -> ibfabric::Result<T> + Send,
    ) -> PyResult<T> {
        let Some(scanner) = &mut self.scanner else { return Err(invalid("the scanner is closed")) };
        let scanner = scanner.get_mut().expect("it is never locked");
        let watcher = &self.watcher;
        // A call that was stopped leaves its flag and its last step behind.
        let cancel = scanner.cancel_handle();
        cancel.reset();
        watcher.take_progress();

        let result = py.detach(|| run_watched(&cancel, |py| watcher.poll(py), || call(scanner)))?;
        // The last step came after the last poll.
        watcher.poll(py)?;
        Ok(result)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.close();
    }
}

/// Runs a call on another thread, and polls on this one. An exception from `poll` cancels the call.
pub(crate) fn run_watched<T: Send>(
    cancel: &Cancel,
    poll: impl Fn(Python<'_>) -> PyResult<()>,
    call: impl FnOnce() -> ibfabric::Result<T> + Send,
) -> PyResult<T> {
    thread::scope(|scope| {
        // Nothing is sent. The channel closes when the thread ends, even by a panic.
        let (running, ended) = mpsc::channel::<()>();
        let thread = scope.spawn(move || {
            let _running = running;
            call()
        });

        while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            // `None` while the interpreter shuts down, when there is nobody to report to.
            let polled = Python::try_attach(&poll);
            if let Some(Err(error)) = polled {
                cancel.cancel();
                return Err(error); // The scope waits for the thread.
            }
        }

        match thread.join() {
            Ok(result) => result.map_err(exception),
            Err(panic) => panic::resume_unwind(panic),
        }
    })
}
