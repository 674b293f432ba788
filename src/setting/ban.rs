use std::{fmt, str::FromStr, time::Duration};

use super::{Period, Rate, SettingError, rate::checked_count, split_option};

/// Shuts a key out after too many refusals. `5/1h` bans for an hour at the fifth refusal.
///
/// Refusals count from the first of them for as long as the ban would last, or for the time given
/// in `5/1h,within=1m`. Requests during a ban neither spend quota nor lengthen it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ban {
    threshold: u64,
    length: Period,
    tracking: Period,
}

impl Ban {
    /// Bans for `length` at refusal number `threshold`.
    pub fn new(threshold: u64, length: impl Into<Duration>) -> Result<Self, SettingError> {
        let length = Period::try_from(length.into()).map_err(|error| error.named("ban length"))?;
        let threshold = checked_count("ban threshold", threshold)?.get();
        Ok(Self { threshold, length, tracking: length })
    }

    /// Counts only the refusals that come within `tracking` of the first.
    pub fn within(self, tracking: impl Into<Duration>) -> Result<Self, SettingError> {
        let tracking = Period::try_from(tracking.into()).map_err(|error| error.named("within"))?;
        Ok(Self { tracking, ..self })
    }

    /// The number of refusals that brings the ban.
    pub const fn threshold(&self) -> u64 {
        self.threshold
    }

    /// How long the ban lasts.
    pub const fn length(&self) -> Period {
        self.length
    }

    /// How long refusals are counted, from the first of them.
    pub const fn tracking(&self) -> Period {
        self.tracking
    }

    fn parse(text: &str) -> Result<Self, SettingError> {
        let (main, tracking) = split_option(text, "within", "within=PERIOD, such as within=1m")?;
        let rate = Rate::parse_as(main, ["ban threshold", "ban length"])?;
        let tracking = tracking.map_or(Ok(rate.window()), Period::from_str);
        let tracking = tracking.map_err(|error| error.named("within"))?;
        Ok(Self { threshold: rate.count(), length: rate.window(), tracking })
    }
}

impl FromStr for Ban {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        Self::parse(text).map_err(|error| error.within(text))
    }
}

impl fmt::Display for Ban {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.threshold, self.length)?;
        if self.tracking != self.length {
            write!(f, ",within={}", self.tracking)?;
        }
        Ok(())
    }
}
