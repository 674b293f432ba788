use std::{fmt, sync::Arc};

use super::{
    Limiter, Sharing,
    shared::{Request, Shared, SharedLimiter},
};
use crate::{
    Decision, Key, Policy, SettingError,
    store::{Store, StoreError, memory::Usage},
};

/// A [`Limiter`] on any store, so that memory and Redis swap without touching a handler.
///
/// Make one with [`Limiter::shared`], or from a `Limiter` to stay in memory. Clones are cheap, and
/// count together. A shared one must be used within a Tokio runtime that has its timer on.
///
/// A check or a peek fails only if the store does and the choice for that was
/// [`Outage::Refuse`](crate::Outage::Refuse).
///
/// ```
/// use ratelab::{AsyncLimiter, Limit, Limiter};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let limiter = AsyncLimiter::from(Limiter::new("100/1m".parse::<Limit>()?));
/// assert_eq!(limiter.check("alice").await?.remaining(), 99);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct AsyncLimiter(Backend);

#[derive(Clone)]
enum Backend {
    Memory(Arc<Limiter>),
    Shared(Arc<dyn SharedLimiter>),
}

impl Limiter {
    /// Moves the counting to `store`, where all limiters of this `name` count together.
    ///
    /// Fails for a bad name, and for a sliding log above [`Sharing::MAX_LOG`].
    pub fn shared(self, name: &str, store: impl Store) -> Result<AsyncLimiter, SettingError> {
        self.shared_with(name, store, Sharing::new())
    }

    /// As [`shared`](Self::shared), with your own deadline or answer to an outage.
    pub fn shared_with(
        self,
        name: &str,
        store: impl Store,
        sharing: Sharing,
    ) -> Result<AsyncLimiter, SettingError> {
        let shared = Shared::new(self.named(name)?, store, sharing)?;
        Ok(AsyncLimiter(Backend::Shared(Arc::new(shared))))
    }
}

impl AsyncLimiter {
    /// Decides a request of cost 1, and spends it if it is allowed.
    pub async fn check(&self, key: &(impl Key + ?Sized)) -> Result<Decision, StoreError> {
        self.check_cost(key, 1).await
    }

    /// Decides a request, and spends its `cost` if it is allowed.
    pub async fn check_cost(
        &self,
        key: &(impl Key + ?Sized),
        cost: u64,
    ) -> Result<Decision, StoreError> {
        match &self.0 {
            Backend::Memory(limiter) => Ok(limiter.check_cost(key, cost)),
            Backend::Shared(shared) => shared.ask(&key.id(), Request::Check { cost }).await,
        }
    }

    /// Says whether a request of cost 1 would pass, and what is left. Spends nothing.
    pub async fn peek(&self, key: &(impl Key + ?Sized)) -> Result<Decision, StoreError> {
        match &self.0 {
            Backend::Memory(limiter) => Ok(limiter.peek(key)),
            Backend::Shared(shared) => shared.ask(&key.id(), Request::Peek).await,
        }
    }

    /// Forgets all that a key has spent, and lifts its ban. Other servers notice within a second.
    ///
    /// Fails whenever the store does.
    pub async fn reset(&self, key: &(impl Key + ?Sized)) -> Result<(), StoreError> {
        match &self.0 {
            Backend::Memory(limiter) => limiter.reset(key),
            Backend::Shared(shared) => drop(shared.ask(&key.id(), Request::Reset).await?),
        }
        Ok(())
    }

    /// Its name.
    pub fn name(&self) -> &str {
        match &self.0 {
            Backend::Memory(limiter) => limiter.name(),
            Backend::Shared(shared) => shared.name(),
        }
    }

    /// The policy that it enforces.
    pub fn policy(&self) -> &Policy {
        match &self.0 {
            Backend::Memory(limiter) => limiter.policy(),
            Backend::Shared(shared) => shared.policy(),
        }
    }

    /// How many keys it holds in this process. A shared limiter holds only copies there.
    pub fn usage(&self) -> Usage {
        match &self.0 {
            Backend::Memory(limiter) => limiter.usage(),
            Backend::Shared(shared) => shared.usage(),
        }
    }

    /// The limiter, if it can answer without being awaited.
    #[cfg(feature = "http")]
    #[inline]
    pub(crate) fn in_memory(&self) -> Option<&Limiter> {
        match &self.0 {
            Backend::Memory(limiter) => Some(limiter),
            Backend::Shared(_) => None,
        }
    }
}

impl From<Limiter> for AsyncLimiter {
    fn from(limiter: Limiter) -> Self {
        Arc::new(limiter).into()
    }
}

impl From<Arc<Limiter>> for AsyncLimiter {
    fn from(limiter: Arc<Limiter>) -> Self {
        Self(Backend::Memory(limiter))
    }
}

impl fmt::Debug for AsyncLimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncLimiter")
            .field("name", &self.name())
            .field("policy", self.policy())
            .finish_non_exhaustive()
    }
}
