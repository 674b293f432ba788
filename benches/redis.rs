//! Decisions through a real Redis, beside npm's rate-limiter-flexible. Needs `npm ci` first.

#[path = "../tests/support/redis.rs"]
mod server;
mod support;

use std::{
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use ratelab::{Limiter, Outage, Policy, Sharing, store::RedisStore};
use server::RedisServer;
use support::{RATES, policy, row, shapes, table};
use tokio::task::JoinSet;

fn main() {
    if let Ok(url) = std::env::var(HOT_KEY_URL) {
        let hot = load(&url, roomy(), 1, CONCURRENCY, Duration::from_secs(2));
        let [p99, worst] = [0.99, 1.0].map(|share| hot.latency(share).as_secs_f64() * 1e3);
        return println!("{:.0} | {} | {p99:.1} | {worst:.1}", hot.per_second, hot.refused);
    }
    let redis = RedisServer::start();
    let columns = "keys, concurrency | ratelab | rate-limiter-flexible | speed";
    if table("Redis, decisions per second", columns) {
        for (keys, concurrency, rounds) in
            [(10_000, CONCURRENCY, 4), (1, CONCURRENCY, 1), (10_000, 1, 1)]
        {
            versus(&redis, keys, concurrency, rounds);
        }
    }
    if table("Redis, round trips", "traffic | per decision") {
        for (label, rate, concurrency) in [
            ("uncontended accepts", "1000000000/1h", 1),
            ("a refused flood", "100/1h", CONCURRENCY),
        ] {
            redis.run::<()>("FLUSHALL");
            let before = redis.script_calls();
            let run = load(&redis.url(), policy("fixed-window", rate), 1, concurrency, SPAN);
            let trips = (redis.script_calls() - before) as f64 / run.decisions as f64;
            row(label, [format!("{trips:.6}")]);
        }
    }
    let columns = "process | decisions per second | false refusals | p99, ms | worst, ms";
    if table("Redis, one hot key in three processes", columns) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(HOT_KEY_URL, redis.url()).stdout(Stdio::piped());
        for (name, child) in ["1", "2", "3"].map(|name| (name, command.spawn().unwrap())) {
            row(name, [printed(child.wait_with_output().unwrap())]);
        }
    }
    let columns = format!("policy | {}", RATES.join(" | "));
    if table("Every policy on Redis, thousand decisions/s with 1 / 1,000,000 clients", &columns) {
        for shape in shapes() {
            row(shape, RATES.map(|rate| wide(&redis, shape, rate)));
        }
    }
}

fn versus(redis: &RedisServer, keys: u64, concurrency: usize, rounds: usize) {
    let (mut ours, mut theirs) = (0.0_f64, 0.0_f64);
    for _ in 0..rounds {
        redis.run::<()>("FLUSHALL");
        ours = ours.max(load(&redis.url(), roomy(), keys, concurrency, SPAN).per_second);
        let peer = Command::new("node")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/redis_peer.mjs"))
            .args([redis.url(), keys.to_string(), concurrency.to_string()])
            .arg(SPAN.as_millis().to_string())
            .stderr(Stdio::inherit())
            .output();
        theirs = theirs.max(printed(peer.expect("this needs node on PATH")).parse().unwrap());
    }
    let cells = [format!("{ours:.0}"), format!("{theirs:.0}"), format!("{:.2}x", ours / theirs)];
    row(&format!("{keys}, {concurrency}"), cells);
}

fn wide(redis: &RedisServer, shape: &str, rate: &str) -> String {
    let rate = match shape {
        "sliding-log" => &rate.replace("1000000", &Sharing::MAX_LOG.to_string()),
        _ => rate,
    };
    let cell = |keys| {
        redis.run::<()>("FLUSHALL");
        let run = load(&redis.url(), policy(shape, rate), keys, CONCURRENCY, SPAN / 4);
        format!("{:.0}", run.per_second / 1e3)
    };
    [1, 1_000_000].map(cell).join(" / ")
}

struct Run {
    decisions: u64,
    per_second: f64,
    refused: u64,
    /// Of accepts, from the quickest.
    latencies: Vec<Duration>,
}

impl Run {
    fn latency(&self, share: f64) -> Duration {
        self.latencies[((self.latencies.len() - 1) as f64 * share) as usize]
    }
}

/// Checks keys in turn, on one thread as Node does. Any failure of the store is a panic.
#[tokio::main(flavor = "current_thread")]
async fn load(url: &str, policy: Policy, keys: u64, concurrency: usize, span: Duration) -> Run {
    let sharing = Sharing::new().on_outage(Outage::Refuse).with_deadline(Duration::from_secs(5));
    let store = RedisStore::open(url).unwrap();
    let limiter = Limiter::new(policy).shared_with("bench", store, sharing.unwrap()).unwrap();
    let (turns, started) = (Arc::new(AtomicU64::new(0)), Instant::now());
    let mut callers = JoinSet::new();
    for _ in 0..concurrency {
        let (limiter, turns) = (limiter.clone(), turns.clone());
        callers.spawn(async move {
            let (mut latencies, mut asked) = (Vec::new(), Instant::now());
            while asked - started < span {
                let key = format!("client-{}", turns.fetch_add(1, Relaxed) * 7919 % keys);
                let allowed = limiter.check(&key).await.unwrap().is_allowed();
                let answered = Instant::now();
                latencies.extend(allowed.then(|| answered - asked));
                asked = answered;
                // A local refusal never waits, and would keep the thread to itself.
                tokio::task::consume_budget().await;
            }
            latencies
        });
    }
    let latencies = callers.join_all().await;
    let decisions = turns.load(Relaxed);
    let per_second = decisions as f64 / started.elapsed().as_secs_f64();
    let mut latencies = latencies.concat();
    latencies.sort_unstable();
    Run { decisions, per_second, refused: decisions - latencies.len() as u64, latencies }
}

/// What the peer enforces: a fixed window that refuses nothing here.
fn roomy() -> Policy {
    policy("fixed-window", "1000000000/1h")
}

fn printed(output: std::process::Output) -> String {
    assert!(output.status.success(), "a contender failed; has `npm ci` been run?");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

const CONCURRENCY: usize = 64;
const SPAN: Duration = Duration::from_secs(1);
/// Set for the processes that this benchmark starts from its own binary.
const HOT_KEY_URL: &str = "RATELAB_BENCH_HOT_KEY_URL";
