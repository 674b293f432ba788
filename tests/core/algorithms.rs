use ratelab::{Algorithm, Verdict};

use crate::{Client, MS, S, nanos, peak};

const BUCKETS: [&str; 2] = ["token-bucket", "leaky-bucket"];

#[test]
fn steady_overload_gives_the_known_totals_and_peaks() {
    for (algorithm, accepted, highest) in [
        ("token-bucket", 209, 14),
        ("fixed-window", 200, 10),
        ("sliding-log", 200, 10),
        ("sliding-counter", 200, 10),
        ("leaky-bucket", 209, 10),
    ] {
        let mut client = Client::limited_to(&format!("{algorithm}:10/1s"));
        let decisions = (0..280).map(|k| client.send(k * S / 14));
        let leaving: Vec<_> =
            decisions.filter(|d| d.is_allowed()).map(|d| d.at() + nanos(d.delay())).collect();
        assert_eq!((leaving.len(), peak(&leaving, S)), (accepted, highest), "{algorithm}");
    }
}

#[test]
fn the_eleventh_request_is_told_its_exact_wait() {
    for (algorithm, at_start, near_end) in [
        ("token-bucket", 6 * S, 6 * S),
        ("leaky-bucket", 6 * S, 6 * S),
        ("fixed-window", 60 * S, S),
        ("sliding-log", 60 * S, 60 * S),
        ("sliding-counter", 60 * S + 1, S + 1),
    ] {
        for (at, wait) in [(0, at_start), (59 * S, near_end)] {
            let mut client = Client::limited_to(&format!("{algorithm}:10/1m"));
            assert_eq!(client.passes_of([at; 10]), 10);
            assert_eq!(client.send(at).wait().map(nanos), Some(wait), "{algorithm} at {at}");
        }
    }
}

#[test]
fn a_leaky_bucket_spaces_a_burst_evenly() {
    let mut client = Client::limited_to("leaky-bucket:10/1s");
    let delays: Vec<_> = (0..10).map(|_| nanos(client.send(0).delay()) / MS).collect();
    assert_eq!(delays, [0, 100, 200, 300, 400, 500, 600, 700, 800, 900]);
    assert!(!client.send(0).is_allowed());
}

#[test]
fn polling_neither_starves_nor_feeds_a_bucket() {
    for bucket in BUCKETS {
        let mut client = Client::limited_to(&format!("{bucket}:1/1m"));
        assert_eq!(client.passes_of((0..=30_000).map(|k| k * 20 * MS)), 11);
    }
}

#[test]
fn an_odd_rate_loses_nothing_to_rounding() {
    for bucket in BUCKETS {
        assert_eq!(Client::limited_to(&format!("{bucket}:1/49s")).passes_of([0, 49 * S]), 2);
    }
}

#[test]
fn time_that_steps_back_earns_nothing() {
    let buckets = BUCKETS.map(|bucket| format!("{bucket}:1/1s,size=2"));
    for limit in buckets.into_iter().chain(Algorithm::ALL.map(|it| format!("{it}:2/1s"))) {
        let mut client = Client::limited_to(&limit);
        let verdicts = [10, 5, 10].map(|at| client.send(at * S).is_allowed());
        assert_eq!(verdicts, [true, true, false], "{limit}");
    }
}

#[test]
fn a_long_idle_refills_to_the_limit_and_no_further() {
    for algorithm in Algorithm::ALL {
        let mut client = Client::limited_to(&format!("{algorithm}:1000000/1s"));
        assert!(client.spend(0, 1_000_000).is_allowed());
        let decision = client.send(12 * 3_600 * S);
        assert_eq!((decision.is_allowed(), decision.remaining()), (true, 999_999), "{algorithm}");

        let mut client = Client::limited_to(&format!("{algorithm}:5/1s"));
        assert_eq!(client.passes_of([0; 5]), 5);
        assert_eq!(client.passes_of([2 * S; 6]), 5, "{algorithm}");
    }
}

#[test]
fn a_cost_that_can_never_fit_has_no_wait_and_spends_nothing() {
    for algorithm in Algorithm::ALL {
        let mut client = Client::limited_to(&format!("{algorithm}:3/1s"));
        let decision = client.spend(0, 4);
        assert_eq!((decision.verdict(), decision.wait()), (Verdict::NeverFits { by: 0 }, None));
        assert!(client.spend(0, 3).is_allowed());
    }
}

#[test]
fn a_refused_cost_leaves_room_for_a_smaller_one() {
    for algorithm in Algorithm::ALL {
        let mut client = Client::limited_to(&format!("{algorithm}:10/1s"));
        let answers = [8, 5, 1].map(|cost| client.spend(0, cost));
        let answers = answers.map(|decision| (decision.is_allowed(), decision.remaining()));
        assert_eq!(answers, [(true, 2), (false, 2), (true, 1)], "{algorithm}");
    }
}

#[test]
fn refusals_do_not_fill_the_log() {
    let mut client = Client::limited_to("sliding-log:10/10m");
    assert_eq!(client.passes_of((0..40).map(|k| k * 30 * S)), 20);
}

#[test]
fn a_counter_of_one_passes_a_client_that_keeps_to_it() {
    let mut client = Client::limited_to("sliding-counter:1/1s");
    assert_eq!(client.passes_of((0..20).map(|k| k * S + 500 * MS)), 20);
}

#[test]
fn extreme_settings_times_and_costs_do_not_overflow() {
    let most = ratelab::Rate::MAX_COUNT;
    for algorithm in Algorithm::ALL {
        for (count, window) in [(1, "1ns"), (1, "36525d"), (most, "1ns"), (most, "36525d")] {
            let mut client = Client::limited_to(&format!("{algorithm}:{count}/{window}"));
            for at in [0, 1, u64::MAX / 2, u64::MAX - 1, u64::MAX, 0] {
                for cost in [0, 1, count, u64::MAX] {
                    let fits = client.would_pass(at, cost);
                    let decision = client.spend(at, cost);
                    assert_eq!(decision.is_allowed(), fits);
                    assert!(decision.remaining() <= count);
                }
            }
        }
    }
}
