use super::traffic::Evenly;
use crate::{Limit, Nanos};

/// A scripted client that aims at a window boundary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// L requests over the last tenth of a window, and L over the first tenth of the next.
    BoundaryBurst,
    /// All that fits just before a boundary, then L more, W / L apart, from just after it.
    /// It takes every algorithm to its [`Limit::worst_peak`].
    WorstCase,
}

/// A scenario laid out in time. The background is silent from the press until `resumes_at`.
#[derive(Clone, Debug)]
pub struct Script {
    /// The scenario being played.
    pub scenario: Scenario,
    /// When it was asked for.
    pub pressed_at: Nanos,
    /// The time of its first request.
    pub first_at: Nanos,
    /// The boundary that it aims at.
    pub boundary: Nanos,
    /// The time of its last request.
    pub last_at: Nanos,
    /// When the background traffic comes back.
    pub resumes_at: Nanos,
    /// How many requests it sends.
    pub requests: u64,
    runs: Vec<Run>,
}

impl Script {
    /// Aims at the first boundary that leaves every algorithm time to forget the background.
    /// `bucket` is the buckets' limit, whose rate all the algorithms share.
    pub fn new(scenario: Scenario, bucket: &Limit, now: Nanos) -> Self {
        let (count, size, window) = (bucket.count(), bucket.size(), bucket.window_nanos());
        let tenth = window / 10;
        let lead = if scenario == Scenario::BoundaryBurst { tenth } else { 1 };
        let quiet = window * size.div_ceil(count);
        let boundary = (now + quiet + lead).next_multiple_of(window);
        let first_at = boundary - lead;

        let mut runs = match scenario {
            Scenario::BoundaryBurst => vec![Run::new(first_at, 2 * tenth, 2 * count)],
            Scenario::WorstCase => {
                vec![Run::new(first_at, 0, count.max(size)), Run::new(boundary + 1, window, count)]
            }
        };
        // A bucket of one cannot keep a part of a nanosecond, so it needs gaps rounded up.
        if scenario == Scenario::WorstCase && size == 1 && !window.is_multiple_of(count) {
            let (gap, requests) = (window.div_ceil(count), bucket.worst_peak());
            runs.push(Run::new(first_at, gap * requests, requests));
        }

        let last_at = runs.iter().map(|run| run.last_at).fold(first_at, Nanos::max);
        Self {
            scenario,
            pressed_at: now,
            first_at,
            boundary,
            last_at,
            resumes_at: last_at + window,
            requests: runs.iter().map(|run| run.left).sum(),
            runs,
        }
    }
}

impl Iterator for Script {
    type Item = Nanos;

    fn next(&mut self) -> Option<Nanos> {
        let run = self.runs.iter_mut().filter(|run| run.left > 0).min_by_key(|run| run.next_at)?;
        run.left -= 1;
        Some(std::mem::replace(&mut run.next_at, run.later.next()?))
    }
}

/// Requests spread evenly over a half-open span.
#[derive(Clone, Debug)]
struct Run {
    next_at: Nanos,
    later: Evenly,
    left: u64,
    last_at: Nanos,
}

impl Run {
    fn new(start: Nanos, span: Nanos, requests: u64) -> Self {
        let mut later = Evenly::new(start, span, requests);
        later.next();
        let last_at = start + span - span.div_ceil(requests);
        Self { next_at: start, later, left: requests, last_at }
    }
}
