use ratelab::{
    Algorithm::FixedWindow,
    sim::{Bars, Fate, Series, Viewport},
};

use crate::{MS, S, run};

#[test]
fn few_requests_are_a_tick_each() {
    let simulation = run("", S);
    let bars = Bars::new(&simulation, Viewport::new(S - 1, S, 1_000), 2);
    let refused = bars.of(FixedWindow, Series::Arriving(Fate::Refused));
    assert_eq!(refused.iter().map(|bar| bar.left + 1).collect::<Vec<_>>(), [714, 785, 857, 928]);
}

#[test]
fn many_requests_are_a_few_bands_in_the_right_place() {
    let simulation = run("rate=100000&limit=40000", S);
    let bars = Bars::new(&simulation, Viewport::new(S - 1, S, 1_000), 2);
    let accepted = bars.of(FixedWindow, Series::Arriving(Fate::Accepted));
    assert!(accepted.len() < 10, "{}", accepted.len());
    assert_eq!(accepted[0].left, 0);
    assert!(accepted.last().unwrap().right.abs_diff(400) <= 6);
}

#[test]
fn boundaries_thin_out_as_the_view_widens() {
    let boundaries = |span| Viewport::new(100 * S, span, 500).boundaries(S, 50).map(|at| at / S);
    assert!(boundaries(3_500 * MS).eq([97, 98, 99, 100]));
    assert!(boundaries(39 * S).eq([65, 70, 75, 80, 85, 90, 95, 100]));
}
