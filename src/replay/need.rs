//! The smallest limit that never refuses one client.
//!
//! A larger limit can refuse *more* of a client's requests: what a sliding counter accepts now
//! weighs on its next window. But whether it refuses *any* does fall with the limit. Up to the
//! first refusal everything was accepted, so the state does not depend on the limit (or, in a
//! bucket, only gains from it). For the same reason a ban never matters here, and stacked limits
//! can be tested one by one.

use super::log::Requests;
use crate::{Algorithm, Limit, Policy, Rate, algorithm::State};

/// A policy with the count of its first limit left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct OpenPolicy {
    /// The first limit at the largest count. Both buckets accept alike, so both are a token bucket.
    widest: Limit,
    size: Option<u64>,
    others: Vec<Limit>,
}

impl OpenPolicy {
    pub(super) fn new(policy: &Policy, keep_size: bool) -> Self {
        let (first, others) = (policy.limits()[0], policy.limits()[1..].to_vec());
        let is_bucket = first.algorithm().is_bucket();
        let algorithm = if is_bucket { Algorithm::TokenBucket } else { first.algorithm() };
        let rate = Rate::new(Rate::MAX_COUNT, first.rate().window()).expect("both are in range");
        let size = (is_bucket && keep_size).then_some(first.size());
        Self { widest: Limit::new(algorithm, rate), size, others }
    }

    /// The smallest count that refuses none of `requests`, if any does.
    pub(super) fn need(&self, requests: Requests<'_>) -> Option<u64> {
        if !self.others.iter().all(|limit| accepts_all(limit, requests)) {
            return None;
        }
        if requests.total_cost() <= 1 {
            Some(1)
        } else if self.widest.algorithm().is_bucket() {
            self.search_bucket(requests)
        } else {
            Some(self.most_in_use(requests))
        }
    }

    /// A window's count is only compared with what is in use, so one pass finds the most needed.
    fn most_in_use(&self, requests: Requests<'_>) -> u64 {
        let (limit, mut most) = (&self.widest, 1);
        let mut state = State::new(limit);
        for (at, cost) in requests.iter() {
            let _no_delay = state.spend(limit, at, cost);
            most = most.max(limit.size() - state.remaining(limit, at));
        }
        most
    }

    /// Raises the count at each refusal, by doubling and then halving the step.
    fn search_bucket(&self, requests: Requests<'_>) -> Option<u64> {
        let is_enough =
            |count| self.with_count(count).is_some_and(|limit| accepts_all(&limit, requests));
        if self.size.is_some() && !is_enough(Rate::MAX_COUNT) {
            return None;
        }
        let (mut too_few, mut enough) = (0, 1);
        while enough < Rate::MAX_COUNT && !is_enough(enough) {
            (too_few, enough) = (enough, Rate::MAX_COUNT.min(enough * 2));
        }
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            *(if is_enough(middle) { &mut enough } else { &mut too_few }) = middle;
        }
        Some(enough)
    }

    fn with_count(&self, count: u64) -> Option<Limit> {
        let rate = Rate::new(count, self.widest.rate().window()).ok()?;
        let limit = Limit::new(self.widest.algorithm(), rate);
        self.size.map_or(Some(limit), |size| limit.with_size(size).ok())
    }
}

fn accepts_all(limit: &Limit, requests: Requests<'_>) -> bool {
    let mut state = State::new(limit);
    requests.iter().all(|(at, cost)| {
        let fits = state.wait(limit, at, cost) == Some(0);
        let _delay = state.spend(limit, at, cost);
        fits
    })
}
