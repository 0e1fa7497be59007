//! Running a scanner's calls without the GIL, with progress, until Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{panic, thread};

use ibfabric::{Progress, Scanner};
use pyo3::prelude::*;

use crate::error::{exception, invalid};

const POLL: Duration = Duration::from_millis(50);

/// A scanner whose calls run on another thread, because Python handles signals only on its own.
pub(crate) struct Worker {
    /// `None` once it is closed. The mutex is never locked: it only makes this `Sync`.
    scanner: Option<Mutex<Scanner>>,
    latest: Arc<Mutex<Option<Progress>>>,
    /// Is called at each poll, with the progress if there has been any. It may raise.
    watch: Py<PyAny>,
}

impl Worker {
    pub(crate) fn new(scanner: Scanner, watch: Py<PyAny>) -> Self {
        let latest = Arc::new(Mutex::new(None));
        let shared = latest.clone();
        let scanner = scanner.on_progress(move |it| *shared.lock().expect("no panic") = Some(it));
        Self { scanner: Some(scanner.into()), latest, watch }
    }

    pub(crate) fn close(&mut self, py: Python<'_>) {
        let scanner = self.scanner.take();
        py.detach(|| drop(scanner));
    }

    /// An exception from a signal handler or from `watch` cancels the call, and is raised once
    /// the call has ended. The scanner can then be used again.
    pub(crate) fn run<T: Send>(
        &mut self,
        py: Python<'_>,
        call: impl FnOnce(&mut Scanner) -> ibfabric::Result<T> + Send,
    ) -> PyResult<T> {
        let Self { scanner, latest, watch } = self;
        let closed = || invalid("the scanner is closed");
        let scanner = scanner.as_mut().ok_or_else(closed)?.get_mut().expect("it is never locked");
        let cancel = scanner.cancel_handle();
        cancel.reset();
        let take = || latest.lock().expect("no panic").take();
        take();
        let poll = |py: Python<'_>| {
            py.check_signals()?;
            watch.call1(py, (take().map(|it| (it.what, it.done, it.total)),)).map(drop)
        };
        let result = py.detach(|| {
            thread::scope(|scope| {
                let (running, ended) = mpsc::channel::<()>();
                let thread = scope.spawn(move || {
                    let _running = running;
                    call(scanner)
                });
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    // While the interpreter shuts down, there is nobody to report to.
                    Python::try_attach(poll).transpose().inspect_err(|_| cancel.cancel())?;
                }
                thread.join().unwrap_or_else(|it| panic::resume_unwind(it)).map_err(exception)
            })
        })?;
        poll(py)?;
        Ok(result)
    }
}
