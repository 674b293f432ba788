use std::ops::Range;

use super::{clock, counted, decimal, grouped, span};
use crate::{
    Algorithm, Limit, Nanos, Verdict,
    algorithm::Reading,
    http,
    sim::{Fate, Mark, Simulation},
};

/// Why one algorithm decided a request as it did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// What became of the request, or of the first in a band.
    pub fate: Fate,
    /// The verdict in a word or, for a band, its counts.
    pub headline: String,
    /// The numbers behind the verdict.
    pub reason: String,
    /// The status and each header that the middleware would send.
    pub response: Vec<String>,
}

impl Explanation {
    /// Explains `mark` as `algorithm` saw it.
    pub fn new(simulation: &Simulation, mark: &Mark, algorithm: Algorithm) -> Self {
        let outcome = mark.outcome(algorithm);
        let verdict = outcome.decision.verdict();
        let limits = simulation.lane(algorithm).policy().limits();
        let limit = &limits[outcome.settled_by];

        let word = match verdict {
            Verdict::Allowed => "Accepted",
            Verdict::AllowedAfter { .. } => "Queued",
            Verdict::Refused { .. } | Verdict::NeverFits { .. } => "Refused",
            Verdict::Banned { .. } => "Banned",
        };
        let mut headline = word.to_owned();
        if mark.requests > 1 {
            let accepted = outcome.count(Fate::Accepted);
            let refused = grouped((mark.requests - accepted).into());
            let (accepted, word) = (grouped(accepted.into()), word.to_ascii_lowercase());
            headline = format!("{accepted} accepted, {refused} refused; the first was {word}");
        }
        if limits.len() > 1 && matches!(verdict, Verdict::Refused { .. }) {
            headline += &format!(" by {}", limit.rate());
        }

        let held = held(limit, outcome.reading, mark.first.at, simulation.is_recording());
        let room = match mark.first.cost {
            1 => "room".to_owned(),
            cost => format!("room for a cost of {}", grouped(cost)),
        };
        let in_words = |time: std::time::Duration| span(time.as_nanos() as Nanos);
        let reason = match verdict {
            Verdict::Allowed => format!("{held}, so there is {room}."),
            Verdict::AllowedAfter { delay } => {
                format!("{held}, so there is {room}; it leaves in {}.", in_words(delay))
            }
            Verdict::Refused { wait, .. } => {
                format!("{held}, so no {room}; retry in {}.", in_words(wait))
            }
            Verdict::Banned { wait } => {
                let threshold = simulation.settings().ban.map_or(0, |ban| ban.threshold());
                format!(
                    "it reached {}; retry in {}.",
                    counted(threshold, "refusal"),
                    in_words(wait)
                )
            }
            Verdict::NeverFits { .. } => {
                format!("a limit of {} never has {room}.", grouped(limit.size()))
            }
        };

        let mut response = vec![http::status(&outcome.decision).to_string()];
        let settings = simulation.settings();
        settings.headers.fields(settings.limiter_name(), &outcome.decision, |field, value| {
            response.push(format!("{}: {value}", field.name()));
        });
        Self { fate: Fate::of(verdict), headline, reason, response }
    }

    /// The times that `algorithm` counted when it decided the mark with this `id`, and the times
    /// before them that it counted in part.
    pub fn counted(simulation: &Simulation, id: u64, algorithm: Algorithm) -> [Range<Nanos>; 2] {
        let history = simulation.history();
        let Some(mark) = history.get(id) else { return [0..0, 0..0] };
        let (outcome, at) = (mark.outcome(algorithm), mark.first.at);
        let limit = &simulation.lane(algorithm).policy().limits()[outcome.settled_by];
        let window = limit.window_nanos();
        match outcome.reading {
            _ if matches!(outcome.decision.verdict(), Verdict::Banned { .. }) => [0..0, 0..0],
            Reading::FixedWindow { start, .. } => [start..at, 0..0],
            Reading::SlidingLog { .. } => [at.saturating_sub(window)..at, 0..0],
            Reading::SlidingCounter { start, .. } => {
                [start..at, start.saturating_sub(window)..start]
            }
            // A bucket owes for every accept since it was last full.
            Reading::Bucket { .. } => {
                let full = Reading::Bucket { hundredths: limit.size() * 100 };
                let is_shared = simulation.settings().has_store();
                let mut earlier = (0..=id).rev().map_while(|id| history.get(id));
                let was_full = earlier.find(|earlier| {
                    (is_shared || earlier.server == mark.server)
                        && earlier.outcome(algorithm).settled_by == outcome.settled_by
                        && earlier.outcome(algorithm).reading == full
                });
                [was_full.map_or(0, |mark| mark.first.at)..at, 0..0]
            }
        }
    }
}

fn held(limit: &Limit, reading: Reading, at: Nanos, is_date: bool) -> String {
    let size = grouped(limit.size());
    let window = limit.window_nanos();
    match reading {
        Reading::Bucket { hundredths } if limit.algorithm() == Algorithm::LeakyBucket => {
            format!("{} of {size} places taken", decimal(limit.size() * 100 - hundredths, 2))
        }
        Reading::Bucket { hundredths } => {
            format!("{} of {size} tokens left", decimal(hundredths, 2))
        }
        Reading::FixedWindow { start, count } => {
            format!(
                "{} of {size} used in the window from {}",
                grouped(count),
                clock(start, is_date)
            )
        }
        Reading::SlidingLog { count } => {
            format!("{} of {size} used in the last {}", grouped(count), span(window))
        }
        Reading::SlidingCounter { start, previous, carried, current } => format!(
            "previous window {} × {}% + current {} = {}",
            grouped(previous),
            weight(previous, carried, window - at.saturating_sub(start), window),
            grouped(current),
            grouped(carried + current),
        ),
    }
}

/// `part / whole` in percent, with just enough decimals that the sum shown comes out right.
fn weight(previous: u64, carried: u64, part: Nanos, whole: Nanos) -> String {
    let scale = |places| 100 * 10u128.pow(places);
    let scaled = |places| u128::from(part) * scale(places) / u128::from(whole);
    let is_enough =
        |&places: &u32| u128::from(previous) * scaled(places) / scale(places) == carried.into();
    match (0..MOST_DECIMALS).find(is_enough) {
        Some(places) => decimal(scaled(places) as u64, places),
        // A weight such as exactly one third needs rounding up.
        None => decimal(scaled(MOST_DECIMALS) as u64 + 1, MOST_DECIMALS),
    }
}

const MOST_DECIMALS: u32 = 6;
