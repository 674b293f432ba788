//! Each fixture is compiled as a module, and must be what the page generates.

use ratelab::{Algorithm, Sharing, sim::snippet};

use crate::settings;

#[expect(dead_code, reason = "its `main` is only compiled")]
mod plain {
    include!("../fixtures/snippet-plain.rs");
}

#[expect(dead_code, reason = "its `main` is only compiled")]
mod everything {
    include!("../fixtures/snippet-everything.rs");
}

#[test]
fn the_generated_rust_compiles_and_builds_the_lanes_policy() {
    let all = "size=3&second=100/1m&ban=5/1h,within=1m&servers=3&sharing=shared&headers=draft-10";
    for (query, algorithm, code, policy) in [
        ("", Algorithm::SlidingLog, include_str!("../fixtures/snippet-plain.rs"), plain::policy()),
        (
            all,
            Algorithm::LeakyBucket,
            include_str!("../fixtures/snippet-everything.rs"),
            everything::policy(),
        ),
    ] {
        assert_eq!(snippet(&settings(query), algorithm), code);
        assert_eq!(policy, Ok(settings(query).policy(algorithm)));
    }
}

#[test]
fn it_warns_of_a_log_too_long_for_a_shared_store() {
    for (limit, warns) in [(Sharing::MAX_LOG, false), (Sharing::MAX_LOG + 1, true)] {
        let settings = settings(&format!("limit={limit}&sharing=shared"));
        assert_eq!(snippet(&settings, Algorithm::SlidingLog).contains("travels whole"), warns);
    }
}
