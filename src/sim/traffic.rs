//! When requests arrive. Each source gives its requests their own times, never a frame's.

use std::{fmt, str::FromStr};

use crate::{
    Nanos, SettingError,
    setting::{period::SECOND, whole_number},
};

/// Requests per second, to a thousandth, from 0 to 1,000,000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OfferedRate {
    pub(super) thousandths: u64,
}

impl OfferedRate {
    pub(super) const fn per_second(requests: u64) -> Self {
        Self { thousandths: requests * 1_000 }
    }
}

impl FromStr for OfferedRate {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let expected = "requests per second from 0 to 1000000, with at most three decimals";
        whole_number(&format!("{whole}{fraction:0<3}"))
            .filter(|_| fraction.len() <= 3 && whole.len() + fraction.len() > 0)
            .map(|thousandths| Self { thousandths })
            .filter(|&rate| rate <= Self::per_second(1_000_000))
            .ok_or_else(|| SettingError::new("rate", text, expected))
    }
}

impl fmt::Display for OfferedRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::words::decimal(self.thousandths, 3))
    }
}

/// How background traffic is spread. All three have the same average rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Evenly spaced.
    Steady,
    /// A seeded Poisson process.
    Random,
    /// Four times the rate for 0.6 of a window, then silence for 1.8.
    Bursts,
}

/// Endless background traffic.
#[derive(Clone, Debug)]
pub(super) enum Background {
    Silent,
    Steady(Evenly),
    Random { next: Nanos, mean_gap: f64, rng: fastrand::Rng },
    Bursts { start: Nanos, on_for: Nanos, time_on: Evenly },
}

impl Background {
    pub(super) fn new(
        shape: Shape,
        rate: OfferedRate,
        window: Nanos,
        seed: u64,
        start: Nanos,
    ) -> Self {
        let (span, requests) = (1_000 * SECOND, rate.thousandths);
        match shape {
            _ if requests == 0 => Self::Silent,
            Shape::Steady => Self::Steady(Evenly::new(start, span, requests)),
            Shape::Random => Self::Random {
                next: start,
                mean_gap: span as f64 / requests as f64,
                rng: fastrand::Rng::with_seed(seed),
            },
            Shape::Bursts => Self::Bursts {
                start,
                on_for: window * 6 / 10,
                time_on: Evenly::new(0, span, requests * BURST_FACTOR),
            },
        }
    }
}

impl Iterator for Background {
    type Item = Nanos;

    #[inline]
    fn next(&mut self) -> Option<Nanos> {
        match self {
            Self::Silent => None,
            Self::Steady(times) => times.next(),
            Self::Random { next, mean_gap, rng } => {
                // In wasm `ln` is compiled in, not the browser's, so a seed runs the same anywhere.
                let uniform = (rng.u64(..) >> 11) as f64 / (1u64 << 53) as f64;
                let gap = (-(1.0 - uniform).ln() * *mean_gap + 0.5) as Nanos;
                Some(std::mem::replace(next, *next + gap))
            }
            Self::Bursts { start, on_for, time_on } => {
                let on = time_on.next()?;
                Some(*start + on + on / *on_for * *on_for * (BURST_FACTOR - 1))
            }
        }
    }
}

/// The times `start + floor(k * span / steps)` for k = 0, 1, 2 and on, with no drift.
#[derive(Clone, Debug)]
pub(super) struct Evenly {
    next: Nanos,
    gap: Nanos,
    surplus: u64,
    steps: u64,
    carried: u64,
}

impl Evenly {
    pub(super) fn new(start: Nanos, span: Nanos, steps: u64) -> Self {
        Self { next: start, gap: span / steps, surplus: span % steps, steps, carried: 0 }
    }
}

impl Iterator for Evenly {
    type Item = Nanos;

    #[inline]
    fn next(&mut self) -> Option<Nanos> {
        let at = self.next;
        self.next += self.gap;
        self.carried += self.surplus;
        if self.carried >= self.steps {
            self.carried -= self.steps;
            self.next += 1;
        }
        Some(at)
    }
}

const BURST_FACTOR: u64 = 4;
