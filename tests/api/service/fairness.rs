//! Whose turn it is: small requests beside large ones, and one tenant beside another.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{available_parallelism, scope};

use serde_json::{Value, json};

use super::{config_map_text, fleet, gauge, hash_request};
use crate::harness::tokens::{guarded, token};
use crate::harness::{Service, eventually};
use crate::support::Answer;
use crate::support::objects::*;

/// More than the kernel takes for a client that does not read.
const LARGE: usize = 12_000_000;
const ROOM: [&str; 3] =
    ["--max-body-bytes=16000000", "--max-inflight-bytes=16000000", "--client-timeout=600"];

/// One tenant's client.
struct Client<'a> {
    service: &'a Service,
    authorization: &'a str,
}

impl<'a> Client<'a> {
    fn anonymous(service: &'a Service) -> Self {
        Self { service, authorization: "none" }
    }

    fn call(&self, method: &str, route: &str, body: impl ToString) -> Answer {
        let headers = [("Authorization", self.authorization)];
        self.service.send(method, route, &headers, body.to_string().as_bytes())
    }

    /// Sends a request, and leaves its answer unread.
    fn begin(&self, method: &str, route: &str, body: &str) -> TcpStream {
        let (mut connection, authorization) = (self.service.connect(), self.authorization);
        let head = format!(
            "{method} {route} HTTP/1.1\r\nHost: a\r\nAuthorization: {authorization}\r\nContent-Length: {}",
            body.len()
        );
        connection.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        connection
    }

    /// Three more of these requests wait.
    fn keep_every_worker_busy(&self) -> Vec<TcpStream> {
        // The default memory is enough for sixteen.
        let workers = available_parallelism().unwrap().get().min(16);
        let request = with_long_work();
        let long = (0..workers + 3).map(|_| self.begin("POST", "/v1/plan", &request)).collect();
        eventually("three wait behind large work", || {
            gauge(self.service, "working_bytes") >= workers * (32 << 20)
                && gauge(self.service, "waiting_requests") == 3
        });
        long
    }

    fn has_all_small_requests_served(&self) {
        self.call("POST", "/v1/hash", hash_request()).ok();
        let plan = change(deployment("a:1"), deployment("a:2"), json!({}));
        self.call("POST", "/v1/plan", plan.to_string() + &" ".repeat(100_000)).ok();
        let leased = json!({"resources": config_map("a", json!({})), "leaseSeconds": 60});
        let lease = &self.call("POST", "/v1/watches/small/evaluations", leased).ok()["lease"];
        let report = json!({"lease": lease, "result": "failed"});
        self.call("POST", "/v1/watches/small/acknowledgements", report).ok();
    }
}

fn status_on(mut connection: &TcpStream) -> u16 {
    let mut start = [0; 12];
    connection.read_exact(&mut start).unwrap();
    str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

/// A small plan whose answer is about [`LARGE`].
fn with_large_answer() -> String {
    let data = format!("{{a: {}}}", "x".repeat(LARGE / 200));
    fleet(json!({}), json!({"a.yaml": config_map_text(0, &data)}), 200)
}

/// A small plan with a small answer, and minutes of work in a debug build.
fn with_long_work() -> String {
    let side = |amount| {
        let hard: Value = (0..4_000).map(|n| (format!("count/r{n}"), amount)).collect();
        json!({"a.json": object("v1", "ResourceQuota", "a", json!({"spec": {"hard": hard}})).to_string()})
    };
    fleet(side("1000"), side("1k"), 5_000)
}

fn padded(bytes: usize) -> String {
    hash_request() + &" ".repeat(bytes)
}

#[test]
fn unread_answers_stop_more_from_being_made() {
    let service = Service::with(&[&ROOM[..], &["--queue-timeout=2"]].concat());
    let (client, request) = (Client::anonymous(&service), with_large_answer());
    let first = [(); 2].map(|()| {
        let unread = client.begin("POST", "/v1/plan", &request);
        assert_eq!(status_on(&unread), 200);
        unread
    });
    let later = [(); 12].map(|()| client.begin("POST", "/v1/plan", &request));
    assert_eq!(later.each_ref().map(status_on), [503; 12]);
    assert!((2 * LARGE..3 * LARGE).contains(&gauge(&service, "inflight_bytes")));
    client.has_all_small_requests_served();
    drop(first);
    eventually("they are let go", || gauge(&service, "inflight_bytes") == 0);
    client.call("POST", "/v1/plan", request).ok();
}

#[test]
fn a_tenant_that_reads_slowly_takes_nothing_from_another() {
    let tokens = ["noisy", "quiet"].map(|tenant| token(tenant, tenant, "decide,write"));
    let (service, _file) = guarded("sqlite::memory:", &tokens.each_ref(), &ROOM);
    let [noisy, quiet] =
        tokens.each_ref().map(|(authorization, _)| Client { service: &service, authorization });
    let _unread = [(); 2].map(|()| {
        let unread = noisy.begin("POST", "/v1/plan", &with_large_answer());
        assert_eq!(status_on(&unread), 200);
        unread
    });
    quiet.has_all_small_requests_served();
    quiet.call("POST", "/v1/hash", padded(15_000_000)).ok();
    quiet.call("POST", "/v1/plan", with_large_answer()).ok();
    assert!(gauge(&service, "inflight_bytes") > 2 * LARGE);
}

#[test]
fn the_time_to_read_is_for_a_whole_answer() {
    let service = Service::with(&["--client-timeout=2"]);
    let mut slow = Client::anonymous(&service).begin("POST", "/v1/plan", &with_large_answer());
    // Or the kernel may read the rest of the answer for it.
    socket2::SockRef::from(&slow).set_recv_buffer_size(256 << 10).unwrap();
    let (mut piece, mut bytes) = (vec![0; 500_000], 0);
    while slow.read_exact(&mut piece).is_ok() {
        bytes += piece.len();
        std::thread::sleep(std::time::Duration::from_millis(250));
    }
    assert!(bytes < LARGE - piece.len(), "{bytes}");
}

#[test]
fn unread_pages_of_the_feed_count() {
    let flags = ["--queue-timeout=2", "--max-request-memory=120000000"];
    let service = Service::with(&[&ROOM[..], &flags].concat());
    let client = Client::anonymous(&service);
    for letter in ["x", "y"] {
        let resources = config_map("a", json!({"k": letter.repeat(LARGE / 2)}));
        client.call("POST", "/v1/watches/w/evaluations", json!({"resources": resources})).ok();
    }
    let readers: Vec<_> = (0..70).map(|_| client.begin("GET", "/v1/changes", "")).collect();
    let served = readers.iter().filter(|reader| status_on(reader) == 200).count();
    // One page has room, and there is memory for two more to have been under way.
    assert!((2..=3).contains(&served), "{served}");
    assert_eq!(gauge(&service, "inflight_bytes") / LARGE, served);
    client.has_all_small_requests_served();
}

#[test]
fn long_work_holds_up_no_small_request_and_stops_when_its_client_leaves() {
    let service = Service::with(&["--queue-timeout=600"]);
    let client = Client::anonymous(&service);
    let long = client.keep_every_worker_busy();
    client.has_all_small_requests_served();
    assert_eq!(gauge(&service, "waiting_requests"), 3);
    assert!(gauge(&service, "working_bytes") > 0);
    drop(long);
    eventually("the work stops", || {
        gauge(&service, "working_bytes") + gauge(&service, "waiting_requests") == 0
    });
    let finished = "decisions_total{strategy=\"QuickSync\"}";
    assert!(!service.get("/metrics").text.contains(finished));
}

#[test]
fn a_tenant_with_long_work_leaves_another_a_worker_and_memory() {
    let tokens = ["noisy", "quiet"].map(|tenant| token(tenant, tenant, "decide,write"));
    let (service, _file) = guarded("sqlite::memory:", &tokens.each_ref(), &["--queue-timeout=600"]);
    let [noisy, quiet] =
        tokens.each_ref().map(|(authorization, _)| Client { service: &service, authorization });
    let _long = noisy.keep_every_worker_busy();
    quiet.call("POST", "/v1/hash", padded(4_500_000)).ok();
    assert_eq!(gauge(&service, "waiting_requests"), 3);
}

#[test]
fn a_large_request_gets_its_turn_among_many_smaller_ones() {
    let service = Service::with(&["--max-body-bytes=6400000", "--max-inflight-bytes=6400000"]);
    let (smaller, is_done) = (padded(450_000), AtomicBool::new(false));
    let statuses = scope(|threads| {
        for _ in 0..16 {
            threads.spawn(|| {
                while !is_done.load(Relaxed) {
                    service.post("/v1/hash", &smaller).ok();
                }
            });
        }
        let statuses = [&[][..], &[("Transfer-Encoding", "chunked")]].map(|headers| {
            [(); 3].map(|()| {
                service.send("POST", "/v1/hash", headers, padded(4_600_000).as_bytes()).status
            })
        });
        is_done.store(true, Relaxed);
        statuses
    });
    assert_eq!(statuses, [[200; 3]; 2]);
}

#[test]
fn a_stalled_upload_holds_only_what_it_has_sent() {
    let flags = ["--max-body-bytes=1000000", "--max-inflight-bytes=1000000", "--queue-timeout=1"];
    let service = Service::with(&flags);
    let (large, mut slow) = (padded(500_000), service.connect());
    slow.write_all(b"POST /v1/hash HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\n{")
        .unwrap();
    eventually("it holds only what it has sent", || gauge(&service, "inflight_bytes") == 1);
    service.post("/v1/hash", &large).ok();
    slow.write_all(&[b' '; 899_999]).unwrap();
    eventually("its bytes are counted", || gauge(&service, "inflight_bytes") == 900_000);
    let refusal = service.post("/v1/hash", &large);
    refusal.refused(503, "Overloaded");
    assert_eq!(refusal.header("retry-after"), "1");
    Client::anonymous(&service).has_all_small_requests_served();
    assert_eq!(service.get("/healthz").status, 200);
    drop(slow);
    eventually("there is room again", || service.post("/v1/hash", &large).status == 200);
}

#[test]
fn a_body_of_unknown_length_takes_room_as_it_comes() {
    let flags = ["--max-body-bytes=4000000", "--max-inflight-bytes=4000000", "--queue-timeout=600"];
    let service = Service::with(&flags);
    let send_chunk = |mut connection: &TcpStream, text: &str| {
        write!(connection, "{:x}\r\n{text}\r\n", text.len()).unwrap();
    };
    let streams = [(); 2].map(|()| {
        let mut stream = service.connect();
        let head = "POST /v1/hash HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n";
        stream.write_all(head.as_bytes()).unwrap();
        send_chunk(&stream, &padded(500_000));
        stream
    });
    let sent = 2 * padded(500_000).len();
    eventually("they hold what they have sent", || gauge(&service, "inflight_bytes") == sent);
    scope(|threads| {
        let largest = threads.spawn(|| service.post("/v1/hash", padded(3_900_000)).status);
        eventually("the largest waits", || gauge(&service, "waiting_requests") == 1);
        for stream in &streams {
            send_chunk(stream, &" ".repeat(1_000_000));
            send_chunk(stream, "");
            assert_eq!(status_on(stream), 200);
        }
        assert_eq!(largest.join().unwrap(), 200);
    });
}

#[test]
fn nobody_in_a_line_is_refused_while_another_tenant_holds_it_up() {
    let tokens = ["a", "b", "quiet"].map(|tenant| token(tenant, tenant, "decide"));
    let flags = [&ROOM[..], &["--queue-timeout=2"]].concat();
    let (service, _file) = guarded("sqlite::memory:", &tokens.each_ref(), &flags);
    let [first, second, quiet] =
        tokens.each_ref().map(|(authorization, _)| Client { service: &service, authorization });
    let unread = [first, second].map(|noisy| {
        let unread = noisy.begin("POST", "/v1/plan", &with_large_answer());
        assert_eq!(status_on(&unread), 200);
        unread
    });
    scope(|threads| {
        // Each asks for room, and is told to go on once it has some.
        let ask = || {
            let mut connection = service.connect();
            let head = format!(
                "POST /v1/hash HTTP/1.1\r\nHost: a\r\nAuthorization: {}\r\nExpect: 100-continue\r\nContent-Length: 9000000\r\n\r\n",
                quiet.authorization
            );
            connection.write_all(head.as_bytes()).unwrap();
            status_on(&connection)
        };
        let calls = [(); 3].map(|()| threads.spawn(ask));
        eventually("all wait", || gauge(&service, "waiting_requests") == 3);
        std::thread::sleep(std::time::Duration::from_secs(3));
        drop(unread);
        assert_eq!(calls.map(|call| call.join().unwrap()), [100; 3]);
    });
}

#[test]
fn a_slow_sender_gets_to_see_its_refusal() {
    let service = Service::with(&["--max-body-bytes=1000"]);
    let mut slow = service.connect();
    slow.write_all(b"POST /v1/hash HTTP/1.1\r\nHost: a\r\nContent-Length: 12000\r\n\r\n").unwrap();
    for _ in 0..12 {
        std::thread::sleep(std::time::Duration::from_secs(1));
        slow.write_all(&[b' '; 1000]).unwrap();
    }
    assert_eq!(status_on(&slow), 413);
}
