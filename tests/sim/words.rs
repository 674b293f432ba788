use ratelab::{
    Algorithm::{self, SlidingCounter},
    sim::{
        Player, Request, Scenario, Simulation,
        words::{self, Explanation, Status},
    },
};

use crate::{MS, S, run, settings};

fn explain_last(simulation: &Simulation, algorithm: Algorithm) -> Explanation {
    let history = simulation.history();
    Explanation::new(simulation, history.get(history.ids().end - 1).unwrap(), algorithm)
}

fn replay(query: &str, times: impl Iterator<Item = u64>) -> Simulation {
    let mut simulation = Simulation::new(settings(query));
    simulation.restart_on(times.map(|at| Request { at, cost: 1 }).collect());
    simulation.run_until(60 * S);
    simulation
}

#[test]
fn a_refusal_is_explained_with_its_numbers_and_headers() {
    let simulation = replay("", [0; 10].into_iter().chain([1_630 * MS; 8]));
    let Explanation { headline, reason, response, .. } = explain_last(&simulation, SlidingCounter);
    assert_eq!(headline, "Refused");
    assert_eq!(reason, "previous window 10 × 37% + current 7 = 10, so no room; retry in 71 ms.");
    let fields = ["X-RateLimit-Limit: 10", "X-RateLimit-Remaining: 0", "X-RateLimit-Reset: 3"];
    assert_eq!(response, [&["429"][..], &fields, &["Retry-After: 1"]].concat());
    assert_eq!(Explanation::counted(&simulation, 17, SlidingCounter), [S..1_630 * MS, 0..S]);
}

#[test]
fn a_weight_has_the_decimals_that_make_its_sum_true() {
    let simulation = replay("", [0; 7].into_iter().chain([1_714 * MS]));
    let reason = explain_last(&simulation, SlidingCounter).reason;
    assert!(reason.starts_with("previous window 7 × 28.6% + current 0 = 2,"), "{reason}");
}

#[test]
fn the_limit_that_refused_is_named() {
    let explanation =
        explain_last(&replay("second=2/1m", [0, S, 2 * S].into_iter()), Algorithm::SlidingLog);
    assert_eq!(explanation.headline, "Refused by 2/1m");
    assert_eq!(explanation.reason, "2 of 2 used in the last 1 min, so no room; retry in 58 s.");
}

#[test]
fn a_band_is_explained_by_its_counts() {
    let explanation = explain_last(&run("rate=10000", 100 * MS), Algorithm::FixedWindow);
    assert_eq!(explanation.headline, "0 accepted, 40 refused; the first was refused");
}

#[test]
fn the_outcome_follows_the_settings_and_outlasts_the_scenario() {
    let mut player = Player::new(settings("limit=50&rate=100"));
    player.play(Scenario::BoundaryBurst);
    assert!(Status::of(&player).detail.ends_with("strikes in 1.9 s."));
    (0..100).for_each(|_| player.tick(200 * MS, || false));
    let Status { lead, detail, .. } = Status::of(&player);
    assert_eq!(lead, "The fixed window let 100 through within 1 s, twice its limit of 50.");
    assert!(detail.contains("token bucket 59, sliding log 50, sliding counter 55."), "{detail}");
}

#[test]
fn times_read_as_people_write_them() {
    let spans = [1, 1_500, 2_410_000, 70 * MS, 1_250 * MS, 61 * S, 7_200 * S, 90_000 * S];
    let written = ["1 ns", "2 µs", "2.5 ms", "70 ms", "1.25 s", "1 min 1 s", "2 h", "1 d 1 h"];
    assert_eq!(spans.map(words::span), written);
    assert_eq!(words::clock(12_357 * MS, false), "12.357 s");
    assert_eq!(words::clock(90_005 * S, false), "25:00:05");
    assert_eq!(words::clock(1_431_857_103 * S, true), "10:05:03");
}
