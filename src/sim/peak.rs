use std::collections::VecDeque;

use crate::Nanos;

/// Finds the most requests in any half-open slice of one window's length.
///
/// Exact up to [`EXACT_UP_TO`](Self::EXACT_UP_TO) requests in a slice. Past that it keeps only
/// every second time, then every fourth, so that memory stays bounded and the error stays under one
/// in a million.
#[derive(Clone, Debug)]
pub struct PeakMeter {
    window: Nanos,
    recent: VecDeque<Nanos>,
    stride: u64,
    skipped: u64,
    peak: Peak,
}

/// The busiest slice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Peak {
    /// The requests in it.
    pub count: u64,
    /// The time of its first request.
    pub start: Nanos,
}

impl PeakMeter {
    /// More than twice the page's largest limit.
    pub const EXACT_UP_TO: usize = (1 << 21) - 2;

    /// A meter for slices of length `window`.
    pub fn new(window: Nanos) -> Self {
        Self { window, recent: VecDeque::new(), stride: 1, skipped: 0, peak: Peak::default() }
    }

    /// Counts a request. A time earlier than the last one counts as the last one.
    #[inline]
    pub fn record(&mut self, at: Nanos) {
        self.skipped += 1;
        if self.skipped < self.stride {
            return;
        }
        self.skipped = 0;
        let at = self.recent.back().map_or(at, |&newest| newest.max(at));
        while self.recent.front().is_some_and(|&oldest| at - oldest >= self.window) {
            self.recent.pop_front();
        }
        self.recent.push_back(at);
        let count = (self.recent.len() as u64 - 1) * self.stride + 1;
        // An equal slice takes over only now and then, so that a drawing of it is in view yet calm.
        let is_stale = (at - self.peak.start) / 3 >= self.window;
        if count > self.peak.count || (count == self.peak.count && is_stale) {
            self.peak = Peak { count, start: self.recent[0] };
        }
        if self.recent.len() > Self::EXACT_UP_TO {
            self.thin();
        }
    }

    /// The busiest slice so far.
    pub fn peak(&self) -> Peak {
        self.peak
    }

    /// Forgets every request, and keeps the allocation.
    pub fn clear(&mut self) {
        self.recent.clear();
        (self.stride, self.skipped, self.peak) = (1, 0, Peak::default());
    }

    /// The length is odd here, so the oldest and the newest both stay.
    #[cold]
    fn thin(&mut self) {
        let mut keep = false;
        self.recent.retain(|_| {
            keep = !keep;
            keep
        });
        self.stride *= 2;
    }
}
