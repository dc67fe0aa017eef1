//! The comments of one pull request, on either forge.

use std::path::PathBuf;
use std::time::Duration;

use http::{HeaderMap, Method, header};
use reqwest::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::failure::Failure;
use crate::cli::note;
use crate::report::{self, printable};
use crate::web;

const TIMEOUT: Duration = Duration::from_secs(30);
const RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// A job is not kept waiting for longer than this in all.
const PATIENCE: Duration = Duration::from_secs(300);
const MAX_PAGES: u32 = 500;
/// Whom GitHub names as the author of what a workflow's own token posts.
const ACTIONS_BOT: &str = "github-actions[bot]";

pub struct Thread {
    /// Lists the comments, and takes a new one.
    pub comments: Url,
    /// With an id after it, this is one comment.
    pub by_id: Url,
    pub edit: Method,
    /// Says whose token it is.
    pub user: Url,
    pub headers: Vec<(&'static str, String)>,
    /// A file of certificate authorities that the runner has for this forge.
    pub authorities: Option<PathBuf>,
    /// What a token must have to post, in words.
    pub needs: &'static str,
}

/// What to do if there is no earlier comment.
#[derive(Clone, Copy, PartialEq)]
pub enum Absent {
    Post,
    Skip,
}

#[derive(Deserialize)]
struct Posted {
    id: u64,
    body: Option<String>,
    /// None for a deleted account.
    #[serde(alias = "author")]
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    id: Option<u64>,
    /// Only GitHub has these two.
    login: Option<String>,
    r#type: Option<String>,
}

impl Posted {
    fn is_own(&self, own_id: Option<u64>) -> bool {
        let Some(user) = &self.user else { return false };
        if own_id.is_some() {
            return user.id == own_id;
        }
        // An app cannot ask for its own name, so any bot's comment counts that starts as ours do.
        let starts_as_ours = self.body.as_ref().is_some_and(|body| body.starts_with(report::TITLE));
        user.login.as_deref() == Some(ACTIONS_BOT)
            || (user.r#type.as_deref() == Some("Bot") && starts_as_ours)
    }
}

struct Answer<T> {
    headers: HeaderMap,
    body: T,
}

impl Thread {
    /// Each attempt starts by looking for the comment, since a post that seemed to fail may have worked.
    pub async fn put(&self, markdown: &str, marker: &str, absent: Absent) -> Result<(), Failure> {
        let session = Session {
            thread: self,
            client: web::client_also_trusting(TIMEOUT, self.authorities.as_deref())
                .map_err(Failure::Refused)?,
        };
        let mut patience = PATIENCE;
        for retry in 0..RETRIES {
            let (cause, wait) = match session.put(markdown, marker, absent).await {
                Err(Failure::Busy { cause, wait }) => (cause, wait),
                outcome => return outcome,
            };
            let pause = wait.max(FIRST_PAUSE * 2u32.pow(retry));
            let seconds = pause.as_secs();
            patience = patience
                .checked_sub(pause)
                .ok_or_else(|| Failure::outage(format!("{cause}, and asks to wait {seconds} s")))?;
            note(&printable(&format!("{cause}; trying again in {seconds} s")));
            tokio::time::sleep(pause).await;
        }
        session.put(markdown, marker, absent).await
    }
}

struct Session<'a> {
    thread: &'a Thread,
    client: Client,
}

impl Session<'_> {
    async fn put(&self, markdown: &str, marker: &str, absent: Absent) -> Result<(), Failure> {
        let body = json!({"body": markdown});
        let mut edited = 0;
        let mut denial = None;
        // Two runs at once may each have posted, and neither comment may stay behind.
        for id in self.own_comments(marker).await? {
            let url = web::below(&self.thread.by_id, [id.to_string()]);
            match self.call::<Posted>(self.thread.edit.clone(), url, Some(&body)).await {
                Ok(_) => edited += 1,
                // It has just been deleted, or it is another bot's.
                Err(failure @ Failure::Denied(_)) => denial = Some(failure),
                Err(failure) => return Err(failure),
            }
        }
        match absent {
            _ if edited > 0 => Ok(()),
            Absent::Skip => denial.map_or(Ok(()), Err),
            Absent::Post => {
                let url = self.thread.comments.clone();
                self.call::<Posted>(Method::POST, url, Some(&body)).await.map(drop)
            }
        }
    }

    /// Anyone can write the marker, so the author counts too.
    async fn own_comments(&self, marker: &str) -> Result<Vec<u64>, Failure> {
        let mut marked = self.comments_with(marker).await?;
        if marked.is_empty() {
            return Ok(Vec::new());
        }
        let own_id = self.own_id().await?;
        marked.retain(|comment| comment.is_own(own_id));
        Ok(marked.into_iter().map(|comment| comment.id).collect())
    }

    /// None for the token of a workflow or a GitHub App, which has no user.
    async fn own_id(&self) -> Result<Option<u64>, Failure> {
        match self.call::<User>(Method::GET, self.thread.user.clone(), None).await {
            Ok(answer) => Ok(answer.body.id),
            Err(Failure::Denied(_)) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    /// It counts the pages itself, so that the token never follows a link to another host.
    async fn comments_with(&self, marker: &str) -> Result<Vec<Posted>, Failure> {
        // A reply that quotes the comment has the marker after a `>`.
        let is_marked = |comment: &Posted| {
            comment.body.iter().flat_map(|body| body.lines()).any(|line| line.trim_end() == marker)
        };
        let mut marked = Vec::new();
        for page in 1..=MAX_PAGES {
            let mut url = self.thread.comments.clone();
            url.set_query(Some(&format!("per_page=100&page={page}")));
            let answer = self.call::<Vec<Posted>>(Method::GET, url, None).await?;
            marked.extend(answer.body.into_iter().filter(is_marked));
            if !has_next_page(&answer.headers) {
                return Ok(marked);
            }
        }
        Err(Failure::Refused(format!("the comments do not end after {MAX_PAGES} pages")))
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
    ) -> Result<Answer<T>, Failure> {
        let mut request = self.client.request(method, url.clone());
        for (name, value) in &self.thread.headers {
            request = request.header(*name, value);
        }
        if let Some(body) = body {
            request =
                request.header(header::CONTENT_TYPE, "application/json").body(body.to_string());
        }
        let outage = |error| match web::is_untrusted(&error) {
            true => Failure::Refused(web::unreachable(&url, error)),
            false => Failure::outage(web::unreachable(&url, error)),
        };
        let response = request.send().await.map_err(outage)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let bytes = response.bytes().await.map_err(outage)?;
        if !status.is_success() {
            let body = serde_json::from_slice(&bytes).unwrap_or_default();
            return Err(Failure::of_answer(status, &headers, &body, self.thread.needs));
        }
        let body = serde_json::from_slice(&bytes).map_err(|_| {
            Failure::Refused(format!("{} does not answer as the forge's API does", url.path()))
        })?;
        Ok(Answer { headers, body })
    }
}

fn has_next_page(headers: &HeaderMap) -> bool {
    let mut links = headers.get_all(header::LINK).iter().filter_map(|link| link.to_str().ok());
    links.any(|link| link.contains("rel=\"next\""))
        || headers.get("x-next-page").is_some_and(|page| !page.is_empty())
}
