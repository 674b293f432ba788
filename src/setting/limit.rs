use std::{fmt, str::FromStr};

use super::{
    Period, Rate, SettingError,
    rate::{checked_count, parse_count},
    split_option,
};
use crate::Nanos;

/// An algorithm and its rate: `sliding-log:100/1m`, or `token-bucket:100/1m,size=20`.
///
/// A rate alone is a token bucket.
///
/// ```
/// use ratelab::{Algorithm, Limit};
///
/// let limit = Limit::new(Algorithm::TokenBucket, "100/1m".parse()?).with_size(20)?;
/// assert_eq!(limit, "token-bucket:100/1m,size=20".parse()?);
/// assert_eq!(limit.worst_peak(), 119);
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limit {
    algorithm: Algorithm,
    rate: Rate,
    size: u64,
}

impl Limit {
    /// A limit of `rate`. A bucket's size starts as the rate's count.
    pub const fn new(algorithm: Algorithm, rate: Rate) -> Self {
        Self { algorithm, rate, size: rate.count() }
    }

    /// Sets a bucket's size: the most that it accepts at once.
    ///
    /// Fails for the other algorithms, and for a bucket that takes over 100 years to refill.
    pub fn with_size(self, size: u64) -> Result<Self, SettingError> {
        let size = checked_count("size", size)?.get();
        let refill = u128::from(size) * u128::from(self.window_nanos());
        let expected = if !self.algorithm.is_bucket() {
            "no size, which only token-bucket and leaky-bucket have"
        } else if refill > u128::from(Period::MAX_NANOS) * u128::from(self.count()) {
            "a bucket that refills within 100 years"
        } else {
            return Ok(Self { size, ..self });
        };
        Err(SettingError::new("size", size, expected))
    }

    /// The algorithm that enforces the rate.
    #[inline]
    pub const fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The count and window.
    #[inline]
    pub const fn rate(&self) -> Rate {
        self.rate
    }

    /// The most that can pass at once: a bucket's size, or else the rate's count.
    #[inline]
    pub const fn size(&self) -> u64 {
        self.size
    }

    /// The most requests that any traffic can get through within one window's length.
    ///
    /// A leaky bucket's requests count when they leave it.
    pub fn worst_peak(&self) -> u64 {
        let (count, window) = (self.count(), self.window_nanos());
        match self.algorithm {
            Algorithm::FixedWindow | Algorithm::SlidingCounter => 2 * count,
            Algorithm::SlidingLog => count,
            // A bucket of one is full before each request, so it loses part of a nanosecond.
            _ if self.size == 1 => window.div_ceil(window.div_ceil(count)),
            Algorithm::TokenBucket => self.size + count - 1,
            Algorithm::LeakyBucket => count,
        }
    }

    #[inline]
    pub(crate) const fn count(&self) -> u64 {
        self.rate.count()
    }

    #[inline]
    pub(crate) const fn window_nanos(&self) -> Nanos {
        self.rate.window().nanos()
    }

    fn parse(text: &str) -> Result<Self, SettingError> {
        let (main, size) = split_option(text, "size", "size=N, such as size=20")?;
        let limit = match main.split_once(':') {
            Some((algorithm, rate)) => Self::new(algorithm.parse()?, rate.parse()?),
            None => Self::new(Algorithm::TokenBucket, main.parse()?),
        };
        size.map_or(Ok(limit), |size| limit.with_size(parse_count("size", size)?.get()))
    }
}

impl FromStr for Limit {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        Self::parse(text).map_err(|error| error.within(text))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.algorithm, self.rate)?;
        if self.size != self.count() {
            write!(f, ",size={}", self.size)?;
        }
        Ok(())
    }
}

/// A way to enforce a rate of L per window W.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Algorithm {
    /// Starts full and refills L tokens per W. Allows a burst of a size that you choose.
    TokenBucket,
    /// Counts to L and starts again at each multiple of W. Lets 2L through across a boundary.
    FixedWindow,
    /// Remembers every accept for W. Never lets more than L through in any W.
    SlidingLog,
    /// Estimates the sliding log from two fixed windows. Can let 2L through.
    SlidingCounter,
    /// Accepts what a token bucket does, with a delay that spaces requests W / L apart.
    LeakyBucket,
}

impl Algorithm {
    /// Every algorithm, in the order of declaration.
    pub const ALL: [Self; 5] = [
        Self::TokenBucket,
        Self::FixedWindow,
        Self::SlidingLog,
        Self::SlidingCounter,
        Self::LeakyBucket,
    ];

    /// The name used in text, such as `token-bucket`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::TokenBucket => "token-bucket",
            Self::FixedWindow => "fixed-window",
            Self::SlidingLog => "sliding-log",
            Self::SlidingCounter => "sliding-counter",
            Self::LeakyBucket => "leaky-bucket",
        }
    }

    /// Whether it has a size apart from its rate.
    pub const fn is_bucket(self) -> bool {
        matches!(self, Self::TokenBucket | Self::LeakyBucket)
    }
}

impl FromStr for Algorithm {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let expected = "token-bucket, fixed-window, sliding-log, sliding-counter or leaky-bucket";
        Self::ALL
            .into_iter()
            .find(|algorithm| algorithm.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| SettingError::new("algorithm", text, expected))
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
