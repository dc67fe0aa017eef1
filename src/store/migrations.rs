//! The migrations of both stores, compiled in, and how they are run.
//!
//! They are listed by hand because `sqlx::migrate!` builds sqlx and SQLite a second time.

use sqlx::migrate::{Migrate, MigrateError, Migration, MigrationType, Migrator};
use sqlx::{Connection, PgConnection, SqlStr, SqliteConnection};

use super::connection::BEGIN_IN_SQLITE;
use super::open::{OpenError, bounded_step};
use super::postgres::session::BEGIN_MIGRATION;

/// Where sqlx lists the migrations that have been applied.
const LEDGER: &str = "_sqlx_migrations";

/// One change to the tables, as each store spells it.
struct Step {
    version: i64,
    description: &'static str,
    postgres: &'static str,
    sqlite: &'static str,
}

const STEPS: &[Step] = &[
    Step {
        version: 1,
        description: "history",
        postgres: include_str!("../../migrations/postgres/0001_history.sql"),
        sqlite: include_str!("../../migrations/sqlite/0001_history.sql"),
    },
    Step {
        version: 2,
        description: "snapshots",
        postgres: include_str!("../../migrations/postgres/0002_snapshots.sql"),
        sqlite: include_str!("../../migrations/sqlite/0002_snapshots.sql"),
    },
];

/// Counts the migrations that were missing. If none is, it only reads, and needs no right to create.
pub async fn run_on_postgres(connection: &mut PgConnection) -> Result<usize, OpenError> {
    let mut migrator = for_postgres();
    // One transaction holds it all, so that a pooler keeps it in one session.
    let mut transaction =
        bounded_step(async { Ok(connection.begin_with(BEGIN_MIGRATION).await?) }).await?;
    bounded_step(enter_granted_schema(&mut transaction)).await?;
    let missing = bounded_step(count_missing(&mut transaction, &migrator)).await?;
    if missing > 0 {
        bounded_step(lock_migrations(&mut transaction)).await?;
        // The migrator's own lock belongs to the session, and a pooler would keep it after a failure.
        migrator.set_locking(false).run_direct(None, &mut *transaction, false).await?;
    }
    bounded_step(async { Ok(transaction.commit().await?) }).await?;
    Ok(missing)
}

/// Counts the migrations that were missing.
pub async fn run_on_sqlite(connection: &mut SqliteConnection) -> Result<usize, OpenError> {
    let migrator = for_sqlite();
    // The migrator has no lock of its own on SQLite.
    let mut transaction = connection.begin_with(BEGIN_IN_SQLITE).await?;
    transaction.ensure_migrations_table(LEDGER).await?;
    let applied = transaction.list_applied_migrations(LEDGER).await?.len();
    migrator.run_direct(None, &mut *transaction, false).await?;
    transaction.commit().await?;
    Ok(migrator.iter().count().saturating_sub(applied))
}

/// The history belongs in the first schema of the search path. One further along is used instead if
/// another role has made it for this one, or if this role could not make its own.
async fn enter_granted_schema(transaction: &mut PgConnection) -> Result<(), OpenError> {
    let select = "SELECT set_config('search_path', watches.relnamespace::regnamespace::text, true) \
        FROM pg_catalog.pg_class watches JOIN pg_catalog.pg_class ledger USING (relnamespace) \
        WHERE watches.oid = to_regclass('watches') AND ledger.relname = $1 \
        AND has_table_privilege(watches.oid, 'INSERT') \
        AND NOT (pg_has_role(watches.relowner, 'USAGE') AND has_schema_privilege(current_schema(), 'CREATE'))";
    sqlx::query(select).bind(LEDGER).execute(transaction).await?;
    Ok(())
}

/// Refuses a database that has a migration which is not one of ours.
async fn count_missing(
    connection: &mut PgConnection,
    migrator: &Migrator,
) -> Result<usize, OpenError> {
    let select = "SELECT EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = current_schema() AND tablename = $1)";
    let has_ledger = sqlx::query_scalar(select).bind(LEDGER).fetch_one(&mut *connection).await?;
    let applied =
        if has_ledger { connection.list_applied_migrations(LEDGER).await? } else { Vec::new() };
    for migration in &applied {
        let ours = migrator.iter().find(|ours| ours.version == migration.version);
        let ours = ours.ok_or(MigrateError::VersionMissing(migration.version))?;
        if ours.checksum != migration.checksum {
            return Err(MigrateError::VersionMismatch(migration.version).into());
        }
    }
    Ok(migrator.iter().count().saturating_sub(applied.len()))
}

/// Takes the lock that sqlx's migrator would, so that earlier releases wait for it too.
async fn lock_migrations(transaction: &mut PgConnection) -> Result<(), OpenError> {
    const SQLX_FACTOR: i64 = 0x3d32_ad9e;
    let select = sqlx::query_scalar("SELECT current_database()::text");
    let database: String = select.fetch_one(&mut *transaction).await?;
    let mut checksum = flate2::Crc::new();
    checksum.update(database.as_bytes());
    let lock = sqlx::query("SELECT pg_advisory_xact_lock($1)");
    lock.bind(SQLX_FACTOR * i64::from(checksum.sum())).execute(transaction).await?;
    Ok(())
}

fn for_postgres() -> Migrator {
    migrator(|step| step.postgres)
}

fn for_sqlite() -> Migrator {
    migrator(|step| step.sqlite)
}

fn migrator(sql_of: fn(&Step) -> &'static str) -> Migrator {
    let migration = |step: &Step| {
        let sql = SqlStr::from_static(sql_of(step));
        let outside_transaction = false;
        Migration::new(
            step.version,
            step.description.into(),
            MigrationType::Simple,
            sql,
            outside_transaction,
        )
    };
    Migrator::with_migrations(STEPS.iter().map(migration).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_in_the_migrations_folder_is_listed() {
        for (store, migrator) in [("postgres", for_postgres()), ("sqlite", for_sqlite())] {
            let folder = format!("{}/migrations/{store}", env!("CARGO_MANIFEST_DIR"));
            for migration in migrator.iter() {
                let file =
                    format!("{folder}/{:04}_{}.sql", migration.version, migration.description);
                assert_eq!(std::fs::read_to_string(file).unwrap(), migration.sql.as_str());
            }
            assert_eq!(std::fs::read_dir(folder).unwrap().count(), migrator.iter().count());
        }
    }
}
