//! The five algorithms behind one interface. No clock, no I/O, no floats and no dependency.
//!
//! Every algorithm keeps the same contract:
//!
//! - A wait is exact: the same request passes after it, and not a nanosecond earlier.
//! - Only [`State::spend`] changes anything, so a refusal costs nothing.
//! - Time that steps back earns and frees nothing.
//!
//! Services use a `Limiter`, which keeps a state for each key. This layer is for driving one by hand.
//!
//! ```
//! use ratelab::{Limit, algorithm::State};
//!
//! let limit: Limit = "token-bucket:10/1s".parse()?;
//! let mut state = State::new(&limit);
//! assert_eq!(state.wait(&limit, 0, 10), Some(0));
//! assert_eq!(state.spend(&limit, 0, 10), 0);
//! assert_eq!(state.wait(&limit, 0, 1), Some(100_000_000));
//! assert_eq!(state.wait(&limit, 0, 11), None);
//! # Ok::<(), ratelab::SettingError>(())
//! ```

pub(crate) mod bucket;
pub(crate) mod fixed_window;
pub(crate) mod sliding_counter;
pub(crate) mod sliding_log;
mod wide;

use crate::{Algorithm, Limit, Nanos};
use bucket::Bucket;
use fixed_window::FixedWindow;
use sliding_counter::SlidingCounter;
use sliding_log::SlidingLog;

/// What one limit remembers about one key. Use it with the limit that it was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State(pub(crate) Memory);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Bucket(Bucket),
    FixedWindow(FixedWindow),
    SlidingLog(Box<SlidingLog>),
    SlidingCounter(SlidingCounter),
}

/// What an algorithm must answer. Resets and expiry all follow from `wait`.
trait Rule {
    /// How long until `cost` fits, or 0 if it fits now. `cost` is at most the limit's size.
    fn wait(&self, limit: &Limit, now: Nanos, cost: u64) -> Nanos;

    /// Records an accepted `cost`, and returns how long the request must be held back.
    fn spend(&mut self, limit: &Limit, now: Nanos, cost: u64) -> Nanos;

    /// The whole units of the limit's size that are in use.
    fn used(&self, limit: &Limit, now: Nanos) -> u64;

    fn reading(&self, limit: &Limit, now: Nanos) -> Reading;
}

// A match, where `dyn Rule` would stop the hot path from being inlined.
macro_rules! with_rule {
    ($memory:expr, $rule:ident => $call:expr) => {
        match $memory {
            Memory::Bucket($rule) => $call,
            Memory::FixedWindow($rule) => $call,
            Memory::SlidingLog($rule) => $call,
            Memory::SlidingCounter($rule) => $call,
        }
    };
}

impl State {
    /// The state of a key that has spent nothing.
    #[inline]
    pub fn new(limit: &Limit) -> Self {
        Self(match limit.algorithm() {
            Algorithm::TokenBucket | Algorithm::LeakyBucket => Memory::Bucket(Bucket::default()),
            Algorithm::FixedWindow => Memory::FixedWindow(FixedWindow::default()),
            Algorithm::SlidingLog => Memory::SlidingLog(Box::default()),
            Algorithm::SlidingCounter => Memory::SlidingCounter(SlidingCounter::default()),
        })
    }

    /// How long until `cost` fits: 0 if it fits now, `None` if it never can.
    #[inline(always)]
    pub fn wait(&self, limit: &Limit, now: Nanos, cost: u64) -> Option<Nanos> {
        if cost > limit.size() {
            return None;
        }
        Some(with_rule!(&self.0, rule => rule.wait(limit, now, cost)))
    }

    /// Spends a `cost` whose [`wait`](Self::wait) is 0, and returns the request's delay.
    #[inline(always)]
    #[must_use = "a leaky bucket smooths traffic only if its delay is waited out"]
    pub fn spend(&mut self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        with_rule!(&mut self.0, rule => rule.spend(limit, now, cost))
    }

    /// The largest cost that fits now.
    #[inline]
    pub fn remaining(&self, limit: &Limit, now: Nanos) -> u64 {
        limit.size().saturating_sub(with_rule!(&self.0, rule => rule.used(limit, now)))
    }

    /// How long until everything spent is back, after which the state is as good as new.
    #[inline]
    pub fn reset_after(&self, limit: &Limit, now: Nanos) -> Nanos {
        with_rule!(&self.0, rule => rule.wait(limit, now, limit.size()))
    }

    /// What remains (nothing, if it is `withheld`), how long until more does, and until all does.
    #[inline(always)] // In one match, so that a caller that ignores them has no branch left to take.
    pub(crate) fn outlook(&self, limit: &Limit, now: Nanos, withheld: bool) -> (u64, Nanos, Nanos) {
        let size = limit.size();
        with_rule!(&self.0, rule => {
            let remaining = if withheld { 0 } else { size.saturating_sub(rule.used(limit, now)) };
            let more = if remaining < size { rule.wait(limit, now, remaining + 1) } else { 0 };
            (remaining, more, rule.wait(limit, now, size))
        })
    }

    /// The numbers that a decision at `now` rests on.
    pub fn reading(&self, limit: &Limit, now: Nanos) -> Reading {
        with_rule!(&self.0, rule => rule.reading(limit, now))
    }
}

/// What an algorithm holds at one instant, for explaining its decisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A token bucket or a leaky bucket.
    Bucket {
        /// The tokens left, or the room in the queue, in hundredths and rounded down.
        hundredths: u64,
    },
    /// A fixed window.
    FixedWindow {
        /// When the window began.
        start: Nanos,
        /// What was spent in it.
        count: u64,
    },
    /// A sliding log.
    SlidingLog {
        /// What was spent in the last window's length.
        count: u64,
    },
    /// A sliding counter, whose estimate is `carried + current`.
    SlidingCounter {
        /// When the current window began.
        start: Nanos,
        /// What was spent in the window before.
        previous: u64,
        /// The part of `previous` that still counts.
        carried: u64,
        /// What was spent in the current window.
        current: u64,
    },
}
