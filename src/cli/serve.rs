//! `driftgate serve`: start-up, background work and shutdown.

use std::convert::Infallible;
use std::io::IsTerminal;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderValue;
use clap::builder::BoolishValueParser;
use clap::value_parser;
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::database::Database;
use super::{Outcome, print};
use crate::budget;
use crate::server::auth::Tokens;
use crate::server::{self, App, Limits, MEMORY_PER_TEXT_BYTE, Settings};
use crate::store::{KeyOptions, OpenError, Store};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";
const DEFAULT_BODY_BYTES: u32 = 64 << 20;
/// Each may work on a small request, in memory that is not taken from any tenant's share.
const MAX_ASYNC_THREADS: usize = 16;
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const PRUNE_INTERVAL: Duration = Duration::from_secs(600);
/// How often to look for rows that a deletion on another replica, or before a restart, left behind.
const REMOVAL_INTERVAL: Duration = Duration::from_secs(60);
/// How long the first requests wait for the database to open.
const HEAD_START: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(
    after_help = "DRIFTGATE_HASH_KEY is the key for hashes of redacted values. Without it, one is made and kept in \
    the database.\nRUST_LOG sets the log level."
)]
pub struct Options {
    /// The address to listen on
    #[arg(long, env = "DRIFTGATE_LISTEN", default_value = DEFAULT_ADDRESS, value_name = "HOST:PORT")]
    listen: String,
    #[command(flatten)]
    database: Database,
    /// The most connections to Postgres
    #[arg(long, env = "DRIFTGATE_DATABASE_CONNECTIONS", default_value_t = 10, value_parser = value_parser!(u32).range(1..=1000), value_name = "COUNT")]
    database_connections: u32,
    /// A YAML list of tokens and OIDC issuers, read again when it changes. With it, /v1 needs one
    #[arg(long, env = "DRIFTGATE_TOKENS_FILE", value_name = "FILE")]
    tokens_file: Option<PathBuf>,
    /// Listen beyond loopback without a tokens file
    #[arg(long, env = "DRIFTGATE_ALLOW_ANONYMOUS", value_parser = BoolishValueParser::new())]
    allow_anonymous: bool,
    /// Start although DRIFTGATE_HASH_KEY is not the key that the database was used with
    #[arg(long)]
    accept_new_hash_key: bool,
    /// Prune revisions older than this, but never a watch's latest [default: keep everything]
    #[arg(long, env = "DRIFTGATE_RETAIN_DAYS", value_name = "DAYS")]
    retain_days: Option<u32>,
    /// Let pages from this origin call the service; may repeat
    #[arg(long, env = "DRIFTGATE_CORS_ORIGIN", value_delimiter = ',', value_parser = origin, value_name = "ORIGIN")]
    cors_origin: Vec<HeaderValue>,
    /// The largest request, after decompression
    #[arg(long, env = "DRIFTGATE_MAX_BODY_BYTES", default_value_t = DEFAULT_BODY_BYTES, value_parser = value_parser!(u32).range(1..), value_name = "BYTES")]
    max_body_bytes: u32,
    /// The most bytes of one tenant's requests and answers in memory at once [default: 64 MiB, or --max-body-bytes if more]
    #[arg(long, env = "DRIFTGATE_MAX_INFLIGHT_BYTES", value_name = "BYTES")]
    max_inflight_bytes: Option<u32>,
    /// The most memory for the work on one request [default: 512 MiB, or 8 times --max-inflight-bytes if more]
    #[arg(long, env = "DRIFTGATE_MAX_REQUEST_MEMORY", value_parser = value_parser!(u64).range(32 << 20..=1 << 40), value_name = "BYTES")]
    max_request_memory: Option<u64>,
    /// How long a request may wait behind others of its tenant
    #[arg(long, env = "DRIFTGATE_QUEUE_TIMEOUT", default_value_t = 20, value_parser = value_parser!(u32).range(1..), value_name = "SECONDS")]
    queue_timeout: u32,
    /// Requests a second for each tenant [default: no limit]
    #[arg(long, env = "DRIFTGATE_RATE_LIMIT", value_name = "COUNT")]
    rate_limit: Option<NonZeroU32>,
    /// How long a client may take to send its headers, to send its body, and to read the answer
    #[arg(long, env = "DRIFTGATE_CLIENT_TIMEOUT", default_value_t = 60, value_parser = value_parser!(u32).range(1..), value_name = "SECONDS")]
    client_timeout: u32,
    /// Give each snapshot's age in /metrics with its tenant and cluster, to anyone who can reach that
    #[arg(long, env = "DRIFTGATE_METRICS_NAME_CLUSTERS", value_parser = BoolishValueParser::new())]
    metrics_name_clusters: bool,
    /// How to write the log, which goes to standard error
    #[arg(long, env = "DRIFTGATE_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
}

impl Options {
    fn limits(&self) -> Result<Limits, Box<dyn std::error::Error>> {
        let inflight_bytes =
            self.max_inflight_bytes.unwrap_or(self.max_body_bytes.max(DEFAULT_BODY_BYTES));
        if inflight_bytes < self.max_body_bytes {
            return Err("--max-inflight-bytes cannot be less than --max-body-bytes".into());
        }
        let for_largest_body =
            MEMORY_PER_TEXT_BYTE as u64 * u64::from(inflight_bytes.max(DEFAULT_BODY_BYTES));
        Ok(Limits {
            inflight_bytes: inflight_bytes.try_into()?,
            request_memory: self.max_request_memory.unwrap_or(for_largest_body).try_into()?,
            queue_timeout: Duration::from_secs(self.queue_timeout.into()),
            client_timeout: Duration::from_secs(self.client_timeout.into()),
        })
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let url = url::Url::parse(text).ok().filter(|url| url.origin().is_tuple() && url.path() == "/");
    url.and_then(|url| url.origin().ascii_serialization().parse().ok())
        .ok_or("an origin is a scheme and a host, such as https://portal.example.com")
}

fn start_logging(format: LogFormat) {
    let filter =
        EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,driftgate=info"));
    // sqlx quotes the lines of a password file that it cannot read.
    let filter =
        "sqlx_postgres::options=off".parse().into_iter().fold(filter, EnvFilter::add_directive);
    let colours = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    match format {
        LogFormat::Text => logger.with_ansi(colours).init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
}

pub fn run(options: Options) -> Outcome {
    start_logging(options.log_format);
    // Freed memory would stay resident for seconds, on top of what the next request is given.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(budget::cores().min(MAX_ASYNC_THREADS))
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(serve(options));
    runtime.shutdown_background();
    outcome
}

async fn serve(options: Options) -> Outcome {
    let listen = &options.listen;
    let addresses: Vec<_> = tokio::net::lookup_host(listen)
        .await
        .map_err(|error| format!("--listen {listen} is not HOST:PORT: {error}"))?
        .collect();
    if options.tokens_file.is_none()
        && !options.allow_anonymous
        && !addresses.iter().all(|address| address.ip().is_loopback())
    {
        return Err(format!("{listen} can be reached from other machines: set --tokens-file, or --allow-anonymous to let anyone in").into());
    }
    let capacity = options.limits()?;
    let store = options.database.store(options.database_connections)?;
    let tokens = options.tokens_file.map(Tokens::open).transpose()?;
    let key_options = KeyOptions {
        hash_key: std::env::var_os("DRIFTGATE_HASH_KEY")
            .filter(|key| !key.is_empty())
            .map(|key| key.to_string_lossy().into()),
        accept_new_hash_key: options.accept_new_hash_key,
    };
    let settings = Settings {
        max_body_bytes: options.max_body_bytes as usize,
        capacity,
        rate_limit: options.rate_limit,
        cors_origins: options.cors_origin,
        metrics_name_clusters: options.metrics_name_clusters,
    };
    let listener = TcpListener::bind(&*addresses)
        .await
        .map_err(|error| format!("cannot listen on {listen}: {error}"))?;
    let app = App::new(store, tokens, settings);

    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::spawn(keep_tokens_fresh(app.clone(), signal(SignalKind::hangup())?));
    let address = listener.local_addr()?;
    let has_tried_store = CancellationToken::new();
    let server = tokio::spawn(serve_soon(listener, app.clone(), has_tried_store.clone()));
    // This only ends if the database turns out to be one that cannot be used.
    let keep_store = async {
        let mut is_prepared = try_to_prepare(&app.store, &key_options).await?;
        has_tried_store.cancel();
        announce(address, options.log_format)?;
        while !is_prepared {
            sleep(RETRY_INTERVAL).await;
            is_prepared = try_to_prepare(&app.store, &key_options).await?;
        }
        tokio::select! {
            never = keep_pruning(&app.store, options.retain_days) => match never {},
            never = keep_removing_deleted(&app.store) => match never {},
        }
    };
    let outcome: Outcome = tokio::select! {
        _ = interrupt.recv() => Ok(ExitCode::SUCCESS),
        _ = terminate.recv() => Ok(ExitCode::SUCCESS),
        refusal = keep_store => refusal,
    };
    tracing::info!("stopping");
    app.stop.cancel();
    server.await?;
    app.store.close().await;
    outcome
}

/// Gives the database a head start, so that with a healthy one the first request finds it open, and
/// with a wrong password no probe ever passes. A slow one does not hold up the stateless routes.
async fn serve_soon(listener: TcpListener, app: Arc<App>, has_tried_store: CancellationToken) {
    let head_start = tokio::time::timeout(HEAD_START, has_tried_store.cancelled());
    if app.stop.run_until_cancelled(head_start).await.is_some() {
        server::serve(listener, app).await;
    }
}

fn announce(address: SocketAddr, format: LogFormat) -> std::io::Result<()> {
    let (url, docs) = (format!("http://{address}"), format!("http://{address}/docs"));
    match format {
        LogFormat::Text => {
            print(&format!("Driftgate is listening on {url}. Swagger UI is at {docs}\n"))?;
        }
        LogFormat::Json => tracing::info!(url, docs, "listening"),
    }
    Ok(())
}

/// False if the database is down, which does not keep the stateless routes from serving.
async fn try_to_prepare(store: &Store, key_options: &KeyOptions) -> Result<bool, OpenError> {
    match store.prepare(key_options).await {
        Err(OpenError::Unavailable(cause)) => {
            tracing::warn!(cause, "the database is unavailable; trying again");
            Ok(false)
        }
        outcome => outcome.map(|()| true),
    }
}

async fn keep_pruning(store: &Store, retain_days: Option<u32>) -> Infallible {
    loop {
        match store.prune(retain_days).await {
            Ok(0) => {}
            Ok(revisions) => tracing::info!(revisions, "pruned"),
            Err(error) => tracing::warn!(%error, "pruning stopped, and goes on later"),
        }
        sleep(PRUNE_INTERVAL).await;
    }
}

async fn keep_removing_deleted(store: &Store) -> Infallible {
    loop {
        if let Err(error) = store.remove_deleted().await {
            tracing::warn!(%error, "removing the rows of deleted watches stopped, and goes on later");
        }
        store.wait_for_deletion(REMOVAL_INTERVAL).await;
    }
}

/// Reads the file rather than watching it, which also sees Kubernetes swap a mounted Secret.
async fn keep_tokens_fresh(app: Arc<App>, mut hangup: Signal) {
    let Some(tokens) = &app.tokens else { return };
    loop {
        tokens.refresh_keys();
        let is_forced = tokio::time::timeout(RETRY_INTERVAL, hangup.recv()).await.is_ok();
        match tokio::task::block_in_place(|| tokens.reload(is_forced)) {
            Ok(None) => {}
            Ok(Some(tokens)) => tracing::info!(tokens, "read the tokens file"),
            Err(cause) => tracing::warn!(cause, "keeping the old tokens"),
        }
    }
}
