use std::{collections::HashSet, time::Duration};

use ratelab::{
    Algorithm, Limit, Nanos, Rate,
    algorithm::State,
    sim::{PeakMeter, Scenario, Simulation},
};

use crate::{MS, S, peaks, run};

fn play_out(simulation: &mut Simulation, scenario: Scenario) -> [u64; 5] {
    simulation.play(scenario);
    simulation.run_until(simulation.script().unwrap().resumes_at);
    Algorithm::ALL.map(|algorithm| simulation.result(algorithm).unwrap().1.count)
}

#[test]
fn the_scenarios_read_the_same_whenever_they_are_pressed() {
    for pressed_at in (0..4 * S).step_by(37 * MS as usize) {
        let mut simulation = run("", pressed_at);
        assert_eq!(play_out(&mut simulation, Scenario::BoundaryBurst), [11, 20, 10, 11, 10]);
        simulation.run_until(simulation.now() + 20 * S);
        assert_eq!(peaks(&simulation), [14, 20, 10, 11, 10], "pressed at {pressed_at}");
        assert_eq!(play_out(&mut simulation, Scenario::WorstCase), [19, 20, 10, 20, 10]);
    }
}

#[test]
fn the_worst_case_reaches_the_bound_at_any_setting() {
    for limit in [1, 2, 3, 7, 10, 97, 12_345] {
        for window in ["100ms", "1s", "7s", "1d"] {
            for size in [1, 2, limit, 3 * limit + 1] {
                let query = format!("rate=50&limit={limit}&window={window}&size={size}");
                let mut simulation = run(&query, 1_234 * MS);
                let bounds = Algorithm::ALL.map(|it| simulation.settings().limit(it).worst_peak());
                assert_eq!(play_out(&mut simulation, Scenario::WorstCase), bounds, "{query}");
            }
        }
    }
}

#[test]
fn scenarios_that_wait_a_century_never_run_out_of_clock() {
    let mut simulation = run("rate=0&limit=1&window=1d&size=36000", 0);
    for _ in 0..8 {
        assert_eq!(play_out(&mut simulation, Scenario::WorstCase)[0], 36_000);
    }
}

/// Tries every trace: at each nanosecond, every number of requests that the limit would accept.
fn highest_peak_of_any_trace(limit: &Limit) -> u64 {
    let window = limit.rate().window().nanos();
    let mut worlds = vec![(State::new(limit), Vec::<Nanos>::new())];
    let mut highest = 0;
    for now in 0..4 * window {
        let (mut seen, mut next) = (HashSet::new(), Vec::new());
        for (mut state, mut leaving) in worlds {
            leaving.retain(|&at| at + window > now);
            // Worlds that will behave alike from here on need exploring only once.
            while seen.insert((format!("{state:?}"), leaving.clone())) {
                next.push((state.clone(), leaving.clone()));
                if state.wait(limit, now, 1) != Some(0) {
                    break;
                }
                let leaves_at = now + state.spend(limit, now, 1);
                leaving.push(leaves_at);
                let in_slice = leaving.iter().filter(|&&at| at + window > leaves_at);
                highest = highest.max(in_slice.count() as u64);
            }
        }
        worlds = next;
    }
    highest
}

#[test]
fn no_trace_does_better_than_the_bound_and_some_trace_reaches_it() {
    for algorithm in Algorithm::ALL {
        for (count, window) in [(1, 4), (2, 7), (3, 7)] {
            let limit =
                Limit::new(algorithm, Rate::new(count, Duration::from_nanos(window)).unwrap());
            let resized = [1, 4].into_iter().filter_map(|size| limit.with_size(size).ok());
            for limit in resized.chain([limit]) {
                assert_eq!(highest_peak_of_any_trace(&limit), limit.worst_peak(), "{limit}");
            }
        }
    }
}

#[test]
fn the_peak_meter_agrees_with_brute_force() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let window = rng.u64(1..30);
        let mut times: Vec<_> = (0..80).map(|_| rng.u64(..200)).collect();
        times.sort_unstable();
        let mut meter = PeakMeter::new(window);
        times.iter().for_each(|&at| meter.record(at));
        let from =
            |start: Nanos| times.iter().filter(|at| (start..start + window).contains(*at)).count();
        assert_eq!(Some(meter.peak().count as usize), times.iter().map(|&at| from(at)).max());
        assert_eq!(from(meter.peak().start), meter.peak().count as usize);
    }
}

#[test]
fn the_peak_meter_stays_within_one_in_a_million_past_its_exact_range() {
    let mut meter = PeakMeter::new(S);
    (0..3_000_000).for_each(|at| meter.record(at));
    assert!((2_999_997..=3_000_000).contains(&meter.peak().count));
}
