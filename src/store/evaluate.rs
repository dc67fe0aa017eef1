//! The writes to a watch, serialised across replicas.
//!
//! Most evaluations read the watch and write it back in one statement, on condition that its
//! version has not moved. Those that lose that race, or need more statements, take its row lock.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::deletion::deleted_up_to;
use super::room::{Allowance, Room, make_room_to_write};
use super::watch_row::{Statement, WatchRow, select_watch, stored_bytes, update_watch};
use super::watches::{WatchItem, fetch_watch};
use super::{Caller, Connection, Store, StoreError, StoreResult, random_hex};
use crate::data::go_json;
use crate::diagnostic::{Error, ErrorCode};
use crate::history::{
    Acknowledgement, Attempts, LEASE_BYTES, Observation, Outcome, Past, WatchName,
};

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

/// The HMACs of an `Idempotency-Key` and of the body it came with.
pub struct Repeat {
    pub key_digest: String,
    pub request_digest: String,
}

/// One evaluation on its way into the store.
pub struct Submitted<'a> {
    pub author: Author<'a>,
    pub name: &'a WatchName,
    pub observation: &'a Observation,
    pub dry_run: bool,
    pub repeat: Option<&'a Repeat>,
}

/// All that an evaluation writes and answers. The request has room for it, so it will not begin again.
struct Decision {
    /// As it is to be written.
    row: WatchRow,
    outcome: Outcome,
    previous_hash: Option<String>,
    changed_fields: String,
    gives_lease: bool,
    answer: String,
}

macro_rules! advance_watch {
    () => {
        update_watch!(", evaluated_at = $9, changed_at = $9, present = 1, revision = $10, hash = $11, state_digest = $12, snapshots = $13, cluster = $14")
    };
}
macro_rules! insert_revision {
    ($rest:literal) => {
        concat!(
            "INSERT INTO revisions (tenant, watch, revision, hash, state_digest, created_at, cluster, previous_hash, changed_fields, labels, actor, attempts) \
             SELECT tenant, name, revision, hash, state_digest, changed_at, cluster, ", $rest
        )
    };
}

impl Store {
    pub async fn evaluate(&self, given: Submitted<'_>, room: &impl Room) -> StoreResult<Answer> {
        let Submitted { author: Author { tenant, .. }, name, dry_run, .. } = given;
        let caller = if dry_run { Caller::Tenant(tenant) } else { Caller::Writer(tenant, name) };
        self.with_connection(caller, async |connection| {
            if dry_run || given.repeat.is_none() {
                let (decision, is_written) = if self.is_postgres() && !dry_run {
                    given.decide_and_touch(connection, room).await?
                } else {
                    (given.load_and_decide(connection, room).await?, false)
                };
                if dry_run || is_written || self.try_unlocked(connection, &given, &decision).await?
                {
                    return Ok(decision.into_answer());
                }
            }
            self.evaluate_locked(connection, &given, room).await
        })
        .await
    }

    async fn try_unlocked(
        &self,
        connection: &mut Connection,
        given: &Submitted<'_>,
        decision: &Decision,
    ) -> StoreResult<bool> {
        const ADVANCE_AND_INSERT: &str = concat!(
            "WITH advanced AS (",
            advance_watch!(),
            " RETURNING tenant, name, revision, hash, state_digest, changed_at, cluster) ",
            insert_revision!("$15, $16, $17, $18, $19 FROM advanced")
        );
        let statement = match decision.outcome {
            Outcome::Stale => return Ok(true),
            // The lease has to be noted on its revision too.
            Outcome::Unchanged if decision.gives_lease => return Ok(false),
            Outcome::Unchanged => decision.row.touch(),
            Outcome::Changed if self.is_postgres() => {
                given.bind_revision(decision.row.advance(ADVANCE_AND_INSERT), decision)
            }
            Outcome::Changed | Outcome::First => return Ok(false),
        };
        Ok(statement.execute(connection).await?.rows_affected() == 1)
    }

    async fn evaluate_locked(
        &self,
        connection: &mut Connection,
        given: &Submitted<'_>,
        room: &impl Room,
    ) -> StoreResult<Answer> {
        let (tenant, name) = (given.author.tenant, given.name.as_str());
        connection.begin().await?;
        let lock = "INSERT INTO watches (tenant, name) VALUES ($1, $2) ON CONFLICT (tenant, name) DO UPDATE SET version = watches.version";
        sqlx::query(lock).bind(tenant).bind(name).execute(&mut *connection).await?;
        if let Some(repeat) = given.repeat
            && let Some(json) = repeat.earlier_answer(connection, tenant, given.name, room).await?
        {
            return Ok(Answer { json, outcome: None });
        }
        let decision = given.load_and_decide(connection, room).await?;
        let row = &decision.row;
        match decision.outcome {
            Outcome::Stale => return Ok(decision.into_answer()),
            Outcome::Unchanged => {
                row.touch().execute(&mut *connection).await?;
                if decision.gives_lease {
                    let begin = |all: &mut Attempts| {
                        all.begin(given.author.actor, row.watch.lease_expires_at)
                    };
                    edit_attempts(connection, tenant, given.name, row, begin).await?;
                }
            }
            Outcome::First | Outcome::Changed => {
                row.advance(advance_watch!()).execute(&mut *connection).await?;
                let insert =
                    sqlx::query(insert_revision!("$2, $3, $4, $5, $6 FROM watches WHERE id = $1"))
                        .bind(row.id);
                given.bind_revision(insert, &decision).execute(&mut *connection).await?;
            }
        }
        if let Some(repeat) = given.repeat {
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
            keep.bind(&decision.answer).bind(row.now).execute(&mut *connection).await?;
        }
        connection.commit().await?;
        Ok(decision.into_answer())
    }

    /// For a repeat that can no longer be evaluated.
    pub async fn earlier_answer(
        &self,
        tenant: &str,
        name: &WatchName,
        repeat: &Repeat,
        room: &impl Room,
    ) -> StoreResult<Option<String>> {
        let find = async |connection: &mut Connection| {
            repeat.earlier_answer(connection, tenant, name, room).await
        };
        self.with_connection(Caller::Tenant(tenant), find).await
    }

    pub async fn acknowledge(
        &self,
        Author { tenant, actor }: Author<'_>,
        name: &WatchName,
        report: &Acknowledgement,
        room: &impl Room,
    ) -> StoreResult<WatchItem> {
        self.with_connection(Caller::Writer(tenant, name), async |connection| {
            connection.begin().await?;
            let lock = "UPDATE watches SET version = version WHERE tenant = $1 AND name = $2 AND present = 1 RETURNING state_digest";
            let locked = sqlx::query_scalar(lock).bind(tenant).bind(name.as_str()).fetch_optional(&mut *connection).await?;
            let state_digest: String = locked.ok_or(StoreError::NoSuchWatch)?;
            let allowance = Allowance::of(room);
            let found = WatchRow::select(select_watch!(), tenant, name, &state_digest, &allowance).fetch_one(&mut *connection).await?;
            let mut row = allowance.read(WatchRow::stored_bytes(&found)?, || WatchRow::read(&found))?;
            row.watch.acknowledge(report)?;
            row.update(update_watch!("")).execute(&mut *connection).await?;
            edit_attempts(connection, tenant, name, &row, |all| all.report(report.result, actor, row.now)).await?;
            let item = fetch_watch(connection, tenant, name).await?;
            connection.commit().await?;
            Ok(item)
        })
        .await
    }
}

/// Those of the revision that the watch's lease is for, unless that has been pruned. The watch is locked.
async fn edit_attempts(
    connection: &mut Connection,
    tenant: &str,
    name: &WatchName,
    row: &WatchRow,
    edit: impl FnOnce(&mut Attempts),
) -> sqlx::Result<()> {
    let on_revision = |sql: &'static str| {
        sqlx::query(sql).bind(tenant).bind(name.as_str()).bind(row.watch.lease_revision)
    };
    let select = on_revision(
        "SELECT attempts FROM revisions WHERE tenant = $1 AND watch = $2 AND revision = $3",
    );
    let Some(found) = select.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let mut attempts = Attempts::read(found.try_get("attempts")?);
    edit(&mut attempts);
    let update = on_revision(
        "UPDATE revisions SET attempts = $4 WHERE tenant = $1 AND watch = $2 AND revision = $3",
    );
    update.bind(attempts.to_json()).execute(connection).await.map(drop)
}

impl Repeat {
    /// What was answered to this idempotency key, unless that is forgotten.
    async fn earlier_answer(
        &self,
        connection: &mut Connection,
        tenant: &str,
        name: &WatchName,
        room: &impl Room,
    ) -> StoreResult<Option<String>> {
        const SELECT: &str = concat!(
            "SELECT request_digest, octet_length(answer) AS bytes, CASE WHEN octet_length(answer) <= $5 THEN answer ELSE '' END AS answer \
            FROM answers WHERE tenant = $1 AND watch = $2 AND key_digest = $3 \
            AND created_at > (SELECT now FROM clock) - $4 AND created_at > ",
            deleted_up_to!("answers", "$1", "$2")
        );
        let allowance = Allowance::of(room);
        let select = sqlx::query(SELECT)
            .bind(tenant)
            .bind(name.as_str())
            .bind(&self.key_digest)
            .bind(ANSWER_LIFETIME_MS)
            .bind(allowance.bytes);
        let Some(row) = select.fetch_optional(connection).await? else { return Ok(None) };
        if row.try_get::<String, _>("request_digest")? != self.request_digest {
            let message = "this Idempotency-Key was used on this watch with another body";
            return Err(Error::new(ErrorCode::IdempotencyKeyReused, message).into());
        }
        allowance.read(row.try_get("bytes")?, || Ok(Some(row.try_get("answer")?)))
    }
}

impl Submitted<'_> {
    fn select(&self, sql: &'static str, allowance: &Allowance<impl Room>) -> Statement {
        let state_digest = &self.observation.state_digest;
        WatchRow::select(sql, self.author.tenant, self.name, state_digest, allowance)
    }

    async fn load_and_decide(
        &self,
        connection: &mut Connection,
        room: &impl Room,
    ) -> StoreResult<Decision> {
        let allowance = Allowance::of(room);
        let found = self.select(select_watch!(), &allowance).fetch_one(connection).await?;
        self.decide_within(&allowance, &found)
    }

    /// Most evaluations find nothing new, and only have to note their time. Postgres does that in the
    /// statement that reads the watch. Tells whether it did.
    async fn decide_and_touch(
        &self,
        connection: &mut Connection,
        room: &impl Room,
    ) -> StoreResult<(Decision, bool)> {
        const SELECT: &str = concat!(
            "WITH loaded AS (",
            select_watch!(),
            "), touched AS ( \
                UPDATE watches w SET evaluated_at = l.now FROM loaded l \
                WHERE w.id = l.id AND w.version = l.version AND l.acknowledged_revision = l.revision \
                    AND l.state_digest = $3 AND l.definition_digest = $5 AND l.seen = $6 RETURNING 1) \
            SELECT *, (SELECT count(*) FROM touched) AS touched FROM loaded"
        );
        let Observation { definition_digest, seen, .. } = self.observation;
        let seen = room.work(0, || {
            let seen = go_json::to_string(seen);
            make_room_to_write(seen.len());
            seen
        })?;
        let allowance = Allowance::of(room);
        let select = self.select(SELECT, &allowance).bind(definition_digest).bind(seen);
        let found = select.fetch_one(connection).await?;
        Ok((self.decide_within(&allowance, &found)?, found.try_get::<i64, _>("touched")? == 1))
    }

    fn decide_within(
        &self,
        allowance: &Allowance<impl Room>,
        found: &AnyRow,
    ) -> StoreResult<Decision> {
        let decide = || Ok(self.decide(WatchRow::read(found)?));
        let decision = allowance.read(WatchRow::stored_bytes(found)?, decide)?;
        allowance.room.reserve_answer(decision.answer.len())?;
        Ok(decision)
    }

    fn decide(&self, mut row: WatchRow) -> Decision {
        let lease =
            self.observation.lease_seconds.map(|_| random_hex(LEASE_BYTES)).unwrap_or_default();
        let past = Past { now: row.now, snapshots: &row.snapshots, same_state: row.same_state };
        let mut evaluation = row.watch.evaluate(self.observation, &past, &lease);
        evaluation.lease.take_if(|_| self.dry_run);
        if let Some(snapshots) = evaluation.snapshots_json.take() {
            row.snapshots = snapshots;
        }
        row.seen = go_json::to_string(&row.watch.seen);
        let changed_fields = go_json::to_string(&evaluation.changed_fields);
        let answer = go_json::to_string(&evaluation);
        let (outcome, previous_hash) = (evaluation.outcome, evaluation.previous_hash.take());
        let gives_lease = evaluation.lease.is_some();
        drop(evaluation);
        // The answer is kept by a statement of its own.
        let revision_bytes = row.snapshots.len() + row.seen.len() + changed_fields.len();
        make_room_to_write(revision_bytes.max(self.repeat.map_or(0, |_| answer.len())));
        Decision { row, outcome, previous_hash, changed_fields, gives_lease, answer }
    }

    fn bind_revision(&self, statement: Statement, decision: &Decision) -> Statement {
        let mut attempts = Attempts::default();
        if decision.gives_lease {
            attempts.begin(self.author.actor, decision.row.watch.lease_expires_at);
        }
        statement
            .bind(decision.previous_hash.clone())
            .bind(&decision.changed_fields)
            .bind(go_json::to_string(&self.observation.labels))
            .bind(self.author.actor.map(String::from))
            .bind(attempts.to_json())
    }
}

impl Decision {
    fn into_answer(self) -> Answer {
        Answer { json: self.answer, outcome: Some(self.outcome) }
    }
}
