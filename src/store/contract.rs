use std::{error::Error, fmt, sync::Arc, time::Duration};

use crate::Nanos;

/// A place where several servers keep their records: a key-value store with compare-and-swap.
///
/// A store does no rate arithmetic, and records are opaque ASCII to it. Keys are UTF-8 of at most
/// 256 bytes, compared exactly. The limiter does the batching, the retries and the deadlines, and
/// may drop a call's future at any point.
///
/// Every answer carries the store's own Unix time, so that the servers' clocks do not matter.
/// Test an implementation with [`conformance::run`](super::conformance::run).
pub trait Store: Send + Sync + 'static {
    /// Reads a record. One that has expired is absent.
    fn load(&self, key: &str) -> impl Future<Output = Result<Snapshot, StoreError>> + Send;

    /// Writes a record if the stored one is as expected, in one atomic step.
    fn swap(
        &self,
        key: &str,
        swap: Swap<'_>,
    ) -> impl Future<Output = Result<Swapped, StoreError>> + Send;

    /// Removes a record, if there is one.
    fn delete(&self, key: &str) -> impl Future<Output = Result<(), StoreError>> + Send;
}

/// What a store held for a key, and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The record, unless it was absent or had expired.
    pub record: Option<Vec<u8>>,
    /// The store's time.
    pub now: Nanos,
}

/// A write that must not happen if another came first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swap<'a> {
    /// The record that must be there, or `None` if there must be none.
    pub expected: Option<&'a [u8]>,
    /// The record to write. It is never empty.
    pub record: &'a [u8],
    /// How long to keep it: a second or more.
    pub keep_for: Duration,
    /// Bytes, starting with `!`, by which a server that keeps losing asks for the next turn.
    ///
    /// If the swap loses to a record with no `!` in it, append them to that record, leave its expiry
    /// as it is, and report the result as the conflict. A store may ignore this and stay exact, but
    /// then its slowest server can starve on a hot key.
    pub claim: Option<&'a [u8]>,
}

/// How a [`Swap`] went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Swapped {
    /// The record was written.
    Done {
        /// The store's time.
        now: Nanos,
    },
    /// The store held something else, which saves the retry a load.
    Conflict(Snapshot),
}

/// Why a shared store gave no usable answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum StoreError {
    /// The store, or the way to it, failed.
    Failed(Arc<dyn Error + Send + Sync>),
    /// It did not answer within this deadline.
    TimedOut(Duration),
    /// Other servers kept winning the key for this long.
    Contended(Duration),
    /// A key's record is not one that ratelab writes. It is left as it is.
    CorruptRecord,
    /// A key's record has this format version, which a later release wrote. It is left as it is.
    NewerRecord(u64),
}

impl StoreError {
    /// A failure of the store, from its own error or from a message.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Failed(cause.into().into())
    }
}

impl fmt::Display for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(cause) => write!(f, "the store failed: {cause}"),
            Self::TimedOut(deadline) => write!(f, "the store did not answer within {deadline:?}"),
            Self::Contended(span) => write!(f, "other servers held the key for {span:?}"),
            Self::CorruptRecord => f.write_str("the key's record is corrupt: reset the key"),
            Self::NewerRecord(version) => {
                write!(f, "the key's record has format {version}, from a newer ratelab")
            }
        }
    }
}

impl Error for StoreError {}
