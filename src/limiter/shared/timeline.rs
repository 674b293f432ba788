use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use tokio::time::Instant;

use super::known::GRACE;
use crate::{
    ManualClock, Nanos,
    clock::{Clock, nanos, unix_time},
    setting::period::{HOUR, MINUTE},
};

/// The store's time, estimated from its answers so that a check need not ask for it first.
pub(super) struct Timeline {
    manual: Option<ManualClock>,
    started: Instant,
    /// The store's time at `started`.
    offset: AtomicU64,
    /// Until how long after `started` the offset is trusted.
    trusted_until: AtomicU64,
}

impl Timeline {
    pub(super) fn new(clock: Clock) -> Self {
        Self {
            manual: if let Clock::Manual(clock) = clock { Some(clock) } else { None },
            started: Instant::now(),
            offset: unix_time().into(),
            trusted_until: 0.into(),
        }
    }

    /// The time to decide at.
    pub(super) fn now(&self) -> Nanos {
        self.manual.as_ref().map_or_else(|| self.store_time(), ManualClock::now)
    }

    pub(super) fn store_time(&self) -> Nanos {
        self.offset.load(Relaxed).wrapping_add(self.at(Instant::now()))
    }

    /// Whether [`now`](Self::now) is good enough to write a record by.
    pub(super) fn is_known(&self) -> bool {
        self.manual.is_some() || self.at(Instant::now()) < self.trusted_until.load(Relaxed)
    }

    /// Learns that the store's clock showed `time` at some point between `sent` and `received`.
    ///
    /// The estimate moves no more than it must, so that a slow answer does not set it back.
    pub(super) fn observe(&self, time: Nanos, sent: Instant, received: Instant) {
        let (sent, received) = (self.at(sent), self.at(received));
        let offset = self.offset.load(Relaxed);
        let earliest = time.saturating_sub(received - sent);
        let at_sending = offset.wrapping_add(sent).clamp(earliest, time);
        self.offset.store(at_sending.wrapping_sub(sent), Relaxed);
        self.trusted_until.store(received + TRUSTED_FOR, Relaxed);
    }

    /// How long the store must keep a record that expires in `span`.
    pub(super) fn keep_for(&self, span: Nanos) -> Duration {
        // A test's clock may stand still while the store's runs on.
        let grace = if self.manual.is_some() { HOUR } else { GRACE };
        Duration::from_nanos(span.saturating_add(grace))
    }

    fn at(&self, instant: Instant) -> Nanos {
        nanos(instant - self.started)
    }
}

/// Two ordinary clocks drift a few milliseconds apart in this time.
const TRUSTED_FOR: Nanos = MINUTE;
