//! How far the connection is encrypted and the server checked, by libpq's rules.

use std::path::PathBuf;

use sqlx::postgres::PgConnectOptions;
use sqlx::postgres::PgSslMode::{self, Allow, Disable, Prefer, Require, VerifyCa, VerifyFull};

use super::parameters::{Given, Parameters};

const PEM_START: &str = "-----BEGIN";
const CERTIFICATE_START: &str = "-----BEGIN CERTIFICATE-----";
/// Under the home directory.
const DEFAULT_ROOTS: &str = ".postgresql/root.crt";
const DEFAULT_REVOCATIONS: &str = ".postgresql/root.crl";

enum Pem {
    Text(Vec<u8>),
    /// It can be renewed while the service runs.
    File(PathBuf),
}

pub struct Tls {
    mode: PgSslMode,
    /// Without them, a mode that checks the server goes by the system's.
    roots: Option<Pem>,
    client: Option<ClientCertificate>,
}

struct ClientCertificate {
    chain: Pem,
    key: Pem,
}

impl Tls {
    pub fn read(parameters: &Parameters) -> Result<Self, String> {
        let (asked, named_roots) = (asked_mode(parameters)?, parameters.get("sslrootcert"));
        if matches!(asked, Some(Disable)) {
            return Ok(Self { mode: Disable, roots: None, client: None });
        }
        let (mode, roots) = match named_roots {
            Some(Given { value, source }) if value == "system" => match asked {
                None | Some(VerifyFull) => (VerifyFull, None),
                Some(_) => {
                    return Err(format!(
                        "{source} trusts the system's authorities, which certify anyone's own host; set sslmode=verify-full"
                    ));
                }
            },
            Some(given) => {
                let roots = read_certificates(given)?;
                let mode = asked.and_then(mode_with_roots).ok_or_else(|| {
                    format!(
                        "{} would protect nothing, because sslmode allows plain text; set sslmode=verify-full or verify-ca",
                        given.source
                    )
                })?;
                (mode, Some(roots))
            }
            None => with_default_roots(asked.unwrap_or(Prefer))?,
        };
        if roots.is_some() && file_at_home(DEFAULT_REVOCATIONS).is_some() {
            return Err(format!(
                "Driftgate cannot check the revocations in ~/{DEFAULT_REVOCATIONS}; remove the file, or run with another HOME"
            ));
        }
        Ok(Self { mode, roots, client: client_certificate(parameters)? })
    }

    pub fn has_own_roots(&self) -> bool {
        self.roots.is_some()
    }

    pub fn apply_to(self, options: PgConnectOptions) -> PgConnectOptions {
        // Set even if empty, to replace what sqlx has made of PGSSLROOTCERT.
        let options = match self.roots.unwrap_or(Pem::Text(Vec::new())) {
            Pem::Text(text) => options.ssl_root_cert_from_pem(text),
            Pem::File(path) => options.ssl_root_cert(path),
        };
        let options = options.ssl_mode(self.mode);
        let Some(ClientCertificate { chain, key }) = self.client else { return options };
        let options = match chain {
            Pem::Text(text) => options.ssl_client_cert_from_pem(text),
            Pem::File(path) => options.ssl_client_cert(path),
        };
        match key {
            Pem::Text(text) => options.ssl_client_key_from_pem(text),
            Pem::File(path) => options.ssl_client_key(path),
        }
    }
}

/// `ssl=true` and `requiressl=1` are older ways to say `sslmode=require`. They only ever raise it.
fn asked_mode(parameters: &Parameters) -> Result<Option<PgSslMode>, String> {
    let parse = |Given { value, source }: &Given| {
        value.parse().map_err(|_| {
            format!("{source} must be disable, allow, prefer, require, verify-ca or verify-full")
        })
    };
    let mode = parameters.get("sslmode").map(parse).transpose()?;
    let mut is_required = false;
    for name in ["ssl", "requiressl"] {
        let Some(Given { value, source }) = parameters.get(name) else { continue };
        match (name, value.as_str()) {
            ("ssl", "true") | ("requiressl", "1") => is_required = true,
            ("requiressl", "0") => {}
            _ => {
                return Err(format!("{source} has a value that is not known; use sslmode instead"));
            }
        }
    }
    Ok(match mode {
        None | Some(Disable | Allow | Prefer) if is_required => Some(Require),
        mode => mode,
    })
}

/// What a mode becomes once there are roots to check the server by, unless it allows plain text.
fn mode_with_roots(mode: PgSslMode) -> Option<PgSslMode> {
    match mode {
        Disable | Allow | Prefer => None,
        Require | VerifyCa => Some(VerifyCa),
        VerifyFull => Some(VerifyFull),
    }
}

fn file_at_home(path: &str) -> Option<PathBuf> {
    dirs::home_dir().map(|home| home.join(path)).filter(|file| file.exists())
}

fn with_default_roots(mode: PgSslMode) -> Result<(PgSslMode, Option<Pem>), String> {
    match (file_at_home(DEFAULT_ROOTS), mode_with_roots(mode)) {
        (Some(file), Some(mode)) => {
            let value = file.to_string_lossy().into();
            let given = Given { value, source: "the default sslrootcert".into() };
            Ok((mode, Some(read_certificates(&given)?)))
        }
        _ if matches!(mode, VerifyCa) => Err(format!(
            "sslmode=verify-ca needs an authority to check by, and there is no ~/{DEFAULT_ROOTS}; set sslrootcert, or use sslmode=verify-full"
        )),
        _ => Ok((mode, None)),
    }
}

fn client_certificate(parameters: &Parameters) -> Result<Option<ClientCertificate>, String> {
    match (parameters.get("sslcert"), parameters.get("sslkey")) {
        (Some(chain), Some(key)) => Ok(Some(ClientCertificate {
            chain: read_certificates(chain)?,
            key: read_pem(key, "")?.0,
        })),
        (Some(half), None) | (None, Some(half)) => {
            Err(format!("{} is half of a pair; set both sslcert and sslkey", half.source))
        }
        (None, None) => Ok(None),
    }
}

fn read_certificates(given: &Given) -> Result<Pem, String> {
    // With a wrong separator, the parameters that follow end up in this value.
    let is_only_a_path = !given.value.contains(['=', '\n']) && !given.value.contains(PEM_START);
    let file = if is_only_a_path { format!(" ({})", given.value) } else { String::new() };
    let (pem, text) = read_pem(given, &file)?;
    if memchr::memmem::find(&text, CERTIFICATE_START.as_bytes()).is_none() {
        return Err(format!("{}{file} holds no certificate; it must be in PEM form", given.source));
    }
    Ok(pem)
}

/// The value is a file's path, or PEM text itself. `file` is how a message may show it.
/// Gives the text as it is now too.
fn read_pem(Given { value, source }: &Given, file: &str) -> Result<(Pem, Vec<u8>), String> {
    if value.trim_start().starts_with(PEM_START) {
        return Ok((Pem::Text(value.clone().into()), value.clone().into()));
    }
    let text = std::fs::read(value).map_err(|error| {
        format!(
            "cannot read the file of {source}{file}: {error}; correct the path, or mount the file"
        )
    })?;
    Ok((Pem::File(value.into()), text))
}
