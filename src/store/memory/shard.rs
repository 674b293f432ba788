use std::{hash::BuildHasher, hint::black_box};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{Fingerprint, Held, Standing};
use crate::{Nanos, Policy, setting::period::SECOND};

/// The keys under one lock.
///
/// A use only stamps its entry, where a linked list would touch two more cache lines. The order
/// of eviction is worked out from the stamps when it is needed, an eighth of the shard at a time.
pub(super) struct Shard<V> {
    entries: HashTable<Entry<V>>,
    uses: u64,
    /// Next to go last.
    victims: Vec<Victim>,
    victims_chosen_at: Nanos,
}

/// In this order, so that reading its two ends fetches all of it.
#[repr(C)]
struct Entry<V> {
    key: Fingerprint,
    value: V,
    last_use: u64,
}

/// Names an entry for as long as it is not used again.
struct Victim {
    hash: u64,
    last_use: u64,
}

impl<V: Held> Shard<V> {
    pub(super) fn new() -> Self {
        Self { entries: HashTable::new(), uses: 0, victims: Vec::new(), victims_chosen_at: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn get(&self, hash: u64, key: Fingerprint) -> Option<&V> {
        self.entries.find(hash, |entry| entry.key == key).map(|entry| &entry.value)
    }

    #[inline(always)]
    pub(super) fn touch(&mut self, hash: u64, key: Fingerprint) -> Option<&mut V> {
        // In a large table, a search misses the cache for its tags and then again for the entry.
        // Reading the bucket where the entry most likely is makes the two misses overlap.
        let likeliest = hash as usize & (self.entries.num_buckets() - 1);
        if self.len() > FITS_IN_CACHE
            && let Some(entry) = self.entries.get_bucket(likeliest)
        {
            black_box((entry.key, entry.last_use));
        }
        let entry = self.entries.find_mut(hash, |entry| entry.key == key)?;
        self.uses += 1;
        entry.last_use = self.uses;
        Some(&mut entry.value)
    }

    pub(super) fn insert(&mut self, hasher: &RandomState, key: Fingerprint, value: V) {
        let entry = Entry { key, last_use: 0, value };
        self.entries.insert_unique(hasher.hash_one(key), entry, |entry| hasher.hash_one(entry.key));
    }

    pub(super) fn remove(&mut self, hash: u64, key: Fingerprint) -> bool {
        self.entries.find_entry(hash, |entry| entry.key == key).map(|entry| entry.remove()).is_ok()
    }

    /// Drops what had expired by `then`, and returns how many entries that was.
    pub(super) fn sweep(&mut self, hasher: &RandomState, policy: &Policy, then: Nanos) -> usize {
        let before = self.len();
        self.entries.retain(|entry| entry.value.standing(policy, then) != Standing::Expired);
        if self.len() < self.entries.capacity() / 8 {
            self.entries.shrink_to(2 * self.len(), |entry| hasher.hash_one(entry.key));
            self.victims = Vec::new();
        }
        before - self.len()
    }

    /// Drops the entry that matters least, if there is any, and says how it stood.
    pub(super) fn evict(
        &mut self,
        hasher: &RandomState,
        policy: &Policy,
        now: Nanos,
    ) -> Option<Standing> {
        if now.abs_diff(self.victims_chosen_at) > VICTIMS_KEPT_FOR {
            self.victims.clear();
        }
        while !self.entries.is_empty() {
            let Some(Victim { hash, last_use }) = self.victims.pop() else {
                self.choose_victims(hasher, policy, now);
                continue;
            };
            if let Ok(unused) = self.entries.find_entry(hash, |entry| entry.last_use == last_use) {
                return Some(unused.remove().0.value.standing(policy, now));
            }
        }
        None
    }

    /// Taking a whole eighth means that bans, which go last, cannot crowd out all other keys.
    fn choose_victims(&mut self, hasher: &RandomState, policy: &Policy, now: Nanos) {
        let rank = |entry: &Entry<V>| (entry.value.standing(policy, now), entry.last_use);
        let mut ranked: Vec<_> = self.entries.iter().map(|entry| (rank(entry), entry)).collect();
        let last = (self.len() - 1) / 8;
        ranked.select_nth_unstable_by_key(last, |&(rank, _)| rank);
        ranked[..=last].sort_unstable_by_key(|&(rank, _)| rank);
        self.victims.extend(ranked[..=last].iter().rev().map(|(_, entry)| Victim {
            hash: hasher.hash_one(entry.key),
            last_use: entry.last_use,
        }));
        self.victims_chosen_at = now;
    }
}

/// With every shard this full, the table is about the size of a core's own cache.
const FITS_IN_CACHE: usize = 256;
/// After this long, entries that have expired since may deserve to go first.
const VICTIMS_KEPT_FOR: Nanos = SECOND;
