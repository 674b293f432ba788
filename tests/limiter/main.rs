//! The limiter in memory.

#![cfg(not(target_arch = "wasm32"))]

mod bound;
mod keys;
mod peers;

use std::time::{Duration, SystemTime};

use ratelab::{Algorithm, Limit, Limiter, ManualClock, Policy};

const SECOND: Duration = Duration::from_secs(1);

fn policy(limit: &str) -> Policy {
    Policy::new(limit.parse().unwrap())
}

fn stopped(policy: Policy) -> (Limiter, ManualClock) {
    let clock = ManualClock::new();
    (Limiter::new(policy).with_clock(clock.clone()), clock)
}

#[test]
fn the_default_clock_tells_unix_time() {
    let limiter = Limiter::new("1/1s".parse::<Limit>().unwrap());
    let before = SystemTime::UNIX_EPOCH.elapsed().unwrap();
    let at = Duration::from_nanos(limiter.check("alice").at());
    let after = SystemTime::UNIX_EPOCH.elapsed().unwrap();
    assert!((before - SECOND..after + SECOND).contains(&at));
}

#[test]
fn threads_racing_on_one_key_get_exactly_the_limit() {
    for algorithm in Algorithm::ALL {
        let (limiter, _) = stopped(policy(&format!("{algorithm}:1000/1h")));
        let passes = || (0..500).filter(|_| limiter.check("hot").is_allowed()).count();
        let passed = std::thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(passes)).map(|thread| thread.join().unwrap())
        });
        assert_eq!(passed.iter().sum::<usize>(), 1000, "{algorithm}");
    }
}

#[test]
fn a_known_key_allocates_nothing() {
    let long = "k".repeat(1000);
    for algorithm in Algorithm::ALL {
        let stack = policy(&format!("{algorithm}:3/1s")).and("9/1m".parse().unwrap()).unwrap();
        let (limiter, clock) = stopped(stack.with_ban("20/1h".parse().unwrap()));
        let check = || _ = (limiter.check(&long), limiter.check("short"), limiter.check(&7));
        check();
        let counted = allocation_counter::measure(|| {
            for _ in 0..100 {
                clock.advance(SECOND / 10);
                check();
            }
        });
        assert_eq!(counted.count_total, 0, "{algorithm}");
    }
}

#[test]
fn bad_settings_name_their_field_and_value() {
    let limiter = || Limiter::new(policy("1/1s"));
    for name in ["", "a:b", "a b", "a\"b", "{a}", "é", &"n".repeat(65)] {
        let error = limiter().named(name).unwrap_err();
        assert_eq!((error.field(), error.value()), ("name", name));
    }
    let error = limiter().with_max_keys(0).unwrap_err();
    assert_eq!((error.field(), error.value()), ("max keys", "0"));
    assert!(limiter().with_max_keys(usize::MAX).unwrap().check("alice").is_allowed());
}
