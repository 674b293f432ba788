//! The algorithms, policies and settings, on explicit times.
#![cfg(not(target_arch = "wasm32"))]

mod algorithms;
mod model;
mod policies;
mod properties;
mod settings;

use std::time::Duration;

use ratelab::{Decision, Nanos, Policy, policy::KeyState};

const MS: Nanos = 1_000_000;
const S: Nanos = 1_000 * MS;

/// One key under one policy.
#[derive(Clone)]
struct Client {
    policy: Policy,
    state: KeyState,
}

impl Client {
    fn new(policy: impl Into<Policy>) -> Self {
        let policy = policy.into();
        Self { state: policy.new_state(), policy }
    }

    fn limited_to(limit: &str) -> Self {
        Self::new(Policy::new(limit.parse().unwrap()))
    }

    fn spend(&mut self, at: Nanos, cost: u64) -> Decision {
        self.policy.check(&mut self.state, at, cost)
    }

    fn send(&mut self, at: Nanos) -> Decision {
        self.spend(at, 1)
    }

    fn passes_of(&mut self, times: impl IntoIterator<Item = Nanos>) -> usize {
        times.into_iter().filter(|&at| self.send(at).is_allowed()).count()
    }

    fn would_pass(&self, at: Nanos, cost: u64) -> bool {
        self.policy.peek(&self.state, at, cost).is_allowed()
    }
}

fn nanos(duration: Duration) -> Nanos {
    duration.as_nanos().try_into().unwrap()
}

/// The most of `times` in any half-open slice, by brute force.
fn peak(times: &[Nanos], window: Nanos) -> u64 {
    let from =
        |start: Nanos| times.iter().filter(|at| (start..start + window).contains(*at)).count();
    times.iter().map(|&start| from(start) as u64).max().unwrap_or(0)
}
