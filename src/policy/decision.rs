use std::time::Duration;

use super::Policy;
use crate::{Limit, Nanos, Rate, algorithm::State};

/// The answer to one request, and what is left afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a limiter only decides; the caller must refuse or delay the request"]
pub struct Decision {
    verdict: Verdict,
    at: Nanos,
    quotas: [Option<Quota>; Policy::MAX_LIMITS],
}

impl Decision {
    #[inline]
    pub(super) fn new(verdict: Verdict, at: Nanos, quotas: impl Iterator<Item = Quota>) -> Self {
        let mut decision = Self { verdict, at, quotas: [None; Policy::MAX_LIMITS] };
        for (slot, quota) in decision.quotas.iter_mut().zip(quotas) {
            *slot = Some(quota);
        }
        decision
    }

    /// The decision of a policy with one limit.
    #[cfg(not(target_arch = "wasm32"))]
    #[inline(always)]
    pub(crate) fn single(verdict: Verdict, at: Nanos, quota: Quota) -> Self {
        Self { verdict, at, quotas: [Some(quota), None, None, None, None] }
    }

    /// What to do with the request. Matching on it leaves no case overlooked.
    #[inline]
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the request was accepted. With a leaky bucket, also wait out [`delay`](Self::delay).
    #[inline]
    pub fn is_allowed(&self) -> bool {
        self.verdict.is_allowed()
    }

    /// How long to hold an accepted request back. Zero unless a leaky bucket queued it.
    #[inline]
    pub fn delay(&self) -> Duration {
        self.verdict.delay()
    }

    /// Exactly how long until a refused request would pass. `None` if it passed or never can.
    #[inline]
    pub fn wait(&self) -> Option<Duration> {
        match self.verdict {
            Verdict::Refused { wait, .. } | Verdict::Banned { wait } => Some(wait),
            _ => None,
        }
    }

    /// The count of the limit with the least remaining.
    #[inline]
    pub fn limit(&self) -> u64 {
        self.tightest().rate.count()
    }

    /// The largest cost that would pass now.
    #[inline]
    pub fn remaining(&self) -> u64 {
        self.tightest().remaining
    }

    /// How long until the limit with the least remaining is whole again.
    #[inline]
    pub fn reset_after(&self) -> Duration {
        self.tightest().reset_after()
    }

    /// When the decision was made, by the clock that made it.
    #[inline]
    pub fn at(&self) -> Nanos {
        self.at
    }

    /// What is left of each limit, in the policy's order.
    #[inline]
    pub fn quotas(&self) -> impl Iterator<Item = &Quota> {
        self.quotas.iter().flatten()
    }

    /// The limit with the least remaining or, among equals, the slowest to give more.
    #[inline]
    pub fn tightest(&self) -> &Quota {
        self.quotas()
            .min_by_key(|quota| (quota.remaining, std::cmp::Reverse(quota.more_after)))
            .expect("a policy has at least one limit")
    }
}

/// What to do with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a limiter only decides; the caller must refuse or delay the request"]
pub enum Verdict {
    /// Serve it now.
    Allowed,
    /// A leaky bucket queued it: serve it after the delay.
    AllowedAfter {
        /// How long to hold it back.
        delay: Duration,
    },
    /// There is no room for it yet.
    Refused {
        /// Exactly how long until it would pass.
        wait: Duration,
        /// The index of the limit with the longest wait.
        by: usize,
    },
    /// Its key is banned.
    Banned {
        /// Exactly how long until it would pass.
        wait: Duration,
    },
    /// It costs more than a limit can ever hold, so waiting will not help.
    NeverFits {
        /// The index of that limit.
        by: usize,
    },
}

impl Verdict {
    #[inline]
    pub(crate) fn accepted(delay: Nanos) -> Self {
        match delay {
            0 => Self::Allowed,
            _ => Self::AllowedAfter { delay: Duration::from_nanos(delay) },
        }
    }

    /// Whether the request was accepted, with or without a delay.
    #[inline]
    pub fn is_allowed(self) -> bool {
        matches!(self, Self::Allowed | Self::AllowedAfter { .. })
    }

    /// How long to hold an accepted request back. Zero unless a leaky bucket queued it.
    #[inline]
    pub fn delay(self) -> Duration {
        match self {
            Self::AllowedAfter { delay } => delay,
            _ => Duration::ZERO,
        }
    }
}

/// What is left of one limit. Nothing is, while the key is banned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    rate: Rate,
    remaining: u64,
    more_after: Nanos,
    reset_after: Nanos,
}

impl Quota {
    #[inline(always)]
    pub(crate) fn new(limit: &Limit, state: &State, now: Nanos, banned_for: Nanos) -> Self {
        let (remaining, more_after, reset_after) = state.outlook(limit, now, banned_for > 0);
        Self {
            rate: limit.rate(),
            remaining,
            more_after: more_after.max(banned_for),
            reset_after: reset_after.max(banned_for),
        }
    }

    /// The limit's count and window.
    #[inline]
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// The largest cost that this limit has room for.
    #[inline]
    pub fn remaining(&self) -> u64 {
        self.remaining
    }

    /// How long until `remaining` next grows. Zero when nothing is spent.
    #[inline]
    pub fn more_after(&self) -> Duration {
        Duration::from_nanos(self.more_after)
    }

    /// How long until everything spent is back.
    #[inline]
    pub fn reset_after(&self) -> Duration {
        Duration::from_nanos(self.reset_after)
    }
}
