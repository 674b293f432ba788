use super::{Reading, Rule};
use crate::{Limit, Nanos};

/// A count that starts again at each multiple of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct FixedWindow {
    pub(crate) start: Nanos,
    pub(crate) count: u64,
}

impl Rule for FixedWindow {
    #[inline(always)]
    fn wait(&self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        let Self { start, count } = self.rolled_to(limit, now);
        if count <= limit.count() - cost {
            return 0;
        }
        start.saturating_add(limit.window_nanos()).saturating_sub(now).max(1)
    }

    #[inline(always)]
    fn spend(&mut self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        *self = self.rolled_to(limit, now);
        self.count = self.count.saturating_add(cost);
        0
    }

    #[inline(always)]
    fn used(&self, limit: &Limit, now: Nanos) -> u64 {
        self.rolled_to(limit, now).count
    }

    fn reading(&self, limit: &Limit, now: Nanos) -> Reading {
        let Self { start, count } = self.rolled_to(limit, now);
        Reading::FixedWindow { start, count }
    }
}

impl FixedWindow {
    /// The window that holds `now`. Earlier times stay in the stored window.
    #[inline]
    fn rolled_to(self, limit: &Limit, now: Nanos) -> Self {
        let window = limit.window_nanos();
        if now.saturating_sub(self.start) < window {
            self
        } else {
            Self { start: now - now % window, count: 0 }
        }
    }
}
