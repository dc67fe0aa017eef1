//! The migrations of both stores, compiled in.
//!
//! They are listed by hand because `sqlx::migrate!` builds sqlx and SQLite a second time.

use sqlx::SqlStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

/// One change to the tables, as each store spells it.
struct Step {
    version: i64,
    description: &'static str,
    postgres: &'static str,
    sqlite: &'static str,
}

const STEPS: &[Step] = &[Step {
    version: 1,
    description: "history",
    postgres: include_str!("../../migrations/postgres/0001_history.sql"),
    sqlite: include_str!("../../migrations/sqlite/0001_history.sql"),
}];

pub fn for_postgres() -> Migrator {
    migrator(|step| step.postgres)
}

pub fn for_sqlite() -> Migrator {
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
