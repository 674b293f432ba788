//! What is particular to Redis, on real servers.

use std::{fs, process::Command, time::Instant};

use ratelab::{
    Algorithm, AsyncLimiter, ManualClock, Sharing,
    store::{RedisStore, Store, StoreError, Swap, Swapped, conformance},
};
use tokio::{task::JoinSet, time::sleep};

use crate::{
    MILLISECOND, SECOND, limiter, limiter_at, passes, passes_at_once, server::RedisServer, strict,
};

/// How many pass of one check each on `keys`, all at once.
async fn keys_passing(
    limiter: &AsyncLimiter,
    keys: impl IntoIterator<Item = impl ToString>,
) -> usize {
    let checks = keys.into_iter().map(|key| (limiter.clone(), key.to_string()));
    let checks = checks.map(|(limiter, key)| async move { passes(&limiter, &key, 1).await });
    checks.collect::<JoinSet<_>>().join_all().await.iter().sum()
}

/// Waits until a check of a new key reaches `redis`.
async fn sharing_resumes(limiter: &AsyncLimiter, redis: &RedisServer, label: &str) {
    for attempt in 0..3000 {
        _ = limiter.check(&format!("{label}-{attempt}")).await;
        if redis.run(&format!("EXISTS rl:api:text:{label}-{attempt}")) {
            return;
        }
        sleep(10 * MILLISECOND).await;
    }
    panic!("sharing did not resume after: {label}");
}

#[tokio::test]
async fn a_script_flush_a_dropped_connection_or_a_restart_is_no_error() {
    let mut redis = RedisServer::start();
    let limiter = limiter("10/1h", redis.store(), strict());
    let remaining = async || limiter.check("alice").await.unwrap().remaining();
    assert_eq!(remaining().await, 9);
    redis.run::<()>("SCRIPT FLUSH");
    assert_eq!(remaining().await, 8);
    redis.run::<()>("CLIENT KILL TYPE normal");
    assert_eq!(remaining().await, 7);
    redis.restart();
    assert_eq!(remaining().await, 9);
}

#[tokio::test(flavor = "multi_thread")]
async fn every_key_has_the_prefix_and_expires_soon_after_it_stops_mattering() {
    let redis = RedisServer::start();
    for algorithm in Algorithm::ALL {
        let store = || redis.store().with_prefix(&format!("{algorithm}/"));
        let text = format!("{algorithm}:20/1m ban=30/1h");
        let fleet = [(); 3].map(|()| limiter(&text, store(), strict()));
        passes_at_once(&fleet, "banned", 100).await;
        passes(&fleet[0], "alice", 1).await;
        _ = (fleet[0].peek("peeked").await, fleet[0].check_cost("too costly", 21).await);
        _ = fleet[0].check_cost("free", 0).await;
        let expiry = |key| redis.run::<i64>(&format!("TTL {algorithm}/api:text:{key}"));
        assert!((3500..=3601).contains(&expiry("banned")), "{algorithm}");
        assert!(expiry("alice") <= 121, "{algorithm}");
    }
    for key in redis.run::<Vec<String>>("KEYS *") {
        assert_ne!(redis.run_words::<i64>(&["TTL", &key]), -1, "{key}");
    }
}

#[tokio::test]
async fn checks_on_different_keys_at_one_moment_share_a_round_trip() {
    let redis = RedisServer::start();
    for (store, trips) in [(redis.store(), 1), (redis.store().without_batching(), 20)] {
        let limiter =
            limiter_at(&ManualClock::new(), "1/1h", store.with_prefix(&format!("{trips}:")));
        passes(&limiter, "loads the script", 1).await;
        let before = redis.script_calls();
        assert_eq!(keys_passing(&limiter, 0..20).await, 20);
        assert_eq!(redis.script_calls() - before, trips);
    }
}

#[tokio::test]
async fn a_key_of_another_type_fails_alone_and_is_kept() {
    let redis = RedisServer::start();
    redis.run::<()>("RPUSH rl:api:text:list item");
    let limiter = limiter("1/1h", redis.store(), strict());
    let (list, other) = tokio::join!(limiter.check("list"), limiter.check("alice"));
    assert!(matches!(list, Err(StoreError::CorruptRecord)));
    assert!(other.unwrap().is_allowed());
    assert_eq!(redis.run::<u32>("LLEN rl:api:text:list"), 1);
}

#[tokio::test]
async fn redis_keeps_a_claim() {
    let redis = RedisServer::start();
    redis.run::<()>("SET rl:key a");
    let swap = Swap { expected: None, record: b"b", keep_for: SECOND, claim: Some(b"!1") };
    assert!(matches!(redis.store().swap("key", swap).await, Ok(Swapped::Conflict(_))));
    assert_eq!(redis.run::<String>("GET rl:key"), "a!1");
}

#[tokio::test]
async fn every_check_is_answered_while_redis_is_down_frozen_full_or_locked() {
    let mut redis = RedisServer::start();
    redis.kill();
    let limiter = limiter("3/1h", redis.store(), Sharing::new());
    let limits_alone = async |key| {
        let started = Instant::now();
        assert_eq!(passes(&limiter, key, 20).await, 3, "{key}");
        // Generous to a loaded machine. The exact deadline is tested in paused time.
        assert!(started.elapsed() < 4 * SECOND, "{key}");
    };
    limits_alone("down at the start").await;
    redis.restart();
    sharing_resumes(&limiter, &redis, "start").await;

    redis.freeze();
    limits_alone("frozen").await;
    redis.thaw();
    sharing_resumes(&limiter, &redis, "thaw").await;

    redis.run::<()>("CONFIG SET maxmemory 1");
    limits_alone("full").await;
    redis.run::<()>("CONFIG SET maxmemory 0");
    sharing_resumes(&limiter, &redis, "room").await;

    redis.run::<()>("ACL SETUSER default -@scripting");
    limits_alone("locked").await;
    redis.run::<()>("ACL SETUSER default +@all");
    sharing_resumes(&limiter, &redis, "unlock").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cluster_limits_each_key_on_its_own_and_survives_a_lost_node() {
    let mut nodes = RedisServer::start_cluster();
    let store = RedisStore::open_cluster([nodes[0].url()]).unwrap();
    let client = redis::cluster::ClusterClient::new([nodes[1].url()]).unwrap();
    let own = RedisStore::from_connection(client.get_async_connection().await.unwrap());
    let text = "sliding-log:2/1m fixed-window:100/1h ban=2/1h";
    let fleet = [&store, &own].map(|store| limiter_at(&ManualClock::new(), text, store.clone()));
    let odd = ["a", "", "}x", "{a}b", "{a}", "{}"].map(String::from);
    let keys: Vec<_> = (0..30).map(|key| key.to_string()).chain(odd).collect();
    for (turn, passing) in [36, 36, 0, 0].into_iter().enumerate() {
        assert_eq!(keys_passing(&fleet[turn % 2], &keys).await, passing);
    }
    assert!(nodes.iter().all(|node| node.run::<u32>("DBSIZE") > 0));
    conformance::run(store.clone()).await;

    nodes[2].kill();
    let limiter = limiter("1/1h", store, Sharing::new());
    assert_eq!(keys_passing(&limiter, 100..130).await, 30);
    // Keys tagged {b} are in slot 3300, on the first node.
    sharing_resumes(&limiter, &nodes[0], "{b}").await;
}

#[tokio::test]
async fn tls_works_and_an_unknown_certificate_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                     -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made = Command::new("openssl").args(arguments.split(' ')).current_dir(&folder).output();
    assert!(made.expect("this test needs openssl on PATH").status.success());
    let [certificate, key] = ["cert.pem", "key.pem"].map(|name| folder.path().join(name));
    let redis = RedisServer::start_tls(&certificate, &key);
    let url = format!("rediss://127.0.0.1:{}", redis.second_port());

    let stranger = limiter("1/1h", RedisStore::open(&url).unwrap(), strict());
    let error = stranger.check("alice").await.unwrap_err().to_string();
    assert!(error.contains("certificate"), "{error}");

    let root_cert = Some(fs::read(certificate).unwrap());
    let certificates = redis::TlsCertificates { client_tls: None, root_cert };
    let client = redis::Client::build_with_tls(url, certificates).unwrap();
    let trusting = limiter("1/1h", RedisStore::from_client(client), strict());
    assert_eq!(passes(&trusting, "alice", 2).await, 1);
}

#[test]
fn a_bad_url_is_an_error_that_shows_no_password() {
    for url in
        ["", "localhost:6379", "http://host", "redis://u:secret@host:port", "x://h?pass=secret"]
    {
        for outcome in [RedisStore::open(url), RedisStore::open_cluster([url])] {
            let message = outcome.unwrap_err().to_string();
            assert!(message.contains("Redis URL") && !message.contains("secret"), "{message}");
        }
    }
    assert!(RedisStore::open_cluster([""; 0]).is_err());
}

#[tokio::test]
async fn a_server_that_refuses_writes_does_not_get_a_connection_for_each() {
    let redis = RedisServer::start();
    redis.run::<()>("CONFIG SET min-replicas-to-write 1");
    let connections = || {
        let stats: redis::InfoDict = redis.run("INFO stats");
        stats.get::<u128>("total_connections_received").unwrap()
    };
    let (before, started) = (connections(), Instant::now());
    let limiter = limiter("1000/1h", redis.store(), Sharing::new());
    assert_eq!(passes(&limiter, "alice", 300).await, 300);
    assert!(connections() - before <= 3 + started.elapsed().as_millis() / 250);
}
