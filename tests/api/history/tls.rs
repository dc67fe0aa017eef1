//! The connection to Postgres is as safe as its URL asks, or the start is refused.

use url::Url;

use super::{evaluate, state};
use crate::harness::certificates::Certificates;
use crate::harness::database::Database;
use crate::harness::postgres::{PASSWORD, Postgres};
use crate::harness::{Service, driftgate, eventually};
use crate::support::project;

type Variables<'a> = &'a [(&'a str, &'a str)];

fn start(url: &str, variables: Variables) -> Result<Service, String> {
    Service::launch(driftgate().env("DATABASE_URL", url).envs(variables.iter().copied()))
}

#[track_caller]
fn assert_refused(url: &str, variables: Variables, words: &str) {
    let Err(refusal) = start(url, variables) else { panic!("it started on {url}, {variables:?}") };
    assert!(refusal.contains(words) && !refusal.contains("walnut"), "{url}: {refusal}");
}

/// Whether a service that works on this URL has encrypted connections.
#[track_caller]
fn is_encrypted(database: &Database, url: &str, variables: Variables) -> bool {
    let name = format!("service-{}", database.sql("SELECT gen_random_uuid()::text")[0]);
    let service = start(url, &[variables, &[("PGAPPNAME", &name)]].concat()).unwrap();
    evaluate(&service, "w", state(1));
    let seen = database.sql(&format!(
        "SELECT DISTINCT ssl::text FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = '{name}'"
    ));
    assert_eq!(seen.len(), 1);
    seen[0] == "true"
}

/// A server with TLS. The harness reaches any database of it in plain text, as `driftgate`.
fn server_with_tls(certificates: &Certificates) -> Postgres {
    let access = "hostssl all by_password 127.0.0.1/32 scram-sha-256\n\
        hostssl all by_certificate 127.0.0.1/32 trust clientcert=verify-ca\n\
        host all driftgate 127.0.0.1/32 trust\n";
    Postgres::private_with(&[
        ("postgresql.auto.conf", "ssl = on\nssl_ca_file = 'ours.crt'\n"),
        ("pg_hba.conf", access),
        ("server.crt", &certificates.read("server.crt")),
        ("server.key", &certificates.read("server.key")),
        ("ours.crt", &certificates.read("ours.crt")),
    ])
}

#[test]
fn no_way_of_asking_for_tls_ends_in_plain_text() {
    let url = Database::postgres().url;
    for query in ["ssl=true", "requiressl=1", "sslmode=require", "sslmode=prefer&ssl=true"] {
        assert_refused(&format!("{url}?{query}"), &[], "does not support TLS");
    }
    assert_refused(&url, &[("PGREQUIRESSL", "1")], "does not support TLS");
    assert_refused(&url, &[("PGSSLMODE", "required")], "PGSSLMODE must be");
    assert_refused(&url, &[("PGSSLMODE", "")], "PGSSLMODE is empty");
    assert_refused(&format!("{url}?sslmode="), &[("PGSSLMODE", "require")], "sslmode in the");
    assert_refused(&url, &[("PGCHANNELBINDING", "require")], "PGCHANNELBINDING");
    assert_refused(&url, &[("PGSSLROOTCERT", "/missing/ca.crt")], "/missing/ca.crt");
    for (query, words) in [
        ("sslMode=require", "sslMode; write it as sslmode"),
        ("sslmode=walnut", "sslmode in the database URL must be"),
        ("ssl=1", "ssl in the database URL"),
        ("ssl", "ssl in the database URL is empty"),
        ("channel_binding=", "channel_binding in the database URL is empty"),
        ("host=127.0.0.1,127.0.0.1", "several servers"),
        ("tls=true", "unknown parameter tls"),
        ("application_name=a#b&sslmode=require", "%23"),
        ("channel_binding=require", "channel_binding"),
        ("gssencmode=require", "gssencmode"),
        ("sslcrl=walnut", "sslcrl"),
        ("ssl_min_protocol_version=TLSv1.3", "ssl_min_protocol_version"),
        ("sslmode=verify-ca", "set sslrootcert"),
        ("sslmode=require&sslrootcert=system", "set sslmode=verify-full"),
        ("sslmode=require&sslrootcert=/missing/ca.crt", "/missing/ca.crt"),
        ("sslmode=require&sslrootcert=/dev/null", "holds no certificate"),
        ("sslmode=require&sslkey=walnut", "set both sslcert and sslkey"),
    ] {
        assert_refused(&format!("{url}?{query}"), &[], words);
    }
}

#[test]
fn a_refusal_shows_no_part_of_a_password() {
    let url = Database::postgres().url;
    assert_refused(&format!("{url}?pasword=walnut"), &[], "unknown parameter pasword");
    assert_refused(&format!("{url}?password=a&walnut=b"), &[], "parameter 2 ");
    assert_refused(&format!("{url}?sslrootcert=a.crt;password=walnut"), &[], "sslrootcert");
    assert_refused(&format!("{url}&password=walnut"), &[], "runs on into a password");
    assert_refused(&format!("{url}?user=a;password=walnut"), &[], "runs on into a password");
    assert_refused("postgres://127.0.0.1:1?walnut=b@127.0.0.1/a", &[], "parameter 1 ");
}

#[test]
fn harmless_parameters_are_taken() {
    let database = Database::postgres();
    let query = "connect_timeout=5&keepalives=1&keepalives_idle=30&application_name=a%20b&sslmode=prefer\
        &channel_binding=prefer&gssencmode=disable&target_session_attrs=read-write&options=-c%20search_path%3Dmine";
    database.sql("CREATE SCHEMA mine");
    let service = start(&format!("{}?{query}", database.url), &[]).unwrap();
    evaluate(&service, "w", state(1));
    assert_eq!(database.sql("SELECT name FROM mine.watches"), ["w"]);
    assert!(
        !database.sql("SELECT 'a' FROM pg_stat_activity WHERE application_name = 'a b'").is_empty()
    );
}

#[test]
fn the_server_is_checked_by_the_named_authority_alone() {
    let certificates = Certificates::new();
    let server = server_with_tls(&certificates);
    let database = server.database();
    let (ours, other) = (certificates.path("ours.crt"), certificates.path("other.crt"));
    let by_address = |query: &str| format!("{}?{query}", database.url);
    let by_name = |query: &str| by_address(&format!("host=localhost&hostaddr=127.0.0.1&{query}"));
    let system_trusts_ours: Variables = &[("SSL_CERT_FILE", &ours)];

    assert!(!is_encrypted(&database, &by_address("sslmode=disable"), &[]));
    assert!(!is_encrypted(&database, &by_address("sslmode=allow"), &[]));
    for url in [
        by_address("ssl=true"),
        by_address(&format!("sslmode=require&sslrootcert={ours}")),
        by_name(&format!("sslmode=verify-full&sslrootcert={ours}")),
    ] {
        assert!(is_encrypted(&database, &url, &[]));
    }
    for query in ["sslrootcert=system", "sslmode=verify-full"] {
        assert!(is_encrypted(&database, &by_name(query), system_trusts_ours));
        assert_refused(&by_name(query), &[("SSL_CERT_FILE", &other)], "UnknownIssuer");
    }

    for mode in ["require", "verify-ca", "verify-full"] {
        let url = by_name(&format!("sslmode={mode}&sslrootcert={other}"));
        assert_refused(&url, system_trusts_ours, "UnknownIssuer");
    }
    assert_refused(&by_name("sslmode=require"), &[("PGSSLROOTCERT", &other)], "UnknownIssuer");
    let wrong_host = by_address(&format!("sslmode=verify-full&sslrootcert={ours}"));
    assert_refused(&wrong_host, &[], "not valid for name");
    assert_refused(&by_name(&format!("sslrootcert={ours}")), &[], "would protect nothing");

    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join(".postgresql")).unwrap();
    std::fs::copy(&other, home.path().join(".postgresql/root.crt")).unwrap();
    let at_home: Variables = &[("HOME", home.path().to_str().unwrap())];
    assert_refused(&by_name("sslmode=require"), at_home, "UnknownIssuer");
    std::fs::write(home.path().join(".postgresql/root.crl"), "").unwrap();
    assert_refused(&by_name(&format!("sslmode=require&sslrootcert={ours}")), at_home, "root.crl");
}

#[test]
fn a_replaced_authority_is_used_without_a_restart() {
    let certificates = Certificates::new();
    let mut server = server_with_tls(&certificates);
    let database = server.database();
    let roots = certificates.path("roots.crt");
    let trust = |name| std::fs::write(&roots, certificates.read(name)).unwrap();
    trust("ours.crt");
    let service =
        start(&format!("{}?sslmode=verify-ca&sslrootcert={roots}", database.url), &[]).unwrap();
    trust("other.crt");
    server.crash();
    assert_eq!(service.get("/readyz").status, 503);
    server.start();
    assert_eq!(service.get("/readyz").status, 503);
    assert!(service.log().contains("UnknownIssuer"), "{}", service.log());
    trust("ours.crt");
    eventually("it is ready again", || service.get("/readyz").status == 200);
}

#[test]
fn a_server_that_demands_tls_takes_a_password_or_a_certificate() {
    let certificates = Certificates::new();
    let server = server_with_tls(&certificates);
    let database = server.database();
    database.sql(&format!(
        "CREATE ROLE by_password LOGIN SUPERUSER PASSWORD '{PASSWORD}/?#'; CREATE ROLE by_certificate LOGIN SUPERUSER"
    ));
    let url = database.url.replace(&format!("driftgate:{PASSWORD}"), "by_password");
    let password = format!("{PASSWORD}/?#");
    assert!(is_encrypted(&database, &format!("{url}?sslmode=allow"), &[("PGPASSWORD", &password)]));
    assert_refused(&url, &[("PGPASSWORD", PASSWORD)], "password authentication failed");

    let url = format!("{}?user=by_certificate&sslmode=require", database.url);
    let (chain, key) = (certificates.path("client.crt"), certificates.path("client.key"));
    assert!(is_encrypted(&database, &format!("{url}&sslcert={chain}&sslkey={key}"), &[]));
    assert_refused(&url, &[], "client certificate");
}

#[test]
fn the_password_in_compose_may_hold_any_character() {
    let certificates = Certificates::new();
    let server = server_with_tls(&certificates);
    let database = server.database();
    database.sql("CREATE ROLE by_password LOGIN SUPERUSER PASSWORD 'a/b@c'");
    let compose = std::fs::read_to_string(project("docker-compose.yml")).unwrap();
    let compose = compose.replace("${POSTGRES_PASSWORD:-driftgate}", "a/b@c");
    let value_of = |name: &str| {
        let prefix = format!("{name}: ");
        compose.lines().find_map(|line| line.trim().strip_prefix(&prefix)).unwrap()
    };
    let here = Url::parse(&database.url).unwrap();
    let mut url = Url::parse(value_of("DATABASE_URL")).unwrap();
    url.set_host(here.host_str()).unwrap();
    url.set_port(here.port()).unwrap();
    url.set_username("by_password").unwrap();
    url.set_path(here.path());
    assert!(is_encrypted(&database, url.as_str(), &[("PGPASSWORD", value_of("PGPASSWORD"))]));
}
