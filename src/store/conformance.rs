//! The tests that every [`Store`] must pass, for its implementer to run.

use std::{sync::Arc, time::Duration};

use tokio::{task::JoinSet, time::sleep};

use super::{Snapshot, Store, Swap, Swapped};
use crate::{Nanos, clock::unix_time, setting::period::DAY};

/// Tests a store, in a little over a second, on keys of its own that expire within a minute.
///
/// Give it a runtime with several threads, or it cannot catch a swap that is not atomic.
///
/// # Panics
///
/// If the store fails, or breaks a rule. The message says which.
pub async fn run(store: impl Store) {
    let suite = Arc::new(Suite { store, run: unix_time() });
    suite.swaps_compare_before_they_write().await;
    suite.keys_are_compared_exactly().await;
    suite.a_large_record_comes_back_whole().await;
    suite.a_claim_is_appended_once_or_ignored().await;
    suite.clone().racing_swaps_lose_no_write().await;
    suite.records_expire_by_the_stores_time().await;
}

struct Suite<S> {
    store: S,
    /// Keeps this run's keys apart from any other's.
    run: Nanos,
}

impl<S: Store> Suite<S> {
    async fn swaps_compare_before_they_write(&self) {
        let key = "compare";
        assert_eq!(self.record(key).await, None, "a new key must have no record");
        self.loses(key, Some("a"), None, "a swap that expects a missing record").await;
        self.wins(key, None, "a").await;
        self.loses(key, None, Some("a"), "a swap that expects no record").await;
        self.loses(key, Some("A"), Some("a"), "a swap that expects another record").await;
        self.wins(key, Some("a"), "b").await;
        for _ in 0..2 {
            self.store
                .delete(&self.key(key))
                .await
                .expect("a delete must succeed, even of nothing");
            assert_eq!(self.record(key).await, None, "a deleted record must be absent");
        }
        self.wins(key, None, "c").await;
    }

    async fn keys_are_compared_exactly(&self) {
        let long = "k".repeat(200);
        let keys =
            ["", "k", "K", "k ", "k\0", "k\r\n", "k%", "'", "}x", "{a}b", "\u{e9}", "e", &long];
        for (index, key) in keys.into_iter().enumerate() {
            self.wins(key, None, &index.to_string()).await;
        }
    }

    async fn a_large_record_comes_back_whole(&self) {
        let large = "1234567890,1".repeat(50_000);
        self.wins("large", None, &large).await;
        self.wins("large", Some(&large), "small").await;
    }

    async fn a_claim_is_appended_once_or_ignored(&self) {
        let key = "claim";
        let claiming = |claim| Swap { claim: Some(claim), ..write(Some("stale"), "new") };
        self.swap(key, claiming(b"!0")).await;
        assert_eq!(self.record(key).await, None, "a claim must not create a record");
        self.wins(key, None, "a").await;
        for claim in [b"!1", b"!2"] {
            let reported = conflict(self.swap(key, claiming(claim)).await);
            let stored = self.record(key).await;
            assert!(
                matches!(stored.as_deref(), Some("a" | "a!1")),
                "only a first claim may be kept"
            );
            assert_eq!(reported, Some(stored), "a conflict must report the claim that it kept");
        }
    }

    async fn racing_swaps_lose_no_write(self: Arc<Self>) {
        let mut racers = JoinSet::new();
        for _ in 0..RACERS {
            let suite = self.clone();
            racers.spawn(async move {
                let (mut seen, mut wins) = (None::<String>, 0);
                while wins < WINS {
                    let next = format!("{}+", seen.as_deref().unwrap_or_default());
                    let lost = conflict(suite.swap("race", write(seen.as_deref(), &next)).await);
                    wins += usize::from(lost.is_none());
                    seen = lost.unwrap_or(Some(next));
                }
            });
        }
        racers.join_all().await;
        let writes = self.record("race").await.unwrap_or_default().len();
        assert_eq!(writes, RACERS * WINS, "a swap must be atomic: two won from one record");
    }

    async fn records_expire_by_the_stores_time(&self) {
        let keep_for = Duration::from_secs(1);
        let brief = Swap { keep_for, ..write(None, "a") };
        self.swap("renewed", brief).await;
        // On a very slow machine, it has gone already.
        if conflict(self.swap("renewed", write(Some("a"), "b")).await).is_some() {
            self.wins("renewed", None, "b").await;
        }
        let Swapped::Done { now: written_at } = self.swap("brief", brief).await else {
            panic!("a swap that expects no record must win a new key");
        };
        assert!(written_at.abs_diff(unix_time()) < DAY, "time must be Unix time in nanoseconds");
        self.swap("brief", Swap { claim: Some(b"!1"), ..write(None, "b") }).await;

        sleep(keep_for + Duration::from_millis(100)).await;
        let passed = Duration::from_nanos(self.load("brief").await.now.saturating_sub(written_at));
        assert!(passed >= keep_for, "the store's time must advance");
        assert_eq!(self.record("brief").await, None, "an expired record must be absent");
        self.wins("brief", None, "c").await;
        assert!(self.record("renewed").await.is_some(), "a swap must replace the expiry");
    }

    async fn wins(&self, key: &str, expected: Option<&str>, record: &str) {
        let lost = conflict(self.swap(key, write(expected, record)).await).is_some();
        assert!(!lost, "a swap on {key:?} that expects what is stored must win");
        let kept = self.record(key).await.as_deref() == Some(record);
        assert!(kept, "a load of {key:?} must return what was written");
    }

    async fn loses(&self, key: &str, expected: Option<&str>, stored: Option<&str>, swap: &str) {
        let stored = stored.map(str::to_owned);
        let reported = conflict(self.swap(key, write(expected, "lost")).await);
        assert_eq!(reported, Some(stored.clone()), "{swap} must lose, and report what is stored");
        assert_eq!(self.record(key).await, stored, "{swap} must write nothing");
    }

    async fn record(&self, key: &str) -> Option<String> {
        text(self.load(key).await)
    }

    async fn load(&self, key: &str) -> Snapshot {
        self.store.load(&self.key(key)).await.expect("a load must succeed")
    }

    async fn swap(&self, key: &str, swap: Swap<'_>) -> Swapped {
        self.store.swap(&self.key(key), swap).await.expect("a swap must win or lose, not fail")
    }

    fn key(&self, key: &str) -> String {
        format!("conformance-{}:{key}", self.run)
    }
}

fn write<'a>(expected: Option<&'a str>, record: &'a str) -> Swap<'a> {
    let (expected, record) = (expected.map(str::as_bytes), record.as_bytes());
    Swap { expected, record, keep_for: Duration::from_secs(60), claim: None }
}

/// What a swap lost to, if it lost.
fn conflict(swapped: Swapped) -> Option<Option<String>> {
    if let Swapped::Conflict(snapshot) = swapped { Some(text(snapshot)) } else { None }
}

fn text(snapshot: Snapshot) -> Option<String> {
    snapshot.record.map(|record| String::from_utf8_lossy(&record).into_owned())
}

const RACERS: usize = 8;
const WINS: usize = 25;
