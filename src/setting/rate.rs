use std::{fmt, num::NonZeroU64, str::FromStr, time::Duration};

use super::{Period, SettingError, whole_number};

/// A count per window, written `100/1m` or `10/s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    count: NonZeroU64,
    window: Period,
}

impl Rate {
    /// The largest count, which is the largest integer that a structured HTTP field can carry.
    pub const MAX_COUNT: u64 = 999_999_999_999_999;

    /// `count` per `window`.
    pub fn new(count: u64, window: impl Into<Duration>) -> Result<Self, SettingError> {
        let window = Period::try_from(window.into()).map_err(|error| error.named("window"))?;
        Ok(Self { count: checked_count("count", count)?, window })
    }

    /// How much may be spent per window.
    #[inline]
    pub const fn count(self) -> u64 {
        self.count.get()
    }

    /// The window's length.
    #[inline]
    pub const fn window(self) -> Period {
        self.window
    }

    /// Parses `count/period`, calling the two parts `fields` in errors.
    pub(super) fn parse_as(text: &str, fields: [&'static str; 2]) -> Result<Self, SettingError> {
        let (count, window) = text
            .split_once('/')
            .filter(|(count, window)| !count.is_empty() && !window.is_empty())
            .ok_or_else(|| {
                SettingError::new("rate", text, "a count and a period, such as 100/1m or 10/s")
            })?;
        Ok(Self {
            count: parse_count(fields[0], count)?,
            window: Period::parse_after_slash(window).map_err(|error| error.named(fields[1]))?,
        })
    }
}

impl FromStr for Rate {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        Self::parse_as(text, ["count", "window"]).map_err(|error| error.within(text))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.count, self.window)
    }
}

pub(super) fn parse_count(field: &'static str, text: &str) -> Result<NonZeroU64, SettingError> {
    let count = whole_number(text.trim());
    checked_count(field, count.ok_or_else(|| SettingError::new(field, text, EXPECTED_COUNT))?)
}

pub(super) fn checked_count(field: &'static str, count: u64) -> Result<NonZeroU64, SettingError> {
    NonZeroU64::new(count)
        .filter(|_| count <= Rate::MAX_COUNT)
        .ok_or_else(|| SettingError::new(field, count, EXPECTED_COUNT))
}

const EXPECTED_COUNT: &str = "a whole number from 1 to 999999999999999";
