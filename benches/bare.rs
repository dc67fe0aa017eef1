//! What `scripts/bench.py` shows beside the merge: a route on the service's own stack
//! that parses a merge request and writes its live object back.

use std::io;

use axum::Router;
use axum::body::Bytes;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::post;
use serde_json::Value;
use tokio::net::TcpListener;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

async fn echo(body: Bytes) -> Result<impl IntoResponse, StatusCode> {
    let request: Value = serde_json::from_slice(&body).or(Err(StatusCode::BAD_REQUEST))?;
    let object = serde_json::to_vec(&request["remote"]).or(Err(StatusCode::BAD_REQUEST))?;
    Ok(([(header::CONTENT_TYPE, "application/json")], object))
}

#[tokio::main]
async fn main() -> io::Result<()> {
    let Some(address) = std::env::args().nth(1).filter(|argument| argument != "--bench") else {
        eprintln!("Run scripts/bench.py, which starts this server.");
        return Ok(());
    };
    let routes = Router::new().route("/v1/merge", post(echo));
    axum::serve(TcpListener::bind(address).await?, routes).await
}
