//! The parameters of a Postgres URL, and the variables that stand in for them.
//!
//! sqlx passes over those it does not know, so a request for security could go unmet in silence.
//! No message here holds a value, since a misspelt parameter's may be a password.

use std::collections::HashMap;

use url::Url;

enum Handling {
    /// sqlx reads it from the URL or the environment.
    Driver,
    /// `Tls` reads it.
    Tls,
    /// Doing without it takes no protection away.
    Ignored,
    /// It asks for something that Driftgate does not do, unless it has one of these values.
    Only(&'static [&'static str]),
}
use Handling::{Driver, Ignored, Only};

/// Each parameter, with the variable that has to be looked at if the URL does not set it.
const KNOWN: &[(&str, Option<&str>, Handling)] = &[
    ("application_name", None, Driver),
    ("dbname", None, Driver),
    ("host", None, Driver),
    ("hostaddr", None, Driver),
    ("options", None, Driver),
    ("password", None, Driver),
    ("port", None, Driver),
    ("statement-cache-capacity", None, Driver),
    ("user", None, Driver),
    ("requiressl", Some("PGREQUIRESSL"), Handling::Tls),
    ("ssl", None, Handling::Tls),
    ("sslcert", Some("PGSSLCERT"), Handling::Tls),
    ("sslkey", Some("PGSSLKEY"), Handling::Tls),
    ("sslmode", Some("PGSSLMODE"), Handling::Tls),
    ("sslrootcert", Some("PGSSLROOTCERT"), Handling::Tls),
    ("client_encoding", None, Ignored),
    ("connect_timeout", None, Ignored),
    ("fallback_application_name", None, Ignored),
    ("gssdelegation", None, Ignored),
    ("gsslib", None, Ignored),
    ("keepalives", None, Ignored),
    ("keepalives_count", None, Ignored),
    ("keepalives_idle", None, Ignored),
    ("keepalives_interval", None, Ignored),
    ("krbsrvname", None, Ignored),
    ("load_balance_hosts", None, Ignored),
    ("max_protocol_version", None, Ignored),
    ("min_protocol_version", None, Ignored),
    ("passfile", None, Ignored),
    ("ssl_max_protocol_version", None, Ignored),
    ("sslcompression", None, Ignored),
    ("sslsni", None, Ignored),
    ("target_session_attrs", None, Ignored),
    ("tcp_user_timeout", None, Ignored),
    ("channel_binding", Some("PGCHANNELBINDING"), Only(&["disable", "prefer"])),
    ("gssencmode", Some("PGGSSENCMODE"), Only(&["disable", "prefer"])),
    ("require_auth", Some("PGREQUIREAUTH"), Only(&[])),
    ("requirepeer", Some("PGREQUIREPEER"), Only(&[])),
    // A service's entry may hold any of the others.
    ("service", Some("PGSERVICE"), Only(&[])),
    (
        "ssl_min_protocol_version",
        Some("PGSSLMINPROTOCOLVERSION"),
        Only(&["TLSv1", "TLSv1.1", "TLSv1.2"]),
    ),
    ("sslcertmode", Some("PGSSLCERTMODE"), Only(&["allow"])),
    ("sslcrl", Some("PGSSLCRL"), Only(&[])),
    ("sslcrldir", Some("PGSSLCRLDIR"), Only(&[])),
    ("sslnegotiation", Some("PGSSLNEGOTIATION"), Only(&["postgres"])),
    ("sslpassword", None, Only(&[])),
];

/// libpq refuses these when they are empty, as they are after a template's variable was left unset.
const NEVER_EMPTY: [&str; 6] =
    ["channel_binding", "gssencmode", "ssl", "sslcertmode", "sslmode", "sslnegotiation"];

/// A parameter's value, and where it came from.
pub struct Given {
    pub value: String,
    /// As the subject of a message.
    pub source: String,
}

pub struct Parameters {
    /// The URL with only the parameters that sqlx is to read.
    pub url_for_driver: Url,
    given: HashMap<&'static str, Given>,
}

impl Parameters {
    pub fn read(url: &Url) -> Result<Self, String> {
        if url.fragment().is_some_and(|rest| !rest.is_empty()) {
            return Err(
                "the database URL holds a #, which hides what follows; write it as %23".into()
            );
        }
        if url.host_str().is_some_and(|host| host.contains(',')) {
            return Err(several_hosts("the database URL"));
        }
        refuse_stray_password("the name of the database", url.path())?;
        let mut parameters = Self { url_for_driver: url.clone(), given: from_environment() };
        parameters.url_for_driver.set_query(None);
        for (index, (written, value)) in url.query_pairs().enumerate() {
            let known = KNOWN.iter().find(|(name, ..)| *name == usual_name(&written));
            let (name, _, handling) = known.ok_or_else(|| unknown(url, index, &written))?;
            let source = format!("{written} in the database URL");
            if matches!(handling, Driver) {
                check_for_driver(name, &source, &value)?;
                parameters.url_for_driver.query_pairs_mut().append_pair(&written, &value);
            } else {
                parameters.given.insert(name, Given { value: value.into(), source });
            }
        }
        parameters.refuse_empty()?;
        parameters.refuse_unsupported()?;
        Ok(parameters)
    }

    /// An empty value that has not been refused counts as none, as it does for libpq.
    pub fn get(&self, name: &str) -> Option<&Given> {
        self.given.get(name).filter(|given| !given.value.is_empty())
    }

    fn refuse_empty(&self) -> Result<(), String> {
        let mut given = NEVER_EMPTY.iter().filter_map(|name| self.given.get(name));
        match given.find(|given| given.value.is_empty()) {
            Some(empty) => Err(format!("{} is empty; give it a value, or remove it", empty.source)),
            None => Ok(()),
        }
    }

    fn refuse_unsupported(&self) -> Result<(), String> {
        for (name, _, handling) in KNOWN {
            if let (Only(supported), Some(Given { value, source })) = (handling, self.get(name))
                && !supported.iter().any(|supported| supported.eq_ignore_ascii_case(value))
            {
                let remedy = match supported {
                    [] => "remove it".into(),
                    _ => format!("remove it, or set it to {}", supported.join(" or ")),
                };
                return Err(format!(
                    "{source} asks for something that Driftgate does not support; {remedy}"
                ));
            }
        }
        Ok(())
    }
}

fn check_for_driver(name: &str, source: &str, value: &str) -> Result<(), String> {
    match name {
        "password" => Ok(()),
        "host" | "hostaddr" | "port" if value.contains(',') => Err(several_hosts(source)),
        _ => refuse_stray_password(source, value),
    }
}

fn several_hosts(source: &str) -> String {
    format!("{source} lists several servers; name one, such as a name that follows the primary")
}

/// After a wrong separator, the password is part of a name that Postgres's refusal would quote.
fn refuse_stray_password(source: &str, value: &str) -> Result<(), String> {
    if value.to_lowercase().contains("password=") {
        return Err(format!(
            "{source} runs on into a password; begin the URL's parameters with ?, and separate them with &"
        ));
    }
    Ok(())
}

fn from_environment() -> HashMap<&'static str, Given> {
    let read = |(name, variable, _): &(&'static str, Option<&str>, Handling)| {
        let source = (*variable)?;
        let value = std::env::var_os(source)?.to_string_lossy().into();
        Some((*name, Given { value, source: source.into() }))
    };
    KNOWN.iter().filter_map(read).collect()
}

/// libpq's name for a parameter that sqlx also takes under another.
fn usual_name(written: &str) -> &str {
    match written {
        "ssl-mode" => "sslmode",
        "ssl-root-cert" | "ssl-ca" => "sslrootcert",
        "ssl-cert" => "sslcert",
        "ssl-key" => "sslkey",
        _ if written.starts_with("options[") && written.ends_with(']') => "options",
        _ => written,
    }
}

fn unknown(url: &Url, index: usize, written: &str) -> String {
    let meant = KNOWN.iter().find(|(name, ..)| name.eq_ignore_ascii_case(written));
    if let Some((name, ..)) = meant {
        format!("the database URL has the unknown parameter {written}; write it as {name}")
    } else if could_be_secret(url, index, written) {
        format!(
            "parameter {} of the database URL is unknown. Its name is not shown, in case it is part of a \
             password; in a password, write ? as %3F and & as %26",
            index + 1
        )
    } else {
        format!("the database URL has the unknown parameter {written}; correct it or remove it")
    }
}

/// A `?` in a password starts the parameters early, which leaves the `@` among them. A `&` in
/// `password=` starts another parameter.
fn could_be_secret(url: &Url, index: usize, name: &str) -> bool {
    let is_password = |name: &str| ["password", "sslpassword"].contains(&name);
    let query = url.query().unwrap_or_default();
    let is_word =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    query.contains('@')
        || url.query_pairs().take(index).any(|(earlier, _)| is_password(&earlier))
        || !is_word
        || !query.contains(&format!("{name}="))
}
