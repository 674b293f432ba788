//! A store whose latency, clock and faults a test controls.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, SystemTime},
};

use ratelab::store::{Snapshot, Store, StoreError, Swap, Swapped};
use tokio::time::{Instant, sleep};

use crate::MILLISECOND;

#[derive(Clone)]
pub struct Simulated {
    server: Arc<Mutex<Server>>,
    one_way: Duration,
}

pub struct Server {
    /// Each with the time at which it expires.
    pub records: HashMap<String, (Vec<u8>, Duration)>,
    pub fault: Option<Fault>,
    pub calls: usize,
    pub time_at_start: Duration,
    started: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Down,
    /// For keys that end with this.
    DownFor(&'static str),
    Frozen,
    LosesAnswers,
    RefusesWrites,
    Panics,
    IgnoresClaims,
    NeverExpires,
    /// Compares, and writes a moment later.
    NotAtomic,
}

impl Simulated {
    pub fn new() -> Self {
        let time_at_start = SystemTime::UNIX_EPOCH.elapsed().unwrap();
        let (records, started) = (HashMap::new(), Instant::now());
        let server = Server { records, fault: None, calls: 0, time_at_start, started };
        Self { server: Arc::new(Mutex::new(server)), one_way: MILLISECOND }
    }

    /// The same store, from further away or nearer.
    pub fn at_distance(&self, one_way: Duration) -> Self {
        Self { one_way, ..self.clone() }
    }

    pub fn server(&self) -> MutexGuard<'_, Server> {
        self.server.lock().unwrap()
    }

    async fn call<T>(
        &self,
        key: &str,
        work: impl FnOnce(&mut Server) -> T,
    ) -> Result<T, StoreError> {
        self.travel().await;
        self.server().calls += 1;
        let fault = self.server().fault;
        match fault {
            Some(Fault::Down) => return Err(StoreError::new("down")),
            Some(Fault::DownFor(end)) if key.ends_with(end) => return Err(StoreError::new("down")),
            Some(Fault::Frozen) => std::future::pending().await,
            Some(Fault::Panics) => panic!("a bug in the store"),
            _ => {}
        }
        let answer = work(&mut self.server());
        self.travel().await;
        if fault == Some(Fault::LosesAnswers) { Err(StoreError::new("lost")) } else { Ok(answer) }
    }

    async fn travel(&self) {
        if !self.one_way.is_zero() {
            sleep(self.one_way).await;
        }
    }
}

impl Server {
    pub fn time(&self) -> Duration {
        self.time_at_start + self.started.elapsed()
    }

    fn snapshot(&self, key: &str) -> Snapshot {
        let kept =
            |(_, until): &&_| self.time() < *until || self.fault == Some(Fault::NeverExpires);
        let record = self.records.get(key).filter(kept).map(|(record, _)| record.clone());
        Snapshot { record, now: self.time().as_nanos() as u64 }
    }

    fn write(&mut self, key: &str, swap: Swap<'_>) -> Swapped {
        self.records.insert(key.to_owned(), (swap.record.to_vec(), self.time() + swap.keep_for));
        Swapped::Done { now: self.snapshot(key).now }
    }
}

impl Store for Simulated {
    async fn load(&self, key: &str) -> Result<Snapshot, StoreError> {
        self.call(key, |server| server.snapshot(key)).await
    }

    async fn swap(&self, key: &str, swap: Swap<'_>) -> Result<Swapped, StoreError> {
        let fault = self.server().fault;
        if fault == Some(Fault::RefusesWrites) {
            return Err(StoreError::new("out of memory"));
        }
        if fault == Some(Fault::NotAtomic)
            && self.load(key).await?.record.as_deref() == swap.expected
        {
            return self.call(key, |server| server.write(key, swap)).await;
        }
        self.call(key, |server| {
            let stored = server.snapshot(key).record;
            if stored.as_deref() == swap.expected {
                return server.write(key, swap);
            }
            if let Some(claim) = swap.claim.filter(|_| fault != Some(Fault::IgnoresClaims))
                && stored.is_some_and(|record| !record.contains(&b'!'))
            {
                server.records.get_mut(key).unwrap().0.extend(claim);
            }
            Swapped::Conflict(server.snapshot(key))
        })
        .await
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        self.call(key, |server| _ = server.records.remove(key)).await
    }
}
