//! A Driftgate service that the command line calls.

use std::io::Write;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use http::{Method, StatusCode, header};
use percent_encoding::percent_decode;
use reqwest::multipart::{Form, Part};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use tokio::runtime::Runtime;
use url::Url;

use super::credentials::{Credentials, SignIn};
use super::options::Read;
use crate::api::Uploads;
use crate::fleet::{Files, Side, Source};
use crate::web;

const TIMEOUT: Duration = Duration::from_secs(300);

pub fn runtime() -> std::io::Result<Runtime> {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()
}

/// For clap, whose message quotes the text.
pub fn service_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a whole URL that starts with https:// or http://")
}

pub struct Service {
    client: Client,
    url: Url,
    credentials: Credentials,
}

pub struct Answer {
    pub status: StatusCode,
    pub text: String,
    /// These two are the headers of a plan.
    strategy: Option<String>,
    pub violation: Option<String>,
}

impl Service {
    pub fn new(url: &Url, sign_in: &SignIn) -> Read<Self> {
        let credentials = sign_in.credentials()?;
        Ok(Self { client: web::client(TIMEOUT)?, url: url.clone(), credentials })
    }

    /// `snapshot` is gzipped JSON.
    pub async fn push(&self, cluster: &str, snapshot: bytes::Bytes) -> Read<Answer> {
        let with_body = |request: RequestBuilder| {
            let request = request.header(header::CONTENT_TYPE, "application/json");
            request.header(header::CONTENT_ENCODING, "gzip").body(snapshot.clone())
        };
        self.send(Method::PUT, &["clusters", cluster, "snapshot"], with_body).await
    }

    pub async fn post(&self, route: &str, upload: &Upload, accept: &str) -> Read<Answer> {
        let with_body = |request: RequestBuilder| {
            request.header(header::ACCEPT, accept).multipart(upload.form())
        };
        self.send(Method::POST, &[route], with_body).await
    }

    async fn send(
        &self,
        method: Method,
        route: &[&str],
        with_body: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Read<Answer> {
        let url = web::below(&self.url, ["v1"].iter().chain(route));
        let request = async || {
            let request = with_body(self.client.request(method.clone(), url.clone()));
            Ok(match self.credentials.token(&self.client).await? {
                Some(token) => request.bearer_auth(token),
                None => request,
            })
        };
        let response = web::send_patiently(&url, request).await?;
        let header = |name| {
            let value = response.headers().get(name)?;
            Some(percent_decode(value.as_bytes()).decode_utf8_lossy().into_owned())
        };
        let (strategy, violation) = (header("driftgate-strategy"), header("driftgate-violation"));
        let status = response.status();
        let text = response.text().await.map_err(|error| web::unreachable(&url, error))?;
        let answer = Answer { status, text, strategy, violation };
        if status == StatusCode::UNAUTHORIZED {
            return Err(format!("{}; {}", answer.complaint(), self.credentials.advice()).into());
        }
        Ok(answer)
    }
}

impl Answer {
    /// A sign-in page in front of the service answers 200 too, and must not pass for a plan.
    pub fn is_plan(&self) -> bool {
        self.strategy.is_some() && (self.status.is_success() || self.violation.is_some())
    }

    /// What to say of one that is not what was asked for.
    pub fn complaint(&self) -> String {
        let problem: Value = serde_json::from_str(&self.text).unwrap_or_default();
        match (problem["detail"].as_str(), problem["code"].as_str()) {
            (Some(detail), Some(code)) => format!("{detail} [{code}]"),
            _ => format!(
                "the server answers {}, and not as Driftgate does; check the URL",
                self.status
            ),
        }
    }
}

pub fn gzip() -> GzEncoder<Vec<u8>> {
    GzEncoder::new(Vec::new(), Compression::fast())
}

/// A request for a route that takes its sides as archives.
pub struct Upload {
    options: String,
    sides: Vec<Packed>,
}

impl Upload {
    pub fn new(fields: &Value, mut sources: Uploads) -> Read<Self> {
        let mut sides = Vec::new();
        for side in Side::ALL {
            sides.extend(sources[side].take().map(|source| Packed::of(side, source)).transpose()?);
        }
        Ok(Self { options: fields.to_string(), sides })
    }

    fn form(&self) -> Form {
        let mut form = Form::new().text("options", self.options.clone());
        for Packed { side, file_name, gzip } in &self.sides {
            form = form.part(side.name(), Part::bytes(gzip.clone()).file_name(file_name.clone()));
        }
        form
    }
}

/// One side as an upload.
struct Packed {
    side: Side,
    file_name: String,
    gzip: Vec<u8>,
}

impl Packed {
    fn of(side: Side, source: Source) -> Read<Self> {
        let (files, mut gzip) = (Files::new(side.name(), source)?, gzip());
        let bytes_of = |id| files[id].content.bytes().map_err(|error| error.at(files.origin(id)));
        if let Some(id) = files.loose_file() {
            gzip.write_all(bytes_of(id)?)?;
            return Ok(Self { side, file_name: files[id].name.clone(), gzip: gzip.finish()? });
        }
        let mut archive = tar::Builder::new(gzip);
        for (id, file) in files.iter() {
            let (bytes, mut header) = (bytes_of(id)?, tar::Header::new_gnu());
            header.set_size(bytes.len() as u64);
            archive.append_data(&mut header, &file.name, bytes)?;
        }
        Ok(Self {
            side,
            file_name: format!("{}.tar.gz", side.name()),
            gzip: archive.into_inner()?.finish()?,
        })
    }
}
