use ratelab::{Algorithm::SlidingLog, sim::Simulation};

use crate::{MS, S, accepted, run};

fn three_servers(more: &str) -> Simulation {
    run(&format!("rate=60&servers=3&{more}"), 20 * S)
}

#[test]
fn separate_counters_multiply_the_limit_and_a_store_restores_it() {
    for (sharing, peak) in [("separate", 30), ("shared", 10), ("first-pass", 10)] {
        let simulation = three_servers(&format!("sharing={sharing}"));
        assert_eq!(simulation.lane(SlidingLog).peak().count, peak, "{sharing}");
    }
}

#[test]
fn the_first_pass_gives_the_stores_verdicts_for_far_fewer_trips() {
    for more in ["", "&ban=20/2s", "&second=25/5s&traffic=random&balancer=random"] {
        let shared = three_servers(&format!("sharing=shared{more}"));
        let first_pass = three_servers(&format!("sharing=first-pass{more}"));
        assert_eq!(accepted(&first_pass), accepted(&shared));
        let [shared_cost, cost] = [&shared, &first_pass].map(|it| it.lane(SlidingLog).overhead());
        assert_eq!(shared_cost.trips, shared.offered());
        assert_eq!(shared_cost.latency, u128::from(shared.offered() * 20 * MS));
        assert!(cost.trips < shared_cost.trips / 2, "{more}: {cost:?}");
    }
}

#[test]
fn reading_then_writing_goes_over_only_once_trips_overlap() {
    let peak =
        |rtt| three_servers(&format!("sharing=racy&rtt={rtt}")).lane(SlidingLog).peak().count;
    assert_eq!([peak("16ms"), peak("20ms"), peak("60ms")], [10, 11, 13]);
}

#[test]
fn a_ban_is_one_span_however_often_the_client_knocks() {
    let simulation = run("rate=100&ban=5/2s", 2 * S);
    let bans: Vec<_> = simulation.lane(SlidingLog).bans().collect();
    assert_eq!(bans, [&(140 * MS..2_140 * MS)]);
}
