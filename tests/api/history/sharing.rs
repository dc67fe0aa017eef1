//! Neither a locked watch nor a busy tenant takes the connections from the rest.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use tempfile::NamedTempFile;

use super::{Running, evaluations, state};
use crate::harness::database::Database;
use crate::harness::tokens::{guarded, token};
use crate::harness::{Service, eventually};
use crate::support::Answer;

const CALLERS: usize = 48;

/// A service with four connections, for the tenants `loud` and `quiet`.
struct Tenants {
    service: Service,
    loud: String,
    quiet: String,
    _tokens: NamedTempFile,
}

impl Tenants {
    fn on(database: &Database) -> Self {
        let [loud, quiet] = ["loud", "quiet"].map(|name| token(name, name, "read,write,delete"));
        let (service, tokens) =
            guarded(&database.url, &[&loud, &quiet], &["--database-connections=4"]);
        Self { service, loud: loud.0, quiet: quiet.0, _tokens: tokens }
    }

    fn call(&self, token: &str, method: &str, route: &str, body: &str) -> Answer {
        self.service.send(method, route, &[("Authorization", token)], body.as_bytes())
    }

    fn evaluate(&self, token: &str, watch: &str, number: usize) -> Answer {
        self.call(token, "POST", &evaluations(watch), &state(number).to_string())
    }

    /// Checks that this tenant is served from before the flood overflows until after it has.
    fn assert_served_during(&self, token: &str, flood: impl Fn(usize) -> Answer + Sync) {
        let (is_running, refused) = (AtomicBool::new(true), AtomicUsize::new(0));
        let keep_calling = |caller| {
            while is_running.load(Relaxed) {
                refused.fetch_add(usize::from(flood(caller).status == 503), Relaxed);
            }
        };
        thread::scope(|scope| {
            let _running = Running(&is_running);
            (0..CALLERS).for_each(|caller| drop(scope.spawn(move || keep_calling(caller))));
            let mut number = 0;
            eventually("the flood is refused", || {
                number += 1;
                assert_eq!(self.evaluate(token, "free", number).ok()["revision"], number);
                self.call(token, "GET", "/v1/changes", "").ok();
                assert_eq!(self.service.get("/readyz").status, 200);
                refused.load(Relaxed) > 0
            });
        });
    }
}

#[test]
fn a_locked_watch_leaves_the_same_tenants_others_alone() {
    let database = Database::postgres();
    let tenants = Tenants::on(&database);
    tenants.evaluate(&tenants.loud, "locked", 0).ok();
    let _lock = database.hold("SELECT FROM watches FOR UPDATE");
    tenants.assert_served_during(&tenants.loud, |caller| match caller % 4 {
        0 => tenants.call(&tenants.loud, "DELETE", "/v1/watches/locked", ""),
        _ => tenants.evaluate(&tenants.loud, "locked", caller),
    });
}

#[test]
fn a_tenant_whose_watches_are_all_locked_leaves_the_others_alone() {
    let database = Database::postgres();
    let tenants = Tenants::on(&database);
    let evaluate = |caller, number| tenants.evaluate(&tenants.loud, &format!("w{caller}"), number);
    (0..CALLERS).for_each(|caller| drop(evaluate(caller, 0).ok()));
    let _lock = database.hold("SELECT FROM watches FOR UPDATE");
    tenants.assert_served_during(&tenants.quiet, |caller| evaluate(caller, 1));
}

#[test]
fn a_tenant_that_floods_leaves_the_others_alone() {
    let database = Database::postgres();
    let tenants = Tenants::on(&database);
    // Slow writes let a few callers overflow the pool.
    database.sql(
        "CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.5); RETURN NEW; END'; \
         CREATE TRIGGER slowly BEFORE INSERT ON watches FOR EACH ROW WHEN (NEW.tenant = 'loud') EXECUTE FUNCTION slowly()",
    );
    let watches = AtomicUsize::new(0);
    tenants.assert_served_during(&tenants.quiet, |_| {
        tenants.evaluate(&tenants.loud, &format!("w{}", watches.fetch_add(1, Relaxed)), 1)
    });
}
