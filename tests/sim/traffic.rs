use ratelab::{
    Algorithm,
    sim::{Fate, History, Simulation},
};

use crate::{MS, S, accepted, peaks, run, settings};

#[test]
fn the_default_run_gives_the_known_totals() {
    let simulation = run("", 20 * S);
    assert_eq!(simulation.offered(), 280);
    assert_eq!(accepted(&simulation), [209, 200, 200, 200, 209]);
    assert_eq!(peaks(&simulation), [14, 10, 10, 10, 10]);
}

#[test]
fn every_shape_keeps_the_offered_rate() {
    assert_eq!(run("rate=0.5", 24 * S).offered(), 12);
    assert_eq!(run("rate=0", 24 * S).offered(), 0);
    assert_eq!(run("rate=1000&traffic=bursts", 24 * S).offered(), 24_000);
    assert!(run("rate=1000&traffic=random", 24 * S).offered().abs_diff(24_000) < 500);
}

#[test]
fn a_run_does_not_depend_on_how_it_is_cut_into_frames() {
    let query = "rate=3000&limit=500&traffic=random&servers=3&balancer=random&sharing=racy";
    let (whole, mut cut) = (run(query, 3 * S), Simulation::new(settings(query)));
    let mut rng = fastrand::Rng::with_seed(1);
    while cut.now() < 3 * S {
        cut.run((cut.now() + rng.u64(..40 * MS)).min(3 * S), rng.usize(1..100));
    }
    assert_eq!((accepted(&cut), peaks(&cut)), (accepted(&whole), peaks(&whole)));
}

#[test]
fn bands_account_for_every_request() {
    let simulation = run("rate=50000&limit=20000", 2 * S);
    let marks = || simulation.history().within(0..2 * S);
    assert!(marks().count() < 2_000);
    assert_eq!(marks().map(|mark| u64::from(mark.requests)).sum::<u64>(), 100_000);
    let in_marks =
        |it| marks().map(|mark| u64::from(mark.outcome(it).count(Fate::Accepted))).sum::<u64>();
    assert_eq!(Algorithm::ALL.map(in_marks), accepted(&simulation));
}

#[test]
fn history_is_bounded() {
    let ids = run("rate=600", 30 * S).history().ids();
    assert_eq!(ids, 18_000 - History::CAPACITY as u64..18_000);
}
