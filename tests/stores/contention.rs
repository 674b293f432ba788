//! Round trips, clocks and fairness, in paused time.

use std::time::Duration;

use ratelab::{AsyncLimiter, Sharing, store::StoreError};
use tokio::time::{Instant, sleep, timeout};

use crate::{
    HOUR, MILLISECOND, SECOND, limiter, passes, passes_at_once,
    simulated::{Fault, Simulated},
    strict,
};

#[tokio::test(start_paused = true)]
async fn an_uncontended_accept_is_one_round_trip_even_after_its_record_expires() {
    let store = Simulated::new();
    let limiter = limiter("sliding-log:100/1s", store.clone(), strict());
    passes(&limiter, "learns the time", 1).await;
    store.server().calls = 0;
    for pause in [0, 1, 1500, 2500, 30_000] {
        sleep(pause * MILLISECOND).await;
        assert_eq!(passes(&limiter, "alice", 1).await, 1);
    }
    assert_eq!(store.server().calls, 5);
}

#[tokio::test(start_paused = true)]
async fn a_flood_asks_the_store_once_a_second_with_or_without_a_ban() {
    for text in ["5/1h", "5/1h ban=3/1h"] {
        let store = Simulated::new();
        let limiter = limiter(text, store.clone(), strict());
        assert_eq!(passes(&limiter, "flood", 10).await, 5);
        store.server().calls = 0;
        for _ in 0..550 {
            sleep(10 * MILLISECOND).await;
            assert_eq!(passes(&limiter, "flood", 10).await, 0);
        }
        assert_eq!(store.server().calls, 5, "{text}");
    }
}

#[tokio::test(start_paused = true)]
async fn checks_that_wait_on_one_key_share_a_swap() {
    let store = Simulated::new();
    let limiter = limiter("1000/1h", store.clone(), strict());
    assert_eq!(passes_at_once(&[limiter], "hot", 500).await, 500);
    assert!(store.server().calls <= 3);
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_gives_up_strands_no_other() {
    let limiter = limiter("10/1h", Simulated::new(), strict());
    let impatient = timeout(MILLISECOND, limiter.check("alice"));
    let (impatient, patient) = tokio::join!(impatient, limiter.check("alice"));
    assert!(impatient.is_err());
    assert_eq!(patient.unwrap().remaining(), 8);
}

#[tokio::test(start_paused = true)]
async fn a_reset_takes_its_turn_among_the_checks() {
    let limiter = limiter("10/1h", Simulated::new(), strict());
    let check = async || limiter.check("alice").await.unwrap().remaining();
    let (a, b, _, c) = tokio::join!(biased; check(), check(), limiter.reset("alice"), check());
    assert_eq!([a, b, c], [9, 8, 9]);
}

#[tokio::test(start_paused = true)]
async fn decisions_go_by_the_stores_clock_even_when_it_jumps() {
    let store = Simulated::new();
    store.server().time_at_start = 1000 * HOUR;
    let limiter = limiter("fixed-window:1/1h", store.clone(), strict());
    for _ in 0..2 {
        let decision = limiter.check("alice").await.unwrap();
        assert!(decision.is_allowed());
        assert!(
            Duration::from_nanos(decision.at()).abs_diff(store.server().time()) < 5 * MILLISECOND
        );
        assert_eq!(passes(&limiter, "alice", 1).await, 0);
        store.server().time_at_start += HOUR;
        sleep(SECOND).await;
    }
}

/// The longest that a slow server's checks wait while three fast ones keep its key busy.
async fn longest_wait(store: &Simulated, sharing: Sharing) -> Result<Duration, StoreError> {
    let server = |one_way| limiter("1000000/1s", store.at_distance(one_way), sharing);
    let hammer = async |limiter: AsyncLimiter| while limiter.check("hot").await.is_ok() {};
    let fast = [1, 1, 2].map(|one_way| tokio::spawn(hammer(server(one_way * MILLISECOND))));
    let (slow, mut longest) = (server(10 * MILLISECOND), Duration::ZERO);
    for _ in 0..20 {
        let asked = Instant::now();
        assert!(slow.check("hot").await?.is_allowed());
        longest = longest.max(asked.elapsed());
    }
    assert!(fast.iter().all(|server| !server.is_finished()));
    Ok(longest)
}

#[tokio::test(start_paused = true)]
async fn a_slow_server_gets_its_turn_on_a_hot_key() {
    let sharing = strict().with_deadline(250 * MILLISECOND).unwrap();
    let longest = longest_wait(&Simulated::new(), sharing).await.unwrap();
    assert!(longest <= 250 * MILLISECOND, "{longest:?}");
}

#[tokio::test(start_paused = true)]
async fn without_claims_a_slow_server_gives_up_and_does_not_hang() {
    let store = Simulated::new();
    store.server().fault = Some(Fault::IgnoresClaims);
    let starved = longest_wait(&store, strict().with_deadline(50 * MILLISECOND).unwrap()).await;
    assert!(matches!(starved, Err(StoreError::Contended(_))), "{starved:?}");
}
