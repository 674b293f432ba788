use std::time::Duration;

use crate::{Period, SettingError};

/// How a limiter copes with its shared store.
///
/// ```
/// use std::time::Duration;
/// use ratelab::{Outage, Sharing};
///
/// let strict = Sharing::new().with_deadline(Duration::from_millis(50))?.on_outage(Outage::Refuse);
/// # Ok::<(), ratelab::SettingError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sharing {
    pub(super) deadline: Duration,
    pub(super) outage: Outage,
}

impl Sharing {
    /// The largest count of a sliding log in a shared store, where the log travels whole.
    pub const MAX_LOG: u64 = crate::store::MAX_SHARED_LOG;

    /// Waits 250 ms for the store, and limits in this process when it fails.
    pub const fn new() -> Self {
        Self { deadline: Duration::from_millis(250), outage: Outage::Local }
    }

    /// Sets how long a call to the store may take before it counts as failed.
    pub fn with_deadline(self, deadline: impl Into<Duration>) -> Result<Self, SettingError> {
        let deadline =
            Period::try_from(deadline.into()).map_err(|error| error.named("deadline"))?;
        Ok(Self { deadline: deadline.into(), ..self })
    }

    /// Chooses what a check gets while the store fails.
    #[must_use]
    pub const fn on_outage(self, outage: Outage) -> Self {
        Self { outage, ..self }
    }
}

impl Default for Sharing {
    fn default() -> Self {
        Self::new()
    }
}

/// What a check gets while the shared store fails. Each choice is reported through `tracing`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outage {
    /// The same policy, enforced in this process, starting from the last record that it saw.
    #[default]
    Local,
    /// An accept.
    Allow,
    /// The store's error, which the middleware turns into a 503.
    Refuse,
}
