//! One API server: reaching it, and reading objects from it.

use std::time::Duration;

use ::kube::client::AuthError;
use ::kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use ::kube::{Client, Config};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;

use super::Failure;
use super::discovery::ServedKind;
use crate::data::value::{Value, text};
use crate::kube::schema::ClusterVersion;
use crate::kube::{Manifests, Object};
use crate::web::with_causes;

const PAGE_SIZE: usize = 250;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The server itself gives up on a request after a minute, and says so.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(75);
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub struct Cluster {
    client: Client,
    /// None inside a Pod.
    pub context: Option<String>,
}

impl Cluster {
    /// By the kubeconfig's current context, unless one is named. Inside a Pod that has no kubeconfig, by
    /// its ServiceAccount.
    pub async fn connect(context: Option<&str>) -> Result<Self, Failure> {
        let (mut config, context) = match Kubeconfig::read() {
            Ok(file) => {
                let context = context.map(String::from).or(file.current_context.clone());
                let options = KubeConfigOptions { context: context.clone(), ..Default::default() };
                let config = Config::from_custom_kubeconfig(file, &options).await;
                (config.map_err(bad_kubeconfig)?, context)
            }
            Err(KubeconfigError::FindPath | KubeconfigError::ReadConfig(..))
                if context.is_none() && std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() =>
            {
                let no_account = |error| {
                    Failure::Outage(format!("cannot use the Pod's ServiceAccount: {error}"))
                };
                (Config::incluster().map_err(no_account)?, None)
            }
            Err(error) => return Err(bad_kubeconfig(error)),
        };
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        // It would keep asking an extension server that is down, for minutes.
        config.default_retry = false;
        Ok(Self { client: Client::try_from(config).map_err(failure_of)?, context })
    }

    /// None if it names none that can be read.
    pub async fn version(&self) -> Result<Option<ClusterVersion>, Failure> {
        match self.fetch::<Value>("/version").await {
            Ok(about) => Ok(about.and_then(|about| text(&about["gitVersion"]).parse().ok())),
            Err(Failure::Unreadable(_)) => Ok(None),
            Err(outage) => Err(outage),
        }
    }

    pub async fn get(
        &self,
        kind: &ServedKind,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Object>, Failure> {
        // Nothing can have such a name, and the server would take it for a part of the path.
        let is_impossible = |part: &str| part.contains(['/', '%']) || matches!(part, "." | "..");
        if name.is_empty() || is_impossible(name) || is_impossible(namespace) {
            return Ok(None);
        }
        let path = format!("{}/{}", path_to(kind, namespace), utf8_percent_encode(name, IN_URL));
        let Some(value) = self.fetch(&path).await? else { return Ok(None) };
        Ok(objects_in(value)?.pop())
    }

    /// An empty namespace stands for all. Each object is handed to `keep` as its page arrives.
    pub async fn list<T>(
        &self,
        kind: &ServedKind,
        namespace: &str,
        keep: impl Fn(Object) -> Option<T>,
    ) -> Result<Vec<T>, Failure> {
        let (mut kept, mut token) = (Vec::new(), String::new());
        loop {
            let from = utf8_percent_encode(&token, IN_URL);
            let path = format!("{}?limit={PAGE_SIZE}&continue={from}", path_to(kind, namespace));
            let page: Option<Value> = self.fetch(&path).await?;
            let mut page =
                page.ok_or_else(|| Failure::Unreadable("it is no longer served".into()))?;
            token = text(&page["metadata"]["continue"]).into();
            // A CRD may call its list anything, and the items of a built-in kind take theirs from it.
            page["kind"] = format!("{}List", kind.kind).into();
            kept.extend(objects_in(page)?.into_iter().filter_map(&keep));
            if token.is_empty() {
                return Ok(kept);
            }
        }
    }

    /// None for a 404. No error quotes the answer, which may hold Secrets.
    pub(super) async fn fetch<T: DeserializeOwned>(
        &self,
        path: &str,
    ) -> Result<Option<T>, Failure> {
        const TRIES_WHEN_THROTTLED: u64 = 5;
        let mut tries = 0;
        loop {
            tries += 1;
            let request = http::Request::get(path).body(Vec::new());
            let request = request.map_err(|error| Failure::Unreadable(error.to_string()))?;
            let answer =
                tokio::time::timeout(REQUEST_TIMEOUT, self.client.request_text(request)).await;
            match answer
                .map_err(|_| Failure::Outage("the cluster did not answer in time".into()))?
            {
                Ok(json) => {
                    let garbled = |_| {
                        Failure::Unreadable("the answer is not the JSON that was expected".into())
                    };
                    return serde_json::from_str(&json).map(Some).map_err(garbled);
                }
                Err(::kube::Error::Api(status)) if status.code == 404 => return Ok(None),
                Err(::kube::Error::Api(status))
                    if status.code == 429 && tries < TRIES_WHEN_THROTTLED =>
                {
                    tokio::time::sleep(Duration::from_secs(tries)).await;
                }
                Err(error) => return Err(failure_of(error)),
            }
        }
    }
}

fn path_to(kind: &ServedKind, namespace: &str) -> String {
    let ServedKind { root, plural, is_namespaced, .. } = kind;
    if *is_namespaced && !namespace.is_empty() {
        format!("{root}/namespaces/{}/{plural}", utf8_percent_encode(namespace, IN_URL))
    } else {
        format!("{root}/{plural}")
    }
}

fn objects_in(answer: Value) -> Result<Vec<Object>, Failure> {
    Manifests(answer).into_objects("").map_err(|error| Failure::Unreadable(error.detail))
}

fn failure_of(error: ::kube::Error) -> Failure {
    match error {
        ::kube::Error::Api(status) => match http::StatusCode::from_u16(status.code) {
            Ok(http::StatusCode::UNAUTHORIZED) => {
                Failure::Outage("the cluster does not take these credentials".into())
            }
            Ok(http::StatusCode::FORBIDDEN) => Failure::Unreadable("it is forbidden".into()),
            Ok(code) => Failure::Unreadable(format!("the cluster answers {code}")),
            Err(_) => Failure::Unreadable("the cluster answers with an error".into()),
        },
        // Its own message has the plugin's output, which may hold a token.
        ::kube::Error::Auth(AuthError::AuthExecRun { out, .. }) => Failure::Outage(format!(
            "the kubeconfig's exec plugin failed ({}) {}",
            out.status,
            String::from_utf8_lossy(&out.stderr).trim()
        )),
        ::kube::Error::Auth(AuthError::AuthExecParse(_)) => {
            Failure::Outage("the kubeconfig's exec plugin printed no ExecCredential".into())
        }
        other => Failure::Outage(format!("cannot reach the cluster: {}", with_causes(&other))),
    }
}

fn bad_kubeconfig(error: KubeconfigError) -> Failure {
    Failure::Outage(match error {
        // The parser's message quotes the file, which holds credentials.
        KubeconfigError::Parse(_) => {
            "the kubeconfig is malformed; `kubectl config view` says where".into()
        }
        KubeconfigError::LoadContext(name) => {
            format!("the kubeconfig has no context named {name:?}")
        }
        other => format!("cannot use the kubeconfig: {other}"),
    })
}
