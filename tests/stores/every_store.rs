//! What must hold for every algorithm, in memory and on each shared store.

use std::cell::Cell;

use ratelab::{Algorithm, AsyncLimiter, Limiter, ManualClock, Verdict};

use crate::{
    HOUR, MILLISECOND, SECOND, passes, passes_at_once, policy, server::RedisServer,
    sqlite::SqliteStore, strict,
};

enum Place {
    Memory,
    Redis(RedisServer),
    Sqlite(tempfile::TempDir),
}

/// A store, and a clock for all of its limiters.
struct Stage {
    place: Place,
    clock: ManualClock,
    names: Cell<u32>,
}

impl Stage {
    fn all() -> impl Iterator<Item = Self> {
        let places = [
            Place::Memory,
            Place::Redis(RedisServer::start()),
            Place::Sqlite(tempfile::tempdir().unwrap()),
        ];
        places.into_iter().map(|place| Self { place, clock: ManualClock::new(), names: 0.into() })
    }

    fn shared() -> impl Iterator<Item = Self> {
        Self::all().skip(1)
    }

    /// A limiter of a new name, with the clock back at zero.
    fn fresh(&self, text: &str) -> AsyncLimiter {
        self.names.set(self.names.get() + 1);
        self.clock.set(0);
        self.another_server(text)
    }

    /// A limiter of the last name, on a connection of its own.
    fn another_server(&self, text: &str) -> AsyncLimiter {
        let limiter = Limiter::new(policy(text)).with_clock(self.clock.clone());
        let name = format!("name{}", self.names.get());
        match &self.place {
            Place::Memory => Ok(limiter.into()),
            Place::Redis(redis) => limiter.shared_with(&name, redis.store(), strict()),
            Place::Sqlite(folder) => {
                let store = SqliteStore::open(folder.path().join("limits.db")).unwrap();
                limiter.shared_with(&name, store, strict())
            }
        }
        .unwrap()
    }

    /// Three servers, or in memory one.
    fn fleet(&self, text: &str) -> Vec<AsyncLimiter> {
        let others = if matches!(self.place, Place::Memory) { 0 } else { 2 };
        let first = self.fresh(text);
        (0..others).map(|_| self.another_server(text)).chain([first]).collect()
    }
}

#[tokio::test]
async fn stacked_limits_are_charged_all_or_nothing_in_either_order() {
    for stage in Stage::all() {
        for text in
            ["fixed-window:10/1s fixed-window:100/1m", "fixed-window:100/1m fixed-window:10/1s"]
        {
            let limiter = stage.fresh(text);
            assert_eq!(passes(&limiter, "alice", 100).await, 10);
            stage.clock.advance(SECOND);
            assert_eq!(passes(&limiter, "alice", 1).await, 1);
        }
    }
}

#[tokio::test]
async fn a_client_that_retries_exactly_when_told_passes_and_is_not_banned() {
    for stage in Stage::all() {
        for algorithm in Algorithm::ALL {
            let limiter = stage.fresh(&format!("{algorithm}:7/1m ban=5/1h"));
            assert_eq!(passes(&limiter, "alice", 7).await, 7);
            stage.clock.advance(limiter.check("alice").await.unwrap().wait().unwrap());
            assert_eq!(passes(&limiter, "alice", 1).await, 1, "{algorithm}");
        }
    }
}

#[tokio::test]
async fn strikes_on_any_server_count_and_the_last_reports_the_ban() {
    for stage in Stage::all() {
        for algorithm in Algorithm::ALL {
            let fleet = stage.fleet(&format!("{algorithm}:1/1s ban=5/1h"));
            let mut servers = fleet.iter().cycle();
            let mut verdict =
                async || servers.next().unwrap().check("alice").await.unwrap().verdict();
            assert_eq!(verdict().await, Verdict::Allowed);
            for _ in 0..4 {
                assert!(matches!(verdict().await, Verdict::Refused { .. }));
            }
            assert_eq!(verdict().await, Verdict::Banned { wait: HOUR });
            stage.clock.advance(HOUR - SECOND);
            assert_eq!(verdict().await, Verdict::Banned { wait: SECOND });
            stage.clock.advance(SECOND);
            assert_eq!(verdict().await, Verdict::Allowed);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn of_200_checks_at_once_exactly_100_pass() {
    for stage in Stage::all() {
        for algorithm in Algorithm::ALL {
            let fleet = stage.fleet(&format!("{algorithm}:100/1h"));
            assert_eq!(passes_at_once(&fleet, "hot", 200).await, 100, "{algorithm}");
        }
    }
}

#[tokio::test]
async fn limiters_of_different_names_do_not_see_each_others_count() {
    for stage in Stage::all() {
        for limiter in [stage.fresh("3/1h"), stage.fresh("3/1h")] {
            assert_eq!(passes(&limiter, "alice", 5).await, 3);
        }
    }
}

#[tokio::test]
async fn odd_and_long_keys_are_each_limited_on_their_own() {
    let long = "k".repeat(100_000);
    let (longer, address) = (format!("{long}k"), std::net::Ipv4Addr::new(192, 0, 2, 1));
    for stage in Stage::all() {
        let limiter = stage.fresh("1/1h");
        assert!(limiter.check(&7).await.unwrap().is_allowed());
        assert!(limiter.check(&address).await.unwrap().is_allowed());
        for key in ["", "7", "int:7", "192.0.2.1", "a b\r\n", "\0", "é", "*", &long, &longer] {
            assert_eq!(passes(&limiter, key, 2).await, 1);
        }
    }
}

#[tokio::test]
async fn a_peek_spends_nothing_and_a_reset_forgives_everything() {
    for stage in Stage::all() {
        let fleet = stage.fleet("3/1h ban=2/1h");
        let (here, there) = (&fleet[0], fleet.last().unwrap());
        assert_eq!(here.peek("alice").await.unwrap().remaining(), 3);
        assert_eq!(passes(there, "alice", 2).await, 2);
        assert_eq!(here.peek("alice").await.unwrap().remaining(), 1);
        assert_eq!(passes(there, "alice", 3).await, 1);
        assert_eq!(here.peek("alice").await.unwrap().verdict(), Verdict::Banned { wait: HOUR });
        here.reset("alice").await.unwrap();
        assert_eq!(passes(here, "alice", 1).await, 1);
        stage.clock.advance(SECOND);
        assert_eq!(passes(there, "alice", 3).await, 2);
    }
}

#[tokio::test]
async fn a_fleet_decides_a_random_trace_as_one_policy_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut texts = Algorithm::ALL.map(|algorithm| format!("{algorithm}:5/1s")).to_vec();
    texts.push("sliding-log:4/1s leaky-bucket:9/3s,size=5 sliding-counter:20/9s ban=4/2s".into());
    texts.push("9/1s,size=3 4/1s,size=6 4/1s,size=6 fixed-window:5/1s fixed-window:6/1s".into());
    for stage in Stage::all() {
        for text in &texts {
            let (fleet, policy) = (stage.fleet(text), policy(text));
            let mut state = policy.new_state();
            for _ in 0..150 {
                stage.clock.advance(MILLISECOND * rng.choice([0, 1, 30, 130, 900]).unwrap());
                let cost = rng.choice([0, 1, 1, 1, 2, 6]).unwrap();
                let decision = rng.choice(&fleet).unwrap().check_cost("alice", cost).await.unwrap();
                let expected = policy.check(&mut state, stage.clock.now(), cost);
                // A refusal from an old copy knows less of what others have spent since.
                if expected.is_allowed() || fleet.len() == 1 {
                    assert_eq!(decision, expected, "{text}");
                }
                assert_eq!(decision.is_allowed(), expected.is_allowed(), "{text}");
            }
        }
    }
}

#[tokio::test]
async fn a_far_lower_count_neither_locks_a_client_out_nor_refills_the_old_one() {
    for stage in Stage::shared() {
        for algorithm in Algorithm::ALL {
            let old = stage.fresh(&format!("{algorithm}:1000/1m"));
            assert!(old.check_cost("alice", 1000).await.unwrap().is_allowed());
            let lower = stage.another_server(&format!("{algorithm}:10/1m ban=9/1h"));
            let wait = lower.check("alice").await.unwrap().wait().unwrap();
            assert!(wait < 120 * SECOND, "{algorithm} waits {wait:?}");
            assert_eq!(old.peek("alice").await.unwrap().remaining(), 0, "{algorithm}");

            stage.clock.advance(wait - std::time::Duration::from_nanos(1));
            assert_eq!(passes(&lower, "alice", 1).await, 0, "{algorithm}");
            stage.clock.advance(std::time::Duration::from_nanos(1));
            assert_eq!(passes(&lower, "alice", 1).await, 1, "{algorithm}");
        }
    }
}

#[tokio::test]
async fn a_new_count_keeps_what_was_spent() {
    for stage in Stage::shared() {
        for algorithm in Algorithm::ALL {
            assert_eq!(passes(&stage.fresh(&format!("{algorithm}:10/1h")), "alice", 50).await, 10);
            let lower = stage.another_server(&format!("{algorithm}:5/1h"));
            assert_eq!(lower.check("alice").await.unwrap().remaining(), 0);
            let higher = stage.another_server(&format!("{algorithm}:20/1h"));
            assert_eq!(passes(&higher, "alice", 50).await, 10, "{algorithm}");
        }
    }
}

#[tokio::test]
async fn a_new_algorithm_or_window_starts_afresh_and_resets_no_old_server() {
    for stage in Stage::shared() {
        let old = stage.fresh("fixed-window:4/1h");
        let new = ["sliding-log:4/1h", "fixed-window:4/2h"].map(|text| stage.another_server(text));
        for turn in 0..6 {
            for server in new.iter().chain([&old]) {
                assert_eq!(passes(server, "alice", 1).await, usize::from(turn < 4));
            }
        }
    }
}

#[tokio::test]
async fn a_ban_outlives_a_change_of_policy() {
    for stage in Stage::shared() {
        assert_eq!(passes(&stage.fresh("1/1s ban=1/1h"), "alice", 2).await, 1);
        let decision = stage.another_server("sliding-log:9/1m").check("alice").await.unwrap();
        assert_eq!(decision.verdict(), Verdict::Banned { wait: HOUR });
    }
}

#[tokio::test]
async fn two_limits_of_one_algorithm_and_window_keep_their_own_counts_in_any_order() {
    for stage in Stage::shared() {
        assert_eq!(passes(&stage.fresh("2/1s,size=10 8/1s"), "alice", 8).await, 8);
        stage.clock.advance(SECOND / 2);
        _ = stage.another_server("2/1s,size=10 8/1s").check("alice").await;
        let decision = stage.another_server("8/1s 2/1s,size=10").peek("alice").await.unwrap();
        assert_eq!(decision.quotas().map(|quota| quota.remaining()).collect::<Vec<_>>(), [3, 2]);
    }
}
