use super::{counted, decimal, grouped, span};
use crate::{
    Algorithm, Limit,
    algorithm::Reading,
    sim::{Lane, Simulation},
};

/// An algorithm's name in prose, and its row in the table of trade-offs.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// Its name, capitalised.
    pub title: &'static str,
    /// What it stores for each key.
    pub state: &'static str,
    /// What it does with a burst.
    pub bursts: &'static str,
    /// How closely it keeps to the limit.
    pub accuracy: &'static str,
    /// When to choose it.
    pub pick_it: &'static str,
}

/// What sets `algorithm` apart.
pub fn traits(algorithm: Algorithm) -> Traits {
    match algorithm {
        Algorithm::TokenBucket => Traits {
            title: "Token bucket",
            state: "2 numbers",
            bursts: "Up to the size you choose",
            accuracy: "Exact over the long run",
            pick_it: "For most APIs: clients may burst, but not for long",
        },
        Algorithm::FixedWindow => Traits {
            title: "Fixed window",
            state: "2 numbers",
            bursts: "Twice the limit, at any boundary",
            accuracy: "Exact per calendar window only",
            pick_it: "For quotas that people read as “per day”",
        },
        Algorithm::SlidingLog => Traits {
            title: "Sliding log",
            state: "1 entry per accept",
            bursts: "Up to the limit",
            accuracy: "Exact in every window",
            pick_it: "For small limits that must hold, such as logins",
        },
        Algorithm::SlidingCounter => Traits {
            title: "Sliding counter",
            state: "3 numbers",
            bursts: "Little more than the limit at once",
            accuracy: "Close for even traffic, not for a patient client",
            pick_it: "For large limits over many keys",
        },
        Algorithm::LeakyBucket => Traits {
            title: "Leaky bucket",
            state: "2 numbers",
            bursts: "Queued, then let out evenly",
            accuracy: "Exact in every window, as they leave",
            pick_it: "For a backend that needs an even flow, if callers can wait",
        },
    }
}

/// What `limit` promises, in one sentence.
pub fn contract(limit: &Limit) -> String {
    let (count, size, window) =
        (grouped(limit.count()), grouped(limit.size()), span(limit.window_nanos()));
    match limit.algorithm() {
        Algorithm::TokenBucket => {
            format!("Allows a burst of {size}, then {count} per {window} as tokens refill.")
        }
        Algorithm::FixedWindow => {
            format!("Allows {count} between two boundaries, and forgets them all at the next.")
        }
        Algorithm::SlidingLog => {
            format!("Never allows more than {count} in any {window}, by remembering each one.")
        }
        Algorithm::SlidingCounter => {
            format!("Allows about {count} in any {window}, estimated from two windows’ counts.")
        }
        Algorithm::LeakyBucket => format!(
            "Queues up to {size} and lets one leave every {}. A line joins each arrival to its leaving.",
            span(limit.window_nanos().div_ceil(limit.count()))
        ),
    }
}

/// What a lane's limiter holds now, in words and as a percentage of what it can hold.
pub fn holding(simulation: &Simulation, algorithm: Algorithm) -> (String, u64) {
    let lane = simulation.lane(algorithm);
    let size = lane.limit().size();
    let (name, hundredths) = match lane.reading(0, 0, simulation.now()) {
        Reading::Bucket { hundredths } if algorithm == Algorithm::LeakyBucket => {
            ("queue", size * 100 - hundredths)
        }
        Reading::Bucket { hundredths } => ("tokens", hundredths),
        Reading::FixedWindow { count, .. } => ("count", count * 100),
        Reading::SlidingLog { count } => ("log length", count * 100),
        Reading::SlidingCounter { carried, current, .. } => ("estimate", (carried + current) * 100),
    };
    let amount = match algorithm.is_bucket() && size < 1_000 {
        true => format!("{}.{}", hundredths / 100, hundredths / 10 % 10),
        false => grouped(hundredths / 100),
    };
    let settings = simulation.settings();
    let whose = if settings.servers > 1 && !settings.has_store() { "server 1: " } else { "" };
    // There is room for one short line, and the meter below it shows the share.
    let is_short = whose.is_empty() && size < 10_000;
    let of_size = if is_short { format!(" of {}", grouped(size)) } else { String::new() };
    (format!("{whose}{name} {amount}{of_size}"), (hundredths / size).min(100))
}

/// What the store has cost a lane's requests on average: round trips, and added latency.
pub fn overhead(lane: &Lane) -> String {
    let (requests, overhead) = ((lane.accepted() + lane.rejected()).max(1), lane.overhead());
    let trips = match (overhead.trips, overhead.trips * 100 / requests) {
        (1.., 0) => "<0.01 trips".into(),
        (_, 100) => counted(1, "trip"),
        (_, hundredths) => format!("{} trips", decimal(hundredths, 2)),
    };
    format!("{trips}, +{} per request", span((overhead.latency / u128::from(requests)) as u64))
}

/// A lane's totals on one line.
pub fn totals(lane: &Lane) -> String {
    let [peak, limit, accepted, rejected] =
        [lane.peak().count, lane.limit().count(), lane.accepted(), lane.rejected()].map(grouped);
    format!("peak {peak} against a limit of {limit}; {accepted} accepted, {rejected} rejected")
}
