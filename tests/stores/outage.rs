//! A store that fails, in paused time.

use std::time::Duration;

use ratelab::{Outage, Sharing, Verdict, store::StoreError};
use tokio::time::{Instant, sleep};

use crate::{
    MILLISECOND, SECOND, limiter, logs, passes, passes_at_once,
    simulated::{Fault, Simulated},
    strict,
};

fn failing(fault: Fault) -> Simulated {
    let store = Simulated::new();
    store.server().fault = Some(fault);
    store
}

#[tokio::test(start_paused = true)]
async fn by_default_any_failure_leaves_the_same_policy_enforced_in_this_process() {
    use Fault::*;
    for fault in [Down, Frozen, LosesAnswers, RefusesWrites, Panics] {
        let limiter = limiter("10/1h", failing(fault), Sharing::new());
        let mut passed = 0;
        for _ in 0..10 {
            passed += passes_at_once(std::slice::from_ref(&limiter), "alice", 3).await;
            _ = limiter.peek("alice").await.unwrap();
            sleep(SECOND).await;
        }
        assert_eq!(passed, 10, "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_neither_refills_a_client_nor_lifts_a_ban() {
    let store = Simulated::new();
    let limiter = limiter("10/1h ban=3/1h", store.clone(), Sharing::new());
    passes(&limiter, "alice", 7).await;
    passes(&limiter, "banned", 13).await;
    store.server().fault = Some(Fault::Down);
    sleep(5 * SECOND).await;
    assert_eq!(passes(&limiter, "alice", 10).await, 3);
    for key in ["alice", "banned"] {
        assert!(matches!(limiter.check(key).await.unwrap().verdict(), Verdict::Banned { .. }));
    }
}

#[tokio::test(start_paused = true)]
async fn a_second_outage_starts_from_what_was_spent_between_the_two() {
    let store = Simulated::new();
    let limiter = limiter("10/1h", store.clone(), Sharing::new());
    let mut passed = Vec::new();
    for (fault, checks) in [(Some(Fault::Down), 1), (None, 8), (Some(Fault::Down), 10)] {
        store.server().fault = fault;
        sleep(SECOND).await;
        passed.push(passes(&limiter, "alice", checks).await);
    }
    assert_eq!(passed, [1, 8, 2]);
}

#[tokio::test(start_paused = true)]
async fn allowing_all_and_refusing_all_are_choices() {
    let with = |outage| limiter("1/1h", failing(Fault::Down), Sharing::new().on_outage(outage));
    assert_eq!(passes(&with(Outage::Allow), "alice", 5).await, 5);
    let error = with(Outage::Refuse).check("alice").await.unwrap_err();
    assert_eq!(error.to_string(), "the store failed: down");
    assert!(with(Outage::Local).reset("alice").await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_frozen_store_costs_one_deadline_and_later_checks_nothing() {
    let deadline = 100 * MILLISECOND;
    let limiter =
        limiter("10/1h", failing(Fault::Frozen), strict().with_deadline(deadline).unwrap());
    let started = Instant::now();
    let latecomer = async {
        sleep(deadline / 2).await;
        limiter.check("alice").await
    };
    let (first, latecomer) = tokio::join!(limiter.check("alice"), latecomer);
    for outcome in [first, latecomer, limiter.check("bob").await] {
        assert!(matches!(outcome, Err(StoreError::TimedOut(after)) if after == deadline));
    }
    assert_eq!(started.elapsed(), deadline);
}

#[tokio::test(start_paused = true)]
async fn sharing_resumes_by_itself_and_both_changes_are_reported_once() {
    logs::take();
    let store = failing(Fault::Down);
    let limiter = limiter("10/1h", store.clone(), Sharing::new());
    passes(&limiter, "alice", 100).await;
    store.server().fault = None;
    sleep(SECOND).await;
    passes(&limiter, "bob", 3).await;
    assert!(store.server().records.contains_key("api:text:bob"));
    let [warning, recovery] = logs::take().try_into().unwrap();
    assert!(["WARN", "api", "down"].iter().all(|word| warning.contains(word)), "{warning}");
    assert!(recovery.contains("with the shared store again"), "{recovery}");
}

#[tokio::test(start_paused = true)]
async fn keys_on_healthy_nodes_stay_shared_while_one_node_is_down() {
    let sharing = strict().with_deadline(SECOND).unwrap();
    let limiter = limiter("100/1h", failing(Fault::DownFor("bob")), sharing);
    for _ in 0..20 {
        assert!(limiter.check("alice").await.is_ok());
        assert!(limiter.check("bob").await.is_err());
    }
}

#[tokio::test(start_paused = true)]
async fn a_swap_whose_answer_is_lost_gives_no_quota() {
    let store = Simulated::new();
    let limiter = limiter("10/1h", store.clone(), strict());
    assert_eq!(passes(&limiter, "alice", 2).await, 2);
    store.server().fault = Some(Fault::LosesAnswers);
    assert!(limiter.check("alice").await.is_err());
    store.server().fault = None;
    assert_eq!(passes(&limiter, "alice", 20).await, 7);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_limiter_stops_probing() {
    let store = failing(Fault::Down);
    passes(&limiter("1/1h", store.clone(), Sharing::new()), "alice", 1).await;
    sleep(SECOND).await;
    store.server().calls = 0;
    sleep(SECOND).await;
    assert_eq!(store.server().calls, 0);
}

#[test]
fn a_deadline_of_zero_is_an_error() {
    assert_eq!(Sharing::new().with_deadline(Duration::ZERO).unwrap_err().field(), "deadline");
}
