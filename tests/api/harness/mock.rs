//! A server on loopback whose answers a test writes.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::http::request::Parts;
use axum::response::Response;
use tokio::runtime::Runtime;

pub trait Behaviour: Send + 'static {
    fn answer(&mut self, request: &Parts, body: &str) -> Response;
}

pub struct Mock<T> {
    pub url: String,
    state: Arc<Mutex<T>>,
    _runtime: Runtime,
}

impl<T: Behaviour> Mock<T> {
    pub fn start(state: T) -> Self {
        let (runtime, state) = (Runtime::new().unwrap(), Arc::new(Mutex::new(state)));
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = state.clone();
        let answer = async move |request: Parts, body: String| {
            shared.lock().unwrap().answer(&request, &body)
        };
        runtime.spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Self { url, state, _runtime: runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, T> {
        self.state.lock().unwrap()
    }
}

pub fn header<'a>(request: &'a Parts, name: &str) -> &'a str {
    request.headers.get(name).map_or("", |value| value.to_str().unwrap())
}

pub fn parameter(request: &Parts, name: &str) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(request.uri.query()?.as_bytes());
    pairs.find(|(key, _)| key == name).map(|(_, value)| value.into())
}
