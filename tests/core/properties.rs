//! Windows of a few nanoseconds make boundaries, ties and remainders the common case.

use std::time::Duration;

use fastrand::Rng;
use ratelab::{Algorithm, Limit, Nanos, Policy, Rate};

use crate::{Client, model, nanos, peak};

fn random_limit(rng: &mut Rng, algorithm: Algorithm) -> Limit {
    let rate = Rate::new(rng.u64(1..=8), Duration::from_nanos(rng.u64(1..=40))).unwrap();
    let limit = Limit::new(algorithm, rate);
    if algorithm.is_bucket() { limit.with_size(rng.u64(1..=10)).unwrap() } else { limit }
}

fn random_times(rng: &mut Rng) -> Vec<Nanos> {
    let mut now = 0;
    let mut gap = || [0, rng.u64(0..3), rng.u64(0..10), rng.u64(0..70)][rng.usize(..4)];
    (0..60)
        .map(|_| {
            now += gap();
            now
        })
        .collect()
}

fn for_random_cases(test: impl Fn(&mut Rng, Limit)) {
    for seed in 0..300 {
        for algorithm in Algorithm::ALL {
            let mut rng = Rng::with_seed(seed);
            let limit = random_limit(&mut rng, algorithm);
            test(&mut rng, limit);
        }
    }
}

#[test]
fn verdicts_and_remaining_match_the_definitions() {
    for_random_cases(|rng, limit| {
        let (mut client, mut accepts) = (Client::new(limit), Vec::new());
        for now in random_times(rng) {
            let cost = rng.u64(0..=3);
            let decision = client.spend(now, cost);
            assert_eq!(decision.is_allowed(), model::fits(&limit, &accepts, now, cost), "{limit}");
            accepts.extend(decision.is_allowed().then_some((now, cost)));
            assert!(model::fits(&limit, &accepts, now, decision.remaining()), "{limit}");
            assert!(!model::fits(&limit, &accepts, now, decision.remaining() + 1), "{limit}");
        }
    });
}

#[test]
fn no_algorithm_passes_its_worst_peak() {
    for_random_cases(|rng, limit| {
        let mut client = Client::new(limit);
        let accepted = random_times(rng).into_iter().map(|at| client.send(at));
        let leaving: Vec<_> =
            accepted.filter(|d| d.is_allowed()).map(|d| d.at() + nanos(d.delay())).collect();
        assert!(peak(&leaving, limit.rate().window().nanos()) <= limit.worst_peak(), "{limit}");
    });
}

#[test]
fn every_wait_is_exact_even_with_stacks_bans_and_a_clock_that_steps_back() {
    for_random_cases(|rng, limit| {
        let mut policy = Policy::new(limit);
        if rng.bool() {
            let algorithm = Algorithm::ALL[rng.usize(..5)];
            let ban = format!("{}/{}ns", rng.u64(1..5), rng.u64(1..50)).parse().unwrap();
            policy = policy.and(random_limit(rng, algorithm)).unwrap().with_ban(ban);
        }
        let mut client = Client::new(policy);
        for now in random_times(rng) {
            let (now, cost) = (now.saturating_sub(rng.u64(0..20) / 15 * 30), rng.u64(1..=3));
            if let Some(wait) = client.spend(now, cost).wait().map(nanos) {
                assert!(client.would_pass(now + wait, cost), "{:?}", client.policy);
                assert!(!client.would_pass(now + wait - 1, cost), "{:?}", client.policy);
            }
        }
    });
}

#[test]
fn a_state_is_as_good_as_new_exactly_when_it_says() {
    for_random_cases(|rng, limit| {
        let mut client = Client::new(limit);
        for now in random_times(rng) {
            let reset = nanos(client.send(now).reset_after());
            assert_eq!(client.policy.expires_after(&client.state, now), reset);
            assert!(client.would_pass(now + reset, limit.size()), "{limit}");
            assert!(!client.would_pass(now + reset - 1, limit.size()), "{limit}");
        }
    });
}

#[test]
fn a_refusal_changes_nothing() {
    for_random_cases(|rng, limit| {
        let mut client = Client::new(limit);
        for now in random_times(rng) {
            let before = client.state.clone();
            assert!(client.spend(now, rng.u64(1..=4)).is_allowed() || client.state == before);
        }
    });
}
