use std::collections::VecDeque;

use super::{Reading, Rule};
use crate::{Limit, Nanos};

/// Every accept of the last window, oldest first.
///
/// Entries hold running totals, so that any count or wait is a binary search and not a walk. The
/// totals wrap; only their differences mean anything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlidingLog {
    entries: VecDeque<Entry>,
    total: u64,
}

/// The accepts of one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    at: Nanos,
    total_before: u64,
}

impl Rule for SlidingLog {
    #[inline]
    fn wait(&self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        let bearable = limit.count() - cost;
        let Some(last_to_leave) = self.last_over(bearable) else { return 0 };
        let window = limit.window_nanos();
        if self.clamped(now) - last_to_leave.at >= window {
            return 0;
        }
        last_to_leave.at.saturating_add(window).saturating_sub(now).max(1)
    }

    #[inline]
    fn spend(&mut self, limit: &Limit, now: Nanos, cost: u64) -> Nanos {
        if cost > 0 {
            for _ in 0..self.expired(limit, now) {
                self.entries.pop_front();
            }
            self.push(now, cost);
        }
        0
    }

    #[inline]
    fn used(&self, limit: &Limit, now: Nanos) -> u64 {
        self.entries.get(self.expired(limit, now)).map_or(0, |oldest| self.spent_from(oldest))
    }

    fn reading(&self, limit: &Limit, now: Nanos) -> Reading {
        Reading::SlidingLog { count: self.used(limit, now) }
    }
}

impl SlidingLog {
    /// Adds an accept, no earlier than the newest.
    #[inline]
    pub(crate) fn push(&mut self, now: Nanos, cost: u64) {
        if self.entries.back().is_none_or(|newest| newest.at < now) {
            self.entries.push_back(Entry { at: now, total_before: self.total });
        }
        self.total = self.total.wrapping_add(cost);
    }

    /// The time and cost of each entry, oldest first.
    #[cfg(feature = "shared")]
    pub(crate) fn accepts(&self) -> impl Iterator<Item = (Nanos, u64)> {
        let totals = self.entries.iter().skip(1).map(|next| next.total_before).chain([self.total]);
        let entries = self.entries.iter().zip(totals);
        entries.map(|(entry, total)| (entry.at, total.wrapping_sub(entry.total_before)))
    }

    /// The newest entry from which more than `bearable` has been spent.
    #[inline]
    fn last_over(&self, bearable: u64) -> Option<&Entry> {
        if bearable == 0 {
            return self.entries.back();
        }
        let over = self.leading(|entry| self.spent_from(entry) > bearable);
        self.entries.get(over.checked_sub(1)?)
    }

    #[inline]
    fn expired(&self, limit: &Limit, now: Nanos) -> usize {
        let now = self.clamped(now);
        self.leading(|entry| now - entry.at >= limit.window_nanos())
    }

    /// Counts the oldest entries for which `holds`. In steady traffic that is none or one.
    #[inline]
    fn leading(&self, holds: impl Fn(&Entry) -> bool) -> usize {
        let holds_at = |index| self.entries.get(index).is_some_and(&holds);
        (0..3)
            .find(|&index| !holds_at(index))
            .unwrap_or_else(|| self.entries.partition_point(&holds))
    }

    #[inline]
    fn spent_from(&self, entry: &Entry) -> u64 {
        self.total.wrapping_sub(entry.total_before)
    }

    /// Time that stepped back counts as the time of the newest accept.
    #[inline]
    fn clamped(&self, now: Nanos) -> Nanos {
        self.entries.back().map_or(now, |newest| newest.at.max(now))
    }
}
