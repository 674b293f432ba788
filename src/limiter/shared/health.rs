use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::{Outage, Shared};
use crate::store::{Store, StoreError};

/// Whether the store is worth asking, and the reports on it.
#[derive(Default)]
pub(super) struct Health(Mutex<Status>);

#[derive(Default)]
struct Status {
    /// Set while checks go without the store, and a probe waits for it.
    outage: Option<StoreError>,
    answered_at: Option<Instant>,
    warned_at: Option<Instant>,
    /// Whether the last report was a warning.
    alarmed: bool,
}

impl Health {
    pub(super) fn outage(&self) -> Option<StoreError> {
        self.0.lock().outage.clone()
    }

    pub(super) fn answered(&self, at: Instant) {
        self.0.lock().answered_at = Some(at);
    }

    /// Warns of a check that went without the store, at most once in [`WARN_EVERY`].
    pub(super) fn report(
        &self,
        limiter: &str,
        outage: Outage,
        key: Option<&str>,
        error: &StoreError,
    ) {
        let mut status = self.0.lock();
        if status.warned_at.is_none_or(|at| at.elapsed() >= WARN_EVERY) {
            (status.warned_at, status.alarmed) = (Some(Instant::now()), true);
            drop(status);
            tracing::warn!(limiter, ?outage, key, %error, "rate limiting without the shared store");
        }
    }

    pub(super) fn report_success(&self, limiter: &str) {
        if std::mem::take(&mut self.0.lock().alarmed) {
            tracing::info!(limiter, "rate limiting with the shared store again");
        }
    }
}

impl<S: Store> Shared<S> {
    /// Stops asking a store that has answered nothing for a whole deadline, until a probe gets through.
    ///
    /// While it answers for some keys, as a cluster does with one node down, only the others go without.
    pub(super) fn call_failed(self: &Arc<Self>, error: &StoreError) {
        let mut status = self.health.0.lock();
        let silent = status.answered_at.is_none_or(|at| at.elapsed() >= self.sharing.deadline);
        if silent && status.outage.is_none() {
            status.outage = Some(error.clone());
            drop(status);
            tokio::spawn(Probe(Arc::downgrade(self)).run());
        }
    }
}

/// Ends the outage when it is dropped, so that not even a runtime's shutdown makes one permanent.
struct Probe<S>(Weak<Shared<S>>);

impl<S: Store> Probe<S> {
    async fn run(self) {
        for attempt in 0_u64.. {
            let Some(shared) = self.0.upgrade() else { return };
            // A new key each time reaches each node of a cluster.
            let key = format!("{}:probe:{attempt}", shared.name);
            if let Ok(Ok(_)) = timeout(shared.sharing.deadline, shared.store.load(&key)).await {
                return;
            }
            drop(shared);
            sleep(PROBE_EVERY).await;
        }
    }
}

impl<S> Drop for Probe<S> {
    fn drop(&mut self) {
        if let Some(shared) = self.0.upgrade() {
            shared.health.0.lock().outage = None;
        }
    }
}

const PROBE_EVERY: Duration = Duration::from_millis(100);
const WARN_EVERY: Duration = Duration::from_secs(10);
