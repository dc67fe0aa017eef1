//! A mock of GitHub's and GitLab's comments, with their paging and their errors.

use std::collections::VecDeque;
use std::process::Command;

use axum::Json;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde_json::{Value, json};

use super::Repository;
use crate::harness::mock::{Behaviour, Mock, header, parameter};

pub const TOKEN: &str = "forge-token-value";
pub const OWN: u64 = 1;
pub const SOMEONE: u64 = 2;
pub const OTHER_BOT: u64 = 3;

/// Where a self-hosted forge has its API, for pull request 5.
struct Routes {
    name: &'static str,
    api: &'static str,
    comments: &'static str,
    by_id: &'static str,
    edit: Method,
}

const GITHUB: Routes = Routes {
    name: "github",
    api: "/api/v3",
    comments: "/repos/o/r/issues/5/comments",
    by_id: "/repos/o/r/issues/comments/",
    edit: Method::PATCH,
};

const GITLAB: Routes = Routes {
    name: "gitlab",
    api: "/gitlab/api/v4",
    comments: "/projects/9/merge_requests/5/notes",
    by_id: "/projects/9/merge_requests/5/notes/",
    edit: Method::PUT,
};

struct Comment {
    author: u64,
    body: String,
}

/// An answer in place of that to the next write.
#[derive(Default)]
pub struct Trouble {
    pub status: u16,
    pub message: &'static str,
    pub headers: Vec<(&'static str, String)>,
    /// The write is stored all the same.
    pub is_stored: bool,
}

pub struct State {
    routes: Routes,
    /// A comment's id is its position.
    comments: Vec<Comment>,
    pub troubles: VecDeque<Trouble>,
    pub is_read_only: bool,
    /// On GitHub: it is a person's token, and not a workflow's.
    pub is_personal: bool,
    pub writes: usize,
}

fn refusal(status: u16, message: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(json!({"message": message}))).into_response()
}

impl Behaviour for State {
    fn answer(&mut self, request: &Parts, body: &str) -> Response {
        let token = match self.is_github() {
            true => header(request, "authorization").trim_start_matches("Bearer "),
            false => header(request, "private-token"),
        };
        if token != TOKEN || header(request, "user-agent").is_empty() {
            return refusal(401, "Bad credentials");
        }
        let path = request.uri.path().strip_prefix(self.routes.api).unwrap_or_default();
        let id = path.strip_prefix(self.routes.by_id).and_then(|id| id.parse().ok());
        match request.method {
            Method::GET if path == "/user" && self.is_github() && !self.is_personal => {
                refusal(403, "Resource not accessible by integration")
            }
            Method::GET if path == "/user" => Json(json!({"id": OWN})).into_response(),
            Method::GET if path == self.routes.comments => self.page(request),
            Method::POST if path == self.routes.comments => self.write(None, body),
            _ if request.method == self.routes.edit && id.is_some() => self.write(id, body),
            _ => refusal(404, "Not Found"),
        }
    }
}

impl State {
    fn is_github(&self) -> bool {
        self.routes.name == "github"
    }

    fn shown(&self, id: usize) -> Value {
        let Comment { author, body } = &self.comments[id];
        let user = match *author {
            OWN if !self.is_personal => {
                json!({"id": OWN, "login": "github-actions[bot]", "type": "Bot"})
            }
            OTHER_BOT => json!({"id": OTHER_BOT, "login": "digest[bot]", "type": "Bot"}),
            _ => json!({"id": author, "login": "someone", "type": "User"}),
        };
        match self.is_github() {
            true => json!({"id": id, "body": body, "user": user}),
            false => json!({"id": id, "body": body, "author": {"id": author}, "system": false}),
        }
    }

    fn page(&self, request: &Parts) -> Response {
        let number =
            |name, default| parameter(request, name).map_or(default, |it| it.parse().unwrap());
        let (page, size): (usize, usize) = (number("page", 1), number("per_page", 20).min(100));
        let mut all: Vec<Value> = (0..self.comments.len()).map(|id| self.shown(id)).collect();
        if !self.is_github() && parameter(request, "sort").as_deref() != Some("asc") {
            all.reverse();
        }
        let has_more = all.len() > page * size;
        let next = if has_more { (page + 1).to_string() } else { String::new() };
        let paging = match self.is_github() {
            true if has_more => {
                ("link", format!("<http://127.0.0.1:1/repositories/7?page={next}>; rel=\"next\""))
            }
            true => ("link", "<http://127.0.0.1:1/repositories/7?page=1>; rel=\"first\"".into()),
            false => ("x-next-page", next),
        };
        ([paging], Json(all.chunks(size).nth(page - 1).unwrap_or_default())).into_response()
    }

    fn write(&mut self, id: Option<usize>, body: &str) -> Response {
        self.writes += 1;
        if self.is_read_only {
            return refusal(403, "Resource not accessible by integration");
        }
        let Some(trouble) = self.troubles.pop_front() else { return self.store(id, body) };
        if trouble.is_stored {
            self.store(id, body);
        }
        (AppendHeaders(trouble.headers), refusal(trouble.status, trouble.message)).into_response()
    }

    /// A token with write access may edit anyone's comment.
    fn store(&mut self, id: Option<usize>, body: &str) -> Response {
        let body = serde_json::from_str::<Value>(body).unwrap()["body"].as_str().unwrap().into();
        match id {
            Some(id) => self.comments[id].body = body,
            None => self.comments.push(Comment { author: OWN, body }),
        }
        let status = if id.is_some() { StatusCode::OK } else { StatusCode::CREATED };
        (status, Json(self.shown(id.unwrap_or(self.comments.len() - 1)))).into_response()
    }
}

pub struct Forge(pub Mock<State>);

impl Forge {
    pub fn github() -> Self {
        Self::start(GITHUB)
    }

    pub fn gitlab() -> Self {
        Self::start(GITLAB)
    }

    fn start(routes: Routes) -> Self {
        let (comments, troubles) = Default::default();
        let state = State {
            routes,
            comments,
            troubles,
            is_read_only: false,
            is_personal: false,
            writes: 0,
        };
        Self(Mock::start(state))
    }

    /// Those of a job for the pull request.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let state = self.0.state();
        let api = format!("{}{}", self.0.url, state.routes.api);
        let variables = match state.is_github() {
            true => vec![
                ("GITHUB_API_URL", &*api),
                ("GITHUB_TOKEN", TOKEN),
                ("GITHUB_REPOSITORY", "o/r"),
                ("GITHUB_REF", "refs/pull/5/merge"),
                ("GITHUB_STEP_SUMMARY", ".git/summary"),
            ],
            false => vec![
                ("CI_API_V4_URL", &*api),
                ("GITLAB_TOKEN", TOKEN),
                ("CI_PROJECT_ID", "10"),
                ("CI_MERGE_REQUEST_PROJECT_ID", "9"),
                ("CI_MERGE_REQUEST_IID", "5"),
            ],
        };
        variables.into_iter().map(|(name, value)| (name, value.into())).collect()
    }

    pub fn job(&self, repository: &Repository, words: &str) -> Command {
        let mut command = repository.driftgate(words);
        command.args(["--comment", self.0.state().routes.name]);
        command.envs(self.variables());
        command
    }

    pub fn add_comments(&self, author: u64, body: &str, count: usize) {
        let comment = |_| Comment { author, body: body.into() };
        self.0.state().comments.extend((0..count).map(comment));
    }

    pub fn own_comments(&self) -> Vec<String> {
        self.comments_by(OWN)
    }

    pub fn comments_by(&self, author: u64) -> Vec<String> {
        let state = self.0.state();
        state.comments.iter().filter(|it| it.author == author).map(|it| it.body.clone()).collect()
    }
}
