use super::{
    Reading, Rule,
    wide::{div_ceil, div_floor, product},
};
use crate::{Algorithm, Limit, Nanos};

/// The token bucket and the leaky bucket: tokens missing from one are the queue in the other.
///
/// At L per W, a token is W units of debt and each nanosecond pays off L of them. So the refill is
/// exact with no remainder to carry, and a debt means the same number of tokens when L changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed(8))] // A `u128`'s own alignment would cost every key 16 bytes.
pub(crate) struct Bucket {
    pub(crate) spent_at: Nanos,
    pub(crate) debt: u128,
}

impl Rule for Bucket {
    #[inline(always)]
    fn wait(&self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        let bearable = product(limit.size() - cost, limit.window_nanos());
        match self.debt_at(limit, now).saturating_sub(bearable) {
            0 => 0,
            excess => self.time_to_pay(limit, now, excess).max(1),
        }
    }

    #[inline(always)]
    fn spend(&mut self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        let queued = self.debt_at(limit, now);
        let delay = match limit.algorithm() {
            Algorithm::LeakyBucket => self.time_to_pay(limit, now, queued),
            _ => 0,
        };
        self.debt = queued.saturating_add(product(cost, limit.window_nanos()));
        self.spent_at = now.max(self.spent_at);
        delay
    }

    #[inline(always)]
    fn used(&self, limit: &Limit, now: Nanos) -> u64 {
        div_ceil(self.debt_at(limit, now), limit.window_nanos())
    }

    fn reading(&self, limit: &Limit, now: Nanos) -> Reading {
        let window = limit.window_nanos();
        let left = product(limit.size(), window).saturating_sub(self.debt_at(limit, now));
        Reading::Bucket { hundredths: div_floor(left * 100, window) }
    }
}

impl Bucket {
    #[inline]
    fn debt_at(self, limit: &Limit, now: Nanos) -> u128 {
        self.debt.saturating_sub(product(now.saturating_sub(self.spent_at), limit.count()))
    }

    /// A clock that stepped back must first catch up with the last spend.
    #[inline]
    fn time_to_pay(self, limit: &Limit, now: Nanos, debt: u128) -> Nanos {
        self.spent_at.saturating_sub(now).saturating_add(div_ceil(debt, limit.count()))
    }
}
