//! The stored format. `record-v1.txt` never changes: users' stores hold records like it.

use std::time::Duration;

use ratelab::{AsyncLimiter, Limiter, ManualClock, Sharing, Verdict, store::StoreError};

use crate::{
    HOUR, SECOND, garble::garble, limiter, limiter_at, logs, passes, policy, server::RedisServer,
    simulated::Simulated,
};

const POLICY: &str = "token-bucket:10/1m fixed-window:100/1h sliding-log:3/1s \
                      sliding-counter:50/1m leaky-bucket:20/1m ban=2/1h";
const FIXTURE: &str = include_str!("record-v1.txt").trim_ascii_end();
const KEY: &str = "rl:api:text:alice";

fn clock(after: Duration) -> ManualClock {
    let clock = ManualClock::new();
    clock.advance(1_800_000_000 * SECOND + after);
    clock
}

/// A limiter whose store holds `record` for `alice`.
fn holding(record: &[u8]) -> (AsyncLimiter, Simulated) {
    let store = Simulated::new().at_distance(Duration::ZERO);
    store.server().records.insert("api:text:alice".into(), (record.to_vec(), Duration::MAX));
    (limiter_at(&clock(SECOND / 4), POLICY, store.clone()), store)
}

#[tokio::test]
async fn redis_is_given_the_pinned_key_and_record() {
    let (redis, clock) = (RedisServer::start(), clock(Duration::ZERO));
    let limiter = limiter_at(&clock, POLICY, redis.store());
    assert_eq!(passes(&limiter, "alice", 1).await, 1);
    clock.advance(SECOND / 4);
    assert_eq!(passes(&limiter, "alice", 3).await, 2);
    assert_eq!(redis.run_words::<String>(&["GET", KEY]), FIXTURE);

    _ = (limiter.check(&-7).await, limiter.check(&"k".repeat(129)).await);
    _ = limiter.check(&"::ffff:192.0.2.1".parse::<std::net::IpAddr>().unwrap()).await;
    let mut keys: Vec<String> = redis.run("KEYS *");
    keys.sort();
    let digest = "rl:api:sha256:9094034fb2d0ce2e407c9b260f2806ab2efb352e200722fd6296d9cf1cf7e6f5";
    assert_eq!(keys, ["rl:api:int:-7", "rl:api:ip:192.0.2.1", digest, KEY]);
}

#[tokio::test]
async fn the_pinned_record_opens_whole_with_or_without_a_claim() {
    for claim in ["", "!1800000000255000000", "!18446744073709551615"] {
        let (limiter, _) = holding(format!("{FIXTURE}{claim}").as_bytes());
        let decision = limiter.peek("alice").await.unwrap();
        let remaining: Vec<_> = decision.quotas().map(|quota| quota.remaining()).collect();
        assert_eq!(remaining, [7, 97, 0, 47, 17]);
        assert_eq!(decision.wait(), Some(SECOND * 3 / 4));
        assert_eq!(limiter.check("alice").await.unwrap().verdict(), Verdict::Banned { wait: HOUR });
    }
}

#[tokio::test]
async fn a_corrupt_or_newer_record_is_an_error_for_its_key_alone_and_is_left_as_it_is() {
    let newer = ["2 anything", "31"].map(|record| (record, "from a newer ratelab"));
    let corrupt = [
        "hello",
        "0 f,1,0,1,0,1",
        "1",
        "1 ",
        "1x f,1,0,1,0,1",
        "1 f,1,0,1,0",
        "1 f,1,0,1,0,1,1",
        "1 f,1,0,1,0,-1",
        "1 z,1,0,1,0,1",
        "1 f,1,0,1,0,1!soon",
        "1 l,1,0,1,18446744073709551615,1,1,1",
        "1 l,1,0,1,1,18446744073709551615,1,1",
    ];
    for (record, message) in corrupt.map(|record| (record, "corrupt")).into_iter().chain(newer) {
        let (limiter, store) = holding(record.as_bytes());
        let error = limiter.check("alice").await.unwrap_err();
        assert!(error.to_string().contains(message), "{record}: {error}");
        assert_eq!(store.server().records["api:text:alice"].0, record.as_bytes());
        assert_eq!(passes(&limiter, "bob", 1).await, 1);
        limiter.reset("alice").await.unwrap();
        assert_eq!(passes(&limiter, "alice", 1).await, 1);
    }
}

#[tokio::test]
async fn by_default_a_key_with_a_corrupt_record_is_reported_and_limited_in_this_process() {
    logs::take();
    let limiter = limiter("2/1h", holding(b"\xff").1, Sharing::new());
    assert_eq!(passes(&limiter, "alice", 5).await, 2);
    let [warning] = logs::take().try_into().unwrap();
    assert!(warning.contains("corrupt") && warning.contains("api:text:alice"), "{warning}");
}

#[tokio::test]
async fn no_garbled_record_causes_a_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let extremes = ["0", "1", "18446744073709551615", "340282366920938463463374607431768211455"];
    let (mut opened, mut rejected) = (0, 0);
    for round in 0..4000 {
        let record = if round % 2 == 0 {
            garble(&mut rng, FIXTURE, &[",", " ", "!", "0", "9", "b", "l,", "99999999999999999999"])
        } else {
            let mut parts: Vec<_> = FIXTURE.split(',').collect();
            for part in parts.iter_mut().filter(|part| !part.contains(' ')) {
                *part = extremes.get(rng.usize(..30)).unwrap_or(part);
            }
            parts.join(",").into_bytes()
        };
        let (limiter, _) = holding(&record);
        for cost in [0, 1, 3] {
            match limiter.check_cost("alice", cost).await {
                Ok(_) => opened += 1,
                Err(StoreError::CorruptRecord | StoreError::NewerRecord(_)) => rejected += 1,
                Err(error) => panic!("{}: {error}", record.escape_ascii()),
            }
        }
    }
    assert!(opened > 2000 && rejected > 2000, "{opened} opened, {rejected} rejected");
}

#[tokio::test]
async fn a_limit_that_no_server_uses_leaves_the_record_when_it_expires() {
    let (_, store) = holding(FIXTURE.as_bytes());
    let limiter = limiter_at(&clock(2 * HOUR), "fixed-window:5/1s", store.clone());
    assert_eq!(passes(&limiter, "alice", 1).await, 1);
    let record = b"1 f,1000000000,0,1800007201000000000,1800007200000000000,1";
    assert_eq!(store.server().records["api:text:alice"].0, record);
}

#[tokio::test]
async fn a_sliding_log_too_long_to_travel_is_refused_at_the_start() {
    let shared = |count| {
        Limiter::new(policy(&format!("1/1s sliding-log:{count}/1h")))
            .shared("api", Simulated::new())
    };
    assert!(shared(Sharing::MAX_LOG).is_ok());
    let message = shared(Sharing::MAX_LOG + 1).unwrap_err().to_string();
    assert!(message.contains("sliding-log:10001/1h") && message.contains("at most 10000"));
}
