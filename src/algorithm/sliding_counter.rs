use super::{
    Reading, Rule,
    wide::{div_floor, product},
};
use crate::{Limit, Nanos};

/// Two fixed windows, the earlier weighted by how much of it the last W still covers.
///
/// 630 ms into a 1 s window, 10 earlier accepts count as floor(10 x 0.37) = 3. Without the floor, a
/// limit of 1 would refuse every second request of a client that keeps to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlidingCounter {
    pub(crate) start: Nanos,
    pub(crate) previous: u64,
    pub(crate) current: u64,
}

impl Rule for SlidingCounter {
    #[inline(always)]
    fn wait(&self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        let window = limit.window_nanos();
        let rolled = self.rolled_to(limit, now);
        let bearable = limit.count() - cost;
        let fits_at = match bearable.checked_sub(rolled.current) {
            Some(room) if rolled.weighted(limit, now) < product(room + 1, window) => return 0,
            Some(room) => rolled.start.saturating_add(time_to_fade(rolled.previous, room, window)),
            None => {
                let next_start = rolled.start.saturating_add(window);
                next_start.saturating_add(time_to_fade(rolled.current, bearable, window))
            }
        };
        fits_at.saturating_sub(now).max(1)
    }

    #[inline(always)]
    fn spend(&mut self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        *self = self.rolled_to(limit, now);
        self.current = self.current.saturating_add(cost);
        0
    }

    #[inline(always)]
    fn used(&self, limit: &Limit, now: Nanos) -> u64 {
        let rolled = self.rolled_to(limit, now);
        rolled.carried(limit, now).saturating_add(rolled.current)
    }

    fn reading(&self, limit: &Limit, now: Nanos) -> Reading {
        let rolled @ Self { start, previous, current } = self.rolled_to(limit, now);
        Reading::SlidingCounter { start, previous, carried: rolled.carried(limit, now), current }
    }
}

impl SlidingCounter {
    /// The pair of windows that ends with `now`. Earlier times stay in the stored pair.
    #[inline]
    fn rolled_to(self, limit: &Limit, now: Nanos) -> Self {
        let window = limit.window_nanos();
        match now.saturating_sub(self.start) {
            age if age < window => self,
            age if age < 2 * window => {
                Self { start: self.start + window, previous: self.current, current: 0 }
            }
            _ => Self { start: now - now % window, previous: 0, current: 0 },
        }
    }

    /// W times the previous window's share, which spares an accept the division.
    #[inline]
    fn weighted(self, limit: &Limit, now: Nanos) -> u128 {
        product(self.previous, limit.window_nanos() - now.saturating_sub(self.start))
    }

    #[inline]
    fn carried(self, limit: &Limit, now: Nanos) -> u64 {
        div_floor(self.weighted(limit, now), limit.window_nanos())
    }
}

/// How far into a window an earlier `count` has faded to `room`, which is less than it.
#[inline]
fn time_to_fade(count: u64, room: u64, window: Nanos) -> Nanos {
    window - div_floor(product(room + 1, window) - 1, count)
}
