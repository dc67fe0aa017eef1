//! Accepts connections, drops slow clients, and lets requests finish on shutdown.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use hyper::server::conn::http1;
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
                stream.set_nodelay(true).ok();
                let stream = TokioIo::new(Impatient { stream, patience, deadline: None });
                let connection = graceful.watch(http.serve_connection(stream, service.clone()));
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
    /// Runs from the first write that has to wait until all is flushed.
    deadline: Option<Pin<Box<Sleep>>>,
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
        let deadline = self.deadline.get_or_insert_with(|| Box::pin(sleep(patience)));
        deadline.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.deadline = None;
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
