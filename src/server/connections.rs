//! Accepts connections, drops slow clients, and lets requests finish on shutdown.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Sleep, sleep, timeout};

use super::App;

pub(super) const MAX_CONNECTIONS: usize = 4_096;
/// For each connection. It also bounds a request's headers.
const BUFFER_BYTES: usize = 32 << 10;
/// Under Kubernetes' default of 30 seconds before it kills.
const SHUTDOWN_TIME: Duration = Duration::from_secs(20);

/// Serves until `app.stop` is cancelled.
pub async fn serve(listener: TcpListener, app: Arc<App>) {
    let service = TowerToHyperService::new(super::router(&app));
    let patience = app.settings.capacity.client_timeout;
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(BUFFER_BYTES);
    let (places, graceful) = (Arc::new(Semaphore::new(MAX_CONNECTIONS)), GracefulShutdown::new());
    let accept = async || (places.clone().acquire_owned().await, listener.accept().await);
    while let Some((place, accepted)) = app.stop.run_until_cancelled(accept()).await {
        match accepted {
            Ok((stream, _)) => {
                let stream = Impatient::new(stream, patience);
                let (service, has_new_answer) = (service.clone(), stream.has_new_answer.clone());
                let answer = service_fn(move |request| {
                    let has_new_answer = has_new_answer.clone();
                    service.call(request).inspect(move |_| has_new_answer.store(true, Relaxed))
                });
                let connection =
                    graceful.watch(http.serve_connection(TokioIo::new(stream), answer));
                tokio::spawn(async move {
                    let _place = place;
                    // A connection that breaks is the client's to notice.
                    connection.await.ok();
                });
            }
            Err(error) => {
                // Most likely out of file descriptors, which passes.
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    if timeout(SHUTDOWN_TIME, graceful.shutdown()).await.is_err() {
        tracing::warn!("stopping with requests still in flight");
    }
}

/// Fails once an answer has waited too long for its reader. hyper only times the reading of headers.
struct Impatient {
    stream: TcpStream,
    patience: Duration,
    /// Runs from an answer's first write that has to wait. A flush cannot end it, since a long
    /// answer has many.
    deadline: Option<Pin<Box<Sleep>>>,
    has_new_answer: Arc<AtomicBool>,
}

impl Impatient {
    fn new(stream: TcpStream, patience: Duration) -> Self {
        stream.set_nodelay(true).ok();
        // Or the kernel would take megabytes of each unread answer, and charge them to the container.
        #[cfg(target_os = "linux")]
        socket2::SockRef::from(&stream).set_tcp_notsent_lowat(BUFFER_BYTES as u32).ok();
        Self { stream, patience, deadline: None, has_new_answer: Arc::default() }
    }
}

impl AsyncRead for Impatient {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Impatient {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let (written, patience) =
            (Pin::new(&mut self.stream).poll_write_vectored(context, slices), self.patience);
        if written.is_ready() {
            return written;
        }
        if self.has_new_answer.swap(false, Relaxed) {
            self.deadline = None;
        }
        let deadline = self.deadline.get_or_insert_with(|| Box::pin(sleep(patience)));
        deadline.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
