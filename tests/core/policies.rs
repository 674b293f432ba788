use std::time::Duration;

use ratelab::{Algorithm, Policy, Verdict};

use crate::{Client, S, nanos};

fn stacked(first: &str, second: &str) -> Client {
    Client::new(Policy::new(first.parse().unwrap()).and(second.parse().unwrap()).unwrap())
}

fn with_ban(limit: &str, ban: &str) -> Client {
    Client::new(Policy::new(limit.parse().unwrap()).with_ban(ban.parse().unwrap()))
}

#[test]
fn stacked_limits_are_charged_all_or_nothing_in_either_order() {
    let (short, long) = ("fixed-window:10/1s", "fixed-window:100/1m");
    for mut client in [stacked(short, long), stacked(long, short)] {
        assert_eq!(client.passes_of([0; 100]), 10);
        assert!(client.send(S).is_allowed());
    }
}

#[test]
fn a_stack_reports_the_longest_wait_and_the_least_remaining() {
    let mut client = stacked("sliding-log:3/1s", "sliding-log:4/1m");
    let decision = client.spend(0, 3);
    assert_eq!((decision.remaining(), decision.limit()), (0, 3));
    let wait = Duration::from_secs(60);
    assert_eq!(client.spend(0, 2).verdict(), Verdict::Refused { wait, by: 1 });
}

#[test]
fn a_client_that_retries_when_told_is_never_banned() {
    for algorithm in Algorithm::ALL {
        let mut client = with_ban(&format!("{algorithm}:3/1s"), "5/1h");
        assert_eq!(client.passes_of([S / 3; 3]), 3);
        let wait = nanos(client.send(S / 3).wait().unwrap());
        assert!(client.send(S / 3 + wait).is_allowed(), "{algorithm}");
    }
}

#[test]
fn a_ban_starts_at_its_threshold_and_is_not_lengthened() {
    let mut client = with_ban("token-bucket:1/1s", "2/1h");
    assert_eq!(client.passes_of([0, 0]), 1);
    assert_eq!(client.send(0).verdict(), Verdict::Banned { wait: Duration::from_secs(3_600) });
    let during = client.send(3_599 * S);
    assert_eq!((during.wait(), during.remaining()), (Some(Duration::from_secs(1)), 0));
    assert!(client.send(3_600 * S).is_allowed());
}

#[test]
fn refusals_are_forgotten_after_the_tracking_window() {
    let mut client = with_ban("fixed-window:1/1d", "2/1h,within=10s");
    assert_eq!(client.passes_of([0, 0]), 1);
    assert!(matches!(client.send(10 * S).verdict(), Verdict::Refused { .. }));
    assert!(matches!(client.send(19 * S).verdict(), Verdict::Banned { .. }));
}

#[test]
fn a_sixth_limit_is_an_error() {
    let limit = "1/1s".parse().unwrap();
    let five = (1..5).try_fold(Policy::new(limit), |policy, _| policy.and(limit)).unwrap();
    assert!(five.and(limit).unwrap_err().to_string().contains("at most 5 limits"));
}
