//! Reaching Postgres: its URL, TLS, and a pooler that may stand before it.

mod parameters;
pub(super) mod session;
mod tls;

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Once};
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
/// A pooler in session mode keeps a place for each open connection, for which other replicas may be
/// waiting. They must get it well within `CONNECT_TIMEOUT`.
const LIFETIME_BEHIND_POOLER: Duration = Duration::from_millis(500);

pub(super) struct Server {
    pub pool: PgPool,
    /// The URL names the only authorities that may vouch for the server.
    pub has_own_roots: bool,
    options: PgConnectOptions,
    /// Set for good by the first connection that meets a pooler. What is safe there is safe anywhere.
    has_pooler: Arc<AtomicBool>,
    closing_of_idle: Once,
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
        Ok(Self { pool, has_own_roots, options, has_pooler, closing_of_idle: Once::new() })
    }

    pub async fn acquire(&self) -> sqlx::Result<Link> {
        let connection = self.pool.acquire().await.inspect_err(|_| self.forget_certificates())?;
        if !self.has_pooler.load(SeqCst) {
            return Ok(Link::Direct(connection));
        }
        self.closing_of_idle.call_once(|| drop(tokio::spawn(close_idle(self.pool.clone()))));
        Ok(Link::ThroughPooler(connection))
    }

    /// Has their files read again, since they may have been renewed. sqlx keeps what it has made of
    /// them until a TLS option is set.
    fn forget_certificates(&self) {
        let options = PgConnectOptions::clone(&self.pool.connect_options());
        let mode = options.get_ssl_mode();
        self.pool.set_connect_options(options.ssl_mode(mode));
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

/// The pool looks at a connection's age when it comes back, so this takes out each idle one in turn.
async fn close_idle(pool: PgPool) {
    while !pool.is_closed() {
        tokio::time::sleep(LIFETIME_BEHIND_POOLER / 2).await;
        for _ in 0..pool.num_idle() {
            drop(pool.try_acquire());
        }
    }
}

fn pool_options(has_pooler: Arc<AtomicBool>) -> PgPoolOptions {
    let is_kept = {
        let has_pooler = has_pooler.clone();
        move |age| age < LIFETIME_BEHIND_POOLER || !has_pooler.load(SeqCst)
    };
    PgPoolOptions::new()
        .after_release(move |_, about| Box::pin(std::future::ready(Ok(is_kept(about.age)))))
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
