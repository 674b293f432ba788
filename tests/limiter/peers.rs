//! The same seeded traffic through other people's limiters.

use std::{num::NonZeroU32, time::Duration};

use governor::{
    Quota, RateLimiter,
    clock::{Clock, FakeRelativeClock},
};
use ratelab::{Algorithm, Limit, Limiter, ManualClock, Rate};

use crate::{SECOND, policy, stopped};

fn governor(
    quota: Quota,
) -> (impl Fn(u32) -> Result<(), Option<Duration>> + use<>, FakeRelativeClock) {
    let clock = FakeRelativeClock::default();
    let limiter = RateLimiter::direct_with_clock(quota, clock.clone());
    let check = move |cost| match limiter.check_n(NonZeroU32::new(cost).unwrap()) {
        Ok(outcome) => outcome.map_err(|until| Some(until.wait_time_from(limiter.clock().now()))),
        Err(_) => Err(None),
    };
    (check, clock)
}

#[test]
fn the_token_bucket_decides_and_waits_as_governor_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let (count, size) = (rng.u32(1..50), rng.u32(1..50));
        let interval = Duration::from_nanos(rng.u64(1..1_000_000_000));
        let limit =
            Limit::new(Algorithm::TokenBucket, Rate::new(count.into(), interval * count).unwrap());
        let (ours, our_clock) = stopped(limit.with_size(size.into()).unwrap().into());
        let quota = Quota::with_period(interval).unwrap().allow_burst(size.try_into().unwrap());
        let (theirs, their_clock) = governor(quota);
        for _ in 0..300 {
            let gap = interval * rng.choice([0, 0, 0, 1, 2, 3, 9, 200]).unwrap() / 3;
            our_clock.advance(gap);
            their_clock.advance(gap);
            let cost = rng.choice([1, 1, 1, 2, 7, 30]).unwrap();
            let decision = ours.check_cost("client", cost.into());
            let outcome = if decision.is_allowed() { Ok(()) } else { Err(decision.wait()) };
            assert_eq!(outcome, theirs(cost), "{:?}", ours.policy());
        }
    }
}

#[test]
fn governor_refills_early_when_a_token_is_no_whole_number_of_nanoseconds() {
    let (ours, _) = stopped(policy("3/1s"));
    let (theirs, _) = governor(Quota::per_second(3.try_into().unwrap()));
    _ = (ours.check_cost("client", 3), theirs(3));
    assert_eq!(ours.check_cost("client", 3).wait(), Some(SECOND));
    assert_eq!(theirs(3), Err(Some(SECOND - Duration::from_nanos(1))));
}

/// For each of the traces that `limits_trace.py` recorded, whether we decide it the same way.
fn agrees_with_limits(algorithm: Algorithm, longer_by: Duration) -> Vec<bool> {
    let traces = include_str!("limits_trace.txt").lines().map(|line| line.split_once(' ').unwrap());
    let traces = traces.map(|(limit, requests)| (limit.parse::<Limit>().unwrap(), requests));
    let agrees = |(limit, requests): (Limit, &str)| {
        let window = Duration::from(limit.rate().window()) + longer_by;
        let limit = Limit::new(algorithm, Rate::new(limit.rate().count(), window).unwrap());
        let clock = ManualClock::new();
        clock.advance(1_800_000_000 * SECOND);
        let limiter = Limiter::new(limit).with_clock(clock.clone());
        requests.split(' ').all(|request| {
            let (gap, cost) = request.trim_end_matches(['+', '-']).split_once(':').unwrap();
            clock.advance(SECOND / 64 * gap.parse().unwrap());
            limiter.check_cost("client", cost.parse().unwrap()).is_allowed()
                == request.ends_with('+')
        })
    };
    traces.filter(|(limit, _)| limit.algorithm() == algorithm).map(agrees).collect()
}

#[test]
fn the_sliding_counter_decides_as_pythons_limits_does() {
    assert_eq!(agrees_with_limits(Algorithm::SlidingCounter, Duration::ZERO), [true; 6]);
}

#[test]
fn the_sliding_log_differs_from_pythons_limits_only_at_exactly_one_window() {
    assert_eq!(agrees_with_limits(Algorithm::SlidingLog, Duration::from_nanos(1)), [true; 6]);
    assert!(agrees_with_limits(Algorithm::SlidingLog, Duration::ZERO).contains(&false));
}
