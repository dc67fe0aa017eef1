//! `driftgate snapshot`: reads a cluster, and prints or pushes what it holds.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use jiff::SignedDuration;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep, sleep_until};
use url::Url;

use super::credentials::SignIn;
use super::options::{Read, read_rules, safe_to_print};
use super::service::{Service, gzip, runtime, service_url};
use super::{Outcome, note, print};
use crate::api::envelope;
use crate::cluster::{Capture, Cluster, Failure, Scope, capture};
use crate::filters::Filters;
use crate::report::printable;
use crate::snapshot::ClusterName;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

const EXAMPLES: &str = "\
It only gets and lists. What it cannot read is named on standard error, and is not covered.
Exits 0, or 2 on an error. The token for --push is DRIFTGATE_TOKEN, or that in DRIFTGATE_TOKEN_FILE.

Examples:
  driftgate snapshot --namespace shop > live.json
  driftgate snapshot --push https://driftgate.example.com --cluster eu-1 --every 60s
  driftgate snapshot --redact '{kind: ConfigMap, name: legacy, paths: [data]}'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The kubeconfig's context [default: the current one, or in a Pod its ServiceAccount]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Read namespaced kinds only here; may repeat [default: everywhere]
    #[arg(long, short, value_delimiter = ',', value_parser = namespace)]
    namespace: Vec<String>,
    /// Read only this kind, such as Deployment.apps or deploy; may repeat [default: what people deploy, and what refusals need]
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Read this kind too, such as Lease; may repeat
    #[arg(long, value_delimiter = ',', value_name = "KIND")]
    add_kind: Vec<String>,
    /// Do not read this kind; may repeat
    #[arg(long, value_delimiter = ',', value_name = "KIND")]
    skip_kind: Vec<String>,
    /// Read Secrets too. Their values and their annotations' values are withheld
    #[arg(long)]
    secrets: bool,
    /// A redact rule in YAML, for more values to withhold; may repeat
    #[arg(long, value_name = "RULE")]
    redact: Vec<String>,
    /// Send it to this Driftgate service, in place of printing it
    #[arg(long, value_name = "URL", requires = "cluster", value_parser = service_url)]
    push: Option<Url>,
    /// The name to store it under
    #[arg(long, value_name = "NAME", requires = "push", value_parser = |name: &str| ClusterName::new(name.into()))]
    cluster: Option<ClusterName>,
    /// Keep pushing at this interval, such as 60s or 5m, through any outage
    #[arg(long, value_name = "INTERVAL", requires = "push", value_parser = interval)]
    every: Option<Duration>,
    #[command(flatten)]
    sign_in: SignIn,
}

/// An unset variable must not widen the snapshot to every namespace.
fn namespace(text: &str) -> Result<String, &'static str> {
    let is_name =
        !text.is_empty() && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    is_name.then(|| text.into()).ok_or("a namespace has lower-case letters, digits and dashes")
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    let read = text.parse::<SignedDuration>().ok().and_then(|it| Duration::try_from(it).ok());
    let sensible = Duration::from_millis(100)..=Duration::from_hours(24);
    read.filter(|it| sensible.contains(it))
        .ok_or("expected a time of at most a day with its unit, such as 60s or 5m")
}

pub fn run(options: Options) -> Outcome {
    let rules = envelope::from_value(read_rules("redact", &options.redact)?.into());
    let scope = Scope {
        filters: rules
            .and_then(|rules| Filters::new(Vec::new(), rules))
            .map_err(|error| format!("--redact: {error}"))?,
        namespaces: options.namespace,
        kinds: options.kind,
        added_kinds: options.add_kind,
        skipped_kinds: options.skip_kind,
        has_secrets: options.secrets,
    };
    let mut taker = Taker { context: options.context, scope, told: None };
    let runtime = runtime()?;
    let Some((url, cluster)) = options.push.zip(options.cluster) else {
        let mut json = Vec::new();
        runtime.block_on(taker.take())?.write_to(&mut json)?;
        print(&safe_to_print(str::from_utf8(&json)?))?;
        return Ok(ExitCode::SUCCESS);
    };
    let mut pusher = Pusher { taker, service: Service::new(&url, &options.sign_in)?, cluster };
    runtime.block_on(async {
        let Some(interval) = options.every else { return pusher.push().await };
        // The first process of a container gets no default handling of signals.
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        tokio::select! {
            mistake = pusher.keep_pushing(interval) => Err(mistake),
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

struct Taker {
    context: Option<String>,
    scope: Scope,
    /// What could not be read last time. A log need not repeat it each minute.
    told: Option<BTreeMap<String, String>>,
}

impl Taker {
    /// It connects anew each time, so that it follows credentials as they are renewed.
    async fn take(&mut self) -> Read<Capture> {
        let cluster = Cluster::connect(self.context.as_deref()).await?;
        let capture = capture(&cluster, &self.scope).await?;
        if self.told.as_ref() != Some(&capture.unread) {
            for (kind, why) in &capture.unread {
                note(&printable(&format!("warning: {kind} is left out: {why}")));
            }
            for unused in self.scope.filters.unused() {
                note(&printable(&format!(
                    "warning: {}: {}",
                    unused.path.unwrap_or_default(),
                    unused.message
                )));
            }
            self.told = Some(capture.unread.clone());
        }
        Ok(capture)
    }
}

struct Pusher {
    taker: Taker,
    service: Service,
    cluster: ClusterName,
}

impl Pusher {
    async fn push(&mut self) -> Read<()> {
        let capture = self.taker.take().await?;
        let (objects, kinds, mut body) = (capture.len(), capture.covers.kinds.len(), gzip());
        capture.write_to(&mut body)?;
        drop(capture);
        let answer = self.service.push(self.cluster.as_str(), body.finish()?.into()).await?;
        // A sign-in page in front of the service answers 200 too.
        let stored: serde_json::Value = serde_json::from_str(&answer.text).unwrap_or_default();
        if !answer.status.is_success() || stored["name"] != self.cluster.as_str() {
            return Err(answer.complaint().into());
        }
        note(&format!("pushed {objects} objects of {kinds} kinds as {}", self.cluster.as_str()));
        Ok(())
    }

    /// It only ends for what no wait can cure.
    async fn keep_pushing(&mut self, interval: Duration) -> Box<dyn Error> {
        let mut pause = FIRST_PAUSE.min(interval);
        loop {
            let started = Instant::now();
            match self.push().await {
                Ok(()) => {
                    pause = FIRST_PAUSE.min(interval);
                    sleep_until(started + interval).await;
                }
                Err(error) if matches!(error.downcast_ref(), Some(Failure::Mistake(_))) => {
                    return error;
                }
                Err(error) => {
                    // Clusters that lost the service together must not all come back together.
                    let share = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
                    let wait = pause.mul_f64(0.5 + share / 2.0);
                    note(&printable(&format!(
                        "error: {error}; trying again in {:.1} s",
                        wait.as_secs_f64()
                    )));
                    sleep(wait).await;
                    pause = (2 * pause).min(LONGEST_PAUSE).min(4 * interval);
                }
            }
        }
    }
}
