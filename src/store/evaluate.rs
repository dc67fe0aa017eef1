//! The writes to a watch, serialised across replicas.
//!
//! Most evaluations read the watch and write it back in one statement, on condition that its
//! version has not moved. Those that lose that race, or need more statements, take its row lock.

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, Row};

use super::deletion::deleted_up_to;
use super::watches::{WatchItem, fetch_watch};
use super::{Caller, Connection, Store, StoreError, StoreResult, random_hex};
use crate::data::go_json;
use crate::diagnostic::{Error, ErrorCode};
use crate::history::{Acknowledgement, Evaluation, Observation, Outcome, Past, Watch, WatchName};

pub(super) const ANSWER_LIFETIME_MS: i64 = 24 * 3600 * 1000;

/// Whose evaluation it is.
#[derive(Clone, Copy)]
pub struct Author<'a> {
    pub tenant: &'a str,
    pub actor: Option<&'a str>,
}

pub struct Answer {
    pub json: String,
    /// None if it repeats an earlier answer.
    pub outcome: Option<Outcome>,
}

impl Answer {
    fn new(evaluation: &Evaluation) -> Self {
        Self { json: go_json::to_string(evaluation), outcome: Some(evaluation.outcome) }
    }
}

/// The HMACs of an `Idempotency-Key` and of the body it came with.
pub struct Repeat {
    pub key_digest: String,
    pub request_digest: String,
}

/// A watch's row as it was read.
struct Loaded {
    watch: Watch,
    /// Absent if there is no row.
    id: Option<i64>,
    version: i64,
    now: i64,
    snapshots: String,
    same_state: Option<i64>,
}

/// One evaluation on its way into the store.
struct Write<'a> {
    author: Author<'a>,
    name: &'a WatchName,
    observation: &'a Observation,
    lease: String,
}

type Statement<'q> = Query<'q, Any, AnyArguments>;

/// `$1` to `$3` are the tenant, the name and the observed state's digest.
macro_rules! select_watch {
    () => {
        concat!("SELECT now, id, version, present, revision, acknowledged_revision, hash, state_digest, \
            definition_digest, seen, lease, lease_revision, lease_expires_at, \
            CASE WHEN state_digest = $3 THEN '' ELSE snapshots END AS snapshots, \
            CASE WHEN state_digest = $3 THEN 0 ELSE coalesce((SELECT max(r.revision) FROM revisions r \
                WHERE r.state_digest = $3 AND r.watch = $2 AND r.tenant = $1 \
                AND r.revision > ", deleted_up_to!("revisions", "$1", "$2"), "), 0) END AS same_state \
        FROM clock LEFT JOIN watches ON tenant = $1 AND name = $2")
    };
}
macro_rules! update_watch {
    ($more:literal) => {
        concat!(
            "UPDATE watches SET version = version + 1, acknowledged_revision = $3, definition_digest = $4, seen = $5, \
             lease = $6, lease_revision = $7, lease_expires_at = $8", $more, " WHERE id = $1 AND version = $2"
        )
    };
}
macro_rules! advance_watch {
    () => {
        update_watch!(", evaluated_at = $9, changed_at = $9, present = 1, revision = $10, hash = $11, state_digest = $12, snapshots = $13")
    };
}
macro_rules! insert_revision {
    ($rest:literal) => {
        concat!(
            "INSERT INTO revisions (tenant, watch, revision, hash, state_digest, created_at, previous_hash, changed_fields, labels, actor) \
             SELECT tenant, name, revision, hash, state_digest, changed_at, ", $rest
        )
    };
}

impl Store {
    pub async fn evaluate(
        &self,
        author: Author<'_>,
        name: &WatchName,
        observation: &Observation,
        dry_run: bool,
        repeat: Option<&Repeat>,
    ) -> StoreResult<Answer> {
        let lease = observation.lease_seconds.map(|_| random_hex(16)).unwrap_or_default();
        let write = Write { author, name, observation, lease };
        let caller = if dry_run {
            Caller::Tenant(author.tenant)
        } else {
            Caller::Writer(author.tenant, name)
        };
        self.with_connection(caller, async |connection| {
            if dry_run || repeat.is_none() {
                let (mut loaded, is_written) = if self.is_postgres() && !dry_run {
                    load_and_touch(connection, &write).await?
                } else {
                    (load(connection, author.tenant, name, &observation.state_digest).await?, false)
                };
                let mut evaluation = write.decide(&mut loaded);
                evaluation.lease.take_if(|_| dry_run);
                if dry_run
                    || is_written
                    || self.try_unlocked(connection, &write, &loaded, &evaluation).await?
                {
                    return Ok(Answer::new(&evaluation));
                }
            }
            self.evaluate_locked(connection, &write, repeat).await
        })
        .await
    }

    async fn try_unlocked(
        &self,
        connection: &mut Connection,
        write: &Write<'_>,
        loaded: &Loaded,
        evaluation: &Evaluation<'_>,
    ) -> StoreResult<bool> {
        const ADVANCE_AND_INSERT: &str = concat!(
            "WITH advanced AS (",
            advance_watch!(),
            " RETURNING *) ",
            insert_revision!("$14, $15, $16, $17 FROM advanced")
        );
        let statement = match evaluation.outcome {
            Outcome::Stale => return Ok(true),
            Outcome::Unchanged => loaded.touch(),
            Outcome::Changed if self.is_postgres() => {
                write.bind_revision(write.advance(ADVANCE_AND_INSERT, loaded), evaluation)
            }
            Outcome::Changed | Outcome::First => return Ok(false),
        };
        Ok(statement.execute(connection).await?.rows_affected() == 1)
    }

    async fn evaluate_locked(
        &self,
        connection: &mut Connection,
        write: &Write<'_>,
        repeat: Option<&Repeat>,
    ) -> StoreResult<Answer> {
        let (tenant, name) = (write.author.tenant, write.name.as_str());
        connection.begin().await?;
        let lock = "INSERT INTO watches (tenant, name) VALUES ($1, $2) ON CONFLICT (tenant, name) DO UPDATE SET version = watches.version";
        sqlx::query(lock).bind(tenant).bind(name).execute(&mut *connection).await?;
        let mut loaded =
            load(connection, tenant, write.name, &write.observation.state_digest).await?;
        if let Some(repeat) = repeat
            && let Some(json) = earlier_answer(connection, write, repeat, loaded.now).await?
        {
            return Ok(Answer { json, outcome: None });
        }
        let evaluation = write.decide(&mut loaded);
        let answer = Answer::new(&evaluation);
        match evaluation.outcome {
            Outcome::Stale => return Ok(answer),
            Outcome::Unchanged => {
                loaded.touch().execute(&mut *connection).await?;
            }
            Outcome::First | Outcome::Changed => {
                write.advance(advance_watch!(), &loaded).execute(&mut *connection).await?;
                let insert =
                    sqlx::query(insert_revision!("$2, $3, $4, $5 FROM watches WHERE id = $1"))
                        .bind(loaded.id);
                write.bind_revision(insert, &evaluation).execute(&mut *connection).await?;
            }
        }
        if let Some(repeat) = repeat {
            // It is dated after the watch's deletion, even if that was in the same millisecond.
            let keep = concat!(
                "INSERT INTO answers (tenant, watch, key_digest, request_digest, answer, created_at) \
                SELECT $1, $2, $3, $4, $5, CASE WHEN $6 > deleted_at THEN $6 ELSE deleted_at + 1 END \
                FROM (SELECT ",
                deleted_up_to!("answers", "$1", "$2"),
                " AS deleted_at) AS mark WHERE true \
                ON CONFLICT (tenant, watch, key_digest) DO UPDATE SET request_digest = $4, answer = $5, created_at = excluded.created_at"
            );
            let keep = sqlx::query(keep)
                .bind(tenant)
                .bind(name)
                .bind(&repeat.key_digest)
                .bind(&repeat.request_digest);
            keep.bind(&answer.json).bind(loaded.now).execute(&mut *connection).await?;
        }
        connection.commit().await?;
        Ok(answer)
    }

    pub async fn acknowledge(
        &self,
        tenant: &str,
        name: &WatchName,
        report: &Acknowledgement,
    ) -> StoreResult<WatchItem> {
        self.with_connection(Caller::Writer(tenant, name), async |connection| {
            connection.begin().await?;
            let lock = "UPDATE watches SET version = version WHERE tenant = $1 AND name = $2 AND present = 1 RETURNING state_digest";
            let locked = sqlx::query_scalar(lock).bind(tenant).bind(name.as_str()).fetch_optional(&mut *connection).await?;
            let state_digest: String = locked.ok_or(StoreError::NoSuchWatch)?;
            let mut loaded = load(connection, tenant, name, &state_digest).await?;
            if !loaded.watch.acknowledge(report) {
                return Err(StoreError::LeaseLost);
            }
            loaded.update(update_watch!("")).execute(&mut *connection).await?;
            let item = fetch_watch(connection, tenant, name).await?;
            connection.commit().await?;
            Ok(item)
        })
        .await
    }
}

/// What was answered to this idempotency key, unless that is forgotten.
async fn earlier_answer(
    connection: &mut Connection,
    write: &Write<'_>,
    repeat: &Repeat,
    now: i64,
) -> StoreResult<Option<String>> {
    let select = concat!(
        "SELECT request_digest, answer FROM answers WHERE tenant = $1 AND watch = $2 AND key_digest = $3 \
        AND created_at > $4 AND created_at > ",
        deleted_up_to!("answers", "$1", "$2")
    );
    let select = sqlx::query(select)
        .bind(write.author.tenant)
        .bind(write.name.as_str())
        .bind(&repeat.key_digest)
        .bind(now - ANSWER_LIFETIME_MS);
    let Some(row) = select.fetch_optional(connection).await? else { return Ok(None) };
    if row.try_get::<String, _>("request_digest")? != repeat.request_digest {
        let message = "this Idempotency-Key was used on this watch with another body";
        return Err(Error::new(ErrorCode::IdempotencyKeyReused, message).into());
    }
    Ok(Some(row.try_get("answer")?))
}

async fn load(
    connection: &mut Connection,
    tenant: &str,
    name: &WatchName,
    state_digest: &str,
) -> StoreResult<Loaded> {
    let select = sqlx::query(select_watch!()).bind(tenant).bind(name.as_str()).bind(state_digest);
    read_row(&select.fetch_one(connection).await?)
}

/// Most evaluations find nothing new, and only have to note their time. Postgres does that in the
/// statement that reads the watch. Tells whether it did.
async fn load_and_touch(
    connection: &mut Connection,
    write: &Write<'_>,
) -> StoreResult<(Loaded, bool)> {
    const SELECT: &str = concat!(
        "WITH loaded AS (",
        select_watch!(),
        "), touched AS ( \
            UPDATE watches w SET evaluated_at = l.now FROM loaded l \
            WHERE w.id = l.id AND w.version = l.version AND l.acknowledged_revision = l.revision \
                AND l.state_digest = $3 AND l.definition_digest = $4 AND l.seen = $5 RETURNING 1) \
        SELECT *, (SELECT count(*) FROM touched) AS touched FROM loaded"
    );
    let Write { author, name, observation, .. } = write;
    let select =
        sqlx::query(SELECT).bind(author.tenant).bind(name.as_str()).bind(&observation.state_digest);
    let select =
        select.bind(&observation.definition_digest).bind(go_json::to_string(&observation.seen));
    let row = select.fetch_one(connection).await?;
    Ok((read_row(&row)?, row.try_get::<i64, _>("touched")? == 1))
}

fn read_row(row: &AnyRow) -> StoreResult<Loaded> {
    let (now, id) = (row.try_get("now")?, row.try_get::<Option<i64>, _>("id")?);
    if id.is_none() {
        return Ok(Loaded {
            watch: Watch::default(),
            id,
            version: 0,
            now,
            snapshots: String::new(),
            same_state: None,
        });
    }
    let watch = Watch {
        exists: row.try_get::<i64, _>("present")? == 1,
        revision: row.try_get("revision")?,
        acknowledged_revision: row.try_get("acknowledged_revision")?,
        hash: row.try_get("hash")?,
        state_digest: row.try_get("state_digest")?,
        definition_digest: row.try_get("definition_digest")?,
        seen: serde_json::from_str(&row.try_get::<String, _>("seen")?).unwrap_or_default(),
        lease: row.try_get("lease")?,
        lease_revision: row.try_get("lease_revision")?,
        lease_expires_at: row.try_get("lease_expires_at")?,
    };
    let same_state = Some(row.try_get("same_state")?).filter(|&revision| revision > 0);
    Ok(Loaded {
        watch,
        id,
        version: row.try_get("version")?,
        now,
        snapshots: row.try_get("snapshots")?,
        same_state,
    })
}

impl Loaded {
    /// Binds the parameters that `update_watch` always has.
    fn update(&self, sql: &'static str) -> Statement<'static> {
        let watch = &self.watch;
        let statement =
            sqlx::query(sql).bind(self.id).bind(self.version).bind(watch.acknowledged_revision);
        let statement =
            statement.bind(&watch.definition_digest).bind(go_json::to_string(&watch.seen));
        statement.bind(&watch.lease).bind(watch.lease_revision).bind(watch.lease_expires_at)
    }

    fn touch(&self) -> Statement<'static> {
        self.update(update_watch!(", evaluated_at = $9")).bind(self.now)
    }
}

impl<'a> Write<'a> {
    fn decide(&self, loaded: &mut Loaded) -> Evaluation<'a> {
        let past =
            Past { now: loaded.now, snapshots: &loaded.snapshots, same_state: loaded.same_state };
        let mut evaluation = loaded.watch.evaluate(self.observation, &past, &self.lease);
        if let Some(snapshots) = evaluation.snapshots_json.take() {
            loaded.snapshots = snapshots;
        }
        evaluation
    }

    fn advance(&self, sql: &'static str, loaded: &Loaded) -> Statement<'static> {
        let statement = loaded
            .update(sql)
            .bind(loaded.now)
            .bind(loaded.watch.revision)
            .bind(&loaded.watch.hash);
        statement.bind(&loaded.watch.state_digest).bind(&loaded.snapshots)
    }

    fn bind_revision(
        &self,
        statement: Statement<'static>,
        evaluation: &Evaluation,
    ) -> Statement<'static> {
        let statement = statement
            .bind(evaluation.previous_hash.clone())
            .bind(go_json::to_string(&evaluation.changed_fields));
        statement
            .bind(go_json::to_string(&self.observation.labels))
            .bind(self.author.actor.map(String::from))
    }
}
