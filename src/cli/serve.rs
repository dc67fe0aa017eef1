//! `driftgate serve`: start-up, background work and shutdown.

use std::io::IsTerminal;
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
use tracing_subscriber::EnvFilter;

use super::{Outcome, print};
use crate::server::auth::Tokens;
use crate::server::{self, App, Limits, Settings};
use crate::store::{OpenError, Store, StoreOptions};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";
const DEFAULT_BODY_BYTES: u32 = 64 << 20;
/// Enough to plan a body full of ordinary manifests.
const MEMORY_PER_BODY_BYTE: u64 = 7;
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const PRUNE_INTERVAL: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
#[command(
    after_help = "DRIFTGATE_HASH_KEY is the key for hashes of redacted values. Without it, one is made and kept in \
    the database.\nRUST_LOG sets the log level."
)]
pub struct Options {
    /// The address to listen on
    #[arg(long, env = "DRIFTGATE_LISTEN", default_value = DEFAULT_ADDRESS, value_name = "HOST:PORT")]
    listen: String,
    /// postgres://… or sqlite://… [default: an SQLite file in your data directory]
    #[arg(long, env = "DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
    /// The most connections to Postgres
    #[arg(long, env = "DRIFTGATE_DATABASE_CONNECTIONS", default_value_t = 10, value_parser = value_parser!(u32).range(1..=1000), value_name = "COUNT")]
    database_connections: u32,
    /// A YAML list of tokens, read again when it changes. With it, /v1 needs one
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
    /// The most memory for the work on one request [default: 448 MiB, or 7 times --max-inflight-bytes if more]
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
            MEMORY_PER_BODY_BYTE * u64::from(inflight_bytes.max(DEFAULT_BODY_BYTES));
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

fn default_database() -> Result<String, String> {
    let folder =
        dirs::data_dir().ok_or("there is no data directory; set --database-url")?.join("driftgate");
    let mut builder = std::fs::DirBuilder::new();
    // The database holds the hash key.
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).map_err(|error| {
        format!("cannot create {}: {error}; set --database-url", folder.display())
    })?;
    let file = url::Url::from_file_path(folder.join("history.db"))
        .or(Err("the data directory is not absolute; set --database-url"))?;
    Ok(format!("sqlite://{}", file.path()))
}

fn start_logging(format: LogFormat) {
    let filter =
        EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn,driftgate=info"));
    // sqlx warns of unknown URL parameters with their values, and a misspelt one may be a password.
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
    let runtime = tokio::runtime::Runtime::new()?;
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
    let tokens = options.tokens_file.map(Tokens::open).transpose()?;
    let store = Store::new(StoreOptions {
        url: options
            .database_url
            .filter(|url| !url.is_empty())
            .map_or_else(default_database, Ok)?,
        connections: options.database_connections,
        hash_key: std::env::var_os("DRIFTGATE_HASH_KEY")
            .filter(|key| !key.is_empty())
            .map(|key| key.to_string_lossy().into()),
        accept_new_hash_key: options.accept_new_hash_key,
    })?;
    let settings = Settings {
        max_body_bytes: options.max_body_bytes as usize,
        capacity,
        rate_limit: options.rate_limit,
        cors_origins: options.cors_origin,
    };
    let listener = TcpListener::bind(&*addresses)
        .await
        .map_err(|error| format!("cannot listen on {listen}: {error}"))?;
    let app = App::new(store, tokens, settings);
    let is_prepared = try_to_prepare(&app.store).await?;

    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::spawn(keep_tokens_fresh(app.clone(), signal(SignalKind::hangup())?));
    let address = listener.local_addr()?;
    match options.log_format {
        LogFormat::Text => print(&format!(
            "Driftgate is listening on http://{address}. Swagger UI is at http://{address}/docs\n"
        ))?,
        LogFormat::Json => tracing::info!(
            url = format!("http://{address}"),
            docs = format!("http://{address}/docs"),
            "listening"
        ),
    }
    let server = tokio::spawn(server::serve(listener, app.clone()));
    let refusal = tokio::select! {
        _ = interrupt.recv() => None,
        _ = terminate.recv() => None,
        refusal = keep_store(&app.store, is_prepared, options.retain_days) => Some(refusal),
    };
    tracing::info!("stopping");
    app.stop.cancel();
    server.await?;
    app.store.close().await;
    refusal.map_or(Ok(ExitCode::SUCCESS), |refusal| Err(refusal.into()))
}

/// False if the database is down, which does not keep the stateless routes from serving.
async fn try_to_prepare(store: &Store) -> Result<bool, OpenError> {
    match store.prepare().await {
        Err(OpenError::Unavailable(cause)) => {
            tracing::warn!(cause, "the database is unavailable; trying again");
            Ok(false)
        }
        outcome => outcome.map(|()| true),
    }
}

/// Only ends if the database turns out to be one that cannot be used.
async fn keep_store(store: &Store, mut is_prepared: bool, retain_days: Option<u32>) -> OpenError {
    while !is_prepared {
        sleep(RETRY_INTERVAL).await;
        match try_to_prepare(store).await {
            Ok(prepared) => is_prepared = prepared,
            Err(refusal) => return refusal,
        }
    }
    loop {
        match store.prune(retain_days).await {
            Ok(0) => {}
            Ok(revisions) => tracing::info!(revisions, "pruned"),
            Err(error) => tracing::warn!(%error, "pruning stopped, and goes on later"),
        }
        sleep(PRUNE_INTERVAL).await;
    }
}

/// Reads the file rather than watching it, which also sees Kubernetes swap a mounted Secret.
async fn keep_tokens_fresh(app: Arc<App>, mut hangup: Signal) {
    let Some(tokens) = &app.tokens else { return };
    loop {
        let is_forced = tokio::time::timeout(RETRY_INTERVAL, hangup.recv()).await.is_ok();
        match tokio::task::block_in_place(|| tokens.reload(is_forced)) {
            Ok(None) => {}
            Ok(Some(tokens)) => tracing::info!(tokens, "read the tokens file"),
            Err(cause) => tracing::warn!(cause, "keeping the old tokens"),
        }
    }
}
