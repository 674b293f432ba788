//! A bounded table of keys in this process, which cleans up after itself as it is used.

mod fingerprint;
mod shard;

use std::{
    hash::BuildHasher,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

pub(crate) use fingerprint::{Fingerprint, Fingerprinter};
use foldhash::fast::RandomState;
use shard::Shard;
use spin::{
    mutex::{SpinMutex, SpinMutexGuard},
    relax::Yield,
};

use crate::{Nanos, Policy, policy::KeyState, setting::period::SECOND};

/// What the table holds for a key.
pub(crate) trait Held {
    fn new(policy: &Policy) -> Self;

    fn standing(&self, policy: &Policy, now: Nanos) -> Standing;
}

/// How much is lost by forgetting a key, in the order of eviction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Expired,
    Live,
    Banned,
}

impl Held for KeyState {
    fn new(policy: &Policy) -> Self {
        policy.new_state()
    }

    #[inline]
    fn standing(&self, policy: &Policy, now: Nanos) -> Standing {
        if self.banned_for(now) > 0 {
            Standing::Banned
        } else if policy.expires_after(self, now) > 0 {
            Standing::Live
        } else {
            Standing::Expired
        }
    }
}

/// How full a limiter's memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The keys held now, some of which may have expired in the last few seconds.
    pub keys: usize,
    /// The keys ever evicted for room while they still counted. Each forgave a client.
    pub live_evictions: u64,
}

pub(crate) struct Table<V> {
    /// A power of two of them.
    shards: Box<[Padded<Lock<Shard<V>>>]>,
    hasher: RandomState,
    max_keys: usize,
    /// When the next shard is due to be swept.
    sweep_at: AtomicU64,
    counts: Padded<Counts>,
}

#[derive(Default)]
struct Counts {
    keys: AtomicUsize,
    live_evictions: AtomicU64,
    sweeps: AtomicUsize,
}

/// Unlocking it takes no atomic exchange, which is a fifth of a check. A waiter yields its core.
type Lock<T> = SpinMutex<T, Yield>;

/// Keeps what one thread writes off the cache lines that others read.
#[repr(align(128))]
struct Padded<T>(T);

impl<V: Held> Table<V> {
    pub(crate) fn new(max_keys: usize) -> Self {
        let shards = 1 << (max_keys / MIN_KEYS_PER_SHARD).clamp(1, MAX_SHARDS).ilog2();
        Self {
            shards: (0..shards).map(|_| Padded(Lock::new(Shard::new()))).collect(),
            hasher: RandomState::default(),
            max_keys,
            sweep_at: AtomicU64::new(0),
            counts: Padded(Counts::default()),
        }
    }

    /// Uses a key's value, making room for a new one if need be.
    #[inline(always)] // So that the parts of the result that the caller ignores are never computed.
    pub(crate) fn update<R>(
        &self,
        policy: &Policy,
        key: Fingerprint,
        now: Nanos,
        change: impl FnOnce(&mut V) -> R,
    ) -> R {
        // Wraps when a sweep is due, and is large when the clock has gone far back.
        if self.sweep_at.load(Relaxed).wrapping_sub(now) > SWEEP_CYCLE {
            self.sweep(policy, now);
        }
        let hash = self.hasher.hash_one(key);
        let mut shard = self.shard(hash);
        loop {
            if let Some(value) = shard.touch(hash, key) {
                return change(value);
            }
            if !self.admit(&mut shard, policy, key, now) {
                drop(shard);
                self.evict_from_a_larger_shard(policy, now);
                shard = self.shard(hash);
            }
        }
    }

    /// Looks at a key's value. That is not a use, and adds no key.
    pub(crate) fn read<R>(&self, key: Fingerprint, look: impl FnOnce(Option<&V>) -> R) -> R {
        let hash = self.hasher.hash_one(key);
        look(self.shard(hash).get(hash, key))
    }

    pub(crate) fn remove(&self, key: Fingerprint) {
        let hash = self.hasher.hash_one(key);
        if self.shard(hash).remove(hash, key) {
            self.counts.0.keys.fetch_sub(1, Relaxed);
        }
    }

    pub(crate) fn max_keys(&self) -> usize {
        self.max_keys
    }

    pub(crate) fn usage(&self) -> Usage {
        let Counts { keys, live_evictions, .. } = &self.counts.0;
        Usage { keys: keys.load(Relaxed), live_evictions: live_evictions.load(Relaxed) }
    }

    /// The table within a shard indexes by a hash's lowest bits, and tags by its highest.
    #[inline(always)]
    fn shard(&self, hash: u64) -> SpinMutexGuard<'_, Shard<V>, Yield> {
        self.shards[(hash >> 40) as usize & (self.shards.len() - 1)].0.lock()
    }

    /// Adds a key, unless the table is full and another shard should give up the room.
    #[inline(never)]
    fn admit(&self, shard: &mut Shard<V>, policy: &Policy, key: Fingerprint, now: Nanos) -> bool {
        let one_more = |keys| (keys < self.max_keys).then_some(keys + 1);
        let room = self.counts.0.keys.try_update(Relaxed, Relaxed, one_more).is_ok()
            || (shard.len() >= self.share() && self.evict(shard, policy, now));
        if room {
            shard.insert(&self.hasher, key, V::new(policy));
        }
        room
    }

    #[cold]
    fn evict_from_a_larger_shard(&self, policy: &Policy, now: Nanos) {
        let mut shards = self.shards.iter().map(|shard| shard.0.lock());
        if let Some(mut larger) = shards.find(|shard| shard.len() > self.share())
            && self.evict(&mut larger, policy, now)
        {
            self.counts.0.keys.fetch_sub(1, Relaxed);
        }
    }

    fn evict(&self, shard: &mut Shard<V>, policy: &Policy, now: Nanos) -> bool {
        let standing = shard.evict(&self.hasher, policy, now);
        if standing > Some(Standing::Expired) {
            self.counts.0.live_evictions.fetch_add(1, Relaxed);
        }
        standing.is_some()
    }

    fn share(&self) -> usize {
        self.max_keys / self.shards.len()
    }

    /// Sweeps the next shard. After an idle spell, each use does so until all have had their turn.
    #[cold]
    fn sweep(&self, policy: &Policy, now: Nanos) {
        let step = SWEEP_CYCLE / self.shards.len() as Nanos;
        let next = |due: Nanos| {
            let from = due.clamp(now.saturating_sub(SWEEP_CYCLE), now);
            (due < now || due - now > SWEEP_CYCLE).then(|| from.saturating_add(step))
        };
        if self.sweep_at.try_update(Relaxed, Relaxed, next).is_ok() {
            let turn = self.counts.0.sweeps.fetch_add(1, Relaxed) % self.shards.len();
            let then = now.saturating_sub(SWEEP_GRACE);
            let mut shard = self.shards[turn].0.lock();
            self.counts.0.keys.fetch_sub(shard.sweep(&self.hasher, policy, then), Relaxed);
        }
    }
}

const MAX_SHARDS: usize = 64;
/// With fewer, a shard's least recently used key would be far from the table's.
const MIN_KEYS_PER_SHARD: usize = 1024;
/// How often each shard is swept.
const SWEEP_CYCLE: Nanos = 10 * SECOND;
/// A check reads the clock before it takes the lock, so it may come with a slightly earlier time.
const SWEEP_GRACE: Nanos = SECOND;
