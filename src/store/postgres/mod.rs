//! Reaching Postgres: its URL, TLS, and a pooler that may stand before it.

mod parameters;
pub(super) mod session;
mod tls;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgSslMode};
use sqlx::{ConnectOptions, Connection, Executor, PgConnection, PgPool};
use url::Url;

use self::parameters::Parameters;
use self::tls::Tls;
use super::connection::Link;
use super::{OpenError, failure};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// A connection that has rested this long may have outlived its server.
const PING_AFTER: Duration = Duration::from_millis(500);

pub(super) struct Server {
    pub pool: PgPool,
    /// The URL names the only authorities that may vouch for the server.
    pub has_own_roots: bool,
    options: PgConnectOptions,
    /// Set for good by the first connection that meets a pooler. What is safe there is safe anywhere.
    has_pooler: Arc<AtomicBool>,
}

impl Server {
    /// Does not connect yet.
    pub fn new(url: &Url, connections: u32) -> Result<Self, OpenError> {
        let parameters = Parameters::read(url).map_err(OpenError::Refused)?;
        let tls = Tls::read(&parameters).map_err(OpenError::Refused)?;
        let mut options = PgConnectOptions::from_url(&parameters.url_for_driver)
            .map_err(|_| OpenError::malformed_url())?
            // PgBouncer refuses this parameter, and nothing that is stored is a float.
            .extra_float_digits(None)
            .disable_statement_logging();
        if options.get_application_name().is_none() {
            options = options.application_name("driftgate");
        }
        let has_own_roots = tls.has_own_roots();
        let options = tls.apply_to(options);
        let has_pooler = Arc::<AtomicBool>::default();
        let pool = pool_options(has_pooler.clone())
            .max_connections(connections)
            .connect_lazy_with(options.clone());
        Ok(Self { pool, has_own_roots, options, has_pooler })
    }

    pub async fn acquire(&self) -> sqlx::Result<Link> {
        let connection = self.pool.acquire().await?;
        Ok(if self.has_pooler.load(SeqCst) {
            Link::ThroughPooler(connection)
        } else {
            Link::Direct(connection)
        })
    }

    /// A connection for the start. It is not from the pool, which hides why it cannot connect, and
    /// it names no statement, since the migrator's would be left behind in a pooler's session.
    pub async fn connect(&self) -> Result<PgConnection, OpenError> {
        let connecting = tokio::time::timeout(CONNECT_TIMEOUT, self.connect_as_allowed());
        Ok(connecting.await.map_err(|_| OpenError::timed_out())??)
    }

    /// With `sslmode=allow`, sqlx only tries plain text. libpq goes on to TLS if that is refused.
    async fn connect_as_allowed(&self) -> sqlx::Result<PgConnection> {
        let connect = |options: &PgConnectOptions| {
            let options = options.clone().statement_cache_capacity(0);
            async move { options.connect().await }
        };
        let may_try_tls = matches!(self.options.get_ssl_mode(), PgSslMode::Allow);
        match connect(&self.options).await {
            Err(refusal) if may_try_tls && !failure::is_outage(&refusal) => {
                let with_tls = self.options.clone().ssl_mode(PgSslMode::Prefer);
                let connection = connect(&with_tls).await?;
                self.pool.set_connect_options(with_tls);
                Ok(connection)
            }
            outcome => outcome,
        }
    }
}

fn pool_options(has_pooler: Arc<AtomicBool>) -> PgPoolOptions {
    PgPoolOptions::new()
        .acquire_timeout(CONNECT_TIMEOUT)
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            Box::pin(
                async move { Ok(about.idle_for < PING_AFTER || connection.ping().await.is_ok()) },
            )
        })
        .after_connect(move |connection, _| {
            let has_pooler = has_pooler.clone();
            Box::pin(async move {
                if session::is_our_own(connection).await? {
                    connection.execute(session::SET_UP).await?;
                } else if !has_pooler.swap(true, SeqCst) {
                    tracing::info!(
                        "found a pooler before Postgres; keeping nothing in its sessions"
                    );
                }
                Ok(())
            })
        })
}
