//! The time that a limiter decides at.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, SystemTime},
};

use crate::{Nanos, setting::period::SECOND};

/// A clock for tests, which starts at zero and moves only when told. Its clones move with it.
///
/// ```
/// use ratelab::{Limit, Limiter, ManualClock};
///
/// let clock = ManualClock::new();
/// let limiter = Limiter::new("1/1h".parse::<Limit>()?).with_clock(clock.clone());
/// assert!(limiter.check("alice").is_allowed());
/// clock.advance(limiter.check("alice").wait().unwrap());
/// assert!(limiter.check("alice").is_allowed());
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ManualClock(Arc<AtomicU64>);

impl ManualClock {
    /// A clock at zero, where every window begins.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time that it shows.
    #[inline]
    pub fn now(&self) -> Nanos {
        self.0.load(Relaxed)
    }

    /// Sets the time, forwards or back.
    pub fn set(&self, now: Nanos) {
        self.0.store(now, Relaxed);
    }

    /// Moves the time forwards.
    pub fn advance(&self, by: Duration) {
        self.0.update(Relaxed, Relaxed, |now| now.saturating_add(nanos(by)));
    }
}

#[derive(Debug)]
pub(crate) enum Clock {
    System(SystemClock),
    Manual(ManualClock),
}

impl Clock {
    #[inline]
    pub(crate) fn now(&self) -> Nanos {
        match self {
            Self::System(clock) => clock.now(),
            Self::Manual(clock) => clock.now(),
        }
    }
}

/// Unix time from the processor's counter, which is cheaper to read than the system's clock.
///
/// The counter drifts, so once a second it is set by the system's clock.
#[derive(Debug)]
pub(crate) struct SystemClock {
    counter: quanta::Clock,
    /// Unix time less the counter's time, wrapping.
    offset: AtomicU64,
    set_at: AtomicU64,
}

impl SystemClock {
    pub(crate) fn new() -> Self {
        let counter = quanta::Clock::new();
        let counted = counter.delta_as_nanos(0, counter.raw());
        Self { counter, offset: unix_time().wrapping_sub(counted).into(), set_at: counted.into() }
    }

    #[inline]
    fn now(&self) -> Nanos {
        let counted = self.counter.delta_as_nanos(0, self.counter.raw());
        // A counter that restarted, as after a suspend, wraps to a long time.
        if counted.wrapping_sub(self.set_at.load(Relaxed)) > SECOND {
            self.set(counted, unix_time);
        }
        counted.wrapping_add(self.offset.load(Relaxed))
    }

    #[cold]
    fn set(&self, counted: Nanos, unix_time: impl FnOnce() -> Nanos) {
        let elapsed = counted.saturating_sub(self.set_at.swap(counted, Relaxed));
        // Following a step back at once would lock every client out for as long as the step.
        let earliest =
            counted.wrapping_add(self.offset.load(Relaxed)).saturating_sub(elapsed / SLEW);
        self.offset.store(unix_time().max(earliest).wrapping_sub(counted), Relaxed);
    }
}

pub(crate) fn unix_time() -> Nanos {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, nanos)
}

/// Saturates, after 584 years.
pub(crate) fn nanos(span: Duration) -> Nanos {
    span.as_nanos().try_into().unwrap_or(Nanos::MAX)
}

/// A clock that is ahead gives up at most one part in this many of the time that passes.
const SLEW: u64 = 100;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setting::period::{DAY, HOUR, MILLISECOND};

    const START: Nanos = 20_000 * DAY;

    /// What a clock that showed `START` at count `HOUR` shows after each (count, Unix time).
    fn shown(readings: impl IntoIterator<Item = (Nanos, Nanos)>) -> Nanos {
        let clock = SystemClock {
            offset: (START - HOUR).into(),
            set_at: HOUR.into(),
            ..SystemClock::new()
        };
        readings.into_iter().fold(0, |_, (counted, unix)| {
            clock.set(counted, || unix);
            counted.wrapping_add(clock.offset.load(Relaxed))
        })
    }

    #[test]
    fn a_fast_or_slow_counter_does_not_drift_over_a_year() {
        for counted_day in [DAY + DAY / 1000, DAY - DAY / 1000] {
            let days = (1..=365).map(|day| (HOUR + day * counted_day, START + day * DAY));
            assert_eq!(shown(days), START + 365 * DAY);
        }
    }

    #[test]
    fn a_step_back_is_followed_slowly() {
        assert_eq!(shown([(HOUR + SECOND, START - HOUR)]), START + 990 * MILLISECOND);
    }

    #[test]
    fn a_counter_that_restarts_does_not_take_the_time_with_it() {
        assert_eq!(shown([(0, START + DAY)]), START + DAY);
    }
}
