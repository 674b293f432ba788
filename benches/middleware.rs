//! The time that the layer adds to a request, beside tower_governor's.

mod support;

use std::{
    convert::Infallible,
    fmt::Debug,
    future::{Ready, ready},
    hint::black_box,
    net::{Ipv4Addr, SocketAddr},
    pin::pin,
    task::{Context, Poll, Waker},
    time::{Duration, Instant},
};

use axum::{body::Body, extract::ConnectInfo};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, header::CONTENT_TYPE};
use ratelab::{
    Algorithm, Limit, Limiter,
    http::{HeaderMode, RateLimitLayer},
};
use support::{RATES, policy, race, row, shapes, shuffled, table};
use tower::{Layer, Service, service_fn};
use tower_governor::{GovernorLayer, governor::GovernorConfigBuilder};

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let _timers = runtime.enter();
    if table("The layer, ns added per request", "request | ratelab | tower_governor | speed") {
        for clients in [1, 10_000, 1_000_000] {
            versus(&format!("{clients} clients"), clients, 100_000_000);
        }
        versus("refused", 1, 1);
        row(
            "the three `HeaderMap` inserts alone",
            [format!("{:.0}", inserts()), "".into(), "".into()],
        );
    }
    if table("The layer's header modes, ns added per request", "mode | one limit | stack of 3") {
        for mode in HeaderMode::ALL {
            let cell = |shape| {
                let layer = RateLimitLayer::new(Limiter::new(policy(shape, "1000000/1d")));
                format!("{:.0}", added(layer.with_headers(mode), 10_000))
            };
            row(mode.name(), ["token-bucket", "stack of 3"].map(cell));
        }
    }
    let columns = format!("policy | {}", RATES.join(" | "));
    if table("Every policy in the layer, ns added with 1 / 1,000,000 clients", &columns) {
        // A leaky bucket's time is its delay.
        for shape in shapes().filter(|&shape| shape != Algorithm::LeakyBucket.name()) {
            let layer = |rate| RateLimitLayer::new(Limiter::new(policy(shape, rate)));
            let cell =
                |rate| [1, 1_000_000].map(|count| format!("{:.0}", added(layer(rate), count)));
            row(shape, RATES.map(|rate| cell(rate).join(" / ")));
        }
    }
}

/// With fields, we send three on an accept and tower_governor two.
fn versus(label: &str, clients: u32, size: u32) {
    let ours = |mode| {
        let limit: Limit = format!("1/20s,size={size}").parse().unwrap();
        Rig::new(
            RateLimitLayer::new(Limiter::new(limit)).with_headers(mode).layer(handler()),
            clients,
        )
    };
    let mut config = GovernorConfigBuilder::default();
    config.period(Duration::from_secs(20)).burst_size(size);
    let mut bare = Rig::new(handler(), clients);
    let (mut quiet, mut legacy) = (ours(HeaderMode::None), ours(HeaderMode::Legacy));
    let mut their_quiet =
        Rig::new(GovernorLayer::new(config.finish().unwrap()).layer(handler()), clients);
    let their_fields = GovernorLayer::new(config.use_headers().finish().unwrap());
    let mut their_fields = Rig::new(their_fields.layer(handler()), clients);
    let mut best = [f64::INFINITY; 5];
    for _ in 0..ROUNDS {
        let times = [
            bare.round(),
            quiet.round(),
            their_quiet.round(),
            legacy.round(),
            their_fields.round(),
        ];
        best = std::array::from_fn(|index| best[index].min(times[index]));
    }
    // Nothing is taken off for a refusal, which never reaches the handler.
    let [_, times @ ..] = best.map(|nanos| if size > 1 { nanos - best[0] } else { nanos });
    for (fields, &[ours, theirs]) in ["no fields", "with fields"].iter().zip(times.as_chunks().0) {
        let cells =
            [format!("{ours:.0}"), format!("{theirs:.0}"), format!("{:.2}x", theirs / ours)];
        row(&format!("{label}, {fields}"), cells);
    }
}

/// What `http` takes to add the legacy fields, with no limiter and no value to allocate.
fn inserts() -> f64 {
    let names = ["x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset"];
    let (names, mut headers) = (names.map(HeaderName::from_static), HeaderMap::with_capacity(4));
    let mut insert = || {
        for _ in 0..10_000 {
            headers.clear();
            for name in black_box(&names) {
                headers.insert(name.clone(), const { HeaderValue::from_static("1") });
            }
        }
        10_000
    };
    race(ROUNDS, [&mut insert])[0]
}

fn added(layer: RateLimitLayer, clients: u32) -> f64 {
    let (mut bare, mut limited) =
        (Rig::new(handler(), 1), Rig::new(layer.layer(handler()), clients));
    let rounds = (0..ROUNDS / 4).map(|_| (bare.round(), limited.round()));
    let (bare, limited) = rounds.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap();
    limited - bare
}

/// A service, and the clients that take turns to call it.
struct Rig<S> {
    service: S,
    clients: std::iter::Cycle<std::vec::IntoIter<u32>>,
}

impl<S: Service<Request<Body>, Error: Debug>> Rig<S> {
    /// Every client has been seen once by the time this returns.
    fn new(service: S, clients: u32) -> Self {
        let mut rig = Self { service, clients: shuffled(1, 0..clients).into_iter().cycle() };
        for _ in 0..clients.div_ceil(BATCH * BATCHES) {
            rig.round();
        }
        rig
    }

    /// Nanoseconds per request. Making the requests is not timed.
    fn round(&mut self) -> f64 {
        let mut context = Context::from_waker(Waker::noop());
        let mut spent = Duration::ZERO;
        for _ in 0..BATCHES {
            let requests: Vec<_> =
                self.clients.by_ref().take(BATCH as usize).map(request).collect();
            let started = Instant::now();
            for request in requests {
                assert!(self.service.poll_ready(&mut context).is_ready());
                let response = pin!(self.service.call(request)).poll(&mut context);
                assert!(matches!(black_box(&response), Poll::Ready(Ok(_))));
            }
            spent += started.elapsed();
        }
        spent.as_secs_f64() * 1e9 / f64::from(BATCH * BATCHES)
    }
}

fn request(client: u32) -> Request<Body> {
    let peer = SocketAddr::from((Ipv4Addr::from(0x0a00_0000 + client), 50_000));
    let mut request = Request::new(Body::empty());
    request.extensions_mut().insert(ConnectInfo(peer));
    request
}

type Answer = Ready<Result<Response<Body>, Infallible>>;

/// Like any real handler, it sets a field of its own.
fn handler()
-> impl Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future = Answer>
+ Clone
+ Send {
    service_fn(|_| {
        let mut response = Response::new(Body::empty());
        response
            .headers_mut()
            .insert(CONTENT_TYPE, const { HeaderValue::from_static("text/plain") });
        ready(Ok(response))
    })
}

const ROUNDS: usize = 40;
/// Few enough to stay in the processor's cache, as a request that has just been parsed is.
const BATCH: u32 = 64;
const BATCHES: u32 = 200;
