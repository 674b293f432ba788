use std::{fmt, num::NonZeroU64, str::FromStr, time::Duration};

use super::{SettingError, whole_number};
use crate::Nanos;

/// A positive span of time, at most 100 years.
///
/// Written as `500ms`, `30s`, `15m`, `1h`, `7d`, `2w`, or as a bare number of milliseconds.
///
/// ```
/// let period: ratelab::Period = "90000".parse()?;
/// assert_eq!(period.to_string(), "90s");
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period(NonZeroU64);

impl Period {
    /// The longest period: short enough that two of them fit after any date in this century.
    pub const MAX_NANOS: Nanos = 36_525 * DAY;

    /// A period of `nanos` nanoseconds.
    pub fn from_nanos(nanos: Nanos) -> Result<Self, SettingError> {
        Self::checked(nanos)
            .ok_or_else(|| SettingError::new("duration", format_args!("{nanos}ns"), EXPECTED))
    }

    /// The period in nanoseconds.
    #[inline]
    pub const fn nanos(self) -> Nanos {
        self.0.get()
    }

    /// Parses the period of a rate, where `s` may stand for `1s`.
    pub(super) fn parse_after_slash(text: &str) -> Result<Self, SettingError> {
        unit_nanos(text.trim()).map_or_else(|| text.parse(), Self::from_nanos)
    }

    fn checked(nanos: Nanos) -> Option<Self> {
        NonZeroU64::new(nanos).filter(|_| nanos <= Self::MAX_NANOS).map(Self)
    }
}

impl FromStr for Period {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let trimmed = text.trim();
        let digits = trimmed.bytes().take_while(u8::is_ascii_digit).count();
        let (number, unit) = trimmed.split_at(digits);
        let unit = if unit.is_empty() { Some(MILLISECOND) } else { unit_nanos(unit.trim_start()) };
        whole_number(number)
            .zip(unit)
            .and_then(|(number, unit)| Self::checked(number.checked_mul(unit)?))
            .ok_or_else(|| SettingError::new("duration", text, EXPECTED))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.nanos();
        // People write one week as 7d.
        let fits = |unit| nanos.is_multiple_of(unit) && (unit, nanos) != (WEEK, WEEK);
        let (name, unit) = UNITS.into_iter().find(|&(_, unit)| fits(unit)).unwrap_or(("ns", 1));
        write!(f, "{}{name}", nanos / unit)
    }
}

impl TryFrom<Duration> for Period {
    type Error = SettingError;

    fn try_from(duration: Duration) -> Result<Self, SettingError> {
        match Nanos::try_from(duration.as_nanos()) {
            Ok(nanos) => Self::from_nanos(nanos),
            Err(_) => Err(SettingError::new(
                "duration",
                format_args!("{}s", duration.as_secs()),
                EXPECTED,
            )),
        }
    }
}

impl From<Period> for Duration {
    fn from(period: Period) -> Self {
        Self::from_nanos(period.nanos())
    }
}

fn unit_nanos(name: &str) -> Option<Nanos> {
    UNITS.into_iter().find_map(|(known, nanos)| (known == name).then_some(nanos))
}

pub(crate) const MILLISECOND: Nanos = 1_000_000;
pub(crate) const SECOND: Nanos = 1_000 * MILLISECOND;
pub(crate) const MINUTE: Nanos = 60 * SECOND;
pub(crate) const HOUR: Nanos = 60 * MINUTE;
pub(crate) const DAY: Nanos = 24 * HOUR;
const WEEK: Nanos = 7 * DAY;

const UNITS: [(&str, Nanos); 8] = [
    ("w", WEEK),
    ("d", DAY),
    ("h", HOUR),
    ("m", MINUTE),
    ("s", SECOND),
    ("ms", MILLISECOND),
    ("us", 1_000),
    ("ns", 1),
];

const EXPECTED: &str =
    "a positive whole number and a unit, such as 500ms, 30s, 15m, 1h, 7d or 2w, up to 100 years";
