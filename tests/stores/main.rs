//! Limiters on every store: real Redis servers, SQLite, and a simulated store in paused time.

#![cfg(not(target_arch = "wasm32"))]

mod conformance;
mod contention;
mod every_store;
mod fleet;
#[path = "../support/garble.rs"]
mod garble;
#[path = "../support/logs.rs"]
mod logs;
mod on_redis;
mod outage;
mod records;
#[path = "../support/redis.rs"]
mod server;
mod simulated;
#[path = "../../examples/sqlite/store.rs"]
mod sqlite;

use std::time::Duration;

use ratelab::{AsyncLimiter, Limiter, ManualClock, Outage, Policy, Sharing, store::Store};
use tokio::task::JoinSet;

const MILLISECOND: Duration = Duration::from_millis(1);
const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);

/// Limits apart by spaces, and perhaps `ban=5/1h` last.
fn policy(text: &str) -> Policy {
    let mut words = text.split(' ');
    let first = Policy::new(words.next().unwrap().parse().unwrap());
    words.fold(first, |policy, word| match word.strip_prefix("ban=") {
        Some(ban) => policy.with_ban(ban.parse().unwrap()),
        None => policy.and(word.parse().unwrap()).unwrap(),
    })
}

/// Patient with a loaded machine, and loud about any failure of the store.
fn strict() -> Sharing {
    Sharing::new().with_deadline(30 * SECOND).unwrap().on_outage(Outage::Refuse)
}

/// One server's limiter, at the times that `clock` shows.
fn limiter_at(clock: &ManualClock, text: &str, store: impl Store) -> AsyncLimiter {
    Limiter::new(policy(text))
        .with_clock(clock.clone())
        .shared_with("api", store, strict())
        .unwrap()
}

/// One server's limiter, at the store's own time.
fn limiter(text: &str, store: impl Store, sharing: Sharing) -> AsyncLimiter {
    Limiter::new(policy(text)).shared_with("api", store, sharing).unwrap()
}

/// How many of `count` checks pass, one after another.
async fn passes(limiter: &AsyncLimiter, key: &str, count: usize) -> usize {
    let mut passed = 0;
    for _ in 0..count {
        passed += usize::from(limiter.check(key).await.unwrap().is_allowed());
    }
    passed
}

/// How many of `count` checks pass, all at once and spread over `limiters`.
async fn passes_at_once(limiters: &[AsyncLimiter], key: &'static str, count: usize) -> usize {
    let limiters = limiters.iter().cloned().cycle().take(count);
    let checks = limiters.map(|limiter| async move { passes(&limiter, key, 1).await });
    checks.collect::<JoinSet<_>>().join_all().await.iter().sum()
}
