use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Router, body::Body, extract::ConnectInfo, routing::get};
use http::{HeaderName, HeaderValue, Request, Response, StatusCode};
use ratelab::{
    AsyncLimiter, Limit, Limiter, ManualClock, Outage, Sharing,
    http::{AddressRule, Field, HeaderMode, RateLimitLayer},
};
use tokio::{task::JoinSet, time::Instant};
use tower::{Layer, ServiceExt, limit::ConcurrencyLimit};

use crate::{logs, server::RedisServer};

const ALICE: &str = "192.0.2.1:1000";
const BOB: &str = "192.0.2.2:1000";

fn limiter(limit: &str) -> Limiter {
    Limiter::new(limit.parse::<Limit>().unwrap()).with_clock(ManualClock::new())
}

fn layer(limit: &str) -> RateLimitLayer {
    RateLimitLayer::new(limiter(limit))
}

fn app(layer: RateLimitLayer) -> Router {
    Router::new().fallback(get(async || "Hello")).layer(layer)
}

fn request(peer: &str, path: &str, headers: &[(&'static str, &[u8])]) -> Request<Body> {
    let mut request = Request::get(path).body(Body::empty()).unwrap();
    if let Ok(peer) = peer.parse::<SocketAddr>() {
        request.extensions_mut().insert(ConnectInfo(peer));
    }
    for &(name, value) in headers {
        request.headers_mut().append(name, HeaderValue::from_bytes(value).unwrap());
    }
    request
}

/// The status, the body and the rate-limit fields, on one line.
async fn send(app: &Router, request: Request<Body>) -> String {
    let (head, body) = app.clone().oneshot(request).await.unwrap().into_parts();
    let body = axum::body::to_bytes(body, 1000).await.unwrap();
    let fields = head.headers.iter().filter(|(name, _)| !name.as_str().starts_with("content-"));
    let mut fields: Vec<_> =
        fields.map(|(name, value)| format!("; {name}: {}", value.to_str().unwrap())).collect();
    fields.sort();
    format!("{} {}{}", head.status.as_u16(), str::from_utf8(&body).unwrap(), fields.concat())
}

async fn from(app: &Router, peer: &str) -> String {
    send(app, request(peer, "/", &[])).await
}

async fn statuses(app: &Router, requests: impl IntoIterator<Item = Request<Body>>) -> Vec<u16> {
    let mut statuses = Vec::new();
    for request in requests {
        statuses.push(app.clone().oneshot(request).await.unwrap().status().as_u16());
    }
    statuses
}

#[tokio::test]
async fn by_default_each_address_has_its_own_quota_and_the_legacy_fields_on_any_store() {
    let redis = RedisServer::start();
    let patient = Sharing::new().with_deadline(Duration::from_secs(30)).unwrap();
    let shared = limiter("1/1m").shared_with("api", redis.store(), patient).unwrap();
    for app in [app(layer("1/1m")), app(RateLimitLayer::new(shared))] {
        let fields = "x-ratelimit-limit: 1; x-ratelimit-remaining: 0; x-ratelimit-reset: 60";
        assert_eq!(from(&app, ALICE).await, format!("200 Hello; {fields}"));
        assert_eq!(from(&app, BOB).await, format!("200 Hello; {fields}"));
        let refused = format!("429 Too many requests; retry-after: 60; {fields}");
        assert_eq!(from(&app, "192.0.2.1:2000").await, refused);
    }
}

#[tokio::test]
async fn the_layer_sends_just_what_each_mode_describes() {
    for limit in ["9/1m", "10000/1m", "10001/1d", "999999999999999/1h"] {
        for mode in HeaderMode::ALL {
            let (app, twin) = (app(layer(limit).with_headers(mode)), limiter(limit));
            let mut fields = Vec::new();
            mode.fields("default", &twin.check("alice"), |field, value| {
                fields.push(format!("; {}: {value}", field.name().to_lowercase()));
            });
            fields.sort();
            assert_eq!(from(&app, ALICE).await, format!("200 Hello{}", fields.concat()));
        }
    }
}

#[tokio::test]
async fn forwarded_addresses_count_only_from_a_trusted_proxy() {
    let via = |peer, client: &str| request(peer, "/", &[("x-forwarded-for", client.as_bytes())]);
    let requests = || {
        let proxy = "10.0.0.1:80";
        [via(proxy, "192.0.2.1"), via(proxy, "192.0.2.2"), via(ALICE, "192.0.2.3"), via(proxy, "?")]
    };
    assert_eq!(statuses(&app(layer("1/1m")), requests()).await, [200, 429, 200, 429]);
    let trusting = || layer("1/1m").trust_proxy("10.0.0.0/8").unwrap();
    for layer in [trusting(), trusting().with_ipv6_prefix(64).unwrap()] {
        assert_eq!(statuses(&app(layer), requests()).await, [200, 200, 429, 400]);
    }
}

#[tokio::test]
async fn a_client_that_the_layer_refused_can_be_reset_by_its_key() {
    let (limiter, rule) =
        (Arc::new(limiter("1/1m")), AddressRule::new().with_ipv6_prefix(64).unwrap());
    let app = app(RateLimitLayer::new(limiter.clone()).with_ipv6_prefix(64).unwrap());
    let requests = || {
        ["[2001:db8::1]:1", "[2001:db8::2]:1", "[2001:db8:0:1::1]:1"]
            .map(|peer| request(peer, "/", &[]))
    };
    assert_eq!(statuses(&app, requests()).await, [200, 429, 200]);
    limiter.reset(&rule.parse("2001:db8::9").unwrap());
    assert_eq!(statuses(&app, requests()).await, [200, 429, 429]);
}

#[tokio::test]
async fn a_request_with_no_key_gets_an_error_that_says_why() {
    let answer = from(&app(layer("1/1m")), "no peer").await;
    assert!(answer.starts_with("500") && answer.contains("into_make_service_with_connect_info"));

    let by_header = app(layer("1/1m").key_by_header(HeaderName::from_static("x-api-key")));
    let with = |values: &[&[u8]]| {
        request(ALICE, "/", &values.iter().map(|&value| ("x-api-key", value)).collect::<Vec<_>>())
    };
    for values in [&[][..], &[&b""[..]], &[b"\xff"], &[b"a", b"b"]] {
        let answer = send(&by_header, with(values)).await;
        assert!(answer.starts_with("400") && answer.contains("x-api-key"), "{answer}");
    }
    let keys = [with(&[b"a"]), with(&[b"b"]), with(&[b"a"])];
    assert_eq!(statuses(&by_header, keys).await, [200, 200, 429]);
}

#[tokio::test]
async fn closures_choose_the_limiter_the_key_and_the_cost() {
    let [free, paid] = ["1/1m", "5/1m"].map(|limit| AsyncLimiter::from(limiter(limit)));
    let layer = RateLimitLayer::choosing(move |request| match request.uri.path() {
        "/free" => Some(free.clone()),
        "/paid" | "/export" | "/health" => Some(paid.clone()),
        _ => None,
    })
    .skip_if(|request| request.uri.path() == "/health")
    .key_by(|request| request.uri.query()?.parse::<u32>().ok())
    .cost_by(|request| if request.uri.path() == "/export" { 3 } else { 1 });
    let app = app(layer);
    for (path, status) in [
        ("/free?1", 200),
        ("/free?1", 429),
        ("/free?2", 200),
        ("/free", 400),
        ("/export?1", 200),
        ("/export?1", 429),
        ("/paid?1", 200),
    ] {
        assert_eq!(statuses(&app, [request(ALICE, path, &[])]).await, [status], "{path}");
    }
    for path in ["/health", "/other"] {
        assert_eq!(send(&app, request(ALICE, path, &[])).await, "200 Hello");
    }
}

#[tokio::test]
async fn fields_can_be_renamed_or_left_out_and_a_refusal_rewritten() {
    let layer = layer("1/1m")
        .rename_field(Field::XRemaining, HeaderName::from_static("quota-left"))
        .without_field(Field::XLimit)
        .without_field(Field::XReset)
        .on_refusal(|request, refusal| {
            let response = Response::builder().status(StatusCode::FORBIDDEN);
            response.body(format!("{} for {}", refusal.status(), request.uri)).unwrap()
        });
    let app = app(layer);
    assert_eq!(from(&app, ALICE).await, "200 Hello; quota-left: 0");
    let refused = "403 429 Too Many Requests for /; quota-left: 0; retry-after: 60";
    assert_eq!(from(&app, ALICE).await, refused);
}

#[tokio::test]
async fn an_outer_layer_leaves_the_fields_of_an_inner_refusal_alone() {
    let app = app(layer("1/1m")).layer(layer("100/1m"));
    from(&app, ALICE).await;
    assert!(from(&app, ALICE).await.contains("x-ratelimit-limit: 1; x-ratelimit-remaining: 0"));
}

#[tokio::test(start_paused = true)]
async fn a_leaky_buckets_requests_reach_the_handler_evenly_spaced() {
    let (started, arrivals) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
    let log = arrivals.clone();
    let handler = tower::service_fn(move |_| {
        log.lock().unwrap().push(started.elapsed().as_millis());
        std::future::ready(Ok::<_, ()>(Response::new(String::new())))
    });
    // This inner service panics if it is called without having been polled ready.
    let service = layer("leaky-bucket:10/1s").layer(ConcurrencyLimit::new(handler, 100));
    let calls = (0..11).map(|_| service.clone().oneshot(request(ALICE, "/", &[])));
    let responses = calls.collect::<JoinSet<_>>().join_all().await;
    assert_eq!(responses.iter().flatten().filter(|it| it.status() == 429).count(), 1);
    assert_eq!(*arrivals.lock().unwrap(), [0, 100, 200, 300, 400, 500, 600, 700, 800, 900]);
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_only_reports() {
    logs::take();
    let (started, allowed) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
    let log = allowed.clone();
    let layer = layer("leaky-bucket:2/1m").dry_run();
    let app = app(layer.on_decision(move |_, it| log.lock().unwrap().push(it.is_allowed())));
    for _ in 0..3 {
        assert_eq!(from(&app, ALICE).await, "200 Hello");
    }
    assert_eq!(*allowed.lock().unwrap(), [true, true, false]);
    assert_eq!(started.elapsed(), Duration::ZERO);
    let [report] = logs::take().try_into().unwrap();
    assert!(["would refuse", "192.0.2.1", "429"].iter().all(|it| report.contains(it)), "{report}");
    assert_eq!(from(&app, "no peer").await, "200 Hello");
}

#[tokio::test]
async fn refusing_during_an_outage_is_a_503_that_names_no_server() {
    let redis = RedisServer::start();
    redis.freeze();
    let refusing = Sharing::new().on_outage(Outage::Refuse);
    let shared = limiter("1/1m").shared_with("api", redis.store(), refusing).unwrap();
    let app = app(RateLimitLayer::new(shared));
    assert_eq!(from(&app, ALICE).await, "503 The rate limiter is unavailable");
}

#[tokio::test(start_paused = true)]
async fn a_delayed_request_holds_no_permit_that_another_client_needs() {
    let handler =
        tower::service_fn(|_| std::future::ready(Ok::<_, ()>(Response::new(String::new()))));
    let service = layer("leaky-bucket:1/1s,size=5").layer(ConcurrencyLimit::new(handler, 1));
    let call = |peer| service.clone().oneshot(request(peer, "/", &[]));
    let started = Instant::now();
    let queued: JoinSet<_> = (0..5).map(|_| call(ALICE)).collect();
    tokio::task::yield_now().await;
    call(BOB).await.unwrap();
    assert_eq!(started.elapsed(), Duration::ZERO);
    queued.join_all().await;
    assert_eq!(started.elapsed(), Duration::from_secs(4));
}
