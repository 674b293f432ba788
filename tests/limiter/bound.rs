//! What the memory store keeps, and what it lets go.

use ratelab::{Algorithm, Limiter, ManualClock, Verdict};

use crate::{SECOND, policy, stopped};

fn bounded(limit: &str, max_keys: usize) -> (Limiter, ManualClock) {
    let (limiter, clock) = stopped(policy(limit));
    (limiter.with_max_keys(max_keys).unwrap(), clock)
}

fn with_bans(algorithm: Algorithm) -> Limiter {
    let policy = policy(&format!("{algorithm}:1/1h")).with_ban("1/1h".parse().unwrap());
    stopped(policy).0.with_max_keys(100).unwrap()
}

#[test]
fn a_flood_of_new_keys_neither_lifts_a_ban_nor_breaks_the_bound() {
    for algorithm in Algorithm::ALL {
        let limiter = with_bans(algorithm);
        _ = (limiter.check("banned"), limiter.check("banned"));
        for key in 0..10_000 {
            assert!(limiter.check(&key).is_allowed());
            assert!(limiter.usage().keys <= 100);
        }
        assert!(matches!(limiter.check("banned").verdict(), Verdict::Banned { .. }), "{algorithm}");
        assert_eq!(limiter.usage().live_evictions, 10_001 - 100);
    }
}

#[test]
fn a_refusal_is_a_use() {
    for algorithm in Algorithm::ALL {
        let (limiter, _) = bounded(&format!("{algorithm}:1/1h"), 100);
        assert!(limiter.check("spent").is_allowed());
        for key in 1..=10_000 {
            _ = limiter.check(&key);
            assert!(key % 10 != 0 || !limiter.check("spent").is_allowed(), "{algorithm}");
        }
    }
}

#[test]
fn a_store_full_of_bans_still_limits_other_clients() {
    let limiter = with_bans(Algorithm::TokenBucket);
    (0..1000).for_each(|key| _ = (limiter.check(&key), limiter.check(&key)));
    let passed = (0..20).filter(|turn| limiter.check(["alice", "bob"][turn % 2]).is_allowed());
    assert_eq!(passed.count(), 2);
}

#[test]
fn eviction_matches_a_plain_least_recently_used_list() {
    let mut rng = fastrand::Rng::with_seed(1);
    for max_keys in [1, 2, 7, 100] {
        let (limiter, _) = bounded("1/1h", max_keys);
        let mut held = Vec::new();
        for _ in 0..5000 {
            let key = rng.usize(..2 * max_keys);
            let known = held.contains(&key);
            held.retain(|&other| other != key);
            if rng.u8(..20) == 0 {
                limiter.reset(&key);
            } else {
                assert_eq!(limiter.check(&key).is_allowed(), !known);
                held.insert(0, key);
                held.truncate(max_keys);
            }
            assert_eq!(limiter.usage().keys, held.len());
        }
    }
}

#[test]
fn expired_keys_go_before_older_live_ones() {
    let (limiter, clock) = bounded("10/10s", 100);
    _ = limiter.check_cost("oldest", 10);
    (1..100).for_each(|key| _ = limiter.check(&key));
    clock.advance(2 * SECOND);
    (100..199).for_each(|key| _ = limiter.check(&key));
    assert_eq!(limiter.peek("oldest").remaining(), 2);
    assert_eq!(limiter.usage().live_evictions, 0);
}

#[test]
fn nothing_is_evicted_before_the_whole_store_is_full() {
    let (limiter, _) = bounded("1/1h", 20_000);
    (0..20_000).for_each(|key| _ = limiter.check(&key));
    assert_eq!((limiter.usage().keys, limiter.usage().live_evictions), (20_000, 0));
}

#[test]
fn threads_adding_keys_keep_to_the_bound() {
    let (limiter, _) = bounded("1/1h", 5000);
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let limiter = &limiter;
            scope.spawn(move || (0..5000).for_each(|key| _ = limiter.check(&(4 * key + thread))));
        }
    });
    let held = (0..20_000).filter(|key| !limiter.peek(key).is_allowed()).count();
    assert_eq!((held, limiter.usage().keys), (5000, 5000));
    assert_eq!(limiter.usage().live_evictions, 15_000);
}

#[test]
fn traffic_on_one_key_gives_back_the_memory_of_all_expired_ones() {
    for algorithm in Algorithm::ALL {
        let (limiter, clock) = stopped(policy(&format!("{algorithm}:5/1s")));
        let counted = allocation_counter::measure(|| {
            (0..10_000).for_each(|key| _ = limiter.check(&key));
            clock.advance(60 * SECOND);
            (0..100).for_each(|_| _ = limiter.check("alice"));
        });
        assert_eq!(limiter.usage().keys, 1, "{algorithm}");
        assert!(counted.bytes_current < 1000, "{algorithm}: {counted:?}");
    }
}

#[test]
fn forgetting_expired_keys_changes_no_decision() {
    let mut rng = fastrand::Rng::with_seed(2);
    for algorithm in Algorithm::ALL {
        let policy = policy(&format!("{algorithm}:3/7s")).with_ban("3/20s".parse().unwrap());
        let (limiter, clock) = stopped(policy.clone());
        let mut states = vec![policy.new_state(); 10];
        for _ in 0..5000 {
            clock.advance(SECOND * rng.choice([0, 0, 1, 5, 40]).unwrap() / 7);
            let (key, cost) = (rng.usize(..10), rng.u64(..5));
            let expected = policy.check(&mut states[key], clock.now(), cost);
            assert_eq!(limiter.check_cost(&key, cost), expected);
        }
    }
}

#[test]
fn a_long_key_takes_no_more_memory_than_a_short_one() {
    let bytes = |length: usize| {
        let (limiter, _) = bounded("1/1h", 100);
        let fill = || (0..200).for_each(|key| _ = limiter.check(&format!("{key:length$}")));
        allocation_counter::measure(fill).bytes_current
    };
    assert!(bytes(10_000) <= 2 * bytes(3).min(10_000));
}

#[test]
fn a_peek_adds_no_key() {
    let (limiter, _) = bounded("1/1h", 100);
    assert_eq!(limiter.peek("alice").remaining(), 1);
    assert_eq!(limiter.usage().keys, 0);
}
