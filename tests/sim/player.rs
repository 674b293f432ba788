use ratelab::{
    Algorithm::FixedWindow,
    sim::{Direction, Fate, Player, Request, Scenario},
};

use crate::{MS, S, settings};

fn play_frames(player: &mut Player, frames: u64) {
    (0..frames).for_each(|_| player.tick(20 * MS, || false));
}

fn selected_time(player: &Player) -> u64 {
    player.selected().unwrap().1.first.at
}

#[test]
fn a_tab_that_was_hidden_does_not_catch_up() {
    let mut player = Player::new(settings(""));
    player.tick(3_600 * S, || false);
    assert_eq!(player.simulation().now(), 250 * MS);
}

#[test]
fn a_slow_machine_slows_time_and_drops_nothing() {
    let mut player = Player::new(settings("rate=1000000"));
    (0..30).for_each(|_| player.tick(20 * MS, || true));
    let simulation = player.simulation();
    assert!(player.slowed_to_percent().unwrap() < 20);
    assert_eq!(simulation.offered(), simulation.now() / 1_000 + 1);
}

#[test]
fn a_scenario_takes_seconds_whatever_the_window() {
    for window in ["100ms", "1s", "1m", "1d"] {
        let mut player = Player::new(settings(&format!("window={window}")));
        player.play(Scenario::BoundaryBurst);
        play_frames(&mut player, 125);
        assert_eq!(player.simulation().result(FixedWindow).unwrap().1.count, 20, "{window}");
    }
}

#[test]
fn a_step_is_one_request_even_within_a_scenario() {
    let mut player = Player::new(settings(""));
    player.play(Scenario::WorstCase);
    for sent in 1..=25 {
        player.step();
        assert_eq!(player.simulation().offered(), sent);
    }
    assert!(player.is_paused());
}

#[test]
fn the_view_follows_the_selection_into_the_past() {
    let mut player = Player::new(settings(""));
    play_frames(&mut player, 1_000);
    for _ in 0..141 {
        player.select_next(Direction::Earlier);
    }
    assert_eq!(selected_time(&player), 139 * S / 14);
    for _ in 0..4 {
        assert!((player.end() - player.span()..player.end()).contains(&selected_time(&player)));
        player.zoom(0.1);
    }
    player.set_paused(false);
    assert_eq!((player.end(), player.span()), (20 * S, 4 * S));
}

#[test]
fn a_recording_opens_on_its_first_refusal() {
    let times = (0..30).map(|k| 100 * S + k * S).chain([200 * S; 11]);
    let mut player = Player::new(settings(""));
    player.open(times.map(|at| Request { at, cost: 1 }).collect(), 0);
    assert_eq!(selected_time(&player), 200 * S);
    assert_eq!(player.selected().unwrap().1.outcome(FixedWindow).count(Fate::Refused), 1);
}

#[test]
fn a_recording_longer_than_the_history_scrolls_to_both_ends() {
    let mut player = Player::new(settings(""));
    player.open((0..40_000).map(|k| Request { at: k * 200 * MS, cost: 1 }).collect(), 0);
    for (share, at) in [(1e4, 39_999 * 200 * MS), (-1e4, 0)] {
        player.scroll(share);
        player.select_at(at);
        assert_eq!(selected_time(&player), at);
        assert!(player.end().abs_diff(at) <= player.span());
    }
}

#[test]
fn refusals_further_apart_than_the_history_lead_to_each_other() {
    let (early, late) = (100 * S, 7_900 * S);
    let mut times: Vec<_> = (0..40_000).map(|k| k * 200 * MS).collect();
    // With the four before them and the one on the dot, these are one too many for a sliding log.
    times.extend([[early; 6], [late; 6]].concat());
    times.sort_unstable();
    let mut player = Player::new(settings(""));
    player.open(times.into_iter().map(|at| Request { at, cost: 1 }).collect(), 0);
    for (direction, end) in [(Direction::Later, late), (Direction::Earlier, early)] {
        (0..20).for_each(|_| player.select_refusal(direction));
        assert_eq!(selected_time(&player) / S, end / S);
        assert!(player.end().abs_diff(end) <= player.span());
    }
}

#[test]
fn any_order_of_actions_keeps_every_lane_on_the_same_requests() {
    let queries =
        ["", "rate=0&window=1d", "window=100ms&servers=3&sharing=racy", "ban=2/1s&size=50"];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut player = Player::new(settings(""));
    for _ in 0..20_000 {
        match rng.u8(..14) {
            0 => player.play([Scenario::BoundaryBurst, Scenario::WorstCase][rng.usize(..2)]),
            1 => player.reconfigure(settings(queries[rng.usize(..queries.len())])),
            2 => player.step(),
            3 => player.send_one(),
            4 => player.zoom([0.01, 100.0][rng.usize(..2)]),
            5 => player.scroll([-9.0, 0.5][rng.usize(..2)]),
            6 => player.select_refusal([Direction::Earlier, Direction::Later][rng.usize(..2)]),
            7 => player.review_scenario(),
            8 => player.set_paused(false),
            _ => player.tick(rng.u64(..S), || false),
        }
        let (simulation, lane) = (player.simulation(), player.simulation().lane(FixedWindow));
        assert_eq!(lane.accepted() + lane.rejected(), simulation.offered());
        assert!(player.end() <= simulation.now());
    }
}
