//! Serving a monitor's metrics over HTTP, on a thread of its own.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};
use std::{io, iter, thread};

use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use crate::analyze::Update;
use crate::format::metrics::Parts;
use crate::{Error, Result};

/// Each may hold an update. One more takes the place of the oldest.
const MOST_CLIENTS: usize = 16;
const TIME_TO_ASK: Duration = Duration::from_secs(10);
const TIME_TO_READ: Duration = Duration::from_secs(60);
/// An update is stale after this long and three intervals.
const STALE_AFTER: Duration = Duration::from_secs(60);

/// The last update, and when it came.
type Latest = Arc<Mutex<Option<(Update, Instant)>>>;

/// Serves the [metrics](crate::format::metrics) of the last update at `/metrics`, until it is
/// dropped. A scrape sends no MAD, and no client can hold up [`publish`](Self::publish).
///
/// It needs the feature `http`.
#[derive(Debug)]
pub struct MetricsServer {
    address: SocketAddr,
    latest: Latest,
    /// Its thread ends when this is dropped.
    _stop: oneshot::Sender<()>,
}

impl MetricsServer {
    /// Starts to listen. Until the first update, it answers that it has none, with status 503.
    pub fn bind(address: SocketAddr) -> Result<Self> {
        Self::start(address)
            .map_err(|cause| Error::Invalid(format!("cannot listen at {address}: {cause}")))
    }

    fn start(address: SocketAddr) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let listener = {
            let _within = runtime.enter();
            TcpListener::from_std(listener)?
        };

        let latest = Latest::default();
        runtime.spawn(accept(listener, latest.clone()));
        let (stop, stopped) = oneshot::channel();
        thread::Builder::new().name("metrics".into()).spawn(move || runtime.block_on(stopped))?;
        Ok(Self { address, latest, _stop: stop })
    }

    /// Where it listens, with the port that the system chose if it was given 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves this update from now on.
    pub fn publish(&self, update: &Update) {
        let latest = Some((update.clone(), Instant::now()));
        *self.latest.lock().expect("nothing panics while it is locked") = latest;
    }
}

async fn accept(listener: TcpListener, latest: Latest) {
    let mut clients: Vec<AbortHandle> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // There are no descriptors left, or the client has gone already.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        clients.retain(|client| !client.is_finished());
        if clients.len() == MOST_CLIENTS {
            clients.remove(0).abort();
        }
        clients.push(tokio::spawn(serve(stream, latest.clone())).abort_handle());
    }
}

async fn serve(stream: TcpStream, latest: Latest) {
    let service =
        service_fn(|request| std::future::ready(Ok::<_, Infallible>(respond(&request, &latest))));
    let connection = http1::Builder::new()
        .keep_alive(false)
        .timer(TokioTimer::new())
        .header_read_timeout(TIME_TO_ASK)
        .serve_connection(TokioIo::new(stream), service);
    // What goes wrong there is the client's affair.
    let _ = tokio::time::timeout(TIME_TO_READ, connection).await;
}

fn respond(request: &Request<Incoming>, latest: &Latest) -> Response<Chunks> {
    if request.uri().path() != "/metrics" {
        return message(StatusCode::NOT_FOUND, "The metrics are at /metrics.");
    }
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        let mut response = message(StatusCode::METHOD_NOT_ALLOWED, "The metrics can only be read.");
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
        return response;
    }
    let latest = latest.lock().expect("nothing panics while it is locked").clone();
    let Some((update, published)) = latest else {
        return message(StatusCode::SERVICE_UNAVAILABLE, "The first sweep has not ended.");
    };
    response(StatusCode::OK, parts(update, published.elapsed()))
}

fn parts(update: Update, age: Duration) -> Parts {
    let is_stale = age > STALE_AFTER + 3 * update.interval;
    Parts::new(if is_stale { update.without_sight() } else { update }, Some(age))
}

fn message(status: StatusCode, text: &str) -> Response<Chunks> {
    response(status, iter::once(format!("{text}\n")))
}

fn response(
    status: StatusCode,
    parts: impl Iterator<Item = String> + Send + 'static,
) -> Response<Chunks> {
    let mut response = Response::new(Chunks(Box::new(parts)));
    *response.status_mut() = status;
    let plain_text = HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8");
    response.headers_mut().insert(CONTENT_TYPE, plain_text);
    response
}

/// A body that is written only as fast as its client reads.
struct Chunks(Box<dyn Iterator<Item = String> + Send>);

impl Body for Chunks {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.0.next().map(|text| Ok(Frame::data(text.into()))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Simulator;
    use crate::{CheckOptions, Monitor, testing};

    #[test]
    fn an_update_that_no_other_has_followed_loses_its_values() {
        let mut scanner = testing::scanner(Simulator::demo());
        let update = Monitor::new(CheckOptions::default()).update(&mut scanner).unwrap();
        let after =
            |seconds| String::from_iter(parts(update.clone(), Duration::from_secs(seconds)));
        assert!(after(75).contains("\nibfabric_up 1\n") && after(75).contains("_packets_total{"));
        assert!(after(76).contains("\nibfabric_up 0\n") && !after(76).contains("_packets_total{"));
        assert!(after(76).contains("\nibfabric_sweep_age_seconds 76\n"));
    }
}
